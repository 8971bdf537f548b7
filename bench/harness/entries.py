"""The entries that several sections on reading share: the limits, and navpack's readers."""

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
USED_BYTES = 1 << 30
LATER_SECONDS = 0.25  # the turn that follows a first epoch


# Each limit's settings: copy_limit's way to bring a map, and its stores.
Ways = Mapping[str, tuple[str, str]]
PLAIN_PREAD: Ways = {"": ("pread", "plain")}
MAPPED: Ways = {"plain stores": ("mapped", "plain"), "streaming stores": ("mapped", "streaming")}
MEMORY: Ways = {"plain stores": ("memory", "plain"), "streaming stores": ("memory", "streaming")}


def true_samples(context: Context) -> Check:
    return partial(verify, context.truth, ("map", "mask", "tokens"))


def limit(context: Context, name: str, ways: Ways) -> Entry:
    def make() -> Resident:
        truth, maps = context.truth, context.fresh_maps / "maps.raw"
        start = [context.program("copy_limit"), maps, truth / "order.raw"]
        return Resident(
            {label: [*start, *way, THREADS] for label, way in ways.items()},
            partial(verify, truth, ("map", "clear_mask")),
        )

    return Entry(name, make)


def single(name: str, command: Command, check: Check) -> Entry:
    return Entry(name, lambda: Resident({"": command}, check))


def python_reader(context: Context, name: str = "navpack from Python", **options: object) -> Entry:
    command = worker("readers.open_reader", **{"pack": context.pack, **options})
    return single(name, command, true_samples(context))


def release_reader(context: Context) -> Entry:
    """It reads the same pack, since the format has not changed."""

    def make() -> Resident:
        command = context.in_release(worker("readers.open_reader", pack=context.pack))
        return Resident({"": command}, true_samples(context))

    return Entry("the earlier release", make, optional=context.release is None)


def from_opening(
    entry: Entry, data: Callable[[], Path], seconds: float = LATER_SECONDS, *, cold: bool = False
) -> Entry:
    """A resident of one setting, started anew in each round with `data` in or out of the cache."""

    def prepare(folder: Path) -> None:
        (evict if cold else warm)(folder)
        # A virtual machine may hand idle memory back to its host, and is slow to get it again.
        np.ones(USED_BYTES, np.uint8)

    def make() -> Fresh:
        resident = entry.make()
        assert isinstance(resident, Resident)
        (command,) = resident.settings.values()
        return Fresh(command, partial(prepare, data()), resident.check, seconds)

    return Entry(entry.name, make, entry.optional)
