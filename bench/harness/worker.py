"""The process in which one Python contender runs. It prints what the C programs print."""

import argparse
import importlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness import loaders
from harness.loaders import Batch, Epoch
from harness.truth import BATCH_SIZE, MAX_LEN, checksum, encode_words, register_drone_state

# A whole epoch of the reference would take longer than all the other contenders together.
REFERENCE_BATCHES = 4


def report(**figures: float) -> None:
    print(json.dumps(figures))


def peak_mib() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def time_epochs(epoch: Epoch, seconds: float, step: float) -> dict[str, float]:
    """Read whole epochs for at least `seconds`, sleeping `step` a batch as if a GPU trained."""
    samples, training = 0, 0.0
    start = time.perf_counter()
    while True:
        for batch in epoch():
            samples += len(batch[0])
            if step:
                asleep = time.perf_counter()
                time.sleep(step)
                training += time.perf_counter() - asleep
        elapsed = time.perf_counter() - start
        if elapsed >= seconds:
            return {"rate": samples / elapsed, "waiting_percent": 100 * (1 - training / elapsed)}


def print_checksums(batches: Iterable[Batch]) -> None:
    for batch in batches:
        for sample in zip(*batch, strict=True):
            print("sample", *map(checksum, sample))


def read(args: argparse.Namespace) -> None:
    epoch = loaders.OPENERS[args.loader](args.data, args.workers)
    time_epochs(epoch, 0, 0)
    figures = time_epochs(epoch, args.seconds, args.step)
    if args.check:
        augmented = args.loader == "augmented"
        print_checksums(map(loaders.undo_augmentation, epoch()) if augmented else epoch())
    report(**figures)


def convert(args: argparse.Namespace) -> None:
    loaders.WRITERS[args.loader](args.truth, args.out)


def open_reference(args: argparse.Namespace) -> Any:
    register_drone_state()
    sys.path.insert(0, str(args.script.parent))
    sys.dont_write_bytecode = True
    args.out.mkdir(exist_ok=True)
    # It fails with shuffle=True.
    return importlib.import_module(args.script.stem).NavigationDatasetReader(
        dir=args.workspace, out_path=args.out, batch_size=BATCH_SIZE, max_len=MAX_LEN, shuffle=False
    )


def build_reference(args: argparse.Namespace) -> None:
    reference = open_reference(args)
    start = time.perf_counter()
    reference.preprocess_batches()
    report(seconds=time.perf_counter() - start, peak_mib=peak_mib())


def read_reference(args: argparse.Namespace) -> None:
    reference = open_reference(args)

    def epoch() -> Iterator[Batch]:
        for batch in reference.read("train", REFERENCE_BATCHES):
            yield batch["input_image"], batch["path_state"], batch["command"]

    figures = time_epochs(epoch, 0, args.step)
    if args.check:
        for maps, masks, commands in epoch():
            words = [encode_words([word for word in row if word != "<PAD>"]) for row in commands]
            print_checksums([(maps, masks, words)])
    report(**figures)


def write_file(args: argparse.Namespace) -> None:
    block = os.urandom(1 << 20)
    args.out.mkdir()
    start = time.perf_counter()
    with (args.out / "bytes").open("wb") as file:
        for offset in range(0, args.size, len(block)):
            file.write(block[: args.size - offset])
        file.flush()
        os.fsync(file.fileno())
    report(seconds=time.perf_counter() - start)


def main() -> None:
    jobs = {
        job.__name__: job for job in (read, convert, build_reference, read_reference, write_file)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--loader", choices=loaders.OPENERS)
    for name in ("data", "truth", "out", "script", "workspace"):
        parser.add_argument(f"--{name}", type=Path)
    for name in ("workers", "size"):
        parser.add_argument(f"--{name}", type=int, default=0)
    for name in ("seconds", "step"):
        parser.add_argument(f"--{name}", type=float, default=0)
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    jobs[args.job](args)


if __name__ == "__main__":
    main()
