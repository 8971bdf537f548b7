"""A contender's process, which is frozen except while it answers.

It opens its data, reads a first epoch, and prints a line of JSON figures. Then it reads requests,
one a line, and ends each answer with such a line. A number asks for a timed turn of that many
seconds, and "check" for an epoch of lines "sample CHECKSUM...". A program that does one thing, such
as a build, prints its figures and ends.
"""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress

from harness.process import ENVIRONMENT, BenchError, Command, failure

Figures = dict[str, float]
Checksums = list[tuple[int, ...]]

EXIT_SECONDS = 20


class Session:
    def __init__(self, command: Command) -> None:
        self._command = command
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                [str(word) for word in command],
                env={**os.environ, **ENVIRONMENT},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                text=True,
                errors="replace",
                # Signals then reach its workers too, and the kernel hangs up on them all if this
                # process dies while they are frozen.
                preexec_fn=os.setpgrp,
            )
        except OSError as error:
            raise BenchError(str(error)) from error

    def opening(self) -> Figures:
        """Wait for the figures that it prints unasked. This comes first, and once."""
        return self._answer()[0]

    def turn(self, seconds: float) -> Figures:
        return self._ask(str(seconds))[0]

    def checksums(self) -> Checksums:
        return self._ask("check")[1]

    def close(self) -> None:
        if self._process.returncode is None:
            self._end()
        self._errors.close()

    def _signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def _ask(self, request: str) -> tuple[Figures, Checksums]:
        assert self._process.stdin
        self._signal(signal.SIGCONT)
        with suppress(BrokenPipeError):  # the missing answer will tell why
            print(request, file=self._process.stdin, flush=True)
        return self._answer()

    def _answer(self) -> tuple[Figures, Checksums]:
        assert self._process.stdout
        samples = []
        for line in self._process.stdout:
            if line.startswith("sample "):
                samples.append(tuple(map(int, line.split()[1:])))
            elif line.startswith(('{"', "{}")):
                # So that no prefetching or spinning thread takes time from the next contender.
                self._signal(signal.SIGSTOP)
                return json.loads(line), samples
        self._end()
        self._errors.seek(0)
        raise failure(self._command, self._process.returncode, self._errors.read())

    def _end(self) -> None:
        self._signal(signal.SIGCONT)
        try:
            self._process.communicate(timeout=EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._signal(signal.SIGKILL)
            self._process.wait()
