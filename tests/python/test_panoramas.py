"""Scans, candidates and start_view, and mixes across graphs."""

import json
import math
import pickle

import make_routes
import numpy as np
import pytest

import navpack
from navpack.metrics import RouteScores
from support import panoramas
from support.corpora import episode, house, r2r_entry, save, street_entry, streets, viewpoints


def pack_of(source, **options):
    navpack.build(source, source.with_name(f"{source.name}-pack"), overwrite=True, **options)
    return navpack.Pack(source.with_name(f"{source.name}-pack"))


def test_candidates_follow_mattersims_rules(tmp_path):
    make_routes.make_r2r(tmp_path / "c", nodes=40, routes=2, scans=3)
    pack = pack_of(tmp_path / "c")
    graph, views = pack.graph, set()
    found = graph.candidates(np.arange(len(graph)))
    assert found["nodes"].shape[1] == max(len(graph.neighbors(n)) for n in range(len(graph)))
    for scan in graph.scans:
        for name, (_, neighbors) in panoramas.read_scan(tmp_path / "c/connectivity", scan).items():
            node, expected = graph.find(scan, name), panoramas.candidates(neighbors)
            names, *columns = zip(*expected, strict=True)
            padding = [0] * (found["nodes"].shape[1] - len(names))
            assert found["nodes"][node].tolist() == [*graph.find(scan, names), *[-1] * len(padding)]
            for key, column in zip(list(found)[1:], columns, strict=True):
                assert found[key][node] == pytest.approx([*column, *padding], abs=2e-6)
            views |= set(columns[0])
    assert {view // 12 for view in views} == {0, 1, 2}


def test_candidates_take_any_shape_and_padding(tmp_path):
    graph = pack_of(house(tmp_path / "c")).graph
    assert graph.candidates(1)["views"].tolist() == [12, 15, 21]
    found = graph.candidates([[-1, graph.find("house", "alone")]])
    assert found["nodes"].shape == (1, 2, 3) and (found["nodes"] == -1).all()
    assert graph.candidates([])["headings"].shape == (0, 3)
    with pytest.raises(navpack.UsageError, match="no node 7"):
        graph.candidates([7])


def test_other_corpora_have_no_panoramas(tmp_path):
    continuous = house(tmp_path / "ce", train={"episodes": [episode()]})
    for source in streets(tmp_path / "streets", [street_entry()]), continuous:
        pack = pack_of(source)
        with pytest.raises(navpack.UsageError, match="R2R's family"):
            pack.graph.candidates(0)
        with pytest.raises(navpack.UsageError, match="no field is named"):
            navpack.Reader(pack, fields="start_view")


@pytest.mark.parametrize("build", [{}, {"fit": "stretch"}, {"no_maps": True}])
@pytest.mark.filterwarnings("ignore:.*stretching")
def test_start_view_is_the_snapped_heading(tmp_path, build):
    degrees = [*range(-30, 361, 15), 390, 14.999, 15.001, 344.999, 359.9]
    headings = [math.radians(angle) for angle in degrees]
    entries = [r2r_entry(path_id=n, heading=h, instructions=["x"]) for n, h in enumerate(headings)]
    entries.append(r2r_entry(path_id=99, heading=None, instructions=["x"]))
    pack = pack_of(house(tmp_path / "c", R2R_train=entries), batch_size=64, **build)
    steps = [heading % math.tau / (math.pi / 6) for heading in headings]
    expected = [12 + (int(step) + (step % 1 >= 0.5)) % 12 for step in steps]
    assert "start_view" not in next(iter(navpack.Reader(pack)))
    for options in {}, {"augment": ["flip", "rotate"]}, {"crop": navpack.Crop(9, heading_up=True)}:
        (batch,) = navpack.Reader(pack, fields="start_view", **options)
        assert batch["start_view"].tolist() == [*expected, -1]


def second_graph(folder, shared=None):
    """It has the scan "annex", with the same ids as "house", and perhaps "house" too."""
    moved = [v | {"pose": [2 * x for x in v["pose"]]} for v in viewpoints()]
    save(folder / "connectivity/annex_connectivity.json", moved)
    entries = [r2r_entry("abc", scan="annex", path_id=7)]
    if shared:
        save(folder / "connectivity/house_connectivity.json", shared)
        entries.append(r2r_entry("dcb", path_id=8))
    save(folder / "R2R_train.json", entries)
    return folder


def test_ids_may_repeat_between_scans(tmp_path):
    graph = pack_of(second_graph(tmp_path / "c", viewpoints())).graph
    assert graph.scans == ["annex", "house"]
    assert graph.scan_of.tolist() == [0] * 7 + [1] * 7
    assert graph.find("house", "b") == 8
    assert graph.find(["house", "annex"], np.array(["c", "c"])).tolist() == [9, 2]
    for scan, name in ("house", "gone"), ("shed", "a"):
        with pytest.raises(navpack.UsageError, match=f"{name}.*{scan}"):
            graph.find(scan, name)
    with pytest.raises(navpack.UsageError, match="equally long"):
        graph.find(["house"] * 2, list("abc"))


@pytest.mark.parametrize("no_maps", [False, True])
def test_a_mix_counts_nodes_in_the_union_of_its_graphs(tmp_path, no_maps):
    first = pack_of(house(tmp_path / "a"), no_maps=no_maps)
    second = pack_of(second_graph(tmp_path / "b", viewpoints()), vocab=first.path, no_maps=no_maps)
    mix = pickle.loads(pickle.dumps(navpack.Mix([first, second, first])))
    graph = mix.graph
    assert graph.scans == ["house", "annex"] and mix.nodes == first.nodes * 2
    assert pickle.loads(pickle.dumps(graph)).scans == graph.scans
    assert graph.distance(graph.find("annex", "a"), graph.find("annex", "c")) == 8

    values = {(s, n): [graph.find(s, n)] for s in graph.scans for n in first.nodes}
    table = navpack.convert.features(values, tmp_path / "table")
    fields = ["path_nodes", "path_world", "index", "meta"]
    scores = RouteScores(mix, "train")
    for batch in navpack.Reader(mix, fields=fields, features={"f": table}, shuffle=True):
        nodes = batch["path_nodes"]
        assert np.array_equal(graph.positions[nodes][nodes >= 0], batch["path_world"][nodes >= 0])
        scans = [graph.scans[scan] for scan in graph.scan_of[nodes[:, 0]]]
        assert scans == [meta["scan"] for meta in batch["meta"]]
        assert np.array_equal(batch["features"]["f"][..., 0], np.maximum(nodes, 0))
        scores.update(nodes, batch)
    assert scores.compute()["ndtw"] == 1 and scores.compute()["samples"] == 12


@pytest.mark.parametrize("change", ["pose", "link", "id"])
def test_two_graphs_under_one_scan_name_cannot_be_mixed(tmp_path, change):
    other = json.loads(json.dumps(viewpoints()))
    if change == "pose":
        other[-1]["pose"][11] += 0.001
    elif change == "link":
        other[0]["unobstructed"][-1] = True
    else:
        other[-1]["image_id"] = "renamed"
    first = pack_of(house(tmp_path / "a"))
    second = pack_of(second_graph(tmp_path / "b", other), vocab=first.path)
    with pytest.raises(navpack.UsageError, match=r'b-pack.*a-pack.*scan name "house"'):
        navpack.Mix([first, second])
