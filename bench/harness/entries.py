"""The entries that several sections on reading share: the limits, and navpack's readers."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from harness.context import THREADS, Context
from harness.files import evict, warm
from harness.process import Command
from harness.rounds import Check, Entry, Fresh, Resident
from harness.truth import verify
from harness.worker import worker

RATE = {"rate": "samples/s"}
IDLE_SECONDS, USED_BYTES = 4, 1 << 30
LATER_SECONDS = 0.25  # the turn that follows a first epoch

# The checksums in the ground truth that each of read_pack's modes must match.
COLUMNS = {
    "uint8": ("map", "mask", "tokens"),
    "float32": ("float32_map", "mask", "tokens"),
    "patches": ("map", "patches", "tokens"),
}

# Each limit's settings: copy_limit's way to bring a map, and its stores.
Ways = Mapping[str, tuple[str, str]]
PLAIN_PREAD: Ways = {"": ("pread", "plain")}
PREAD: Ways = {
    "plain stores": ("pread", "plain"),
    "masks streamed": ("pread", "streaming"),
    "maps staged, all streamed": ("staged", "streaming"),
}
MEMORY: Ways = {"plain stores": ("memory", "plain"), "streaming stores": ("memory", "streaming")}
FLOATS: Ways = {"plain stores": ("floats", "plain"), "streaming stores": ("floats", "streaming")}


def true_samples(context: Context, mode: str = "uint8") -> Check:
    return partial(verify, context.truth, COLUMNS[mode])


def limit(context: Context, name: str, ways: Ways, *, consumed: bool = False) -> Entry:
    def make() -> Resident:
        truth, maps = context.truth, context.fresh_maps / "maps.raw"
        start = [context.program("copy_limit"), maps, truth / "order.raw"]
        end: Command = ["read" if consumed else "unread", THREADS]
        return Resident(
            {label: [*start, *way, *end] for label, way in ways.items()},
            partial(verify, truth, ("widened_map" if ways is FLOATS else "map", "clear_mask")),
        )

    return Entry(name, make)


def c_reader(context: Context, name: str, mode: str = "uint8") -> Entry:
    def make() -> Resident:
        command: Command = [context.program("read_pack"), context.pack, mode]
        return Resident({"": command}, true_samples(context, mode))

    return Entry(name, make)


def single(name: str, command: Command, check: Check) -> Entry:
    return Entry(name, lambda: Resident({"": command}, check))


def python_reader(context: Context, name: str = "navpack from Python", **options: object) -> Entry:
    command = worker("readers.open_reader", **{"pack": context.pack, **options})
    return single(name, command, true_samples(context))


def release_reader(context: Context) -> Entry:
    def make() -> Resident:
        command = context.in_release(worker("readers.open_reader", pack=context.release_pack))
        return Resident({"": command}, true_samples(context))

    return Entry("the earlier release", make, optional=context.release is None)


def from_opening(
    entry: Entry, data: Callable[[], Path], *, cold: bool = False, idle: bool = False
) -> Entry:
    """A resident of one setting, started anew in each round with `data` in or out of the cache."""

    def prepare(folder: Path) -> None:
        (evict if cold else warm)(folder)
        # A virtual machine may hand idle memory back to its host, and is slow to get it again.
        if idle:
            time.sleep(IDLE_SECONDS)
        else:
            np.ones(USED_BYTES, np.uint8)

    def make() -> Fresh:
        resident = entry.make()
        assert isinstance(resident, Resident)
        (command,) = resident.settings.values()
        return Fresh(command, partial(prepare, data()), resident.check, LATER_SECONDS)

    return Entry(entry.name, make, entry.optional)
