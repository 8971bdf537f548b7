"""A Loader under Lightning Fabric, which counts epochs by itself."""

from itertools import islice

import pytest
from lightning import Fabric

from batches import indices, shuffled
from navpack.torch import Loader


@pytest.fixture
def loader(pack):
    return Loader(pack, shuffle=True)


@pytest.mark.parametrize("done", [0, 2])
@pytest.mark.parametrize("saved_in", [0, 1, 2])
def test_an_earlier_state_goes_back_and_the_epochs_go_on_from_it(loader, samples, saved_in, done):
    batches = Fabric(accelerator="cpu").setup_dataloaders(loader)
    for epoch in range(3):
        loop = iter(batches)
        list(islice(loop, done))
        if epoch == saved_in:
            state = loader.state_dict()
        list(loop)
    loader.load_state_dict(state)
    assert indices(batches) == shuffled(len(samples), saved_in)[done:]
    assert indices(batches) == shuffled(len(samples), saved_in + 1)
    assert len(batches.dataset) == len(samples)


def test_an_epoch_that_the_program_sets_wins(loader, samples):
    batches = Fabric(accelerator="cpu").setup_dataloaders(loader)
    for epoch in 5, 0, 0, 3:
        loader.set_epoch(epoch)
        assert indices(batches) == shuffled(len(samples), epoch)


def test_the_sampler_takes_any_epoch_as_a_distributed_sampler_does(loader, samples):
    loader.load_state_dict(loader.state_dict() | {"epoch": 2})
    for epoch in 4, 1, 1, 2:
        loader.sampler.set_epoch(epoch)
        assert indices(loader) == shuffled(len(samples), epoch)
