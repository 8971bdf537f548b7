"""Input that a build ignores gets a warning: from a file, from rows, and after a merge."""

import io

import numpy as np
import pytest
from PIL import Image

import navpack
from support.command import navpack as command
from support.records import write

pytestmark = pytest.mark.filterwarnings("ignore")

ROUTE = {"instruction": "go on", "path": [[2, 3], [12, 10]]}
START = {"instruction": "go on", "start": [2, 3]}
GREY = Image.new("L", (16, 16))


def said(source, out, **options):
    return navpack.build(source, out, image_size=16, overwrite=True, **options)["warnings"]


def said_by_merge(source, out, **options):
    for shard in "0/2", "1/2":
        said(source, out, shard=shard, **options)
    return navpack.merge(out, overwrite=True)["warnings"]


def counts(out):
    return {split: count for split, count in navpack.Pack(out).splits.items() if count}


@pytest.mark.parametrize(
    ("entry", "warning"),
    [
        (ROUTE | {"image_path": "maps/a.PNG"}, '"image_path" holds images'),
        (ROUTE | {"images": ["a.jpg"]}, '"images" holds images'),
        (ROUTE | {"map": {"bytes": None, "path": "a.pgm"}}, '"map" holds images'),
        (START | {"goal": [12, 10]}, '"goal" is ignored'),
        (START | {"goal_x": 12, "goal_y": 10}, '"goal_x" is ignored'),
        (ROUTE | {"targetPosition": {"x": 1, "y": 1}}, "end the path at the goal"),
        (ROUTE | {"layers": {"height": "a.asc"}}, '"layers" is ignored'),
        (ROUTE | {"layers": ["a.png"]}, '"layers" is ignored'),
        (ROUTE | {"layers": {"rooms": [[1, 2], [3, 4]]}}, '"layers" is ignored'),
        (ROUTE | {"arrays": {"clip": ["0.5"]}}, '"arrays" is ignored'),
        (ROUTE | {"arrays": {"clip": "a.npy"}}, '"arrays" is ignored'),
        (ROUTE | {"bounds": [0, 0, 4, 1], "path": [[0.5, 3], [0.6, 3.5]]}, "once swapped"),
        (ROUTE | {"bounds": [100, 100, 101, 101]}, 'check that "bounds"'),
    ],
)
def test_each_way_of_building_gives_one_warning(tmp_path, out, entry, warning):
    file = write(tmp_path / "r.jsonl", [entry] * 3)
    for found in (
        said(file, out, path_width=1),
        said([entry] * 3, out, path_width=1),
        said_by_merge(file, out, path_width=1),
    ):
        assert len(found) == 1 and warning in found[0]


@pytest.mark.parametrize(
    "keys",
    [
        {"goal": [12, 10], "end_x": 12},
        {"goal": "the kitchen", "target_size": [224, 224], "end_time": 3.5},
        {"map": "town01", "source": "notes.txt", "id": "a.png"},
        {"layers": 3, "arrays": "none"},
        {"layers": ["roads", "water"]},
        {"image": "map.png", "thumbnail": "small.png"},
    ],
)
def test_ordinary_extra_keys_get_none(tmp_path, out, keys):
    GREY.save(tmp_path / "map.png")
    assert said(write(tmp_path / "r.jsonl", [ROUTE | keys]), out) == []
    assert said([ROUTE | keys], out, data_dir=tmp_path) == []


def test_a_column_of_image_objects_is_noticed(tmp_path, out):
    file = io.BytesIO()
    GREY.save(file, "PNG")
    for cell in (
        GREY,
        np.asarray(GREY),
        file.getvalue(),
        {"bytes": file.getvalue()},
        tmp_path / "a.png",
    ):
        (warning,) = said([ROUTE | {'the "map"': cell}], out)
        assert "holds images" in warning
    assert said([ROUTE | {"features": np.zeros((36, 64)), 7: object()}], out) == []


def test_a_dump_that_is_packed_again(tmp_path, out):
    said([ROUTE], out)
    (warning,) = said(write(tmp_path / "d.jsonl", command("dump", out).stdout), out)
    assert "transposed" in warning


@pytest.mark.parametrize(
    ("name", "warns"),
    [
        ("val.jsonl", True),
        ("routes_val_unseen_v2.jsonl", True),
        ("myTestSet.json", True),
        ("validation/records.jsonl", True),
        ("interval_latest.jsonl", False),
        ("train_val.jsonl", False),
        ("dev/records.jsonl", False),
    ],
)
def test_a_lone_file_stays_train_but_not_in_silence(tmp_path, out, name, warns):
    found = said(write(tmp_path / name, [ROUTE]), out)
    assert (
        counts(out) == {"train": 1}
        and ["named as validation" in w for w in found] == [True] * warns
    )
    assert said(write(tmp_path / name, [ROUTE | {"split": "train"}]), out) == []


def test_a_validation_file_in_another_splits_folder(tmp_path, out):
    for name in "train/a.jsonl", "train/a_val.jsonl", "val/b_val.jsonl":
        write(tmp_path / "in" / name, [ROUTE])
    (warning,) = said(tmp_path / "in", out)
    assert "a_val.jsonl" in warning and counts(out) == {"train": 2, "dev": 1}


# Programs of the first release, which ignored these keys and options.


@pytest.mark.parametrize(
    ("key", "values", "cause"),
    [
        ("arrays", [{"a": [1]}, {"a": [1, 2]}], 'line 2 has "a" of shape (2)'),
        ("arrays", [{"a": 1, "b": 1}, {"a": 1}], 'line 2 lacks "b"'),
        ("arrays", [None, {"a": 1}], "line 1 has none"),
        ("arrays", [{"a": 1}, None], "line 2 has none"),
        ("arrays", [{"a": [[1], [1, 2]]}] * 2, "lists of one length"),
        ("arrays", [{"a/b": 1}] * 2, "cannot name an array"),
        ("layers", [{"a": "a.png"}, {"b": "a.png"}], 'line 2 has "b"'),
        ("layers", [{"a": "gone.png"}] * 2, "there is no file gone.png"),
        ("layers", [{"a": "a.tif"}] * 2, "a TIFF image; convert it, or from Python"),
    ],
)
def test_a_key_of_the_records_own_is_ignored(tmp_path, out, key, values, cause):
    GREY.save(tmp_path / "a.png")
    GREY.save(tmp_path / "a.tif")
    said(write(tmp_path / "r.jsonl", [ROUTE] * 2), tmp_path / "plain")
    file = write(tmp_path / "r.jsonl", [ROUTE | {key: value} for value in values])
    for build in said, said_by_merge:
        (warning,) = build(file, out)
        assert f'"{key}" is ignored in every record' in warning and cause in warning
        assert navpack.Pack(out).id == navpack.Pack(tmp_path / "plain").id


def test_arrays_are_kept_where_the_odd_record_is_left_out_anyway(tmp_path, out):
    good, odd = ROUTE | {"arrays": {"a": 1}}, ROUTE | {"arrays": {"b": 1}}
    for last, options in (
        (odd, {"skip_bad": True}),
        (odd, {"read_limit": 2}),
        (odd | {"path": []}, {}),
    ):
        assert said(write(tmp_path / "r.jsonl", [good, good, last]), out, **options) == []
        assert next(iter(navpack.Reader(out)))["arrays"]["a"].tolist() == [1, 1]


def test_skip_bad_does_not_skip_every_record_for_such_a_key(tmp_path, out):
    file = write(tmp_path / "r.jsonl", [ROUTE | {"arrays": {"a": [[1], []]}}])
    assert len(said(file, out, skip_bad=True)) == 1 and counts(out) == {"train": 1}


def test_numbered_files_with_the_same_ids_stay_apart(tmp_path, out):
    for name in "train", "test_1", "test_2":
        write(tmp_path / "in" / f"{name}.jsonl", [ROUTE | {"id": 7}])
    (warning,) = said(tmp_path / "in", out)
    assert "ids in common" in warning and counts(out) == {"train": 1, "test_1": 1, "test_2": 1}


def test_default_ids_count_on_from_a_file_to_its_parts(tmp_path, out):
    for name in "train", "train_001":
        write(tmp_path / "in" / f"{name}.jsonl", [ROUTE])
    said(tmp_path / "in", out)
    assert navpack.Pack(out).table()["id"] == ["0", "1"]


def test_a_stray_table_in_json_is_passed_over(tmp_path, out):
    write(tmp_path / "in/by_id.json", [{"a": ROUTE}])
    with pytest.raises(navpack.Error, match="a record under each key"):
        said(tmp_path / "in", out)
    write(tmp_path / "in/train.jsonl", [ROUTE])
    (warning,) = said(tmp_path / "in", out)
    assert "by_id.json was passed over" in warning


@pytest.mark.parametrize("name", ["read_limit", "skip_bad", "data_dir", "out_path"])
def test_a_writer_warns_of_an_idle_option(out, name):
    with pytest.warns(UserWarning, match=name), navpack.Writer(out, **{name: 1}) as writer:
        writer.add(**ROUTE)
        with pytest.raises(navpack.Error, match="path"):
            writer.add(**ROUTE | {"path": [[1]]})
        writer.add(**ROUTE)
    assert counts(out) == {"train": 2}


def test_in_python_a_paths_argument_wins_over_its_keyword(tmp_path, out):
    file = write(tmp_path / "r.jsonl", [ROUTE])
    assert len(said(file, out, data_dir="absent", out_path=tmp_path / "other")) == 2
    assert counts(out) == {"train": 1} and not (tmp_path / "other").exists()
    assert said(file, out, data_dir=str(file), out_path=f"{out}/") == []


def test_on_the_command_line_the_later_path_wins(tmp_path):
    file, a, b = write(tmp_path / "r.jsonl", [ROUTE]), tmp_path / "a", tmp_path / "b"
    assert "warning: --out-path" in command("build", file, a, "--out-path", b).stderr
    assert b.exists() and not a.exists()
    assert "warning: --out-path" in command("build", "--out_path", b, file, a).stderr
    assert a.exists()


def test_a_masked_value_in_meta_is_null(out):
    with navpack.Writer(out) as writer:
        writer.add(**ROUTE, meta={"a": np.ma.array([1, 2], mask=[0, 1])})
    assert navpack.Pack(out).table()["meta"] == [{"a": [1, None]}]
