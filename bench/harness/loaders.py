"""Each peer: how its data set is written, and how it is read.

Imports are local because each peer is installed in an environment of its own.
"""

# Peers have no types, or are not installed where the types are checked.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harness.serving import Batch, Source
from harness.truth import BATCH_SIZE, MAP_SHAPE, MAX_LEN, SIDE, Samples

LAYOUT: dict[str, tuple[np.dtype[Any], tuple[int, ...]]] = {
    "map": (np.dtype(np.uint8), MAP_SHAPE),
    "mask": (np.dtype(np.uint8), (SIDE, SIDE)),
    "tokens": (np.dtype(np.int64), (MAX_LEN,)),
}
DALI_QUEUE = 2


def open_numpy(data: Path) -> Source:
    samples, random = Samples(data), np.random.default_rng(0)

    def epoch() -> Iterator[Batch]:
        order = random.permutation(len(samples))
        for start in range(0, len(order), BATCH_SIZE):
            yield samples[order[start : start + BATCH_SIZE]]

    return Source(epoch)


def torch_loader(dataset: object, workers: int, **options: object) -> Source:
    loader = importlib.import_module("torch.utils.data").DataLoader(
        dataset, BATCH_SIZE, num_workers=workers, persistent_workers=workers > 0, **options
    )
    # Each worker has two batches made or in the making.
    return Source(lambda: loader, ahead=2 * workers, burst=max(workers, 1))


def open_dataloader(data: Path, workers: int) -> Source:
    return torch_loader(Samples(data), workers, shuffle=True)


def write_ffcv(truth: Path, out: Path) -> None:
    from ffcv.fields import NDArrayField
    from ffcv.writer import DatasetWriter

    fields = {name: NDArrayField(*layout) for name, layout in LAYOUT.items()}
    DatasetWriter(str(out / "train.beton"), fields, num_workers=1).from_indexed_dataset(
        Samples(truth)
    )


def open_ffcv(data: Path, workers: int) -> Source:
    from ffcv.fields.ndarray import NDArrayDecoder
    from ffcv.loader import Loader, OrderOption

    class ParallelDecoder(NDArrayDecoder):  # type: ignore[misc]
        """Shares the copying among the workers, as FFCV's decoder of raw images does."""

        def generate_code(self) -> object:
            code = super().generate_code()
            code.is_parallel = True
            return code

    loader = Loader(
        str(data / "train.beton"),
        batch_size=BATCH_SIZE,
        num_workers=workers,
        os_cache=True,
        order=OrderOption.RANDOM,
        drop_last=False,
        pipelines={name: [ParallelDecoder()] for name in LAYOUT},
    )
    return Source(lambda: loader, ahead=loader.batches_ahead + 2)


def write_dali(truth: Path, out: Path) -> None:
    """A file for each array. Samples that share a map share its file."""
    samples = Samples(truth)
    for name, arrays in zip(LAYOUT, (samples.maps, samples.masks, samples.tokens), strict=True):
        for number, array in enumerate(arrays):
            np.save(out / f"{name}-{number}.npy", array)
    np.save(out / "map_numbers.npy", samples.map_numbers)


def open_dali(data: Path, workers: int, mmap: bool) -> Source:
    from nvidia.dali import Pipeline, fn

    map_numbers = np.load(data / "map_numbers.npy")
    count = len(map_numbers)
    # The dynamic executor is slower on the CPU, and more threads or a deeper queue gain nothing.
    pipeline = Pipeline(
        BATCH_SIZE, workers, device_id=None, prefetch_queue_depth=DALI_QUEUE, exec_dynamic=False
    )
    with pipeline:
        # Readers of equally many files shuffle them alike.
        outputs = [
            fn.readers.numpy(
                file_root=str(data),
                files=[f"{name}-{number}.npy" for number in numbers],
                shuffle_after_epoch=True,
                pad_last_batch=True,
                dont_use_mmap=not mmap,
                cache_header_information=True,
            )
            for name, numbers in zip(LAYOUT, (map_numbers, range(count), range(count)), strict=True)
        ]
        pipeline.set_outputs(*outputs)
    pipeline.build()

    def epoch() -> Iterator[Batch]:
        for start in range(0, count, BATCH_SIZE):
            # These are views of DALI's own buffers, less the padding of the last batch.
            yield [np.asarray(output.as_tensor())[: count - start] for output in pipeline.run()]

    return Source(epoch, ahead=DALI_QUEUE + 3)
