"""A reader's keywords, and their translation for the C library."""

import dataclasses
import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from navpack._errors import UsageError

_PADS = {None: 0, "longest": 1, "max": 2}
_CONNECTS = {None: 0, True: 1, False: 2}
_AUGMENTS = {"rotate": 1, "flip": 2}
_COUNTS = ("batch_size", "patch_size", "threads", "prefetch", "path_width", "max_len", "image_size")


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


@dataclasses.dataclass(frozen=True)
class Window:
    """Makes a reader's items windows of steps, row for row those of robomimic's SequenceDataset.

    Attributes:
        seq_length: Steps from the item's own on.
        frame_stack: Steps up to and with the item's own.
        pad_seq_length: Let windows run past an episode's end, repeating its last step.
        pad_frame_stack: Let windows start before an episode does, repeating its first step.
        next_obs: Also give `next_obs`.
        goal: Also give `goal_obs`: the `next_obs` of the episode's last window.
    """

    __module__ = "navpack"

    seq_length: int = 1
    frame_stack: int = 1
    pad_seq_length: bool = True
    pad_frame_stack: bool = True
    next_obs: bool = False
    goal: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            counts = name in ("seq_length", "frame_stack")
            vars(self)[name] = whole_number(name, value, 1) if counts else bool(value)


Pairs = Mapping[str, str] | Iterable[tuple[str, str]]


def _pair_list(name: str, pairs: Pairs | None) -> tuple[tuple[str, str], ...] | None:
    if pairs is None:
        return None
    listed = tuple(pairs.items() if isinstance(pairs, Mapping) else pairs)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in listed):
        raise UsageError(f"{name} must be a dict or a list of pairs, found {pairs!r}")
    return listed


def _flat(pairs: Any) -> tuple[str, ...] | None:
    return None if pairs is None else tuple(word for pair in pairs for word in pair)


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
    path_width: int | None = None
    connect: bool | None = None
    max_len: int | None = None
    image_size: int | None = None
    augment: Iterable[str] | None = None
    mirror_words: Pairs | None = None
    window: Window | None = None
    normalize: bool | Pairs | None = None
    normalize_tags: Iterable[str] | None = None

    def __post_init__(self) -> None:
        self.fields = name_list(self.fields)
        self.tags = name_list(self.tags)
        self.image_dtype = dtype_name(self.image_dtype)
        self.augment = name_list(self.augment)
        self.normalize_tags = name_list(self.normalize_tags)
        self.mirror_words = _pair_list("mirror_words", self.mirror_words)
        if isinstance(self.normalize, bool):
            self.normalize = {"obs": "standard"} if self.normalize else None
        self.normalize = _pair_list("normalize", self.normalize)
        if not set(self.augment or ()) <= set(_AUGMENTS):
            raise UsageError(f"augment takes 'rotate' and 'flip', found {self.augment!r}")
        if not isinstance(self.window, Window | None):
            raise TypeError(f"window must be a navpack.Window, found {self.window!r}")
        if self.pad not in _PADS:
            raise UsageError(f"pad must be 'longest' or 'max', found {self.pad!r}")

    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        defaults = vars(ReaderOptions())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    def for_native(self) -> dict[str, object]:
        values = vars(self) | (vars(self.window) if self.window else {})
        for name in _COUNTS:
            values[name] = 0 if values[name] is None else whole_number(name, values[name], 1)
        for name in ("shuffle", "drop_last", "channels_first"):
            values[name] = bool(values[name])
        return values | {
            "pad": _PADS[self.pad],
            "seed": whole_number("seed", self.seed, 0, 64),
            "limit": -1 if self.limit is None else whole_number("limit", self.limit, -1, 63),
            "rank": whole_number("rank", self.rank, 0),
            "world_size": whole_number("world_size", self.world_size, 1),
            "connect": _CONNECTS[None if self.connect is None else bool(self.connect)],
            "augment": sum(_AUGMENTS[name] for name in set(self.augment or ())),
            "mirror_words": _flat(self.mirror_words),
            "normalize": _flat(self.normalize),
        }


KEYWORDS = [field.name for field in dataclasses.fields(ReaderOptions)]
