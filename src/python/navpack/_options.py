"""A reader's keywords, and their translation for the C library."""

import dataclasses
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from navpack._errors import UsageError

_PADS = {None: 0, "longest": 1, "max": 2}


def whole_number(name: str, value: int, least: int, bits: int = 31) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, found {value!r}") from None
    if not least <= number < 2**bits:
        raise UsageError(f"{name} must be from {least} to {2**bits - 1}, found {number}")
    return number


def dtype_name(dtype: object) -> str:
    """The name of a NumPy or PyTorch type, or of one given by name."""
    name = str(dtype).removeprefix("torch.")
    return np.dtype(dtype).name if isinstance(dtype, type) else name


def name_list(names: str | Iterable[str] | None) -> tuple[str, ...] | None:
    return None if names is None else (names,) if isinstance(names, str) else tuple(names)


def join_names(names: Iterable[str] | None) -> bytes | None:
    return None if names is None else b"".join(str(name).encode() + b"\0" for name in names)


@dataclasses.dataclass
class ReaderOptions:
    """`Reader` documents these."""

    batch_size: int | None = None
    pad: str | None = None
    shuffle: bool = False
    seed: int = 0
    drop_last: bool = False
    limit: int | None = None
    fields: Iterable[str] | None = None
    tags: Iterable[str] | None = None
    image_dtype: object = "uint8"
    channels_first: bool = False
    patch_size: int | None = None
    rank: int = 0
    world_size: int = 1
    threads: int | None = None
    prefetch: int | None = None

    def __post_init__(self) -> None:
        self.fields = name_list(self.fields)
        self.tags = name_list(self.tags)
        self.image_dtype = dtype_name(self.image_dtype)
        if self.pad not in _PADS:
            raise UsageError(f"pad must be 'longest' or 'max', found {self.pad!r}")

    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        defaults = vars(ReaderOptions())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    def for_native(self) -> dict[str, object]:
        values = dict(vars(self))
        for name in ("batch_size", "patch_size", "threads", "prefetch"):
            values[name] = 0 if values[name] is None else whole_number(name, values[name], 1)
        return values | {
            "pad": _PADS[self.pad],
            "seed": whole_number("seed", self.seed, 0, 64),
            "limit": -1 if self.limit is None else whole_number("limit", self.limit, -1, 63),
            "rank": whole_number("rank", self.rank, 0),
            "world_size": whole_number("world_size", self.world_size, 1),
            "fields": join_names(self.fields),
            "tags": join_names(self.tags),
        }


KEYWORDS = [field.name for field in dataclasses.fields(ReaderOptions)]
