"""Whatever fails, OUT holds the old pack, the new one or none, and the command can be run again."""

import errno
import json
import os
import pty
import re
import shutil
import signal
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from support import records
from support.command import build, build_arguments, navpack, only_error, snapshot
from support.faults import obey_permissions, with_mode

ERRORS = {
    "create": errno.EROFS,
    "mkdir": errno.EDQUOT,
    "write": errno.ENOSPC,
    "close": errno.EDQUOT,
    "fsync": errno.EIO,
    "link": errno.ENOSPC,
    "rename": errno.EIO,
    "unlink": errno.EIO,
}


@pytest.fixture
def small(workspace):
    workspace.add(0)
    workspace.add(1, split="dev")
    return workspace


def published(out):
    """The manifest and the data that it names, or None."""
    files = snapshot(out)
    if "manifest.json" not in files:
        return None
    data = "data-" + json.loads(files["manifest.json"])["id"]
    return {name: files[name] for name in files if name.startswith(("manifest.json", data))}


def scenario(name, workspace, out, **common):
    """The commands that come before the one under test, that one, and those that come after."""

    def command(**options):
        return build_arguments(workspace, out, threads=1, **common, **options)

    old, merge = command(max_len=1), ["merge", out, "--threads", 1]
    shards = [command(shard=f"{i}/2", overwrite=True) for i in range(2)]
    return {
        "build": ([], command(), []),
        "overwrite": ([old], command(overwrite=True), []),
        "overwrite with the same": ([command()], command(overwrite=True), []),
        "shard": ([shards[0], command(shard="1/2", max_len=1)], shards[1], [merge]),
        "merge": ([old, *shards], merge, []),
    }[name]


def check_failure(done, call, out):
    """Only a folder that exists already, and clearing away, may fail without an error."""
    if done.returncode == 0:
        last = next(i for i, made in enumerate(done.calls) if made.spoiled)
        synced = done.calls[:last].count((False, "fsync", str(out)))
        assert call in ("mkdir", "unlink") or (call == "fsync" and synced >= 2)
    else:
        assert done.returncode == 1
        assert str(out) in only_error(done) and os.strerror(ERRORS[call]) in only_error(done)


def sweep(name, fit, killed):
    """A sweep starts the command hundreds of times, so only one of them runs under ASan."""
    checks_leaks = not killed and name == "overwrite"
    return pytest.param(name, fit, killed, marks=() if checks_leaks else pytest.mark.no_sanitizer)


# A native fit writes tile files as well as maps, so it makes every call that a stretch makes.
SCENARIOS = [
    ("build", "stretch"),
    ("overwrite with the same", "stretch"),
    ("overwrite", "native"),
    ("shard", "native"),
    ("merge", "native"),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "fit", "killed"),
    [sweep(name, fit, killed) for name, fit in SCENARIOS for killed in (False, True)],
)
def test_each_call_that_changes_the_disk(injector, small, out, tmp_path, name, fit, killed):
    new = snapshot(build(small, tmp_path / "new", fit=fit).folder)
    before, command, after = scenario(name, small, out, fit=fit)
    for arguments in before:
        navpack(*arguments)
    old, start = published(out), tmp_path / "start"
    if before:
        shutil.copytree(out, start)
    counts = Counter(call.name for call in injector.run(command).calls)
    assert counts.keys() >= {"create", "mkdir", "write", "close", "fsync", "rename"}

    for call, at in [(kind, i + 1) for kind in counts for i in range(counts[kind])]:
        print(call, at)
        shutil.rmtree(out)
        if before:
            shutil.copytree(start, out)
        fault = {"signal": signal.SIGKILL} if killed else {"errno": ERRORS[call]}
        done = injector.run(command, call=call, at=at, **fault)
        assert any(made.spoiled for made in done.calls)
        if killed:
            assert done.returncode == -signal.SIGKILL
        else:
            check_failure(done, call, out)
        assert published(out) in ([new] if done.returncode == 0 and not after else [old, new])
        for arguments in (command, *after):
            again = injector.run(arguments)
            assert again.returncode == 0, again.stderr
        assert snapshot(out) == new
        assert not (out / ".navpack").exists()


def test_data_is_synced_before_it_is_published_and_the_old_goes_last(injector, small, out):
    build(small, out, max_len=1)
    calls = [call[1:] for call in injector.run(build_arguments(small, out, overwrite=True)).calls]
    (data,) = out.glob("data-*")
    moved = calls.index(("rename", str(data)))
    synced = {Path(path).name for name, path in calls[:moved] if name == "fsync"}
    assert synced >= {path.name for path in data.rglob("*")}
    sync = ("fsync", str(out))
    assert calls[moved + 1 : moved + 4] == [sync, ("rename", str(out / "manifest.json")), sync]
    assert not any(name == "unlink" for name, _ in calls[:moved])


def test_a_pack_that_is_found_in_place_is_synced(injector, small, out):
    """The build that put it there may have died before it could do so."""
    build(small, out)
    assert (False, "fsync", str(out)) in injector.run(build_arguments(small, out)).calls


def test_a_shard_that_is_found_in_place_is_synced(injector, small, out):
    command = build_arguments(small, out, shard="0/1")
    navpack(*command)
    assert (False, "fsync", str(out / ".navpack" / "shards")) in injector.run(command).calls


def test_skip_bad_does_not_skip_a_full_disk(injector, small, out):
    command = build_arguments(small, out, skip_bad=True)
    done = injector.run(command, call="write", at=1, errno=errno.ENOSPC)
    assert done.returncode == 1 and os.strerror(errno.ENOSPC) in only_error(done)
    assert not out.exists()


def test_merging_copies_maps_where_there_are_no_hard_links(injector, small, out, tmp_path):
    navpack(*build_arguments(small, out, shard="0/1"))
    assert injector.run(["merge", out], call="link", at=0, errno=errno.EPERM).returncode == 0
    assert snapshot(out) == snapshot(build(small, tmp_path / "whole").folder)


@pytest.mark.parametrize("mode", [0o555, 0o000], ids=["read-only", "unreadable"])
def test_an_output_folder_without_permission(small, out, mode):
    build(small, out)
    before = snapshot(out)
    command = build_arguments(small, out, overwrite=True, max_len=1)
    with with_mode(mode, out):
        message = only_error(navpack(*command, status=1, preexec_fn=obey_permissions))
    assert str(out) in message and "Permission denied" in message
    assert snapshot(out) == before


@pytest.mark.parametrize("folder", ["", "configs", "configs/env_img", "data/simulator_basic"])
def test_an_unreadable_input_folder_is_not_taken_for_an_empty_one(small, out, folder):
    build(small, out)
    before = snapshot(out)
    command = build_arguments(small, out, overwrite=True, skip_bad=True)
    with with_mode(0, small.root / folder):
        message = only_error(navpack(*command, status=1, preexec_fn=obey_permissions))
    assert str(small.root / folder) in message and "Permission denied" in message
    assert snapshot(out) == before


@pytest.mark.parametrize("call", ["write", "fsync"])
def test_a_second_build_is_told_of_the_first(injector, small, out, tmp_path, call):
    others = [
        build_arguments(small, out, overwrite=True, max_len=1),
        build_arguments(small, out, shard="0/2"),
        ["merge", out],
    ]
    with injector.paused(build_arguments(small, out), call=call, at=1):
        for arguments in others:
            assert "another build" in only_error(navpack(*arguments, status=1))
    assert snapshot(out) == snapshot(build(small, tmp_path / "alone").folder)


@pytest.mark.parametrize("call", ["write", "rename"])
def test_a_shard_can_run_twice_at_once(injector, small, out, tmp_path, call):
    command = build_arguments(small, out, shard="0/2")
    with injector.paused(command, call=call, at=1):
        navpack(*command)
        navpack(*build_arguments(small, out, shard="1/2"))
        assert "another build" in only_error(navpack("merge", out, status=1))
    navpack("merge", out)
    assert snapshot(out) == snapshot(build(small, tmp_path / "whole").folder)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("call", ["write", "fsync"])
@pytest.mark.parametrize("name", ["build", "overwrite", "merge"])
def test_a_signal_stops_it_and_nothing_is_published(injector, small, out, name, call, number):
    before, command, _ = scenario(name, small, out)
    for arguments in before:
        navpack(*arguments)
    old = snapshot(out)
    assert injector.run(command, call=call, at=1, signal=number).returncode == -number
    assert snapshot(out) == old
    navpack(*command)
    assert snapshot(out) != old


@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_gets_a_progress_bar_that_is_wiped_at_the_end(injector, tmp_path, out, quiet):
    source = records.write(tmp_path / "records.jsonl", [records.record()] * 200)
    screen, terminal = pty.openpty()
    command = records.arguments(source, out, quiet=quiet)
    with injector.paused(command, stderr=terminal, call="write", at=1):
        time.sleep(0.15)  # The bar is drawn at most ten times a second.
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    if quiet:
        assert b"\033" not in shown
    else:
        assert re.search(rb"\rcollect \[[#.]{20}\] +\d+%  \d+ samples, [\d,]+/s", shown)
        assert shown.rpartition(b"\033[K")[0].endswith(b"\r")
