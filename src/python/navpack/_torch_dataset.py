"""A pack for PyTorch's own DataLoader: `Dataset`, `Sampler` and `collate`."""

import operator
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.data import DistributedSampler, default_collate, get_worker_info

from navpack import _ranks
from navpack._batch import Batch, map_arrays, map_values
from navpack._errors import UsageError, check_keywords
from navpack._locate import Source, StorageOptions
from navpack._mix import opened
from navpack._options import KEYWORDS, keywords_for, whole_number
from navpack._reader import Reader

_PADDING_WORD, _PADDING_ID = "<PAD>", 1


class _Epoch:
    """A dataset's epoch, in memory that it shares with a DataLoader's workers.

    Attributes:
        counters: One record. `number` is the epoch, and `served` counts the samples read in it.
            `last_read` is 1 more than the epoch in which a sample was last read, or 0.
    """

    _COUNTERS = np.dtype([("number", "u8"), ("served", "u8"), ("last_read", "u8")])

    def __init__(self, number: int, shared: bool) -> None:
        self._cells = torch.from_numpy(np.array([number, 0, 0], np.uint64).view(np.int64))
        self._owner, self._shared = os.getpid(), shared
        self._share()

    def _share(self) -> None:
        if self._shared:
            self._cells.share_memory_()  # type: ignore[no-untyped-call]
        self.counters: Any = self._cells.numpy().view(self._COUNTERS)[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "counters"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        if len(self._cells) == 2:  # pickled before there was `last_read`
            self._cells = torch.nn.functional.pad(self._cells, (0, 1))
        self._share()

    @property
    def number(self) -> int:
        return int(self.counters["number"])

    def for_this_process(self) -> "_Epoch":
        """A rank that was forked or spawned gets a copy, so as not to move the others' epoch."""
        is_own = self._owner == os.getpid() or get_worker_info() is not None
        return self if is_own else _Epoch(self.number, self._shared)


class _PaddingIndex(int):
    """The index of a sample that is repeated only to make the ranks' shards equally long."""


_StandIn = _PaddingIndex  # A StatefulDataLoader's saved state may refer to it by this name.


class Dataset(torch.utils.data.Dataset[Batch]):
    """One split as a map-style dataset, for your own sampler and transforms.

    A sample has a batch's keys, without the batch dimension. Give the DataLoader
    `collate_fn=navpack.torch.collate`. It takes the reader's options that choose or shape a sample,
    such as `indices` and `patch_size`. Maps are float32 from 0 to 1 unless you ask otherwise.

    Args:
        transform: A function that takes each sample, and returns the sample to use.
        storage_options: For a URL, the options of its fsspec file system, such as credentials.
    """

    # This class must not have `__getitems__`. A DataLoader would find it through any wrapper that
    # forwards `__getattr__`, and would then bypass the wrapper's own `__getitem__`.

    __module__ = "navpack.torch"
    _transform: Callable[[Batch], Batch] | None = None

    def __init__(
        self,
        pack: Source,
        split: str = "train",
        *,
        transform: Callable[[Batch], Batch] | None = None,
        storage_options: StorageOptions = None,
        **options: Any,
    ) -> None:
        known = {*KEYWORDS, "transform", "storage_options"} - keywords_for("batching")
        check_keywords("Dataset", options, known)
        options.setdefault("image_dtype", "float32")
        source = opened(pack, storage_options)
        self._reader = Reader(source, split, batch_size=1, **options)
        self._padding_id = source.padding_id
        self._transform = transform
        self._epoch = _Epoch(0, self._reader._varies)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        if "_epoch" not in saved:  # the first release kept the epoch in the reader
            self._epoch = _Epoch(self._reader.state_dict()["epoch"], self._reader._varies)

    def __copy__(self) -> "Dataset":
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _epoch=_Epoch(self._epoch.number, self._reader._varies))
        return copy

    def set_epoch(self, epoch: int) -> None:
        """Call this before each epoch, or use a `Sampler`. It reaches persistent workers too."""
        self._epoch = self._epoch.for_this_process()
        self._epoch.counters["number"] = whole_number("epoch", epoch, 0, 2**64 - 1)
        self._epoch.counters["served"] = 0

    def state_dict(self) -> dict[str, Any]:
        """The epoch, and `started` once it has been read from. StatefulDataLoader saves this."""
        started = {"started": True} if self._epoch.counters["served"] else {}
        return {"epoch": self._epoch.number, **started}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go to a state's epoch, whether that is earlier or later than the present one."""
        if not self._is_resuming_after(state):
            self.set_epoch(state["epoch"])
            self._epoch.counters["served"] = bool(state.get("started"))

    def _is_resuming_after(self, state: Mapping[str, Any]) -> bool:
        """Whether another run read the state's epoch, and this run has just set the next one.

        StatefulDataLoader loads its dataset's state only when a loop starts, which is after the
        trainer has called `set_epoch`. A state from the end of an epoch must not undo that call.
        """
        counters, following = self._epoch.counters, state["epoch"] + 1
        just_set = self._epoch.number == following and not counters["served"]
        return bool(state.get("started") and just_set and counters["last_read"] != following)

    def __len__(self) -> int:
        self._epoch = self._epoch.for_this_process()
        return len(self._reader)

    def __getitem__(self, index: int) -> Batch:
        number, length = operator.index(index), len(self._reader)
        if not -length <= number < length:
            raise IndexError(f"there is no sample {number}: the dataset has {length}")
        self._count_sample()
        self._reader._join_workers()
        self._reader.set_epoch(self._epoch.number)
        batch = self._reader._item(number % length)
        if isinstance(index, _PaddingIndex) and "valid" in batch:
            batch["valid"][0] = False
        sample = map_values(map_arrays(batch, torch.from_numpy), operator.itemgetter(0))
        if self._padding_id != _PADDING_ID and "token_ids" in sample:
            # `collate` needs this id. The attribute survives Hugging Face's Trainer, which drops
            # the keys that its model does not name; the key survives a transform of the tensor.
            sample["token_ids"].padding_id = self._padding_id
            sample.setdefault("padding_id", self._padding_id)
        return self._transform(sample) if self._transform else sample

    def _count_sample(self) -> None:
        """Warns once if an augmented dataset has been read twice over in one epoch."""
        counters, dist = self._epoch.counters, _ranks.group()
        served = int(counters["served"]) + 1
        counters["served"], counters["last_read"] = served, (self._epoch.number + 1) % 2**64
        shard = -(-len(self._reader) // (dist.get_world_size() if dist else 1))
        if served == 2 * shard + 2 and self._reader._varies:
            warnings.warn(
                "the dataset's epoch is not moving, so each sample is augmented alike every time; "
                "call its set_epoch, give the DataLoader a navpack.torch.Sampler, or use "
                "navpack.torch.Loader",
                stacklevel=3,
            )

    def __repr__(self) -> str:
        return f"<navpack.torch.Dataset {self._reader._describe()}: {len(self):,} samples>"


class Sampler(DistributedSampler[int]):
    """A DistributedSampler, for one rank or many, whose `set_epoch` reaches the dataset.

    It repeats samples to give all ranks equally many. Those have `valid` false. With `shuffle`,
    the order follows from `seed` and the epoch.
    """

    __module__ = "navpack.torch"
    dataset: Dataset

    def __init__(self, dataset: Dataset, *, shuffle: bool = True, seed: int = 0) -> None:
        super().__init__(dataset, 1, 0, shuffle, seed)

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        self.dataset.set_epoch(epoch)

    def __len__(self) -> int:
        # The process group may have been created after this sampler.
        shard = _ranks.shard({})
        self.rank, self.num_replicas = shard.get("rank", 0), shard.get("world_size", 1)
        self.num_samples = -(-len(self.dataset) // self.num_replicas)
        self.total_size = self.num_samples * self.num_replicas
        return int(self.num_samples)

    def __iter__(self) -> Iterator[int]:
        count = len(self)
        real = len(range(self.rank, len(self.dataset), self.num_replicas))
        with torch.device("cpu"):  # its generator is the CPU's, whatever the default device is
            indices = list(super().__iter__())
        return iter(indices[:real] + [_PaddingIndex(index) for index in indices[real:count]])


def _stack(values: list[Any], padding: int = 0) -> Any:
    """Stacks values, padding tensors of unequal length. Dicts are stacked key by key."""
    first = values[0]
    if isinstance(first, Mapping):
        return {name: _stack([value[name] for value in values]) for name in first}
    if isinstance(first, torch.Tensor) and any(value.shape != first.shape for value in values):
        return torch.nn.utils.rnn.pad_sequence(values, batch_first=True, padding_value=padding)
    return default_collate(values)


def collate(samples: Sequence[Mapping[str, Any]]) -> Batch:
    """Pad and stack samples of a `Dataset` into the batch that a `Loader` would give."""
    if not samples:
        raise UsageError("a batch needs at least one sample")
    first = dict(samples[0])
    padding = {"token_ids": getattr(first.get("token_ids"), "padding_id", _PADDING_ID)}
    if isinstance(first.get("padding_id"), int):
        padding["token_ids"] = first.pop("padding_id")
    # Step fields are padded with zeros, whatever their names: "obs/token_ids" is not the sample's
    # token ids. In a sample without steps, a nested dict may be a whole sample, from a wrapper.
    has_steps = "step_length" in first
    padding["path_nodes"] = 0 if has_steps else -1

    batch: Batch = {}
    for name, value in first.items():
        values = [sample[name] for sample in samples]
        if name == "meta" and not isinstance(value, torch.Tensor):
            batch[name] = values
        elif name == "command" and isinstance(value, list):
            width = max(map(len, values))
            batch[name] = [words + [_PADDING_WORD] * (width - len(words)) for words in values]
        elif isinstance(value, Mapping) and not has_steps and name != "features":
            batch[name] = collate(values)
        else:
            batch[name] = _stack(values, padding.get(name, 0))
    return batch
