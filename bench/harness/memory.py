"""The sections on memory: what ranks hold between them, and reading when memory is short."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.context import Context
from harness.entries import from_opening, true_samples
from harness.process import BenchError
from harness.reading import FIRST_COLUMNS, against
from harness.report import Target, number, print_results, print_skipped, print_table
from harness.rounds import Entry, Resident, compete
from harness.worker import worker

RANKS, SMALL_BATCH = 4, 16
LIMIT_BYTES = 3 << 29  # half of the headline corpus's maps
TURN_SECONDS = 2


def reader(context: Context, prefix: list[str | Path], *, old: bool, **options: object) -> Entry:
    def make() -> Resident:
        command = worker("readers.open_reader", pack=context.pack, **options)
        command = context.in_release(command) if old else command
        return Resident({"": [*prefix, *command]}, true_samples(context))

    return Entry("the earlier release" if old else "navpack", make, old and not context.release)


def ranks(context: Context) -> list[Target]:
    """Each process has read every map, as each rank has after some epochs."""
    totals = {}
    for old in False, True:
        entry = reader(
            context, ["env", f"LOCAL_WORLD_SIZE={RANKS}"], old=old, batch_size=SMALL_BATCH
        )
        results = compete([entry] * RANKS, 1)
        totals[entry.name] = sum(result.median("private_mib") or 0 for result in results) or None
    title = f"Private memory of {RANKS} processes, with batches of {SMALL_BATCH}"
    print_table(title, ["", "MiB"], ([name, number(total)] for name, total in totals.items()))
    return [Target(f"{title}, MiB", totals["navpack"], "≤", 1e9 / 2**20)]


@contextmanager
def memory_cgroup(limit: int) -> Iterator[Path]:
    """A cgroup within this process's own, with a limit that counts the page cache too."""
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    own = {controller: path for _, controller, path in lines}
    if "memory" in own:  # version 1
        parent, setting = f"/sys/fs/cgroup/memory{own['memory']}", "memory.limit_in_bytes"
    else:
        parent, setting = f"/sys/fs/cgroup{own['']}", "memory.max"
    folder = Path(parent, f"navpack-bench-{os.getpid()}")
    try:
        try:
            folder.mkdir()
            with (folder / setting).open("r+") as file:
                file.write(str(limit))
        except OSError as error:
            raise BenchError(f"cannot make a cgroup: {error}") from None
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()


def short(context: Context) -> list[Target]:
    title = f"A pack that is larger than the {LIMIT_BYTES >> 20} MiB that the process may use"
    try:
        with memory_cgroup(LIMIT_BYTES) as group:
            join: list[str | Path] = [
                "sh",
                "-c",
                'echo $$ >"$0" && exec "$@"',
                group / "cgroup.procs",
            ]
            entries = [
                from_opening(
                    reader(context, join, old=old), lambda: context.pack, TURN_SECONDS, cold=True
                )
                for old in (True, False)
            ]
            release, own = results = compete(entries, context.few_runs)
    except BenchError as error:
        print_skipped(title, str(error))
        return [Target(title, None, "≥", 0.9)]
    print_results(title, results, FIRST_COLUMNS, own)
    return [
        against(own, release, 0.9, "first_rate", "Short of memory, first epoch: "),
        against(own, release, 0.9, "rate", "Short of memory, later epochs: "),
    ]
