"""The contender's side of a session, for those written in Python."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.session import Figures
from harness.truth import checksum

Batch = Sequence[Any]  # columns of equal length: as a rule maps, masks and tokens
Epoch = Callable[[], Iterable[Batch]]

LEAD_IN_SECONDS = 0.05


def sample_checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
    return (map(checksum, sample) for batch in batches for sample in zip(*batch, strict=True))


@dataclass(frozen=True)
class Source:
    epoch: Epoch
    ahead: int = 0  # at least as many batches as it can have made before they are asked for
    burst: int = 1  # how many batches come together, as they do from that many workers
    checksums: Callable[[Iterable[Batch]], Iterable[Iterable[int]]] = sample_checksums


def report(figures: Figures) -> None:
    print(json.dumps(figures), flush=True)


def status_mib(key: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0]) / 1024


def peak_mib() -> float:
    return status_mib("VmHWM")


def private_mib() -> float:
    return status_mib("RssAnon") + status_mib("VmPTE")


class Stream:
    """A source's batches, one epoch after another."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.rest: Iterator[Batch] = iter(())

    def take(self, batches: int, seconds: float) -> tuple[int, int]:
        """Read at least so much. Return the number of batches, and of samples."""
        taken = samples = 0
        end = time.perf_counter() + seconds
        while taken < batches or taken % self.source.burst or time.perf_counter() < end:
            batch = next(self.rest, None)
            if batch is None:
                self.rest = iter(self.source.epoch())
                batch = next(self.rest)
            taken, samples = taken + 1, samples + len(batch[0])
        return taken, samples

    def turn(self, seconds: float) -> Figures:
        if self.source.ahead:  # what was made between turns is not this turn's work
            self.take(self.source.ahead, LEAD_IN_SECONDS)
        start, thread = time.perf_counter(), time.thread_time()
        batches, samples = self.take(1, seconds)
        elapsed = time.perf_counter() - start
        return {
            "rate": samples / elapsed,
            "private_mib": private_mib(),
            "thread_ms": 1000 * (time.thread_time() - thread) / batches,
        }

    def check(self) -> Figures:
        for _ in self.rest:
            pass
        self.rest = iter(())
        for sample in self.source.checksums(self.source.epoch()):
            print("sample", *sample)
        return {}


def serve(open_source: Callable[[], Source]) -> None:
    imported_mib, imported_private_mib, start = peak_mib(), private_mib(), time.perf_counter()
    source = open_source()
    sizes = (len(batch[0]) for batch in source.epoch())
    samples, first_seconds = next(sizes), time.perf_counter() - start
    samples += sum(sizes)
    elapsed = time.perf_counter() - start
    report(
        {
            "first_rate": samples / elapsed,
            "first_batch_ms": 1000 * first_seconds,
            "peak_mib": peak_mib(),
            "added_mib": peak_mib() - imported_mib,
            "added_private_mib": private_mib() - imported_private_mib,
        }
    )
    stream = Stream(source)
    for request in sys.stdin:
        report(stream.check() if request.strip() == "check" else stream.turn(float(request)))
