"""The contenders that give PyTorch tensors, on the CPU or on a device."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch

import navpack.torch
from harness.loaders import torch_loader
from harness.process import BenchError
from harness.readers import FIELDS, columns
from harness.serving import Batch, Source, sample_checksums
from harness.truth import BATCH_SIZE, MAX_LEN, PAD_ID, Samples

IN_FLIGHT = 2  # transfers that may be queued behind the one that is waited for
BUS_BATCHES = 32  # in an "epoch" of the bus


def checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
    """Pads the tokens as the ground truth's are padded."""
    for batch in batches:
        maps, masks, tokens = (tensor.cpu().numpy() for tensor in batch)
        tokens = np.pad(tokens, [(0, 0), (0, MAX_LEN - tokens.shape[1])], constant_values=PAD_ID)
        yield from sample_checksums([(maps, masks, tokens)])


def is_cuda(device: str) -> bool:
    return torch.device(device).type == "cuda"


def require_device(device: str) -> None:
    if is_cuda(device) and not torch.cuda.is_available():
        raise BenchError(f"PyTorch {torch.__version__} finds no CUDA device")


def on_arrival(source: Source, device: str) -> Source:
    """Hands on each batch once its transfer has ended, so that none counts for being queued."""
    target = torch.empty(0, device=device).device

    def mark() -> torch.cuda.Event | None:
        if not is_cuda(device):
            return None
        # Waiting then sleeps, and adds nothing to the thread's CPU time.
        event = torch.cuda.Event(blocking=True)  # type: ignore[no-untyped-call]
        event.record(torch.cuda.current_stream(target))
        return event

    def arrived(batch: Batch, event: torch.cuda.Event | None) -> Batch:
        if any(tensor.device != target for tensor in batch):
            raise BenchError(f"a tensor is not on {target}")
        if event is not None:
            event.synchronize()
        return batch

    def epoch() -> Iterator[Batch]:
        queued: deque[tuple[Batch, torch.cuda.Event | None]] = deque()
        for batch in source.epoch():
            queued.append((batch, mark()))
            if len(queued) > IN_FLIGHT:
                yield arrived(*queued.popleft())
        while queued:
            yield arrived(*queued.popleft())

    return replace(source, epoch=epoch, ahead=source.ahead + IN_FLIGHT + 1)


def open_device_loader(pack: Path, device: str) -> Source:
    loader = navpack.torch.Loader(
        pack, batch_size=BATCH_SIZE, shuffle=True, fields=FIELDS, image_dtype="uint8", device=device
    )
    return on_arrival(replace(columns(loader, FIELDS), checksums=checksums), device)


def open_resident_maps(pack: Path, device: str) -> Source:
    maps = torch.from_numpy(navpack.Pack(pack).maps("train")).to(device)
    loader = navpack.torch.Loader(
        pack,
        batch_size=BATCH_SIZE,
        shuffle=True,
        fields=["map_index", *FIELDS[1:]],
        device=device,
        transform=lambda batch: batch | {"input_image": maps[batch["map_index"]]},
    )
    return on_arrival(replace(columns(loader, FIELDS), checksums=checksums), device)


def open_pinning_dataloader(truth: Path, workers: int, device: str) -> Source:
    source = torch_loader(Samples(truth), workers, shuffle=True, pin_memory=is_cuda(device))

    def epoch() -> Iterator[Batch]:
        for batch in source.epoch():
            yield [tensor.to(device, non_blocking=True) for tensor in batch]

    return on_arrival(replace(source, epoch=epoch, checksums=checksums), device)


def open_bus(truth: Path, device: str) -> Source:
    """One pinned batch, copied again and again."""
    samples = Samples(truth)
    host = [torch.from_numpy(part) for part in samples[np.arange(min(BATCH_SIZE, len(samples)))]]
    if is_cuda(device):
        host = [tensor.pin_memory() for tensor in host]
    copies = [torch.zeros_like(tensor, device=device) for tensor in host]

    def epoch() -> Iterator[Batch]:
        for _ in range(BUS_BATCHES):
            yield [to.copy_(part, non_blocking=True) for to, part in zip(copies, host, strict=True)]

    source = Source(epoch, checksums=lambda batches: checksums(islice(batches, 1)))
    return on_arrival(source, device)
