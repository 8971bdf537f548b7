import json
import os
import resource
import shutil

import pytest

from support import records
from support.command import build, build_arguments, navpack, refusal, snapshot
from support.packs import Pack
from support.workspace import step

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "go", "left", "bar", "##rel", ".", "the"]


def run_shards(arguments, count, only=None):
    """What each printed. They run last to first, since their order must not matter."""
    indices = reversed(range(count)) if only is None else only
    return [navpack(*arguments, "--shard", f"{i}/{count}").stdout for i in indices]


def assert_merges_to_the_same(arguments_for, out, count):
    whole = out.with_name("whole")
    navpack(*arguments_for(whole))
    run_shards(arguments_for(out), count)
    assert snapshot(out) == {}
    navpack("merge", out)
    assert snapshot(out) == snapshot(whole)
    assert not (out / ".navpack").exists()


@pytest.fixture
def untidy(corpus):
    """With inputs that are skipped, ids that repeat, and a map that two environments share."""
    corpus.annotate("train", 90, 2, 2)
    corpus.add(91, encoded=b"garbage")
    corpus.add(92, steps=[])
    corpus.add(93, [step(93)], pixels=corpus.maps["0"])
    corpus.annotate("dev", 0)
    return corpus


@pytest.mark.parametrize("count", [1, 3, 7, 20])
def test_shards_of_a_workspace(untidy, out, count):
    assert_merges_to_the_same(lambda to: build_arguments(untidy, to, skip_bad=True), out, count)
    assert len(Pack(out).skipped) >= 2


@pytest.mark.parametrize("count", [1, 3, 7, 20])
def test_shards_of_records(tmp_path, out, count):
    source = tmp_path / "records"
    for i in range(4):
        records.write_map(source / f"{i}.png", seed=i)
    entries = [
        records.record(id=i % 70, instruction=f"word{i % 9} go", image=f"{i % 5}.png", tags=["a"])
        for i in range(90)
    ]
    records.write(source / "train.jsonl", records.lines(entries) + "{broken\n")
    records.write(source / "unseen.jsonl", entries[:11])
    assert_merges_to_the_same(lambda to: records.arguments(source, to, skip_bad=True), out, count)
    assert any("duplicate id" in skip["detail"] for skip in Pack(out).skipped)


@pytest.mark.parametrize(
    "options",
    [
        {"image_store": "png"},
        {"image_store": "png", "image_size": 24, "channels": 1},
        {"compat": True, "embedder": "bert-base-uncased"},
        {"tokenizer": "words", "cased": True, "min_count": 3},
        {"read_limit": 2, "batch_size": 3, "max_len": 4, "connect": True, "scale": 0.1 + 0.2},
        {"vocab": "words.json"},
        {"vocab": "vocab.txt", "tokenizer": "wordpiece"},
        {"vocab": "vocab.txt", "tokenizer": "wordpiece", "no_special_tokens": True},
        {"vocab": "other"},
    ],
    ids=lambda options: "-".join(map(str, options)),
)
def test_the_merge_takes_its_options_from_the_shards(corpus, out, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    records.write(tmp_path / "words.json", json.dumps(["left", "unused", "go"]))
    records.write(tmp_path / "vocab.txt", "\n".join(PIECES) + "\n")
    build(corpus, tmp_path / "other", tokenizer="wordpiece", vocab="vocab.txt", cased=True)
    assert_merges_to_the_same(lambda to: build_arguments(corpus, to, **options), out, 3)


def test_more_shards_than_open_files(corpus, out, tmp_path):
    run_shards(build_arguments(corpus, out), 40)
    navpack("merge", out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "whole").folder)


def test_missing_shards_are_named_and_can_be_added(corpus, out, tmp_path):
    arguments = build_arguments(corpus, out)
    run_shards(arguments, 5, only=[0, 2, 3])
    assert refusal("merge", out).endswith("2 of 5 shards are missing: 1/5, 4/5")
    run_shards(arguments, 5, only=[1, 4])
    navpack("merge", out)
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "whole").folder)


def test_a_folder_without_shards(out):
    assert "no shards" in refusal("merge", out)
    assert not out.exists()


@pytest.mark.parametrize("odd", [0, 1])
@pytest.mark.parametrize(
    ("name", "value"),
    [("max_len", 5), ("compat", True), ("connect", True), ("skip_bad", True), ("vocab", "w.json")],
)
def test_a_shard_of_other_options_is_refused(corpus, out, tmp_path, monkeypatch, name, value, odd):
    monkeypatch.chdir(tmp_path)
    records.write(tmp_path / "w.json", '["go"]')
    run_shards(build_arguments(corpus, out), 2, only=[1 - odd])
    run_shards(build_arguments(corpus, out, **{name: value}), 2, only=[odd])
    message = refusal("merge", out)
    assert "shard 1/2" in message and f"{name} is" in message
    assert snapshot(out) == {}


def test_a_shard_of_other_entries_is_refused(corpus, out):
    run_shards(build_arguments(corpus, out), 2, only=[1])
    corpus.add(50)
    run_shards(build_arguments(corpus, out), 2, only=[0])
    message = refusal("merge", out)
    assert "shard 1/2" in message and "other inputs" in message


def test_a_shard_of_another_copy_must_have_had_the_same_files(corpus, out, tmp_path):
    run_shards(build_arguments(corpus, out), 2, only=[0])
    corpus.root = shutil.copytree(corpus.root, tmp_path / "copy")
    original = corpus.maps["1"]
    corpus.put_map(1, corpus.maps["0"])
    run_shards(build_arguments(corpus, out), 2, only=[1])
    assert "1.png differs" in refusal("merge", out)
    corpus.put_map(1, original)
    os.utime(corpus.map_file(1), (1, 1))
    run_shards(build_arguments(corpus, out), 2, only=[1])
    navpack("merge", out)
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "whole").folder)


@pytest.mark.parametrize("change", ["rollout", "map", "arrival"])
def test_only_shards_whose_inputs_are_unchanged_are_reused(corpus, out, tmp_path, change):
    arguments = build_arguments(corpus, out)
    if change == "arrival":
        corpus.rollout_file(1).unlink()
    run_shards(arguments, 3)
    assert all("reused" in text for text in run_shards(arguments, 3))
    if change == "map":
        corpus.put_map(1, corpus.maps["0"] // 64)
    else:
        corpus.put_rollout(1, [step(1, "something new")])
    message = refusal("merge", out)
    assert "shard 1/3" in message and "has changed" in message
    assert ["reused" in text for text in run_shards(arguments, 3)] == [True, False, True]
    navpack("merge", out)
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "whole").folder)


def test_a_shard_of_other_options_is_not_reused(corpus, out):
    run_shards(build_arguments(corpus, out), 1)
    assert "reused" not in run_shards(build_arguments(corpus, out, max_len=3), 1)[0]
    navpack("merge", out)
    assert Pack(out).options["max_len"] == 3


def test_shards_of_an_earlier_count_are_left_out(corpus, out, tmp_path):
    run_shards(build_arguments(corpus, out, max_len=3), 2)
    for folder in (out / ".navpack" / "shards").iterdir():
        os.utime(folder, (1, 1))
    run_shards(build_arguments(corpus, out), 3)
    navpack("merge", out)
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "whole").folder)


def test_merging_rewrites_no_map_and_needs_no_corpus(corpus, out):
    run_shards(build_arguments(corpus, out), 3)
    shutil.rmtree(corpus.root)
    before = {path.name: path.stat() for path in out.glob(".navpack/shards/*/*")}
    navpack("merge", out)
    maps = Pack(out).map_files()
    assert len(maps) == len(corpus.maps)
    for path in maps:
        old, new = before[path.stem], path.stat()
        assert (new.st_ino, new.st_mtime_ns, new.st_nlink) == (old.st_ino, old.st_mtime_ns, 1)


def test_merging_over_a_different_pack_needs_overwrite(corpus, out):
    build(corpus, out)
    before = snapshot(out)
    corpus.add(50)
    run_shards(build_arguments(corpus, out), 2)
    assert "--overwrite" in refusal("merge", out)
    assert snapshot(out) == before
    navpack("merge", out, "--overwrite")
    assert "50" in Pack(out).column("id")[-1]


@pytest.mark.parametrize("damage", ["garbled", "emptied"])
def test_a_damaged_spool_is_named(corpus, out, damage):
    run_shards(build_arguments(corpus, out), 2)
    spool = out / ".navpack" / "shards" / "1-of-2" / "spool"
    spool.write_bytes(spool.read_bytes()[:-1] + b"!" if damage == "garbled" else b"")
    assert str(spool) in refusal("merge", out)
    assert snapshot(out) == {}


def test_a_shard_whose_spool_is_cut_short_is_not_reused(corpus, out, tmp_path):
    run_shards(build_arguments(corpus, out), 1)
    os.truncate(out / ".navpack" / "shards" / "0-of-1" / "spool", 0)
    assert "reused" not in run_shards(build_arguments(corpus, out), 1)[0]
    navpack("merge", out)
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "whole").folder)
