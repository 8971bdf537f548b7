"""navpack.Writer as a contender."""

import time
from pathlib import Path

import numpy as np
from PIL import Image

import navpack
from harness.process import BenchError
from harness.session import Figures
from harness.truth import SIDE

ROUNDING = 2  # levels by which two bilinear filters may differ


def verify(pack: Path, image: Path, count: int) -> None:
    expected = np.asarray(Image.open(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR), int)
    maps = [one for batch in navpack.Reader(pack, "train") for one in batch["input_image"]]
    if len(maps) != count or any(np.abs(one - expected).max() > ROUNDING for one in maps):
        raise BenchError(f"its {len(maps)} maps are not {count} of what Pillow gives")


def add_samples(image: Path, out: Path, count: int) -> Figures:
    with navpack.Writer(out) as writer:
        times = [time.perf_counter()]
        for number in range(count):
            writer.add(instruction=f"go to {number}", path=[[number, 0]], image=image)
            times.append(time.perf_counter())
    closed = time.perf_counter()
    verify(out, image, count)
    return {
        "first_ms": 1000 * (times[1] - times[0]),
        "later_ms": 1000 * (times[-1] - times[1]) / (count - 1),
        "close_ms": 1000 * (closed - times[-1]),
    }
