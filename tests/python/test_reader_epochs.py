"""Epochs, resuming, pickling and forking."""

import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import navpack
from batches import BATCH_SIZE, chunks, indices, shuffled
from support.command import HANG_SECONDS


def opened(pack, state=None, **options):
    reader = navpack.Reader(pack, shuffle=True, **options)
    if state:
        reader.load_state_dict(json.loads(json.dumps(state)))
    return reader


def in_forked_child(function):
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function()))
    child.start()
    sender.close()
    try:
        assert receiver.poll(HANG_SECONDS)
        return receiver.recv()
    finally:
        child.kill()
        child.join()


@pytest.mark.parametrize("seed", [0, 2**64 - 1])
def test_each_loop_has_the_next_epochs_order(pack, samples, seed):
    reader = opened(pack, seed=seed)
    epochs = [indices(reader) for _ in range(3)]
    assert epochs == [shuffled(len(samples), epoch, seed) for epoch in range(3)]
    assert epochs[0] != epochs[1] != epochs[2]
    resumed = opened(pack, reader.state_dict(), seed=seed)
    assert indices(resumed) == shuffled(len(samples), 3, seed)


def test_a_loop_after_a_break_starts_the_next_epoch(pack, samples):
    reader = opened(pack)
    next(iter(reader))
    assert indices(reader) == shuffled(len(samples), 1)
    reader.set_epoch(7)
    assert indices(reader) == shuffled(len(samples), 7)


def test_an_ended_iterator_stays_ended(pack):
    batches = iter(opened(pack))
    assert list(batches) and not list(batches)


def test_an_overtaken_iterator_is_refused(pack):
    reader = opened(pack)
    first, _ = iter(reader), iter(reader)
    with pytest.raises(navpack.UsageError, match="a later loop"):
        next(first)


def test_resuming_after_every_batch_loses_and_repeats_nothing(pack, samples):
    expected = shuffled(len(samples), 0) + shuffled(len(samples), 1)
    state, found = None, []
    for _ in expected:
        with opened(pack, state) as reader:
            found += indices(islice(reader, 1))
            state = reader.state_dict()
    assert found == expected


def test_setting_the_current_epoch_keeps_a_restored_position(pack, samples):
    reader = opened(pack)
    next(iter(reader))
    resumed = opened(pack, reader.state_dict())
    resumed.set_epoch(0)
    assert indices(resumed) == shuffled(len(samples))[1:]


@pytest.mark.parametrize(("options", "cause"), [({"seed": 1}, "seed"), ({"split": "dev"}, "split")])
def test_a_state_of_another_order_is_refused(pack, options, cause):
    with pytest.raises(navpack.UsageError, match=f"another {cause}"):
        opened(pack, opened(pack).state_dict(), **options)


def test_a_pickled_reader_goes_on_from_its_last_batch(pack, samples, monkeypatch, tmp_path):
    monkeypatch.chdir(pack.parent)
    reader = opened(pack.name, fields=iter(["index"]), seed=3)
    next(iter(reader))
    monkeypatch.chdir(tmp_path)
    copy = pickle.loads(pickle.dumps(reader))
    assert indices(copy) == shuffled(len(samples), 0, 3)[1:]
    assert next(iter(copy)).keys() == {"index"}


@pytest.mark.no_sanitizer  # ASan's allocator may be locked across a fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("taken", [0, 2])
def test_parent_and_forked_child_both_finish_the_epoch(pack, samples, taken):
    reader = opened(pack, threads=3)
    batches = iter(reader)
    kept = list(islice(batches, taken))
    expected = shuffled(len(samples))

    def finish():
        with reader:
            return indices([*kept, *batches]), indices(reader)

    assert in_forked_child(finish) == finish() == (expected, shuffled(len(samples), 1))


def test_threads_that_share_an_iterator_get_each_batch_once(pack, samples):
    batches = iter(navpack.Reader(pack, batch_size=1))
    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(indices, [batches] * 3))
    assert sorted(step for part in parts for step in part) == chunks(range(len(samples)), 1)


def test_two_readers_share_a_pack(pack, samples):
    pairs = list(zip(opened(pack), opened(pack, seed=1, batch_size=BATCH_SIZE), strict=True))
    for seed, batches in enumerate(zip(*pairs, strict=True)):
        assert indices(batches) == shuffled(len(samples), 0, seed)
