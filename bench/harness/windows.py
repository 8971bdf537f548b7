"""The section on windows of generated demonstrations, beside robomimic's SequenceDataset."""

import importlib
from functools import partial
from pathlib import Path

import numpy as np

from harness.context import THREADS, Context
from harness.files import cached
from harness.process import BenchError
from harness.report import Target, print_results, ratio
from harness.rounds import Entry, Resident, compete
from harness.session import Checksums
from harness.worker import worker

DEMONSTRATIONS, BATCH_SIZE, SEQ_LENGTH = 200, 100, 10
# The widths of robomimic's "can" task, and the keys that its example trainer reads.
OBSERVATIONS = {"object": 14, "robot0_eef_pos": 3, "robot0_eef_quat": 4, "robot0_gripper_qpos": 2}
KEYS = ("actions", "rewards", "dones")


def generate(folder: Path) -> None:
    random = np.random.default_rng(0)
    with importlib.import_module("h5py").File(folder / "demos.hdf5", "w") as file:
        for number in range(DEMONSTRATIONS):
            length = int(random.integers(80, 150))
            demo = file.create_group(f"data/demo_{number}")
            demo.attrs["num_samples"] = length
            # The cache would cast other types to float32.
            demo["actions"] = random.random((length, 7), np.float32)
            demo["rewards"] = demo["dones"] = (np.arange(length) == length - 1).astype(np.float32)
            for key, width in OBSERVATIONS.items():
                states = random.random((length + 1, width))
                demo[f"obs/{key}"], demo[f"next_obs/{key}"] = states[:-1], states[1:]


def windows(context: Context) -> list[Target]:
    file = cached(context.scratch / f"demos-{DEMONSTRATIONS}", generate) / "demos.hdf5"
    agreed: Checksums = []

    def check(found: Checksums) -> None:
        own = sorted(found)
        if not own or (agreed and own != agreed):
            raise BenchError("its windows are not those of the first contender")
        agreed[:] = own

    def navpack() -> Resident:
        pack = context.output / "demos"
        importlib.import_module("navpack.convert").from_robomimic(file, pack)
        read = partial(worker, "window_loaders.open_navpack", pack=pack)
        return Resident({f"threads={n}": read(threads=n) for n in sorted({1, THREADS})}, check)

    def robomimic() -> Resident:
        context.require_peers()
        read = partial(worker, "window_loaders.open_robomimic", file=file)
        return Resident({f"num_workers={n}": read(workers=n) for n in (0, THREADS)}, check)

    entries = [Entry("navpack", navpack), Entry("SequenceDataset", robomimic, optional=True)]
    ours, theirs = compete(entries, context.few_runs)
    print_results(
        f"Batches of {BATCH_SIZE} windows of {SEQ_LENGTH} steps, from {DEMONSTRATIONS} demos",
        [ours, theirs],
        {
            "rate": "windows/s",
            "first_batch_ms": "first batch, ms",
            "peak_mib": "peak MiB, workers apart",
            "added_mib": "of that, MiB since the imports",
        },
        theirs,
    )
    return [
        Target("windows/s over SequenceDataset's", ratio(ours, theirs, "rate"), "≥", 10),
        Target(
            "memory for windows over SequenceDataset's", ratio(ours, theirs, "added_mib"), "≤", 1
        ),
    ]
