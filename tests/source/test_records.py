import gzip
import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from support import model
from support.command import dump, navpack
from support.packs import Pack
from support.records import (
    SIZE,
    build,
    failed_build,
    lines,
    masks,
    paths,
    record,
    texts,
    write,
    write_map,
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "corpus" / "records.jsonl"


def filled(pack):
    return {split: count for split, count in pack.splits.items() if count}


def test_a_record_gives_every_value(file, out):
    pixels = write_map(file.parent / "maps" / "a.png")
    entry = {
        "id": "a-1",
        "instruction": "Turn LEFT, turn",
        "path": [[3.9, 20.2], [30, 8]],
        "image": "maps/a.png",
        "tags": ["a", 7],
        "meta": {"worker": 7},
    }
    pack = build(write(file, [entry]), out)
    (sample,) = pack.samples()
    assert (sample["id"], sample["command"]) == ("a-1", ["turn", "left,", "turn"])
    assert (pack.vocab, sample["token_ids"]) == (["turn", "left,"], [2, 3, 2])
    assert sample["path"] == [[20.2, 3.9], [8, 30]]
    assert (sample["start_position"], sample["goal_position"]) == ([20, 3], [8, 30])
    assert np.array_equal(sample["mask"], model.mask_of([(20, 3), (8, 30)], SIZE, 2))
    assert np.array_equal(sample["image"], pixels)
    assert texts(pack, "map_name") == ["maps/a.png"]
    assert [(line["tags"], line["meta"]) for line in dump(out)] == [(["a", "7"], {"worker": 7})]


def test_ids_default_to_the_records_number_and_the_split_to_train(file, out):
    build(write(file.with_name("dev.jsonl"), [record(), record(id="x"), record()]), out)
    found = [(line["split"], line["id"]) for line in dump(out)]
    assert found == [("train", "0"), ("train", "x"), ("train", "2")]


def test_long_numbers_keep_every_digit_as_ids(file, out):
    ids = [2**53, 2**53 + 1, 2**64 + 1, -3]
    pack = build(write(file, [record(id=number) for number in ids]), out)
    assert texts(pack, "id") == [str(number) for number in ids]


def test_an_id_may_recur_in_another_split(file, out):
    pack = build(write(file, [record(id=1), record(id=1, split="dev")]), out)
    assert filled(pack) == {"train": 1, "dev": 1}


def test_a_folders_files_are_named_after_their_splits(tmp_path, out):
    folder = tmp_path / "corpus"
    write(folder / "train.jsonl", [record(), record(), record(split="extra")])
    write(folder / "Validation.json", json.dumps([record()]))
    write(folder / "test.jsonl.gz", gzip.compress(lines([record()]).encode()))
    write(folder / "val_unseen.ndjson", [record()])
    write(folder / "README.md", "Not records")
    write(folder / "._train.jsonl", b"\0\5\x16\7")
    assert filled(build(folder, out)) == {
        "train": 2,
        "dev": 1,
        "test": 1,
        "extra": 1,
        "val_unseen": 1,
    }


def test_a_corpus_for_evaluation_needs_no_train_split(file, out):
    assert filled(build(write(file, [record(split="test")]), out)) == {"test": 1}


@pytest.mark.threaded
def test_order_is_kept_whatever_the_threads(file, tmp_path):
    write(file, [record(instruction=f"word{i}") for i in range(500)])
    one, many = (build(file, tmp_path / str(count), threads=count) for count in (1, 5))
    assert texts(many, "instruction") == [f"word{i}" for i in range(500)]
    assert one.manifest["id"] == many.manifest["id"]


def test_the_read_limit_counts_each_splits_records_skipped_or_not(file, out):
    entries = [record(split=split) for split in ["train", "dev"] * 4]
    entries[0]["path"] = []
    build(write(file, entries), out, read_limit=2)
    assert [line["id"] for line in dump(out)] == ["2", "1", "3"]


@pytest.mark.parametrize(("width", "height"), [(128, 64), (8, 16), (100, 7), (1, 1)])
def test_each_axis_scales_with_its_image(file, out, width, height):
    write_map(file.parent / "a.png", width, height)
    path = [[0, 0], [width / 4, height / 2], [width, height]]
    pack = build(write(file, [record(path=path, image="a.png")]), out)
    assert paths(pack) == [[[0, 0], [SIZE / 2, SIZE / 4], [SIZE, SIZE]]]
    assert pack.column("image")[0].shape == (SIZE, SIZE, 3)


def test_a_mask_lies_on_what_its_points_marked_before_resizing(file, out):
    pixels = np.zeros((90, 300, 3), np.uint8)
    pixels[10:40, 180:270] = 255
    write(file, [record(path=[[225, 25]], image="a.png")])
    Image.fromarray(pixels).save(file.parent / "a.png")
    (sample,) = build(file, out).samples()
    assert sample["image"][sample["mask"] == 1].tolist() == [[255] * 3] * 16


@pytest.mark.parametrize("image", [None, "a.png"])
def test_bounds_are_the_images_edges_in_world_units(file, out, image):
    write_map(file.parent / "a.png", 50, 20)
    entry = record(path=[[-74, 41], [-73.75, 40.25]], bounds=[-74, 41, -73, 40], image=image)
    assert paths(build(write(file, [entry]), out)) == [[[0, 0], [24, 8]]]


def test_without_maps_points_are_canvas_pixels(file, out):
    pack = build(write(file, [record(path=[[1.5, 29], [40, -3]])]), out)
    assert paths(pack) == [[[29, 1.5], [-3, 40]]]
    assert "map" not in pack.manifest["fields"]
    assert pack.map_files() == []


def test_equal_maps_are_stored_once(file, out):
    for name, seed in [("a", 0), ("b", 0), ("c", 1)]:
        write_map(file.parent / f"{name}.png", seed=seed)
    pack = build(write(file, [record(image=f"{name}.png") for name in "abcabc"]), out)
    assert len(pack.map_files()) == 2


def test_an_absolute_image_path_is_read_but_not_recorded(file, tmp_path, out):
    pixels = write_map(tmp_path / "elsewhere" / "a.png")
    pack = build(write(file, [record(image=str(tmp_path / "elsewhere" / "a.png"))]), out)
    assert np.array_equal(pack.column("image")[0], pixels)
    assert texts(pack, "map_name") == ["a.png"]


def test_meta_keeps_its_values_exactly(file, out):
    meta = {"n": 2**63 + 1, "x": 0.1 + 0.2, "tiny": 5e-324, "é\n": ['"😀\\', None, True, {}]}
    build(write(file, [record(meta=meta), record()]), out)
    assert [line["meta"] for line in dump(out)] == [meta, {}]


def test_meta_stays_strict_json_when_it_holds_nan(file, out):
    build(write(file, [record(meta={"a": np.nan, "b": [-np.inf]})]), out)
    assert dump(out)[0]["meta"] == {"a": None, "b": [None]}


def test_one_tag_needs_no_list(file, out):
    build(write(file, [record(tags="indoor"), record(tags=[]), record(tags=["", " a b "])]), out)
    assert [line["tags"] for line in dump(out)] == [["indoor"], [], ["a b"]]


def test_a_gap_that_pandas_left_among_tags_is_no_tag(file, out):
    build(write(file, [record(tags=["a", np.nan, None])]), out)
    assert dump(out)[0]["tags"] == ["a"]


def test_missing_maps_and_empty_paths_are_skipped_and_listed(file, out):
    write_map(file.parent / "a.png")
    entries = [record(image="a.png"), record(image="b.png"), record(image="a.png", path=[])]
    pack = build(write(file, entries), out)
    assert texts(pack, "id") == ["0"]
    found = [(line["input"], line["reason"]) for line in pack.skipped]
    assert found == [("1", "missing_map"), ("2", "empty_path")]


def test_the_kind_is_told_from_the_contents_and_not_the_name(tmp_path, out):
    file = write(tmp_path / "export.dat", gzip.compress(json.dumps([record()]).encode()))
    assert build(file, out).options["source"] == "records"


def test_a_workspace_with_a_stray_json_file_is_a_workspace(corpus, out):
    write(corpus.root / "train.json", [record()])
    assert build(corpus.root, out).options["source"] == "drif"


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("a.csv", "instruction,path\n", ["expected records", "instruction,path"]),
        ("a.bin", b"\x80\x04\x95\x01", ["expected records", "binary data"]),
        ("a.zip", b"PK\3\4", ["ZIP archive"]),
        ("a.parquet", b"PAR1", ["Parquet"]),
        ("a.json", '[{"id": "1", "instructions": []}]', ["DRIF annotation file", "folder"]),
        ("a.jsonl", "", ["no samples", '"instruction"']),
        ("a.json", "[]", ["no samples"]),
    ],
)
def test_a_file_of_another_kind_is_described(tmp_path, out, name, contents, words):
    message = failed_build(write(tmp_path / name, contents), out)
    assert all(word in message for word in [name, *words]), message


def test_a_folder_of_another_kind_is_described(tmp_path, out):
    message = failed_build(write(tmp_path / "corpus" / "notes.txt", "").parent, out)
    assert all(word in message for word in ["DRIF workspace", "train.jsonl", "notes.txt"])


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ([[-74.5, 40.5], [-73.25, 41]], ["most masks are empty", "(-74.5, 40.5) to (-73.25, 41)"]),
        ([[0.125, 0.25], [0.5, 0.75]], ["few pixels", "(0.125, 0.25) to (0.5, 0.75)"]),
    ],
)
def test_wrong_units_warn_with_the_range_and_the_remedy(file, out, path, words):
    warning = build(write(file, [record(path=path)] * 3), out).stderr
    assert all(word in warning for word in ["units look wrong", '"bounds"', *words]), warning


def test_wrong_units_in_a_workspace_point_to_scale(workspace, out):
    workspace.add_paths(0, [[[700, 800], [900, 950]]])
    warning = build(workspace.root, out).stderr
    assert all(word in warning for word in ["units look wrong", "--scale", "(700, 800)"])


def test_a_few_stray_paths_do_not_warn_of_units(file, out):
    pack = build(write(file, [record(), record(), record(path=[[900, 900]])]), out)
    assert "units" not in pack.stderr
    assert pack.manifest["counts"]["empty_masks"] == 1


def test_the_run_corpus(public_data, out):
    file = public_data / "run" / "records.jsonl"
    entries = [json.loads(line) for line in file.read_bytes().splitlines()]
    assert "units" not in navpack("build", file, out).stderr
    pack = Pack(out)
    assert len(entries) == 2515
    assert pack.splits == Counter(entry["split"] for entry in entries)
    assert len(pack.map_files()) == 3
    chosen = [entry for entry in entries if entry["split"] == "dev"]
    for entry, mask in zip(chosen, masks(pack, "dev"), strict=True):
        with Image.open(file.parent / entry["image"]) as picture:
            pixels = np.array(entry["path"]) * 512 / picture.size
        assert np.array_equal(mask, model.mask_of(pixels[:, ::-1].astype(int), 512, 8))


def test_the_touchdown_corpus(public_data, out):
    navpack("build", public_data / "touchdown" / "records.jsonl.gz", out)
    pixels = [line["mask_pixels"] for line in dump(out)]
    assert len(pixels) == 800
    assert min(pixels) > 0
