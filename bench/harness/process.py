"""Runs other programs, and turns their failures into one exception."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join(filter(None, [str(BENCH), os.environ.get("PYTHONPATH")])),
}

Command = Sequence[str | Path | int | float]


class BenchError(Exception):
    """Its first line is a reason fit for a table; the rest is detail."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def failure(command: Command, status: int, output: str) -> BenchError:
    lines = output.strip().splitlines()
    telling = [line for line in lines if "Error" in line or "ERROR" in line] or lines
    reason = telling[-1].strip() if telling else f"exit status {status}"
    return BenchError("\n".join([reason, f"from: {' '.join(map(str, command))}", *lines[-30:]]))


def run(command: Command, environment: Mapping[str, str] | None = None) -> str:
    """Return the command's standard output."""
    try:
        done = subprocess.run(
            [str(word) for word in command],
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise BenchError(str(error)) from error
    if done.returncode != 0:
        raise failure(command, done.returncode, done.stderr.strip() or done.stdout)
    return done.stdout
