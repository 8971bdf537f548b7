"""Windows of generated demonstrations, beside robomimic's SequenceDataset with its full cache.

Run as a module, this is the process of one contender.
"""

import argparse
import importlib
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.context import THREADS, Context
from harness.files import cached
from harness.process import BenchError, Command
from harness.report import Target, print_results, ratio
from harness.rounds import Contender, Entry, compete
from harness.truth import checksum
from harness.worker import peak_mib, report

DEMONSTRATIONS, BATCH_SIZE, SEQ_LENGTH, SECONDS = 200, 100, 10, 3
# The widths of robomimic's "can" task, and the keys that its example trainer reads.
OBSERVATIONS = {"object": 14, "robot0_eef_pos": 3, "robot0_eef_quat": 4, "robot0_gripper_qpos": 2}
KEYS = ("actions", "rewards", "dones")

Batches = Iterable[dict[str, Any]]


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


def navpack_opener(data: Path, workers: int) -> Callable[[], Batches]:
    from navpack import Window
    from navpack.torch import Loader

    return partial(
        Loader,
        data,
        window=Window(SEQ_LENGTH, next_obs=True),
        fields=["obs", "next_obs", *KEYS],
        batch_size=BATCH_SIZE,
        shuffle=True,
        threads=workers,
    )


def robomimic_opener(data: Path, workers: int) -> Callable[[], Batches]:
    from robomimic.utils import dataset, obs_utils
    from torch.utils.data import DataLoader

    def open_loader() -> Batches:
        obs_utils.initialize_obs_modality_mapping_from_dict({"low_dim": list(OBSERVATIONS)})
        items = dataset.SequenceDataset(
            str(data), OBSERVATIONS, KEYS, seq_length=SEQ_LENGTH, hdf5_cache_mode="all"
        )
        return DataLoader(
            items, BATCH_SIZE, shuffle=True, num_workers=workers, persistent_workers=workers > 0
        )

    return open_loader


OPENERS = {"navpack": navpack_opener, "robomimic": robomimic_opener}


def count_windows(loader: Batches) -> int:
    return sum(len(batch["actions"]) for batch in loader)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loader", choices=OPENERS)
    parser.add_argument("data", type=Path)
    parser.add_argument("workers", type=int)
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()

    open_loader = OPENERS[args.loader](args.data, args.workers)
    imported_mib, start = peak_mib(), time.perf_counter()
    loader = open_loader()
    opening = time.perf_counter() - start
    count_windows(loader)
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        count += count_windows(loader)
    peak = peak_mib()
    for batch in loader if args.check else ():
        groups = [batch[group][key] for group in ("obs", "next_obs") for key in OBSERVATIONS]
        arrays = [tensor.numpy() for tensor in (*groups, *(batch[key] for key in KEYS))]
        for window in zip(*arrays, strict=True):
            print("sample", *map(checksum, window))
    report(rate=count / elapsed, opening=opening, peak_mib=peak, added_mib=peak - imported_mib)


def windows(context: Context) -> list[Target]:
    file = cached(context.scratch / f"demos-{DEMONSTRATIONS}", generate) / "demos.hdf5"
    agreed: list[tuple[int, ...]] = []

    def check(found: Iterable[tuple[int, ...]]) -> None:
        own = sorted(found)
        if not own or (agreed and own != agreed):
            raise BenchError("its windows are not those of the first contender")
        agreed[:] = own

    def command(loader: str, data: Path, workers: int) -> Command:
        return [sys.executable, "-m", "harness.windows", loader, data, workers]

    def navpack() -> Contender:
        pack = context.output / "demos"
        importlib.import_module("navpack.convert").from_robomimic(file, pack)
        counts = sorted({1, THREADS})
        return Contender({f"threads={n}": command("navpack", pack, n) for n in counts}, check=check)

    def robomimic() -> Contender:
        context.require_peers()
        settings = {f"num_workers={n}": command("robomimic", file, n) for n in (0, THREADS)}
        return Contender(settings, check=check)

    entries = [Entry("navpack", navpack), Entry("SequenceDataset", robomimic, optional=True)]
    ours, theirs = compete(entries, context.runs)
    print_results(
        f"Batches of {BATCH_SIZE} windows of {SEQ_LENGTH} steps, from {DEMONSTRATIONS} demos",
        [ours, theirs],
        {
            "rate": "windows/s",
            "opening": "seconds to open",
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


if __name__ == "__main__":
    main()
