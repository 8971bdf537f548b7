import shutil

import pytest

from support.command import FIXTURES, navpack
from support.damage import single_byte_changes, with_counts
from support.packs import Pack

pytestmark = pytest.mark.threaded


@pytest.fixture(params=["pack-v1", "pack-v1-png"])
def pack(request, out):
    return Pack(shutil.copytree(FIXTURES / request.param, out))


def test_an_intact_pack(pack):
    assert "intact" in navpack("verify", pack.folder).stdout


@with_counts(200)
def test_every_changed_byte_is_found(pack, count):
    for file in single_byte_changes(pack.folder, count):
        done = navpack("verify", pack.folder, status=1)
        assert file.name in done.stdout + done.stderr
        assert len(done.stdout.splitlines()) == (file.name != "manifest.json")


def test_each_damaged_file_is_listed(pack):
    deleted, cut = pack.map_files()[:2]
    extended = pack.data / "skipped.jsonl"
    deleted.unlink()
    cut.write_bytes(cut.read_bytes()[:-1])
    extended.write_bytes(extended.read_bytes() + b"\n")
    done = navpack("verify", pack.folder, status=1)
    listed = [line.partition(": ")[0] for line in done.stdout.splitlines()]
    assert sorted(listed) == sorted(map(str, (deleted, cut, extended)))
    assert "3 files" in done.stderr


def test_a_damaged_map_is_listed_though_the_batch_files_that_name_it_are_gone(pack):
    gone = [file for split in pack.splits for file in pack.batch_files(split)]
    for file in gone:
        file.unlink()
    damaged = pack.map_files()[0]
    damaged.write_bytes(b"")
    lines = navpack("verify", pack.folder, status=1).stdout.splitlines()
    assert sorted(line.partition(": ")[0] for line in lines) == sorted(map(str, [*gone, damaged]))
