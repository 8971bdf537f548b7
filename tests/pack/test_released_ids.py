"""The same input and options give the same pack in every release.

An id is a checksum of all of a pack's bytes. These come from release 6af9e61, and are never
regenerated: where one differs, a user's rebuild is refused and their saved states do not restore.
No pack here may hold bytes from zlib's or libdeflate's compressor, since those vary by version.
"""

import pytest

from support import png, records
from support.command import ROOT, navpack
from support.packs import Pack
from support.workspace import Workspace, noise, step

pytestmark = [pytest.mark.exact_values, pytest.mark.threaded]

SIZE = 32
TEXTS = ["Go LEFT, past the barrel.", "stop at the cafe\u0301", "", " turn\tright  then ΟΔΟΣ 😀"]
PIECES = "[PAD] [UNK] [CLS] [SEP] go left the bar ##rel . , cafe stop turn right ##s"

DATA_SAMPLES = {
    "": "0a00af05d3df2a86f3b71e830372f946",
    "--steps": "646507c512b9ecb1895902fb3948b114",
    "--curves --merge-segments 2": "554892beab3dae49819e3b7257d95cd1",
    "--compat": "1161cef21c09ab93297c4bee9ba7b8f7",
    "--image-store png": "32c27fb7f049bf9be9e72517319f0e58",
    "--image-size 128": "bb3a026a8c66e20c281d1ecd3e853a19",
    "--tokenizer words": "53e3ab4e5588fc342108c9bc0f302a04",
}
PUBLIC_CORPORA = {
    "run/records.jsonl": "cc45a72a68ea14246c3bc44c27a6593e",
    "touchdown/records.jsonl.gz": "7ff616d8a1b12f57a17591b9618002b6",
}
WORKSPACE = {
    "--image-store raw": "a4220b3d417b36ee698fa4231e139061",
    "--image-store png": "da8a2c35f1de762e6fd64ae741a6a34c",
    "--compat": "90f38d11e8870e70f2a517e05807e160",
    "--steps": "66b3d3c93247306ad7173146eea5760e",
    "--step-frames": "d3f301162b625dba24266869b0b86404",
}
RECORDS = {
    "--image-store raw": "4a51b8573fe8d5cbf00175b411ede17e",
    "--image-store png": "985a0f7289c2deb14a5e9d7f8d8c2201",
    "--max-len 3 --min-count 6 --batch-size 2": "dd59918951750e0e2164b6d29abb52af",
    "--connect --path-width 1 --cased --channels 1": "711f417bcd10f0107cb2da45d56c35eb",
}


def built(source, out, *options):
    navpack("build", source, out, *options)
    return Pack(out)


def write_map(file, seed):
    """With `--image-store png` a pack holds the file's own bytes, so no compressor may set them."""
    records.write(file, png.uncompressed(noise(seed, SIZE, SIZE, 3)))


def flight(env, segment):
    """The steps of one segment. Some paths leave the canvas."""
    path = noise((env, segment), 1 + (env + segment) % 5, 2) / 40 - 0.6
    for moment in range(1 + segment):
        key = env, segment, moment
        yield step(
            env,
            TEXTS[(env + segment) % len(TEXTS)],
            path,
            seg_idx=segment,
            state={"state": noise(key, 3) / 8, "image": noise(key, 2, 4, 3)},
            action=noise(key, 4).astype("float32"),
            ref_action=-noise(key, 4).astype("float32"),
            reward=moment / 4,
            done=moment == segment,
        )


@pytest.fixture
def drif(tmp_path):
    """Environment 1 is listed twice, and shares its map with environment 5."""
    workspace = Workspace(tmp_path / "workspace", SIZE)
    for env, split in enumerate(["train"] * 4 + ["dev", "test"]):
        workspace.add(env, [one for segment in range(3) for one in flight(env, segment)], split)
        write_map(workspace.map_file(env), env % 4)
    workspace.annotate("train", 1)
    return workspace


@pytest.fixture
def records_file(tmp_path):
    entries = [
        {
            "split": ["train", "train", "val", "train", "unseen"][number % 5],
            "instruction": TEXTS[number % len(TEXTS)],
            "path": (noise(number, 1 + number % 4, 2) / 7).tolist(),
            "image": f"maps/{number % 3}.png",
        }
        for number in range(20)
    ]
    entries[0] |= {"id": "first", "tags": ["town", "été"], "meta": {"b": [1.5, None], "a": "é"}}
    entries[1] |= {"heading": 30, "tags": "town"}
    entries[2] |= {"bounds": [-10, 50, 40, -5], "heading": -100.5}
    entries[3] |= {"path": None, "start": [3, 20.5], "heading": 200}
    entries[4] |= {"path": None, "start": [9, 1], "bounds": [0, 0, 10, 10]}
    entries[5] |= {"path": []}
    entries[6] |= {"image": "maps/absent.png"}
    for number in range(3):
        write_map(tmp_path / "maps" / f"{number}.png", number)
    return records.write(tmp_path / "records.jsonl", entries)


@pytest.mark.parametrize("options", DATA_SAMPLES)
def test_the_sample_workspace_keeps_its_id(out, options):
    pack = built(ROOT / "data_samples", out, *options.split())
    assert pack.manifest["id"] == DATA_SAMPLES[options]


@pytest.mark.parametrize("name", PUBLIC_CORPORA)
def test_a_public_corpus_keeps_its_id(public_data, out, name):
    assert built(public_data / name, out).manifest["id"] == PUBLIC_CORPORA[name]


@pytest.mark.parametrize("options", WORKSPACE)
def test_a_workspace_keeps_its_id(drif, out, options):
    pack = built(drif.root, out, "--image-size", SIZE, *options.split())
    assert pack.manifest["id"] == WORKSPACE[options]


@pytest.mark.parametrize("options", WORKSPACE)
def test_merged_shards_keep_that_id(drif, out, options):
    for shard in ("2/3", "0/3", "1/3"):
        navpack("build", drif.root, out, "--image-size", SIZE, "--shard", shard, *options.split())
    navpack("merge", out)
    assert Pack(out).manifest["id"] == WORKSPACE[options]


def test_a_workspace_with_skipped_inputs_keeps_its_id(drif, out):
    drif.rollout_file(0).unlink()
    drif.map_file(2).unlink()
    drif.put_rollout(3, [])
    drif.put_rollout(4, [step(4, "nowhere", []), step(4)])
    drif.put_rollout(5, [], encoded=b"\x80\x03]")
    pack = built(drif.root, out, "--image-size", SIZE, "--skip-bad")
    reasons = ["missing_rollout", "missing_map", "empty_rollout", "empty_path", "bad_input"]
    assert [line["reason"] for line in pack.skipped] == reasons
    assert pack.manifest["id"] == "b5120544a60cc5b29821b65c27958c6f"


def test_a_workspace_with_a_missing_curve_keeps_its_id(drif, out):
    entry = {"instructions": ["Go, go!"], "end_x": [900], "end_z": [100], "moves": []}
    records.write(drif.annotation_file("train"), [entry | {"id": env} for env in (0, 1)])
    curve = {"x_array": [100, 500, 900], "z_array": [800, 700, 100]}
    records.write(drif.root / "configs" / "paths" / "random_curve_0.json", [curve])
    pack = built(drif.root, out, "--image-size", SIZE, "--curves")
    assert {line["reason"] for line in pack.skipped} == {"missing_curve"}
    assert pack.manifest["id"] == "a3455092f4e17ac434c4c11941e05654"


@pytest.mark.parametrize("options", RECORDS)
def test_records_keep_their_id(records_file, out, options):
    pack = built(records_file, out, "--image-size", SIZE, *options.split())
    assert [line["reason"] for line in pack.skipped] == ["empty_path", "missing_map"]
    assert pack.manifest["id"] == RECORDS[options]


def test_records_with_bad_lines_keep_their_id(records_file, out):
    unusable = [records.record(path=[[1, 2, 3]]), records.record(id="first", image="maps/0.png")]
    records.write(records_file, records_file.read_text() + records.lines(unusable))
    pack = built(records_file, out, "--image-size", SIZE, "--skip-bad")
    assert [line["reason"] for line in pack.skipped].count("bad_input") == 2
    assert pack.manifest["id"] == "45e573d91a0c67f091988e9a30bc472d"


def test_a_wordpiece_pack_keeps_its_id(records_file, tmp_path, out):
    vocab = records.write(tmp_path / "vocab.txt", PIECES.replace(" ", "\n"))
    options = ["--image-size", SIZE, "--tokenizer", "wordpiece", "--vocab", vocab, "--max-len", 8]
    assert built(records_file, out, *options).manifest["id"] == "d4f4845a14694c883755e5a784919773"
