"""Converts rows of features to a feature table."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._build_options import StrPath
from navpack._errors import Error, UsageError, needs_extra, warn
from navpack._feature_sources import Rows, open_rows
from navpack._features import Features
from navpack._options import dtype_name, whole_number

_DTYPES = ["float16", "float32", "float64", "bool"]
_DTYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def _key_text(key: Any) -> str:
    if isinstance(key, tuple) and len(key) == 2:
        return "_".join(map(_key_text, key))
    text = key.decode() if isinstance(key, bytes) else key
    if not isinstance(text, str) or "\0" in text:
        raise Error('a key must be text, such as "SCAN_VIEWPOINT", or a pair of texts')
    text.encode()  # refuses a lone surrogate
    return text


def _first_columns(values: _arrays.Array, columns: int) -> _arrays.Array:
    if values.ndim == 0 or values.shape[-1] < columns:
        raise Error(f"it has the shape {values.shape}, so it lacks {columns} columns")
    return values[..., :columns]


def _cast(values: _arrays.Array, dtype: str | None) -> _arrays.Array:
    if values.dtype.kind not in "biuf":
        raise Error(f"expected numbers, found {values.dtype}")
    target = np.dtype(dtype or ("float32" if values.dtype.kind == "f" else values.dtype))
    with np.errstate(all="ignore"):
        cast = values.astype(target, order="C", copy=False)
    if not np.can_cast(values.dtype, target):
        lost = np.isinf(cast) & np.isfinite(values) if target.kind == "f" else cast != values
        if lost.any():
            verb = "overflows" if target.kind == "f" else "does not fit"
            raise Error(f"the value {values[lost][0]} {verb} {target}; choose another dtype")
    return cast


def _converted(
    rows: Rows, columns: int | None, dtype: str | None
) -> Iterator[tuple[bytes, str, _arrays.Array]]:
    with needs_extra("features"):
        from tqdm import tqdm

    first_shape, not_finite = None, []
    # With disable=None, the bar shows only on a terminal.
    for row in tqdm(rows.items, "Converting", rows.total, unit=" rows", disable=None):
        try:
            key, values = _key_text(row.key), _arrays.as_array("it", row.values)
            first_shape = first_shape or values.shape
            if columns and values.shape != first_shape:
                raise Error(f"it has the shape {values.shape}, but the first row {first_shape}")
            values = _cast(_first_columns(values, columns) if columns else values, dtype)
        except (Error, UnicodeError) as error:
            raise Error(f"{row.location}: {error}") from None
        if not np.isfinite(values).all():
            not_finite.append(key)
        yield os.fsencode(row.location), key, values
    if first_shape is None:
        raise Error(f"{rows.name}: it has no rows")
    if not_finite:
        warn(
            f"{rows.name}: NaN or infinity is kept in {len(not_finite):,} of the rows, first in "
            f"{not_finite[0]!r}"
        )


def convert(
    source: Any, out: StrPath, columns: int | None, dtype: Any, overwrite: bool
) -> Features:
    count = None if columns is None else whole_number("columns", columns, 1)
    name = None if dtype is None else dtype_name(dtype)
    if name not in (None, *_DTYPES):
        raise UsageError(f"dtype must be one of {', '.join(_DTYPES)}; found {dtype!r}")
    _native.features_write(os.fsencode(out), overwrite, _converted(open_rows(source), count, name))
    return Features(out)
