"""from_rllib on lines of plain lists, which need neither Ray nor lz4."""

import itertools
import json

import pytest

import navpack
from navpack.convert import from_rllib

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CLUES = [("t",), ("unroll_id",), ("new_obs",), ("t", "unroll_id", "new_obs")]


def piece(first, count, done=False, run=0, eps_id=7, clues=CLUES[-1], **changes):
    """Steps from `first` on. Step t of a run has the observation 100 * run + t."""
    times = range(first, first + count)
    optional = {
        "t": list(times),
        "unroll_id": [first] * count,
        "new_obs": [[100 * run + t + 1] for t in times],
    }
    return {
        "eps_id": [eps_id] * count,
        "obs": [[100 * run + t] for t in times],
        "actions": [0] * count,
        "terminateds": [False] * (count - 1) + [done],
        **{name: optional[name] for name in clues},
        **changes,
    }


def joined(*pieces):
    return {name: [row for part in pieces for row in part[name]] for name in pieces[0]}


def of_policies(**batches):
    return {"type": "MultiAgentBatch", "count": 0, "policy_batches": batches}


@pytest.fixture
def pack_lines(tmp_path, out):
    """Gives the observations of each sample by its id, and the warnings as one text."""

    def run(*lines, **options):
        texts = (
            x if isinstance(x, str) else json.dumps({"type": "SampleBatch"} | x) for x in lines
        )
        (tmp_path / "run.json").write_text("\n".join(texts))
        summary = from_rllib(tmp_path / "run.json", out, overwrite=True, **options)
        batches = navpack.Reader(out, batch_size=1)
        found = {batch["id"][0]: batch["obs"].ravel().tolist() for batch in batches}
        return found, "\n".join(summary["warnings"])

    return run


def test_batches_of_one_policy_give_the_pack_of_plain_ones(pack_lines, out):
    pieces = [piece(0, 2), piece(2, 2, True)]
    assert pack_lines(*pieces) == ({"7": [0, 1, 2, 3]}, "")
    plain = navpack.Pack(out).id
    pack_lines(of_policies(), *(of_policies(a=part, idle={"eps_id": []}) for part in pieces))
    assert navpack.Pack(out).id == plain


@pytest.mark.parametrize("skip_bad", [False, True])
def test_several_policies_are_refused(pack_lines, skip_bad):
    a, b = piece(0, 2), piece(0, 2, eps_id=8)
    for lines in [of_policies(red=a, blue=b)], [of_policies(red=a), of_policies(blue=b)]:
        with pytest.raises(navpack.Error, match=rf"run\.json: line {len(lines)}: .*blue, red"):
            pack_lines(*lines, skip_bad=skip_bad)


@pytest.mark.parametrize("clues", CLUES, ids=" ".join)
@pytest.mark.parametrize("done", [False, True])
def test_pieces_are_put_in_order(pack_lines, clues, done):
    pieces = [piece(0, 2, clues=clues), piece(2, 3, clues=clues), piece(5, 1, done, clues=clues)]
    for order in itertools.permutations(pieces):
        found, said = pack_lines(*order, fields="obs")
        assert found == {"7": list(range(6))}
        assert said == "" if list(order) == pieces else "put in order" in said


def test_shuffled_rows_are_put_in_order(pack_lines):
    found, _ = pack_lines(joined(*(piece(t, 1, t == 4) for t in (3, 0, 4, 2, 1))))
    assert found == {"7": [0, 1, 2, 3, 4]}


@pytest.mark.parametrize("clues", [(), *CLUES], ids=" ".join)
@pytest.mark.parametrize("one_line", [False, True])
def test_finished_episodes_that_share_an_id_stay_apart(pack_lines, clues, one_line):
    pieces = [piece(t, 2, t == 2, run, clues=clues) for run in (0, 1) for t in (0, 2)]
    found, said = pack_lines(*([joined(*pieces)] if one_line else pieces))
    assert found == {"7": [0, 1, 2, 3], "7#2": [100, 101, 102, 103]}
    assert "share an id" in said and "episode 7" in said


def test_a_truncated_episode_is_finished(pack_lines):
    pieces = (piece(0, 2, run=run, clues=(), truncateds=[False, True]) for run in (0, 1))
    assert pack_lines(*pieces)[0] == {"7": [0, 1], "7#2": [100, 101]}


@pytest.mark.parametrize("clues", [("t",), ("unroll_id", "new_obs")], ids=" ".join)
def test_an_unfinished_episode_is_not_joined_to_another_runs(pack_lines, clues):
    found, _ = pack_lines(piece(0, 2, clues=clues), piece(0, 3, True, 1, clues=clues))
    assert found == {"7": [0, 1], "7#2": [100, 101, 102]}


@pytest.mark.parametrize("order", [(0, 2, 1, 3), (0, 3, 2, 1), (1, 0, 2, 3)])
def test_mixed_pieces_of_episodes_that_share_an_id_are_refused(pack_lines, order):
    pieces = [piece(t, 2, t == 2, run) for run in (0, 1) for t in (0, 2)]
    lines = [*(pieces[n] for n in order), piece(0, 1, eps_id=8)]
    with pytest.raises(navpack.Error, match=r"run\.json: line 1: episode 7: several episodes"):
        pack_lines(*lines)
    assert pack_lines(*lines, skip_bad=True)[0] == {"8": [0]}


@pytest.mark.parametrize("times", [[0, 0], [0, 1], [0.5, 0.75]])
def test_a_t_that_does_not_count_the_episodes_steps_cuts_nothing(pack_lines, times):
    assert pack_lines(piece(0, 2, t=times), piece(2, 2, True, t=times)) == ({"7": [0, 1, 2, 3]}, "")


@pytest.mark.parametrize("clues", [("t",), ("new_obs",)], ids=" ".join)
def test_a_gap_is_named(pack_lines, clues):
    found, said = pack_lines(piece(0, 2, clues=clues), piece(5, 2, True, clues=clues))
    assert found == {"7": [0, 1, 5, 6]}
    assert "has a gap" in said and "line 2, episode 7" in said


def test_an_episode_whose_t_runs_on_after_done_stays_whole(pack_lines):
    found, said = pack_lines(piece(0, 2, True), piece(2, 2, True))
    assert found == {"7": [0, 1, 2, 3]} and "after it is done" in said


def test_read_limit_keeps_whole_episodes(pack_lines):
    lines = [joined(piece(0, 2), piece(0, 1, eps_id=8)), piece(2, 1, True), piece(0, 1, eps_id=9)]
    assert pack_lines(*lines, read_limit=2)[0] == {"8": [0], "7": [0, 1, 2]}
    assert len(pack_lines(*lines, read_limit=-1)[0]) == 3


def test_skip_bad_loses_only_the_bad_lines_though_one_is_the_first(pack_lines):
    odd = piece(0, 1, eps_id=6, actions=[[1, 2]])
    found, said = pack_lines(odd, piece(0, 2), piece(2, 1), '{"type": "Sam', skip_bad=True)
    assert found == {"7": [0, 1, 2]}
    assert 'line 1: "actions" is of row shape (2,)' in said and "line 4: not JSON" in said
    with pytest.raises(navpack.Error, match=r"nothing is left .* line 1: not JSON"):
        pack_lines("{", skip_bad=True)


@pytest.mark.parametrize(
    "name, value",
    [
        ("fields", []),
        ("read_limit", 1.5),
        ("skip_bad", "perhaps"),
    ],
)
def test_an_unusable_option_is_refused(pack_lines, out, name, value):
    with pytest.raises(navpack.UsageError, match=name):
        pack_lines(piece(0, 2), **{name: value})
    assert not out.exists()


@pytest.mark.parametrize(
    "name, value",
    [
        ("image_size", 84),
        ("connect", True),
        ("max_len", 10),
        ("shuffle", True),
        ("out_path", "x"),
        ("data_dir", "x"),
    ],
)
def test_an_idle_option_gets_a_warning(pack_lines, name, value):
    episodes, said = pack_lines(piece(0, 2), **{name: value})
    assert episodes == {"7": [0, 1]} and name in said.replace("-", "_")


def test_options_at_their_defaults_ask_for_nothing(pack_lines):
    options = {"image_size": 512, "connect": False, "tokenizer": "whitespace", "vocab": None}
    assert pack_lines(piece(0, 2), **options) == ({"7": [0, 1]}, "")
