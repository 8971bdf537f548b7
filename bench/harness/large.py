"""The sections on many samples that share one very large map."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from harness.context import Context
from harness.files import cached, remove, warm
from harness.process import BenchError
from harness.report import Target, print_results, ratio
from harness.rounds import Entry, Fresh, compete
from harness.session import Checksums
from harness.truth import Array, checksum
from harness.worker import worker

SIDE, SHRUNK_SIDE = 6144, 128
MAP_MIB = SIDE * SIDE * 3 / 2**20
SAMPLES, ADDED = 32, 8
MANY_THREADS = 8


def shrunk_map() -> Array:
    return np.random.default_rng(0).integers(0, 256, (SHRUNK_SIDE, SHRUNK_SIDE, 3), np.uint8)


def generate(folder: Path) -> None:
    """The map is squares of one colour each, so that their averages are known exactly."""
    square = SIDE // SHRUNK_SIDE
    Image.fromarray(shrunk_map().repeat(square, 0).repeat(square, 1)).save(folder / "map.png")
    with (folder / "train.jsonl").open("w") as file:
        for number in range(SAMPLES):
            record = {"instruction": f"go to {number}", "path": [[number, 0]], "image": "map.png"}
            print(json.dumps(record), file=file)


def corpus(context: Context) -> Path:
    return cached(context.scratch / f"large-map-{SIDE}", generate)


def writer(context: Context) -> list[Target]:
    image, out = corpus(context) / "map.png", context.output / "written"
    command = worker("writing.add_samples", image=image, out=out, count=ADDED)
    entry = Entry("Writer", lambda: Fresh(command, partial(remove, out)))
    (result,) = compete([entry], context.few_runs)
    columns = {"first_ms": "first add, ms", "later_ms": "a later one", "close_ms": "closing"}
    title = f"Adding {ADDED} samples on one map file of {SIDE} pixels square"
    print_results(title, [result], columns, result)
    later = ratio(result, result, "later_ms", "first_ms")
    return [Target("A later add on the same map against the first", later, "≤", 0.05)]


def verify(delivered: Checksums) -> None:
    if delivered != [(checksum(shrunk_map()),)] * SAMPLES:
        raise BenchError(f"its {len(delivered)} maps are not {SAMPLES} of the shrunk one")


def large(context: Context) -> list[Target]:
    def entry(pack: Path, threads: int) -> Entry:
        command = worker("readers.open_shrunk", pack=pack, image_size=SHRUNK_SIDE, threads=threads)
        return Entry(f"threads={threads}", lambda: Fresh(command, partial(warm, pack), verify))

    targets = []
    for store in ("raw", "png"):
        options = f"--image-size={SIDE}", f"--image-store={store}"
        pack = context.packed(f"large-{store}", corpus(context) / "train.jsonl", *options)
        one, many = results = compete([entry(pack, 1), entry(pack, MANY_THREADS)], context.few_runs)
        columns = {"added_mib": "peak MiB beyond the imports", "first_rate": "samples/s"}
        title = f"One map of {MAP_MIB:.0f} MiB, stored {store}, read with image_size={SHRUNK_SIDE}"
        print_results(title, results, columns, one)
        name = f"One large map, {store}: memory on {MANY_THREADS} threads against one"
        targets.append(Target(name, ratio(many, one, "added_mib"), "≤", 1.25))
    return targets
