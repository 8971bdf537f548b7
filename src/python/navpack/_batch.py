"""Batches of the C reader as dicts of arrays, with no copy."""

import functools
import json
from typing import Any

import numpy as np

Batch = dict[str, Any]


@functools.cache
def _typestr(dtype: str) -> str:
    return np.dtype(dtype).str


class _Memory:
    """An array's base object. The tensor's memory is reused once this is gone."""

    __slots__ = ("__array_interface__", "_owner")

    def __init__(self, owner: object, address: int, dtype: str, shape: tuple[int, ...]) -> None:
        self._owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": _typestr(dtype),
            "shape": shape,
        }


def adopt(raw: dict[str, Any]) -> Batch:
    batch = {
        name: np.asarray(_Memory(*value)) if type(value) is tuple else value
        for name, value in raw.items()
    }
    if "meta" in batch:
        batch["meta"] = [json.loads(text) for text in raw["meta"]]
    return batch
