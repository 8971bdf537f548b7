"""The published corpora's formats, as a reader gives them."""

import math
import pickle

import networkx as nx
import networkx_scorer
import numpy as np
import pytest
from PIL import Image

import navpack
from support import corpora
from support.corpora import HOUSE, episode, house, r2r_entry, save, street_entry, streets

FIELDS = ["id", "instruction", "meta", "path", "path_world", "transform", "start_heading"]


def read(source, out, split="train", fields=(), **options):
    navpack.build(source, out, **options)
    (batch,) = navpack.Reader(out, split, fields=[*FIELDS, *fields])
    return navpack.Pack(out), batch


def facing(batch):
    """In rows and columns."""
    return np.cos(batch["start_heading"][0]), np.sin(batch["start_heading"][0])


def test_r2r_has_a_sample_for_each_instruction(tmp_path, out):
    entries = [r2r_entry(distance=8.5), r2r_entry(["b", "north"], path_id=7, instructions=["Up."])]
    pack, batch = read(house(tmp_path / "c", R2R_train=entries), out, fields=["path_nodes"])
    assert batch["id"] == ["1_0", "1_1", "1_2", "7_0"]
    assert batch["instruction"] == ["Go on.", "Walk east.", "Climb.", "Up."]
    assert batch["meta"][0] == {"scan": "house", "path_id": 1, "distance": 8.5}
    assert pack.nodes == ["a", "b", "c", "d", "e", "north", "alone"]
    assert batch["path_nodes"][2:].tolist() == [[0, 1, 2, 3, 4], [1, 5, -1, -1, -1]]
    assert batch["path_world"][0].tolist() == [list(HOUSE[name]) for name in "abcde"]
    floor = navpack.to_world(batch, batch["path"])
    assert floor[0] == pytest.approx(batch["path_world"][0, :, :2], abs=1e-5)
    assert facing(batch) == pytest.approx((0, 1), abs=1e-6)
    assert batch["path"][3, 1, 0] < batch["path"][3, 0, 0], "north is up"
    assert {"max_len": 512, "fit": "native", "connect": True}.items() <= pack.options.items()
    assert len(navpack.Reader(pack, tags="house", batch_size=1)) == 4


def test_options_that_are_given_beat_the_corpus_defaults(tmp_path, out):
    pack, _ = read(house(tmp_path / "c"), out, max_len=65, fit="pad", connect=False)
    assert {"max_len": 65, "fit": "pad", "connect": False}.items() <= pack.options.items()


def test_the_drawing_shows_the_graph_and_never_the_route(tmp_path, out):
    entries = [r2r_entry("abc"), r2r_entry(["a", "b", "north"], path_id=2)]
    _, batch = read(house(tmp_path / "c", R2R_train=entries), out, fields=["input_image"])
    assert np.array_equal(batch["input_image"][0], batch["input_image"][3])
    assert np.array_equal(batch["transform"][0], batch["transform"][3])

    reader = navpack.Reader(out, crop=navpack.Crop(0.1), image_size=2)
    spots = [(0, 0), (3, 0), (8, 0), (4, 1), (2, -2)]
    low, edge, high, bare, gone = reader.take([0] * 5, position=spots)["input_image"][:, 0, 0]
    assert low.max() < 200 and edge.max() < 200 and abs(high.astype(int) - low).max() > 20
    assert bare.min() > 240 and gone.min() > 240


def test_a_test_split_has_starts_and_no_answers(tmp_path, out):
    source = house(tmp_path / "c", R2R_train=[r2r_entry()], R2R_test=[r2r_entry("c")])
    _, batch = read(source, out, "test", ["path_nodes"])
    assert not batch["has_path"].any()
    assert batch["path_nodes"].tolist() == [[2]] * 3


def test_a_crop_along_the_route_cuts_nodes_and_points_alike(tmp_path, out):
    pack, _ = read(house(tmp_path / "c"), out)
    fields = ["path", "path_nodes", "path_world", "path_index", "transform"]
    reader, starts = navpack.Reader(pack, crop=navpack.Crop(9, "route"), fields=fields), set()
    for batch in (batch for _ in range(6) for batch in reader):
        for row, length in enumerate(batch["path_length"]):
            nodes = batch["path_nodes"][row, :length]
            assert nodes.tolist() == list(range(batch["path_index"][row], 5))
            assert np.array_equal(batch["path_world"][row, :length], pack.graph.positions[nodes])
            starts.add(nodes[0])
    assert len(starts) > 2


def test_reverie_and_rxr_have_their_own_ids(tmp_path, out):
    entry = r2r_entry(objId=5, id="1_5", instructions=list("wxyz"))
    with pytest.warns(UserWarning, match="no BBox/"):
        _, batch = read(house(tmp_path / "c", REVERIE_train=[entry]), out)
    assert batch["id"] == ["1_5_0", "1_5_1", "1_5_2", "1_5_3"]

    line = {"instruction_id": 26, "path_id": 1, "instruction": "बाएं मुड़ें", "language": "hi-IN"}
    line |= {"scan": "house", "path": ["a", "b"], "heading": 0, "split": "train"}
    save(tmp_path / "rxr/rxr_train_guide.jsonl.gz", corpora.lines([line]))
    _, batch = read(tmp_path / "rxr", tmp_path / "p", graphs=tmp_path / "c/connectivity")
    assert (batch["id"], batch["instruction"]) == (["26"], ["बाएं मुड़ें"])
    assert batch["meta"][0]["language"] == "hi-IN"


def test_one_file_is_a_source_and_packs_on_the_same_graphs_agree(tmp_path, out):
    source = house(tmp_path / "c")
    save(source / "connectivity/annex_connectivity.json.gz", corpora.viewpoints())
    whole, _ = read(source, out)
    generated = save(tmp_path / "speaker.json", [r2r_entry("dc")])
    part, batch = read(generated, tmp_path / "p", fields=["path_nodes"], graphs=source)
    assert part.nodes == whole.nodes and batch["path_nodes"][0].tolist() == [10, 9]


def test_vlnce_without_graphs_has_a_canvas_around_the_start(tmp_path, out):
    save(tmp_path / "c/train/train.json.gz", {"instruction_vocab": {}, "episodes": [episode()]})
    pack, batch = read(tmp_path / "c", out)
    assert batch["id"] == ["1"] and pack.nodes == []
    assert batch["path_world"][0].tolist() == episode()["reference_path"]
    assert batch["path"][0].tolist() == [[256, 256], [256, 224], [280, 224]]
    assert facing(batch) == pytest.approx((0, -1), abs=1e-6)
    with pytest.raises(navpack.UsageError, match="has no graph"):
        _ = pack.graph


def test_vlnce_and_r2r_draw_one_house_alike(tmp_path, out):
    source = house(tmp_path / "r2r", R2R_train=[r2r_entry(["b", "north"])])
    _, theirs = read(source, out, fields=["input_image"])
    north = episode(start_position=[2, 0, 0], reference_path=[[2, 0, 0], [2, 0, -3]])
    save(tmp_path / "c/train/train.json.gz", {"episodes": [north]})
    _, ours = read(tmp_path / "c", tmp_path / "p", fields=["input_image"], graphs=source)
    assert np.array_equal(ours["input_image"][0], theirs["input_image"][0])
    assert ours["path"][0] == pytest.approx(theirs["path"][0])


def test_streets_are_projected_to_metres(tmp_path, out):
    pack, batch = read(streets(tmp_path / "c", [street_entry()]), out)
    assert pack.nodes == ["a", "b", "c", "-d"]
    assert batch["path_world"][0, 2].tolist() == [-73.999, 40.701, 0]
    moves = np.diff(navpack.to_world(batch, batch["path"])[0], axis=0)
    expected = [[0, 111.2], [111.2 * math.cos(math.radians(40.7)), 0]]
    assert moves == pytest.approx(np.array(expected), abs=0.1)
    assert facing(batch) == pytest.approx((0, 1), abs=1e-6)


def test_ids_that_collide_are_told_apart(tmp_path, out):
    entries = [street_entry(key="id"), street_entry(), street_entry(key="id", number=2)]
    with pytest.warns(UserWarning, match="1 of map2seq's ids"):
        _, batch = read(streets(tmp_path / "c", entries), out)
    assert batch["id"] == ["map2seq-1", "1", "2"]


def test_a_users_own_map_takes_the_drawings_place(tmp_path, out):
    pixels = np.zeros((60, 120, 3), np.uint8)
    pixels[:30, :, 0] = 255
    save(tmp_path / "maps/bounds.json", {"house": [-2, 5, 10, -1]})
    Image.fromarray(pixels).save(tmp_path / "maps/house.png")
    read(house(tmp_path / "c"), out, maps=tmp_path / "maps")
    reader = navpack.Reader(out, crop=navpack.Crop(0.5), image_size=2)
    views = reader.take([0, 0], position=[(2, 3), (2, 0)])["input_image"]
    assert views[:, 0, 0].tolist() == [[255, 0, 0], [0, 0, 0]]


def test_moves_follow_the_links_direction_and_distances_do_not(tmp_path, out):
    graph = read(streets(tmp_path / "c", [street_entry()]), out)[0].graph
    assert graph.neighbors(0).tolist() == [1] and sorted(graph.neighbors(3)) == [0, 2]
    assert graph.distance([0, 3], [3, 0]).tolist() == [1, 1]
    assert graph.next_node([0, 3, 2], [3, 0, 2]).tolist() == [1, 0, 2]


def test_padding_and_islands_have_no_way(tmp_path, out):
    graph = pickle.loads(pickle.dumps(read(house(tmp_path / "c"), out)[0].graph))
    found = graph.distance([[4], [6], [-1]], [0, 3])
    assert np.array_equal(found, [[8.5, 2.5], [np.inf] * 2, [np.nan] * 2], equal_nan=True)
    assert graph.next_node([6, -1, 0], [0, 0, -1]).tolist() == [-1] * 3
    for bad, cause in (7, "no node 7"), (["a"], "indices into pack.nodes"), ([0, 1, 2], "paired"):
        with pytest.raises(navpack.UsageError, match=cause):
            graph.distance(bad, [0, 1])


@pytest.mark.parametrize("layout", ["r2r", "touchdown"])
def test_distances_and_moves_are_networkx_s(layout, tmp_path, out):
    split = corpora.generate(layout, tmp_path / "c")
    navpack.build(tmp_path / "c", out)
    pack, chance = navpack.Pack(out), np.random.default_rng(0)
    graphs = {graph for _, graph, _ in networkx_scorer.references(tmp_path / "c", split)}
    oracle = nx.compose_all(graphs)
    for start in chance.integers(len(pack.nodes), size=12):
        lengths = nx.single_source_dijkstra_path_length(oracle, pack.nodes[start])
        ends = chance.integers(len(pack.nodes), size=40)
        expected = np.array([lengths.get(pack.nodes[end], np.inf) for end in ends])
        assert pack.graph.distance(start, ends) == pytest.approx(expected)
        neighbors = {pack.nodes[node] for node in pack.graph.neighbors(start)}
        assert neighbors == set(oracle[pack.nodes[start]])
        for end, move in zip(ends, pack.graph.next_node(ends, start), strict=True):
            here, there = pack.nodes[end], pack.nodes[move]
            if here not in lengths or end == start:
                assert move == (start if end == start else -1)
            else:
                step = oracle[here][there].get("weight", 1)
                assert lengths[here] == pytest.approx(step + lengths[there])
