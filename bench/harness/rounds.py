"""Runs contenders in turn, each in a process of its own, and keeps their figures."""

import json
import os
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from harness.process import BENCH, BenchError, Command, run, say

ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join(filter(None, [str(BENCH), os.environ.get("PYTHONPATH")])),
    # Otherwise LitData asks the network for its latest version.
    "LITDATA_DISABLE_VERSION_CHECK": "1",
}

Figures = dict[str, float]
Check = Callable[[Sequence[tuple[int, ...]]], None]


@dataclass(frozen=True)
class Contender:
    """The first round checks every setting, and later rounds run only the fastest."""

    settings: Mapping[str, Command]
    prepare: Callable[[], None] = lambda: None  # before each run, outside the timing
    check: Check | None = None


@dataclass(frozen=True)
class Entry:
    name: str
    make: Callable[[], Contender]
    optional: bool = False  # a failure makes it absent, and does not stop the benchmark


@dataclass
class Result:
    name: str
    setting: str = ""
    runs: list[Figures] = field(default_factory=list)
    absent: str = ""

    def values(self, key: str) -> list[float]:
        return [figures[key] for figures in self.runs if key in figures]

    def median(self, key: str) -> float | None:
        values = self.values(key)
        return statistics.median(values) if values else None


def run_once(contender: Contender, setting: str, *, first: bool) -> Figures:
    check = contender.check if first else None
    contender.prepare()
    command = [*contender.settings[setting], *(["--check"] if check else [])]
    lines = run(command, ENVIRONMENT).splitlines()
    if check:
        samples = [line.split()[1:] for line in lines if line.startswith("sample ")]
        check([tuple(map(int, sample)) for sample in samples])
    figures: Figures = json.loads(next(line for line in reversed(lines) if line.startswith('{"')))
    return figures


def take_turn(contender: Contender, result: Result) -> None:
    if result.runs:
        result.runs.append(run_once(contender, result.setting, first=False))
        return
    trials = {setting: run_once(contender, setting, first=True) for setting in contender.settings}
    result.setting = max(trials, key=lambda setting: trials[setting].get("rate", 0))
    result.runs.append(trials[result.setting])


def compete(entries: Sequence[Entry], rounds: int) -> list[Result]:
    """Return a result for each entry, in their order."""
    results = [Result(entry.name) for entry in entries]
    contenders: dict[str, Contender] = {}
    # Round 0 only installs and converts, so that none of that comes between two timings.
    for number in range(rounds + 1):
        for entry, result in zip(entries, results, strict=True):
            try:
                if number == 0:
                    contenders[entry.name] = entry.make()
                elif not result.absent:
                    say(f"  round {number} of {rounds}: {entry.name}")
                    take_turn(contenders[entry.name], result)
            except BenchError as error:
                if not entry.optional:
                    raise BenchError(f"{entry.name}: {error}") from error
                say(f"  {entry.name} is absent: {error}")
                result.absent, result.runs = str(error).splitlines()[0], []
    return results
