"""`navpack.show`: pictures of samples and predictions.

This module only checks and converts arrays. The C library draws them (src/report/paint.h).
"""

import base64
import html
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._batch import to_pixels
from navpack._build_options import StrPath
from navpack._errors import UsageError
from navpack._options import split_name, whole_number
from navpack._pack import Pack
from navpack._score import as_json


class Picture:
    """A PNG that displays itself in a notebook.

    Attributes:
        png: The bytes of the PNG file.
        id: The sample's id.
        instruction: The sample's instruction.
    """

    def __init__(self, png: bytes, id: str, instruction: str) -> None:
        self.png, self.id, self.instruction = png, id, instruction

    def save(self, path: StrPath) -> None:
        """Writes the picture to a PNG file."""
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        caption = html.escape(f"{self.id}: {self.instruction}")
        return f'<figure><img src="{source}"><figcaption>{caption}</figcaption></figure>'

    def __repr__(self) -> str:
        return f"<picture of sample {self.id!r}: {self.instruction!r}>"


def _strengths(prediction: Any, size: int) -> _arrays.Array:
    """Converts a prediction, by pixel or by patch, to a (size, size) array from 0 to 255."""
    grid = _arrays.as_array("the prediction", prediction, np.float32)
    grid = grid[0] if grid.ndim == 3 and len(grid) == 1 else grid
    if grid.ndim != 2 or grid.shape[0] != grid.shape[1] or not grid.size or size % len(grid):
        raise UsageError(
            f"a prediction must be a square whose side divides {size}; found shape {grid.shape}"
        )
    if np.isnan(grid).any():
        raise UsageError("a prediction must run from 0 to 1, but this one holds NaN")
    if not 0 <= grid.min() <= grid.max() <= 1:
        raise UsageError("a prediction must run from 0 to 1; apply a sigmoid to logits first")
    patch = size // len(grid)
    return np.asarray(np.rint(grid * 255), np.uint8).repeat(patch, 0).repeat(patch, 1)


def _is_route(prediction: Any) -> bool:
    """Tells a route from a square of strengths. Two points from 0 to 1 are taken as a square."""
    if not hasattr(prediction, "shape"):
        steps = prediction if isinstance(prediction, list | tuple) else []
        first = steps[0] if steps else None
        first = first[0] if isinstance(first, list | tuple) and first else first
        if isinstance(prediction, Mapping) or isinstance(first, str | Mapping):
            return True
    elif getattr(prediction.dtype, "kind", "") in ("U", "O"):
        return True
    grid = _arrays.as_array("the prediction", prediction, np.float32)
    if grid.ndim != 2 or grid.shape[1] not in (2, 3):
        return False
    return len(grid) != grid.shape[1] or bool(((grid < 0) | (grid > 1)).any())


def _rgb(image: _arrays.Array) -> _arrays.Array:
    """Converts one map of a batch, in any type and layout, to (H, W, 3) uint8.

    Floats outside 0 to 1, as in a normalized map, are rescaled to span 0 to 255.
    """
    if image.shape[0] != image.shape[1]:
        image = image.transpose(1, 2, 0)
    if image.dtype != np.uint8:
        image = np.nan_to_num(image.astype(np.float32), posinf=0, neginf=0)
        if image.min() < 0 or image.max() > 1:
            image = (image - image.min()) / (np.ptp(image) or 1)
        image = np.rint(image * 255).astype(np.uint8)
    return np.ascontiguousarray(image[:, :, [0, 1, 2] if image.shape[2] >= 3 else [0, 0, 0]])


def _first_plane(layer: _arrays.Array) -> _arrays.Array:
    """Returns a layer's first channel, whether its channels come first or last."""
    if layer.ndim == 3:
        layer = layer[:, :, 0] if layer.shape[0] == layer.shape[1] else layer[0]
    return np.ascontiguousarray(layer)


def _route_in_pixels(transform: _arrays.Array | None, route: Any) -> _arrays.Array:
    try:
        points = _arrays.as_array("the prediction", route, np.float64)
    except (TypeError, ValueError):
        raise UsageError(
            "a batch takes a route as points; for any other form, use show(pack, split, id)"
        ) from None
    known = {} if transform is None else {"transform": transform}
    return np.ascontiguousarray(to_pixels(known, points))


def _show_row(batch: Mapping[str, Any], index: int, prediction: Any) -> Picture:
    def row(name: str, source: Mapping[str, Any] = batch) -> Any:
        if name not in source:
            return None
        count = len(source[name])
        if not -count <= index < count:
            raise UsageError(f"there is no sample {index}: the batch has {count}")
        value = source[name][index]
        return value if isinstance(value, str) else _arrays.as_array(name, value)

    def pixel_centre(name: str) -> tuple[float, ...]:
        return (np.nan, np.nan) if row(name) is None else tuple(row(name) + 0.5)

    image, mask, layers = row("input_image"), row("path_state"), batch.get("layers")
    layer = _first_plane(row(min(layers), layers)) if layers and image is None else None
    shown = next((raster for raster in (image, layer, mask) if raster is not None), None)
    if shown is None or shown.ndim != (3 if shown is image else 2):
        raise UsageError("expected a whole batch that has `input_image`, `layers` or `path_state`")
    size = shown.shape[1]
    pixels = None if image is None else _rgb(image)
    planes = (None if pixels is None else pixels[..., 0], layer, mask)
    if any(plane is not None and plane.shape != (size, size) for plane in planes):
        raise UsageError("the batch's map, layers and mask must be squares of one size")
    mask = None if mask is None else np.ascontiguousarray(mask != 0)
    strengths = route = None
    if prediction is not None and _is_route(prediction):
        route = _route_in_pixels(row("transform"), prediction)
    elif prediction is not None:
        strengths = _strengths(prediction, size)
    has_path, heading = row("has_path"), row("start_heading")
    png = _native.paint_sample(
        size,
        pixels,
        layer,
        mask,
        strengths,
        route,
        pixel_centre("start_position"),
        pixel_centre("goal_position") if has_path is None or has_path else (np.nan, np.nan),
        np.nan if heading is None else float(heading),
    )
    return Picture(png, row("id") or "", row("instruction") or "")


def show(
    pack: StrPath | Mapping[str, Any],
    split: str | int = "train",
    index: Any = 0,
    prediction: Any = None,
) -> Picture:
    """Draws a sample over its map.

    The path is pink, the start is a yellow dot with an arrow for the heading, the goal is a green
    diamond, and the prediction is blue.

    `show(pack, split, i)` draws a stored sample, and zooms in if its route is short.
    `show(batch, i)` draws a row of a batch as the model gets it, with any crop or augmentation.

    Args:
        pack: A pack, or a batch.
        split: The split's name. After a batch, the row's number.
        index: Text is a sample's id, and an integer is its index.
        prediction: A route, as `navpack.score` takes one: node ids, or points in the corpus's
            units. Or a square array or tensor of values from 0 to 1, such as a mask or
            probabilities, with one value for each pixel or for each patch.
    """
    if isinstance(pack, Mapping):
        if not isinstance(split, str):
            if np.ndim(index) or index != 0:
                raise TypeError(
                    "with a batch, pass one index, and pass the prediction as prediction="
                )
            index = split
        return _show_row(pack, whole_number("index", index, -(2**31)), prediction)
    opened = pack if isinstance(pack, Pack) else Pack(pack)
    strengths = route = None
    if prediction is not None and _is_route(prediction):
        route = as_json(prediction)
    elif prediction is not None:
        strengths = _strengths(prediction, opened.options["image_size"])
    id = index if isinstance(index, str) else None
    number = whole_number("index", index, 0, 2**63 - 1) if id is None else 0
    name = split_name(split)
    return Picture(*_native.pack_overlay(opened._handle, name, number, id, strengths, route))
