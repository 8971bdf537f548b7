"""navpack.metrics, on counts small enough to do by hand."""

import math

import numpy as np
import pytest

import navpack
from navpack.metrics import PatchScores, PixelScores, StopDistance

COUNTED = {"valid": np.array([True, False, True]), "has_path": np.array([True, True, False])}


def grids(count, side, *places):
    grid = np.zeros((count, side, side), np.uint8)
    for row, column in places:
        grid[:, row, column] = 1
    return grid


@pytest.mark.parametrize(
    ("kind", "key"), [(PixelScores, "path_state"), (PatchScores, "path_patches")]
)
def test_scores_pool_the_samples_that_count(kind, key):
    scores = kind()
    scores.update(
        0.6 * grids(3, 4, (0, 0), (3, 3)), {key: grids(3, 4, (0, 0), (0, 1), (0, 2))} | COUNTED
    )
    assert scores.compute() == {"precision": 1 / 2, "recall": 1 / 3, "f1": 2 / 5}
    scores.update(grids(1, 4, (1, 1))[:, None], {key: grids(1, 4, (1, 1))})
    assert scores.compute() == {"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7}
    scores.reset()
    assert scores.compute() == {"precision": 0, "recall": 0, "f1": 0}


def test_a_predicted_patch_stands_for_its_pixels():
    scores = PixelScores(threshold=0)
    logits = 0.2 * grids(1, 2, (0, 1)) - 0.1
    scores.update(logits, {"path_state": grids(1, 4, (1, 2), (2, 1))})
    assert scores.compute() == {"precision": 1 / 4, "recall": 1 / 2, "f1": 2 / 6}


def test_stop_distance_is_in_the_units_of_the_corpus():
    stops = StopDistance(radius=5)
    assert math.isnan(stops.compute()["stop_distance"])
    batch = {"goal_position": np.full((3, 2), 10), "transform": np.tile([0, 2, 7, 4, 0, 1], (3, 1))}
    stops.update([[16, 26], [0, 0], [0, 0]], batch | COUNTED)
    stops.update([[10, 10], [24, 10], [10, 58]], batch)
    assert stops.compute() == {"stop_distance": (5 + 0 + 7 + 12) / 4, "success_rate": 1 / 2}


VIEWS = [
    {},
    {"augment": ["rotate", "flip"]},
    {"image_size": 32},
    {"crop": navpack.Crop(9, spin=40)},
]


@pytest.mark.parametrize("options", VIEWS)
def test_a_miss_of_one_metre_measures_one_metre(pack, options):
    stops = StopDistance()
    for batch in navpack.Reader(pack, fields=["path", "transform"], **options):
        goals = batch["path"][np.arange(len(batch["path"])), batch["path_length"] - 1]
        metre = np.hypot(*batch["transform"][:, :2].T)[:, None]
        stops.update(goals + np.array([0.6, 0.8]) * metre, batch)
    assert stops.compute() == pytest.approx({"stop_distance": 1, "success_rate": 0}, abs=1e-5)


@pytest.fixture
def city(out):
    """Routes on a canvas with 10 units in a pixel, and a stop near each goal."""
    random = np.random.default_rng(3)
    routes = random.uniform(-600, 5000, (200, 2, 2))
    rows = [{"instruction": "go", "path": r, "bounds": [0, 0, 5120, 5120]} for r in routes.tolist()]
    navpack.build(rows, out, batch_size=200)
    return routes, routes[:, 1] + random.normal(0, 5, (200, 2))


def test_stop_distance_agrees_with_score(city, out):
    routes, ends = city
    misses, stops = np.linalg.norm(ends - routes[:, 1], axis=1), StopDistance(radius=5)
    (batch,) = navpack.Reader(out, fields=["path", "transform"])
    stops.update(ends[:, ::-1] / 10, batch)
    expected = {"stop_distance": misses.mean(), "success_rate": (misses <= 5).mean()}
    assert stops.compute() == pytest.approx(expected, rel=1e-4)
    walks = {str(n): [routes[n, 0], ends[n]] for n in range(len(ends))}
    assert navpack.score(out, "train", walks, radius=5)["success_rate"] == expected["success_rate"]


def test_without_the_path_the_goal_is_the_centre_of_its_pixel_and_a_close_call_warns(city, out):
    goals, stops = city[0][:, 1, ::-1] / 10, StopDistance(radius=5)
    with pytest.warns(UserWarning, match='add "path"'):
        stops.update(goals, next(iter(navpack.Reader(out))))
    centres = np.trunc(goals) + np.copysign(0.5, np.trunc(goals) + 0.1)
    expected = 10 * np.linalg.norm(goals - centres, axis=1).mean()
    assert stops.compute()["stop_distance"] == pytest.approx(expected)


def test_a_batch_in_which_nothing_counts_adds_nothing(pack):
    batch = next(iter(navpack.Reader(pack)))
    batch["valid"] = np.zeros_like(batch["valid"])
    pixels, stops = PixelScores(), StopDistance()
    pixels.update(batch["path_state"], batch)
    stops.update(batch["goal_position"], batch)
    assert pixels.compute()["f1"] == 0
    assert math.isnan(stops.compute()["success_rate"])


def test_mistakes_are_explained(pack):
    batch = next(iter(navpack.Reader(pack)))
    for metric, prediction, hint in (
        (PatchScores(), batch["path_state"], "patch_size"),
        (PixelScores(), batch["path_state"][1:], "shape"),
        (PixelScores(), batch["path_state"][:, :5, :5], "divides"),
        (StopDistance(), batch["goal_position"][0], "shape"),
    ):
        with pytest.raises(navpack.UsageError, match=hint):
            metric.update(prediction, batch)
