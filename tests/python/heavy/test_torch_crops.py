"""Crops and layers through PyTorch's and Lightning's front ends."""

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import navpack
from navpack.lightning import DataModule
from navpack.torch import Dataset, Loader, collate
from support.workspace import noise

CROP = navpack.Crop(40, "route", heading_up=True, shift=3, spin=10)
OPTIONS = {
    "crop": CROP,
    "image_size": 24,
    "image_mean": 0.5,
    "image_std": 0.25,
    "channels_first": True,
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    out = tmp_path_factory.mktemp("town") / "pack"
    with navpack.Writer(out, fit="native", image_size=32, batch_size=4) as writer:
        for n in range(12):
            writer.add(
                split="dev" if n % 3 == 0 else "train",
                instruction="go " * n,
                path=[[20 + n, 30], [40, 35], [50, 20 + n]],
                image=torch.from_numpy(noise(n % 2, 70, 90, 3)),
                layers={"rooms": torch.arange(63).reshape(7, 9) + n},
            )
    return out


def assert_same_views(found, expected):
    for name in "input_image", "path_state", "path_index", "transform":
        assert np.array_equal(found[name], expected[name]), name
    assert np.array_equal(found["layers"]["rooms"], expected["layers"]["rooms"])


@pytest.mark.parametrize("workers", [0, 2])
def test_a_dataset_gives_the_readers_crops(town, workers):
    dataset, reader = Dataset(town, **OPTIONS), navpack.Reader(town, **OPTIONS)
    dataset.set_epoch(3)
    reader.set_epoch(3)
    loader = DataLoader(dataset, 4, num_workers=workers, collate_fn=collate)
    for found, expected in zip(loader, reader, strict=True):
        assert_same_views(found, expected)
    assert_same_views(collate([dataset[5], dataset[1]]), reader.take([5, 1]))
    assert navpack.to_world(dataset[5], dataset[5]["start_position"]).shape == (2,)


def test_a_policy_can_be_run_step_by_step_on_tensors(town):
    loader = Loader(town, **OPTIONS)
    indices, position = torch.tensor([0, 3]), torch.tensor([[30.0, 60.0], [50.0, 40.0]])
    for _ in range(3):
        batch = loader.take(indices, position=position, heading=torch.tensor([0, 90]))
        assert isinstance(batch["layers"]["rooms"], torch.Tensor)
        position = navpack.to_world(batch, torch.tensor([[6, 12], [6, 12]]))
    assert position == pytest.approx(np.array([[30, 30], [80, 40]]))
    assert navpack.show(batch, 1).png.startswith(b"\x89PNG")


def test_lightning_evaluates_without_chance(town):
    module = DataModule(town, **OPTIONS)
    assert any(batch["path_index"].any() for batch in module.train_dataloader())
    (batch,) = module.val_dataloader()
    assert "path_index" not in batch and (batch["start_position"] == 12).all()
