"""Converts a reader's keywords for the C library, whose table declares and checks them."""

import dataclasses
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from navpack import _allocator, _arrays, _native
from navpack._errors import UsageError


def _as_integer(name: str, value: int) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, found {value!r}") from None


def whole_number(name: str, value: int, low: int, high: int = 2**31 - 1) -> int:
    """Checks an integer argument that is not in the C library's table of options."""
    number = _as_integer(name, value)
    if not low <= number <= high:
        raise UsageError(f"{name} must be from {low} to {high}, found {number}")
    return number


def split_name(split: object) -> str:
    if not isinstance(split, str):
        several = "; open a reader for each" if isinstance(split, Iterable) else ""
        raise TypeError(f"split must be the name of one split, found {split!r}{several}")
    return split


def dtype_name(dtype: object) -> str:
    """The name of a NumPy or PyTorch type, or of one given by name."""
    name = str(dtype).removeprefix("torch.")
    return np.dtype(dtype).name if isinstance(dtype, type) else name


def name_list(names: str | Iterable[str] | None) -> tuple[str, ...] | None:
    return None if names is None else (names,) if isinstance(names, str) else tuple(names)


@dataclasses.dataclass(frozen=True)
class Window:
    """Makes each row of a batch a run of episode steps, exactly as robomimic's SequenceDataset.

    Attributes:
        seq_length: The number of steps from the current one on, including it.
        frame_stack: The number of steps up to the current one, including it.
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


def _reals(name: str, values: Any, count: int | None = None) -> tuple[float, ...]:
    try:
        array = _arrays.as_array(name, values, np.float64).reshape(-1)
    except TypeError:
        raise TypeError(f"{name} must hold numbers, found {values!r}") from None
    if not array.size or array.size != (count or array.size):
        expected = {None: "at least one number", 1: "one number"}.get(count, f"{count} numbers")
        raise UsageError(f"{name} must be {expected}, found {values!r}")
    return tuple(array.tolist())


@dataclasses.dataclass(frozen=True)
class Crop:
    """Crops each map around its agent. Masks, points, headings and `transform` follow the view.

    Attributes:
        extent: The view's side, in the corpus's units.
        center: "start", or "route" for a random point of the path, which changes each epoch. The
            sample then starts at that point, facing the way that it arrived.
        anchor: Where that point lies in the view, as fractions of its rows and columns.
        heading_up: Turn the view so that the agent faces the top, if it has a heading.
        shift: The largest random shift along each of the map's axes, in the corpus's units.
        spin: The largest random turn, in degrees.
        antialias: Smooth the map whenever the view shrinks it, so that thin lines do not flicker.
            By default it is smoothed only from a shrink of 2.
    """

    __module__ = "navpack"

    extent: float
    center: str = "start"
    anchor: tuple[float, float] = (0.5, 0.5)
    heading_up: bool = False
    shift: float = 0.0
    spin: float = 0.0
    antialias: bool = False

    def __post_init__(self) -> None:
        own = vars(self)
        given = self.extent
        for name in "extent", "shift", "spin":
            (own[name],) = _reals(name, own[name], 1)
        own["anchor"] = _reals("anchor", self.anchor, 2)
        own["heading_up"], own["antialias"] = bool(self.heading_up), bool(self.antialias)
        if not 0 < self.extent < np.inf:
            raise UsageError(
                f"a crop needs an extent above 0: its side, in the corpus's units; found {given!r}"
            )


def _pair_list(name: str, pairs: Any) -> tuple[tuple[str, str], ...]:
    listed = tuple(pairs.items() if isinstance(pairs, Mapping) else pairs)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in listed):
        raise UsageError(f"{name} must be a dict or a list of pairs, found {pairs!r}")
    return listed


def _feature_pairs(tables: Any) -> tuple[tuple[str, str], ...]:
    """Each name with its table's absolute folder."""
    if _arrays.is_path(tables):
        raise TypeError(f'features must name each table, as in {{"vit": {tables!r}}}')
    return tuple((name, os.path.abspath(table)) for name, table in _pair_list("features", tables))


class _Indices(bytes):
    """Indices as int64 bytes. Unlike an array, these can be compared with `==`."""

    def __repr__(self) -> str:
        return f"<{len(self) // 8:,} indices>"


def index_array(indices: Any) -> _arrays.Array:
    if not hasattr(indices, "shape"):
        indices = sorted(indices) if isinstance(indices, set | frozenset) else list(indices)
    numbers = _arrays.as_array("indices", indices)
    if numbers.ndim != 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        advice = "; numpy.flatnonzero gives those of a mask" if numbers.dtype.kind == "b" else ""
        raise UsageError(
            f"indices must be one row of whole numbers, found {numbers.dtype} of shape "
            f"{numbers.shape}{advice}"
        )
    return numbers.astype(np.int64)


_GROUPS = {"window": Window, "crop": Crop}


class ReaderOption(NamedTuple):
    """A row of the table in src/reader/option_table.c."""

    name: str
    kind: str
    default: object
    traits: list[str]
    members: list[tuple[Any, ...]]

    def normalize_value(self, value: Any) -> Any:
        """The value in a form that can be compared, pickled, and iterated more than once."""
        if self.name == "image_dtype":
            return dtype_name(value)
        if self.name == "normalize" and isinstance(value, bool):
            value = {"obs": "standard"} if value else None
        if self.name == "features" and value is not None:
            return _feature_pairs(value)
        if value is not None and self.kind == "indices" and not isinstance(value, _Indices):
            return _Indices(index_array(value).tobytes())
        if value is not None and self.kind == "pairs":
            return _pair_list(self.name, value)
        if value is not None and self.kind == "reals":
            return _reals(self.name, value)
        return name_list(value) if self.kind in ("names", "bits") else value

    def encode(self, value: Any) -> object:
        """A normalized value as the binding takes it. The C library then checks the value."""
        if value is None and self.default is None:
            return None
        match self.kind:
            case "flag":
                return ("1" if value else "0",)
            case "integer":
                return (str(_as_integer(self.name, value)),)
            case "switch":
                return ("on" if value else "off",)
            case "choice":
                return (str(value),)
            case "bits":
                return tuple(map(str, value))
            case "pairs":
                return tuple(word for pair in value for word in pair)
            case "allocator":
                return _allocator.for_native(value)
            case "group":
                return self._encode_group(value)
        return value

    def _encode_group(self, value: object) -> dict[str, object]:
        group = _GROUPS[self.name]
        if not isinstance(value, group):
            raise TypeError(f"{self.name} must be a navpack.{group.__name__}, found {value!r}")
        members = (ReaderOption(*row) for row in self.members)
        return {
            row.name: row.encode(row.normalize_value(getattr(value, row.name))) for row in members
        }


_OPTIONS = {row[0]: ReaderOption(*row) for row in _native.reader_options()}
KEYWORDS = list(_OPTIONS)


def keywords_for(trait: str) -> set[str]:
    """The keywords with a trait: "batching", "shaping" or "training". See src/reader/options.h."""
    return {name for name, option in _OPTIONS.items() if trait in option.traits}


def scales_maps(options: Mapping[str, Any]) -> bool:
    return any(options.get(name) is not None for name in ("image_mean", "image_std"))


class ReaderOptions:
    """The keywords that a reader was given. `Reader` documents them.

    Attributes:
        changed: The keywords whose values are not the defaults.
        native: All of the keywords, as the binding takes them.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        if scales_maps(given):
            given = {"image_dtype": "float32", **given}
        values = {
            name: row.normalize_value(given[name])
            for name, row in _OPTIONS.items()
            if name in given
        }
        self.native = {name: _OPTIONS[name].encode(value) for name, value in values.items()}
        self.changed = {name: v for name, v in values.items() if v != _OPTIONS[name].default}
