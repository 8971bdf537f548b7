"""from_rllib and navpack.rllib, against RLlib's own JsonReader. Ray is never started."""

import base64
import json
import os
import pickle

import lz4.frame
import numpy as np
import pytest
from ray.rllib.offline import JsonReader, JsonWriter
from ray.rllib.policy.sample_batch import SampleBatch
from ray.rllib.utils.compression import pack as packed

import navpack
from navpack.convert import from_rllib
from navpack.rllib import InputReader
from support.demonstrations import assert_episodes, assert_same

NAMES = {"new_obs": "next_obs", "terminateds": "dones"}
PICKLE = pickle.dumps(np.zeros((2, 2), np.float32), 5)


def line(ids, first=0, **changes):
    numbers = np.arange(first, first + len(ids))
    obs = np.stack([numbers, -numbers], 1).astype(np.float32)
    columns = {
        "type": "SampleBatch",
        "eps_id": ids,
        "obs": packed(obs),
        "new_obs": packed(obs + 1),
        "actions": numbers.tolist(),
        "rewards": [1] * len(ids),
        "terminateds": [False] * len(ids),
        "infos": [{}] * len(ids),
    }
    return json.dumps({k: v for k, v in (columns | changes).items() if v is not None}) + "\n"


def encoded(frame):
    return base64.b64encode(frame).decode()


@pytest.mark.parametrize(
    "name, count",
    [("cartpole/small.json", 3), ("pendulum/small.json", 1), ("pendulum/large.json", 30)],
)
def test_values_are_those_of_json_reader(public_data, out, name, count):
    path = public_data / "rllib" / name
    assert from_rllib(path, out)["samples"] == count
    batches = list(JsonReader([str(path)]).read_all_files())
    columns = {key: np.concatenate([b[key] for b in batches]) for key in batches[0]}
    ids = columns.pop("eps_id")
    columns.pop("infos", None)
    episodes = [
        {NAMES.get(key, key): array[ids == episode] for key, array in columns.items()}
        for episode in dict.fromkeys(ids)
    ]
    assert_episodes(navpack.Reader(out), episodes)


def test_episodes_are_split_and_joined_across_lines_and_files(tmp_path, out):
    (tmp_path / "a.json").write_text(line([7, 7, 8]) + "\n" + line([9, 8], 3))
    (tmp_path / "b.json").write_text(line([8], 5, rewards=[0.5]))
    from_rllib([tmp_path, tmp_path / "b*.json"], out)
    (batch,) = navpack.Reader(out)
    assert batch["id"] == ["7", "9", "8"]
    assert batch["actions"].tolist() == [[0, 1, 0], [3, 0, 0], [2, 4, 5]]
    assert batch["rewards"].tolist() == [[1, 1, 0], [1, 0, 0], [1, 1, 0.5]]


def test_json_writers_batches_of_one_policy_are_read(tmp_path, out):
    obs = np.arange(12, dtype=np.float32).reshape(6, 2)
    steps = {"obs": obs[:-1], "new_obs": obs[1:], "actions": np.arange(5), "t": np.arange(5)}
    writer = JsonWriter(str(tmp_path))
    for rows in np.s_[:3, 3:]:
        batch = SampleBatch({k: v[rows] for k, v in (steps | {"eps_id": np.full(5, 7)}).items()})
        writer.write(batch.as_multi_agent())
    writer.cur_file.close()
    assert from_rllib(tmp_path, out)["warnings"] == []
    assert_episodes(navpack.Reader(out), [{NAMES.get(k, k): v for k, v in steps.items()}])


def test_agents_of_one_episode_stay_apart(tmp_path, out):
    (tmp_path / "a.json").write_text(line([7] * 4, agent_index=[0, 1, 0, 1]))
    from_rllib(tmp_path, out, fields="actions")
    (batch,) = navpack.Reader(out)
    assert (batch["id"], batch["actions"].tolist()) == (["7", "7-1"], [[0, 2], [1, 3]])


def test_a_column_larger_than_one_piece_is_unpacked(tmp_path, out):
    obs = np.arange(1_500_000, dtype=np.int32).reshape(2, -1) // 1000
    (tmp_path / "a.json").write_text(line([1, 1], obs=packed(obs)))
    from_rllib(tmp_path, out)
    assert_episodes(navpack.Reader(out), [{"obs": obs}])


@pytest.mark.parametrize(
    "text, message",
    [
        ("{", "not JSON"),
        (line([1, 1], type="MultiAgentBatch"), 'MultiAgentBatch needs "policy_batches"'),
        (line([1, 1], type="Episode"), "found 'Episode'"),
        (line([1, 1], eps_id=None), '"eps_id" is missing'),
        (line([1, 1], actions=[[1], [1, 2]]), '"actions" is no array'),
        (line([1, 1], actions=[1]), r'"actions" has the shape \(1,\)'),
        (line([1, 1], rewards=None), '"rewards" is absent'),
        (line([1, 1], obs="?"), '"obs": not base64'),
        (line([1, 1], obs=encoded(PICKLE)), '"obs": not base64 of an LZ4'),
        (line([1, 1], obs=encoded(lz4.frame.compress(PICKLE)[:-9])), '"obs": .* cut short'),
        (line([1, 1], obs=encoded(lz4.frame.compress(PICKLE[:-9]))), '"obs": '),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_line_is_refused_with_the_place(tmp_path, out, text, message):
    (tmp_path / "a.json").write_text(line([1]) + text)
    with pytest.raises(navpack.Error, match=rf"a\.json: line 2: .*{message}"):
        from_rllib(tmp_path, out)
    assert not (out / "manifest.json").exists()


def test_a_packed_column_is_not_executed(tmp_path, out):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "a.json").write_text(line([1], obs=packed(MakesFolder())))
    with pytest.raises(navpack.Error, match='line 1: "obs"'):
        from_rllib(tmp_path, out)
    assert not (tmp_path / "made").exists()


def test_next_goes_on_through_shuffled_epochs(tmp_path, out):
    (tmp_path / "a.json").write_text(line([5] * 8 + [6] * 4))
    from_rllib(tmp_path, out)
    reader = InputReader(out, batch_size=4)
    batches = [reader.next() for _ in range(6)]
    for batch in batches:
        assert isinstance(batch, SampleBatch) and batch.count == 4
        assert_same(batch["new_obs"], batch["obs"] + 1)
        assert_same(batch["terminateds"], [False] * 4)
        assert_same(batch["eps_id"] * 8 + batch["t"], batch["actions"])
    first, second = np.reshape([batch["actions"] for batch in batches], (2, 12)).tolist()
    assert first != second and sorted(first) == sorted(second) == list(range(12))
    with pytest.raises(navpack.UsageError, match="too few steps"):
        InputReader(out, batch_size=13, drop_last=True)
