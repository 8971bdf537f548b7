"""A Loader under Accelerate, in one process. test_ranks.py gathers over two."""

import accelerate
import pytest

from batches import indices, shuffled
from navpack.torch import Loader


@pytest.fixture
def accelerator():
    yield accelerate.Accelerator(cpu=True, gradient_accumulation_steps=100)
    accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)


@pytest.mark.parametrize("skipped", [0, 2])
def test_a_resumed_loop_takes_the_epoch_that_is_set_afterwards(accelerator, pack, samples, skipped):
    """This is the order of calls in Hugging Face's Trainer."""
    loader = accelerator.prepare(Loader(pack, shuffle=True))
    rest = accelerate.skip_first_batches(loader, skipped)
    rest.batch_sampler.batch_sampler.set_epoch(3)
    assert indices(rest) == shuffled(len(samples), 3)[skipped:]


def test_the_last_batch_ends_an_accumulation_of_gradients(accelerator, pack):
    loader, synced = accelerator.prepare(Loader(pack)), []
    for _ in loader:
        with accelerator.accumulate():
            synced.append(accelerator.sync_gradients)
    assert synced == [False] * (len(loader) - 1) + [True]
