"""Gives contenders short turns, round after round, and keeps their figures."""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from harness.process import BenchError, Command, say
from harness.session import Checksums, Figures, Session

TURN_SECONDS = 0.5
TRIAL_SECONDS, TRIAL_ROUNDS = 0.15, 3

Check = Callable[[Checksums], None]
Turn = Callable[[], Figures]


@dataclass(frozen=True)
class Resident:
    """One process for all rounds. A trial picks the fastest setting, which is then checked."""

    settings: Mapping[str, Command]
    check: Check
    seconds: float = TURN_SECONDS


@dataclass(frozen=True)
class Fresh:
    """A new process in each round, for what can be timed only once in one."""

    command: Command
    prepare: Callable[[], None] = lambda: None  # before each process, outside the timing
    check: Check | None = None  # in the first round
    seconds: float = 0  # of a turn after the opening, if any


@dataclass(frozen=True)
class Entry:
    name: str
    make: Callable[[], Resident | Fresh]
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


def fastest(sessions: Mapping[str, Session]) -> str:
    if len(sessions) == 1:
        return next(iter(sessions))
    rates: dict[str, list[float]] = {setting: [] for setting in sessions}
    for _ in range(TRIAL_ROUNDS):
        for setting, session in sessions.items():
            rates[setting].append(session.turn(TRIAL_SECONDS)["rate"])
    medians = {setting: statistics.median(values) for setting, values in rates.items()}
    say("    " + "; ".join(f"{setting}: {rate:,.0f}" for setting, rate in medians.items()))
    return max(medians, key=medians.__getitem__)


def start_resident(contender: Resident, result: Result, stack: ExitStack) -> Turn:
    sessions, openings = {}, {}
    for setting, command in contender.settings.items():
        sessions[setting] = stack.enter_context(closing(Session(command)))
        openings[setting] = sessions[setting].opening()
    result.setting = fastest(sessions)
    best = sessions.pop(result.setting)
    for session in sessions.values():
        session.close()
    contender.check(best.checksums())
    return lambda: openings[result.setting] | best.turn(contender.seconds)


def run_fresh(contender: Fresh, result: Result) -> Figures:
    contender.prepare()
    with closing(Session(contender.command)) as session:
        figures = session.opening()
        if contender.seconds:
            figures |= session.turn(contender.seconds)
        if contender.check and not result.runs:
            contender.check(session.checksums())
    return figures


@contextmanager
def absent_on_failure(entry: Entry, result: Result) -> Iterator[None]:
    try:
        yield
    except BenchError as error:
        if not entry.optional:
            raise BenchError(f"{entry.name}: {error}") from error
        say(f"  {entry.name} is absent: {error}")
        result.absent, result.runs = str(error).splitlines()[0], []


def compete(entries: Sequence[Entry], rounds: int) -> list[Result]:
    """Return a result for each entry, in their order."""
    results = [Result(entry.name) for entry in entries]
    players: list[tuple[Entry, Result, Turn]] = []
    with ExitStack() as stack:
        # All installing, converting and opening comes first, and none between two timings.
        for entry, result in zip(entries, results, strict=True):
            say(f"  starting {entry.name}")
            with absent_on_failure(entry, result):
                contender = entry.make()
                if isinstance(contender, Resident):
                    players.append((entry, result, start_resident(contender, result, stack)))
                else:
                    players.append((entry, result, partial(run_fresh, contender, result)))
        for number in range(1, rounds + 1):
            say(f"  round {number} of {rounds}")
            for entry, result, turn in players:
                if not result.absent:
                    with absent_on_failure(entry, result):
                        result.runs.append(turn())
            players.reverse()  # so that a steady drift favours no position in the order
    return results
