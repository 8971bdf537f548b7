"""JPEG maps, against Pillow."""

import io
import re
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy import ndimage

from support.records import build, failed_build, record, write
from support.workspace import noise

WIDTH, HEIGHT = 37, 24
PICTURE = Image.fromarray(ndimage.gaussian_filter(noise(1, HEIGHT, WIDTH, 3), (1, 1, 0)))


def jpeg(picture=PICTURE, **options):
    file = io.BytesIO()
    picture.save(file, "JPEG", **options)
    return file.getvalue()


def with_orientation(orientation, order):
    entry = struct.pack(order + "HHIH2x", 0x112, 3, 1, orientation)
    maker = struct.pack(order + "HHI4s", 0x10F, 2, 4, b"abc")
    head = {"<": b"II", ">": b"MM"}[order] + struct.pack(order + "HIH", 42, 8, 2)
    return jpeg(exif=b"Exif\0\0" + head + maker + entry + bytes(4))


def corpus(folder, contents):
    write(folder / "map.jpg", contents)
    return write(folder / "records.jsonl", [record(image="map.jpg")])


def assert_as_viewers_show(folder, contents, channels=3, **options):
    pack = build(
        corpus(folder, contents), folder / "pack", fit="native", channels=channels, **options
    )
    shown = ImageOps.exif_transpose(Image.open(io.BytesIO(contents))).convert("RGB")
    expected = np.atleast_3d(shown.convert({1: "L", 3: "RGB", 4: "RGBA"}[channels]))
    (cells,) = pack.cells("train")
    (found, *_) = pack.levels(cells["map/tiles"], channels)
    assert found.shape == expected.shape
    # Pillow brings its own build of the library, which may round another way.
    assert np.abs(found.astype(int) - expected).max() <= 1
    assert cells["path"][0] == pytest.approx(np.array([5, 4]) * 32 / WIDTH)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_each_kind_of_colour(tmp_path, mode, channels):
    picture = Image.frombytes(mode, PICTURE.size, noise(2, HEIGHT, WIDTH, len(mode)).tobytes())
    assert_as_viewers_show(tmp_path, jpeg(picture), channels)


@pytest.mark.parametrize("options", [{"progressive": True}, {"subsampling": 0}, {"optimize": True}])
def test_each_way_of_saving(tmp_path, options):
    assert_as_viewers_show(tmp_path, jpeg(**options), image_store="png")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("orientation", range(10))
def test_exif_turns_the_map_and_points_count_what_is_shown(tmp_path, orientation, order):
    assert_as_viewers_show(tmp_path, with_orientation(orientation, order))


def test_what_cameras_add_is_harmless(tmp_path):
    whole = jpeg()
    tables = whole.index(b"\xff\xdb")
    assert_as_viewers_show(tmp_path, whole[:tables] + bytes(3) + whole[tables:] + b"a trailer")


def test_a_jpeg_alone_needs_no_new_format(tmp_path, out):
    assert build(corpus(tmp_path, jpeg()), out).manifest["version"] == 1


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"], ids=["cut", "cut and closed"])
def test_a_truncated_file_is_an_error_and_never_grey(tmp_path, out, progressive, ending):
    whole = jpeg(progressive=progressive, quality=95)
    last_scan = whole.rindex(b"\xff\xda")
    for size in 3, 100, last_scan, last_scan + 20, len(whole) - 9:
        message = failed_build(corpus(tmp_path, whole[:size] + ending), out)
        assert "map.jpg: the JPEG " in message
        assert ending or "cut short" in message


@pytest.mark.parametrize("sides", [(40_000, 8), (20_000, 20_000)])
def test_the_limits_hold_before_anything_is_decoded(tmp_path, out, sides):
    whole = jpeg()
    at = whole.index(b"\xff\xc0") + 5
    huge = whole[:at] + struct.pack(">HH", *sides) + whole[at + 4 :]
    assert "the limits are" in failed_build(corpus(tmp_path, huge), out)


def test_endless_scans_are_refused(tmp_path, out):
    whole = jpeg(progressive=True)
    first = whole.index(b"\xff\xda")
    scan = whole[first : whole.index(b"\xff\xc4", first)]
    endless = whole[:first] + scan * 200 + whole[first:]
    assert "the JPEG " in failed_build(corpus(tmp_path, endless), out)


def test_another_kind_of_file_is_told_what_a_map_may_be(tmp_path, out):
    assert "a GIF image; a map is PNG or JPEG" in failed_build(corpus(tmp_path, b"GIF89a"), out)


def pixels(contents):
    return np.asarray(Image.open(io.BytesIO(contents)))


@pytest.mark.parametrize("padding", [bytes(1), bytes(9), bytes(5000), b"\xaa" * 40], ids=len)
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}])
def test_padding_after_each_scan_and_restart_is_harmless(tmp_path, options, padding):
    whole = jpeg(**options)
    scan = whole.index(b"\xff\xda")
    padded = whole[:scan] + re.sub(
        rb"\xff[\xc4\xd0-\xd7\xd9]", lambda marker: padding + marker[0], whole[scan:]
    )
    assert np.array_equal(pixels(padded), pixels(whole))
    assert_as_viewers_show(tmp_path, padded)


@pytest.mark.parametrize(
    "damage", ["a zeroed end", "a repeated piece", "both kinds of spare bytes"]
)
def test_spare_bytes_that_damage_left_are_refused(tmp_path, out, damage):
    whole = jpeg(Image.fromarray(noise(3, 64, 64, 3)), quality=100)
    repeated = whole[:3000] + whole[2000:-2]
    body = {
        "a zeroed end": whole[:-1002] + bytes(1000),
        "a repeated piece": repeated,
        "both kinds of spare bytes": repeated + bytes(40),
    }[damage]
    assert not np.array_equal(pixels(body + whole[-2:]), pixels(whole))
    assert "extraneous bytes" in failed_build(corpus(tmp_path, body + whole[-2:]), out)


@pytest.mark.parametrize("big", [False, True])
def test_a_tiff_is_named_and_pointed_to_pillow(tmp_path, out, big):
    message = failed_build(corpus(tmp_path, b"II+\0" if big else b"II*\0"), out)
    assert "a TIFF image" in message and "a Pillow image" in message
