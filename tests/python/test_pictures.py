"""`navpack.show` on batches."""

import io

import numpy as np
import pytest
from PIL import Image

import navpack
from support.workspace import noise

YELLOW, GREEN, DARK = [255, 215, 0], [0, 200, 150], [20, 20, 20]
CROP = {"crop": navpack.Crop(100, heading_up=True), "image_size": 224, "augment": "flip"}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    out = tmp_path_factory.mktemp("town") / "pack"
    with navpack.Writer(out, fit="native", image_size=64, path_width=2) as writer:
        for route in {"path": [[100, 70], [130, 90]]}, {"start": [100, 70]}:
            writer.add(instruction="go left", image=noise(1, 150, 200, 3), heading=90, **route)
    return out


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture.png)))


def test_a_batch_is_drawn_as_the_model_gets_it(town):
    batch = navpack.Reader(town, **CROP).take([1, 0])
    picture = navpack.show(batch, 1)
    drawn = pixels(picture)
    assert (picture.id, picture.instruction) == ("0", batch["instruction"][1])
    assert drawn[112, 112].tolist() == YELLOW and drawn[105, 112].tolist() == DARK
    assert drawn[tuple(batch["goal_position"][1])].tolist() == GREEN
    changed = np.argwhere((drawn != batch["input_image"][1]).any(2))
    marks = np.array([[108, 112], batch["goal_position"][1]])
    assert np.abs(changed[:, None] - marks).max(2).min(1).max() < 10
    assert not (pixels(navpack.show(batch, 0)) == GREEN).all(2).any()
    assert navpack.show(batch, index=-1).png == picture.png


@pytest.mark.parametrize(
    "options",
    [{"image_dtype": "float16", "channels_first": True}, {"image_mean": 0.5, "image_std": 0.2}],
)
def test_any_type_and_layout_looks_the_same(town, options):
    plain, other = (navpack.Reader(town, **CROP, **more).take([0]) for more in ({}, options))
    difference = pixels(navpack.show(plain, 0)).astype(int) - pixels(navpack.show(other, 0))
    assert np.abs(difference).max() < 8


def test_a_prediction_lies_on_the_view_and_mistakes_are_named(town):
    batch = navpack.Reader(town, fields="path_state", **CROP).take([0])
    prediction = np.zeros((7, 7))
    prediction[6, 0] = 1
    changed = pixels(navpack.show(batch, 0, prediction=prediction)) != pixels(navpack.show(batch))
    assert np.array_equal(changed.any(2), prediction.repeat(32, 0).repeat(32, 1))
    with pytest.raises(navpack.UsageError, match="there is no sample 1: the batch has 1"):
        navpack.show(batch, 1)
    with pytest.raises(navpack.UsageError, match="`input_image`, `layers` or `path_state`"):
        navpack.show({"id": ["a"]}, 0)


@pytest.mark.parametrize(
    "background",
    [
        {"image": noise(1, 64, 64, 3)},
        {"layers": {"rooms": noise(2, 64, 64, 2).astype(np.int16) % 5}},
        {"layers": {"height": noise(3, 64, 64, 3).astype(np.float32)}},
        {},
    ],
    ids=["map", "labels", "floats", "blank"],
)
def test_a_stored_sample_and_its_batch_row_give_the_same_picture(tmp_path, background):
    with navpack.Writer(tmp_path / "pack", image_size=64, path_width=2) as writer:
        writer.add(instruction="go left", path=[[8, 9], [50, 44]], heading=30, **background)
    prediction = np.eye(8) / 2
    stored = navpack.show(tmp_path / "pack", "train", 0, prediction)
    row = navpack.show(navpack.Reader(tmp_path / "pack").take([0]), 0, prediction=prediction)
    assert pixels(stored)[38, 34].tolist() == YELLOW
    assert stored.png == row.png
