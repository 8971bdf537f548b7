"""--steps and --step-frames."""

import numpy as np
import pytest

from support.command import build, failed_build
from support.workspace import noise, step

STRAIGHT, CURVED = ((1, 1), (1.5, 1.5), (2, 2)), ((1, 1), (1, 2), (2, 2))


def flown(number, instruction="go", path=STRAIGHT, **changes):
    """A step whose values all tell its number."""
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
