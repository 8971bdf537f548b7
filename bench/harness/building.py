"""The sections on building."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness.context import Context
from harness.files import remove, warm
from harness.process import Command
from harness.report import MEMORY_MIB, Target, print_results, ratio
from harness.rounds import Entry, Fresh, compete

COLUMNS = {"seconds": "seconds", "peak_mib": "peak, MiB"}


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
        Target("Building raw against the reference", ratio(reference, raw, "seconds"), "≥", 12),
        Target("Building png against the reference", ratio(reference, png, "seconds"), "≥", 30),
        Target("Building raw: peak, MiB", raw.median("peak_mib"), "≤", MEMORY_MIB),
    ]
