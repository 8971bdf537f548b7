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
from navpack._errors import UsageError, warn
from navpack._locate import Source
from navpack._mix import Mix, opened
from navpack._options import split_name, whole_number
from navpack._pack import Pack
from navpack._score import as_json, scoring_options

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


def _pixel_centres(pixels: _arrays.Array) -> _arrays.Array:
    """A point's pixel is its coordinates cut toward zero, also outside the canvas."""
    return np.where(pixels < 0, pixels - 0.5, pixels + 0.5)


def _goals_of(batch: Mapping[str, Any]) -> _arrays.Array:
    if "path" not in batch:
        return _pixel_centres(_take(batch, "goal_position"))
    paths, lengths = _take(batch, "path"), _take(batch, "path_length")
    if paths.shape[1] == 0:  # no sample has a path
        return np.zeros((len(paths), 2))
    return np.asarray(paths[np.arange(len(paths)), lengths - 1], np.float64)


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
        # get_backend() would not name NCCL if PyTorch chose it by default.
        if "nccl" not in dist.get_backend_config():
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
        """`precision`, `recall` and `f1`, over all samples together.

        Every rank must call this, unless `all_ranks=False` asks for one rank's own result.
        """
        hits, guessed, true = self._totals(all_ranks)
        return {
            "precision": _ratio(hits, guessed),
            "recall": _ratio(hits, true),
            "f1": _ratio(2 * hits, guessed + true),
        }


class PixelScores(_Overlap):
    """Precision, recall and F1 by pixel. A prediction above `threshold` counts as a path."""

    def update(self, prediction: Any, batch: Mapping[str, Any]) -> None:
        """Compare with `path_state`. A prediction by patch stands for all the patch's pixels."""
        self._add(prediction, _take(batch, "path_state"), batch)


class PatchScores(_Overlap):
    """Precision, recall and F1 by patch. A prediction above `threshold` counts as a path."""

    def update(self, prediction: Any, batch: Mapping[str, Any]) -> None:
        """Compare with `path_patches`."""
        self._add(prediction, _take(batch, "path_patches", "give the reader a `patch_size`"), batch)


class StopDistance(_Sums):
    """How far from the goal a model stops, in the corpus's units, and how often in `radius`."""

    def __init__(self, radius: float = 0.47) -> None:
        """A stop within `radius` is a success. The default is DRIF's, in metres."""
        super().__init__(4)
        self._radius = radius

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        if len(self._sums) == 3:  # the first release measured every sample that it counted
            self._sums = self._sums[[0, 0, 1, 2]]

    def update(self, stops: Any, batch: Mapping[str, Any]) -> None:
        """`stops` is (B, 2): a row and a column in the batch's pixels.

        If the batch has `path`, distances are to its last point, exactly as `navpack.score` has
        them. Otherwise they are to the centre of the goal's pixel, and stops that are all whole
        numbers stand for the centres of their pixels too.

        A stop that is not finite is a failure, and is left out of the mean distance.
        """
        self._note_device(stops)
        points = _arrays.as_array("stops", stops, np.float64)
        goals = _goals_of(batch)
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
        points, transforms = points[measured], _take(batch, "transform")[measured]
        if "path" not in batch and (points == np.trunc(points)).all():
            points = _pixel_centres(points)
        misses = _arrays.to_world(transforms, points) - _arrays.to_world(
            transforms, goals[measured]
        )
        distances = np.linalg.norm(misses, axis=-1)
        successes = (distances <= self._radius).sum()
        self._sums += (counted.sum(), len(distances), distances.sum(), successes)
        self._warn_of_doubts(transforms, distances, is_exact="path" in batch)

    def _warn_of_doubts(
        self, transforms: _arrays.Array, distances: _arrays.Array, is_exact: bool
    ) -> None:
        # A batch need not say how large its canvas is, and a typical size is near enough.
        if any(_native.is_in_degrees(transform, 200) for transform in transforms.tolist()):
            warnings.warn(
                "the pack's units look like degrees of longitude and latitude, so the radius and "
                "stop_distance are in degrees, which are shorter east to west; project the paths "
                "and bounds to metres, and build again",
                stacklevel=3,
            )
        if is_exact:
            return
        corner, centre = (_arrays.to_world(transforms, np.full(2, at)) for at in (0.0, 0.5))
        if (abs(distances - self._radius) < np.linalg.norm(centre - corner, axis=-1)).any():
            warnings.warn(
                "a stop's success depends on where in its pixel the goal lies, which the batch "
                'does not say; add "path" to the reader\'s `fields` to agree with navpack.score',
                stacklevel=3,
            )

    def compute(self, *, all_ranks: bool = True) -> dict[str, float]:
        """`stop_distance` (the mean) and `success_rate`; NaN if no sample counted.

        Every rank must call this, unless `all_ranks=False` asks for one rank's own result.
        """
        samples, measured, distance, successes = self._totals(all_ranks)
        return {
            "stop_distance": _ratio(distance, measured, np.nan),
            "success_rate": _ratio(successes, samples, np.nan),
        }


class _SplitScorer:
    """Scores the samples of one split of one pack."""

    def __init__(self, pack: Pack, split: str, options: tuple[float, str | None]) -> None:
        self.pack_id = pack.id
        self._handle, self.names, self._on_graph, warning = _native.open_scorer(
            pack._handle, split, options
        )
        if warning:
            warn(warning)

    def _steps(self, path: Any, nodes: list[str]) -> Any:
        """A path as plain values, without its padding, and with nodes by their ids."""
        steps = json.loads(as_json(path))
        if not isinstance(steps, list):
            return steps
        if not self._on_graph:
            while steps and isinstance(steps[-1], list) and all(x != x for x in steps[-1]):
                steps.pop()
        elif all(type(step) is int for step in steps):
            while steps and steps[-1] == -1:
                steps.pop()
            return [nodes[whole_number("a node", step, 0, len(nodes) - 1)] for step in steps]
        return steps

    def score(
        self, index: int, sample_id: str | None, path: Any, nodes: list[str]
    ) -> _arrays.Array | None:
        """Each metric, or None if the official scorer does not count the sample."""
        steps = json.dumps(self._steps(path, nodes))
        found = _native.score_sample(self._handle, index, sample_id, steps)
        return np.frombuffer(found) if found else None


class RouteScores(_Sums):
    """What `navpack.score` gives, over the samples seen so far.

    Args:
        pack: The pack or the `Mix` that the batches come from.
        split: The split that their reader was given.
        radius: For a pack with no rule of its own: how near the goal a success is.
        scorer: "duet" for VLN-DUET's rule.
    """

    def __init__(
        self, pack: Source, split: str, radius: float | None = None, scorer: str | None = None
    ) -> None:
        self._variant = scorer
        self._source, self._split, self._radius = opened(pack), split_name(split), radius
        self._parts = (
            self._source.parts if isinstance(self._source, Mix) else [(self._source, None)]
        )
        self._scorers: dict[int, _SplitScorer] = {}
        self._lone_source: int | None = None
        # A part of a mix may have no samples in this split.
        sizes = [part._size(own or split) for part, own in self._parts]
        self._names = self._scorer(sizes.index(max(sizes))).names
        super().__init__(1 + len(self._names))

    def _scorer(self, number: int) -> _SplitScorer:
        pack, own = self._parts[whole_number("source", number, 0, len(self._parts) - 1)]
        if number not in self._scorers or self._scorers[number].pack_id != pack.id:
            options = scoring_options(self._radius, self._variant)
            self._scorers[number] = _SplitScorer(pack, own or self._split, options)
        return self._scorers[number]

    def _part_numbers(self, batch: Mapping[str, Any], count: int) -> list[int]:
        if isinstance(self._source, Mix):
            return list(_take(batch, "source", "read it from the same Mix").tolist())
        if "source" in batch and "source" not in self._source._manifest["fields"]:
            sources = set(_take(batch, "source").tolist()) | {self._lone_source} - {None}
            advice = "give RouteScores the Mix, so that it judges each sample by its own pack"
            if len(sources) > 1:
                raise UsageError(f"these samples are from several parts of a mix; {advice}")
            if self._lone_source is None:
                warnings.warn(f"these samples are from a mix; {advice}", stacklevel=3)
            (self._lone_source,) = sources
        return [0] * count

    def update(self, paths: Any, batch: Mapping[str, Any]) -> None:
        """`paths` has each sample's steps from its start on.

        A step is a node's id, its index in the pack's or mix's `nodes`, or a point in the corpus's
        units. An array of indices is padded with -1, and an array of points with NaN.
        """
        self._note_device(paths)
        indices = _take(batch, "index").tolist()
        if len(paths) != len(indices):
            raise UsageError(f"the batch has {len(indices)} samples, and {len(paths)} paths came")
        if "path_index" in batch and _take(batch, "path_index").any():
            raise UsageError('these samples start along their routes; crop with center="start"')
        parts, sums = self._part_numbers(batch, len(indices)), np.zeros_like(self._sums)
        nodes = self._source.nodes
        for row in np.flatnonzero(_counted(batch, len(indices))).tolist():
            sample_id = batch["id"][row] if "id" in batch else None
            found = self._scorer(parts[row]).score(indices[row], sample_id, paths[row], nodes)
            if found is not None:
                sums += (1, *found)
        self._sums += sums

    def compute(self, *, all_ranks: bool = True) -> dict[str, float]:
        """`samples`, and the mean of each metric that the corpus's files can give.

        Every rank must call this, unless `all_ranks=False` asks for one rank's own result.
        """
        samples, *totals = self._totals(all_ranks)
        pairs = zip(self._names, totals, strict=True)
        means = {name: total / samples for name, total in pairs if samples and not np.isnan(total)}
        return {"samples": int(samples), **means}

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self._source, self._split, self._radius, self._variant
        return type(self), arguments, {"_sums": self._sums.copy()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        # An earlier release had fewer metrics. Those after them are NaN for any sample that it saw.
        sums = saved["_sums"]
        self._sums[:] = np.nan if sums[0] else 0
        self._sums[: len(sums)] = sums
