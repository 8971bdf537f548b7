"""navpack.score and RouteScores, by each corpus's rule."""

import math
import pickle

import networkx_scorer
import numpy as np
import pytest

import navpack
from navpack.metrics import RouteScores
from support import corpora
from support.corpora import episode, house, r2r_entry, save, street_entry, streets


def scores(source, out, predictions, **options):
    navpack.build(source, out, overwrite=True)
    return navpack.score(out, "train", predictions, **options)


@pytest.mark.parametrize("layout", ["r2r", "touchdown"])
def test_random_walks_score_as_with_networkx(layout, tmp_path, out):
    source = tmp_path / "c"
    split = corpora.generate(layout, source)
    navpack.build(source, out)
    for seed in range(3):
        walks = corpora.random_walks(source, split, seed)
        expected = networkx_scorer.score(source, split, walks)
        assert 0 < expected["success_rate"] < 1
        assert navpack.score(out, split, walks) == pytest.approx(expected, abs=1e-12)

    pooled, places = RouteScores(out, split), {n: i for i, n in enumerate(navpack.Pack(out).nodes)}
    for rank in range(7):
        for batch in navpack.Reader(out, split, fields=["id", "index"], rank=rank, world_size=7):
            paths = np.full((len(batch["id"]), 60), -1)
            for row, name in zip(paths, batch["id"], strict=True):
                row[: len(walks[name])] = [places[node] for node in walks[name]]
            pooled.update(paths if rank % 2 else [walks[name] for name in batch["id"]], batch)
    assert pickle.loads(pickle.dumps(pooled)).compute() == pytest.approx(expected, abs=1e-12)
    pooled.reset()
    assert pooled.compute() == {"samples": 0}


def test_r2r_s_success_is_under_three_metres(tmp_path, out):
    source = house(tmp_path / "c", R2R_train=[r2r_entry(["a", "b", "north"], instructions=["x"])])
    found = scores(source, out, {"1_0": ["a", "b"]})
    assert (found["nav_error"], found["success_rate"], found["oracle_success_rate"]) == (3, 0, 0)


def test_only_r2r_leaves_out_a_fourth_instruction(tmp_path, out):
    four, walks = {"instructions": list("wxyz")}, {f"1_{k}": ["a"] for k in range(4)}
    with pytest.warns(UserWarning, match="does not count: 1, first 1_3"):
        assert (
            scores(house(tmp_path / "c", R2R_train=[r2r_entry(**four)]), out, walks)["samples"] == 3
        )
    r4r = house(tmp_path / "d", R4R_train=[r2r_entry("abcba", first_path_id=3, **four)])
    found = scores(r4r, out, walks)
    assert (found["samples"], found["spl"]) == (4, 1)


def test_reverie_succeeds_where_the_object_is_seen(tmp_path, out):
    source = house(tmp_path / "c", REVERIE_train=[r2r_entry(objId=5, id="1_5")])
    for node, views in ("b", [3]), ("e", []):
        save(source / f"BBox/house_{node}.json", {node: {"5": {"visible_pos": views}}})
    predictions = [
        {"instr_id": f"1_5_{k}", "trajectory": [[node, 0, 0] for node in path], "predObjId": named}
        for k, (path, named) in enumerate([("ab", "5"), ("abcde", 5), ("a", None)])
    ]
    expected = {"samples": 3, "length": 3.5, "nav_error": 5, "success_rate": 1 / 3, "spl": 1 / 3}
    expected |= {"oracle_success_rate": 2 / 3, "rgs": 2 / 3, "rgspl": 2 / 3}
    assert scores(source, out, predictions) == pytest.approx(expected)


def test_vlnce_aligns_with_the_dense_path_and_claims_no_success(tmp_path, out):
    instruction = {"instruction_text": "Go.", "instruction_id": "77"}
    save(tmp_path / "c/train/train_guide.json.gz", {"episodes": [episode(instruction=instruction)]})
    walk = [[6, 0, 0], [6, 0, 0], [2, 3, 0]]
    steps = {1: [{"position": point, "heading": 0, "stop": False} for point in walk]}
    assert scores(tmp_path / "c", out, steps) == {"samples": 1, "length": 5}

    dense = {"1": {"locations": [[6, 0, 0], [5, 0, 0], [2, 0, 0]], "actions": [1, 1, 0]}}
    save(tmp_path / "c/train/train_guide_gt.json.gz", dense)
    expected = {"samples": 1, "length": 5, "ndtw": math.exp(-(0 + 1 + 3) / 9)}
    by_instruction = save(
        tmp_path / "p.jsonl", corpora.lines([{"instruction_id": 77, "path": walk}])
    )
    for predictions in steps, {"1": np.array(walk)}, by_instruction:
        assert scores(tmp_path / "c", out, predictions) == pytest.approx(expected)


def test_streets_take_a_swap_as_one_edit(tmp_path, out):
    source = streets(tmp_path / "c", [street_entry(["b", "c", "b", "c", "-d"])])
    walk = {"instances": {"1": {"agent_pano_path": ["b", "a", "b", "c"], "gold_pano_path": []}}}
    assert scores(source, out, walk)["sed"] == pytest.approx(1 - 2 / 5)
    source = streets(tmp_path / "d", [street_entry(["b", "c", "-d", "a", "b", "c"])])
    save(source / "graph/links.txt", "b,0,c\nc,0,-d\n-d,0,a\na,0,b\nc,0,a\na,0,-d\n-d,0,b\n")
    assert scores(source, out, {1: ["b", "c", "a", "-d", "b", "c"]})["sed"] == pytest.approx(5 / 6)


def test_any_other_pack_is_scored_within_a_radius(tmp_path, out):
    record = {"id": "r", "instruction": "go", "path": [[0, 0], [30, 40]], "bounds": [0, 99, 99, 0]}
    source, walk = save(tmp_path / "train.jsonl", record), [[0, 0], [30, 0], [30, 36]]
    coverage, ndtw = (1 + math.exp(-4 / 5)) / 2, math.exp(-(30 + 4) / (5 * 2))
    expected = {"samples": 1, "length": 66, "nav_error": 4, "success_rate": 1, "spl": 50 / 66}
    expected |= {"oracle_success_rate": 1, "ndtw": ndtw, "sdtw": ndtw}
    expected["cls"] = coverage * coverage * 50 / 66
    assert scores(source, out, {"r": walk}, radius=5) == pytest.approx(expected)

    pooled = RouteScores(out, "train", radius=5)
    pooled.update(np.array([[*walk, [np.nan, np.nan]]]), next(iter(navpack.Reader(out))))
    assert pooled.compute() == pytest.approx(expected)
    with pytest.raises(navpack.UsageError, match="needs a radius"):
        navpack.score(out, "train", {"r": walk})
    with pytest.raises(navpack.Error, match="the id r: it starts 30 away"):
        navpack.score(out, "train", {"r": walk[1:]}, radius=5)


def test_a_batch_of_another_split_is_refused(tmp_path, out):
    source = house(tmp_path / "c", R2R_train=[r2r_entry()], R2R_val_seen=[r2r_entry(path_id=2)])
    navpack.build(source, out)
    (batch,) = navpack.Reader(out, "train")
    with pytest.raises(navpack.UsageError, match=r"is 1_0, but that of .val_seen. is 2_0"):
        RouteScores(out, "val_seen").update([["a"]] * 3, batch)


@pytest.mark.filterwarnings("ignore:.*tokens in dev are unknown")
def test_touchdown_gives_the_official_figures(public_data, out):
    navpack.build(public_data / "touchdown/native", out)
    pack, routes = navpack.Pack(out), {}
    assert (pack.splits["dev"], len(pack.nodes)) == (800, 29_641)
    for batch in navpack.Reader(pack, "dev", fields=["id", "path_nodes"]):
        for name, row in zip(batch["id"], batch["path_nodes"], strict=True):
            routes[name] = [pack.nodes[node] for node in row[row >= 0]]
    still = navpack.score(pack, "dev", {name: route[:1] for name, route in routes.items()})
    official = {"success_rate": 0.005, "nav_error": 23.06875, "sed": 0.000747, "ndtw": 0.002175}
    assert (official | {"cls": 0.040529}).items() <= {
        k: round(v, 6) for k, v in still.items()
    }.items()
    perfect = navpack.score(pack, "dev", routes)
    assert [perfect[name] for name in official] == [1, 0, 1, 1]


def test_partial_scoring_says_how_many_of_how_many(tmp_path, out):
    source, walks = house(tmp_path / "c"), {"1_0": list("abcde"), "1_2": ["a"]}
    with pytest.raises(navpack.Error, match="--partial"):
        scores(source, out, walks)
    found = navpack.score(out, "train", walks, partial=True)
    assert (found["samples"], found["total_samples"], found["success_rate"]) == (2, 3, 0.5)
    with pytest.raises(navpack.Error, match="check the split"):
        navpack.score(out, "train", {"7_0": ["a"]}, partial=True)


def test_duet_s_rule(tmp_path, out):
    """The route is 10 m long, and its ends are 4 m apart. Each expected value is by hand."""
    entry = r2r_entry(["a", "b", "north", "b", "c"], instructions=list("wxyz"))
    walks = {"1_3": [["a"], ["b", "b"], [], ["e"], ["c"]]}
    with pytest.warns(UserWarning, match=r"without a prediction.*3, first 1_0"):
        found = scores(house(tmp_path / "c", R2R_train=[entry]), out, walks, scorer="duet")
    length, coverage = 2 + 6.5 + 4.5, (4 + math.exp(-1)) / 5
    ndtw = math.exp(-(3 + 4.5) / 15)
    assert found == pytest.approx(
        {"samples": 1, "total_samples": 4, "length": length, "steps": 4, "action_steps": 4}
        | {"nav_error": 0, "oracle_error": 0, "success_rate": 1, "oracle_success_rate": 1}
        | {"spl": 10 / length, "ndtw": ndtw, "sdtw": ndtw}
        | {"cls": coverage * coverage * 10 / length}
    )
    pooled = RouteScores(out, "train", scorer="duet")
    pooled.update([walks["1_3"]], {"index": [3]})
    del found["total_samples"]
    assert pickle.loads(pickle.dumps(pooled)).compute() == found
    with pytest.raises(navpack.Error, match=r"1_0.*no path leads"):
        navpack.score(out, "train", {"1_0": ["a", "alone"]}, scorer="duet")
    with pytest.raises(navpack.UsageError, match='"official" or "duet"'):
        navpack.score(out, "train", walks, scorer="hamt")
    with pytest.raises(navpack.UsageError, match="is for R2R"):
        scores(streets(tmp_path / "s", [street_entry()]), out, {"1": ["a"]}, scorer="duet")
