"""Building from the published corpora: their layouts, shards, and what is refused."""

import json
import shutil

import pytest

from support import corpora
from support.command import dump, navpack, refusal, snapshot
from support.corpora import episode, house, lines, r2r_entry, save, street_entry, streets
from support.packs import Pack

pytestmark = pytest.mark.threaded


def built(source, out, *flags):
    navpack("build", source, out, *flags)
    return Pack(out).manifest["id"]


@pytest.mark.parametrize("layout", ["r2r", "touchdown", "vlnce"])
def test_shards_and_threads_change_no_byte(layout, tmp_path, out):
    source = tmp_path / "c"
    if layout == "vlnce":
        save(source / "train/train.json.gz", {"episodes": [episode(n) for n in range(30)]})
        dense = {str(n): {"locations": [[n, 0, 0]]} for n in range(30)}
        save(source / "train/train_gt.json.gz", dense)
    else:
        corpora.generate(layout, source)
    built(source, tmp_path / "whole", "--threads=1")
    for shard in range(3):
        navpack("build", source, out, f"--shard={shard}/3", "--threads=3")
    navpack("merge", out)
    assert snapshot(out) == snapshot(tmp_path / "whole")
    navpack("verify", out)


def test_shards_on_other_graphs_are_not_merged(tmp_path, out):
    source = house(tmp_path / "c", R2R_train=[r2r_entry(), r2r_entry(path_id=2)])
    navpack("build", source, out, "--shard=0/2")
    save(source / "connectivity/annex_connectivity.json", corpora.viewpoints())
    navpack("build", source, out, "--shard=1/2")
    assert "graph" in refusal("merge", out)


def test_a_damaged_graph_is_found(tmp_path, out):
    built(house(tmp_path / "c"), out)
    file = Pack(out).data / "graph.safetensors"
    file.write_bytes(file.read_bytes().replace(b"north", b"south"))
    assert "graph.safetensors" in navpack("verify", out, status=1).stdout
    predictions = save(tmp_path / "p.json", {})
    assert "graph.safetensors" in refusal("score", out, predictions, "--split=train")


@pytest.mark.parametrize("subfolder", ["tasks/R2R/data", "annotations"])
def test_r2r_is_found_as_its_projects_lay_it_out(subfolder, tmp_path, out):
    source = house(tmp_path / "c")
    expected = built(source, tmp_path / "plain")
    save(source / subfolder / "R2R_train.json.gz", (source / "R2R_train.json").read_bytes())
    save(source / subfolder / "train_vocab.txt", "go\n")
    (source / "R2R_train.json").unlink()
    assert built(source, out) == expected


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", ",extra\n\n").encode("utf-16"),
        lambda text: text.replace(",", " , ").rstrip(),
    ],
)
def test_a_street_graph_is_read_however_it_was_saved(resave, tmp_path, out):
    source = streets(tmp_path / "c", [street_entry()])
    expected = built(source, tmp_path / "plain")
    for file in list((source / "graph").iterdir()):
        save(file.with_suffix(".txt.gz"), resave(file.read_text()))
        file.unlink()
    assert built(source, out) == expected


@pytest.mark.parametrize(
    ("entry", "causes"),
    [
        (r2r_entry(["a", "zz"]), ['"zz" is not in the graph', "--graphs"]),
        (r2r_entry(["b", "gone"]), ['"gone"', "not included"]),
        (r2r_entry("ac"), ['jumps from "a" to "c"', "list every node"]),
        (r2r_entry(scan="barn"), ["add barn_connectivity.json"]),
        (r2r_entry(heading="east"), ['"heading"']),
        (r2r_entry(instructions=[]), ['"instructions" is empty']),
    ],
)
def test_a_bad_route_is_named_and_costs_only_itself(entry, causes, tmp_path, out):
    source = house(tmp_path / "c", R2R_train=[r2r_entry(path_id=5), entry])
    message = refusal("build", source, out)
    assert all(cause in message for cause in ["R2R_train.json", "the id 1", *causes]), message
    built(source, out, "--skip-bad")
    assert [sample["id"] for sample in dump(out)] == ["5_0", "5_1", "5_2"]


@pytest.mark.parametrize(
    ("name", "content", "causes"),
    [
        ("connectivity", None, ["R2R_train.json", "--graphs"]),
        ("connectivity/house_connectivity.json", "[{", ["house_connectivity.json"]),
        ("connectivity/house_connectivity.json", corpora.viewpoints()[1:], ["unobstructed"]),
        ("R2R_val_seen.json", json.dumps([r2r_entry()])[:-9], ["R2R_val_seen.json"]),
        ("REVERIE_train.json", [r2r_entry()], ["both the split"]),
        ("graph", None, ["train.json", "--graphs"]),
        ("graph/nodes.txt", "id,yaw,lat,lng\n", ["nodes.txt: line 1", "no header"]),
        ("graph/links.txt", "a,0,b\nb,0,zz\n", ["links.txt: line 2", '"zz" is not in nodes.txt']),
        ("data/train.json", lines([street_entry(["a", "-d"])]), ["the id 1", "jumps"]),
    ],
)
def test_a_bad_file_is_named(name, content, causes, tmp_path, out):
    source = tmp_path / "c"
    streets(source, [street_entry()]) if name.startswith(("graph", "data")) else house(source)
    shutil.rmtree(source / name) if content is None else save(source / name, content)
    message = refusal("build", source, out)
    assert all(cause in message for cause in causes), message


def test_a_dense_path_must_be_there_for_each_episode(tmp_path, out):
    save(tmp_path / "c/train/train.json.gz", {"episodes": [episode(4)]})
    save(tmp_path / "c/train/train_gt.json.gz", {"1": {"locations": [[0, 0, 0]]}})
    assert "the id 4: train_gt.json.gz lacks this episode" in refusal("build", tmp_path / "c", out)
