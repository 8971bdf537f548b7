"""Print one total for the cmocka cases and pytest tests of a run, and exit 1 if any failed."""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

Tally = Counter[str]


def count_tap(output: str) -> Tally:
    tally: Tally = Counter()
    # cmocka 1.1 reports a skipped case as "not ok", so the directive decides.
    for verdict, rest in re.findall(r"^(ok|not ok) \d+(.*)", output, re.MULTILINE):
        tally["skipped" if "# SKIP" in rest else "passed" if verdict == "ok" else "failed"] += 1
    return tally


def count_meson(log: Path) -> Tally:
    tally: Tally = Counter()
    for line in log.read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        outcome = {"OK": "passed", "SKIP": "skipped"}.get(program["result"], "failed")
        cases = count_tap(program.get("stdout") or "")
        # A program that has no cases, or that died outside them, counts as one test itself.
        if not cases or (outcome == "failed" and not cases["failed"]):
            cases[outcome] += 1
        tally += cases
    return tally


def count_pytest(log: Path) -> Tally:
    tally: Tally = Counter()
    for case in ElementTree.parse(log).iter("testcase"):
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            tally["failed"] += 1
        else:
            tally["skipped" if "skipped" in marks else "passed"] += 1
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
