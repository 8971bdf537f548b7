"""Reads the files that panorama features are published in, one row at a time."""

import base64
import binascii
import gzip
import os
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from navpack._errors import Error, needs_extra
from navpack._features import Features
from navpack._importer import at

_VIEWS = 36
_TSV_COLUMNS = 6
_MAX_TSV_LINE = 2**28

# LMDB maps its file, and the pages that were read count as the process's memory until it is closed.
_LMDB_BYTES_PER_OPENING = 2**25


class Row(NamedTuple):
    location: str  # for messages: the file, and the key
    key: Any
    values: Any


class Rows(NamedTuple):
    name: str
    total: int | None  # if it is known in advance
    items: Iterator[Row]


def open_rows(source: Any) -> Rows:
    """The rows of a mapping, or of a file in the format that its name or its folder shows."""
    if isinstance(source, Mapping):
        name = os.fspath(source) if isinstance(source, os.PathLike) else "the mapping"
        return Rows(name, len(source), _mapping_rows(name, source))
    if not isinstance(source, str | bytes | os.PathLike):
        raise TypeError(f"the source must be a path or a mapping, found a {type(source).__name__}")
    path = os.fsdecode(source)
    if not os.path.exists(path):
        raise Error(f"{path}: no such file or folder")
    if os.path.isfile(os.path.join(path, "features.safetensors")):
        return open_rows(Features(path))
    if os.path.isdir(path) or path.lower().endswith((".mdb", ".lmdb")):
        return _open_lmdb(path)
    if path.lower().endswith((".tsv", ".tsv.gz")):
        return Rows(path, None, _tsv_rows(path))
    return _open_hdf5(path)


def _mapping_rows(name: str, mapping: Mapping[Any, Any]) -> Iterator[Row]:
    for key in mapping:
        yield Row(f"{name}: {key!r}", key, mapping[key])


def _open_hdf5(path: str) -> Rows:
    with needs_extra("features"):
        import h5py

    def rows() -> Iterator[Row]:
        with at(path, OSError, RuntimeError, KeyError), h5py.File(path) as file:
            for key in file:
                with at(repr(key), OSError, RuntimeError, KeyError):
                    if not isinstance(dataset := file[key], h5py.Dataset):
                        raise Error("it is a group; expected a dataset for each SCAN_VIEWPOINT")
                    values = dataset[()]
                yield Row(f"{path}: {key!r}", key, values)

    with at(path, OSError):
        if not h5py.is_hdf5(path):
            raise Error("expected an HDF5 file, a .tsv or .tsv.gz file, or an LMDB folder")
        with h5py.File(path) as file:
            return Rows(path, len(file), rows())


def _tsv_rows(path: str) -> Iterator[Row]:
    opener = gzip.open if path.lower().endswith(".gz") else open
    faults = OSError, EOFError, zlib.error, UnicodeError
    with at(path, *faults), opener(path, "rt", encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_TSV_LINE), ""), 1):
            cells = [cell.strip().strip('"') for cell in line.strip().split("\t")]
            is_header = number == 1 and cells[-1].lower() == "features"
            if is_header or not line.strip():
                continue
            key = "_".join(cells[:2])[:200]
            location = f"line {number}: {key!r}"
            if not line.endswith("\n"):
                location += " (the last line has no line break, so the file may be cut short)"
            with at(location):
                values = _decode_tsv_cells(cells)
            yield Row(f"{path}: {location}", key, values)


def _decode_tsv_cells(cells: list[str]) -> Any:
    if len(cells) != _TSV_COLUMNS:
        raise Error(
            f"expected {_TSV_COLUMNS} columns separated by tabs (scan, viewpoint, width, height, "
            f"vfov and features), found {len(cells)}"
        )
    try:
        data = base64.b64decode(cells[-1], validate=True)
    except (binascii.Error, ValueError) as error:
        raise Error(f"its features are not valid base64: {error}") from None
    if len(data) % (4 * _VIEWS):
        raise Error(f"its features have {len(data):,} bytes, which is not {_VIEWS} x D float32")
    return np.frombuffer(data, "<f4").reshape(_VIEWS, len(data) // (4 * _VIEWS))


def _open_lmdb(path: str) -> Rows:
    with needs_extra("features"):
        import lmdb
        import msgpack  # noqa: F401

    is_folder = os.path.isdir(path)

    def open_database() -> Any:
        return lmdb.open(path, subdir=is_folder, readonly=True, lock=False)

    def rows() -> Iterator[Row]:
        start: bytes | None = b""
        while start is not None:
            with at(path, lmdb.Error), open_database() as database, database.begin() as reading:
                cursor, size = reading.cursor(), 0
                entries, start = iter(cursor if cursor.set_range(start) else ()), None
                for key, value in entries:
                    if size > _LMDB_BYTES_PER_OPENING:
                        start = key
                        break
                    size += len(value)
                    name = repr(key.decode(errors="replace"))
                    with at(name):
                        values = _decode_msgpack(value)
                    yield Row(f"{path}: {name}", key, values)

    data_file = os.path.join(path, "data.mdb") if is_folder else path
    if not os.path.isfile(data_file):
        raise Error(f"{path}: expected an LMDB folder, with a data.mdb; or name a file")
    with at(path, lmdb.Error), open_database() as database:
        # LMDB would end the process with SIGBUS on reaching a page that is missing.
        statistics, size = database.stat(), os.path.getsize(data_file)
        needed = (database.info()["last_pgno"] + 1) * statistics["psize"]
        if size < needed:
            raise Error(f"the file is cut short: it has {size:,} bytes, expected {needed:,}")
        return Rows(path, statistics["entries"], rows())


def _decode_msgpack(value: bytes) -> Any:
    """Reads the form that msgpack-numpy writes. That package would also unpickle objects."""
    import msgpack

    try:
        packed = msgpack.unpackb(value, raw=True)
        dtype = np.dtype(packed[b"type"].decode())
        if dtype.hasobject or packed.get(b"kind"):
            raise Error("it holds objects or records, which are not read; expected numbers")
        return np.frombuffer(packed[b"data"], dtype).reshape(packed[b"shape"])
    except (msgpack.UnpackException, ValueError, TypeError, LookupError, AttributeError) as error:
        raise Error(
            f"expected an array as msgpack-numpy writes it ({type(error).__name__}: {error}); "
            "pickles are never read"
        ) from None
