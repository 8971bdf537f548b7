"""Layers through the Writer and every view. No value is ever blended or rescaled."""

import io

import numpy as np
import pytest
from PIL import Image

import navpack
from batches import assert_same
from navpack import Crop
from support import views
from support.workspace import noise

pytestmark = pytest.mark.filterwarnings("ignore:.*stretching the map")

WIDTH, HEIGHT, SIZE = 160, 100, 48
MAP = noise(1, HEIGHT, WIDTH, 3)
CHANCE = np.random.default_rng(0)
LAYERS = {
    "free": CHANCE.random((25, 40)) < 0.5,
    "rooms": CHANCE.integers(1, 256, (HEIGHT, WIDTH), np.uint8),
    "objects": CHANCE.integers(1, 2**16, (650, 1040), np.uint16),
    "ids": CHANCE.integers(-(2**62), 2**62, (50, 80)),
    "height": CHANCE.normal(size=(75, 120, 1)).astype(np.float32),
    "depth": CHANCE.normal(size=(50, 80)),
    "cost": CHANCE.normal(size=(25, 40, 2)).astype(np.float16),
    "features": CHANCE.integers(-128, 128, (70, 112, 5), np.int8),
}
LAYERS["height"][::3, ::5] = np.nan
SAMPLE = {"path": [[70.3, 40.7], [90, 60]], "heading": 33, "image": MAP, "layers": LAYERS}


def write(out, samples, **options):
    with navpack.Writer(out, image_size=SIZE, **options) as writer:
        for sample in samples:
            writer.add(**sample)
    return out


def assert_layers(found, places, ground=(WIDTH, HEIGHT)):
    assert list(found) == sorted(LAYERS)
    for name, values in LAYERS.items():
        expected = views.nearest(values, places * values.shape[1::-1] / ground)
        assert found[name].dtype == values.dtype and found[name].shape == expected.shape
        assert found[name].tobytes() == expected.tobytes(), name


def row(batch, index=0):
    return {name: values[index] for name, values in batch["layers"].items()}


@pytest.mark.parametrize("store", ["raw", "png"])
@pytest.mark.parametrize("fit", ["stretch", "pad", "native"])
def test_every_view_takes_the_nearest_value(out, fit, store):
    write(out, [SAMPLE], fit=fit, image_store=store)
    covered = WIDTH, HEIGHT if fit == "stretch" else WIDTH
    for size in SIZE, SIZE // 3:
        batch = navpack.Reader(out, image_size=size, image_mean=0.5).take([0])
        assert_layers(row(batch), views.centres(size)[..., ::-1] * covered / size)
    for extent, size in (20, 37), (150, 64), (900, 21):
        reader = navpack.Reader(out, crop=Crop(extent, heading_up=True), image_size=size)
        batch = reader.take([0], position=[[70.3, 40.7]], heading=[33])
        assert_layers(row(batch), views.seen_from([70.3, 40.7], 33, extent, size))


def test_a_stretched_layer_is_pillows_nearest(out):
    found = row(navpack.Reader(write(out, [SAMPLE])).take([0]))["rooms"]
    resized = Image.fromarray(LAYERS["rooms"]).resize((SIZE, SIZE), Image.NEAREST)
    # Pillow adds up its steps, and so may round a centre that lies on a border either way.
    inside = np.arange(SIZE) % 3 != 1
    assert np.array_equal(found[:, inside], np.asarray(resized)[:, inside])


@pytest.mark.parametrize("channels_first", [False, True])
def test_augmentation_turns_layers_with_the_map(out, channels_first):
    write(out, [SAMPLE] * 40, fit="pad")
    plain = row(navpack.Reader(out).take([0]))
    batch = navpack.Reader(out, augment=["rotate", "flip"], channels_first=channels_first).take(
        range(40)
    )
    assert len(set(zip(batch["rotation"], batch["flipped"], strict=True))) == 8
    for i in range(40):
        for name, found in row(batch, i).items():
            mirrored = plain[name][:, ::-1] if batch["flipped"][i] else plain[name]
            expected = np.rot90(mirrored, batch["rotation"][i])
            expected = (
                expected.transpose(2, 0, 1) if channels_first and found.ndim == 3 else expected
            )
            assert np.array_equal(found, expected, equal_nan=True)


def test_a_random_crop_keeps_layers_in_step_with_its_transform(out):
    write(out, [SAMPLE] * 8, fit="native")
    crop = Crop(70, "route", shift=9, spin=180)
    batch = navpack.Reader(out, crop=crop, augment=["flip", "rotate"]).take(range(8))
    places = navpack.to_world(batch, np.broadcast_to(views.centres(SIZE), (8, SIZE, SIZE, 2)))
    for i in range(8):
        assert_layers(row(batch, i), places[i])


def test_layers_may_stand_in_for_the_map(tmp_path):
    bounded = {"start": [7, 4], "bounds": [0, 0, 16, 10], "layers": LAYERS}
    reader = navpack.Reader(write(tmp_path / "a", [bounded], fit="pad"), crop=Crop(5.1))
    batch = reader.take([0])
    assert "input_image" not in batch
    assert_layers(row(batch), views.seen_from([7, 4], 0, 5.1, SIZE), (16, 10))

    lone = {"start": [70, 40], "layers": {"rooms": LAYERS["rooms"]}}
    batch = navpack.Reader(write(tmp_path / "b", [lone]), crop=Crop(SIZE)).take([0])
    assert np.array_equal(row(batch)["rooms"], LAYERS["rooms"][16:64, 46:94])
    for picture in navpack.show(batch, 0), navpack.show(tmp_path / "b"):
        assert len(Image.open(io.BytesIO(picture.png)).getcolors(10_000)) > 100


def test_fields_choose_layers_by_name_or_together(out):
    write(out, [SAMPLE])
    assert list(navpack.Reader(out, fields="layers/ids").take([0])["layers"]) == ["ids"]
    assert list(navpack.Reader(out, fields="layers").take([0])["layers"]) == sorted(LAYERS)
    assert "layers" not in navpack.Reader(out, fields="input_image").take([0])


@pytest.mark.parametrize("mode", ["1", "L", "P", "I;16"])
def test_a_layer_means_the_same_however_it_arrives(tmp_path, mode):
    values = {"1": LAYERS["free"], "I;16": LAYERS["objects"]}.get(mode, LAYERS["rooms"] % 3)
    picture = Image.fromarray(values)
    if mode == "P":
        picture.putpalette([9, 9, 9, 200, 0, 0, 0, 200, 0])
    picture.save(tmp_path / "layer.png")
    np.save(
        tmp_path / "layer.npy", np.asfortranarray(values.astype(values.dtype.newbyteorder(">")))
    )
    forms = [values, values.T.copy().T, picture, tmp_path / "layer.png", tmp_path / "layer.npy"]
    with Image.open(tmp_path / "layer.png") as opened:
        samples = [[{"image": MAP, "layers": {"a": form}}] for form in [*forms, opened]]
        packs = [write(tmp_path / str(i), sample) for i, sample in enumerate(samples)]
    assert len({navpack.Pack(pack).id for pack in packs}) == 1


ROOMS = LAYERS["rooms"]


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (
            {"a": ROOMS.astype("u2")},
            r'"a" is uint16 of shape \(H, W\), but in the first sample uint8',
        ),
        ({"a": ROOMS[..., None]}, r"uint8 of shape \(H, W, 1\), but"),
        ({"b": ROOMS}, 'the layer "a" is missing'),
        ({"a": ROOMS, "b": ROOMS}, 'the first sample has no layer "b"'),
        (None, 'the layer "a" is missing'),
        ({"a": ROOMS.T}, "seems transposed"),
        ({"a": ROOMS / 2}, '"a" is float64 of shape'),
        ({"a": ROOMS.astype(str)}, "bools, integers, float16, float32 or float64"),
        ({"a": ROOMS[0]}, "found 1 dimension"),
        ({"a": ROOMS[:0]}, "empty"),
        ({"a": np.stack([ROOMS] * 3)}, "channels last"),
        ({"a": np.zeros((1, 40_000), "u1")}, "the limits are"),
        ({"a": np.ma.masked_less(ROOMS, 9)}, "masked values"),
        ({"a": Image.fromarray(MAP)}, r"uint8 of shape \(H, W, 3\), but"),
        ({"a": "absent.png"}, "absent.png"),
        ({"a/b": ROOMS}, "cannot name a layer"),
        ({str(i): ROOMS for i in range(65)}, "the limit is 64"),
    ],
)
def test_a_mismatched_layer_is_refused_and_the_writer_goes_on(out, layers, message):
    with navpack.Writer(out, image_size=SIZE) as writer:
        writer.add(image=MAP, layers={"a": ROOMS})
        with pytest.raises(navpack.Error, match=message):
            writer.add(image=MAP, layers=layers)
        writer.add(image=MAP, layers={"a": ROOMS[::2, ::2]})
    assert navpack.Reader(out).take([0, 1])["layers"]["a"].shape == (2, SIZE, SIZE)


def test_what_is_ambiguous_is_named(tmp_path):
    with pytest.raises(navpack.Error, match='whose pixels the points count; give "bounds"'):
        write(tmp_path / "a", [{"start": [1, 2], "layers": LAYERS}])
    with pytest.raises(navpack.Error, match='"layers/x" cannot name a step field'):
        write(tmp_path / "b", [SAMPLE | {"steps": {"layers": {"x": [1]}}}])
    with pytest.warns(UserWarning, match="a layer's shape is over a tenth from the map's"):
        write(tmp_path / "c", [{"image": MAP, "layers": {"a": ROOMS[:, :100]}}], fit="pad")


@pytest.mark.parametrize("crop", [None, Crop(70, heading_up=True)])
def test_prepare_gives_the_same_layers(out, crop):
    pack = navpack.Pack(write(out, [SAMPLE], fit="native"))
    made = pack.prepare(MAP, start=[70.3, 40.7], heading=33, layers=LAYERS, crop=crop)
    stored = navpack.Reader(pack, crop=crop).take([0])
    assert_same(*({k: v.tobytes() for k, v in b["layers"].items()} for b in (made, stored)))
    assert "layers" not in pack.prepare(MAP)
    for layers, message in [
        ({"rooms": ROOMS}, 'the layer "cost" is missing'),
        (LAYERS | {"other": ROOMS}, 'the pack has no layer "other"'),
        (LAYERS | {"ids": ROOMS}, "it is uint8 .* but in the pack int64"),
    ]:
        with pytest.raises(navpack.UsageError, match=message):
            pack.prepare(MAP, layers=layers)
