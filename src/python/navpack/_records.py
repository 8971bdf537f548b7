"""`Pack.records`: a pack's samples as the records that they could be built from."""

import functools
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from navpack import _arrays, _native

_MAP = -1
_KEPT_RASTERS = 4  # records often share a large map, but seldom come in its order


def read_records(
    pack: "_native.PackHandle", manifest: Mapping[str, Any], split: str
) -> Iterator[dict[str, Any]]:
    """Unlike a generator, this raises at once if the pack cannot give its records."""
    handle, count = _native.records_open(pack, split)

    def read_raster(index: int, dtype: str, pixel: list[int]) -> _arrays.Array:
        height, width, pixels = _native.records_raster(handle, index)
        return np.frombuffer(pixels, dtype).reshape(height, width, *pixel)

    @functools.lru_cache(_KEPT_RASTERS)
    def current_rasters(checksum: bytes) -> tuple[_arrays.Array | None, dict[str, _arrays.Array]]:
        layers = {
            name: read_raster(index, form["dtype"], form["shape"])
            for index, (name, form) in enumerate(manifest.get("layers", {}).items())
        }
        channels = manifest["options"]["channels"]
        return read_raster(_MAP, "uint8", [channels]) if "map" in fields else None, layers

    def read(index: int) -> dict[str, Any]:
        text, arrays, checksum = _native.records_read(handle, index)
        record: dict[str, Any] = json.loads(text)
        image, layers = current_rasters(checksum)
        if image is not None:
            record["image"] = image
        if layers:
            record["layers"] = dict(layers)
        for name, data in arrays.items():
            values = np.frombuffer(data, fields[name]["dtype"]).reshape(fields[name]["shape"])
            record.setdefault("arrays", {})[name.removeprefix("arrays/")] = values
        return record

    fields = manifest["fields"]
    return map(read, range(count))
