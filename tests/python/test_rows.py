"""Building from records in memory, a sample's own arrays, and a pack's table."""

import json

import numpy as np
import pytest
from PIL import Image

import navpack
from support.command import dump
from support.corpora import lines, save
from support.packs import Pack

ROUTE = {"instruction": "Go on", "path": [[1, 2], [30, 4]]}


def test_rows_give_what_a_file_of_them_does(tmp_path, out):
    Image.new("RGB", (40, 40)).save(tmp_path / "m.png")
    rows = [
        ROUTE | {"image": "m.png", "tags": ["a", "b"], "meta": {"k": 1}, "other": 5},
        {"Instructions": ["x", "y z"], "start": [3, 3], "image": "m.png", "split": "val", "id": 7},
        ROUTE | {"image": "gone.png"},
        ROUTE | {"image": "m.png", "path": "nonsense"},
    ]
    summary = navpack.build(iter(rows), out, data_dir=tmp_path, skip_bad=True)
    expected = navpack.build(save(tmp_path / "a.jsonl", lines(rows)), tmp_path / "p", skip_bad=True)
    assert dump(out) == dump(tmp_path / "p") and summary["skipped"] == expected["skipped"]
    assert navpack.Pack(out).table() == {
        "id": ["0"],
        "instruction": ["Go on"],
        "length": [2],
        "path_length": [2],
        "tags": [["a", "b"]],
        "image_name": ["m.png"],
        "meta": [{"k": 1}],
    }
    assert navpack.Pack(out).table("dev")["id"] == ["7_0", "7_1"]


@pytest.mark.parametrize(
    "path", ["[[1, 2], [30, 4]]", " [(1, 2), (30, 4)]", np.array(ROUTE["path"])]
)
def test_a_path_may_be_text_or_an_array(path, tmp_path, out):
    navpack.build({"train": [ROUTE | {"path": path, "heading": np.nan, "tags": None}]}, out)
    navpack.build([ROUTE], tmp_path / "p")
    assert navpack.Pack(out).id == navpack.Pack(tmp_path / "p").id


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([ROUTE, {"text": "go", "path": [[1, 1]]}], 'row 1: "instruction" is missing'),
        ([{"instruction": "go"}], 'row 0: "path" is missing'),
        ([ROUTE | {"path": "[[1 2] [3 4]"}], 'row 0: "path"'),
        ([ROUTE | {"id": 1}] * 2, "row 1: duplicate id"),
        ({"instruction": ["go"], "path": [[[1, 1]]]}, "a record must be a dict"),
        ([], "no samples"),
        ([ROUTE | {"arrays": {"a": [[1], [1, 2]]}}], 'the array "a": expected numbers'),
        ([ROUTE | {"arrays": {"a/b": 1}}], "cannot name an array"),
        ([ROUTE | {"arrays": {"a": [1]}}, ROUTE], 'row 1: the array "a" is missing'),
        ([ROUTE | {"arrays": {"a": [1] * n}} for n in (1, 2)], r"float64 of shape \(2\), but"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_published(rows, cause, out):
    with pytest.raises(navpack.Error, match=cause):
        navpack.build(rows, out)
    assert not (out / "manifest.json").exists()


def test_a_records_arrays_are_float64(tmp_path, out):
    arrays = [{"clip": [[n, 0.1], [None, True]], "reward": n, "gap": None} for n in range(3)]
    navpack.build(save(tmp_path / "a.jsonl", lines(ROUTE | {"arrays": a} for a in arrays)), out)
    (batch,) = navpack.Reader(out, augment="rotate")
    expected = [[[n, 0.1], [np.nan, 1]] for n in range(3)]
    assert np.array_equal(batch["arrays"]["clip"], expected, equal_nan=True)
    assert batch["arrays"]["reward"].tolist() == [0, 1, 2] and "step_length" not in batch
    assert [set(b["arrays"]) for b in navpack.Reader(out, fields="arrays/clip")] == [{"clip"}]
    assert Pack(out).manifest["version"] == 2
    assert [cells["arrays/reward"] for cells in Pack(out).cells("train")] == [0, 1, 2]


@pytest.mark.parametrize("other", [[1, 2], "text", {"a": "b"}, {"a": {"b": 1}}, {}, {"a": []}])
def test_an_arrays_key_of_another_shape_is_ignored(other, tmp_path, out):
    navpack.build(save(tmp_path / "a.jsonl", json.dumps(ROUTE | {"arrays": other})), out)
    navpack.build(save(tmp_path / "a.jsonl", json.dumps(ROUTE)), tmp_path / "p")
    assert navpack.Pack(out).id == navpack.Pack(tmp_path / "p").id


def test_a_writers_arrays_keep_their_type_beside_steps(out):
    with navpack.Writer(out) as writer:
        for n in range(2):
            writer.add(steps={"source": np.arange(2 + n)}, arrays={"clip": np.full(3, n, "f2")})
        with pytest.raises(navpack.Error, match='the array "clip" is float32'):
            writer.add(steps={"source": np.arange(2)}, arrays={"clip": np.zeros(3, "f4")})
        with pytest.raises(navpack.Error, match="clashes"):
            writer.add(steps={"arrays": np.arange(2)}, arrays={"clip": np.zeros(3, "f2")})
    (batch,) = navpack.Reader(navpack.Mix([out]), window=navpack.Window())
    assert batch["arrays"]["clip"].dtype == "f2"
    assert batch["arrays"]["clip"][:, 0].tolist() == [0, 0, 1, 1, 1]
    assert batch["source"][:, 0].tolist() == [0, 1, 0, 1, 2], "a step field keeps its name"
