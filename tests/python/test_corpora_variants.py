"""The published corpora's less common entries, and the files that come with them."""

import json
import math
import warnings

import pytest

import navpack
from support import command
from support.corpora import episode, house, lines, r2r_entry, save, street_entry, streets


def warnings_of(source, out, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        said = navpack.build(source, out, image_size=64, overwrite=True, **options)["warnings"]
    return " ".join(said)


def one_text(path, number, **keys):
    return r2r_entry(path, path_id=number, instructions=["Go."], **keys)


@pytest.mark.parametrize("shards", [0, 3])
def test_a_route_of_one_node_is_scored_unless_its_split_has_only_starts(shards, tmp_path, out):
    answered = [one_text("c", 1), one_text("ab", 2), one_text("a", 3)]
    source = house(tmp_path / "c", R2R_train=answered, R2R_test=[one_text("c", 4)])
    for shard in range(shards):
        command.navpack("build", source, out, f"--shard={shard}/{shards}")
    command.navpack(*(["merge", out] if shards else ["build", source, out]))
    found = navpack.score(out, "train", {"1_0": ["c"], "2_0": list("ab"), "3_0": list("abc")})
    expected = {"samples": 3, "nav_error": 4 / 3, "success_rate": 2 / 3, "spl": 2 / 3}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert not next(iter(navpack.Reader(out, "test")))["has_path"].any()


def test_a_read_limit_does_not_take_a_routes_answer(tmp_path, out):
    source = house(tmp_path / "c", R2R_train=[one_text("c", 1), one_text("ab", 2)])
    warnings_of(source, out, read_limit=1)
    assert navpack.score(out, "train", {"1_0": ["c"]})["success_rate"] == 1


def test_the_other_corpora_score_a_route_of_one_node(tmp_path, out):
    warnings_of(streets(tmp_path / "c", [street_entry("a")]), out)
    assert navpack.score(out, "train", {"1": ["a"]})["success_rate"] == 1
    save(tmp_path / "d/train/train.json", {"episodes": [episode(reference_path=[[6, 0, 0]])]})
    warnings_of(tmp_path / "d", out)
    assert navpack.score(out, "train", {"1": [[6, 0, 0]]})["samples"] == 1


def test_a_language_is_a_tag(tmp_path, out):
    languages = list(enumerate(["en-US", "hi-IN", None]))
    line = {"scan": "house", "path": ["a", "b"], "instruction": "Go."}
    source = house(tmp_path / "c")
    rows = [line | {"instruction_id": n, "language": tag} for n, tag in languages]
    rxr = save(source / "rxr_train_guide.jsonl", lines(rows))
    texts = [(n, {"instruction_text": "Go.", "language": tag}) for n, tag in languages]
    rows = [episode(n, instruction=text) for n, text in texts]
    for file in rxr, save(tmp_path / "train_guide.json", {"episodes": rows}):
        warnings_of(file, out)
        assert navpack.Pack(out).table()["tags"] == [
            ["house", "en-US"],
            ["house", "hi-IN"],
            ["house"],
        ]
        assert [batch["id"] for batch in navpack.Reader(out, tags="hi-IN")] == [["1"]]


def test_map2seq_s_own_download(tmp_path, out):
    route = {"pano_path": list("abc"), "osm_path": ["7", "8"], "initial_heading": 90}
    entry = {"route": route, "instructions": "Go.", "instructions_id": 12}
    graph = streets(tmp_path / "touchdown", [])
    for split in "train", "dev_unseen", "test_seen", "test_seen_200":
        save(tmp_path / f"c/splits/{split}.json", [entry])
    save(tmp_path / "c/osm/graph/nodes.txt", "7,40.7,-74\n8,40.701,-74\n")
    for options in {}, {"graphs": tmp_path / "c/osm"}:
        with pytest.raises(navpack.Error, match=r"--graphs.* Touchdown's"):
            navpack.build(tmp_path / "c", out, **options)
    warnings_of(tmp_path / "c", out, graphs=graph)
    table = navpack.Pack(out).table("test_seen_200")
    assert (table["id"], table["tags"], table["instruction"]) == (["12"], [["map2seq"]], ["Go."])
    assert table["meta"][0]["route"]["osm_path"] == ["7", "8"]
    assert next(iter(navpack.Reader(out)))["start_heading"] == pytest.approx([math.pi / 2])
    assert navpack.score(out, "dev_unseen", {"12": ["a"]})["nav_error"] == 2


@pytest.mark.parametrize(("kept", "warns"), [(7, False), (2, True)])
def test_links_that_are_cut_short_are_noticed(kept, warns, tmp_path, out):
    links = streets(tmp_path / "c", [street_entry()]) / "graph/links.txt"
    save(links, "".join(links.read_text().splitlines(True)[:kept]))
    assert ("no link from 2 of the 4 nodes" in warnings_of(tmp_path / "c", out)) == warns


NODES = ["a", "b", "c", "d", "e", "north", "alone"]


def objects_at(node):
    """The object 5 can be seen from "d" and "e"."""
    return {"5": {"visible_pos": [3] if node in "de" else []}, "6": {"visible_pos": [1]}}


def reverie(folder, number=5):
    return house(folder, REVERIE_train=[one_text("abcde", 1, objId=number, id="1_5")])


def with_boxes(source):
    for node in NODES:
        save(source / f"BBox/house_{node}.json", {node: objects_at(node)})
    return source


@pytest.mark.parametrize("name", ["BBoxes.json", "BBoxes.json.gz"])
def test_boxes_in_one_file_give_the_same_pack(name, tmp_path, out):
    assert not warnings_of(with_boxes(reverie(tmp_path / "c")), tmp_path / "folder")
    boxes = {f"house_{node}": objects_at(node) for node in ["gone", *reversed(NODES)]}
    save(reverie(tmp_path / "d") / name, boxes | {"barn_a": objects_at("d")})
    assert not warnings_of(tmp_path / "d", out)
    assert navpack.Pack(out).id == navpack.Pack(tmp_path / "folder").id
    walks = [{"1_5_0": list(path)} for path in ("abcd", "abc")]
    assert [navpack.score(out, "train", walk)["success_rate"] for walk in walks] == [1, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps({"house_e": objects_at("e")})[:-1], "cut short"),
        ({"barn_e": objects_at("e")}, "no key is a SCAN_VIEWPOINT"),
        ({"house_d": objects_at("d")}, "first house_e,"),
    ],
)
def test_faulty_boxes_get_a_warning(content, cause, tmp_path, out):
    save(reverie(tmp_path / "c") / "BBoxes.json", content)
    said = warnings_of(tmp_path / "c", out)
    assert "BBoxes.json" in said and cause in said


@pytest.mark.parametrize("node", ["d", "e"])
def test_a_missing_file_of_boxes_is_named(node, tmp_path, out):
    (with_boxes(reverie(tmp_path / "c")) / f"BBox/house_{node}.json").unlink()
    assert f"first house_{node}.json" in warnings_of(tmp_path / "c", out)


def test_an_object_that_nothing_sees_is_named(tmp_path, out):
    assert "first 9 in house" in warnings_of(with_boxes(reverie(tmp_path / "c", 9)), out)
