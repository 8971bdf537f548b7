"""Batches of the C reader as dicts of arrays, with no copy."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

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
