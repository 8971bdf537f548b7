"""The sections on building."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import workload
from harness.context import Context
from harness.files import cached, remove, size_of, warm
from harness.process import BenchError, Command
from harness.report import MEMORY_MIB, Target, print_results, ratio
from harness.rounds import TURN_SECONDS, Entry, Fresh, compete
from harness.worker import worker

COLUMNS = {"seconds": "seconds", "peak_mib": "peak, MiB"}
GROWTH = 10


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


def plain_write(source: Path, out: Path, size: int) -> Entry:
    """What the disk alone takes for a pack of this size."""
    write = partial(worker, "files.write_and_sync", out=out, size=size)
    return writer(f"write and fsync of {size / 1e6:.0f} MB", source, out, write)


def building(context: Context) -> list[Target]:
    source, out = context.workspace, context.output / "built"
    preprocess = partial(context.reference_command, "reference.build", out)
    entries = [
        navpack(context, "navpack, raw", source, out),
        writer("the reference", source, out, preprocess, optional=True),
        navpack(context, "navpack, png", source, out, "--image-store=png"),
    ]
    raw, reference, png = results = compete(entries, context.few_runs)
    print_results("Building", results, COLUMNS, raw)
    return [
        Target("Building raw against the reference", ratio(reference, raw, "seconds"), "≥", 10),
        Target("Building png against the reference", ratio(reference, png, "seconds"), "≥", 30),
        Target("Building raw: peak, MiB", raw.median("peak_mib"), "≤", MEMORY_MIB),
    ]


def disk(context: Context) -> list[Target]:
    source, out = context.workspace, context.output / "built"
    speeds = {}
    for store, pack, runs in (
        ("raw", context.pack, context.few_runs),
        ("png", context.png_pack, context.runs),
    ):
        entries = [
            navpack(context, f"navpack, {store}", source, out, f"--image-store={store}"),
            plain_write(source, out, size_of(pack)),
        ]
        built, written = results = compete(entries, runs)
        print_results(f"Building {store}, beside the disk", results, COLUMNS, built)
        speeds[store] = ratio(written, built, "seconds")
    return [Target("Building png against only writing its bytes", speeds["png"], "≥", 0.8)]


def threads(context: Context) -> list[Target]:
    source, out = context.workspace, context.output / "built"
    entries = [
        navpack(context, "one thread", source, out, "--threads=1"),
        navpack(context, "two threads", source, out, "--threads=2"),
    ]
    one, two = results = compete(entries, context.few_runs)
    print_results("Building raw, by threads", results, COLUMNS, two)
    return [Target("Two threads against one", ratio(one, two, "seconds"), "≥", 1.8)]


def samples_and_maps(pack: Path) -> list[int]:
    manifest = json.loads((pack / "manifest.json").read_text(encoding="utf-8"))
    return [manifest["counts"]["samples"], manifest["maps"]["count"]]


def first_batch(context: Context, name: str, pack: Path) -> Entry:
    command: Command = [context.program("read_pack"), pack, "uint8"]
    return Entry(name, lambda: Fresh(command, partial(warm, pack), seconds=TURN_SECONDS))


def scaling(context: Context) -> list[Target]:
    builds, reads, packs = [], [], []
    # Both sizes are derived in the same way, so that their maps are compressed alike.
    for copies in (1, GROWTH):
        name, pack = f"{copies}x the environments", context.output / f"pack-{copies}x"
        multiply = partial(workload.multiply, context.workspace, copies)
        source = cached(context.derived / f"workspace-{copies}x", multiply)
        builds.append(navpack(context, name, source, pack))
        reads.append(first_batch(context, name, pack))
        packs.append(pack)

    small, large = results = compete(builds, context.fewest_runs)
    few, many = map(samples_and_maps, packs)
    if many != [count * GROWTH for count in few]:
        raise BenchError(f"samples and maps grew from {few} to {many}, not {GROWTH} times")
    print_results("Building raw, by size", results, COLUMNS, small)

    opened = compete(reads, context.fewest_runs)
    columns = {"first_batch_ms": "first batch, ms", "rate": "samples/s", "peak_mib": "peak, MiB"}
    print_results("Reading, by size", opened, columns, opened[0])
    return [
        Target(f"{large.name}: build time", ratio(large, small, "seconds"), "≤", 11),
        Target(f"{large.name}: build memory", ratio(large, small, "peak_mib"), "≤", 1.5),
        Target(f"{large.name}: first batch, ms", opened[1].median("first_batch_ms"), "≤", 100),
    ]
