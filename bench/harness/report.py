"""Markdown tables of results and targets."""

import operator
import os
import platform
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.rounds import Result

RELATIONS = {"≥": operator.ge, ">": operator.gt, "≤": operator.le}
MEMORY_MIB = 95  # the bound on building and on reading: 100 MB


@dataclass(frozen=True)
class Target:
    name: str
    measured: float | None
    relation: str
    bound: float

    def row(self) -> list[str]:
        if self.measured is None:
            verdict = "not measured"
        else:
            verdict = "met" if RELATIONS[self.relation](self.measured, self.bound) else "missed"
        return [self.name, f"{self.relation} {self.bound:g}", number(self.measured), verdict]


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratios(top: Result, bottom: Result, key: str, bottom_key: str = "") -> list[float]:
    """One for each round, or none if either is absent."""
    pairs = zip(top.values(key), bottom.values(bottom_key or key), strict=False)
    return [above / below for above, below in pairs if below]


def ratio(top: Result, bottom: Result, key: str, bottom_key: str = "") -> float | None:
    """The median of the ratios within a round, from which the machine's drift has cancelled."""
    values = ratios(top, bottom, key, bottom_key)
    return statistics.median(values) if values else None


def spread(values: Sequence[float]) -> str:
    return f"{number(min(values))} to {number(max(values))}" if values else ""


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = [cell.replace("|", "\\|") for cell in row] + [""] * (len(header) - len(row))
        print(f"| {' | '.join(cells)} |", flush=True)


def print_results(
    title: str, results: Sequence[Result], columns: Mapping[str, str], baseline: Result
) -> None:
    """`columns` maps figures to headings. The first also gets a ratio, and their spreads."""
    (key, heading), *others = columns.items()

    def row(result: Result) -> list[str]:
        if result.absent:
            return [result.name, f"absent: {result.absent}"]
        return [
            result.name + (f" ({result.setting})" if result.setting else ""),
            number(result.median(key)),
            spread(result.values(key)),
            number(ratio(result, baseline, key)),
            "" if result is baseline else spread(ratios(result, baseline, key)),
            *(number(result.median(other)) for other, _ in others),
        ]

    header = ["", heading, "spread", f"ratio to {baseline.name}", "spread"]
    print_table(title, header + [text for _, text in others], map(row, results))


def print_targets(targets: Iterable[Target]) -> None:
    print_table("Targets", ["", "target", "measured", ""], (target.row() for target in targets))


def print_skipped(title: str, reason: str) -> None:
    print(f"\n## {title}\n\nSkipped: {reason}.", flush=True)


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    huge_pages = re.search(r"\[(.*)\]", setting.read_text()) if setting.exists() else None
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs, "
        f"{memory:.0f} GiB, Linux {platform.release()}, "
        f"huge pages: {huge_pages[1] if huge_pages else 'none'}, Python {platform.python_version()}"
    )
