"""NaN and infinity spoil nothing but their own place."""

import numpy as np
import pytest

import navpack
from navpack.metrics import PixelScores, StopDistance
from support.workspace import noise

pytestmark = pytest.mark.filterwarnings("ignore:.*NaN")

BAD = [np.nan, np.inf, -np.inf]
RULES = {
    "standard": lambda x, good: (x - np.nanmean(good, 0)) / (np.nanstd(good, 0) + 1e-3),
    "gaussian": lambda x, good: (x - np.nanmean(good, 0)) / np.nanstd(good, 0),
    "min_max": lambda x, good: (
        0.999999 * (2 * (x - np.nanmin(good, 0)) / (np.nanmax(good, 0) - np.nanmin(good, 0)) - 1)
    ),
}


def write(out, bad, first, dtype=np.float64):
    """Gives the states, and their rows with NaN for each value that is not finite."""
    states = noise(0, 6, 5, 3).astype(dtype)
    states[first, 0, 1] = states[5, 4, 2] = bad
    with navpack.Writer(out) as writer:
        for number, state in enumerate(states):
            writer.add(id=f"demo-{number}", steps={"obs/state": state})
    (warning,) = writer.summary["warnings"]
    assert '"obs/state"' in warning and f"first in sample {first} (demo-{first})" in warning
    return states, np.where(np.isfinite(states), states, np.nan).reshape(-1, 3).astype(np.float64)


@pytest.mark.parametrize("bad", BAD)
@pytest.mark.parametrize("first, dtype", [(0, np.float16), (3, np.float32), (0, np.float64)])
def test_statistics_are_those_of_the_finite_values(out, bad, first, dtype):
    _, good = write(out, bad, first, dtype)
    with pytest.warns(UserWarning, match=f'"obs/state" .* 2 of its values, .* sample {first} '):
        stats = navpack.Pack(out).stats()["obs/state"]
    for name, found in stats.items():
        np.testing.assert_allclose(found, getattr(np, f"nan{name}")(good, 0), rtol=1e-12)


@pytest.mark.parametrize("bad", BAD)
@pytest.mark.parametrize("rule", RULES)
def test_only_the_value_itself_is_not_finite_once_scaled(out, bad, rule):
    states, good = write(out, bad, 0)
    (batch,) = navpack.Reader(out, normalize={"obs": rule})
    np.testing.assert_allclose(batch["obs"]["state"], RULES[rule](states, good), atol=1e-12)


@pytest.mark.parametrize("rule", RULES)
def test_an_element_with_no_finite_value_is_not_scaled(out, rule):
    with navpack.Writer(out) as writer:
        writer.add(steps={"x": [np.nan, np.inf]})
        writer.add(split="dev", steps={"x": [3.0, -4.0]})
    assert np.isnan(list(navpack.Pack(out).stats()["x"].values())).all()
    (batch,) = navpack.Reader(out, "dev", normalize={"x": rule})
    assert batch["x"].tolist() == [[3, -4]]


@pytest.mark.parametrize("bad", BAD)
def test_a_stop_that_is_not_finite_fails_alone(bad):
    batch = {"goal_position": np.zeros((3, 2)), "transform": np.tile([1.0, 0, 0, 0, 1, 0], (3, 1))}
    stops = StopDistance(radius=2)
    with pytest.warns(UserWarning, match="counts as a failure"):
        stops.update([[3, 4], [0, bad], [0, 1]], batch)
    assert stops.compute() == {"stop_distance": 3, "success_rate": 1 / 3}


def test_nan_in_a_prediction_is_noticed():
    scores = PixelScores()
    with pytest.warns(UserWarning, match="counts as no path"):
        scores.update([[[np.nan, 1], [1, 1]]], {"path_state": np.ones((1, 2, 2), np.uint8)})
    assert scores.compute()["recall"] == 0.75
