"""Print one total for the cmocka cases and pytest tests of a run, and exit 1 if any failed.

With CI set in the environment, a test fails if it is skipped for a reason that is not expected.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

Tally = Counter[str]

# What a machine may lack, although ./dev has installed all that it can.
EXPECTED_SKIPS = {"PyTorch finds no CUDA GPU", "NAVPACK_TEST_DATA is not set"}


def outcome_of_skip(test: str, reason: str) -> str:
    if reason in EXPECTED_SKIPS or not os.environ.get("CI"):
        return "skipped"
    print(f"{test} was skipped unexpectedly: {reason}")
    return "failed"


def count_tap(output: str) -> Tally:
    tally: Tally = Counter()
    # cmocka 1.1 reports a skipped case as "not ok", so the directive decides.
    for verdict, rest in re.findall(r"^(ok|not ok) \d+(.*)", output, re.MULTILINE):
        name, skipped, reason = rest.partition("# SKIP")
        if skipped:
            tally[outcome_of_skip(name.strip(), reason.strip())] += 1
        else:
            tally["passed" if verdict == "ok" else "failed"] += 1
    return tally


def count_meson(log: Path) -> Tally:
    tally: Tally = Counter()
    for line in log.read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        outcome = "passed" if program["result"] == "OK" else "failed"
        if program["result"] == "SKIP":
            outcome = outcome_of_skip(program["name"], "")
        cases = count_tap(program.get("stdout") or "")
        # A program that has no cases, or that died outside them, counts as one test itself.
        if not cases or (outcome == "failed" and not cases["failed"]):
            cases[outcome] += 1
        tally += cases
    return tally


def count_pytest(log: Path) -> Tally:
    tally: Tally = Counter()
    for case in ElementTree.parse(log).iter("testcase"):
        marks = {child.tag: child.get("message", "") for child in case}
        if marks.keys() & {"failure", "error"}:
            tally["failed"] += 1
        elif "skipped" in marks:
            tally[outcome_of_skip(case.get("name", ""), marks["skipped"])] += 1
        else:
            tally["passed"] += 1
    return tally


def count_run(count: Callable[[Path], Tally], log: str, status: str) -> Tally:
    """A runner that failed, or that ran nothing, gives at least one failure."""
    tally = count(Path(log)) if Path(log).exists() else Counter()
    if status != "0" or not tally:
        tally["failed"] = max(tally["failed"], 1)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for runner in ("--meson", "--pytest"):
        parser.add_argument(
            runner, nargs=2, action="append", default=[], metavar=("LOG", "EXIT_STATUS")
        )
    args = parser.parse_args()

    total: Tally = Counter()
    for count, runs in ((count_meson, args.meson), (count_pytest, args.pytest)):
        for log, status in runs:
            total += count_run(count, log, status)
    print(f"\n{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
