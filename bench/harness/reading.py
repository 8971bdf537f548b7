"""The sections on reading maps and masks, beside the limits."""

from functools import partial

from harness.context import Context
from harness.entries import (
    MAPPED,
    MEMORY,
    PLAIN_PREAD,
    RATE,
    from_opening,
    limit,
    python_reader,
    release_reader,
    single,
)
from harness.report import Target, print_results, ratio
from harness.rounds import Result, compete
from harness.truth import verify
from harness.worker import worker

PLAIN_NAME = "pread and memset"
FIRST_COLUMNS = {
    "first_rate": "first epoch, samples/s",
    "rate": "later epochs",
    "first_batch_ms": "first batch, ms",
}


def against(top: Result, bottom: Result, bound: float, key: str = "rate", when: str = "") -> Target:
    return Target(f"{when}{top.name} against {bottom.name}", ratio(top, bottom, key), "≥", bound)


def reading(context: Context) -> list[Target]:
    entries = [
        limit(context, PLAIN_NAME, PLAIN_PREAD),
        python_reader(context),
        limit(context, "the memory limit", MEMORY),
        limit(context, "the limit for shared maps", MAPPED),
        release_reader(context),
    ]
    plain, python, memory, mapped, _ = results = compete(entries, context.runs)
    print_results("Reading uint8, shuffled, warm cache", results, RATE, plain)
    return [against(python, plain, 1.4), against(python, memory, 0.9), against(python, mapped, 0.9)]


def stores(context: Context) -> list[Target]:
    entries = [
        python_reader(context, "the raw store"),
        python_reader(context, "the png store", pack=context.png_pack),
    ]
    raw, png = results = compete(entries, context.runs)
    print_results("Reading after the first epoch, by store", results, RATE, raw)
    return [against(png, raw, 0.9)]


def augmented(context: Context) -> list[Target]:
    command = worker("readers.open_augmented", pack=context.pack)
    entries = [
        python_reader(context, "plain"),
        single("turned and mirrored", command, partial(verify, context.truth, ("map", "mask"))),
    ]
    plain, changed = results = compete(entries, context.runs)
    print_results("Reading with augmentation, from Python", results, RATE, plain)
    return [against(changed, plain, 0.75)]


def indexed(context: Context) -> list[Target]:
    command = worker("readers.open_indexed", pack=context.pack)
    check = partial(verify, context.truth, ("map", "patches", "tokens"))
    entries = [
        limit(context, PLAIN_NAME, PLAIN_PREAD),
        single("map_index, token_ids and path_patches", command, check),
    ]
    plain, numbers = results = compete(entries, context.runs)
    print_results("Reading the maps' numbers in place of their pixels", results, RATE, plain)
    return [against(numbers, plain, 25)]


def first(context: Context, cold: bool) -> list[Target]:
    entries = [
        from_opening(release_reader(context), lambda: context.pack, cold=cold),
        from_opening(python_reader(context), lambda: context.pack, cold=cold),
    ]
    release, python = results = compete(entries, context.few_runs)
    title = f"The first epoch, with a {'cold' if cold else 'warm'} page cache"
    print_results(title, results, FIRST_COLUMNS, python)
    return [against(python, release, 0.9, "first_rate", f"{title}: ")]
