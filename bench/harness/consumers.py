"""What a trainer may do with each batch."""

import ctypes
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from harness.process import BenchError
from harness.serving import Batch
from harness.truth import Array

Consumer = Callable[[Batch], object]


def sleeper(seconds: float) -> Consumer:
    """Leaves the CPU free, as a step on a GPU does."""
    return lambda _: time.sleep(seconds)


def byte_reader(library: Path) -> Consumer:
    """Reads every byte with the function that copy_limit's consumer uses."""
    function = ctypes.CDLL(str(library)).consumer_sum
    function.argtypes = [np.ctypeslib.ndpointer(flags="C_CONTIGUOUS"), ctypes.c_size_t]
    function.restype = ctypes.c_uint64

    def total(array: Array) -> int:
        return int(function(array, array.nbytes // 8))

    words = np.random.default_rng(0).integers(0, 2**64, 1001, np.uint64)
    if total(words) != int(words.sum()):
        raise BenchError("the consumer's sum is not NumPy's")
    return lambda batch: sum(map(total, batch))
