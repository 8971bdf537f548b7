import json
import pickle

import numpy as np
import pytest

from support import model
from support.command import build, build_arguments, failed_build, navpack, refusal
from support.packs import Pack
from support.workspace import step

HERE, THERE = [(1, 1), (2, 2)], [(3, 3), (4, 4)]


@pytest.mark.parametrize(
    ("compat", "expected"),
    [(False, [("b", 12), ("a", 12), ("b", 37)]), (True, [("b", 12), ("a", 12)])],
)
def test_steps_that_make_one_sample(workspace, out, compat, expected):
    pairs = [("b", HERE), ("a", HERE), ("b", THERE), ("b", HERE), ("a", HERE)]
    workspace.add(1, [step(1, *pair, seg_idx=i) for i, pair in enumerate(pairs)])
    pack = build(workspace, out, compat=compat)
    assert [(s["instruction"], s["start_position"][0]) for s in pack.samples()] == expected
    model.assert_matches(pack, workspace, compat=compat)


@pytest.mark.parametrize(
    ("compat", "ids"),
    [(False, ["5-0", "5-1", "2-0"]), (True, ["5-0", "5-1", "2-0", "5-2", "5-3"])],
)
def test_a_repeated_id_is_read_again_only_with_compat(workspace, out, compat, ids):
    workspace.add_instructions(5, ["a", "b"])
    workspace.add_instructions(2, ["c c"])
    workspace.annotate("train", 5)
    pack = build(workspace, out, compat=compat)
    assert pack.column("id") == ids
    model.assert_matches(pack, workspace, compat=compat)


def test_file_names_use_the_id_as_written(workspace, out):
    workspace.add("007")
    (sample,) = build(workspace, out).samples()
    assert (sample["id"], sample["meta"]["env_id"]) == ("007-0", 7)


def test_other_annotation_sets_and_folders(corpus, out):
    for split in corpus.entries:
        file = corpus.annotation_file(split)
        file.rename(file.with_name(file.name.replace("6000", "7000")))
    for folder, name in (
        (corpus.rollout_file(0).parent, "own"),
        (corpus.map_file(0).parent, "real"),
    ):
        folder.rename(folder.with_name(name))
    pack = build(corpus, out, annotation_set=7000, rollouts="own", env_images="real")
    model.assert_matches(pack, corpus)


def test_missing_and_empty_inputs_are_skipped_and_listed(workspace, out):
    workspace.add(10)
    workspace.annotate("train", 11, 12)
    workspace.put_map(11)
    workspace.put_rollout(12, [step(12)])
    workspace.add(13, [], "dev")
    workspace.add(14, [step(14, "nowhere", []), step(14)], "dev")
    pack = build(workspace, out)
    assert [(line["split"], line["reason"]) for line in pack.skipped] == [
        ("train", "missing_rollout"),
        ("train", "missing_map"),
        ("dev", "empty_rollout"),
        ("dev", "empty_path"),
    ]
    for env, line in enumerate(pack.skipped, 11):
        assert set(line) == {"split", "input", "reason", "detail"}
        assert str(env) in line["input"]
    model.assert_matches(pack, workspace)


@pytest.mark.parametrize("limit", [-5, 2, 3, 100])
def test_the_read_limit_counts_entries_of_each_split_skipped_or_not(workspace, out, limit):
    workspace.annotate("train", 99)
    for env in range(8):
        workspace.add(env, split="dev" if env % 2 else "train")
    model.assert_matches(build(workspace, out, read_limit=limit), workspace, read_limit=limit)


def test_missing_or_empty_dev_and_test_splits_warn(workspace, out):
    workspace.add(1)
    workspace.annotation_file("dev").unlink()
    warnings = navpack(*build_arguments(workspace, out)).stderr
    assert "dev" in warnings.replace(str(workspace.root), "")
    assert "test" in warnings.replace(str(workspace.root), "")
    assert Pack(out).splits == {"train": 1, "dev": 0, "test": 0}


def test_a_train_split_without_samples_says_what_was_looked_for(workspace, out):
    workspace.annotate("train", 1)
    workspace.put_map(1)
    workspace.add(2, split="dev")
    assert "simulator_basic" in failed_build(workspace, out)


def test_a_source_that_is_no_workspace_is_named(tmp_path, out):
    assert "nowhere" in refusal("build", tmp_path / "nowhere", out)
    (tmp_path / "hollow").mkdir()
    assert "hollow" in refusal("build", tmp_path / "hollow", out)


def without(key):
    return {name: value for name, value in step(41).items() if name != key}


BAD_STEPS = {
    "wrong env_id": (step(42), "env_id"),
    "nan": (step(41, path=[(1, 1), (np.nan, 2)]), "seg_path"),
    "infinity": (step(41, path=[(1, np.inf)]), "seg_path"),
    "flat path": (step(41, path=np.zeros(4)), "seg_path"),
    "text path": ({**step(41), "seg_path": "north"}, "seg_path"),
    "no path": (without("seg_path"), "seg_path"),
    "no instruction": (without("instruction"), "instruction"),
    "numeric instruction": (step(41, 7), "instruction"),
    "lone surrogate": (step(41, "\ud800"), "instruction"),
}


@pytest.mark.parametrize("case", BAD_STEPS)
def test_a_bad_step_is_an_error_unless_skipped(workspace, out, case):
    bad, key = BAD_STEPS[case]
    workspace.add(1)
    workspace.add(41, [], encoded=pickle.dumps([bad]))
    message = failed_build(workspace, out)
    assert key in message.partition("supervised_train_data_env_41")[2]

    pack = build(workspace, out, skip_bad=True)
    assert [line["reason"] for line in pack.skipped] == ["bad_input"]
    model.assert_matches(pack, workspace)


def test_a_skipped_bad_map_leaves_no_words_behind(workspace, out):
    workspace.add(1)
    workspace.add_instructions(2, ["unique"])
    workspace.map_file(2).write_bytes(b"not a picture")
    del workspace.maps["2"]
    pack = build(workspace, out, skip_bad=True)
    assert [line["reason"] for line in pack.skipped] == ["bad_input"]
    model.assert_matches(pack, workspace)


def test_the_first_error_in_input_order_is_the_one_reported(workspace, out):
    for env in range(100, 130):
        workspace.add(env, encoded=b"garbage" if env >= 110 else None)
    assert "env_110" in failed_build(workspace, out, threads=8)


@pytest.mark.parametrize(
    "text",
    [
        b'[{"id": "1"}',
        b'[{"id": "1',
        b'[{"id": "1"}] x',
        b'[{"id" "1"}]',
        b'[{"id": "\xff"}]',
        b'[{"id": "1"}, {"name": "1"}]',
        b'[{"id": null}]',
        b"[7]",
        b"[" * 100000,
    ],
    ids=lambda text: repr(text[:30]),
)
def test_bad_annotations_are_an_error_that_names_the_file(workspace, out, text):
    workspace.add(1)
    workspace.annotation_file("train").write_bytes(text)
    assert "train_annotations_6000.json" in failed_build(workspace, out)


def test_annotations_may_hold_what_pythons_json_writes(workspace, out):
    workspace.add(1)
    entry = {"end_x": [float("nan"), float("-inf"), 10**80], "note": "a\0b", "id": "1"}
    workspace.annotation_file("train").write_text(json.dumps([entry], indent=2))
    model.assert_matches(build(workspace, out), workspace)


def test_annotations_may_hold_any_valid_json(public_data, workspace, out):
    documents = sorted((public_data / "jsontestsuite").glob("y_*.json"))
    assert documents
    workspace.add(1)
    entries = [b'{"note": %s, "id": "1"}' % file.read_bytes() for file in documents]
    workspace.annotation_file("train").write_bytes(b"[%s]" % b",".join(entries))
    assert build(workspace, out, compat=True).splits["train"] == len(documents)


def test_a_json_rollout_of_too_many_values_is_refused_before_it_is_parsed(workspace, out):
    workspace.annotate("train", 41)
    workspace.put_map(41)
    workspace.rollout_file("41.json").write_text("[" + "[]," * 2**23 + "[]]")
    message = failed_build(workspace, out)
    assert "supervised_train_data_env_41.json" in message and "16777216 values" in message


def test_a_cut_json_rollout_is_an_error_that_names_it(workspace, out):
    workspace.annotate("train", 41)
    workspace.put_map(41)
    workspace.rollout_file("41.json").write_text('[{"instruction": "go", "seg_path": [[1,')
    assert "supervised_train_data_env_41.json" in failed_build(workspace, out)
