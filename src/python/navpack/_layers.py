"""Converts a caller's layers for the binding. Unlike a map's, their values are never scaled."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from navpack import _arrays, _native
from navpack._errors import Error


def _values(name: str, layer: Any) -> _arrays.Array:
    if _arrays.is_file_contents(layer):
        layer = _arrays.open_contents(name, layer)
    pillow = sys.modules.get("PIL.Image")
    if not pillow or not isinstance(layer, pillow.Image):
        return _arrays.as_array(name, layer)
    try:
        layer.load()
    except (OSError, SyntaxError, ValueError) as error:
        raise Error(f"{getattr(layer, 'filename', '') or name}: {error}") from None
    if layer.mode == "1":  # Pillow's own bools are 0 or 255 inside.
        return _arrays.as_array(name, layer.convert("L"), bool)
    # Older versions of Pillow open a 16-bit PNG in mode I.
    deep_png = layer.mode == "I" and layer.format == "PNG"
    return _arrays.as_array(name, layer, "uint16" if deep_png else None)


def layer_list(layers: Mapping[str, Any] | None) -> "list[_native.Layer]":
    """Each layer's name, and either its file's path or its array."""
    if layers is not None and not isinstance(layers, Mapping):
        raise TypeError(f"layers must map names to layers, found a {type(layers).__name__}")
    listed: list[_native.Layer] = []
    for name, layer in (layers or {}).items():
        if _arrays.is_path(layer):
            listed.append((name, os.fsencode(layer), None))
        elif layer is not None:
            listed.append((name, None, _values(f'the layer "{name}"', layer)))
    return listed
