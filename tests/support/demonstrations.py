"""Episodes of random steps, and a NumPy model of their windows."""

import numpy as np

from support.workspace import noise


def episode(number, length):
    """Its `next_obs/state` follows `obs/state`, except in episode 1."""
    states = noise((number, "state"), length + 1, 3) / 8
    frames = noise((number, "image"), length + 1, 2, 2, 3)
    return {
        "obs/state": states[:-1],
        "obs/image": frames[:-1],
        "next_obs/state": states[1:] + (number == 1),
        "next_obs/image": frames[1:],
        "actions": noise((number, "actions"), length, 2).astype(np.float32) - 100,
        "dones": np.arange(length) == length - 1,
    }


def flat(batch, prefix=""):
    """A nested batch by the names that its fields have in a pack."""
    found = {}
    for name, value in batch.items():
        nested = isinstance(value, dict)
        found |= flat(value, f"{prefix}{name}/") if nested else {prefix + name: value}
    return found


def windows(steps, seq_length, frame_stack, pad_seq_length, pad_frame_stack):
    length = len(steps["actions"])
    end = length if pad_seq_length else length - seq_length + 1
    for own in range(0 if pad_frame_stack else frame_stack - 1, end):
        rows = np.arange(own - frame_stack + 1, own + seq_length)
        real = rows.clip(0, length - 1)
        item = {name: array[real] for name, array in steps.items()}
        for name in steps:
            if name.startswith("next_obs/"):
                item[name.replace("next", "goal")] = steps[name][end - 1]
        yield item | {"pad_mask": (rows == real)[:, None], "first_step": rows[0]}


def assert_same(found, wanted, name=""):
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), name
    np.testing.assert_array_equal(found, wanted, name)


def assert_episodes(reader, episodes):
    """`reader` gives these episodes in order, padded with zeros."""
    rows = [(flat(batch), row) for batch in reader for row in range(len(batch["index"]))]
    for (batch, row), steps in zip(rows, episodes, strict=True):
        length = batch["step_length"][row]
        for name, array in steps.items():
            assert batch[name].shape[1] == batch["step_length"].max()
            assert_same(batch[name][row, :length], array, name)
            assert not batch[name][row, length:].any()
