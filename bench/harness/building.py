"""The sections on building."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from harness.context import Context
from harness.files import bytes_in, remove, warm
from harness.process import BenchError, Command, run
from harness.report import MEMORY_MIB, Target, print_results, ratio
from harness.rounds import Entry, Fresh, compete
from harness.session import Figures
from harness.worker import worker

COLUMNS = {"seconds": "seconds", "peak_mib": "peak, MiB"}
ADDED = 20


def writer(
    name: str, source: Path, out: Path, command: Callable[[], Command], *, optional: bool = False
) -> Entry:
    """A contender that starts with `source` in the cache, no `out`, and nothing left to flush."""

    def prepare() -> None:
        remove(out)
        os.sync()
        warm(source)

    return Entry(name, lambda: Fresh(command(), prepare), optional)


def navpack(context: Context, name: str, source: Path, out: Path, *options: str) -> Entry:
    build = context.build_command(source, out, *options)
    return writer(name, source, out, lambda: [context.program("time_command"), *build])


def write_plainly(size: int, out: Path) -> Figures:
    """The disk's limit on a raw build: one file of the pack's size, written and synced."""
    out.mkdir()
    block, start = os.urandom(1 << 20), time.perf_counter()
    with (out / "bytes").open("wb", buffering=0) as file:
        for _ in range(size >> 20):
            file.write(block)
        os.fsync(file.fileno())
    return {"seconds": time.perf_counter() - start}


def building(context: Context) -> list[Target]:
    source, out = context.workspace, context.output / "built"
    preprocess = partial(context.reference_command, "reference.build", out)
    size = bytes_in(context.packed("sized", source))
    write = partial(worker, "building.write_plainly", size=size, out=out)
    entries = [
        navpack(context, "navpack, raw", source, out),
        writer("the reference", source, out, preprocess, optional=True),
        navpack(context, "navpack, png", source, out, "--image-store=png"),
        writer("writing and syncing as many bytes as the raw pack", source, out, write),
    ]
    raw, reference, png, _ = results = compete(entries, context.few_runs)
    print_results("Building", results, COLUMNS, raw)
    return [
        Target("Building raw against the reference", ratio(reference, raw, "seconds"), "≥", 12),
        Target("Building png against the reference", ratio(reference, png, "seconds"), "≥", 30),
        Target("Building raw: peak, MiB", raw.median("peak_mib"), "≤", MEMORY_MIB),
    ]


def adding(context: Context) -> list[Target]:
    """Adds 20 records, each with a map of its own, to the pack that the other sections read."""
    source, out = context.output / "added", context.output / "built"
    source.mkdir()
    with (source / "train.jsonl").open("w") as file:
        for number, path in zip(range(ADDED), context.corpus.rglob("*.png"), strict=False):
            Image.open(path).rotate(90).save(source / f"{number}.png")
            record = {"instruction": f"go {number}", "path": [[9, 9]], "image": f"{number}.png"}
            print(json.dumps(record), file=file)
    entries = [
        navpack(context, "a whole build", context.corpus, out),
        navpack(context, f"{ADDED} records with --base", source, out, f"--base={context.pack}"),
    ]
    whole, added = results = compete(entries, context.few_runs)
    run(
        [context.build / "src/navpack", "build", source, out, "--overwrite", "--base", context.pack]
    )
    lines = subprocess.run(
        [context.build / "src/navpack", "diff", context.pack, out], capture_output=True, text=True
    ).stdout
    if not lines.endswith(f"{ADDED} added, 0 removed, 0 changed\n"):
        raise BenchError(f"--base changed other things: {lines[-200:]}")
    print_results(f"Adding to a pack of {context.maps:,} maps", results, COLUMNS, whole)
    return [Target("Adding, of a whole build's time", ratio(added, whole, "seconds"), "≤", 0.2)]
