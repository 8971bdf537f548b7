"""Episodes, windows and statistics, against NumPy."""

import itertools

import numpy as np
import pytest
from fixtures.make_pack_v1_steps import EPISODES as VERSION_1_EPISODES

import navpack
from support.command import FIXTURES
from support.demonstrations import assert_episodes, assert_same, episode, flat, windows
from support.packs import Pack

EPISODES = [episode(number, length) for number, length in enumerate((7, 5, 0, 1, 2, 11, 3))]
BOTH = (True, False)


@pytest.fixture(scope="module")
def steps_pack(tmp_path_factory):
    out = tmp_path_factory.mktemp("steps") / "pack"
    with navpack.Writer(out, batch_size=3) as writer:
        for number, steps in enumerate(EPISODES):
            writer.add(instruction=f"task {number}", tags=["odd"] * (number % 2), steps=steps)
        writer.add(split="dev", instruction="rest", steps=episode(9, 4))
    return navpack.Pack(out)


def joined(name, episodes=EPISODES):
    return np.concatenate([steps[name] for steps in episodes]).astype(np.float64)


def places(batches):
    return [
        (int(index), int(step))
        for batch in batches
        for index, step, valid in zip(
            *map(batch.get, ("index", "first_step", "valid")), strict=True
        )
        if valid
    ]


def test_a_pack_of_version_1_stays_readable():
    pack = FIXTURES / "pack-v1-steps"
    assert_episodes(navpack.Reader(pack), VERSION_1_EPISODES)
    assert_episodes(navpack.Reader(pack, tags="odd"), VERSION_1_EPISODES[1::2])


@pytest.mark.parametrize("batch_size", [1, 3, 20])
def test_episodes_come_whole_and_padded(steps_pack, batch_size):
    assert_episodes(navpack.Reader(steps_pack, batch_size=batch_size), EPISODES)


def test_next_obs_is_stored_once_only_where_it_follows_obs(steps_pack):
    cells = list(Pack(steps_pack.path).cells("train"))
    assert [len(cell["next_obs/state"]) for cell in cells] == [1, 5, 0, 1, 1, 1, 1]
    assert [len(cell["next_obs/image"]) for cell in cells] == [1, 1, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("shape", list(itertools.product((1, 2, 6), (1, 3), BOTH, BOTH)))
def test_windows_are_the_models(steps_pack, shape):
    window = navpack.Window(*shape, next_obs=True, goal=True)
    reader = navpack.Reader(steps_pack, window=window, batch_size=4)
    wanted = [list(windows(steps, *shape)) for steps in EPISODES]
    assert reader.too_short == wanted.count([])
    found = [(flat(batch), row) for batch in reader for row in range(len(batch["index"]))]
    items = [(number, item) for number, own in enumerate(wanted) for item in own]
    for (batch, row), (number, item) in zip(found, items, strict=True):
        assert steps_pack.decode(batch["token_ids"][row]) == f"task {number}"
        for name, array in item.items():
            assert_same(batch[name][row], array, name)


def test_ranks_cover_each_window_once(steps_pack):
    options = {"window": navpack.Window(3), "shuffle": True, "world_size": 3}
    found = [places(navpack.Reader(steps_pack, rank=rank, **options)) for rank in range(3)]
    wanted = [(n, step) for n, own in enumerate(EPISODES) for step in range(len(own["dones"]))]
    assert sorted(itertools.chain(*found)) == wanted


def test_a_state_resumes_only_the_same_windows(steps_pack):
    def reader(length):
        return navpack.Reader(steps_pack, window=navpack.Window(length), shuffle=True)

    first, second = reader(3), reader(3)
    before = places(itertools.islice(first, 2))
    second.load_state_dict(first.state_dict())
    assert before + places(second) == places(reader(3))
    with pytest.raises(navpack.Error):
        reader(4).load_state_dict(first.state_dict())


@pytest.mark.parametrize("tags, episodes", [(None, EPISODES), ("odd", EPISODES[1::2])])
def test_statistics_are_numpys(steps_pack, tags, episodes):
    stats = steps_pack.stats("train", tags=tags)
    assert stats.keys() == EPISODES[0].keys()
    for name, figures in stats.items():
        for figure in ("mean", "std", "min", "max"):
            wanted = getattr(joined(name, episodes), figure)(axis=0)
            np.testing.assert_allclose(figures[figure], wanted, rtol=1e-12)


def test_observations_are_scaled_by_the_train_split_and_frames_are_not(steps_pack):
    window = navpack.Window(4, pad_seq_length=False, next_obs=True, goal=True)
    (batch,) = map(flat, navpack.Reader(steps_pack, "dev", window=window, normalize=True))
    (item,) = windows(episode(9, 4), 4, 1, False, True)
    states = joined("obs/state")
    for name in ("obs/state", "next_obs/state", "goal_obs/state"):
        wanted = (item[name] - states.mean(0)) / (states.std(0) + 1e-3)
        np.testing.assert_allclose(batch[name][0], wanted, rtol=1e-10)
    for name in ("obs/image", "actions"):
        assert_same(batch[name][0], item[name], name)


@pytest.mark.parametrize(
    "rule, wanted",
    [("min_max", [-0.999999, 0, 0.999999]), ("gaussian", [-(1.5**0.5), 0, 1.5**0.5])],
)
def test_actions_are_scaled_and_a_constant_one_becomes_zero(out, rule, wanted):
    with navpack.Writer(out) as writer:
        writer.add(steps={"actions": [[1.0, 5.0], [3.0, 5.0], [5.0, 5.0]]})
    (batch,) = navpack.Reader(out, normalize={"actions": rule})
    np.testing.assert_allclose(batch["actions"][0].T, [wanted, [0, 0, 0]], atol=1e-12)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"normalize": {"action": "min_max"}}, 'no step field "action"'),
        ({"normalize": {"actions": "unit"}}, "standard, min_max, gaussian or none"),
        ({"normalize": True, "normalize_tags": "absent"}, "no steps"),
        ({"fields": "obs/depth"}, "obs/depth"),
    ],
)
def test_bad_options_are_refused(steps_pack, options, message):
    with pytest.raises(navpack.UsageError, match=message):
        navpack.Reader(steps_pack, **options)


def test_windows_need_steps(pack):
    with pytest.raises(navpack.UsageError, match="steps"):
        navpack.Reader(pack, window=navpack.Window())
