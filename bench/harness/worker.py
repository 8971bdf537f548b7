"""Calls one function of the harness in a process of its own.

A function whose name starts with "open_" returns a `Source`, which is served. Any other returns its
figures, or nothing. The function's module is imported before any clock starts.
"""

import importlib
import json
import sys
from functools import partial
from pathlib import Path

from harness.process import BenchError, Command
from harness.serving import report, serve


def worker(function: str, python: str | Path = sys.executable, /, **options: object) -> Command:
    """The command that calls "module.function" with `options`, which are JSON values or paths."""
    encoded = json.dumps(options, default=lambda path: {"path": str(path)})
    return [python, "-m", "harness.worker", function, encoded]


def main() -> None:
    module, name = sys.argv[1].split(".")
    options = json.loads(sys.argv[2], object_hook=lambda o: Path(o["path"]) if "path" in o else o)
    call = partial(getattr(importlib.import_module(f"harness.{module}"), name), **options)
    try:
        if name.startswith("open_"):
            serve(call)
        else:
            report(call() or {})
    except BenchError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
