"""Each allocation of a build or a read fails in turn: the run gives a clean error, and no leak."""

import gzip
import tempfile

import numpy as np
import pytest
from fixtures.make_pack_v2 import write_corpus
from PIL import Image

from support import corpora, records
from support.command import BUILD, FIXTURES, execute

PROGRAM = BUILD / "tests" / "failing-malloc"
OK, NO_MEMORY = "0", "-5"

pytestmark = [pytest.mark.slow, pytest.mark.no_sanitizer]  # the program counts leaks itself


def check_every_failure(*arguments):
    lines = execute(PROGRAM, *arguments).stdout.splitlines()
    (status, _, expected), *runs = (line.split(" ", 2) for line in lines)
    assert status == OK, expected
    faults = [
        f"allocation {number}: status {status}, {leaked} blocks leaked: {outcome}"
        for number, (status, leaked, outcome) in enumerate(runs, 1)
        # A run may do without the memory, as a cache does. It must then give the right result.
        if int(leaked) > 0
        or not (
            outcome == expected if status == OK else status == NO_MEMORY and "memory" in outcome
        )
    ]
    assert not faults, "\n".join(faults)
    assert sum(status == NO_MEMORY for status, _, _ in runs) > len(runs) / 2 > 5


def drif(folder, workspace):
    workspace.add(0)
    workspace.add(1, split="dev")
    return workspace.root, {"image_size": 16}


def tiles_and_layers(folder, workspace):
    return write_corpus(folder), {"image_size": 16, "fit": "native", "image_store": "png"}


def gzipped_records_with_a_bad_one(folder, workspace):
    """With --skip-bad, a failure that was mistaken for bad input would silently lose a sample."""
    Image.fromarray(np.full((20, 30, 3), 90, np.uint8)).save(folder / "map.jpg")
    entries = [
        records.record(image="map.jpg", id="a", tags=["x"], meta={"k": [1]}, arrays={"n": [1, 2]}),
        records.record(image="map.jpg", id="b", instruction="Café, à gauche", arrays={"n": [3, 4]}),
        records.record(image="map.jpg", id="c", path="none", arrays={"n": [5, 6]}),
    ]
    records.write(folder / "train_1.jsonl.gz", gzip.compress(records.lines(entries).encode()))
    records.write(folder / "dev.jsonl", records.lines(entries[:1]).encode("utf-16"))
    return folder, {"image_size": 16, "skip_bad": "true", "tokenizer": "words"}


def r2r(folder, workspace):
    return corpora.house(folder), {"image_size": 16}


def vlnce(folder, workspace):
    corpora.save(folder / "train/train.json.gz", {"episodes": [corpora.episode()]})
    corpora.save(folder / "train/train_gt.json.gz", {"1": {"locations": [[6, 0, 0], [2, 4, 3]]}})
    return folder, {"image_size": 16}


def streets(folder, workspace):
    return corpora.streets(folder, [corpora.street_entry()]), {"image_size": 16}


def onto_a_base(folder, workspace):
    entry = records.record(path=[{"x": 1, "y": 2, "heading": 90}], arrays={"n": [1]})
    records.build(records.write(folder / "old.jsonl", [entry] * 2), folder / "base")
    return records.write(folder / "new.jsonl", [entry | {"id": 1}, entry]), {
        "base": folder / "base"
    }


@pytest.mark.parametrize(
    "make",
    [drif, tiles_and_layers, gzipped_records_with_a_bad_one, r2r, vlnce, streets, onto_a_base],
)
def test_a_build(tmp_path, workspace, make):
    (tmp_path / "corpus").mkdir()
    source, options = make(tmp_path / "corpus", workspace)
    words = [word for pair in options.items() for word in pair]
    # A thousand builds are several times faster in memory than on a busy disk.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        check_every_failure("build", source, f"{folder}/pack", *words)


@pytest.mark.parametrize(
    ("pack", "kind"),
    [
        ("pack-v1", "mix"),
        ("pack-v1-png", "augment"),
        ("pack-v1-steps", "window"),
        ("pack-v2-png", "crop"),
        ("pack-v2-graph", "graph"),
    ],
)
def test_a_read(pack, kind):
    check_every_failure("read", FIXTURES / pack, kind)
