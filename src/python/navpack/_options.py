"""A reader's keywords, which come from the C library's table of options."""

import dataclasses
import operator
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from navpack import _allocator, _arrays, _native
from navpack._errors import UsageError


def whole_number(name: str, value: int, least: int, most: int = 2**31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, found {value!r}") from None
    if not least <= number <= most:
        raise UsageError(f"{name} must be from {least} to {most}, found {number}")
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
    """Shows each map from its agent. Masks, points, headings and `transform` follow the view.

    Attributes:
        extent: The view's side, in the corpus's units.
        center: "start", or "route" for a point of the path, drawn anew each epoch. The sample is
            then as if it started there, facing the way that it came.
        anchor: Where that point lies in the view, as fractions of its rows and columns.
        heading_up: Turn the view so that the agent faces the top, if it has a heading.
        shift: The most random displacement along each of the map's axes, in the corpus's units.
        spin: The most random turn, in degrees.
    """

    __module__ = "navpack"

    extent: float
    center: str = "start"
    anchor: tuple[float, float] = (0.5, 0.5)
    heading_up: bool = False
    shift: float = 0.0
    spin: float = 0.0

    def __post_init__(self) -> None:
        own = vars(self)
        given = self.extent
        for name in "extent", "shift", "spin":
            (own[name],) = _reals(name, own[name], 1)
        own["anchor"] = _reals("anchor", self.anchor, 2)
        own["heading_up"] = bool(self.heading_up)
        if not 0 < self.extent < np.inf:
            raise UsageError(
                f"a crop needs an extent above 0: its side, in the corpus's units; found {given!r}"
            )


def _pair_list(name: str, pairs: Any) -> tuple[tuple[str, str], ...]:
    listed = tuple(pairs.items() if isinstance(pairs, Mapping) else pairs)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in listed):
        raise UsageError(f"{name} must be a dict or a list of pairs, found {pairs!r}")
    return listed


class _Indices(bytes):
    """Places as int64, which can be compared and pickled."""

    def __repr__(self) -> str:
        return f"<{len(self) // 8:,} places>"


def places_of(indices: Any) -> _arrays.Array:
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
    initial: int
    least: int
    most: int
    traits: list[str]
    choices: list[tuple[str, int]]
    members: list[tuple[Any, ...]]

    @property
    def default(self) -> object:
        if "optional" in self.traits or self.kind not in ("flag", "integer", "choice"):
            return None
        names = {number: name for name, number in self.choices}
        return bool(self.initial) if self.kind == "flag" else names.get(self.initial, self.initial)

    def settle(self, value: Any) -> Any:
        """The value in a form that can be compared, pickled and used twice."""
        if self.name == "image_dtype":
            return dtype_name(value)
        if self.name == "normalize" and isinstance(value, bool):
            value = {"obs": "standard"} if value else None
        if value is not None and self.kind == "indices" and not isinstance(value, _Indices):
            return _Indices(places_of(value).tobytes())
        if value is not None and self.kind == "pairs":
            return _pair_list(self.name, value)
        if value is not None and self.kind == "reals":
            return _reals(self.name, value)
        return name_list(value) if self.kind in ("names", "bits") else value

    def encode(self, value: Any) -> object:
        """A settled value as the C library takes it. None leaves the option alone."""
        if value is None and self.default is None:
            return None
        match self.kind:
            case "flag":
                return bool(value)
            case "integer":
                return whole_number(self.name, value, self.least, self.most)
            case "switch":
                return self.choices[not value][1]
            case "choice":
                return self._choose([value], "must be", " or ")
            case "bits":
                return self._choose(set(value), "takes", " and ")
            case "pairs":
                return tuple(word for pair in value for word in pair)
            case "allocator":
                return _allocator.for_native(value)
            case "group":
                return self._encode_group(value)
        return value

    def _choose(self, names: Iterable[str], verb: str, conjunction: str) -> int:
        numbers = dict(self.choices)
        for name in names:
            if name not in numbers:
                *others, last = map(repr, numbers)
                expected = ", ".join(others) + conjunction + last
                raise UsageError(f"{self.name} {verb} {expected}, found {name!r}")
        return sum(numbers[name] for name in names)

    def _encode_group(self, value: object) -> dict[str, object]:
        group = _GROUPS[self.name]
        if not isinstance(value, group):
            raise TypeError(f"{self.name} must be a navpack.{group.__name__}, found {value!r}")
        members = (ReaderOption(*row) for row in self.members)
        return {row.name: row.encode(row.settle(getattr(value, row.name))) for row in members}


_OPTIONS = {row[0]: ReaderOption(*row) for row in _native.reader_options()}
KEYWORDS = list(_OPTIONS)


def keywords_for(trait: str) -> set[str]:
    """The keywords that are for "batching", "shaping" or "training"."""
    return {name for name, option in _OPTIONS.items() if trait in option.traits}


def scales_maps(options: Mapping[str, Any]) -> bool:
    return any(options.get(name) is not None for name in ("image_mean", "image_std"))


class ReaderOptions:
    """The keywords that a reader was given. `Reader` documents them.

    Attributes:
        changed: Those that are not at their defaults.
        native: The same, as the C library takes them.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        if scales_maps(given):
            given = {"image_dtype": "float32", **given}
        values = {name: row.settle(given[name]) for name, row in _OPTIONS.items() if name in given}
        self.native = {name: _OPTIONS[name].encode(value) for name, value in values.items()}
        self.changed = {name: v for name, v in values.items() if v != _OPTIONS[name].default}
