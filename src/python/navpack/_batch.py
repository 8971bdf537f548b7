"""Turns the C reader's batches into dicts of arrays, with no copy."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from navpack import _arrays
from navpack._errors import UsageError

Batch = dict[str, Any]


@functools.cache
def _typestr(dtype: str) -> str:
    return np.dtype(dtype).str


class _Memory:
    """The `base` of a batch's array. It keeps the C tensor's memory from being reused."""

    __slots__ = ("__array_interface__", "_owner", "allocation")

    def __init__(
        self, owner: object, address: int, dtype: str, shape: tuple[int, ...], allocation: object
    ) -> None:
        self._owner = owner
        self.allocation = allocation
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": _typestr(dtype),
            "shape": shape,
        }


def allocation_of(array: Any) -> Any:
    """What the reader's allocator returned for an array of a batch, or None."""
    return getattr(array.base, "allocation", None)


def adopt(raw: dict[str, Any]) -> Batch:
    """Wraps a batch from the binding. The name "obs/state" becomes `batch["obs"]["state"]`."""
    batch: Batch = {}
    for name, value in raw.items():
        group_dict = batch
        while "/" in name:
            group, name = name.split("/", 1)
            group_dict = group_dict.setdefault(group, {})
        group_dict[name] = np.asarray(_Memory(*value)) if type(value) is tuple else value
    if "meta" in batch:
        batch["meta"] = [json.loads(text) for text in raw["meta"]]
    return batch


def map_values(batch: Mapping[str, Any], convert: Callable[[Any], Any]) -> Batch:
    """Convert each array and list of a batch, however deeply it is nested."""
    return {
        name: map_values(value, convert) if isinstance(value, Mapping) else convert(value)
        for name, value in batch.items()
    }


def map_arrays(batch: Mapping[str, Any], convert: Callable[[Any], Any]) -> Batch:
    """Convert each array of a batch, and leave its lists of strings as they are."""
    return map_values(batch, lambda v: convert(v) if isinstance(v, np.ndarray) else v)


def _transforms_for(batch: Mapping[str, Any], points: _arrays.Array) -> _arrays.Array:
    """The batch's transforms, shaped to broadcast against points of shape (B, ..., 2)."""
    if "transform" not in batch:
        raise UsageError("the batch has no 'transform'; name it in `fields`")
    transform = _arrays.as_array("transform", batch["transform"], np.float64)
    samples = transform.shape[:-1]
    between = points.ndim - len(samples) - 1
    if between < 0 or points.shape[: len(samples)] != samples or points.shape[-1] != 2:
        expected = ", ".join([*map(str, samples), "...", "2"])
        raise UsageError(f"points must have the shape ({expected}), found {points.shape}")
    return transform.reshape(*samples, *[1] * between, 6)


def to_world(batch: Mapping[str, Any], points: Any) -> _arrays.Array:
    """Converts a batch's (row, column) pixels, of shape (B, ..., 2), to the corpus's units.

    It undoes whatever the reader did to each sample: a crop, an augmentation, another size.
    """
    pixels = _arrays.as_array("points", points, np.float64)
    return _arrays.to_world(_transforms_for(batch, pixels), pixels)


def to_pixels(batch: Mapping[str, Any], points: Any) -> _arrays.Array:
    """Converts points in the corpus's units, of shape (B, ..., 2), to a batch's (row, column).

    It is the inverse of `to_world`. The results keep their fractions.
    """
    given = _arrays.as_array("points", points, np.float64)
    transforms = _transforms_for(batch, given)
    terms = transforms.reshape(*transforms.shape[:-1], 2, 3)
    return np.asarray((terms[..., :2] @ given[..., None])[..., 0] + terms[..., 2])
