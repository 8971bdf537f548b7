"""`map_index` numbers a split's distinct maps, and `maps()` gives them as one array."""

import numpy as np
import pytest

import navpack
from support.workspace import noise

SIZE = 32
MAPS = noise(0, 6, SIZE, SIZE, 3)
USED = {"train": [4, 4, 1, 4, 0, 1, 3], "dev": [3, 5, 3]}


def write(out, used=USED, **options):
    with navpack.Writer(out, image_size=SIZE, batch_size=3, **options) as writer:
        for split, numbers in used.items():
            for number in numbers:
                writer.add(split=split, image=MAPS[number], path=[[3, 4]], tags=f"map{number}")
    return navpack.Pack(out)


def numbers_of(source, split="train", **options):
    reader = navpack.Reader(source, split, fields="map_index", **options)
    return np.concatenate([batch["map_index"] for batch in reader])


@pytest.mark.parametrize("build", [{}, {"image_store": "png"}, {"fit": "native"}], ids=str)
def test_each_splits_maps_are_numbered_in_order_of_first_use(out, build):
    pack = write(out, **build)
    assert numbers_of(pack).tolist() == [0, 0, 1, 0, 2, 1, 3]
    assert numbers_of(pack).dtype == np.int64
    assert numbers_of(pack, "dev").tolist() == [0, 1, 0]
    assert np.array_equal(pack.maps("train"), MAPS[[4, 1, 0, 3]])
    assert np.array_equal(pack.maps("dev"), MAPS[[3, 5]])
    assert "map_index" not in next(iter(navpack.Reader(pack)))


@pytest.mark.parametrize(
    "choice", [{"tags": "map0"}, {"indices": [6, 2]}, {"rank": 1, "world_size": 2}], ids=str
)
def test_the_numbers_do_not_depend_on_which_samples_are_read(out, choice):
    pack = write(out)
    for batch in navpack.Reader(pack, fields=["map_index", "input_image"], shuffle=True, **choice):
        assert np.array_equal(pack.maps()[batch["map_index"]], batch["input_image"])


def test_maps_take_the_options_that_shape_an_image(out):
    pack, options = write(out), {"image_size": 8, "channels_first": True, "image_dtype": "float16"}
    for batch in navpack.Reader(pack, fields=["map_index", "input_image"], **options):
        assert np.array_equal(pack.maps(**options)[batch["map_index"]], batch["input_image"])


@pytest.mark.parametrize("weights", [None, [0, 1], [3, 1]], ids=str)
def test_a_mix_numbers_a_map_once_for_all_parts(tmp_path, weights):
    mix = navpack.Mix([write(tmp_path / "a"), write(tmp_path / "b", {"train": [2, 1]})], weights)
    assert np.array_equal(mix.maps("train"), MAPS[[4, 1, 0, 3, 2]])
    for batch in navpack.Reader(mix, fields=["map_index", "input_image"], shuffle=True):
        assert np.array_equal(mix.maps()[batch["map_index"]], batch["input_image"])


@pytest.mark.parametrize("change", [{"crop": navpack.Crop(9)}, {"augment": "flip"}], ids=str)
def test_a_changed_map_has_no_number(out, change):
    with pytest.raises(navpack.UsageError, match=r"map_index.*a crop or an augmentation"):
        navpack.Reader(write(out), fields="map_index", **change)


def test_a_step_field_of_that_name_keeps_it(out):
    with navpack.Writer(out, image_size=SIZE) as writer:
        writer.add(image=MAPS[2], steps={"map_index": np.arange(3)})
    assert numbers_of(out).tolist() == [[0, 1, 2]]
    assert np.array_equal(navpack.Pack(out).maps(), MAPS[[2]])
