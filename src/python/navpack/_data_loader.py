"""A Loader's `dataset`, `sampler` and `batch_sampler`, which trainers expect of a DataLoader.

The loader does not use them itself, since the C reader chooses and reads the samples. They describe
the loader, and pass a trainer's calls on to it.
"""

import weakref
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from torch.utils.data import Dataset, DistributedSampler, SequentialSampler

from navpack._batch import Batch

_USE_DATASET = "a Loader hands out whole batches; for single samples, use navpack.torch.Dataset"


class Batches(Protocol):
    """What these classes need of a `Loader`."""

    _items: int
    _world_size: int

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Batch]: ...
    def set_epoch(self, epoch: int) -> None: ...
    def _follow_trainer(self, count: int) -> None: ...
    def _skip_to(self, step: int) -> None: ...


class Samples(Dataset[Batch]):
    """`loader.dataset`. Its length is the number of samples on all ranks together.

    It is not an IterableDataset because of Hugging Face's Trainer; `_accelerate.py` explains.
    """

    def __init__(self, loader: Batches) -> None:
        # The loader holds this object. A cycle would keep its threads until a garbage collection.
        self.loader, self._length = weakref.ref(loader), loader._items

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Batch:
        if not callable(index):
            raise TypeError(_USE_DATASET)
        batch: Batch = index()
        return batch


def only_batch(batches: Sequence[Batch]) -> Batch:
    """`loader.collate_fn`. The dataset's items are whole batches already."""
    return batches[0]


class EpochSampler(DistributedSampler[int]):
    """`loader.sampler`. It subclasses DistributedSampler so that Lightning does not add its own."""

    def __init__(self, loader: Batches) -> None:
        self.loader = loader

    def set_epoch(self, epoch: int) -> None:
        self.loader._follow_trainer(epoch)

    def __iter__(self) -> Iterator[int]:
        raise TypeError(_USE_DATASET)

    def __len__(self) -> int:
        return -(-self.loader._items // self.loader._world_size)


class SequentialEpochSampler(EpochSampler, SequentialSampler):
    """The sampler of a loader that does not shuffle. Lightning recognises that by its class."""


def loader_behind(sampler: Any) -> Any:
    """The loader that owns this sampler, or that owns the sampler's dataset; or else None."""
    if isinstance(sampler, EpochSampler):
        return sampler.loader
    dataset = getattr(sampler, "data_source", None)
    return dataset.loader() if isinstance(dataset, Samples) else None
