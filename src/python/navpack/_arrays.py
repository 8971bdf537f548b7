"""Callers' arrays, brought to the form in which the C library reads them."""

import os
from typing import Any

import numpy as np
import numpy.typing as npt

from navpack._errors import UsageError

Array = npt.NDArray[Any]
NO_PIXELS = (0, 0, 0, 0)


def as_array(values: Any, dtype: npt.DTypeLike | None = None) -> Array:
    """A dense array in the machine's byte order. A tensor may be on any device."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values
        values = values.numpy()
    array = np.asarray(values, dtype)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def address(array: Array | None) -> int:
    return 0 if array is None else int(array.ctypes.data)


def numbers(name: str, values: Any, count: int) -> Array | None:
    array = None if values is None else as_array(values, np.float64).reshape(-1)
    if array is not None and array.size != count:
        raise UsageError(f"{name} must be {count} numbers, found {array.size}")
    return array


def is_path(image: object) -> bool:
    return isinstance(image, str | bytes | os.PathLike)


def pixels_of(image: Any) -> Array:
    """An (H, W, C) uint8 array. Floats run from 0 to 1, as `plt.imread` gives them."""
    if getattr(image, "mode", "L") not in ("L", "RGB", "RGBA"):
        image = image.convert("RGBA")
    array = as_array(image)
    if array.dtype.kind == "f" and array.size and 0 <= array.min() <= array.max() <= 1:
        array = np.rint(array * np.float32(255)).astype(np.uint8)
    if array.dtype != np.uint8 or array.ndim not in (2, 3):
        raise UsageError(
            "an image must be a PNG's path, or an (H, W) or (H, W, C) array of uint8 or of floats "
            f"from 0 to 1; found {array.dtype} of shape {array.shape}"
        )
    return array if array.ndim == 3 else array[:, :, None]


def describe(pixels: Array | None) -> tuple[int, ...]:
    return NO_PIXELS if pixels is None else (address(pixels), *pixels.shape)


def to_world(transform: Array, points: Array) -> Array:
    """Undo transforms of shape (..., 6) on (row, column) points of shape (..., 2)."""
    terms = transform.reshape(*transform.shape[:-1], 2, 3)
    shifted = (points - terms[..., 2])[..., None]
    return np.asarray(np.linalg.inv(terms[..., :2]) @ shifted)[..., 0]
