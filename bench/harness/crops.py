"""The sections on turned crops."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from harness import peers
from harness.context import THREADS, Context
from harness.croppers import CHECKED_SAMPLES, EXTENT, SIZE, read_records
from harness.entries import RATE, single
from harness.files import cached
from harness.process import BenchError
from harness.report import Target, print_results, ratio
from harness.rounds import Entry, Resident, compete
from harness.session import Checksums
from harness.worker import worker

TOWN, HUGE = (1124, 827), (10_000, 10_000)
ROUTES, POINTS = 8_000, 8


def generate(sides: tuple[int, int], folder: Path) -> None:
    """A map of small blocks, and short walks all over it."""
    chance = np.random.default_rng(0)
    blocks = chance.integers(0, 256, (sides[1] // 8, sides[0] // 8, 3), np.uint8)
    picture = Image.fromarray(blocks).resize(sides, Image.Resampling.NEAREST)
    picture.save(folder / "map.png", compress_level=1)
    with (folder / "records.jsonl").open("w") as file:
        for start in chance.uniform(0, sides, (ROUTES, 2)):
            path = start + chance.normal(0, 12, (POINTS, 2)).cumsum(0)
            record = {"instruction": "walk on", "path": path.round(1).tolist(), "image": "map.png"}
            print(json.dumps(record), file=file)


def generated(context: Context, sides: tuple[int, int]) -> Path:
    return cached(context.scratch / f"walks-{sides[0]}", partial(generate, sides)) / "records.jsonl"


def verify(delivered: Checksums) -> None:
    if len(delivered) != CHECKED_SAMPLES or any(
        error > 150 or missed for error, missed in delivered
    ):
        raise BenchError(f"its views or masks are wrong: {delivered}")


def verify_masks(delivered: Checksums) -> None:
    """From a shrink of 2, navpack smooths a view, so it is not the bilinear one."""
    verify([(0, missed) for _, missed in delivered])


def own(
    context: Context, name: str, records: Path, extent: float = EXTENT, antialias: bool = False
) -> Entry:
    pack = context.packed(f"crops-{records.parent.name}", records, "--fit=native")
    command = worker(
        "croppers.open_navpack",
        pack=pack,
        records=records,
        threads=THREADS,
        extent=extent,
        antialias=antialias,
    )
    return single(name, command, verify_masks if extent >= 2 * SIZE else verify)


def opencv(
    context: Context, records: Path, extent: float = EXTENT, antialias: bool = False
) -> Entry:
    def make() -> Resident:
        context.require_peers()
        python = context.python_for(peers.OPENCV)
        command = partial(
            worker, "croppers.open_opencv", python, extent=extent, antialias=antialias
        )
        settings = {
            f"{'its own' if inner else 'Python'} threads{', approximate' * approximate}": command(
                records=records, threads=THREADS, own_threads=inner, approximate=approximate
            )
            for inner, approximate in product((False, True), repeat=2)
        }
        return Resident(settings, verify)

    return Entry("OpenCV", make, optional=True)


def crops(context: Context) -> list[Target]:
    town, huge = context.records or generated(context, TOWN), generated(context, HUGE)
    entries = [
        own(context, "navpack", town),
        opencv(context, town),
        own(context, f"navpack, on a map of {HUGE[0]:,} pixels square", huge),
    ]
    ours, theirs, large = results = compete(entries, context.runs)
    title = f"Turned {SIZE}x{SIZE} views of {EXTENT} pixels, with masks, on {THREADS} threads"
    print_results(
        f"{title}: {len(read_records(town)):,} routes",
        results,
        RATE,
        theirs if theirs.runs else ours,
    )
    return [
        Target("Turned crops against OpenCV", ratio(ours, theirs, "rate"), "≥", 1.5),
        Target("Crops of a huge map against those", ratio(large, ours, "rate"), "≥", 0.5),
    ]


def shrunk(context: Context) -> list[Target]:
    huge, targets = generated(context, HUGE), []
    for shrink, antialias in (3, False), (1.5, True):
        view = huge, shrink * SIZE, antialias
        entries = [own(context, "navpack", *view), opencv(context, *view)]
        ours, theirs = results = compete(entries, context.runs)
        title = f"Crops that shrink {shrink} times{', antialiased' * antialias}"
        print_results(title, results, RATE, theirs if theirs.runs else ours)
        targets.append(Target(f"{title}, against OpenCV", ratio(ours, theirs, "rate"), "≥", 1.5))
    return targets
