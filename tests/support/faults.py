"""Runs the command with faults.c preloaded, or without root's right to ignore permissions."""

import ctypes
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from support.command import HANG_SECONDS, NAVPACK, SANITIZER_REPORT, compile_library

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 24, 1, 2


class Call(NamedTuple):
    spoiled: bool
    name: str
    path: str


class Injector:
    def __init__(self, folder):
        self.library, self.log = folder / "faults.so", folder / "calls"
        compile_library(Path(__file__).with_name("faults.c"), self.library, "-D_GNU_SOURCE")

    def start(self, arguments, stderr=subprocess.PIPE, **fault):
        """`fault` has the settings of faults.c, such as `call`, `at` and `errno`."""
        self.log.write_text("")
        env = os.environ | {
            "LD_PRELOAD": str(self.library),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "FAULT_LOG": str(self.log),
        }
        for name, value in fault.items():
            env[f"FAULT_{name.upper()}"] = value if name == "call" else str(int(value))
        return subprocess.Popen(
            [NAVPACK, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=env,
            text=True,
            # A shell starts its background jobs with SIGINT ignored.
            preexec_fn=restore_interrupt if fault.get("signal") == signal.SIGINT else None,
        )

    def run(self, arguments, **fault):
        """What happened, with the calls that were made as `.calls`."""
        done = finished(self.start(arguments, **fault))
        lines = (line.split(" ", 2) for line in self.log.read_text().splitlines())
        done.calls = [Call(mark == "1", name, path) for mark, name, path in lines]
        return done

    @contextmanager
    def paused(self, arguments, **keywords):
        """The command stands still at that call within the block, and then has to succeed."""
        process = self.start(arguments, signal=signal.SIGSTOP, **keywords)
        try:
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            yield
        finally:
            process.send_signal(signal.SIGCONT)
            done = finished(process)
        assert done.returncode == 0, done.stderr


def restore_interrupt():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def finished(process):
    stdout, stderr = process.communicate(timeout=HANG_SECONDS)
    assert not SANITIZER_REPORT.search(stderr or ""), stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def obey_permissions():
    """As `preexec_fn`, makes a file's mode bind the child even if it is root."""
    for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)


@contextmanager
def with_mode(mode, *paths):
    """Skips the test where `obey_permissions` has no effect."""
    before = [path.stat().st_mode for path in paths]
    try:
        for path in paths:
            path.chmod(mode)
        probe = subprocess.run(["test", "-w", paths[0]], preexec_fn=obey_permissions, check=False)
        if probe.returncode == 0:
            pytest.skip("this user cannot give up the right to ignore permissions")
        yield
    finally:
        for path, old in zip(paths, before, strict=True):
            path.chmod(old)
