"""Options of the reader that stand in for a rebuild."""

import numpy as np
import pytest

import navpack
from batches import assert_same
from support.command import ROOT
from support.records import write

FIELDS = ["path_state", "path_patches", "start_position", "goal_position", "path", "transform"]
FIELDS += ["start_heading", "token_ids", "length", "command", "instruction"]
BUILT = {"image_size": 96, "path_width": 3, "max_len": 30}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(params=["drif", pytest.param("run", marks=pytest.mark.no_sanitizer)])
def origin(request):
    if request.param == "drif":
        return ROOT / "data_samples"
    return request.getfixturevalue("public_data") / "run" / "records.jsonl"


def assert_equals_rebuild(origin, folder, built, changes):
    navpack.build(origin, folder / "first", **built)
    navpack.build(origin, folder / "second", **built | changes)
    options = {"fields": FIELDS, "patch_size": 8, "batch_size": 256}
    for split in navpack.Pack(folder / "first").splits:
        swept = navpack.Reader(folder / "first", split, **options, **changes)
        rebuilt = navpack.Reader(folder / "second", split, **options)
        for found, expected in zip(swept, rebuilt, strict=True):
            # A division may round its last bit otherwise than a product does.
            np.testing.assert_allclose(found.pop("transform"), expected.pop("transform"), 1e-15)
            assert_same(found, expected)


@pytest.mark.parametrize(
    "changes",
    [
        {"path_width": 1},
        {"path_width": 7},
        {"connect": True},
        {"max_len": 5},
        {"image_size": 48},
        {"image_size": 32},
        {"image_size": 24, "path_width": 1, "connect": True, "max_len": 1},
    ],
    ids=str,
)
def test_an_option_equals_the_rebuild(origin, tmp_path, changes):
    assert_equals_rebuild(origin, tmp_path, BUILT, changes)


def test_lines_can_be_taken_away(origin, tmp_path):
    assert_equals_rebuild(origin, tmp_path, BUILT | {"connect": True}, {"connect": False})


def test_a_shorter_wordpiece_text_keeps_its_end(origin, tmp_path):
    pieces = write(tmp_path / "vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\nthe\nto\n##wards\n")
    built = BUILT | {"tokenizer": "wordpiece", "vocab": pieces}
    assert_equals_rebuild(origin, tmp_path, built, {"max_len": 6})
    with pytest.raises(navpack.UsageError, match="max_len"):
        navpack.Reader(tmp_path / "first", max_len=1)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_smaller_maps_are_block_averages(origin, out, channels):
    navpack.build(origin, out, channels=channels, **BUILT)
    options = {"fields": "input_image", "shuffle": True}
    maps = next(iter(navpack.Reader(out, **options)))["input_image"]
    for size in 48, 32, 3, 1:
        blocks = maps.reshape(-1, size, 96 // size, size, 96 // size, channels)
        found = next(iter(navpack.Reader(out, image_size=size, **options)))["input_image"]
        assert np.array_equal(found, np.floor(blocks.mean((2, 4)) + 0.5))


@pytest.mark.parametrize("options", [{"image_size": 48}, {"image_size": 128}, {"max_len": 10}])
def test_what_needs_a_rebuild_is_refused(pack, options):
    with pytest.raises(navpack.UsageError, match=next(iter(options))):
        navpack.Reader(pack, **options)
