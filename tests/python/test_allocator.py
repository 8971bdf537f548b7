"""A caller's allocator supplies the memory of a batch's large tensors."""

import ctypes
import gc
import itertools
import threading
import weakref

import numpy as np
import pytest

import navpack
from batches import assert_same, chunks, expected_batch


class Counting:
    def __init__(self):
        self.given, self.threads = [], set()

    def __call__(self, size):
        memory = np.full(size, 0xAB, np.uint8)
        self.given.append(weakref.ref(memory))
        self.threads.add(threading.current_thread())
        return memory

    def live(self):
        return [memory for reference in self.given if (memory := reference()) is not None]


def test_maps_and_masks_are_written_into_the_callers_memory(pack, samples):
    allocator = Counting()
    reader = navpack.Reader(pack, allocator=allocator, threads=3)
    for batch, chosen in zip(reader, chunks(range(len(samples))), strict=True):
        assert_same(batch, expected_batch(samples, chosen))
        starts = {memory.ctypes.data for memory in allocator.live()}
        assert {batch["input_image"].ctypes.data, batch["path_state"].ctypes.data} <= starts
    assert allocator.threads == {threading.current_thread()}


def test_memory_is_held_while_an_array_uses_it_and_no_longer(pack, samples):
    allocator = Counting()
    with navpack.Reader(pack, allocator=allocator, prefetch=2) as reader:
        kept = next(iter(reader))["input_image"][1]
        for _ in range(3):
            for _ in reader:
                # Two tensors each: those ahead, this batch and the one before.
                assert len(allocator.live()) <= 1 + 2 * (2 + 2)
    del reader, _
    gc.collect()
    assert len(allocator.live()) == 1
    np.testing.assert_array_equal(kept, samples[1]["image"])
    del kept
    assert not allocator.live()


@pytest.mark.parametrize("allocator", [bytearray, lambda size: np.empty(size // 8 + 9, np.float64)])
def test_any_writable_buffer_will_do(pack, samples, allocator):
    batch = next(iter(navpack.Reader(pack, allocator=allocator)))
    assert_same(batch, expected_batch(samples, range(4)))


ONE_BUFFER, OFFSETS = np.empty(2**20, np.uint8), itertools.count()


@pytest.mark.parametrize(
    ("allocator", "cause"),
    [
        (bytes, "writable"),
        (lambda size: None, "NoneType"),
        (lambda size: bytearray(size - 1), "such bytes"),
        (lambda size: np.empty(2 * size, np.uint8)[::2], "without gaps"),
        (lambda size: np.empty(size + 1, np.uint8)[1:], "aligned"),
        (lambda size: ONE_BUFFER, "still uses"),
        (lambda size: ONE_BUFFER[8 * next(OFFSETS) :], "still uses"),
        (lambda size: np.empty(size, object), "Python objects"),
        (lambda size: np.empty(size, [("a", "u8"), ("b", object)]), "Python objects"),
        (lambda size: memoryview(np.empty(size, object)), "Python objects"),
        (lambda size: (ctypes.py_object * size)(), "Python objects"),
    ],
)
def test_unusable_memory_is_refused(pack, allocator, cause):
    with pytest.raises(ValueError, match=cause):
        next(iter(navpack.Reader(pack, allocator=allocator)))


def test_an_allocator_that_is_no_function_is_refused(pack):
    with pytest.raises(TypeError, match="allocator"):
        navpack.Reader(pack, allocator="pinned")


@pytest.mark.parametrize("failing_call", range(1, 9))
def test_an_allocators_exception_reaches_the_caller_and_loses_no_batch(pack, samples, failing_call):
    calls = iter(range(1, 1000))

    def allocator(size):
        if next(calls) == failing_call:
            raise RuntimeError("no more pinned memory")
        return bytearray(size)

    batches, found, failures = iter(navpack.Reader(pack, allocator=allocator)), [], 0
    while len(found) < len(samples):
        try:
            found += next(batches)["index"].tolist()
        except RuntimeError:
            failures += 1
    assert (found, failures) == (list(range(len(samples))), 1)


@pytest.mark.parametrize(
    "call",
    [navpack.Reader.state_dict, navpack.Reader.close, list, lambda reader: reader.take([0])],
)
def test_an_allocator_that_uses_its_own_reader_gets_an_error(pack, samples, call):
    calls = [call]

    def allocator(size):
        if calls:
            calls.pop()(reader)
        return bytearray(size)

    reader = navpack.Reader(pack, allocator=allocator)
    with pytest.raises(navpack.UsageError, match="allocator cannot use the reader"):
        list(reader)
    assert_same(reader.take(range(4)), expected_batch(samples, range(4)))
