"""The contenders that cut turned views out of maps. Each runs in a process of its own."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from harness.serving import Batch, Source
from harness.truth import BATCH_SIZE, Array

SIZE, EXTENT, PATH_WIDTH = 224, 200, 2
CHECKED_SAMPLES, MARGIN = 12, 8
BLUR = 0.55  # the Gaussian that is most like navpack's smoothing at a shrink of 1.5
CORNERS = np.array([[0, 0, 1], [SIZE, 0, 1], [0, SIZE, 1], [SIZE, SIZE, 1]])

Image.MAX_IMAGE_PIXELS = None


def read_records(file: Path) -> list[dict[str, Any]]:
    records = map(json.loads, file.read_text().splitlines())
    return [record for record in records if record.get("split", "train") == "train"]


def read_map(file: Path) -> Array:
    return np.asarray(Image.open(file).convert("RGB"))


def judge(records: Path, blur: float, batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
    """For some samples, the mean error against SciPy in hundredths of a level, and how many points
    of the path are in view but not in the mask.

    The map is first smoothed by a Gaussian of `blur` pixels.
    """
    from scipy import ndimage

    entries, maps = read_records(records), {}
    centres = np.indices((SIZE, SIZE)) + 0.5
    first, *_ = ([np.array(column[:CHECKED_SAMPLES]) for column in batch] for batch in batches)
    for view, mask, transform, index, start in zip(*first, strict=True):
        name, to_view = entries[index]["image"], transform.reshape(2, 3)
        if name not in maps:
            maps[name] = read_map(records.parent / name)[..., 1]
        shifted = centres - to_view[:, 2, None, None]
        at = np.tensordot(np.linalg.inv(to_view[:, :2]), shifted, 1)[::-1] - 0.5
        top, left = low = (at.min((1, 2)).astype(int) - MARGIN).clip(0)
        bottom, right = (at.max((1, 2)).astype(int) + MARGIN).clip(1)
        part = ndimage.gaussian_filter(maps[name][top:bottom, left:right].astype(float), blur)
        green = ndimage.map_coordinates(part, at - low[:, None, None], order=1)
        path = np.array(entries[index]["path"][start:]) @ to_view[:, :2].T + to_view[:, 2]
        seen = path[((path > 1) & (path < SIZE - 1)).all(1)].astype(int)
        yield round(100 * np.abs(view[..., 1] - green).mean()), (mask[tuple(seen.T)] == 0).sum()


def open_navpack(pack: Path, records: Path, threads: int, extent: float, antialias: bool) -> Source:
    import navpack

    crop = navpack.Crop(extent, "route", heading_up=True, spin=180, antialias=antialias)
    names = ["input_image", "path_state", "transform", "index", "path_index"]
    reader = navpack.Reader(
        pack,
        crop=crop,
        shuffle=True,
        threads=threads,
        image_size=SIZE,
        path_width=PATH_WIDTH,
        connect=True,
        fields=names,
    )
    return Source(
        lambda: ([batch[name] for name in names] for batch in reader),
        ahead=2,
        checksums=lambda batches: judge(records, BLUR * antialias, batches),
    )


def open_opencv(
    records: Path,
    threads: int,
    extent: float,
    antialias: bool,
    own_threads: bool,
    approximate: bool,
) -> Source:
    """It gets its maps decoded and its poses, matrices and points worked out before any timing, and
    writes into batches that it reuses. To antialias, it blurs the part of the map that is in view.
    """
    import cv2

    entries, chance = read_records(records), np.random.default_rng(0)
    maps = {name: read_map(records.parent / name) for name in {e["image"] for e in entries}}
    jobs = []
    for index in chance.permutation(len(entries)):
        start = chance.integers(len(entries[index]["path"]))
        path, turn = np.array(entries[index]["path"][start:]), chance.uniform(0, 2 * np.pi)
        linear = (
            SIZE / extent * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        )
        offset = SIZE / 2 - linear @ path[0]
        # OpenCV counts from a pixel's centre, and has x first.
        matrix = np.c_[linear, offset + linear.sum(1) / 2 - 0.5]
        points = (np.r_[path[:1], path] @ linear.T + offset).astype(np.int32)
        known = np.c_[linear, offset][::-1].ravel(), index, start
        jobs.append((maps[entries[index]["image"]], matrix, [points], known))

    cv2.setNumThreads(threads if own_threads else 1)
    hint = cv2.ALGO_HINT_APPROX if approximate else cv2.ALGO_HINT_ACCURATE
    workers = 1 if own_threads else threads
    pool, slots = ThreadPoolExecutor(workers), 2 * workers
    views = np.zeros((slots + 1, BATCH_SIZE, SIZE, SIZE, 3), np.uint8)
    masks = np.zeros((slots + 1, BATCH_SIZE, SIZE, SIZE), np.uint8)

    def blurred(pixels: Array, matrix: Array) -> tuple[Array, Array]:
        """The part of the map that the view shows, and the matrix for that part."""
        corners = CORNERS @ cv2.invertAffineTransform(matrix).T
        left, top = low = (corners.min(0).astype(int) - 2).clip(
            0, np.array(pixels.shape[1::-1]) - 1
        )
        right, bottom = np.maximum(corners.max(0).astype(int) + 3, low + 1)
        part = cv2.GaussianBlur(pixels[top:bottom, left:right], (3, 3), BLUR)
        return part, np.c_[matrix[:, :2], matrix[:, 2] + matrix[:, :2] @ low]

    def make(number: int) -> Batch:
        own, slot = jobs[number * BATCH_SIZE : (number + 1) * BATCH_SIZE], number % (slots + 1)
        masks[slot] = 0
        for (pixels, matrix, points, _), view, mask in zip(
            own, views[slot], masks[slot], strict=False
        ):
            source = blurred(pixels, matrix) if antialias else (pixels, matrix)
            cv2.warpAffine(*source, (SIZE, SIZE), view, cv2.INTER_LINEAR, hint=hint)
            cv2.polylines(mask, points, False, 1, 2 * PATH_WIDTH)
        return [
            views[slot, : len(own)],
            masks[slot, : len(own)],
            *zip(*(job[3] for job in own), strict=True),
        ]

    def epoch() -> Iterator[Batch]:
        pending = []
        for number in range(-(-len(jobs) // BATCH_SIZE)):
            pending.append(pool.submit(make, number))
            if len(pending) == slots:
                yield pending.pop(0).result()
        yield from (future.result() for future in pending)

    return Source(
        epoch, slots, workers, checksums=lambda batches: judge(records, BLUR * antialias, batches)
    )
