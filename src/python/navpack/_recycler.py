"""Reuses the memory of large arrays, since clearing new pages takes as long as filling them."""

import math
import weakref
from collections import deque

import numpy as np

from navpack import _arrays

_MIN_BYTES = 8 << 20


class _Loan:
    """The `base` of an array. Once the array and all its views are gone, its memory is spare."""

    def __init__(self, memory: _arrays.Array, spare: deque[_arrays.Array]) -> None:
        self._memory, self._spare = memory, spare
        self.__array_interface__ = memory.__array_interface__

    def __del__(self) -> None:
        self._spare.append(self._memory)


class Recycler:
    """Keeps one spare block, and only for as long as another of its arrays is in use.

    So a loop over batches takes no new memory, and holds none after it has ended.
    """

    def __init__(self) -> None:
        self._spare: weakref.ref[deque[_arrays.Array]] | None = None

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> _arrays.Array:
        size = math.prod(shape) * dtype.itemsize
        if size < _MIN_BYTES:
            return np.empty(shape, dtype)
        spare = self._spare() if self._spare else None
        if spare is None:
            spare = deque(maxlen=1)
            self._spare = weakref.ref(spare)
        try:
            memory = spare.pop()
        except IndexError:
            memory = np.empty(0, np.uint8)
        if not size <= len(memory) <= 2 * size:
            memory = np.empty(size, np.uint8)
        return np.asarray(_Loan(memory, spare))[:size].view(dtype).reshape(shape)

    def __reduce__(self) -> tuple[type["Recycler"], tuple[()]]:
        return Recycler, ()
