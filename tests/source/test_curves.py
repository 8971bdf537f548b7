"""DRIF without rollouts: --curves and --merge-segments."""

import json
import math
import shutil
import string
from collections import Counter

import numpy as np
import pytest

from support import model
from support.command import build, dump, failed_build, navpack
from support.records import write

SPACES = str.maketrans(string.punctuation, " " * len(string.punctuation))
WORDS = ["Go", "LEFT,", "don't", "(stop)", "É…", "a-b.", "?"]
STRAIGHT = {"x_array": list(range(0, 1000, 100)), "z_array": [500] * 10}


def segments(entry, curve, merge):
    """(text, start, end, metres) for each segment that DRIF keeps."""
    points = np.array([curve["x_array"], curve["z_array"]], float).T
    targets = np.array([entry["end_x"], entry["end_z"]], float).T
    targets = (targets - 225) * 20 if entry["moves"] else targets
    cuts = [0] + [int(np.linalg.norm(points - target, axis=1).argmin()) for target in targets]
    texts = [text.translate(SPACES).strip().lower() for text in entry["instructions"]]
    metres = np.array([points[:, 0] * 0.001 * 470, points[:, 1] * -0.001 * 470 + 470]).T / 100
    for length in range(1, merge + 1):
        for first in range(len(texts) - length + 1):
            start, end = cuts[first], cuts[first + length]
            if end - start >= 2:
                yield " ".join(texts[first : first + length]), start, end, metres[start : end + 1]


def random_entry(random, env, curve):
    indices = random.randint(0, 30, random.randint(1, 7))
    indices = np.sort(indices) if random.rand() < 0.8 else indices
    ends = np.array([curve["x_array"], curve["z_array"]])[:, indices] + random.normal(0, 5, (2, 1))
    moves = ["F"] * random.randint(2)
    ends = ends / 20 + 225 if moves else ends
    return {
        "id": str(env),
        "instructions": [" ".join(random.choice(WORDS, 3)) for _ in indices],
        "end_x": ends[0].tolist(),
        "end_z": ends[1].tolist(),
        "moves": moves,
    }


def add(workspace, entries, curves, split="train"):
    write(workspace.annotation_file(split), json.dumps(entries))
    for env, curve in curves.items():
        write(workspace.root / f"configs/paths/random_curve_{env}.json", json.dumps(curve))
        workspace.put_map(env)


def annotation(env="1", **keys):
    return {"id": env, "instructions": ["go"], "end_x": [400], "end_z": [500], **keys}


@pytest.mark.parametrize("compat", [False, True])
@pytest.mark.parametrize("merge", [1, 2, 3])
def test_segments_are_cut_as_drif_cuts_them(workspace, out, merge, compat):
    random = np.random.RandomState(merge)
    curves = {
        env: {key: random.randint(0, 1001, 30).tolist() for key in STRAIGHT} for env in range(12)
    }
    entries = [random_entry(random, env, curves[env]) for env in [*curves, 3, 3]]
    add(workspace, entries, curves)
    found = build(workspace, out, curves=True, merge_segments=merge, compat=compat).samples()
    expected = [
        (entry["id"], *segment)
        for entry in entries
        for segment in segments(entry, curves[int(entry["id"])], merge)
    ]
    counts = Counter()
    for sample, (env, text, start, end, metres) in zip(found, expected, strict=True):
        assert sample["id"] == f"{env}-{counts[env]}"
        assert sample["instruction"] == model.stored_instruction(text, compat)
        assert (sample["meta"]["start_idx"], sample["meta"]["end_idx"]) == (start, end)
        assert sample["path"] == (metres * 12.5).tolist()
        pixels = (metres * 12.5).astype(int)
        assert np.array_equal(sample["mask"], model.mask_of(pixels, 64, 8, compat))
        assert np.array_equal(sample["image"], workspace.maps[env])
        counts[env] += 1


def test_the_first_of_two_nearest_points_ends_a_segment(workspace, out):
    add(workspace, [annotation(end_x=[450])], {1: STRAIGHT})
    assert build(workspace, out, curves=True).column("meta")[0]["end_idx"] == 4


def test_the_annotators_curve_wins_and_is_named_by_the_ids_value(workspace, out):
    add(workspace, [annotation("007")], {7: STRAIGHT})
    workspace.put_map("007")
    drawn = STRAIGHT | {"x_array": list(range(0, 500, 50))}
    write(workspace.root / "configs/anno_paths/anno_curve_7.json", json.dumps(drawn))
    (sample,) = build(workspace, out, curves=True).samples()
    assert (sample["id"], sample["meta"]["end_idx"]) == ("007-0", 8)


def test_curves_give_the_test_split_that_has_no_rollouts(workspace, out):
    add(workspace, [annotation("1")], {1: STRAIGHT})
    add(workspace, [annotation("2")], {2: STRAIGHT}, "test")
    assert "--curves" in failed_build(workspace, out)
    assert build(workspace, out, curves=True).column("id", "test") == ["2-0"]


def test_a_workspace_without_maps_gives_a_pack_without_and_says_so(workspace, out):
    add(workspace, [annotation()], {1: STRAIGHT})
    shutil.rmtree(workspace.root / "configs" / "env_img")
    assert "no maps" in navpack("build", workspace.root, out, "--curves").stderr
    assert [line["id"] for line in dump(out)] == ["1-0"]


def test_missing_curves_and_entries_without_segments_are_listed(workspace, out):
    entries = [annotation("1"), annotation("2"), annotation("3", end_x=[100])]
    add(workspace, entries, {1: STRAIGHT, 3: STRAIGHT})
    skipped = build(workspace, out, curves=True).skipped
    found = [(line["input"], line["reason"]) for line in skipped]
    assert found == [("2", "missing_curve"), ("3", "empty_path")]


@pytest.mark.parametrize(
    ("entry", "curve", "words"),
    [
        ({}, {"z_array": [1]}, ["random_curve_1.json", "10 numbers"]),
        ({}, {"x_array": [math.nan] * 10}, ["random_curve_1.json", "item 1", "NaN"]),
        ({"end_x": []}, {}, ["train_annotations_6000.json: entry 1", '"end_x"']),
        ({"instructions": [None]}, {}, ["train_annotations_6000.json: entry 1", "item 1"]),
    ],
)
def test_a_bad_curve_or_entry_is_named(workspace, out, entry, curve, words):
    add(workspace, [annotation(**entry)], {1: STRAIGHT | curve})
    message = failed_build(workspace, out, curves=True)
    assert all(word in message for word in words), message


def test_merging_needs_curves(corpus, out):
    assert "--curves" in failed_build(corpus, out, status=2, merge_segments=2)
