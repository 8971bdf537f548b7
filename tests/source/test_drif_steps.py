"""--steps and --step-frames."""

import numpy as np
import pytest

from support.command import build, failed_build, navpack
from support.workspace import noise, step

STRAIGHT, CURVED = ((1, 1), (1.5, 1.5), (2, 2)), ((1, 1), (1, 2), (2, 2))


def flown(number, instruction="go", path=STRAIGHT, **changes):
    """A step whose values are all derived from its number."""
    values = {
        "state": {"state": np.full(3, float(number)), "image": noise(number, 2, 4, 3)},
        "action": np.full(4, number, np.float32),
        "ref_action": np.full(4, -number, np.float32),
        "reward": number / 2,
        "done": False,
    }
    return step(0, instruction, path, **values | changes)


def cells(workspace, out, rollout, **options):
    workspace.add(0, rollout)
    return list(build(workspace, out, **options).cells("train"))


def test_a_state_is_paired_with_the_action_after_it(workspace, out):
    (found,) = cells(workspace, out, [flown(1), flown(2), flown(3, done=True)], steps=True)
    assert found["obs/state"].tolist() == [[1] * 3, [2] * 3]
    assert found["next_obs/state"].tolist() == [[3] * 3]
    assert found["actions"].tolist() == [[2] * 4, [3] * 4]
    assert found["ref_actions"].tolist() == [[-2] * 4, [-3] * 4]
    assert found["actions"].dtype == np.float32
    assert (found["rewards"].tolist(), found["dones"].tolist()) == ([1, 1.5], [False, True])
    assert "obs/image" not in found


def test_frames_are_paired_as_states_are(workspace, out):
    (found,) = cells(workspace, out, [flown(1), flown(2)], step_frames=True)
    np.testing.assert_array_equal(found["obs/image"], [noise(1, 2, 4, 3)])
    np.testing.assert_array_equal(found["next_obs/image"], [noise(2, 2, 4, 3)])


def test_a_segment_of_one_step_stays_with_none(workspace, out):
    found = cells(workspace, out, [flown(1, "stop"), flown(2), flown(3)], steps=True)
    assert [cell["step_length"] for cell in found] == [0, 1]
    assert found[1]["obs/state"].tolist() == [[2] * 3]


def test_no_pair_spans_two_flights_of_a_segment(workspace, out):
    steps = [flown(1), flown(2, done=True), flown(3), flown(4), flown(5, "turn"), flown(6)]
    found = cells(workspace, out, steps, steps=True)[0]
    assert found["obs/state"][:, 0].tolist() == [1, 3]
    assert found["next_obs/state"][:, 0].tolist() == [2, 4]


@pytest.mark.parametrize(
    "steps, tags", [(True, [b"straight\0", b"curved\0", b"straight\0"]), (False, [b""] * 3)]
)
def test_only_demonstrations_are_tagged_by_shape(workspace, out, steps, tags):
    rollout = [flown(1), flown(2, path=CURVED), flown(3, path=[(1, 1)])]
    assert [c["tags"].tobytes() for c in cells(workspace, out, rollout, steps=steps)] == tags


@pytest.mark.parametrize(
    "change, message",
    [
        ({"action": np.zeros(5, np.float32)}, 'step 2: "action": its type or shape'),
        ({"reward": None}, 'step 2: "reward": it has no value'),
        ({"state": np.zeros(3)}, 'step 2: "state": it has no image'),
    ],
)
def test_a_bad_step_is_named(workspace, out, change, message):
    workspace.add(0, [flown(1), flown(2, **change)])
    error = failed_build(workspace, out, step_frames=True)
    assert message in error and workspace.rollout_file(0).name in error


STOP = np.array([0, 0, 0, 1], np.int64)


def segment(name, *actions):
    return [flown(number, name, action=action) for number, action in enumerate(actions)]


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "int8", "uint32", "bool"])
def test_the_integer_stop_action_is_widened_as_numpy_would(workspace, out, dtype):
    move = np.array([1.5, 0, 1, 0]).astype(dtype)
    rollout = segment("only stop", STOP) + segment("a", move, move, STOP) + segment("b", move, move)
    found = [cell["actions"] for cell in cells(workspace, out, rollout, steps=True)]
    assert [rows.tolist() for rows in found] == [[], [move.tolist(), [0, 0, 0, 1]], [move.tolist()]]
    assert {rows.dtype for rows in found} == {np.promote_types(dtype, STOP.dtype)}


def test_a_state_and_the_next_are_widened_together(workspace, out):
    states = [np.full(3, 1, np.float32), np.full(3, 2, np.float32), np.full(3, 0.1)]
    rollout = [flown(n, "a", state=states[n // 2]) for n in range(3)]
    rollout += [flown(n, "b", state=state) for n, state in enumerate(states)]
    first, second = cells(workspace, out, rollout, steps=True)
    assert first["obs/state"].dtype == second["next_obs/state"].dtype == np.float64
    assert second["next_obs/state"][:, 0].tolist() == [2, 0.1]
    navpack("verify", out)


@pytest.mark.parametrize("apart", [False, True], ids=["one segment", "two"])
def test_an_integer_that_a_float_cannot_hold_is_not_widened(workspace, out, apart):
    huge, move = np.full(4, 2**53 + 1), np.zeros(4)
    workspace.add(0, segment("a", huge, huge) + segment("b" if apart else "a", move, move))
    assert "action" in failed_build(workspace, out, steps=True)


@pytest.mark.parametrize("odd", range(4))
def test_one_odd_segment_costs_one_sample_wherever_it_is(workspace, out, odd):
    segments = [segment(f"s{n}", *[np.zeros(5 if n == odd else 4)] * 2) for n in range(4)]
    workspace.add(0, segments[0] + segments[1])
    workspace.add(1, [step | {"env_id": 1} for step in segments[2] + segments[3]])
    assert "--skip-bad" in failed_build(workspace, out, steps=True)
    pack = build(workspace, out, steps=True, skip_bad=True)
    kept = [cell["instruction"].tobytes().decode() for cell in pack.cells("train")]
    assert kept == [f"s{n}" for n in range(4) if n != odd]
    assert [line["reason"] for line in pack.skipped] == ["bad_input"]
