"""Cells as tables have them: printed arrays, and files' bytes."""

import io

import numpy as np
import pytest
from PIL import Image

import navpack
from support.records import write
from support.workspace import noise

PATH = np.array([[20.0, -30.5], [400.0, 300.0]])
ROUTE = {"instruction": "go on", "path": [[2, 3], [12, 10]]}


def pack_id(out, **cells):
    return navpack.build([ROUTE | cells], out, overwrite=True)["id"]


@pytest.mark.filterwarnings("ignore:the units look wrong")
@pytest.mark.parametrize("spell", [str, repr, lambda array: str(list(array))])
@pytest.mark.parametrize(
    ("key", "array"),
    [
        ("path", PATH),
        ("path", PATH.astype("f4")),
        ("path", np.arange(200).reshape(-1, 2)),
        ("path", PATH * [1e9, 1]),
        ("bounds", np.array([-1, -2.5, 30, 40])),
        ("tags", np.array(["a", "it's, b", "c...]"])),
    ],
)
def test_a_printed_array_is_the_array(out, spell, key, array):
    assert pack_id(out, **{key: spell(array)}) == pack_id(out, **{key: array.tolist()})


def test_other_printed_cells(out):
    rows = np.empty(2, object)  # as pandas reads nested lists from Parquet
    rows[:] = list(PATH)
    for text in str(rows), str([tuple(row) for row in PATH]):
        assert pack_id(out, path=text) == pack_id(out, path=PATH)
    assert pack_id(out, path=None, start="[20 30]") == pack_id(out, path=None, start=[20, 30])
    arrays = {"a": np.array([0.5, np.nan])}
    assert pack_id(out, arrays=str(arrays)) == pack_id(out, arrays=arrays)
    assert pack_id(out, tags="[draft] a...") == pack_id(out, tags=["[draft] a..."])


@pytest.mark.parametrize("spell", [str, repr])
def test_an_array_that_was_printed_in_part_is_refused(tmp_path, out, spell):
    row = ROUTE | {"path": spell(np.ones((600, 2)))}
    with pytest.raises(navpack.Error, match=r'row 1: "path": NumPy printed .*"\.\.\."'):
        navpack.build([ROUTE, row], out)
    assert navpack.build([row, ROUTE], out, skip_bad=True)["skipped"] == {"bad_input": 1}
    assert navpack.Pack(out).table()["id"] == ["1"]
    with pytest.raises(navpack.Error, match="as NumPy prints a long array"):
        navpack.build(
            write(tmp_path / "r.jsonl", [ROUTE | {"path": str(np.ones((600, 2)))}]), tmp_path / "p"
        )


@pytest.mark.parametrize("kind", ["PNG", "PPM", "TIFF", "JPEG"])
def test_image_bytes_are_the_image(out, kind):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x112] = 3  # upside down
    Image.fromarray(noise(1, 16, 16, 3) | 1).save(
        file, kind, **{"exif": exif} if kind == "JPEG" else {}
    )
    contents, expected = file.getvalue(), np.asarray(Image.open(file))
    expected = expected[::-1, ::-1] if kind == "JPEG" else expected
    cells = [contents, bytearray(contents), {"bytes": contents, "path": None}]
    rows = [ROUTE | {"image": cell, "layers": {"a": cell}} for cell in cells]
    navpack.build([*rows, rows[0] | {"image": str(contents)}], out, image_size=16)
    (batch,) = navpack.Reader(out)
    assert (batch["input_image"] == expected).all() and (batch["layers"]["a"] == expected).all()


def test_bytes_that_are_no_image_are_bad_input(out):
    rows = [ROUTE | {"image": cell} for cell in (np.zeros((8, 8), "u1"), b"\0junk")]
    with pytest.raises(navpack.Error, match="row 1: the bytes of the image cannot be decoded"):
        navpack.build(rows, out)
    assert navpack.build(rows, out, skip_bad=True)["skipped"] == {"bad_input": 1}


def test_rows_whose_maps_are_all_missing_point_to_data_dir(out):
    with pytest.raises(navpack.Error, match="data_dir"):
        navpack.build([ROUTE | {"image": "absent.png"}], out)
