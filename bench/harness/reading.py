"""The sections on reading maps and masks, beside the limits."""

from functools import partial

from harness.context import Context
from harness.entries import (
    FLOATS,
    MEMORY,
    PLAIN_PREAD,
    PREAD,
    RATE,
    c_reader,
    from_opening,
    limit,
    python_reader,
    release_reader,
    single,
    true_samples,
)
from harness.report import MEMORY_MIB, Target, print_results, ratio
from harness.rounds import Result, compete
from harness.truth import verify
from harness.worker import worker

PLAIN_NAME, PREAD_NAME, MEMORY_NAME = "pread and memset", "the pread limit", "the memory limit"
FIRST_COLUMNS = {
    "first_rate": "first epoch, samples/s",
    "rate": "later epochs",
    "first_batch_ms": "first batch, ms",
    "peak_mib": "peak, MiB",
    "other_mib": "less batches and cached maps",
}


def against(top: Result, bottom: Result, bound: float, when: str = "") -> Target:
    return Target(f"{when}{top.name} against {bottom.name}", ratio(top, bottom, "rate"), "≥", bound)


def reading(context: Context) -> list[Target]:
    entries = [
        limit(context, PLAIN_NAME, PLAIN_PREAD),
        limit(context, PREAD_NAME, PREAD),
        python_reader(context),
        limit(context, MEMORY_NAME, MEMORY),
        c_reader(context, "navpack from C"),
        release_reader(context),
    ]
    plain, pread, python, memory, c, release = results = compete(entries, context.runs)
    print_results("Reading uint8, shuffled, warm cache", results, RATE, plain)
    return [
        against(python, plain, 1.3),
        against(python, pread, 1.3),
        against(python, memory, 0.9),
        against(python, c, 0.9),
        against(python, release, 1),
    ]


def cache(context: Context) -> list[Target]:
    quarter_bytes = (context.truth / "maps.raw").stat().st_size // 4
    entries = [
        limit(context, PLAIN_NAME, PLAIN_PREAD),
        python_reader(context, "a cache for a quarter of the maps", cache_bytes=quarter_bytes),
        python_reader(context, "no cache", cache_bytes=0),
        limit(context, PREAD_NAME, PREAD),
        python_reader(context, "the raw store"),
        python_reader(context, "the png store", pack=context.png_pack),
    ]
    plain, quarter, none, pread, raw, png = results = compete(entries, context.runs)
    print_results("Reading from Python after the first epoch, by cache", results, RATE, plain)
    return [
        *(against(top, bottom, 0.9) for top in (quarter, none) for bottom in (plain, pread)),
        against(png, raw, 0.9),
    ]


def consumer(context: Context) -> list[Target]:
    library = context.program("consumer.so")
    command = worker("readers.open_consumed", pack=context.pack, library=library)
    entries = [
        limit(context, PLAIN_NAME, PLAIN_PREAD, consumed=True),
        limit(context, PREAD_NAME, PREAD, consumed=True),
        single("navpack from Python", command, true_samples(context)),
        limit(context, MEMORY_NAME, MEMORY, consumed=True),
    ]
    plain, pread, python, _ = results = compete(entries, context.runs)
    print_results("Reading, with a consumer that reads every byte", results, RATE, plain)
    return [against(python, bottom, 1.1, "Every byte read: ") for bottom in (plain, pread)]


def floats(context: Context) -> list[Target]:
    entries = [limit(context, "its limit", FLOATS), c_reader(context, "float32", "float32")]
    bound, navpack = results = compete(entries, context.runs)
    print_results("Reading float32, channels first, from C", results, RATE, bound)
    return [against(navpack, bound, 0.85)]


def augmented(context: Context) -> list[Target]:
    command = worker("readers.open_augmented", pack=context.pack)
    entries = [
        python_reader(context, "plain"),
        single("turned and mirrored", command, partial(verify, context.truth, ("map", "mask"))),
    ]
    plain, changed = results = compete(entries, context.runs)
    print_results("Reading with augmentation, from Python", results, RATE, plain)
    return [against(changed, plain, 0.5)]


def fields(context: Context) -> list[Target]:
    entries = [c_reader(context, "path_state"), c_reader(context, "path_patches", "patches")]
    masks, patches = results = compete(entries, context.runs)
    print_results("Reading map, tokens and one label", results, RATE, masks)
    return [Target("path_patches against path_state", ratio(patches, masks, "rate"), ">", 1)]


def first(context: Context) -> list[Target]:
    entries = [
        from_opening(release_reader(context), lambda: context.release_pack),
        from_opening(python_reader(context), lambda: context.pack),
        from_opening(c_reader(context, "navpack from C"), lambda: context.pack),
    ]
    release, python, c = results = compete(entries, context.runs)
    print_results("From opening, checksums included, warm cache", results, FIRST_COLUMNS, python)
    other = c.median("other_mib")
    return [
        Target("First epoch against the release's", ratio(python, release, "first_rate"), "≥", 1),
        Target("C reader's peak less batches and cached maps, MiB", other, "≤", MEMORY_MIB),
    ]


def idle(context: Context) -> list[Target]:
    entries = [
        from_opening(release_reader(context), lambda: context.release_pack, idle=True),
        from_opening(python_reader(context), lambda: context.pack, idle=True),
    ]
    release, python = results = compete(entries, context.few_runs)
    print_results("From opening, after the machine has been idle", results, FIRST_COLUMNS, python)
    name = "First epoch against the release's, after being idle"
    return [Target(name, ratio(python, release, "first_rate"), "≥", 1)]


def cold(context: Context) -> list[Target]:
    entries = [
        from_opening(
            limit(context, PLAIN_NAME, PLAIN_PREAD), lambda: context.fresh_maps, cold=True
        ),
        from_opening(c_reader(context, "navpack from C"), lambda: context.pack, cold=True),
    ]
    results = compete(entries, context.few_runs)
    print_results(
        "From opening, checksums included, cold cache", results, FIRST_COLUMNS, results[0]
    )
    return []
