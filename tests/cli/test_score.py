"""navpack score: its output, the forms of predictions, and what it refuses."""

import gzip
import json

import pytest

from support.command import navpack, refusal
from support.corpora import house, lines, r2r_entry, save

WALKS = {"1_0": list("abcde"), "1_1": list("abcd"), "1_2": ["a"]}
ENTRIES = [{"instr_id": k, "trajectory": [[n, 0.5, 0] for n in v]} for k, v in WALKS.items()]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    source = house(folder / "c", R2R_train=[r2r_entry()], R2R_test=[r2r_entry("a")])
    navpack("build", source, folder / "pack")
    return folder / "pack"


def score(pack, file, *flags):
    return navpack("score", pack, file, "--split", "train", *flags)


def test_the_text_names_the_rule_and_each_sample_gets_a_line(pack, tmp_path):
    text = score(pack, save(tmp_path / "p.json", WALKS), "--per-sample", tmp_path / "each").stdout
    assert (
        "success_rate         0.666667       0.000000\n" in text
        and "Rule: R2R's own scorer" in text
    )
    assert "nav_error            3.666667       8.500000\n" in text
    each = map(json.loads, (tmp_path / "each").read_text().splitlines())
    assert {row["id"]: row["nav_error"] for row in each} == {"1_0": 0, "1_1": 2.5, "1_2": 8.5}


FORMS = {
    "R2R's": ENTRIES,
    "indented": json.dumps(WALKS, indent=2).replace("\n", "\r\n"),
    "with a mark": json.dumps(WALKS).encode("utf-8-sig"),
    "UTF-16": json.dumps(ENTRIES, indent=2).encode("utf-16"),
    "gzipped": gzip.compress(json.dumps(ENTRIES).encode()),
    "lines": lines({"path": v, "instruction_id": k} for k, v in WALKS.items()),
    "with turns": {k: [n for n in v for _ in range(2)] for k, v in WALKS.items()},
    "VLN-DUET's": [{"instr_id": k, "trajectory": [v[:1], v]} for k, v in WALKS.items()],
    "another id first": {"9_0": ["x"], **WALKS},
    "an id twice": [*ENTRIES, {"instr_id": "1_0", "trajectory": [["a", 0, 0]]}],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_scores_alike(form, pack, tmp_path):
    done = score(pack, save(tmp_path / "p.json", FORMS[form]), "--json")
    assert done.stdout == score(pack, save(tmp_path / "q.json", WALKS), "--json").stdout
    assert json.loads(done.stdout)["length"] == pytest.approx(14.5 / 3)
    assert ("warning" in done.stderr) == (" id " in form)


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        ({"1_0": ["a"]}, ["2 of the 3 ids", "first 1_1"]),
        ([], ["3 of the 3 ids"]),
        (WALKS | {"1_1": ["a", "zz"]}, ["the id 1_1: step 2", '"zz" is not in the graph']),
        (WALKS | {"1_1": ["a", "b", "gone"]}, ["the id 1_1", '"gone" is not in the graph']),
        (WALKS | {"1_1": ["b", "c"]}, ["the id 1_1", 'the start is "a"']),
        (WALKS | {"1_1": ["a", "c"]}, ["the id 1_1", 'jumps from "a" to "c"', "list every node"]),
        (WALKS | {"1_1": []}, ["the id 1_1", "no steps"]),
        (WALKS | {"1_1": [0, 1]}, ["the id 1_1", "pack.nodes"]),
        ([{"id": "1_0"}], ['entry 1 has no "instr_id"']),
        (json.dumps(WALKS)[:-1], ["line 1", "cut short"]),
        (json.dumps(ENTRIES)[:-20], ["line 1"]),
        (json.dumps(WALKS) + json.dumps(WALKS), ["text follows"]),
        (str(WALKS), ["double quotes"]),
        ("", []),
    ],
)
def test_bad_predictions_are_named(content, causes, pack, tmp_path):
    message = refusal("score", pack, save(tmp_path / "p.json", content), "--split", "train")
    assert all(cause in message for cause in ["p.json", *causes]), message


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--split"),
        (["--split", "test"], "has no answers"),
        (["--split", "val_seen"], "val_seen"),
        (["--split", "train", "--radius", "2"], "its own rule"),
    ],
)
def test_bad_usage_is_named(flags, cause, pack, tmp_path):
    assert cause in refusal("score", pack, save(tmp_path / "p.json", WALKS), *flags, status=2)


def test_a_refused_per_sample_file_is_not_blamed_on_another_option(pack, tmp_path):
    predictions = save(tmp_path / "p.json", WALKS)
    for target in [predictions, pack / "manifest.json"]:
        message = refusal("score", pack, predictions, "--split", "train", "--per-sample", target)
        assert "write to another file" in message and " -o " not in message
