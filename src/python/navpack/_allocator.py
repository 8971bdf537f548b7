"""A caller's `allocator=`, as the C library takes it."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from navpack import _arrays
from navpack._errors import UsageError


def _as_bytes(memory: Any) -> _arrays.Array | None:
    """A byte array over `memory`, or None unless that is writable, on the CPU and without gaps.

    Making the array also keeps the memory from being resized or closed under the reader's threads.
    """
    torch = sys.modules.get("torch")
    try:
        if torch and isinstance(memory, torch.Tensor):
            if not memory.is_contiguous():
                return None
            memory = memory.detach().view(-1).view(torch.uint8).numpy()
        # Pixels written over pointers to Python objects would crash the interpreter.
        if np.asarray(memoryview(memory)).dtype.hasobject:
            return None
        array = np.frombuffer(memory, np.uint8)
    except (TypeError, ValueError, BufferError, RuntimeError):
        return None
    return array if array.flags.writeable else None


def for_native(allocator: Callable[[int], Any]) -> Callable[[int], tuple[object, int]]:
    """Wraps the allocator, so that it returns an object to hold and the address of its memory."""
    if not callable(allocator):
        raise TypeError(f"allocator must be a function of a number of bytes, found {allocator!r}")

    def allocate(size: int) -> tuple[object, int]:
        memory = allocator(size)
        array = _as_bytes(memory)
        if array is None or array.size < size:
            raise UsageError(
                f"the allocator must return a writable array, tensor or buffer of {size} bytes on "
                "the CPU, without gaps or Python objects; its "
                f"{type(memory).__name__} has {0 if array is None else array.size} such bytes"
            )
        # A Loader needs the tensor itself, to transfer pinned memory through it.
        return memory if hasattr(memory, "data_ptr") else array, array.ctypes.data

    return allocate
