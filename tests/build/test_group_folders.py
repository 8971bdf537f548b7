"""Several users build into one folder. Only root can play them."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from support import records
from support.command import NAVPACK, execute, snapshot

ROOT, OWNER, MEMBER, STRANGER, GROUP = 0, 61001, 61002, 61003, 61000


class Project:
    """A group's folder, and a copy of the command, where all users can reach them."""

    def __init__(self, folder):
        self.out = folder / "pack"
        self.command = shutil.copy(NAVPACK, folder)
        self.source = records.write(folder / "r.jsonl", [records.record(image="map.png")] * 2)
        records.write_map(folder / "map.png")
        for path in (folder, *folder.iterdir()):
            path.chmod(0o755)
        self.out.mkdir()
        try:
            os.chown(self.out, OWNER, GROUP)
        except OSError:
            pytest.skip("this user cannot act as others")
        self.out.chmod(0o2775)

    def run(self, user, *arguments, umask=0o077, status=0):
        groups = [GROUP] if user in (OWNER, MEMBER) else []
        identity = {"user": user, "group": user, "extra_groups": groups, "umask": umask}
        execute(self.command, *arguments, status=status, cwd=self.source.parent, **identity)

    def arguments(self, **options):
        return records.arguments(self.source, self.out, overwrite=True, **options)

    def build(self, user, umask=0o077, **options):
        self.run(user, *self.arguments(**options), umask=umask)

    def check_owner_has_it(self):
        self.run(OWNER, "verify", self.out)
        self.build(OWNER, max_len=9)
        assert len(list(self.out.glob("data-*"))) == 1


@pytest.fixture
def project():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Project(Path(folder))


@pytest.mark.no_sanitizer  # The tests below take the same paths through the code.
@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("user", [MEMBER, ROOT])
@pytest.mark.parametrize("umask", [0o002, 0o022, 0o027])
@pytest.mark.parametrize("mode", [0o2775, 0o2770])
def test_the_owner_can_read_and_rebuild(project, mode, umask, user, sharded):
    project.out.chmod(mode)
    project.build(OWNER, umask)
    if sharded:
        project.build(user, max_len=5, shard="0/1")
        project.run(user, "merge", project.out)
    else:
        project.build(user, max_len=5)
    project.check_owner_has_it()
    assert not (project.out / ".navpack").exists()


def test_a_folder_that_does_not_pass_on_its_group(project):
    project.out.chmod(0o775)
    project.build(OWNER, 0o022)
    project.build(MEMBER, max_len=5)
    project.build(MEMBER, max_len=6)
    project.check_owner_has_it()


def test_a_private_pack_stays_private_and_its_owners(project):
    project.build(OWNER)
    project.build(ROOT, max_len=5)
    found = {(path.stat().st_uid, path.stat().st_mode & 0o77) for path in project.out.rglob("*")}
    assert found == {(OWNER, 0)}


def test_strangers_gain_nothing(project):
    project.build(OWNER, 0o027)
    project.build(MEMBER, max_len=5)
    project.run(STRANGER, "verify", project.out, status=1)
    assert not any(path.stat().st_mode & 0o2 for path in project.out.rglob("*"))


def test_a_first_build_obeys_the_umask(project):
    project.build(MEMBER)
    assert not any(path.stat().st_mode & 0o77 for path in project.out.rglob("*"))


def test_the_owner_can_redo_and_merge_the_shards_of_others(project):
    project.build(OWNER, 0o002)
    project.build(MEMBER, max_len=4, shard="0/2")
    project.build(ROOT, max_len=5, shard="1/2")
    project.build(OWNER, max_len=5, shard="0/2")
    project.run(OWNER, "merge", project.out)
    project.run(MEMBER, "verify", project.out)
    assert not (project.out / ".navpack").exists()


def test_the_scratch_of_another_users_killed_build_is_not_in_the_way(project, tmp_path, injector):
    project.build(OWNER, 0o022)
    before = snapshot(project.out)
    umask = os.umask(0o077)
    try:
        injector.run(project.arguments(max_len=5), call="write", at=1, signal=signal.SIGKILL)
    finally:
        os.umask(umask)
    assert snapshot(project.out) == before and list(project.out.glob(".navpack/tmp-*"))
    project.check_owner_has_it()
