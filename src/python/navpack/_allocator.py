"""A caller's `allocator=`, as the C library takes it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from navpack._errors import UsageError


def _bytes_of(memory: Any) -> tuple[int, int]:
    """The address and size of memory that can be written and has no gaps, else a size of 0."""
    if hasattr(memory, "data_ptr"):
        usable = memory.device.type == "cpu" and memory.is_contiguous()
        return memory.data_ptr(), memory.numel() * memory.element_size() if usable else 0
    try:
        array = np.frombuffer(memory, np.uint8)
    except (TypeError, ValueError, BufferError):
        return 0, 0
    return array.ctypes.data, array.size if array.flags.writeable else 0


def for_native(allocator: Callable[[int], Any]) -> Callable[[int], tuple[object, int]]:
    if not callable(allocator):
        raise TypeError(f"allocator must be a function of a number of bytes, found {allocator!r}")

    def allocate(size: int) -> tuple[object, int]:
        memory = allocator(size)
        # A view keeps a bytearray or a mapping from being resized or closed under the reader.
        if not hasattr(memory, "data_ptr") and _bytes_of(memory)[1]:
            memory = np.frombuffer(memory, np.uint8)
        address, found = _bytes_of(memory)
        if found < size:
            raise UsageError(
                f"the allocator must return a writable array, tensor or buffer of {size} bytes on "
                f"the CPU, without gaps; its {type(memory).__name__} has {found} such bytes"
            )
        return memory, address

    return allocate
