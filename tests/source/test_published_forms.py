"""Records as corpora publish them: in parts, in folders, in an object, or as a table."""

import gzip
import json

import numpy as np
import pytest

from support.command import dump, navpack
from support.records import (
    arguments,
    build,
    failed_build,
    lines,
    paths,
    record,
    texts,
    write,
    write_map,
)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "corpus"


def filled(pack):
    return {split: count for split, count in pack.splits.items() if count}


def write_all(folder, *names):
    """Each file gets two records, whose instruction is the file's name."""
    for name in names:
        write(folder / name, [record(instruction=name)] * 2)
    return folder


@pytest.mark.parametrize(
    ("names", "split"),
    [
        (["train-00000-of-00002.jsonl", "train-00001-of-00002.jsonl"], "train"),
        ([f"test-0000{n}-of-00002-{'3f' * 8}.json" for n in (0, 1)], "test"),
        (["validation_0.jsonl", "validation_1.jsonl"], "dev"),
        (["train.1.jsonl", "train.2.jsonl"], "train"),
        (["train_part1.jsonl", "train_part2.jsonl"], "train"),
        (["val_unseen-000.jsonl", "val_unseen-001.jsonl"], "val_unseen"),
    ],
)
def test_numbered_files_are_one_split_and_the_build_says_so(folder, out, names, split):
    pack = build(write_all(folder, *names), out)
    assert filled(pack) == {split: 4}
    assert texts(pack, "id", split) == ["0", "1", "2", "3"]
    assert texts(pack, "instruction", split) == sorted(names * 2)
    assert f'the one split "{split}"' in pack.stderr
    assert "there should be" not in pack.stderr


@pytest.mark.parametrize(
    "stems",
    [["fold_1", "fold_2"], ["test_2017", "test_2018"], ["test", "test_1"], ["test_1", "test"]],
)
def test_other_numbered_files_stay_splits_of_their_own(folder, out, stems):
    pack = build(write_all(folder, *(f"{stem}.jsonl" for stem in stems)), out)
    assert filled(pack) == dict.fromkeys(stems, 2)


@pytest.mark.parametrize(
    "names",
    [["train-00000-of-00003.jsonl", "train-00001-of-00003.jsonl"], ["dev_0.json", "dev_2.json"]],
)
def test_a_missing_part_is_noticed(folder, out, names):
    assert "should be 3 such files, but there are 2" in build(write_all(folder, *names), out).stderr


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["train/a.jsonl", "train/b.jsonl", "val/a.jsonl"], {"train": 4, "dev": 2}),
        (["val_seen/part-00000.json", "train/test.jsonl"], {"train": 2, "val_seen": 2}),
        (["data/train-00000-of-00001.jsonl", "data/test.jsonl"], {"train": 2, "test": 2}),
        (["train.jsonl", "old/train.jsonl"], {"train": 2}),
    ],
)
def test_subfolders_count_where_a_folder_has_no_records(folder, out, names, splits):
    assert filled(build(write_all(folder, *names), out)) == splits


def test_an_image_is_sought_beside_its_file_and_then_in_the_corpus(folder, out):
    near, shared = write_map(folder / "train/a.png", seed=1), write_map(folder / "b.png", seed=2)
    write_map(folder / "a.png", seed=3)
    write(folder / "train/part.jsonl", [record(image="a.png"), record(image="b.png")])
    assert np.array_equal(build(folder, out).column("image"), [near, shared])


@pytest.mark.parametrize(
    "contents", ['{"license": "MIT", "path": "here"}', '["go", "left"]', '{"loss": 1}\n{"loss": 0}']
)
def test_json_without_records_is_passed_over_and_named(folder, out, contents):
    write(write_all(folder, "train.jsonl") / "info.json", contents)
    pack = build(folder, out)
    assert (filled(pack), pack.skipped) == ({"train": 2}, [])
    assert "info.json" in pack.stderr


@pytest.mark.parametrize(
    ("name", "contents"),
    [("dev.json", '{"text": "go"}'), ("extra.json", '{"instruction": "go", "path": [[1, 2]')],
)
def test_a_split_or_a_broken_file_is_never_passed_over(folder, out, name, contents):
    write(write_all(folder, "train.jsonl") / name, contents)
    assert name in failed_build(folder, out)


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("pack_bytes", [str.encode, lambda text: gzip.compress(text.encode())])
def test_records_within_an_object_give_the_same_pack(tmp_path, indent, pack_bytes):
    records = [record(), record(instruction='stop at "]}"')]
    wrapped = {"v": 1, "labels": ["a", {"b": [1]}], "about": {"x": "}"}, "data": records, "end": 0}
    file = write(tmp_path / "a.json", pack_bytes(json.dumps(wrapped, indent=indent)))
    plain = build(write(tmp_path / "b.jsonl", records), tmp_path / "plain")
    assert build(file, tmp_path / "wrapped").manifest["id"] == plain.manifest["id"]


def test_an_objects_keys_may_name_splits(tmp_path, out):
    wrapped = {"train": [record()] * 3, "val": [record()], "val_unseen": [record()] * 2}
    pack = build(write(tmp_path / "all.json", json.dumps(wrapped)), out)
    assert filled(pack) == {"train": 3, "dev": 1, "val_unseen": 2}


def test_a_record_with_records_in_it_is_one_record(tmp_path, out):
    entry = {"parts": [record(instruction="first")], **record(instruction="whole")}
    assert texts(build(write(tmp_path / "a.json", [entry]), out), "instruction") == ["whole"]


def test_a_bad_record_within_an_object_is_named(tmp_path, out):
    file = write(tmp_path / "a.json", json.dumps({"data": [record(), record(path=7)]}))
    assert 'a.json: entry 2: "path"' in failed_build(file, out)


def test_an_object_that_is_cut_short_is_an_error(tmp_path, out):
    file = write(tmp_path / "a.json", json.dumps({"data": [record()] * 3})[:-1])
    assert "cut short" in failed_build(file, out)


def test_each_of_several_instructions_is_a_sample(tmp_path, out):
    entries = [
        {"id": "r", "instructions": ["go", "walk"], "path": [[1, 2]], "tags": "a"},
        {"instructions": ["run"], "instruction": None, "path": [[3, 4]]},
        record(instructions=["unused"]),
    ]
    pack = build(write(tmp_path / "a.jsonl", entries), out)
    assert texts(pack, "id") == ["r_0", "r_1", "1_0", "2"]
    assert texts(pack, "instruction") == ["go", "walk", "run", "go left"]
    assert paths(pack)[:3] == [[[2, 1]], [[2, 1]], [[4, 3]]]
    assert [line["tags"] for line in dump(out)] == [["a"], ["a"], [], []]


@pytest.mark.parametrize(
    ("value", "cause"), [([], "is empty"), (["a", 1], "item 2: expected text"), ("a", "a list")]
)
def test_unusable_instructions_are_named(tmp_path, out, value, cause):
    file = write(tmp_path / "a.jsonl", [{"instructions": value, "path": [[1, 2]]}])
    assert cause in failed_build(file, out)


@pytest.mark.parametrize(
    "point",
    [{"y": 7, "x": 3, "t": 0}, {"X": "3", "Y": 7}, {"lat": 7, "lng": 3}, {"row": 7, "col": 3}],
)
def test_a_point_may_be_an_object(tmp_path, out, point):
    file = write(tmp_path / "a.jsonl", [record(path=[point]), record(path=None, start=point)])
    assert [cells["start_position"].tolist() for cells in build(file, out).cells("train")] == [
        [7, 3]
    ] * 2


@pytest.mark.parametrize(("point", "cause"), [({"x": 1, "y": 2, "z": 3}, '"z"'), ({"x": 1}, '"y"')])
def test_an_object_that_is_no_point_on_the_map_is_refused(tmp_path, out, point, cause):
    assert cause in failed_build(write(tmp_path / "a.jsonl", [record(path=[point])]), out)


@pytest.mark.parametrize("inner", ["", "pack", "train"])
@pytest.mark.parametrize("name", ["train.jsonl", "train/part.jsonl"])
def test_a_pack_within_its_corpus_is_built_again_the_same(folder, name, inner):
    first = build(write_all(folder, name), folder / inner)
    second = build(folder, folder / inner)
    assert "already holds the same pack" in second.stdout
    assert second.stderr == first.stderr == ""


def test_shards_read_all_of_these_forms_alike(folder, tmp_path):
    write_all(folder, "train-00000-of-00002.jsonl", "train-00001-of-00002.jsonl")
    write(
        folder / "dev.json", json.dumps({"data": [{"instructions": ["a", "b"], "path": [[1, 2]]}]})
    )
    whole = build(folder, tmp_path / "whole")
    for index in range(3):
        navpack(*arguments(folder, tmp_path / "merged", shard=f"{index}/3"))
    assert navpack("merge", tmp_path / "merged").stderr == whole.stderr
    assert (tmp_path / "merged/manifest.json").read_text() == (
        tmp_path / "whole/manifest.json"
    ).read_text()


@pytest.mark.parametrize("name", ["", "manifest.json"])
def test_a_pack_as_the_source_is_named_as_one(folder, tmp_path, out, name):
    build(write_all(folder, "train.jsonl"), tmp_path / "first")
    message = failed_build(tmp_path / "first" / name, out)
    assert "already a pack" in message
    assert "--skip-bad" not in message


def test_skipping_is_offered_only_where_it_can_help(tmp_path, out):
    other = {"text": "go", "route": [[1, 2]]}
    message = failed_build(write(tmp_path / "a.jsonl", [other] * 3), out)
    assert '"text", "route"' in message
    assert "--skip-bad" not in message
    assert "--skip-bad" in failed_build(write(tmp_path / "a.jsonl", [other, record()]), out)


def test_a_table_among_records_is_not_passed_over_in_silence(folder, out):
    write(write_all(folder, "train.jsonl") / "dev.csv", "instruction,path\n")
    assert "dev.csv was passed over" in build(folder, out).stderr


def test_records_under_a_tables_name_are_read(tmp_path, out):
    assert filled(build(write(tmp_path / "a.csv", lines([record()])), out)) == {"train": 1}
