import collections
import datetime
import fractions
import json
import pickle
import random

import numpy as np
import pytest

from support import model
from support.command import build, failed_build
from support.workspace import noise, step

PROTOCOLS = range(6)
NUMERIC = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


class DroneState:
    """A class that navpack has never heard of."""

    def __init__(self, image):
        self.state = np.arange(16.0)
        self.image = image


class Calls:
    """Pickles as a call of `function`, which Python's own unpickler would run."""

    def __init__(self, function, *arguments):
        self.reduced = (function, arguments)

    def __reduce__(self):
        return self.reduced


def rollout(env):
    """Two segments of three episode steps, which share objects through the pickle's memo."""
    steps = []
    for segment, text in enumerate(["Go \\ to\nthe 'café' 😀", "stop " * 60]):
        path = noise((env, segment), 5, 2) / 50
        for i in range(3):
            state = DroneState(noise(i, 12, 16, 3) if i else None)
            steps.append(step(env, text, path, seg_idx=segment, state=state, done=i == 2))
    return steps


def add_every_protocol(workspace, make_steps):
    for protocol in PROTOCOLS:
        steps = make_steps(protocol)
        workspace.add(protocol, steps, encoded=pickle.dumps(steps, protocol))


def test_every_protocol_gives_the_same_samples(workspace, out):
    add_every_protocol(workspace, rollout)
    model.assert_matches(build(workspace, out), workspace)


def with_numpy_package(data, name):
    """Renames NumPy's modules as another version has them, and drops the optional FRAME opcode."""
    if data[0] == pickle.PROTO[0] and data[2:3] == pickle.FRAME:
        data = data[:2] + data[11:]
    for package in (b"numpy.core", b"numpy._core"):
        for module in (b".multiarray", b".numeric"):
            old, new = package + module, name + module
            data = data.replace(b"c" + old + b"\n", b"c" + new + b"\n")
            data = data.replace(bytes([0x8C, len(old)]) + old, bytes([0x8C, len(new)]) + new)
    return data


@pytest.mark.parametrize("name", [b"numpy.core", b"numpy._core"])
def test_numpy_1_and_2_module_names(workspace, out, name):
    for protocol in PROTOCOLS:
        steps = [step(protocol, seg_idx=np.int64(3))]
        encoded = with_numpy_package(pickle.dumps(steps, protocol), name)
        assert name + b".multiarray" in encoded
        workspace.add(protocol, steps, encoded=encoded)
    model.assert_matches(build(workspace, out), workspace)


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("layout", "CF")
def test_paths_of_every_numeric_type(workspace, out, byte_order, layout):
    def steps(env):
        points = np.array([[1.29, 2.57], [3.3, 0.58], [4.9, 100.1]])
        signed = {"u": points, "i": points * (1, -1), "f": points * (1, -1)}
        paths = {code: signed[code[0]].astype(byte_order + code, order=layout) for code in NUMERIC}
        return [step(env, code, path) for code, path in paths.items()]

    add_every_protocol(workspace, steps)
    model.assert_matches(build(workspace, out), workspace)


def test_paths_that_are_views_or_plain_lists(workspace, out):
    def steps(env):
        wide = noise(env, 6, 4) / 50
        paths = [wide[::2, 1:3], wide[::-1, :2], wide[:2].T, wide[:, :2].tolist(), [(1, 2), (3, 4)]]
        return [{**step(env, f"path {i}"), "seg_path": path} for i, path in enumerate(paths)]

    add_every_protocol(workspace, steps)
    model.assert_matches(build(workspace, out), workspace)


def test_numpy_scalars_count_as_numbers(workspace, out):
    def steps(env):
        numbers = {"env_id": np.int64(env), "set_idx": np.uint8(200), "seg_idx": np.int16(-3)}
        return [step(env, **numbers, start_idx=2**40, end_idx=np.uint32(2**31))]

    add_every_protocol(workspace, steps)
    model.assert_matches(build(workspace, out), workspace)


def test_values_of_any_other_kind_are_passed_over(workspace, out):
    def steps(env):
        loop = []
        loop.append((loop,))
        others = [
            *(loop, {1, 2}, frozenset("a"), b"", b"\xff" * 300, bytearray(b"ab"), 1j, -(10**700)),
            *(float("nan"), (), (1,), (1, 2, 3, 4), {(1, 2): None}, range(3), len, "\ud800"),
            *(collections.OrderedDict(a=1), collections.deque([1]), collections.defaultdict(list)),
            *(datetime.date(2019, 1, 1), fractions.Fraction(1, 3), [str(i) for i in range(1200)]),
            *(np.array([None, "a"]), np.array(["ab"]), np.zeros(2, "i4,f8"), np.zeros((0, 3))),
            *(np.array(1.5), np.ones(2, complex), np.ones(2, np.longdouble), np.bool_(True)),
            *(np.datetime64("2019"), np.str_("a"), np.zeros((2, 3, 4)).transpose(1, 0, 2)),
        ]
        return [step(env, others=others, frame=DroneState(noise(0, 96, 128, 3)))]

    add_every_protocol(workspace, steps)
    model.assert_matches(build(workspace, out), workspace)


def test_the_metadata_nesting_and_lists_of_segments(workspace, out):
    def nested(flat):
        outer = ("instruction", "state")
        inner = {key: value for key, value in flat.items() if key not in outer}
        return {**{key: flat[key] for key in outer}, "metadata": inner}

    shapes = [
        lambda steps: [nested(one) for one in steps],
        lambda steps: [steps[:3], [], steps[3:]],
        lambda steps: [[nested(one) for one in part] for part in (steps[:3], steps[3:])],
    ]
    for env, shape in enumerate(shapes):
        workspace.add(env, rollout(env), encoded=pickle.dumps(shape(rollout(env))))
    model.assert_matches(build(workspace, out), workspace)


def test_a_rollout_may_be_json(workspace, out):
    steps = [{**one, "state": None} for one in rollout(1)]
    workspace.add(1, steps)
    file = workspace.rollout_file(1)
    file.unlink()
    file.with_suffix(".json").write_text(json.dumps(steps, default=np.ndarray.tolist))
    model.assert_matches(build(workspace, out), workspace)


def test_a_pickle_that_would_create_a_file_creates_none(workspace, out, tmp_path):
    marker = tmp_path / "created"
    add_every_protocol(workspace, lambda env: [step(env, state=Calls(open, str(marker), "w"))])
    model.assert_matches(build(workspace, out), workspace)
    assert not marker.exists()

    pickle.loads(workspace.rollout_file(0).read_bytes())[0]["state"].close()
    assert marker.exists()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_pickle_cut_anywhere_is_refused(workspace, out, protocol):
    whole = pickle.dumps([step(0)], protocol)
    workspace.add(0, encoded=whole)
    cuts = range(1, len(whole))
    workspace.annotate("train", *cuts)
    for cut in cuts:
        workspace.rollout_file(cut).write_bytes(whole[:cut])
        workspace.map_file(cut).hardlink_to(workspace.map_file(0))
    pack = build(workspace, out, skip_bad=True)
    assert pack.column("id") == ["0-0"]
    assert [line["reason"] for line in pack.skipped] == ["bad_input"] * len(cuts)
    assert not any("env_id" in line["detail"] for line in pack.skipped)


def test_a_garbled_pickle_is_read_or_listed_and_never_crashes(workspace, out):
    chance = random.Random(5)
    workspace.add(0)
    envs = range(1, 600)
    workspace.annotate("train", *envs)
    for env in envs:
        data = bytearray(pickle.dumps([step(env, state=DroneState(None))], env % 6))
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        workspace.rollout_file(env).write_bytes(data)
        workspace.map_file(env).hardlink_to(workspace.map_file(0))
    pack = build(workspace, out, skip_bad=True)
    assert len(pack.skipped) > 100
    assert pack.splits["train"] + len(pack.skipped) == 1 + len(envs)


BAD_FILES = {
    "cut": pickle.dumps([step(41)])[:-30],
    "not a pickle": b"\x89PNG\r\n",
    "later protocol": b"\x80\x09].",
    "empty stack": b"\x80\x03a.",
    "no mark": b"\x80\x03]e.",
    "unknown memo entry": b"\x80\x03h\x05.",
    "huge length": b"\x80\x04\x8e" + b"\xff" * 8 + b".",
    "deep nesting": b"\x80\x03" + b"]" * 100_000 + b"a" * 99_999 + b".",
    "list inside itself": b"\x80\x03]q\x00h\x00a.",
    "no list": pickle.dumps(7),
    "no steps": pickle.dumps([1, 2]),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_pickle_is_an_error_that_names_it(workspace, out, case):
    workspace.add(41, encoded=BAD_FILES[case])
    assert "supervised_train_data_env_41" in failed_build(workspace, out)
