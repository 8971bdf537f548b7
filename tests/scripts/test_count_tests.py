"""In CI, a skipped test fails the run unless its reason is an expected one."""

import os
import subprocess
import sys

import pytest

from support.command import ROOT


@pytest.mark.parametrize(
    ("ci", "reason", "total"),
    [
        ("", "no compiler", "1 passed, 0 failed, 1 skipped"),
        ("true", "no compiler", "1 passed, 1 failed, 0 skipped"),
        ("true", "PyTorch finds no CUDA GPU", "1 passed, 0 failed, 1 skipped"),
    ],
)
def test_a_skip(tmp_path, ci, reason, total):
    log = tmp_path / "log.xml"
    log.write_text(f'<all><testcase/><testcase><skipped message="{reason}"/></testcase></all>')
    command = [sys.executable, ROOT / "scripts/count_tests.py", "--pytest", log, "0"]
    done = subprocess.run(command, env=os.environ | {"CI": ci}, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == total
    assert done.returncode == ("1 failed" in total)
