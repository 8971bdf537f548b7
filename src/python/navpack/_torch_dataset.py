"""A pack for PyTorch's own DataLoader: `Dataset`, `Sampler` and `collate`."""

import operator
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.data import DistributedSampler, get_worker_info

from navpack import _ranks
from navpack._batch import Batch, map_values
from navpack._errors import UsageError, check_keywords
from navpack._mix import Source, opened
from navpack._options import KEYWORDS, keywords_for, whole_number
from navpack._reader import Reader
from navpack._samples import Samples

_PADDING_WORD, _PADDING_ID = "<PAD>", 1


def map_arrays(batch: Mapping[str, Any], convert: Callable[[Any], Any]) -> Batch:
    return map_values(batch, lambda v: convert(v) if isinstance(v, np.ndarray) else v)


class _Epoch:
    """A dataset's epoch and how many samples it has served, in memory that its workers share."""

    def __init__(self, number: int, shared: bool) -> None:
        self._cells = torch.from_numpy(np.array([number, 0], np.uint64).view(np.int64))
        self._owner, self._shared = os.getpid(), shared
        self._share()

    def _share(self) -> None:
        if self._shared:
            self._cells.share_memory_()  # type: ignore[no-untyped-call]

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._share()

    @property
    def cells(self) -> Any:
        return self._cells.numpy().view(np.uint64)

    def own(self) -> "_Epoch":
        """A rank that was forked or spawned must not move the epoch of the others."""
        is_own = self._owner == os.getpid() or get_worker_info() is not None
        return self if is_own else _Epoch(int(self.cells[0]), self._shared)


class _StandIn(int):
    """The index of a sample that only fills up a rank's share."""


class Dataset(torch.utils.data.Dataset[Batch]):
    """One split as a map-style dataset, for your own sampler and transforms.

    A sample has a batch's keys, less the batch dimension. Give the DataLoader
    `collate_fn=navpack.torch.collate`. It takes the reader's options that choose or shape a sample,
    such as `indices` and `patch_size`; maps are float32 from 0 to 1 unless asked otherwise.

    Args:
        transform: Is given each sample, and returns the sample to hand out.
    """

    __module__ = "navpack.torch"
    _transform: Callable[[Batch], Batch] | None = None

    def __init__(
        self,
        pack: Source,
        split: str = "train",
        *,
        transform: Callable[[Batch], Batch] | None = None,
        **options: Any,
    ) -> None:
        check_keywords("Dataset", options, {*KEYWORDS, "transform"} - keywords_for("batching"))
        options.setdefault("image_dtype", "float32")
        self._reader = Reader(pack, split, batch_size=1, **options)
        self._padding_id = opened(pack).padding_id
        self._transform = transform
        self._epoch = _Epoch(0, self._reader._varies)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        if "_epoch" not in saved:  # as the first release pickled it
            self._epoch = _Epoch(self._reader.state_dict()["epoch"], self._reader._varies)

    def __copy__(self) -> "Dataset":
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _epoch=_Epoch(self._epoch.cells[0], self._reader._varies))
        return copy

    def set_epoch(self, epoch: int) -> None:
        """Call this before each epoch, or use a `Sampler`. It reaches persistent workers too."""
        self._epoch = self._epoch.own()
        self._epoch.cells[:] = whole_number("epoch", epoch, 0, 2**64 - 1), 0

    def state_dict(self) -> dict[str, Any]:
        """The epoch, for torchdata's StatefulDataLoader."""
        return {"epoch": int(self._epoch.cells[0])}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """A later epoch that has been set stays, since a DataLoader loads its state only after."""
        self.set_epoch(max(state["epoch"], int(self._epoch.cells[0])))

    def __len__(self) -> int:
        self._epoch = self._epoch.own()
        return len(self._reader)

    def __getitem__(self, index: int) -> Batch:
        return self._samples([index])[0]

    def __getitems__(self, indices: Sequence[int]) -> list[Batch]:
        """What a DataLoader calls: the samples are views of one batch, for `collate`."""
        self._count(len(indices))
        if type(self).__getitem__ is not Dataset.__getitem__ or len(indices) == 0:
            return [self[index] for index in indices]
        return self._samples(indices)

    def _count(self, served: int) -> None:
        cells, dist = self._epoch.cells, _ranks.group()
        share = len(self._reader) / (dist.get_world_size() if dist else 1)
        before, cells[1] = int(cells[1]), int(cells[1]) + served
        if self._reader._varies and before <= 2 * share + served < before + served:
            warnings.warn(
                "the dataset's epoch is not moving, so each sample is augmented alike every time; "
                "call its set_epoch, give the DataLoader a navpack.torch.Sampler, or use "
                "navpack.torch.Loader",
                stacklevel=2,
            )

    def _samples(self, indices: Sequence[int]) -> list[Batch]:
        numbers, length = [operator.index(index) for index in indices], len(self._reader)
        for number in numbers:
            if not -length <= number < length:
                raise IndexError(f"there is no sample {number}: the dataset has {length}")
        self._reader._join_workers()
        self._reader.set_epoch(int(self._epoch.cells[0]))
        batch, widths = self._reader._fetch([number % length for number in numbers])
        if "valid" in batch:
            batch["valid"][:] = [not isinstance(index, _StandIn) for index in indices]
        extra = {}
        if self._padding_id != _PADDING_ID and "token_ids" in batch:
            extra["padding_id"] = self._padding_id  # for `collate`, which takes it out again
        samples = Samples(map_arrays(batch, torch.from_numpy), widths, len(numbers), extra)
        for sample in samples if extra else ():
            # Hugging Face's Trainer drops the keys that its model does not name.
            sample["token_ids"].padding_id = self._padding_id
        return [self._transform(sample) for sample in samples] if self._transform else samples

    def __repr__(self) -> str:
        source, split = self._reader._source, self._reader._split
        return f"<navpack.torch.Dataset {source!r}, {split!r}: {len(self):,} samples>"


class Sampler(DistributedSampler[int]):
    """A DistributedSampler, for one rank or many, whose `set_epoch` reaches the dataset.

    The samples that it repeats to keep the ranks even are not `valid`.
    """

    __module__ = "navpack.torch"
    dataset: Dataset

    def __init__(self, dataset: Dataset, *, shuffle: bool = True, seed: int = 0) -> None:
        super().__init__(dataset, 1, 0, shuffle, seed)

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        self.dataset.set_epoch(epoch)

    def __len__(self) -> int:
        """The process group may have come since it was made."""
        share = _ranks.share({})
        self.rank, self.num_replicas = share.get("rank", 0), share.get("world_size", 1)
        self.num_samples = -(-len(self.dataset) // self.num_replicas)
        self.total_size = self.num_samples * self.num_replicas
        return int(self.num_samples)

    def __iter__(self) -> Iterator[int]:
        count = len(self)
        real = len(range(self.rank, len(self.dataset), self.num_replicas))
        indices = list(super().__iter__())
        return iter(indices[:real] + [_StandIn(index) for index in indices[real:count]])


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
    marked = getattr(samples[0].get("token_ids"), "padding_id", _PADDING_ID)
    padding_id = samples[0].get("padding_id", marked)
    names = [name for name in samples[0] if name != "padding_id"]
    return {name: _join(name, [sample[name] for sample in samples], padding_id) for name in names}
