"""Runs the `navpack` command of the build directory that NAVPACK_BUILD names."""

import json
import os
import re
import subprocess
from pathlib import Path

from support.packs import Pack

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
BUILD = Path(os.environ.get("NAVPACK_BUILD") or ROOT / "build").resolve()
NAVPACK = BUILD / "src" / "navpack"

SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")
HANG_SECONDS = 300


def execute(*command, status=0, stdout_errors="strict", **keywords):
    """Runs a program. A signal or a sanitizer's report always fails."""
    done = subprocess.run(
        [str(part) for part in command],
        capture_output=True,
        timeout=HANG_SECONDS,
        check=False,
        **keywords,
    )
    done.stdout = done.stdout.decode(errors=stdout_errors)
    done.stderr = done.stderr.decode(errors="replace")
    assert done.returncode >= 0, f"killed by signal {-done.returncode}\n{done.stderr}"
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    assert done.returncode == status, f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def compile_library(source, library, *options):
    """Makes a library to preload."""
    execute(
        *os.environ.get("CC", "cc").split(), *options, "-shared", "-fPIC", "-o", library, source
    )


def navpack(*arguments, **keywords):
    return execute(NAVPACK, *arguments, **keywords)


def flags(**options):
    """`max_len=4, compat=True` as `--max-len 4 --compat`."""
    words = []
    for name, value in options.items():
        if value is not False:
            words += ["--" + name.replace("_", "-")] + ([] if value is True else [value])
    return words


def build_arguments(workspace, out, **options):
    return ["build", workspace.root, out, *flags(**{"image_size": workspace.size, **options})]


def build(workspace, out, **options):
    """Builds at the workspace's own image size, unless the options give another."""
    navpack(*build_arguments(workspace, out, **options))
    return Pack(out)


def only_error(done):
    """The error of a failed run, which is the one line of stderr that is no warning."""
    lines = [line for line in done.stderr.splitlines() if "warning:" not in line]
    assert len(lines) == 1, done.stderr
    return lines[0]


def refusal(*arguments, status=1):
    return only_error(navpack(*arguments, status=status))


def failed_build(workspace, out, status=1, **options):
    """The error of a build that has to fail and publish nothing."""
    manifest = out / "manifest.json"
    before = manifest.exists() and manifest.read_bytes()
    message = refusal(*build_arguments(workspace, out, **options), status=status)
    assert (manifest.exists() and manifest.read_bytes()) == before
    return message


def dump(pack, *arguments):
    lines = navpack("dump", pack, *arguments).stdout.split("\n")
    return [json.loads(line) for line in lines if line]


def snapshot(folder):
    """The bytes of every file below a pack's folder, but for its work area."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(n): (folder / n).read_bytes() for n in names if n.parts[0] != ".navpack"}
