"""Batches as PyTorch tensors: `Loader` for speed, `Dataset` and `collate` for a DataLoader."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from navpack._batch import Batch, loan_of, map_values
from navpack._build import StrPath
from navpack._errors import UsageError, check_keywords, needs_extra
from navpack._options import KEYWORDS, dtype_name, keywords_for, scales_maps
from navpack._pack import Pack
from navpack._reader import Reader
from navpack._samples import Samples

with needs_extra("torch"):
    import torch
    import torch.distributed
    import torch.utils.data

__all__ = ["Dataset", "Loader", "collate"]

_FLOATS = {"float16": torch.float16, "float32": torch.float32, "float64": torch.float64}
_PADDING_WORD, _PADDING_ID = "<PAD>", 1


def _map_arrays(batch: Mapping[str, Any], convert: Callable[[Any], Any]) -> Batch:
    return map_values(batch, lambda v: convert(v) if isinstance(v, np.ndarray) else v)


def _pinned(size: int) -> torch.Tensor:
    return torch.empty(size, dtype=torch.uint8, pin_memory=True)


class Loader(Reader):
    """A `navpack.Reader` whose arrays are tensors. Use it in place of a DataLoader.

    It takes the reader's options. Maps are float32 from 0 to 1 unless `image_dtype` says
    otherwise, and `rank` and `world_size` come from `torch.distributed` unless given.

    Args:
        device: Where to put the tensors. Maps travel as bytes and are converted on the device,
            unless they have an `image_mean` or `image_std`. For CUDA the reader's threads write
            them into pinned memory; that has been simulated, not run on a GPU.
        transform: Is given each batch, on the device, and returns the batch to hand out.
    """

    def __init__(
        self,
        pack: StrPath,
        split: str = "train",
        *,
        device: torch.device | str | int | None = None,
        transform: Callable[[Batch], Batch] | None = None,
        **options: Any,
    ) -> None:
        check_keywords("Loader", options, [*KEYWORDS, "device", "transform"])
        self._transform = transform
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            options.setdefault("world_size", torch.distributed.get_world_size())
            if options["world_size"] != 1:
                options.setdefault("rank", torch.distributed.get_rank())
        self._device = torch.device("cpu" if device is None else device)
        dtype = dtype_name(options.pop("image_dtype", "float32"))
        on_device = self._device.type != "cpu" and not scales_maps(options)
        self._convert_to = _FLOATS.get(dtype) if on_device else None
        self._pins = self._device.type == "cuda" and options.get("allocator") is None
        if self._pins:
            options["allocator"] = _pinned
        super().__init__(pack, split, image_dtype="uint8" if self._convert_to else dtype, **options)

    def __getstate__(self) -> tuple[Any, ...]:
        return super().__getstate__(), self._device, self._convert_to, self._transform

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        reader, self._device, self._convert_to, self._transform = saved
        super().__setstate__(reader)
        self._pins = self._options.changed.get("allocator") is _pinned

    def _move(self, array: Any) -> torch.Tensor:
        tensor = torch.from_numpy(array)
        if self._device.type != "cuda":
            return tensor.to(self._device)
        # PyTorch reuses a pinned block only after its transfer, if it is sent through a view of the
        # tensor that it gave. The small tensors are copied into such blocks.
        loan = loan_of(array)
        if loan is None:
            return tensor.pin_memory().to(self._device, non_blocking=True)
        if not self._pins:
            return tensor.to(self._device)  # a caller's allocator may reuse its memory at once
        pinned: torch.Tensor = loan[: array.nbytes].view(tensor.dtype).view(tensor.shape)
        return pinned.to(self._device, non_blocking=True)

    def _present(self, batch: Batch) -> Batch:
        batch = _map_arrays(batch, self._move)
        if self._convert_to and "input_image" in batch:
            # CUDA would turn a division by a plain number into a multiplication, which differs.
            full = torch.full((1,), 255.0, dtype=torch.float32, device=self._device)
            batch["input_image"] = (batch["input_image"] / full).to(self._convert_to)
        return self._transform(batch) if self._transform else batch


class Dataset(torch.utils.data.Dataset[Batch]):
    """One split as a map-style dataset, for your own sampler and transforms.

    A sample has a batch's keys, less the batch dimension. Give the DataLoader
    `collate_fn=navpack.torch.collate`. It takes the reader's options that shape a sample, such
    as `fields` and `patch_size`; maps are float32 from 0 to 1 unless asked otherwise.
    """

    def __init__(self, pack: StrPath, split: str = "train", **options: Any) -> None:
        check_keywords("Dataset", options, set(KEYWORDS) - keywords_for("batching"))
        options.setdefault("image_dtype", "float32")
        self._reader = Reader(pack, split, batch_size=1, **options)
        self._padding_id = Pack(pack).padding_id

    def set_epoch(self, epoch: int) -> None:
        """With `augment` or a random crop, call this before each epoch, as for a sampler."""
        self._reader.set_epoch(epoch)

    def __len__(self) -> int:
        return len(self._reader)

    def __getitem__(self, index: int) -> Batch:
        return self._samples([index])[0]

    def __getitems__(self, indices: Sequence[int]) -> list[Batch]:
        """What a DataLoader calls: the samples are views of one batch, for `collate`."""
        if type(self).__getitem__ is not Dataset.__getitem__ or len(indices) == 0:
            return [self[index] for index in indices]
        return self._samples(indices)

    def _samples(self, indices: Sequence[int]) -> list[Batch]:
        numbers, length = [operator.index(index) for index in indices], len(self)
        for number in numbers:
            if not -length <= number < length:
                raise IndexError(f"there is no sample {number}: the dataset has {length}")
        self._reader._join_workers()
        batch, widths = self._reader._fetch([number % length for number in numbers])
        extra = {}
        if self._padding_id != _PADDING_ID and "token_ids" in batch:
            extra["padding_id"] = self._padding_id  # for `collate`, which takes it out again
        return Samples(_map_arrays(batch, torch.from_numpy), widths, len(numbers), extra)

    def __repr__(self) -> str:
        reader = self._reader
        return f"<navpack.torch.Dataset {reader._path!r}, {reader._split!r}: {len(self):,} samples>"


def _join(name: str, values: list[Any], padding_id: int) -> Any:
    if isinstance(values[0], Mapping) and name != "meta":
        return collate(values)
    if name == "command":
        width = max(map(len, values))
        return [words + [_PADDING_WORD] * (width - len(words)) for words in values]
    if isinstance(values[0], torch.Tensor) and values[0].ndim > 0:
        if all(value.shape == values[0].shape for value in values):
            return torch.utils.data.default_collate(values)
        padding = {"token_ids": padding_id, "path_nodes": -1}.get(name, 0)
        return torch.nn.utils.rnn.pad_sequence(values, batch_first=True, padding_value=padding)
    return values if name == "meta" else torch.utils.data.default_collate(values)


def collate(samples: Sequence[Mapping[str, Any]]) -> Batch:
    """Pad and stack samples of a `Dataset` into the batch that a `Loader` would give."""
    if not samples:
        raise UsageError("a batch needs at least one sample")
    if isinstance(samples, Samples) and (batch := samples.unchanged_batch()) is not None:
        return batch
    padding_id = samples[0].get("padding_id", _PADDING_ID)
    names = [name for name in samples[0] if name != "padding_id"]
    return {name: _join(name, [sample[name] for sample in samples], padding_id) for name in names}
