"""Packs of records, as the package builds and reads them."""

import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import navpack
from support.command import execute
from support.records import record, write

TAGS = [["a"], ["b"], [], ["a", "b"], ["ab"], ["été", "a"]] * 5

IN_GERMAN = """
import json, locale, sys
import navpack

locale.setlocale(locale.LC_ALL, "de_DE")
assert locale.localeconv()["decimal_point"] == ","
source, out, options = sys.argv[1:]
navpack.build(source, out, image_size=32, **json.loads(options))
batch = next(iter(navpack.Reader(out, "train", fields=["path", "meta"])))
print(json.dumps([batch["path"][0].tolist(), batch["meta"][0]]))
"""


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    file = write(folder / "a.jsonl", [record(tags=tags) for tags in TAGS])
    navpack.build(file, folder / "pack", image_size=32, batch_size=4)
    return folder / "pack"


def having(wanted):
    return [place for place, tags in enumerate(TAGS) if set(tags) & set(wanted)]


def places(reader):
    return [int(place) for batch in reader for place in batch["index"][batch["valid"]]]


@pytest.mark.parametrize("wanted", [["a"], ["b", "été"], ["ab", "absent"], ["a", "a"]])
def test_tags_select_the_samples_that_have_any_of_them(tagged, wanted):
    reader = navpack.Reader(tagged, "train", tags=wanted)
    assert len(reader) == -(-len(having(wanted)) // 4)
    assert places(reader) == having(wanted)
    assert [name for batch in reader for name in batch["id"]] == list(map(str, having(wanted)))


def test_a_tag_is_found_however_its_accents_are_typed(tagged):
    assert places(navpack.Reader(tagged, "train", tags=["e\u0301te\u0301"])) == having(["été"])


def test_shuffled_ranks_cover_the_selection_once(tagged):
    options = {"tags": ["b"], "shuffle": True, "world_size": 3}
    found = [places(navpack.Reader(tagged, "train", rank=rank, **options)) for rank in range(3)]
    assert sorted(np.concatenate(found)) == having(["b"])


def test_a_state_is_refused_for_another_selection(tagged):
    state = navpack.Reader(tagged, "train", tags=["a"]).state_dict()
    with pytest.raises(ValueError, match="selection"):
        navpack.Reader(tagged, "train", tags=["b"]).load_state_dict(state)


def test_a_pack_without_maps_gives_masks_and_no_images(tagged):
    batch = next(iter(navpack.Reader(tagged, "train")))
    assert "input_image" not in batch
    assert batch["path_state"].shape == (4, 32, 32)
    assert batch["start_position"].tolist() == [[5, 4]] * 4


@pytest.fixture(scope="module")
def decimal_comma(tmp_path_factory):
    """An environment in which the locale de_DE exists."""
    folder = tmp_path_factory.mktemp("locales")
    if shutil.which("localedef"):
        command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"]
        subprocess.run(command, capture_output=True, check=False)
    if not (folder / "de_DE" / "LC_NUMERIC").exists():
        pytest.skip("localedef cannot make de_DE; Debian has its source in the package locales")
    return {**os.environ, "LOCPATH": str(folder)}


def same_pack_in_german(source, folder, environment, **options):
    """The first sample's path and meta, as read in that locale."""
    navpack.build(source, folder / "plain", image_size=32, **options)
    arguments = [source, folder / "german", json.dumps(options)]
    done = execute(sys.executable, "-c", IN_GERMAN, *arguments, env=environment)
    plain, german = ((folder / name / "manifest.json").read_bytes() for name in ("plain", "german"))
    assert german == plain
    return json.loads(done.stdout)


def test_a_decimal_comma_locale_changes_no_record(decimal_comma, tmp_path):
    entry = record(path=[[1.5, "2.25"]], bounds=[0.5, 0, 32.5, 32], meta={"x": 0.125})
    file = write(tmp_path / "a.jsonl", [entry])
    assert same_pack_in_german(file, tmp_path, decimal_comma) == [[[2.25, 1]], {"x": 0.125}]


def test_a_decimal_comma_locale_changes_no_rollout(decimal_comma, workspace, tmp_path):
    steps = [{"instruction": "go", "seg_path": [[0.5, 1.5]]}]
    workspace.add(0, steps, encoded=pickle.dumps(steps, 0))  # this protocol spells floats out
    path, _ = same_pack_in_german(workspace.root, tmp_path, decimal_comma, scale=2.5)
    assert path == [[1.25, 3.75]]
