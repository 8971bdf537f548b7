"""The output folder's lock within one process, and across a fork."""

import subprocess
from pathlib import Path

import pytest

import navpack


def test_a_second_writer_in_one_process_is_refused_and_leaves_the_lock_held(out):
    with navpack.Writer(out) as first:
        for _ in range(2):
            with pytest.raises(navpack.Error, match="another build is writing"):
                navpack.Writer(out)
        first.add(instruction="go")


def test_a_child_that_shares_the_descriptors_does_not_keep_the_lock(out):
    (out / ".navpack").mkdir(parents=True)
    (out / ".navpack/other").touch()  # so that the lock's files are not deleted
    with navpack.Writer(out) as writer:
        writer.add(instruction="go")
        opened = [fd for fd in Path("/proc/self/fd").iterdir() if "/lock" in str(fd.resolve())]
        child = subprocess.Popen(
            "cat", stdin=subprocess.PIPE, pass_fds=[int(fd.name) for fd in opened]
        )
    with child, navpack.Writer(out) as writer:
        assert len(opened) >= 2
        writer.add(instruction="go")
