"""Building a pack from records in memory: a DataFrame, a Hugging Face dataset, any iterable."""

import ast
import io
import json
import operator
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from navpack._build import Progress, StrPath
from navpack._errors import Error, UsageError
from navpack._writer import Writer

# A table's cell may hold one of these as text: JSON, or Python's spelling as pandas writes it.
_NESTED = {"path", "start", "bounds", "instructions", "tags", "meta", "layers", "arrays"}
_KEYS = _NESTED | {"split", "id", "instruction", "heading", "image", "steps"}
_PROGRESS_SECONDS = 0.1


class _RowWriter(Writer):
    _takes_rows = True


def _records(rows: Any) -> Iterable[Any]:
    if hasattr(rows, "itertuples"):  # pandas
        if rows.index.name == "id" and "id" not in rows.columns:
            rows = rows.reset_index()
        cells = rows.itertuples(index=False, name=None)
        return (dict(zip(rows.columns, row, strict=True)) for row in cells)
    if hasattr(rows, "iter_rows"):  # Polars
        rows = rows.iter_rows(named=True)
    elif hasattr(rows, "to_pylist"):  # Arrow
        rows = rows.to_pylist()
    if not isinstance(rows, Iterable):
        raise TypeError(f"the source must be a path, a table or records, found {rows!r}")
    return rows


def _with_splits(rows: Any) -> Iterator[tuple[str | None, Any]]:
    for split, table in rows.items() if isinstance(rows, Mapping) else [(None, rows)]:
        for record in _records(table):
            if not isinstance(record, Mapping):
                raise UsageError(
                    f"a record must be a dict, found a {type(record).__name__}; give a list of "
                    "them, a table, or a dict of either by split"
                )
            yield split, record


def _plain(cell: Any) -> Any:
    """pandas' missing values as None, and Arrow's arrays of objects as lists."""
    if isinstance(cell, np.ndarray) and cell.dtype == object:
        return [_plain(item) for item in cell]
    if isinstance(cell, Mapping):
        return {key: _plain(item) for key, item in cell.items()}
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


def _cell(key: str, cell: Any) -> Any:
    if isinstance(cell, float | np.floating) and np.isnan(cell):
        return None
    if key in _NESTED and isinstance(cell, str) and cell.lstrip()[:1] in tuple("[({"):
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, SyntaxError, RecursionError):
                return parse(cell.strip())
    return _plain(cell)


def _image(cell: Any) -> Any:
    """Hugging Face keeps an image that is not decoded as its bytes and its path."""
    if not isinstance(cell, Mapping) or not cell.get("bytes"):
        return cell.get("path") if isinstance(cell, Mapping) else cell
    from PIL import Image

    return Image.open(io.BytesIO(cell["bytes"]))


def _is_json(cell: Any) -> bool:
    """Whether it is made of Python's own lists, numbers and text, as far as its first items say."""
    while isinstance(cell, list | tuple) and cell:
        cell = cell[0]
    return not hasattr(cell, "shape") and not hasattr(cell, "getbands")


def _take_objects(record: dict[str, Any], key: str) -> Mapping[str, Any] | None:
    """What only a program can give leaves the record. The rest is read as a file's would be."""
    members = record.get(key)
    if isinstance(members, Mapping) and not all(map(_is_json, members.values())):
        del record[key]
        return members
    return None


def _add(writer: _RowWriter, split: str | None, given: Mapping[Any, Any]) -> None:
    record: dict[str, Any] = {"split": split}
    for name, cell in given.items():
        key = str(name).strip().lower()
        if key in _KEYS and (name == key or key not in given):
            value = _cell(key, cell)
            record[key] = record.get(key) if value is None else value
    image, steps = _image(record.pop("image", None)), record.pop("steps", None)
    layers, arrays = _take_objects(record, "layers"), _take_objects(record, "arrays")
    writer._add(record, image, layers, steps if isinstance(steps, Mapping) else None, arrays)


def build_rows(
    rows: Any, out: StrPath | None, progress: Progress | None, options: dict[str, Any]
) -> dict[str, Any]:
    if (out := out or options.get("out_path")) is None:
        raise UsageError("a build needs OUT, the pack's folder")
    total, reported = 0 if isinstance(rows, Mapping) else operator.length_hint(rows), 0.0
    with _RowWriter(out, **options) as writer:
        for number, (split, record) in enumerate(_with_splits(rows)):
            try:
                _add(writer, split, record)
            except (Error, TypeError) as error:
                if str(error).startswith(f"row {number}: "):
                    raise
                raise type(error)(f"row {number}: {error}") from None
            if progress and time.monotonic() > reported + _PROGRESS_SECONDS:
                progress("collect", min(number / total, 1) if total else 0, number + 1)
                reported = time.monotonic()
        return writer.close()
