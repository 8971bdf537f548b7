"""navpack.Writer."""

import os

import numpy as np
import pytest
from PIL import Image

import navpack
from support.demonstrations import assert_episodes, assert_same, episode
from support.workspace import noise

GOOD = episode(0, 3)


def test_a_sample_may_have_everything(out):
    image = noise(1, 16, 16, 3)
    with navpack.Writer(out, image_size=16) as writer:
        writer.add(id="a", instruction="Go on", path=[(1, 2), (9, 12)], image=image, steps=GOOD)
    (batch,) = navpack.Reader(out)
    assert (batch["id"], batch["command"]) == (["a"], [["go", "on"]])
    assert batch["goal_position"].tolist() == [[12, 9]]
    assert_same(batch["input_image"][0], image)
    assert_episodes([batch], [GOOD])
    assert (writer.summary["samples"], writer.summary["warnings"]) == (1, [])


@pytest.mark.parametrize("dtype", [*"?bBhHiIqQefd", ">f4"])
def test_values_keep_their_types_whatever_their_layout(out, dtype):
    values = np.arange(12).reshape(3, 4).astype(dtype).T
    with navpack.Writer(out) as writer:
        writer.add(steps={"obs": {"x": values}})
    assert_episodes(navpack.Reader(out), [{"obs/x": values.astype(values.dtype.name)}])


@pytest.mark.parametrize(
    "change, message",
    [
        ({"steps": GOOD | {"actions": np.zeros((3, 2))}}, "float64 .* first sample float32"),
        ({"steps": GOOD | {"obs/state": np.zeros((3, 4))}}, r"\(steps, 4\).*\(steps, 3\)"),
        ({"steps": GOOD | {"dones": [True]}}, "one row for each step"),
        ({"steps": GOOD | {"more": [1, 2, 3]}}, 'no step field "more"'),
        ({"steps": {"actions": GOOD["actions"]}}, '"dones" is missing'),
        ({"steps": GOOD | {"index": [1, 2, 3]}}, '"index" cannot name'),
        ({"steps": GOOD | {"obs": [1, 2, 3]}}, "clash"),
        ({"steps": GOOD | {"dones": ["a", "b", "c"]}}, "cannot be stored"),
        ({"steps": GOOD | {"dones": [[1], [], [2]]}}, '"dones" is no array'),
        ({"instruction": "go"}, '"instruction" is given'),
        ({"id": "first"}, "duplicate id"),
    ],
)
def test_a_refused_sample_leaves_the_writer_usable(out, change, message):
    with navpack.Writer(out) as writer:
        writer.add(id="first", steps=GOOD)
        with pytest.raises(navpack.Error, match=message):
            writer.add(**{"id": "second", "steps": GOOD} | change)
        writer.add(id="second", steps=episode(1, 5))
    assert_episodes(navpack.Reader(out), [GOOD, episode(1, 5)])


def test_a_block_that_raises_publishes_nothing(out):
    with pytest.raises(KeyError), navpack.Writer(out) as writer:
        writer.add(steps=GOOD)
        raise KeyError
    assert not (out / "manifest.json").exists()
    with pytest.raises(navpack.UsageError, match="published nothing"):
        writer.close()


def test_a_block_that_raises_keeps_the_earlier_pack(out):
    with navpack.Writer(out) as writer:
        writer.add(steps=GOOD)
    with pytest.raises(KeyError), navpack.Writer(out, overwrite=True) as writer:
        writer.add(steps=episode(1, 5))
        raise KeyError
    assert_episodes(navpack.Reader(out), [GOOD])


def test_an_empty_or_closed_writer_is_refused(out):
    with pytest.raises(navpack.Error, match="none was added"), navpack.Writer(out) as writer:
        pass
    with pytest.raises(ValueError, match="closed"):
        writer.add(steps=GOOD)


def test_a_map_is_known_by_its_contents_and_not_by_its_name(tmp_path, out):
    maps, file = [noise(seed, 8, 8, 3) for seed in (1, 2, 1, 1, 3)], tmp_path / "map.png"
    with navpack.Writer(out, image_size=8) as writer:
        for pixels in maps:
            Image.fromarray(pixels).save(file, compress_level=0)
            os.utime(file, (0, 0))
            for image in (file, pixels, pixels.reshape(4, 16, 3)):
                writer.add(instruction="go", image=image, path=[[1, 1], [2, 2]])
    (batch,) = navpack.Reader(out)
    np.testing.assert_array_equal(batch["input_image"][0::3], maps)
    np.testing.assert_array_equal(batch["input_image"][1::3], maps)
    assert not np.array_equal(batch["input_image"][2], maps[0])
