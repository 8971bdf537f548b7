"""Images and arrays mean the same however they arrive."""

import numpy as np
import pytest
from PIL import Image

import navpack
from navpack.metrics import PixelScores, StopDistance
from support.demonstrations import assert_same
from support.workspace import noise

pytestmark = pytest.mark.filterwarnings("ignore:an? .*image")

RGBA = noise(0, 8, 8, 4)
GREY = RGBA[..., 0]
DEEP = GREY.astype(np.uint16) * 256 + RGBA[..., 1]
ROUTE = {"instruction": "go left", "path": [[1, 2], [6, 5]]}


def opaque(grey):
    return np.dstack([grey, grey, grey, np.full_like(grey, 255)])


def stored(out, image, channels=4):
    """The map that a Writer stores, which must be the one that `prepare` gives."""
    with navpack.Writer(out, image_size=8, channels=channels, overwrite=True) as writer:
        writer.add(image=image, **ROUTE)
    (batch,) = navpack.Reader(out)
    prepared = navpack.Pack(out).prepare(image, "go left", (1, 2))
    assert_same(prepared["input_image"], batch["input_image"])
    return batch["input_image"][0]


def in_mode(mode, **info):
    if mode.startswith("I;16"):
        order = {"I;16B": ">u2", "I;16N": "=u2"}.get(mode, "<u2")
        image = Image.frombytes(mode, (8, 8), DEEP.astype(order).tobytes())
    elif mode in ("La", "PA"):
        image = Image.fromarray(RGBA).convert("LA" if mode == "La" else "P").convert(mode)
    else:
        image = Image.fromarray(RGBA if mode in ("LA", "RGBA", "RGBa") else RGBA[..., :3])
        image = image.convert(mode)
    image.info = info
    return image


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(
    "mode, info",
    [
        *((mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")),
        ("1", {"transparency": 0}),
        ("L", {"transparency": in_mode("L").getpixel((0, 0))}),
        ("P", {"transparency": bytes(range(200))}),
        ("RGB", {"transparency": tuple(RGBA[0, 0, :3].tolist())}),
        ("I;16", {"transparency": int(DEEP[0, 0])}),
    ],
)
def test_a_pillow_image_is_as_its_png_file(tmp_path, out, mode, info, channels):
    image, file = in_mode(mode, **info), tmp_path / "map.png"
    image.save(file, **info)
    wanted = stored(out, file, channels)
    assert_same(stored(out, image, channels), wanted)
    with Image.open(file) as opened:
        assert_same(stored(out, opened, channels), wanted)
    if mode != "P" and not info:
        assert_same(stored(out, np.asarray(image), channels), wanted)


@pytest.mark.parametrize("mode", ["CMYK", "YCbCr", "HSV", "RGBX", "RGBa", "PA", "La", "I", "F"])
def test_a_mode_that_png_lacks_is_as_pillow_converts_it(out, mode):
    image = in_mode(mode)
    wanted = (image.convert("LA") if mode == "La" else image).convert("RGBA")
    assert_same(stored(out, image), np.asarray(wanted))


@pytest.mark.parametrize(
    "image, said",
    [
        (DEEP, "16-bit"),
        (DEEP.astype(">u2"), "16-bit"),
        (in_mode("I;16L"), "16-bit"),
        (in_mode("I;16N"), "16-bit"),
        (Image.fromarray(DEEP.astype(np.int32)), "16-bit"),
        (Image.fromarray(GREY / np.float32(255)), "mode F"),
    ],
)
def test_deep_grey_is_scaled_and_a_warning_says_how(out, image, said):
    with pytest.warns(UserWarning, match=said) as caught:
        assert_same(stored(out, image), opaque(GREY))
    assert ["first in sample 0" in str(warning.message) for warning in caught] == [True, False]


def test_bools_are_black_and_white(out):
    assert_same(stored(out, GREY > 99), opaque((GREY > 99).astype(np.uint8) * 255))


@pytest.mark.parametrize(
    "image, message",
    [
        (RGBA.transpose(2, 0, 1), "channels last"),
        (RGBA[None], r"found \(1, 8, 8, 4\)"),
        (np.full((8, 8), 300), "int64 from 300 to 300"),
        (np.where(GREY > 99, np.nan, 0.5), "with NaN"),
        (Image.fromarray(np.full((8, 8), -1, np.int32)), "mode I.* found -1"),
        (Image.fromarray(np.full((8, 8), 300, np.float32)), "mode F.* to 300"),
        (Image.fromarray(np.full((8, 8), np.nan, np.float32)), "mode F.* nan"),
    ],
)
def test_an_image_with_no_clear_meaning_is_refused(out, image, message):
    with pytest.raises(navpack.UsageError, match=message):
        stored(out, image)


def test_a_cut_file_that_pillow_opened_is_named(tmp_path, out):
    file = tmp_path / "cut.png"
    Image.fromarray(RGBA).save(file)
    file.write_bytes(file.read_bytes()[:150])
    with Image.open(file) as image, pytest.raises(navpack.Error, match=r"cut\.png: .*truncated"):
        stored(out, image)


def masked(values):
    array = np.ma.array(values)
    array[(-1,) * array.ndim] = np.ma.masked
    return array


SAMPLE = ROUTE | {"image": RGBA, "steps": {"x": np.ones((2, 2))}}


@pytest.mark.parametrize(
    "change, name",
    [
        ({"image": masked(RGBA.copy())}, "the image"),
        ({"steps": {"x": masked(np.ones((2, 2)))}}, '"x"'),
        ({"steps": {"x": list(masked(np.ones((2, 2))))}}, '"x"'),
        ({"steps": {"x": [[1.0, 1.0], [1.0, np.ma.masked]]}}, '"x"'),
        ({"path": masked(ROUTE["path"])}, '"path"'),
        ({"path": list(masked(ROUTE["path"]))}, '"path"'),
        ({"start": masked([1, 2])}, '"start"'),
        ({"bounds": masked([0, 0, 8, 8])}, '"bounds"'),
        ({"heading": np.ma.masked}, '"heading"'),
    ],
)
def test_a_writer_refuses_masked_values_and_goes_on(out, change, name):
    with navpack.Writer(out, image_size=8) as writer:
        with pytest.raises(navpack.Error, match=f"{name} has masked values"):
            writer.add(**SAMPLE | change)
        writer.add(**SAMPLE)
    assert writer.summary["samples"] == 1


def test_a_mask_that_hides_nothing_changes_nothing(out):
    ids = set()
    for wrap in np.asarray, np.ma.array, lambda values: np.ma.array(values, mask=False):
        with navpack.Writer(out, image_size=8, overwrite=True) as writer:
            writer.add(image=wrap(RGBA), path=wrap(ROUTE["path"]), steps={"x": wrap(GREY)})
        ids.add(writer.summary["id"])
    assert len(ids) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda pack, batch: pack.prepare(masked(RGBA.copy()), "go", (1, 2)),
        lambda pack, batch: pack.prepare(RGBA, "go", masked([1, 2])),
        lambda pack, batch: pack.decode(masked([2, 3])),
        lambda pack, batch: pack.to_world("train", 0, masked([1, 2])),
        lambda pack, batch: navpack.show(pack, prediction=masked(np.ones((8, 8)))),
        lambda pack, batch: PixelScores().update(masked(np.ones((1, 8, 8))), batch),
        lambda pack, batch: StopDistance().update(masked([[1, 2]]), batch),
    ],
)
def test_masked_values_are_refused_everywhere(out, call):
    stored(out, RGBA)
    (batch,) = navpack.Reader(out)
    with pytest.raises(navpack.UsageError, match="has masked values"):
        call(navpack.Pack(out), batch)


def test_complex_points_are_refused(out):
    stored(out, RGBA)
    with pytest.raises(navpack.UsageError, match="complex"):
        navpack.Pack(out).to_world("train", 0, np.array([1 + 1j, 2]))


def test_pillows_bools_count_as_one(out):
    bits = np.asarray(in_mode("1"))
    with navpack.Writer(out) as writer:
        writer.add(steps={"x": bits})
    np.testing.assert_allclose(navpack.Pack(out).stats()["x"]["mean"], bits.mean(0))
    (batch,) = navpack.Reader(out, normalize={"x": "standard"})
    wanted = (bits - bits.mean(0)) / (bits.std(0) + 1e-3)
    np.testing.assert_allclose(batch["x"][0], wanted, atol=1e-6)
