"""The official scores of a split's predictions."""

import json
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._build_options import StrPath
from navpack._errors import UsageError
from navpack._mix import as_pack
from navpack._options import split_name


def scoring_options(radius: float | None, scorer: str | None) -> tuple[float, str | None]:
    if radius is not None and math.isnan(radius):
        raise UsageError("radius must be a number above 0, found nan")
    return math.nan if radius is None else float(radius), scorer


def _plain(item: Any) -> Any:
    if hasattr(item, "tolist"):
        return item.tolist()
    if isinstance(item, Mapping):
        return dict(item)
    if isinstance(item, Iterable) and not isinstance(item, bytes):
        return list(item)
    raise TypeError(f"predictions cannot hold a {type(item).__name__}")


def as_json(predictions: Any) -> str:
    """Arrays and tensors become lists, wherever they are."""
    if isinstance(predictions, Mapping):
        predictions = {
            key.item() if isinstance(key, np.generic) else key: steps
            for key, steps in predictions.items()
        }
    return json.dumps(predictions, default=_plain)


def _pieces(predictions: Any) -> Iterator[str]:
    """Yields a JSON document for each walk, so that only one walk is converted at a time."""
    if hasattr(predictions, "tolist"):
        predictions = predictions.tolist()
    if isinstance(predictions, Mapping):
        keys = {key for key in predictions if isinstance(key, str)}
        if any(key.strip().lower() in ("instr_id", "instruction_id") for key in keys):
            yield as_json(predictions)  # a single entry
            return
        if "instances" in keys and isinstance(predictions["instances"], Mapping):
            predictions = predictions["instances"]  # VELMA's form
        for key, steps in predictions.items():
            yield as_json({key: steps})
    elif isinstance(predictions, Iterable):
        for entry in predictions:
            yield as_json([entry])
    else:
        yield as_json(predictions)


def score(
    pack: StrPath,
    split: str,
    predictions: Any,
    *,
    radius: float | None = None,
    scorer: str | None = None,
    partial: bool = False,
    per_sample: bool = False,
) -> dict[str, Any]:
    """Score a split's predicted routes by the corpus's official rule, as `navpack score` does.

    Args:
        predictions: A file, or what one would hold: the corpus's own submission format, or
            `{id: [node ids]}` or `{id: [points]}`. Entries may come from a generator.
        radius: For a pack with no rule of its own: how near the goal a success is, in its units.
        scorer: "duet" for VLN-DUET's rule, which most tables since 2022 follow.
        partial: Score only the ids that were predicted.
        per_sample: Also return each sample's scores.

    Returns:
        `samples`, and the mean of each metric that the corpus's files can give. With `partial`,
        `total_samples` is how many samples the split has to score. With `per_sample`, the key
        `per_sample` is a dict of columns for `pandas.DataFrame`: `id`, and each metric.
    """
    path = os.fsencode(predictions) if _arrays.is_path(predictions) else None
    opened = as_pack(pack)
    text, notes = _native.score(
        opened._handle,
        split_name(split),
        scoring_options(radius, scorer),
        partial,
        per_sample,
        path,
        _pieces(predictions),
    )
    for note in notes.split(b"\0")[:-1]:
        warnings.warn(os.fsdecode(note), stacklevel=2)
    lines: list[dict[str, Any]] = [json.loads(line) for line in text.split("\n")[:-1]]
    result, *rows = lines
    if per_sample:
        names = dict.fromkeys(name for row in rows for name in row)
        result["per_sample"] = {name: [row.get(name, math.nan) for row in rows] for name in names}
    return result
