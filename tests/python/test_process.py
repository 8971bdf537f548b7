"""Threads, signals, the GIL and the end of the process. Each test has its own interpreter."""

import json
import os
import textwrap
from pathlib import Path

import pytest

import navpack
from batches import chunks, run_script
from support.command import compile_library, snapshot

# With so long a switch interval, the second thread runs only while the first gives up the GIL.
WHEN_STALLED = """
import ctypes, os, signal, sys, threading, time
import navpack

stall = ctypes.CDLL(None)
sys.setswitchinterval(1000)

def when_stalled(action):
    def watch():
        while not stall.stall_reached():
            time.sleep(0.001)
        action()
    threading.Thread(target=watch).start()

def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)

def interrupt(*arguments):
    stall.stall_end()
    raise KeyboardInterrupt

signal.signal(signal.SIGINT, interrupt)
"""


@pytest.fixture(scope="module")
def run_stalled(tmp_path_factory):
    """Runs a script in which navpack's threads cannot read until `stall.stall_end()`."""
    library = tmp_path_factory.mktemp("stall") / "stall.so"
    compile_library(Path(__file__).with_name("stall.c"), library)
    env = os.environ | {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}"}

    def run(text, *arguments):
        return run_script(WHEN_STALLED + textwrap.dedent(text), *arguments, env=env).stdout

    return run


@pytest.mark.parametrize(
    "call",
    [
        "next(iter(navpack.Reader(sys.argv[1])))",
        "navpack.build(sys.argv[2], sys.argv[3], image_size=64, threads=2)",
    ],
    ids=["reading", "building"],
)
def test_other_threads_run_during_a_wait(run_stalled, pack, source, out, call):
    script = f"when_stalled(stall.stall_end); {call}; print(stall.stall_reached())"
    assert run_stalled(script, pack, source.root, out) == "1\n"


def test_ctrl_c_interrupts_a_wait_and_loses_no_batch(run_stalled, pack, samples):
    script = """
        batches = iter(navpack.Reader(sys.argv[1]))
        when_stalled(press_ctrl_c)
        try:
            next(batches)
        except KeyboardInterrupt:
            print([batch["index"].tolist() for batch in batches])
    """
    assert json.loads(run_stalled(script, pack)) == chunks(range(len(samples)))


def test_ctrl_c_stops_a_build_and_blocks_no_later_one(run_stalled, source, samples, out):
    script = """
        when_stalled(press_ctrl_c)
        try:
            navpack.build(sys.argv[1], sys.argv[2], image_size=64, threads=2)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run_stalled(script, source.root, out) == "interrupted\n"
    assert not (out / "manifest.json").exists()
    navpack.build(source.root, out, image_size=64)
    assert navpack.Pack(out).splits["train"] == len(samples)


WRITE_MAPS = """
import numpy as np
with navpack.Writer(sys.argv[2], image_size=8) as writer:
    for shade in range(MAPS):
        writer.add(image=np.full((8, 8, 3), shade, np.uint8))
"""
REBUILD = "navpack.build(sys.argv[1], sys.argv[2], image_size=64, overwrite=True)"


@pytest.mark.parametrize(
    ("earlier", "interrupted"),
    [
        ("", WRITE_MAPS + "    raise KeyboardInterrupt"),
        ("", WRITE_MAPS + "    when_stalled(press_ctrl_c); raise ValueError"),
        (WRITE_MAPS + "    os._exit(0)", f"when_stalled(press_ctrl_c); {REBUILD}"),
        (WRITE_MAPS, f"when_stalled(press_ctrl_c); {REBUILD}"),
    ],
    ids=["its own files", "a failed writer's", "a killed build's", "a replaced pack's"],
)
def test_ctrl_c_leaves_deleting_to_the_next_build(
    run_stalled, source, out, tmp_path, earlier, interrupted
):
    maps = 100
    run_stalled(earlier.replace("MAPS", str(maps)), source.root, out)
    block = textwrap.indent(interrupted.replace("MAPS", str(maps)), "    ")
    script = (
        f"stall.stall_deleting()\ntry:\n{block}\nexcept KeyboardInterrupt:\n    print('stopped')"
    )
    assert run_stalled(script, source.root, out) == "stopped\n"
    assert sum(path.is_file() for path in out.rglob("*")) > maps // 2

    for folder in (out, tmp_path / "fresh"):
        navpack.build(source.root, folder, image_size=64)
    assert snapshot(out) == snapshot(tmp_path / "fresh")
    assert not (out / ".navpack").exists()


def test_the_process_exits_while_readers_are_at_work(pack):
    script = """
        import sys, threading
        import navpack

        def read_for_ever():
            reader = navpack.Reader(sys.argv[1], shuffle=True)
            while True:
                for _ in reader:
                    started.set()

        started = threading.Event()
        threading.Thread(target=read_for_ever, daemon=True).start()
        batches = iter(navpack.Reader(sys.argv[1], prefetch=8))
        kept = next(batches)
        started.wait()
        sys.exit(3)
    """
    assert run_script(script, pack, status=3).stderr == ""


@pytest.mark.slow
@pytest.mark.no_sanitizer  # ASan's allocator holds freed memory back
@pytest.mark.parametrize("reader", ["shared", "opened()"])
def test_a_thousand_abandoned_iterators_leak_nothing(pack, reader):
    script = f"""
        import gc, json, os, resource, sys
        import navpack

        def opened():
            return navpack.Reader(sys.argv[1], shuffle=True, image_dtype="float32", threads=2)

        def usage_after(count):
            for _ in range(count):
                next(iter({reader}))
            with open("/proc/self/statm") as file:
                memory = int(file.read().split()[1]) * resource.getpagesize()
            return len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")), memory

        gc.disable()
        shared = opened()
        print(json.dumps([usage_after(100), usage_after(1000)]))
    """
    before, after = json.loads(run_script(script, pack).stdout)
    threads, files, memory = (new - old for old, new in zip(before, after, strict=True))
    # Each of two threads may have a file open, or be joined and still listed. One leaked batch
    # an iterator would come to 200 MB.
    assert threads <= 2 and files <= 2 and memory < 16 * 2**20


def test_only_numpy_is_needed_and_a_missing_extra_is_named():
    script = """
        import sys
        sys.modules["torch"] = None
        import navpack
        for name in ("torch", "lightning", "compat"):
            try:
                getattr(navpack, name)
            except ModuleNotFoundError as error:
                print(f"pip install 'navpack[{name}]'" in str(error), str(error).count("pip"))
    """
    assert run_script(script).stdout == "True 1\n" * 3
