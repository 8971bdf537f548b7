"""Building a pack from records in memory: a DataFrame, a Hugging Face dataset, any iterable."""

import ast
import json
import operator
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from navpack import _arrays, _native, _printed
from navpack._build_options import Progress, StrPath
from navpack._errors import Error, UsageError
from navpack._writer import Writer, _to_json

# A table's cell may hold one of these as text.
_NESTED = {"path", "start", "bounds", "instructions", "tags", "meta", "layers", "arrays"}
_KEYS = _NESTED | {"split", "id", "instruction", "heading", "image", "steps"}
_TOKEN_KEYS = {"token_ids", "instr_encoding", "instr_encodings", "instr_enc", "instruction_tokens"}
_PROGRESS_SECONDS = 0.1
# For the outline of a column that is not read.
_OUTLINE_CHARACTERS = 200
_OUTLINE_ITEMS = 4
_SMALLEST_MAP = 8


class _RowWriter(Writer):
    _takes_rows = True

    def refuse(self, record: Mapping[str, Any], cause: str) -> None:
        """Treat a row as bad input: it is an error, or with skip_bad it is skipped and listed."""
        names = {key: record.get(key) for key in ("split", "id")}
        _native.writer_add(self._handle, _to_json(names), None, 0, [], [], cause)
        self._count += 1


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
    """Turns pandas' missing values into None, and Arrow's arrays of objects into lists."""
    if isinstance(cell, np.ndarray) and cell.dtype == object:
        return [_plain(item) for item in cell]
    if isinstance(cell, Mapping):
        return {key: _plain(item) for key, item in cell.items()}
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell


def _cell(key: str, cell: Any) -> Any:
    if isinstance(cell, float | np.floating) and np.isnan(cell):
        return None
    return _printed.parse(key, cell) if key in _NESTED and isinstance(cell, str) else _plain(cell)


def _raster(cell: Any) -> Any:
    """A cell's map or layer. Hugging Face stores an undecoded image as a dict of bytes and path."""
    if isinstance(cell, str) and cell.startswith(("b'", 'b"', "{'bytes':")):  # after a CSV file
        with suppress(ValueError, SyntaxError):
            cell = ast.literal_eval(cell)
    if isinstance(cell, Mapping):
        cell = bytearray(cell["bytes"]) if cell.get("bytes") else cell.get("path")
    return None if isinstance(cell, bytes) and not cell else cell


def _is_json(cell: Any) -> bool:
    """Whether a cell holds only lists, numbers and text, judging by its first items."""
    while isinstance(cell, list | tuple) and cell:
        cell = cell[0]
    if isinstance(cell, Mapping):
        return "bytes" not in cell
    is_file = isinstance(cell, bytes | bytearray | os.PathLike)
    return not (is_file or hasattr(cell, "shape") or hasattr(cell, "getbands"))


def _take_objects(record: dict[str, Any], key: str) -> Mapping[str, Any] | None:
    """Removes and returns this member if it holds arrays or images, which JSON cannot carry."""
    members = record.get(key)
    if isinstance(members, Mapping) and not all(map(_is_json, members.values())):
        del record[key]
        return members
    return None


def _is_image(cell: Any) -> bool:
    if isinstance(cell, bytes):
        return cell.startswith((b"\x89PNG", b"\xff\xd8\xff", b"P5", b"P6", b"II*", b"MM\0"))
    if isinstance(cell, Mapping):
        return _is_image(cell.get("bytes"))
    if getattr(cell, "ndim", None) in (2, 3):
        sides = sorted(cell.shape)
        has_colours = len(sides) == 3 and sides[0] in (1, 3, 4)
        has_bytes = str(getattr(cell, "dtype", "")).endswith("uint8")
        return (has_colours or has_bytes) and sides[-2] >= _SMALLEST_MAP
    return hasattr(cell, "getbands")


def _outline(cell: Any, depth: int = 0) -> Any:
    """A small JSON value that stands for a cell of a column that navpack does not read.

    It is enough for the C library to notice a map or a goal there, as it does in a file.
    """
    if cell is None or isinstance(cell, (int, float)):
        return cell
    if isinstance(cell, str):
        text = cell[-_OUTLINE_CHARACTERS:]
        try:
            cell = _printed.parse("", text)
        except Error:
            return text
        if isinstance(cell, str):
            return text
    if isinstance(cell, (list, tuple)) or getattr(cell, "ndim", None) == 1:
        return [_outline(item, 1) for item in islice(cell, _OUTLINE_ITEMS) if depth == 0]
    if isinstance(cell, os.PathLike):
        return os.fsdecode(cell)
    if _is_image(cell):
        return "image.png"
    if isinstance(cell, Mapping) and depth == 0:
        items = islice(cell.items(), _OUTLINE_ITEMS)
        return {str(key): _outline(item, 1) for key, item in items}
    return float(cell) if isinstance(cell, np.integer | np.floating) else {}


def _token_ids(key: str, cell: Any) -> Any:
    """A cell of token ids as plain lists, or None. Few builds need it, so this never fails."""
    with suppress(Error, TypeError, ValueError):
        ids = _printed.parse(key, cell) if isinstance(cell, str) else _plain(cell)
        return json.loads(_to_json({key: ids})).get(key)
    return None


def _add(writer: _RowWriter, split: str | None, given: Mapping[Any, Any]) -> None:
    record: dict[str, Any] = {"split": split}
    refusal = None
    for name, cell in given.items():
        key = str(name).strip().lower()
        if key in _TOKEN_KEYS:
            record[key] = _token_ids(key, cell)
        elif key == "image_name" and isinstance(cell, str):
            record[key] = cell
        elif key == "route" and isinstance(cell, Mapping) and "scoring_rule" in cell:
            record[key] = _plain(cell)
        elif key not in _KEYS:
            record[str(name)] = _outline(cell)
        elif name == key or key not in given:
            try:
                value = _cell(key, cell)
            except Error as error:
                value, refusal = None, str(error)
            record[key] = record.get(key) if value is None else value
    if refusal:
        writer.refuse(record, refusal)
        return
    image, steps = _raster(record.pop("image", None)), record.pop("steps", None)
    layers, arrays = _take_objects(record, "layers"), _take_objects(record, "arrays")
    layers = layers and {name: _raster(layer) for name, layer in layers.items()}
    try:
        writer._add(record, image, layers, steps if isinstance(steps, Mapping) else None, arrays)
    except _arrays.DecodingError as error:
        writer.refuse(record, str(error))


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
