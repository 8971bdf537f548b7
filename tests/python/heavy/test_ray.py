"""Builds on a real Ray cluster, which lives on the loopback interface and contacts nothing else."""

import importlib
import os
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import navpack
from support.command import HANG_SECONDS, compile_library, snapshot


@pytest.fixture(scope="module")
def cluster():
    """A folder that the workers know: see stall_worker.c."""
    # Not pytest's folder, which is too long a path for Ray's sockets.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name,
        pytest.MonkeyPatch.context() as patch,
    ):
        home = Path(name)
        # Without this file Ray asks the clouds' metadata services where it runs, even with usage
        # statistics off.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        patch.setenv("HOME", name)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Without this it finds its own address by a route to a public DNS server, and swaps
        # 127.0.0.1 for that. It is read on import, which another test may have done already.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        ray = importlib.import_module("ray")
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)

        library, source = home / "stall.so", Path(__file__).with_name("stall_worker.c")
        compile_library(source, library, f'-DFOLDER="{home}"')
        patch.setenv("LD_PRELOAD", str(library))
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            resources={"TPU": 0},
            object_store_memory=80 * 2**20,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=name,
        )
        try:
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            yield home
        finally:
            ray.shutdown()


def stalled_worker(marks):
    deadline = time.monotonic() + HANG_SECONDS
    while not (marks / "stalled").is_symlink():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    worker = int(os.readlink(marks / "stalled"))
    (marks / "stalled").unlink()
    return worker


def kill_stalled_worker(marks):
    os.kill(stalled_worker(marks), signal.SIGKILL)


@pytest.mark.parametrize("moment", ["fsync", "link"], ids=["in a shard", "in the merge"])
def test_a_killed_worker_changes_no_byte(cluster, source, out, tmp_path, moment):
    expected = navpack.build(source.root, tmp_path / "whole", image_size=64)
    (cluster / moment).touch()
    with ThreadPoolExecutor(1) as threads:
        killing = threads.submit(kill_stalled_worker, cluster)
        summary = navpack.ray.build(source.root, out, shards=3, image_size=64)
        killing.result()
    assert snapshot(out) == snapshot(tmp_path / "whole")
    assert summary | {"seconds": 0} == expected | {"seconds": 0}
    assert not (out / ".navpack").exists()


def test_ctrl_c_cancels_the_tasks(cluster, source, out, tmp_path, monkeypatch):
    def press_ctrl_c():
        worker = stalled_worker(cluster)
        os.kill(os.getpid(), signal.SIGINT)
        return worker

    def noting_wait(waited_for, **options):
        tasks.update(waited_for)
        return wait(waited_for, **options)

    ray = importlib.import_module("ray")
    tasks, wait = set(), ray.wait
    monkeypatch.setattr(ray, "wait", noting_wait)
    # A shell starts its background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    (cluster / "fsync").touch()
    with ThreadPoolExecutor(1) as threads:
        pressing = threads.submit(press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            navpack.ray.build(source.root, out, shards=1, image_size=64)

    # Ray would run a task again, and to its end, unless it had been cancelled.
    os.kill(pressing.result(), signal.SIGKILL)
    (task,) = tasks
    with pytest.raises((ray.exceptions.TaskCancelledError, ray.exceptions.WorkerCrashedError)):
        ray.get(task, timeout=HANG_SECONDS)
    assert snapshot(out) == {}
    navpack.build(source.root, tmp_path / "whole", image_size=64)
    navpack.ray.build(source.root, out, shards=1, image_size=64)
    assert snapshot(out) == snapshot(tmp_path / "whole")


def test_relative_paths_start_from_the_callers_folder(cluster, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(source.root, "corpus")
    Path("words.json").write_text('["left", "go"]')
    Path("options.yaml").write_text("image_size: 64\nvocab: words.json\n")
    navpack.build("corpus", "whole", cfg="options.yaml")
    navpack.build("corpus", "pack", image_size=64, max_len=2)
    navpack.ray.build("corpus", "pack", shards=2, cfg="options.yaml", overwrite=True, threads=2)
    assert snapshot(tmp_path / "pack") == snapshot(tmp_path / "whole")


def test_bad_data_raises_navpacks_own_error(cluster, corpus, out):
    corpus.add(50, encoded=b"garbage")
    with pytest.raises(navpack.Error, match="env_50") as caught:
        navpack.ray.build(corpus.root, out, shards=2, image_size=64)
    assert type(caught.value) is navpack.Error
    assert snapshot(out) == {}


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"shards": 0}, navpack.UsageError),
        ({"shards": 10**6}, navpack.UsageError),
        ({"shards": 2, "shard": "0/2"}, navpack.UsageError),
        ({"shards": 2, "max_len": -1}, navpack.UsageError),
        ({"shards": 2, "max_length": 1}, TypeError),
    ],
)
def test_bad_options(cluster, source, out, options, error):
    with pytest.raises(error):
        navpack.ray.build(source.root, out, **options)
    assert not out.exists()
