"""`static_shapes`, `path_headings`, `to_pixels`, and routes in `navpack.show`."""

import itertools
import json
import math

import numpy as np
import pytest

import navpack
from support import command
from support.corpora import house, r2r_entry
from support.records import record

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

POSES = [{"x": 100, "y": 100, "heading": 90}, {"x": 300, "y": 100, "heading": 180}, [300, 50]]


def shapes(batch):
    return {
        key: shapes(value) if isinstance(value, dict) else np.shape(value)
        for key, value in batch.items()
    }


@pytest.mark.parametrize("even_batches", [False, True])
@pytest.mark.parametrize(("world_size", "batch_size"), [(1, 3), (2, 2), (3, 9)])
def test_static_shapes_are_one_and_cover_the_split(out, world_size, batch_size, even_batches):
    rows = [
        record(instruction="go " * n, path=[[k, 9] for k in range(n)], steps={"x": np.ones(8 - n)})
        for n in range(1, 8)
    ]
    navpack.build(rows, out, image_size=16, max_len=12)
    options = {"world_size": world_size, "batch_size": batch_size, "even_batches": even_batches}
    fields = ["index", "token_ids", "command", "path", "path_headings", "path_state", "x"]
    batches = [
        batch
        for rank in range(world_size)
        for batch in navpack.Reader(
            out, fields=fields, static_shapes=True, shuffle=True, rank=rank, **options
        )
    ]
    assert all(shapes(batch) == shapes(batches[0]) for batch in batches)
    assert batches[0]["path"].shape == (batch_size, 7, 2)
    assert batches[0]["x"].shape == (batch_size, 7)
    assert sorted(itertools.chain(*(b["index"][b["valid"]] for b in batches))) == list(range(7))
    assert all((batch["path_length"] == batch["index"] + 1).all() for batch in batches)
    with pytest.raises(navpack.UsageError, match="static_shapes"):
        navpack.Reader(out, static_shapes=True, pad="longest")


def test_static_shapes_hold_for_nodes_and_features(tmp_path, out):
    entries = [r2r_entry("ab"), r2r_entry("abcd", path_id=2)]
    navpack.build(house(tmp_path / "c", R2R_train=entries), out, no_maps=True)
    rows = {("house", name): np.ones((36, 2)) for name in navpack.Pack(out).nodes}
    features = {"f": navpack.convert.features(rows, tmp_path / "table")}
    options = {"fields": "path_nodes", "features": features, "batch_size": 2}
    first, *others = navpack.Reader(out, static_shapes=True, **options)
    assert all(shapes(batch) == shapes(first) for batch in others)
    assert first["path_nodes"][0].tolist() == [0, 1, -1, -1]
    assert first["features"]["f"].sum((2, 3)).tolist() == [[72, 72, 0, 0]] * 2


def test_points_keep_their_headings(tmp_path, out):
    navpack.build([record(path=POSES), record(path=POSES, heading=0), record()], out)
    (batch,) = navpack.Reader(out, fields=["path_headings", "start_heading"])
    quarter = math.pi / 2
    expected = [[quarter, 0, np.nan]] * 2 + [[np.nan, np.nan, 0]]
    np.testing.assert_allclose(batch["path_headings"], expected, atol=1e-6)
    np.testing.assert_allclose(batch["start_heading"], [quarter, math.pi, np.nan], atol=1e-6)
    assert json.loads((out / "manifest.json").read_text())["version"] == 3
    assert ["path_headings" in line for line in command.dump(out)] == [True, True, False]
    summary = navpack.build([record(path=[{"x": 1, "y": 2, "heading": "N"}])], tmp_path / "named")
    assert any('points\' "heading" is ignored' in warning for warning in summary["warnings"])
    mixed = navpack.Reader(navpack.Mix([tmp_path / "named", out]), fields="path_headings")
    assert np.isnan(mixed.take([0, 1])["path_headings"][:, 0]).tolist() == [True, False]


def test_headings_turn_with_the_sample_and_turn_a_crop(out):
    navpack.build([record(path=POSES)] * 40, out, batch_size=40)
    fields = ["path", "path_headings", "start_heading"]
    (turned,) = navpack.Reader(out, fields=fields, augment=["rotate", "flip"])
    move, heading = turned["path"][:, 1] - turned["path"][:, 0], turned["path_headings"][:, 0]
    np.testing.assert_allclose(
        move / 200, np.stack([np.cos(heading), np.sin(heading)], 1), atol=0.01
    )

    crop = navpack.Crop(512, center="route", heading_up=True)
    (views,) = navpack.Reader(out, fields=fields, crop=crop)
    at_second = views["path_index"] == 1
    # At the second point it faces down the map, so the third lies behind it.
    assert at_second.any() and (views["path"][at_second, 1] == [306, 256]).all()
    np.testing.assert_allclose(views["path_headings"][at_second, 0], math.pi, atol=1e-6)


def test_a_step_field_keeps_the_name_path_headings(out):
    navpack.build([record(steps={"path_headings": np.array([7, 8, 9])})], out)
    assert navpack.Reader(out, fields="path_headings").take([0])["path_headings"].tolist() == [
        [7, 8, 9]
    ]


def test_to_pixels_undoes_to_world(out):
    path = [[10.5, 20], [60, 35]]
    navpack.build([record(path=path, bounds=[0, 50, 100, 0], heading=30)] * 4, out)
    options = {"crop": navpack.Crop(80, heading_up=True, spin=20), "augment": "flip"}
    (batch,) = navpack.Reader(out, fields=["path", "transform"], **options)
    np.testing.assert_allclose(navpack.to_pixels(batch, [path] * 4), batch["path"], atol=1e-3)
    with pytest.raises(navpack.UsageError, match=r"shape \(4, \.\.\., 2\)"):
        navpack.to_pixels(batch, path)


def test_show_takes_an_id_and_each_form_of_a_route(tmp_path, out):
    navpack.build(house(tmp_path / "c", R2R_train=[r2r_entry()]), out)
    plain = navpack.show(out, "train", "1_1")
    assert plain.png == navpack.show(out, "train", 1).png and plain.instruction == "Walk east."
    steps = [[name, 0, 0] for name in "abc"]
    forms = list("abc"), np.array(list("abc")), steps, {"trajectory": steps}
    assert len({navpack.show(out, "train", "1_1", form).png for form in forms} - {plain.png}) == 1
    with pytest.raises(navpack.UsageError, match='no sample of train has the id "1"'):
        navpack.show(out, "train", "1")
    with pytest.raises(navpack.Error, match='the node "z" is not in the graph'):
        navpack.show(out, "train", 0, ["a", "z"])

    batch = navpack.Reader(out).take([0])
    assert navpack.show(batch, 0, prediction=[[0, 0], [4, 2]]).png != navpack.show(batch, 0).png
    with pytest.raises(navpack.UsageError, match="takes a route as points"):
        navpack.show(batch, 0, prediction=list("abc"))


def test_each_samples_scores_come_as_columns(out):
    navpack.build([record(id="near"), record(id="far")], out)
    walks = {"far": [[4, 5]], "near": [[4, 5], [6, 7]]}
    scores = navpack.score(out, "train", walks, radius=1, per_sample=True)
    columns = scores.pop("per_sample")
    assert columns.pop("id") == ["near", "far"] and columns["success_rate"] == [1, 0]
    assert scores == {"samples": 2} | {name: np.mean(values) for name, values in columns.items()}
