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


@pytest.mark.parametrize("options", [{}, {"augment": ["rotate", "flip"]}, {"image_size": 32}])
def test_a_miss_of_one_metre_measures_one_metre(pack, options):
    stops, metre = StopDistance(), 100 * options.get("image_size", 64) / 512
    for batch in navpack.Reader(pack, **options):
        stops.update(batch["goal_position"] + np.array([0.6, 0.8]) * metre, batch)
    assert stops.compute() == pytest.approx({"stop_distance": 1, "success_rate": 0})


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
