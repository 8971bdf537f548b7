"""Builds where locks fail or hold only within a machine, on all machines or on some."""

import errno
import fcntl
import os
import re
import signal
from pathlib import Path

import pytest

from support.command import build, build_arguments, only_error, snapshot
from support.faults import finished

WORKS, FAILS = 0, errno.ENOSYS
ALWAYS_GRANTED = -1  # as GPFS's flock is to each machine


@pytest.fixture
def whole(corpus, tmp_path):
    return snapshot(build(corpus, tmp_path / "whole").folder)


def succeed(injector, arguments, flock=FAILS):
    done = injector.run(arguments, flock=flock)
    assert done.returncode == 0, done.stderr


def refusal(injector, arguments, flock=FAILS):
    done = injector.run(arguments, flock=flock)
    assert done.returncode == 1
    return only_error(done)


def kill(injector, arguments, flock=FAILS):
    done = injector.run(arguments, flock=flock, call="write", at=1, signal=signal.SIGKILL)
    assert done.returncode == -signal.SIGKILL


def rewrite_claims(out, **changes):
    parts = r"(?P<head>.*-)(?P<machine>\w+)-(?P<start>\w+)-(?P<id>\d+)@(?P<host>.*)"
    for claim in list(out.glob(".navpack/lock-*")):
        fields = re.fullmatch(parts, claim.name).groupdict() | changes
        claim.rename(claim.with_name("{head}{machine}-{start}-{id}@{host}".format(**fields)))


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_build_needs_no_flock(injector, corpus, out, whole, number):
    succeed(injector, build_arguments(corpus, out), number)
    assert snapshot(out) == whole and not (out / ".navpack").exists()


def test_another_failure_of_flock_is_an_error(injector, corpus, out):
    assert os.strerror(errno.EIO) in refusal(injector, build_arguments(corpus, out), errno.EIO)


@pytest.mark.parametrize(("first", "second"), [(FAILS, FAILS), (FAILS, WORKS), (WORKS, FAILS)])
def test_a_build_keeps_all_others_out(injector, corpus, out, whole, first, second):
    command = build_arguments(corpus, out)
    with injector.paused(command, flock=first, call="write", at=1):
        for other in (command, build_arguments(corpus, out, shard="0/2"), ["merge", out]):
            assert "another build is writing" in refusal(injector, other, second)
    assert snapshot(out) == whole and not (out / ".navpack").exists()


def test_shards_admit_shards_but_no_merge(injector, corpus, out, whole):
    shards = [build_arguments(corpus, out, shard=f"{i}/2") for i in range(2)]
    with injector.paused(shards[0], flock=FAILS, call="write", at=1):
        succeed(injector, shards[1])
        assert "another build is writing" in refusal(injector, ["merge", out])
    succeed(injector, ["merge", out])
    assert snapshot(out) == whole and not (out / ".navpack").exists()


def test_of_builds_that_start_together_at_most_one_writes(injector, corpus, out):
    stop = {"call": "write", "at": 1, "signal": signal.SIGSTOP}
    builds = [injector.start(build_arguments(corpus, out), flock=FAILS, **stop) for _ in range(6)]
    events = [os.waitid(os.P_PID, b.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT) for b in builds]
    for process in builds:
        process.kill()
        finished(process)
    assert [event.si_code for event in events].count(os.CLD_STOPPED) <= 1


@pytest.mark.parametrize("shard", [False, "0/2"])
def test_a_build_killed_on_this_machine_is_proven_dead(injector, corpus, out, whole, shard):
    kill(injector, build_arguments(corpus, out, shard=shard))
    succeed(injector, build_arguments(corpus, out))
    assert snapshot(out) == whole and not (out / ".navpack").exists()


def test_a_zombie_is_dead(injector, corpus, out):
    command = build_arguments(corpus, out)
    process = injector.start(command, flock=FAILS, call="write", at=1, signal=signal.SIGKILL)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    succeed(injector, command)
    finished(process)


def test_a_process_that_got_the_same_id_is_not_the_holder(injector, corpus, out):
    kill(injector, build_arguments(corpus, out))
    rewrite_claims(out, id=os.getpid(), start="0")
    succeed(injector, build_arguments(corpus, out))


@pytest.mark.parametrize(("first", "second"), [(FAILS, FAILS), (FAILS, WORKS), (WORKS, FAILS)])
def test_a_build_killed_elsewhere_is_cleared_as_the_error_says(
    injector, corpus, out, whole, first, second
):
    command = build_arguments(corpus, out)
    kill(injector, command, first)
    rewrite_claims(out, machine="1", host="node7")
    message = refusal(injector, command, second)
    assert "another build may be writing" in message and message.endswith("@node7")
    Path(message.rpartition("delete ")[2]).unlink()
    succeed(injector, command, second)
    assert snapshot(out) == whole


def test_the_error_counts_the_other_claims(injector, corpus, out):
    for i in range(3):
        kill(injector, build_arguments(corpus, out, shard=f"{i}/3"))
    rewrite_claims(out, machine="1")
    assert "2 more" in refusal(injector, ["merge", out])


def test_the_kernels_locks_prove_a_build_dead_wherever_it_ran(injector, corpus, out):
    kill(injector, build_arguments(corpus, out), WORKS)
    rewrite_claims(out, machine="1", host="node7")
    succeed(injector, build_arguments(corpus, out), WORKS)
    assert not (out / ".navpack").exists()


@pytest.mark.parametrize("shard", [False, "0/2"])
def test_on_gpfs_a_build_on_another_machine_is_kept_out(injector, corpus, out, shard):
    first = build_arguments(corpus, out, shard=shard)
    with injector.paused(first, flock=ALWAYS_GRANTED, call="write", at=1):
        rewrite_claims(out, machine="1", host="node7")
        for other in (build_arguments(corpus, out), ["merge", out]):
            assert "another build is writing" in refusal(injector, other, ALWAYS_GRANTED)


def test_on_gpfs_shards_run_side_by_side_and_a_killed_one_is_cleared(injector, corpus, out, whole):
    shards = [build_arguments(corpus, out, shard=f"{i}/2") for i in range(2)]
    kill(injector, shards[1], ALWAYS_GRANTED)
    rewrite_claims(out, machine="1", host="node7")
    with injector.paused(shards[0], flock=ALWAYS_GRANTED, call="write", at=1):
        succeed(injector, shards[1], ALWAYS_GRANTED)
    succeed(injector, ["merge", out], ALWAYS_GRANTED)
    assert snapshot(out) == whole and not (out / ".navpack").exists()


def test_flock_alone_does_not_prove_a_build_on_another_machine_dead(injector, corpus, out):
    command, locks = build_arguments(corpus, out), {"flock": ALWAYS_GRANTED, "fcntl": errno.EINVAL}
    with injector.paused(command, call="write", at=1, **locks):
        rewrite_claims(out, machine="1", host="node7")
        assert "another build may be writing" in only_error(injector.run(command, **locks))


def test_a_build_and_an_earlier_releases_flock_keep_each_other_out(injector, corpus, out):
    command, lock = build_arguments(corpus, out), out / ".navpack/lock"
    paused = injector.paused(command, call="write", at=1)
    with paused, lock.open("a") as file, pytest.raises(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    lock.parent.mkdir()
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        assert "another build is writing" in refusal(injector, command, WORKS)
