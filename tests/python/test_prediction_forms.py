"""navpack.score on each form of predictions, in a file and in memory."""

import json
import subprocess
import sys

import numpy as np
import pytest

import navpack
from support.corpora import episode, house, r2r_entry, save

WALKS = {"1_5_0": list("abcde"), "1_5_1": list("ab")}
GUESSES = {"1_5_0": "5", "1_5_1": None}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    entry = r2r_entry(objId=5, id="1_5", instructions=["Go.", "Go on."])
    source = house(folder / "c", REVERIE_train=[entry])
    save(source / "BBoxes.json", {"house_e": {"5": {"visible_pos": [0]}}})
    navpack.build(source, folder / "pack", image_size=64)
    return folder / "pack"


def entries(key="pred_objid"):
    return [{"instr_id": k, "trajectory": v, key: GUESSES[k]} for k, v in WALKS.items()]


FORMS = {
    "REVERIE's": entries("predObjId"),
    "VLN-DUET's": entries(),
    "keyed by id": {entry["instr_id"]: entry for entry in entries()},
    "keyed by row": dict(enumerate(entries())),
    "with the id only as the key": {
        k: {"path": v, "pred_objid": GUESSES[k]} for k, v in WALKS.items()
    },
    "VELMA's": {
        "model": {"name": "x"},
        "instances": {
            k: {"agent_pano_path": v, "pred_objid": GUESSES[k]} for k, v in WALKS.items()
        },
        "seconds": [1],
    },
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_each_form_scores_alike(form, pack, tmp_path):
    expected = {"samples": 2, "length": 5.25, "nav_error": 3.25}
    expected |= dict.fromkeys(["success_rate", "oracle_success_rate", "spl", "rgs", "rgspl"], 0.5)
    files = [save(tmp_path / f"{n}.json", json.dumps(FORMS[form], indent=n)) for n in (None, 0, 2)]
    for predictions in FORMS[form], np.array(FORMS[form], object), *files:
        assert navpack.score(pack, "train", predictions) == pytest.approx(expected)


def test_an_object_in_only_some_predictions_gets_a_warning(pack):
    some = [entries()[0], {"instr_id": "1_5_1", "trajectory": ["a"]}]
    with pytest.warns(UserWarning, match=r"predObjId.* 1, first 1_5_1"):
        assert "rgs" not in navpack.score(pack, "train", some)


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        (dict(zip(WALKS, reversed(entries()), strict=True)), "key 1_5_0 has the id 1_5_1"),
        ({"1_5_0": {"walk": ["a"]}}, '1_5_0 has no steps; put them under "trajectory"'),
        ([*entries(), {"id": 3}], 'entry 3 has no "instr_id"'),
    ],
)
def test_a_doubtful_entry_is_named(predictions, cause, pack, tmp_path):
    for given in predictions, save(tmp_path / "p.json", predictions):
        with pytest.raises(navpack.Error, match=cause):
            navpack.score(pack, "train", given)


def test_velma_s_file_must_be_complete(pack, tmp_path):
    with pytest.raises(navpack.Error, match="cut short"):
        navpack.score(pack, "train", save(tmp_path / "p.json", json.dumps(FORMS["VELMA's"])[:-1]))


def test_a_generator_is_scored_as_it_runs(pack):
    def one_entry_changed_in_place():
        entry = {}
        for each in entries():
            entry.update(each)
            yield entry

    def failing(first):
        yield first
        raise KeyError("the agent's own")

    assert navpack.score(pack, "train", one_entry_changed_in_place())["length"] == 5.25
    with pytest.raises(KeyError, match="the agent's own"):
        navpack.score(pack, "train", failing(entries()[0]))
    with pytest.raises(navpack.Error, match="jumps"):
        navpack.score(pack, "train", failing({"instr_id": "1_5_0", "trajectory": ["a", "c"]}))


PEAK_OF_SCORING = """
import json, re, sys, navpack
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
pack, file = sys.argv[1:]
walk = [[6, 0, k] for k in range(200)]
walks = {str(i): walk for i in range(400)}
rows = [{"instr_id": i, "trajectory": walk} for i in walks]
velma = {"instances": {i: {"agent_pano_path": walk} for i in walks}}
before = peak()
for form in {"other": walk} | walks, rows, dict(zip(walks, rows)), velma:
    with open(file, "w") as out:
        out.write(json.dumps(form))
    for given in form, file:
        assert navpack.score(pack, "train", given)["length"] == 199
print(peak() - before)
"""


@pytest.mark.no_sanitizer  # ASan's allocator holds freed memory back
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_scoring_holds_one_walk_at_a_time(tmp_path, out):
    """Parsed as one document, these walks take about 70 MiB."""
    save(tmp_path / "c/train/train.json", {"episodes": [episode(n) for n in range(400)]})
    navpack.build(tmp_path / "c", out, image_size=64)
    program = [sys.executable, "-W", "ignore", "-c", PEAK_OF_SCORING, out, tmp_path / "p.json"]
    assert int(subprocess.run(program, capture_output=True, check=True).stdout) < 25
