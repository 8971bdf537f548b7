"""PGM and PPM files as maps and layers, and layers of colours and of every float."""

import io

import numpy as np
import pytest
from PIL import Image

import navpack
from support import png
from support.records import failed_build, record, write

SIZE = 40
ROUTE = {"path": [[2, 2], [30, 30]]}


def samples(maxval, channels):
    values = np.random.default_rng(maxval).integers(0, maxval + 1, (SIZE, SIZE, channels))
    values[0, 0] = min(ord("\n"), maxval)  # which must not count as part of the header
    return values.astype("u1" if maxval < 256 else "u2")


def pnm(
    values,
    maxval,
    header="P{kind}\n# CREATOR: map_saver.cpp 0.050 m/pix\n{size} {size}\n{maxval}\n",
):
    text = header.format(kind=5 if values.shape[2] == 1 else 6, size=SIZE, maxval=maxval)
    return text.encode() + values.astype(values.dtype.newbyteorder(">")).tobytes()


def stored_and_prepared(out, channels=3, **rasters):
    with navpack.Writer(out, image_size=SIZE, channels=channels, overwrite=True) as writer:
        writer.add(**ROUTE, **rasters)
    pack = navpack.Pack(out)
    return navpack.Reader(pack).take([0]), pack.prepare(rasters.pop("image", None), **rasters)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("maxval", [1, 100, 255, 1023, 65535])
def test_a_map_is_scaled_and_a_layer_is_not(tmp_path, out, maxval, channels):
    values = samples(maxval, channels)
    file = write(tmp_path / "map.pgm", pnm(values, maxval))
    levels = values >> 8 if maxval == 65535 else np.floor(values.astype(int) * 255 / maxval + 0.5)
    for batch in stored_and_prepared(out, image=file, layers={"a": file}):
        assert (batch["input_image"][0] == levels).all()
        found = batch["layers"]["a"][0]
        assert found.dtype == values.dtype and np.array_equal(found, values.squeeze())


@pytest.mark.parametrize(
    "header",
    [
        "P{kind} {size}\t{size} {maxval} ",
        "P{kind}\r\n# Windows\r\n{size} {size}\r\n{maxval}\r\n",
        "P{kind}\r{size} {size}\r{maxval}\r",
        "P{kind}#a\n{size} # 12 34\n\n#\n{size}\n{maxval}\n",
    ],
)
def test_every_form_of_header(tmp_path, out, header):
    values = samples(255, 3)
    file = write(tmp_path / "map.ppm", pnm(values, 255, header))
    batch, _ = stored_and_prepared(out, channels=1, image=file)
    assert np.array_equal(batch["input_image"][0, ..., 0], Image.fromarray(values).convert("L"))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"P5\n2 2\n255\nabc", "cut short"),
        (b"P5\n2 2\n255\nabcdefgh", "too long"),
        (b"P5\n2 2\n", "its header needs"),
        (b"P5\n2 2\n65536\nabcdefgh", "its header needs"),
        (b"P5\n2 2\n99\nabcd", "holds the value 100"),
        (b"P6\n40000 2\n255\n", "the limits are"),
        (b"P2\n1 1\n255\n7\n", "in its text form"),
    ],
)
def test_a_bad_file_is_named(tmp_path, out, contents, cause):
    write(tmp_path / "map.pgm", contents)
    message = failed_build(write(tmp_path / "r.jsonl", [record(image="map.pgm")]), out)
    assert "map.pgm: " in message and cause in message


def test_a_dark_16_bit_map_gets_a_warning(tmp_path, out):
    file = write(tmp_path / "map.pgm", pnm(samples(1023, 1), 65535))
    with pytest.warns(UserWarning, match="nearly black"):
        stored_and_prepared(out, image=file)


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize(("channels", "colour_type"), [(2, 4), (3, 2), (4, 6)])
def test_a_png_layer_keeps_its_channels(tmp_path, out, channels, colour_type, depth):
    values = samples(2**depth - 1, channels)
    file = write(tmp_path / "a.png", png.encode(values, depth, colour_type))
    contents = file.read_bytes()
    for given in [file, contents, Image.open(io.BytesIO(contents))] if depth == 8 else [file]:
        for batch in stored_and_prepared(out, layers={"a": given}):
            found = batch["layers"]["a"][0]
            assert found.dtype == values.dtype and np.array_equal(found, values)


@pytest.mark.parametrize("dtype", ["<f2", "<f8", ">f8"])
def test_a_layer_of_any_float_keeps_its_values_and_is_drawn_as_a_measure(tmp_path, out, dtype):
    heights = samples(255, 1)[..., 0] / 4
    np.save(tmp_path / "a.npy", heights.astype(dtype))
    single, _ = stored_and_prepared(out, layers={"a": heights.astype("f4")})
    stored, prepared = stored_and_prepared(out, layers={"a": tmp_path / "a.npy"})
    for batch in stored, prepared:
        found = batch["layers"]["a"][0]
        assert found.dtype == dtype[1:] and np.array_equal(found, heights)
    assert navpack.show(stored, 0).png == navpack.show(single, 0).png
