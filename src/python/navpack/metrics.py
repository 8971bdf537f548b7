"""Scores for predicted paths, gathered batch by batch.

Each counts only the samples that are `valid` and have a path, and takes arrays or tensors. Under
`torch.distributed`, `compute()` sums over all ranks, so every rank must call it. A rank that
evaluates alone calls `compute(all_ranks=False)`.
"""

import json
import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from navpack import _arrays, _native, _ranks
from navpack._build import StrPath
from navpack._errors import UsageError
from navpack._mix import as_pack
from navpack._options import split_name, whole_number
from navpack._score import as_json, native_radius

__all__ = ["PatchScores", "PixelScores", "RouteScores", "StopDistance"]


def _take(batch: Mapping[str, Any], key: str, remedy: str = "name it in `fields`") -> _arrays.Array:
    if key not in batch:
        raise UsageError(f"the batch has no {key!r}; {remedy}")
    return _arrays.as_array(key, batch[key])


def _counted(batch: Mapping[str, Any], size: int) -> _arrays.Array:
    counted = np.ones(size, bool)
    for key in ("valid", "has_path"):
        if key in batch:
            counted &= _arrays.as_array(key, batch[key], bool)
    return counted


def _ratio(part: float, whole: float, empty: float = 0.0) -> float:
    return part / whole if whole else empty


class _Sums:
    _device: Any = None  # the GPU that tensors last came from

    def __init__(self, count: int) -> None:
        self._sums = np.zeros(count)

    def reset(self) -> None:
        """Forget the batches so far."""
        self._sums[:] = 0

    def _note_device(self, *values: Any) -> None:
        for value in values:
            if getattr(value, "is_cuda", False):
                self._device = value.device

    def _totals(self, all_ranks: bool) -> list[float]:
        parts: list[Any] = [self._sums]
        if all_ranks and (dist := _ranks.group()):
            parts = [None] * dist.get_world_size()
            with self._on_own_gpu(dist):
                dist.all_gather_object(parts, self._sums)
        return [float(total) for total in np.sum(parts, axis=0)]

    def _on_own_gpu(self, dist: Any) -> AbstractContextManager[Any]:
        """NCCL sends objects through the current device, which must be this rank's own."""
        if dist.get_backend() != "nccl":
            return nullcontext()
        cuda = sys.modules["torch"].cuda
        known = getattr(dist.group.WORLD, "bound_device_id", None) or self._device
        local = int(os.environ.get("LOCAL_RANK", 0)) % max(cuda.device_count(), 1)
        device: AbstractContextManager[Any] = cuda.device(known or cuda.current_device() or local)
        return device


class _Overlap(_Sums):
    def __init__(self, threshold: float = 0.5) -> None:
        """A prediction counts as path where it is above `threshold`; use 0 for logits."""
        super().__init__(3)
        self._threshold = threshold

    def _add(self, prediction: Any, truth: _arrays.Array, batch: Mapping[str, Any]) -> None:
        self._note_device(prediction)
        values = _arrays.as_array("the prediction", prediction)
        if values.dtype.kind == "c":
            raise UsageError(f"a prediction must hold real numbers, found {values.dtype}")
        guess = values > self._threshold
        size, side = truth.shape[:2]
        grid = guess.shape[-1] if guess.ndim else 0
        if (
            guess.shape not in ((size, grid, grid), (size, 1, grid, grid))
            or not grid
            or side % grid
        ):
            raise UsageError(
                f"a prediction must have the shape ({size}, n, n), where n divides {side}; "
                f"found {guess.shape}"
            )
        counted, patch = _counted(batch, size), side // grid
        if values.dtype.kind == "f" and np.isnan(values)[counted].any():
            warnings.warn("a prediction holds NaN, which counts as no path", stacklevel=3)
        guess = guess.reshape(size, grid, grid)[counted]
        true = truth[counted].reshape(-1, grid, patch, grid, patch).sum((2, 4), dtype=np.int64)
        self._sums += (true[guess].sum(), guess.sum() * patch * patch, true.sum())

    def compute(self, *, all_ranks: bool = True) -> dict[str, float]:
        """`precision`, `recall` and `f1`, over all samples together."""
        hits, guessed, true = self._totals(all_ranks)
        return {
            "precision": _ratio(hits, guessed),
            "recall": _ratio(hits, true),
            "f1": _ratio(2 * hits, guessed + true),
        }


class PixelScores(_Overlap):
    """Precision, recall and F1 by pixel."""

    def update(self, prediction: Any, batch: Mapping[str, Any]) -> None:
        """Compare with `path_state`. A prediction by patch stands for all the patch's pixels."""
        self._add(prediction, _take(batch, "path_state"), batch)


class PatchScores(_Overlap):
    """Precision, recall and F1 by patch."""

    def update(self, prediction: Any, batch: Mapping[str, Any]) -> None:
        """Compare with `path_patches`."""
        self._add(prediction, _take(batch, "path_patches", "give the reader a `patch_size`"), batch)


class StopDistance(_Sums):
    """How far from the goal a model stops, in the corpus's units, and how often that is near."""

    def __init__(self, radius: float = 0.47) -> None:
        """A stop within `radius` is a success. The default is DRIF's, in metres."""
        super().__init__(4)
        self._radius = radius

    def update(self, stops: Any, batch: Mapping[str, Any]) -> None:
        """`stops` is (B, 2): a row and a column in the batch's pixels, like `goal_position`.

        A stop that is not finite is a failure, and is left out of the mean distance.
        """
        self._note_device(stops)
        goals, points = _take(batch, "goal_position"), _arrays.as_array("stops", stops, np.float64)
        if points.shape != goals.shape:
            raise UsageError(f"stops must have the shape {goals.shape}, found {points.shape}")
        counted = _counted(batch, len(goals))
        measured = counted & np.isfinite(points).all(axis=-1)
        if (measured != counted).any():
            warnings.warn(
                "a stop is NaN or infinite: it counts as a failure, and is left out of "
                "stop_distance",
                stacklevel=2,
            )
        transform = _take(batch, "transform")[measured]
        misses = _arrays.to_world(transform, points[measured])
        misses -= _arrays.to_world(transform, goals[measured])
        distances = np.linalg.norm(misses, axis=-1)
        successes = (distances <= self._radius).sum()
        self._sums += (counted.sum(), len(distances), distances.sum(), successes)

    def compute(self, *, all_ranks: bool = True) -> dict[str, float]:
        """`stop_distance` (the mean) and `success_rate`; NaN if no sample counted."""
        samples, measured, distance, successes = self._totals(all_ranks)
        return {
            "stop_distance": _ratio(distance, measured, np.nan),
            "success_rate": _ratio(successes, samples, np.nan),
        }


class RouteScores(_Sums):
    """What `navpack.score` gives, over the samples seen so far."""

    def __init__(self, pack: StrPath, split: str, radius: float | None = None) -> None:
        """`radius` is for a pack with no rule of its own: how near the goal a success is."""
        self._pack, self._split, self._radius = as_pack(pack), split_name(split), radius
        self._scorer, self._names, self._on_graph = _native.open_scorer(
            self._pack._handle, split, native_radius(radius)
        )
        super().__init__(1 + len(self._names))

    def _steps(self, path: Any) -> Any:
        steps = json.loads(as_json(path))
        if not isinstance(steps, list):
            return steps
        if not self._on_graph:
            while steps and isinstance(steps[-1], list) and all(x != x for x in steps[-1]):
                steps.pop()
        elif all(type(step) is int for step in steps):
            nodes = self._pack.nodes
            while steps and steps[-1] == -1:
                steps.pop()
            return [nodes[whole_number("a node", step, 0, len(nodes) - 1)] for step in steps]
        return steps

    def update(self, paths: Any, batch: Mapping[str, Any]) -> None:
        """`paths` has each sample's steps from its start on.

        A step is a node's id, its place in `pack.nodes`, or a point in the corpus's units. An array
        of places is padded with -1, and one of points with NaN.
        """
        self._note_device(paths)
        places = _take(batch, "index")
        if len(paths) != len(places):
            raise UsageError(f"the batch has {len(places)} samples, and {len(paths)} paths came")
        if "path_index" in batch and _take(batch, "path_index").any():
            raise UsageError('these samples start along their routes; crop with center="start"')
        sums = np.zeros_like(self._sums)
        for row in np.flatnonzero(_counted(batch, len(places))).tolist():
            name = batch["id"][row] if "id" in batch else None
            steps = json.dumps(self._steps(paths[row]))
            if found := _native.score_sample(self._scorer, int(places[row]), name, steps):
                sums += (1, *np.frombuffer(found))
        self._sums += sums

    def compute(self, *, all_ranks: bool = True) -> dict[str, float]:
        """`samples`, and the mean of each metric that the corpus's files can give."""
        samples, *totals = self._totals(all_ranks)
        pairs = zip(self._names, totals, strict=True)
        means = {name: total / samples for name, total in pairs if samples and not np.isnan(total)}
        return {"samples": int(samples), **means}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._pack, self._split, self._radius), {"_sums": self._sums.copy()}
