"""Converts callers' arrays, tensors and images to the NumPy arrays that the binding takes."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from navpack._errors import Error, UsageError

Array = npt.NDArray[Any]
Warn = Callable[[str], object]

_NUMBERS = {bool, int, float}
_MAX_DIMENSIONS = 64
_NUMPY_FLOATS = ("torch.float16", "torch.float32", "torch.float64")


class DecodingError(Error):
    """An image cannot be decoded. A build from rows may skip its row."""


def as_array(name: str, values: Any, dtype: npt.DTypeLike | None = None) -> Array:
    """Converts values, or a tensor on any device, to a contiguous array in native byte order.

    Masked or complex values would be lost, so they raise an error that calls the values `name`.
    """
    values = unwrap(name, values)
    try:
        if dtype is not None and np.iscomplexobj(values):
            raise ValueError("its numbers are complex")
        array = np.asarray(values, dtype)
    except ValueError as error:
        raise UsageError(f"{name} is no array: {error}") from None
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def unwrap(name: str, values: Any, depth: int = 0) -> Any:
    """Turns the tensors in `values` into arrays. Refuses masked values: NumPy would drop masks."""
    if isinstance(values, list | tuple):
        if depth == _MAX_DIMENSIONS or _NUMBERS.issuperset(map(type, values)):
            return values
        return [unwrap(name, item, depth + 1) for item in values]
    if hasattr(values, "detach"):
        values = _from_tensor(values)
    if isinstance(values, np.ma.MaskedArray) and _any_masked(values.mask):
        raise UsageError(
            f"{name} has masked values, and a mask cannot be kept; "
            "say what they stand for with .filled(value)"
        )
    return values


def _any_masked(mask: Any) -> bool:
    """A structured array's mask has a bool for each member, which `any()` alone cannot read."""
    return bool(np.ravel(mask).view(bool).any())


def _from_tensor(tensor: Any) -> Array:
    if hasattr(tensor, "get_mask"):
        kept = _from_tensor(tensor.get_mask())
        return np.ma.MaskedArray(_from_tensor(tensor.get_data()), ~kept)
    tensor = tensor.detach().cpu()
    if str(getattr(tensor, "layout", "")).startswith("torch.sparse"):
        tensor = tensor.to_dense()
    kind = str(tensor.dtype)
    if kind.startswith(("torch.bfloat", "torch.float")) and kind not in _NUMPY_FLOATS:
        tensor = tensor.float()
    return np.asarray(tensor.numpy())


def numbers(name: str, values: Any, count: int) -> Array | None:
    array = None if values is None else as_array(name, values, np.float64).reshape(-1)
    if array is not None and array.size != count:
        raise UsageError(f"{name} must be {count} numbers, found {array.size}")
    return array


def of_shape(name: str, values: Any, shape: tuple[int, ...]) -> Array | None:
    array = None if values is None else as_array(name, values, np.float64)
    if array is not None and array.shape != shape:
        raise UsageError(f"{name} must have the shape {shape}, found {array.shape}")
    return array


def is_file_contents(image: object) -> bool:
    """Tells an image file's bytes from a path. Every image but a PGM or PPM contains a NUL."""
    if isinstance(image, bytes):
        return b"\0" in image or (image[:2] in (b"P5", b"P6") and b"\n" in image)
    return isinstance(image, bytearray) or (isinstance(image, memoryview) and image.ndim == 1)


def is_path(image: object) -> bool:
    return isinstance(image, str | bytes | os.PathLike) and not is_file_contents(image)


def open_contents(name: str, contents: bytes) -> Any:
    """A file's bytes as a Pillow image or, for a .npy file, as an array."""
    try:
        if contents[:6] == b"\x93NUMPY":
            return np.load(io.BytesIO(contents))
        from PIL import Image, ImageOps

        image = Image.open(io.BytesIO(contents))
        image.load()
        # Of all files, only a JPEG is turned by its EXIF orientation.
        return ImageOps.exif_transpose(image) if image.format in ("JPEG", "MPO") else image
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        known = type(error).__name__ != "UnidentifiedImageError"
        cause = error if known else f"they start {bytes(contents[:16])!r}, as no image file does"
        raise DecodingError(f"the bytes of {name} cannot be decoded: {cause}") from None


def pixels_of(image: Any, warn: Warn) -> Array:
    """An (H, W, C) uint8 array with the pixels that the same image would have as a PNG file.

    Floats run from 0 to 1, as `plt.imread` gives them.
    """
    if is_file_contents(image):
        image = open_contents("the image", image)
    pillow = sys.modules.get("PIL.Image")
    if pillow and isinstance(image, pillow.Image):
        try:
            image = _from_pillow(image, warn)
        except UsageError:
            raise
        except (OSError, SyntaxError, ValueError) as error:  # Pillow decodes a file only now
            raise Error(f"{getattr(image, 'filename', '') or 'the image'}: {error}") from None
    array = as_array("the image", image)
    if array.ndim not in (2, 3):
        raise UsageError(
            f"an image must be a file's path, or of shape (H, W) or (H, W, C); found {array.shape}"
        )
    array = array if array.ndim == 3 else array[:, :, None]
    if len(array) <= 4 < array.shape[2]:
        raise UsageError(
            f"an image must have its channels last, found the shape {array.shape}; "
            "use .permute(1, 2, 0) on a tensor, or .transpose(1, 2, 0) on an array"
        )
    pixels = _to_bytes(array, warn)
    grey_and_alpha = pixels.shape[2] == 2
    return pixels.take([0, 0, 0, 1], axis=2) if grey_and_alpha else pixels


def _to_bytes(array: Array, warn: Warn) -> Array:
    if array.dtype == np.uint8:
        return array
    if array.dtype == bool:
        return np.where(array, np.uint8(255), np.uint8(0))
    if array.dtype == np.uint16:
        warn(
            "a 16-bit image was cut to its high bytes, as its PNG file would be, so that values "
            "under 256 are black; give uint8 to choose the scale yourself"
        )
        return np.asarray(array >> 8, np.uint8)
    found = str(array.dtype)
    if array.dtype.kind in "iuf" and array.size:
        if array.dtype.kind == "f" and 0 <= array.min() <= array.max() <= 1:
            return np.asarray(np.rint(array * np.float32(255)), np.uint8)
        found += " with NaN" if np.isnan(array.min()) else f" from {array.min()} to {array.max()}"
    raise UsageError(
        f"an image must hold uint8, uint16, bools or floats from 0 to 1; found {found}"
    )


def _from_pillow(image: Any, warn: Warn) -> Array:
    key = image.info.get("transparency")
    if image.mode == "F" or image.mode.startswith("I"):
        grey = _deep_grey(image, warn)
        if key is None or grey.dtype != np.uint16:
            return grey
        return np.dstack([grey, np.where(grey == key, np.uint16(0), np.uint16(0xFFFF))])
    if image.mode in ("L", "RGB") and key is not None:
        warn("an image's transparent colour became alpha, as in its PNG file, for channels=4")
    elif image.mode in ("L", "RGB", "RGBA"):
        return np.asarray(image)
    # Pillow converts premultiplied grey to nothing but LA.
    return np.asarray((image.convert("LA") if image.mode == "La" else image).convert("RGBA"))


def _deep_grey(image: Any, warn: Warn) -> Array:
    """Pillow's modes I and F have no fixed value for white, so it is inferred from the pixels."""
    grey = np.asarray(image)
    # Older versions of Pillow open a 16-bit PNG in mode I.
    if image.mode.startswith("I;16") or image.format == "PNG" or not grey.size:
        return grey.astype(np.uint16)
    low, high = grey.min(), grey.max()
    if image.mode == "F" and low >= 0 and 0 < high <= 1:
        warn("an image of mode F with no value over 1 was taken to run from 0 to 1, as an array is")
        return grey
    if low >= 0 and high < 256:
        return grey.astype(np.uint8)
    if image.mode == "I" and low >= 0 and high <= 0xFFFF:
        return grey.astype(np.uint16)
    raise UsageError(
        f"in mode {image.mode}, values must run from 0 to at most "
        f"{255 if image.mode == 'F' else 0xFFFF}; found {low} to {high}"
    )


def to_world(transform: Array, points: Array) -> Array:
    """Undo transforms of shape (..., 6) on (row, column) points of shape (..., 2)."""
    terms = transform.reshape(*transform.shape[:-1], 2, 3)
    shifted = (points - terms[..., 2])[..., None]
    return np.asarray(np.linalg.inv(terms[..., :2]) @ shifted)[..., 0]
