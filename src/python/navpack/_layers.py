"""A caller's layers, in the form in which the C library reads them."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from navpack import _arrays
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


class Layers:
    """Keeps the arrays alive for as long as it is itself.

    Attributes:
        native: For each layer, its name, path, type, shape and address.
    """

    def __init__(self, layers: Mapping[str, Any] | None) -> None:
        if layers is not None and not isinstance(layers, Mapping):
            raise TypeError(f"layers must map names to layers, found a {type(layers).__name__}")
        self._arrays: list[_arrays.Array] = []
        self.native: list[tuple[str, bytes | None, str, tuple[int, ...], int]] = []
        for name, layer in (layers or {}).items():
            if _arrays.is_path(layer):
                self.native.append((name, os.fsencode(layer), "", (), 0))
            elif layer is not None:
                array = _values(f'the layer "{name}"', layer)
                self._arrays.append(array)
                described = array.dtype.name, array.shape, _arrays.address(array)
                self.native.append((name, None, *described))
