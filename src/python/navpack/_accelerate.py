"""What a `Loader` does for Accelerate, and so for Hugging Face's Trainer."""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from navpack._batch import Batch
from navpack._data_loader import Batches, loader_behind


def is_active() -> bool:
    state = sys.modules.get("accelerate.state")
    return state is not None and state.is_initialized()


class AlreadySharded:
    """Makes `Accelerator.prepare` return a loader as it is, and not shard it a second time."""

    _is_accelerate_prepared = True


class StepSampler:
    """`loader.batch_sampler`, which lets `skip_first_batches` resume an epoch.

    This is a trick, and the Trainer's recipe cannot do without it. To resume, the Trainer replaces
    the loader with a new DataLoader of its dataset, and only then gives the epoch. With an
    IterableDataset, that call reaches nothing of ours, and the wrong epoch would be read. It does
    reach the batch sampler of a map-style dataset.

    So each index that this sampler yields is a function that reads one step's batch, and the
    dataset calls it. The steps that Accelerate skips are never read.

    Lightning copies a batch sampler by calling its class with BatchSampler's arguments.
    """

    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        self.sampler, self.batch_size, self.drop_last = sampler, batch_size, drop_last
        self._loader: Batches = loader_behind(sampler)

    def set_epoch(self, epoch: int) -> None:
        self._loader.set_epoch(epoch)

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[list[Callable[[], Batch]]]:
        batches = iter(self._loader)
        return ([functools.partial(self._read, batches, step)] for step in range(len(self)))

    def _read(self, batches: Iterator[Batch], step: int) -> Batch:
        self._loader._skip_to(step)
        return next(batches)


class Progress:
    """Tells Accelerate which batch of a loop is the last, as its own DataLoaders do.

    There it ends an accumulation of gradients, and `gather_for_metrics` drops the padding samples.
    """

    def __init__(self) -> None:
        from accelerate.data_loader import DataLoaderStateMixin
        from accelerate.state import GradientState

        self._state = DataLoaderStateMixin()
        self._state.gradient_state = GradientState()
        self._state.begin()

    def update(self, is_last: bool, samples_to_keep: int) -> None:
        """`samples_to_keep` is how many a gather of the last batch keeps, or 0 for all."""
        self._state.end_of_dataloader, self._state.remainder = is_last, samples_to_keep

    def __del__(self) -> None:
        self._state.end()
