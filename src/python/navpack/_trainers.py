"""What trainers look for in a DataLoader, on behalf of a `navpack.torch.Loader`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any

from torch.utils.data import DataLoader, DistributedSampler, SequentialSampler

from navpack._batch import Batch
from navpack._errors import UsageError

if TYPE_CHECKING:
    from navpack.torch import Loader

_USE_DATASET = "a Loader hands out whole batches; for single samples, use navpack.torch.Dataset"


class Epochs(DistributedSampler[int]):
    """`loader.sampler`. As a DistributedSampler, it tells trainers that the ranks are seen to."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def set_epoch(self, epoch: int) -> None:
        self._loader._follow_trainer(epoch)

    def __iter__(self) -> Iterator[int]:
        raise TypeError(_USE_DATASET)

    def __len__(self) -> int:
        return -(-len(self._loader.dataset) // self._loader._world_size)


class EpochsInOrder(Epochs, SequentialSampler):
    """The same for a loader that does not shuffle."""


class Steps:
    """`loader.batch_sampler`. Accelerate skips batches by making a new DataLoader of this, of
    `loader.dataset` and of `loader.collate_fn`. A step is then a ticket for a batch."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self.set_epoch = loader.set_epoch

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[list[tuple[Loader, Iterator[Batch], int]]]:
        batches = iter(self._loader)
        return ([(self._loader, batches, step)] for step in range(len(self)))


class Samples:
    """`loader.dataset`. It has a length, and takes the tickets of `Steps`."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, ticket: Any) -> Batch:
        if not isinstance(ticket, tuple):
            raise TypeError(_USE_DATASET)
        loader, batches, step = ticket
        loader._skip_to(step)
        batch: Batch = next(batches)
        return batch


def only_batch(batches: Sequence[Batch]) -> Batch:
    return batches[0]


def class_for(loader: Loader, caller: FrameType) -> type:
    """Fabric wraps only a DataLoader, and leaves it as it is. Other trainers would take one apart
    to build their own, and so are told the truth."""
    if caller.f_globals.get("__name__", "").endswith("fabric.fabric"):
        return DataLoader
    if caller.f_code.co_name == "_get_dataloader_init_args_and_kwargs":
        raise UsageError(
            "overfit_batches cannot turn off a Loader's shuffling; give it shuffle=False, or use "
            "navpack.lightning.DataModule"
        )
    return type(loader)


def under_accelerate() -> bool:
    state = sys.modules.get("accelerate.state")
    return state is not None and state.is_initialized()


def accelerate_progress() -> Any:
    """Tells Accelerate of a loop's last batch, so that it gathers no stand-ins and ends an
    accumulation of gradients there. `end()` takes it away again."""
    from accelerate.data_loader import DataLoaderStateMixin
    from accelerate.state import GradientState

    progress = DataLoaderStateMixin()
    progress.gradient_state = GradientState()
    progress.begin()
    return progress
