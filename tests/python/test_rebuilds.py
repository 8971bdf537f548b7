"""States, Packs and Mixes that meet a pack which has been built again."""

import pickle

import numpy as np
import pytest

import navpack
from navpack import Mix, Reader
from navpack.metrics import RouteScores
from support.corpora import house, save, viewpoints

pytestmark = pytest.mark.filterwarnings("ignore:.*vocab.*--vocab", "ignore:.*no (dev|test)")


def rows(count=40, **keys):
    return [{"instruction": f"go {n}", "path": [[1, 2], [n % 9, 7]], **keys} for n in range(count)]


def build(records, out, **options):
    navpack.build(records, out, **{"image_size": 16, "batch_size": 4, "overwrite": True} | options)
    return out


def begun(source):
    """A state from within an epoch, and the samples that follow it."""
    reader = Reader(source, shuffle=True, seed=3)
    batches = iter(reader)
    next(batches)
    return reader.state_dict(), draws(batches)


def draws(batches):
    return [(b["index"].tolist(), np.asarray(b.get("source", 0)).tolist()) for b in batches]


def resumed(source, state):
    reader = Reader(source, shuffle=True, seed=3)
    reader.load_state_dict(state)
    return draws(reader)


def corrected(records, number, **keys):
    return [row | keys if n == number else row for n, row in enumerate(records)]


SAME_SAMPLES = {
    "a corrected instruction": (corrected(rows(), 0, instruction="stop"), {}),
    "a corrected path": (corrected(rows(), 7, path=[[3, 3]]), {}),
    "another store": (rows(), {"image_store": "png"}),
    "another size": (rows(), {"image_size": 32}),
    "more in another split": (rows() + rows(3, split="dev"), {}),
}
OTHER_SAMPLES = {
    "one more": rows(41),
    "reversed": rows()[::-1],
    "other ids": [row | {"id": f"n{n}"} for n, row in enumerate(rows())],
    "other words": rows(instruction="wait"),
}


@pytest.mark.parametrize("case", SAME_SAMPLES)
def test_a_state_resumes_on_the_same_samples_with_a_warning(out, case):
    state, rest = begun(build(rows(), out))
    records, options = SAME_SAMPLES[case]
    build(records, out, **options)
    with pytest.warns(UserWarning, match="another pack.*same sample ids"):
        assert resumed(out, state) == rest


@pytest.mark.parametrize("case", OTHER_SAMPLES)
def test_a_state_is_refused_on_other_samples(out, case):
    state, _ = begun(build(rows(), out))
    with pytest.raises(navpack.UsageError, match=r"another pack.*not the same"):
        resumed(build(OTHER_SAMPLES[case], out), state)


def test_two_swapped_ids_are_another_order(out):
    records = [row | {"id": f"n{n}"} for n, row in enumerate(rows(5000))]
    state, _ = begun(build(records, out, batch_size=4096))
    records[1234], records[1235] = records[1235], records[1234]
    with pytest.raises(navpack.UsageError, match="not in the same order"):
        resumed(build(records, out), state)


def test_a_state_without_a_fingerprint_is_judged_by_its_number_of_samples(out):
    state, rest = begun(build(rows(), out))
    del state["ids"], state["texts"]
    with pytest.warns(UserWarning, match="does not record"):
        assert resumed(build(rows(), out, image_size=32), state) == rest
    with pytest.raises(navpack.UsageError, match="another pack"):
        resumed(build(rows(41), out), state)


def test_a_reader_can_still_save_its_state_after_its_pack_is_replaced(out):
    reader = Reader(build(rows(), out), shuffle=True, seed=3)
    reader.set_epoch(4)
    build(rows(), out, image_size=32)
    with pytest.warns(UserWarning, match="another pack"):
        assert pickle.loads(pickle.dumps(reader)).state_dict()["epoch"] == 4


def test_a_mix_resumes_when_one_part_is_corrected_but_not_when_parts_are_swapped(tmp_path):
    a, b = build(rows(), tmp_path / "a"), build(rows(9), tmp_path / "b", vocab=tmp_path / "a")
    state, rest = begun(Mix([a, b]))
    build(corrected(rows(9), 2, path=[[3, 3]]), b, vocab=a)
    with pytest.warns(UserWarning, match="another pack"):
        assert resumed(Mix([a, b]), state) == rest
    with pytest.raises(navpack.UsageError, match="another pack"):
        resumed(Mix([b, a]), state)


@pytest.mark.parametrize("kind", [navpack.Pack, lambda path: Mix([path])])
def test_a_kept_object_agrees_with_its_new_reader(tmp_path, out, kind):
    source = house(tmp_path / "r2r")
    navpack.build(source, out, image_size=16)
    kept = kind(out)
    scores, old_nodes = RouteScores(kept, "train"), kept.nodes
    assert kept.vocab
    attic = [node | {"image_id": f"attic {node['image_id']}"} for node in viewpoints()]
    save(source / "connectivity/attic_connectivity.json", attic)
    navpack.build(source, out, image_size=16, overwrite=True, cased=True)

    with pytest.warns(UserWarning, match="was rebuilt.*other words"):
        (batch,) = Reader(kept, fields=["path_nodes", "token_ids", "index"])
    assert kept.nodes != old_nodes
    assert [kept.nodes[node] for node in batch["path_nodes"][0]] == list("abcde")
    assert kept.decode(batch["token_ids"][1]) == "Walk east."
    scores.update(batch["path_nodes"], batch)
    assert scores.compute()["spl"] == 1


@pytest.mark.filterwarnings("error:.*rebuilt")
def test_an_identical_rebuild_changes_nothing(out):
    pack = navpack.Pack(build(rows(), out))
    words = pack.vocab
    Reader(navpack.Pack(build(rows(), out)))
    Reader(pack)
    assert pack.vocab is words
