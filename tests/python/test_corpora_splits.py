"""Which split each file of a published corpus becomes, and the warnings for unread files."""

import json
import math
import warnings

import pytest

import navpack
from support import command
from support.corpora import episode, house, lines, r2r_entry, save, street_entry, streets


def build(source, out, **options):
    """Returns the splits that have samples, and all warnings except those for unknown words."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        said = navpack.build(source, out, image_size=16, overwrite=True, **options)["warnings"]
    splits = {name: count for name, count in navpack.Pack(out).splits.items() if count}
    return splits, " ".join(line for line in said if "are unknown" not in line)


def routes(count):
    return [r2r_entry(path_id=number, instructions=["Go."]) for number in range(count)]


def episodes(count=1):
    return {"episodes": [episode(number) for number in range(count)]}


def r2r_files(folder, *names):
    """The first file has one sample, the second two, and so on."""
    (house(folder) / "R2R_train.json").unlink()
    for count, name in enumerate(names, 1):
        save(folder / name, lines(routes(count)) if "ndjson" in name else routes(count))
    return folder


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("rxr_val_unseen_guide_enc_xlmr.jsonl", "val_unseen"),
        ("my R2R (val-seen).v2.json", "val_seen"),
        ("R2RValUnseen.json.gz", "val_unseen"),
        ("R2R_val_train_seen_enc.json", "val_train_seen"),
        ("speaker_validation.ndjson.gz", "dev"),
        ("R6R_test.json", "test"),
        ("val_seen/routes.json", "val_seen"),
    ],
)
def test_a_lone_file_is_the_split_in_its_name(name, split, tmp_path, out):
    source = r2r_files(tmp_path / "c", name)
    splits, said = build(source / name, out, graphs=source)
    assert splits == {split: 1}
    assert f'read it as "{split}"' in said
    assert len(navpack.Reader(out, "train")) == 0
    with pytest.raises(navpack.UsageError, match=f"name one that has samples: {split}"):
        navpack.score(out, "train", {})


@pytest.mark.parametrize(
    "name", ["pretrain_latest.json", "interval.json", "dev/speaker.json", "aug_train_enc.json"]
)
def test_any_other_lone_file_is_train(name, tmp_path, out):
    source = r2r_files(tmp_path / "c", name)
    assert build(source / name, out, graphs=source) == ({"train": 1}, "")


def test_a_name_with_several_splits_is_not_guessed(tmp_path, out):
    source = r2r_files(tmp_path / "c", "train_and_val_seen.json")
    splits, said = build(source / "train_and_val_seen.json", out)
    assert splits == {"train": 1} and "several splits" in said


@pytest.mark.parametrize(
    "files",
    [
        {"R6R_train.json": "train", "R6R_val_unseen.json": "val_unseen", "R6R_test.json": "test"},
        {"R2R_train.json": "train", "R2R_train_enc.json": "train_enc"},
        {"R2R_train_enc.json": "train", "R2R_train_enc_xlmr.json": "train_enc_xlmr"},
        {"R6R_train.json": "train", "R6R_train_enc.json": "r6r_train_enc"},
        {"R2R_train_enc_xlmr.json": "train", "R2R_train_aug.json": "train_aug"},
        {"R2R_train.json": "train", "prevalent_aug.json": "prevalent_aug"},
        {"rxr_train_guide.json": "train", "rxr_train_follower.json": "train_follower"},
        {"train.json": "train", "test_1.json": "test_1", "test_2.json": "test_2"},
        {"test_seen.json": "test_seen", "test_seen_200.json": "test_seen_200"},
        {"R2R_train.json": "train", "R2R_val_seen.ndjson.gz": "val_seen"},
        {"train/routes.json": "train", "val-unseen/routes.json": "val_unseen"},
        {"data/R2R_train.json": "train", "R2R_val_seen.ndjson.gz": "val_seen"},
    ],
)
def test_a_folders_files_each_get_a_split(files, tmp_path, out):
    expected = {split: count for count, split in enumerate(files.values(), 1)}
    assert build(r2r_files(tmp_path / "c", *files), out) == (expected, "")


def test_the_name_that_an_earlier_release_gave_still_reads_the_split(tmp_path, out):
    source = r2r_files(tmp_path / "c", "R6R_val_seen.json", "R6R_train.json")
    for shard in range(3):
        command.navpack("build", source, out, f"--shard={shard}/3", "--image-size=16")
    command.navpack("merge", out)
    build(source, tmp_path / "whole")
    pack = navpack.Pack(out)
    assert pack.id == navpack.Pack(tmp_path / "whole").id
    assert [batch["id"] for batch in navpack.Reader(pack, "r6r_train")] == [["0_0", "1_0"]]
    assert pack.table("R6R_val_seen")["id"] == ["0_0"]
    assert navpack.score(pack, "r6r_val_seen", {"0_0": list("abcde")})["spl"] == 1
    assert command.navpack("dump", out, "--split=r6r_train").stdout.count("\n") == 2
    with pytest.raises(navpack.UsageError, match="no split is named"):
        navpack.Reader(pack, "r6r_train_aug")


def test_a_pack_of_plain_names_records_no_alias(tmp_path, out):
    build(r2r_files(tmp_path / "c", "R2R_train_enc.json", "R2R_val.json", "R2R_aug.json"), out)
    assert "alias" not in (out / "manifest.json").read_text()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("R2R_val_seen.json.bz2", "BZh", '"val_seen" is missing'),
        ("R2R_val_seen.csv", "scan,path", '"val_seen" is missing'),
        ("R6R_val_seen.json", "[{", "holds no routes"),
        ("R2R_train.ndjson.gz", lines(routes(2)), "contents differ"),
        ("train-old/R2R_train.json", routes(2), "adds no standard split"),
    ],
)
def test_a_file_that_is_not_read_is_named(name, content, cause, tmp_path, out):
    source = r2r_files(tmp_path / "c", "R2R_train.json")
    save(source / name, content)
    splits, said = build(source, out)
    assert splits == {"train": 1} and name in said and cause in said


def test_other_files_of_a_download_get_no_warning(tmp_path, out):
    source = r2r_files(tmp_path / "c", "R2R_train.json")
    for name in "trainval_vocab.txt", "R2R_train.json.bak", "R2R_val_seen.log", "test/args.json":
        save(source / name, "{}")
    for _ in range(2):
        assert build(source, source / "test_pack") == ({"train": 1}, "")


def test_a_file_beside_its_gzipped_copy_is_read_once(tmp_path, out):
    source = r2r_files(tmp_path / "c", "R2R_train.json")
    save(source / "R2R_train.json.gz", routes(1))
    graph = source / "connectivity/house_connectivity.json"
    save(graph.with_suffix(".json.gz"), graph.read_text())
    assert build(source, out) == ({"train": 1}, "")

    save(graph.with_suffix(".json.gz"), graph.read_text()[:-1])
    assert "house_connectivity.json.gz was passed over: its contents" in build(source, out)[1]
    save(source / "R2R_train.json.gz", routes(2))
    with pytest.raises(navpack.Error, match=r"R2R_train\.json\.gz .* contents differ"):
        build(source, out)


def test_a_folder_of_records_stays_one_beside_a_file_of_routes(tmp_path, out):
    save(tmp_path / "c/train/part.jsonl", lines([{"instruction": "Go.", "path": [[1, 2], [9, 9]]}]))
    save(tmp_path / "c/test-sources/original.json", routes(1))
    assert build(tmp_path / "c", out, skip_bad=True)[0] == {"train": 1}


def test_streets_take_longer_names_too(tmp_path, out):
    source = streets(tmp_path / "c", [street_entry()], "data/touchdown_unseen_dev.json")
    assert build(source, out) == ({"dev": 1}, "")
    assert navpack.Pack(out).table("touchdown_unseen_dev")["id"] == ["1"]


DENSE = {"0": {"locations": [[6, 0, 0], [3, 0, 0]]}}


@pytest.mark.parametrize(
    ("name", "dense"),
    [
        ("val_seen/val_seen_bertidx.json.gz", "val_seen_gt.json.gz"),
        ("val_seen/val_seen_bertidx.json.gz", "val_seen_gt_bertidx.json"),
        ("val_seen/val_seen_guide_enc.json.gz", "val_seen_guide_gt.json.gz"),
        ("val-seen/val-seen.json.gz", "val-seen_gt.json.gz"),
        ("val-seen/episodes.json", "val_seen_gt.json.gz"),
        ("val_seen/episodes.json", "gt.json"),
    ],
)
@pytest.mark.parametrize("alone", [False, True])
def test_vlnce_finds_the_split_and_its_dense_paths(name, dense, alone, tmp_path, out):
    file = save(tmp_path / "c" / name, episodes())
    save(file.with_name(dense), DENSE)
    save(file.with_name("val_seen_follower_gt.json"), {"0": {"locations": [[6, 0, 0]]}})
    splits, said = build(file if alone else tmp_path / "c", out)
    assert splits == {"val_seen": 1} and (alone or not said)
    found = navpack.score(out, "val_seen", {"0": [[6, 0, 0]]})
    assert found["ndtw"] == pytest.approx(math.exp(-3 / (3 * 2)))


@pytest.mark.parametrize(
    ("dense", "cause"),
    [
        ({"5": DENSE["0"]}, "lacks the episode 0"),
        ({"0": {"locations": [[9, 0, 0]]}}, "another start for the episode 0"),
        (json.dumps(DENSE)[:-1], "cut short"),
    ],
)
def test_dense_paths_of_other_episodes_are_not_used(dense, cause, tmp_path, out):
    save(tmp_path / "c/train/train_aug.json.gz", episodes())
    save(tmp_path / "c/train/train_gt.json.gz", dense)
    assert cause in build(tmp_path / "c", out)[1]
    assert "ndtw" not in navpack.score(out, "train", {"0": [[6, 0, 0]]})


def test_half_of_a_vlnce_split_is_noticed(tmp_path, out):
    for split in "train", "val_seen", "test":
        save(tmp_path / f"c/{split}/{split}.json.gz", episodes())
    for split in "train", "val_unseen":
        save(tmp_path / f"c/{split}/{split}_gt.json.gz", DENSE)
    said = build(tmp_path / "c", out)[1]
    assert 'nDTW cannot be scored for "val_seen"' in said and '"test"' not in said
    assert '"val_unseen" has no file of routes' in said
