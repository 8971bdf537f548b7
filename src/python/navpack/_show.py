"""Pictures of samples and predictions."""

import base64
import html
from pathlib import Path
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._build import StrPath
from navpack._errors import UsageError
from navpack._options import split_name, whole_number
from navpack._pack import Pack


class Picture:
    """A PNG that displays itself in a notebook.

    Attributes:
        png: The file's bytes.
        id, instruction: The sample's.
    """

    def __init__(self, png: bytes, id: str, instruction: str) -> None:
        self.png, self.id, self.instruction = png, id, instruction

    def save(self, path: StrPath) -> None:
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
    """From 0 to 255, for each pixel of the canvas."""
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


def show(pack: StrPath, split: str = "train", index: int = 0, prediction: Any = None) -> Picture:
    """A sample's map with its true path in pink, its start in yellow, and a prediction in blue.

    `prediction` is a mask or probabilities, by pixel or by patch, as an array or a tensor.
    """
    opened = pack if isinstance(pack, Pack) else Pack(pack)
    strengths = None if prediction is None else _strengths(prediction, opened.options["image_size"])
    split, number = split_name(split), whole_number("index", index, 0, 2**63 - 1)
    return Picture(*_native.pack_overlay(opened._handle, split, number, _arrays.address(strengths)))
