"""Building a pack from a program's own arrays."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from navpack import _arrays, _native
from navpack._build_options import StrPath, decode_summary, encode_options, with_paths
from navpack._errors import Error, UsageError
from navpack._layers import layer_list
from navpack._options import name_list

if TYPE_CHECKING:
    from typing_extensions import Self


def _flatten(steps: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, _arrays.Array]]:
    for name, value in steps.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}/")
        else:
            yield f"{prefix}{name}", _arrays.as_array(f'the step field "{prefix}{name}"', value)


def _sample_arrays(arrays: Mapping[str, Any] | None) -> list[tuple[str, _arrays.Array]]:
    if arrays is not None and not isinstance(arrays, Mapping):
        raise TypeError(f"arrays must map names to arrays, found a {type(arrays).__name__}")
    given = [(name, value) for name, value in (arrays or {}).items() if value is not None]
    return [(name, _arrays.as_array(f'the array "{name}"', value)) for name, value in given]


def _to_json(record: Mapping[str, Any]) -> str:
    """The record as JSON, without its None values, and with arrays and tensors as lists."""

    def member(key: str) -> str:
        def plain(value: Any) -> Any:
            if not hasattr(value, "tolist"):
                raise TypeError(f"a {type(value).__name__} cannot be stored as JSON")
            if key == "meta" and isinstance(value, np.ma.MaskedArray):
                return value.tolist()  # a masked value becomes null, which says what the mask did
            return _arrays.unwrap(f'"{key}"', value).tolist()

        return f"{json.dumps(key)}: {json.dumps(record[key], default=plain)}"

    given = {key: value for key, value in record.items() if value is not None}
    with suppress(TypeError):  # most records hold no array, and one call is much faster
        return json.dumps(given)
    return "{" + ", ".join(map(member, given)) + "}"


class Writer:
    """Streams samples into a pack, which is published when the `with` block ends without error.

    Example::

        with navpack.Writer("pack") as writer:
            writer.add(instruction="lift the cube", steps={"obs/state": states, "actions": actions})

    It takes the options of `navpack.build`, and warns of those about reading a corpus.

    Attributes:
        summary: What `navpack.build` returns, once the pack is published.
    """

    __module__ = "navpack"
    _takes_rows = False

    def __init__(self, out: StrPath, **options: object) -> None:
        self._out = os.fspath(out)
        options, notes = with_paths(options, out_path=out)
        self._warnings = dict.fromkeys(notes, "")
        self._count = 0
        self._lock = threading.Lock()
        self._open = True
        encoded = encode_options("Writer", options)
        self._handle = _native.writer_open(encoded, self._takes_rows)
        self.summary: dict[str, Any] | None = None

    def add(
        self,
        *,
        split: str = "train",
        id: str | int | None = None,
        instruction: str | None = None,
        path: Any = None,
        image: Any = None,
        tags: str | Iterable[str] | None = None,
        steps: Mapping[str, Any] | None = None,
        meta: Mapping[str, Any] | None = None,
        bounds: Any = None,
        start: Any = None,
        heading: float | None = None,
        layers: Mapping[str, Any] | None = None,
        arrays: Mapping[str, Any] | None = None,
        token_ids: Any = None,
    ) -> None:
        """Add a sample. One that is refused raises `navpack.Error`, and leaves the writer usable.

        Text, image, layers, path, steps and arrays are each optional, but every sample must have
        those that the first has, with the same types and row shapes.

        Args:
            split: The split that the sample belongs to.
            id: Its name within that split. By default it is the sample's number.
            instruction: The text.
            path: The route's points, as (x, y) in the image's pixels or within `bounds`.
            start: One such point, for a sample whose path is not known.
            bounds: The image's left, top, right and bottom, in the units of the points.
            heading: At the start, in degrees clockwise from the image's top.
            image: The map: a file's path or its bytes, a Pillow image, an array or a tensor.
            layers: Rasters of labels or measures by name, each in any form that `image` takes.
            tags: Names by which a reader can choose samples.
            meta: Anything else that JSON can hold, as a dict.
            steps: Maps names, or nested dicts, to arrays with a row for each step of an episode.
            arrays: Maps names to numbers of the sample's own.
            token_ids: For the tokenizer "given".
        """
        record = {
            "split": split,
            "id": id,
            "instruction": instruction,
            "path": path,
            "tags": name_list(tags),
            "meta": None if meta is None else dict(meta),
            "bounds": bounds,
            "start": start,
            "heading": heading,
            "token_ids": token_ids,
        }
        self._add(record, image, layers, steps, arrays)

    def _add(
        self,
        record: Mapping[str, Any],
        image: Any,
        layers: Mapping[str, Any] | None,
        steps: Mapping[str, Any] | None,
        sample_arrays: Mapping[str, Any] | None,
    ) -> None:
        notes: list[str] = []
        in_memory = image is not None and not _arrays.is_path(image)
        pixels = _arrays.pixels_of(image, notes.append) if in_memory else None
        text = _to_json({**record, "image": os.fsdecode(image) if _arrays.is_path(image) else None})
        arrays, singles = list(_flatten(steps or {})), _sample_arrays(sample_arrays)
        length = self._common_length(arrays)
        described = [(name, array, False) for name, array in arrays]
        described += [(name, array, True) for name, array in singles]
        notes += [
            f'the step field "{name}" holds NaN or infinity, which is kept, but left out of '
            "statistics and scaling"
            for name, array in arrays
            if array.dtype.kind == "f" and not np.isfinite(array).all()
        ]
        rasters = layer_list(layers)
        with self._lock:
            _native.writer_add(self._handle, text, pixels, length, described, rasters)
            name = "" if record.get("id") is None else f" ({record['id']})"
            for note in notes:
                self._warn(note, f"sample {self._count}{name}")
            self._count += 1

    def _warn(self, message: str, first_location: str | None = None) -> None:
        """Adds a warning to the summary, unless the same message is there already."""
        self._warnings.setdefault(message, f"; first in {first_location}" if first_location else "")

    def _common_length(self, arrays: list[tuple[str, _arrays.Array]]) -> int:
        lengths = {name: len(array) if array.ndim else None for name, array in arrays}
        if None in lengths.values() or len(set(lengths.values())) > 1:
            raise Error(
                f"sample {self._count}: each step field needs one row for each step; "
                f"their lengths are {lengths}"
            )
        return next(iter(lengths.values()), 0) or 0

    def close(self) -> dict[str, Any]:
        """Publish the pack, and return its summary."""
        text = self._end(publish=True)
        if text is not None:
            notes = [message + location for message, location in self._warnings.items()]
            self.summary = decode_summary(text, notes)
        if self.summary is None:
            raise UsageError("the writer was given up, and has published nothing")
        return self.summary

    def _end(self, publish: bool, interrupted: bool = False) -> str | None:
        with self._lock:
            was_open, self._open = self._open, False
            return _native.writer_close(self._handle, publish, interrupted) if was_open else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        else:
            self._end(publish=False, interrupted=issubclass(kind, KeyboardInterrupt))

    def __repr__(self) -> str:
        state = "" if self._open else ", closed"
        return f"<navpack.Writer {self._out!r}: {self._count:,} samples{state}>"
