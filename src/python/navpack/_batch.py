"""Batches of the C reader as dicts of arrays, with no copy."""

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
    """An array's base object. The tensor's memory is reused once this is gone."""

    __slots__ = ("__array_interface__", "_owner", "loan")

    def __init__(
        self, owner: object, address: int, dtype: str, shape: tuple[int, ...], loan: object
    ) -> None:
        self._owner = owner
        self.loan = loan
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": _typestr(dtype),
            "shape": shape,
        }


def loan_of(array: Any) -> Any:
    """What the reader's allocator returned for an array of a batch, or None."""
    return getattr(array.base, "loan", None)


def adopt(raw: dict[str, Any]) -> Batch:
    """A slash in a tensor's name nests it: "obs/state" becomes `batch["obs"]["state"]`."""
    batch: Batch = {}
    for name, value in raw.items():
        place = batch
        while "/" in name:
            group, name = name.split("/", 1)
            place = place.setdefault(group, {})
        place[name] = np.asarray(_Memory(*value)) if type(value) is tuple else value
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


def to_world(batch: Mapping[str, Any], points: Any) -> _arrays.Array:
    """Rows and columns of a batch's pixels, of shape (B, ..., 2), in the corpus's units and order.

    It undoes whatever the reader did to each sample: a crop, an augmentation, another size.
    """
    if "transform" not in batch:
        raise UsageError("the batch has no 'transform'; name it in `fields`")
    transform = _arrays.as_array("transform", batch["transform"], np.float64)
    pixels = _arrays.as_array("points", points, np.float64)
    samples = transform.shape[:-1]
    between = pixels.ndim - len(samples) - 1
    if between < 0 or pixels.shape[: len(samples)] != samples or pixels.shape[-1] != 2:
        expected = ", ".join([*map(str, samples), "...", "2"])
        raise UsageError(f"points must have the shape ({expected}), found {pixels.shape}")
    return _arrays.to_world(transform.reshape(*samples, *[1] * between, 6), pixels)
