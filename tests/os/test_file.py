import fcntl
import os
import signal
import subprocess

import pytest

from support import records
from support.command import HANG_SECONDS, NAVPACK
from support.faults import finished


@pytest.mark.parametrize("name", ["r.jsonl", "map.png"])
def test_a_leased_file_is_waited_for(tmp_path, out, name):
    source = records.write(tmp_path / "r.jsonl", [records.record(image="map.png")])
    records.write_map(tmp_path / "map.png")
    command = [NAVPACK, *map(str, records.arguments(source, out))]
    asked = []

    def give_up(*_):
        asked.append(True)
        fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_UNLCK)

    before = signal.signal(signal.SIGIO, give_up)
    try:
        with (tmp_path / name).open("r+b") as leased:
            try:
                fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError:
                pytest.skip("this file system has no leases")
            process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            process.wait(HANG_SECONDS)
            done = finished(process)
    finally:
        signal.signal(signal.SIGIO, before)
    assert asked and done.returncode == 0, done.stderr


def test_a_named_pipe_is_refused_and_not_waited_for(tmp_path, out):
    source = records.write(tmp_path / "r.jsonl", [records.record(image="map.png")])
    os.mkfifo(tmp_path / "map.png")
    assert "map.png" in records.failed_build(source, out)
