"""All of a split's distinct maps as one array, for `Pack.maps` and `Mix.maps`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._errors import UsageError, check_keywords
from navpack._locate import OpenSource
from navpack._options import split_name
from navpack._reader import Reader

_OPTIONS = ("image_size", "image_dtype", "channels_first", "image_mean", "image_std", "threads")
_MAPS_AT_ONCE = 16


def read_maps(source: OpenSource, split: str, options: Mapping[str, Any]) -> _arrays.Array:
    check_keywords("maps()", options, _OPTIONS)
    samples = np.frombuffer(
        _native.first_samples_of_maps(source._parts(split_name(split))), np.int64
    )
    if len(samples) == 0:
        raise UsageError(f"the split {split!r} has no samples, and so no maps")
    with Reader(source, split, fields="input_image", cache_bytes=0, **options) as reader:
        first = reader.take(samples[:1])["input_image"]
        maps = np.empty((len(samples), *first.shape[1:]), first.dtype)
        for start in range(0, len(samples), _MAPS_AT_ONCE):
            some = slice(start, start + _MAPS_AT_ONCE)
            maps[some] = reader.take(samples[some])["input_image"]
    return maps
