"""Where `navpack vocab -o` and `navpack show -o` write, and where they do not."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest

from support.command import HANG_SECONDS, NAVPACK, navpack, refusal, snapshot
from support.records import build, record, write

WORDS = "go\x1b[2j\x07\x9b\n"


def make_pack(folder):
    build(write(folder.with_suffix(".jsonl"), [record(instruction=WORDS)]), folder)
    return folder


@pytest.fixture
def pack(out):
    return make_pack(out)


@pytest.fixture(params=["same", "other"])
def victim(request, pack, tmp_path):
    return pack if request.param == "same" else make_pack(tmp_path / "other")


def file_of(pack, name):
    return pack / name if name == "manifest.json" else next(pack.glob("data-*")) / name


@pytest.mark.parametrize("name", ["manifest.json", "vocab.json", "new.json"])
def test_an_export_stays_out_of_packs(pack, victim, tmp_path, name):
    before, file = snapshot(victim), file_of(victim, name)
    (tmp_path / "folder").symlink_to(file.parent)
    (tmp_path / "link").symlink_to(file.relative_to(tmp_path))
    (tmp_path / "link.html").symlink_to("link")
    for path in (file, tmp_path / "folder" / name, tmp_path / "link"):
        assert f"{path}: this is part of a pack" in refusal("vocab", pack, "-o", path)
    assert "part of a pack" in refusal("show", pack, "-o", tmp_path / "link.html")
    navpack("vocab", pack, "-o", name, cwd=file.parent, status=1)
    assert snapshot(victim) == before


@pytest.mark.parametrize("name", ["manifest.json", "vocab.json"])
@pytest.mark.parametrize("path", ["hard", "soft"])
def test_a_hard_link_does_not_lead_into_a_pack(pack, victim, tmp_path, name, path):
    before = snapshot(victim)
    os.link(file_of(victim, name), tmp_path / "hard")
    (tmp_path / "soft").symlink_to("hard")
    is_known = victim == pack or name == "manifest.json"
    navpack("vocab", pack, "--format", "tsv", "-o", tmp_path / path, status=int(is_known))
    assert snapshot(victim) == before


@pytest.mark.parametrize("name", ["manifest.json", "vocab.json", ""])
def test_a_pack_that_is_made_of_links_is_safe_too(pack, victim, tmp_path, name):
    moved = file_of(victim, name)
    moved.symlink_to(moved.rename(tmp_path / "store"))
    assert "part of a pack" in refusal("vocab", pack, "-o", file_of(victim, name or "vocab.json"))


def test_an_export_may_lie_beside_a_packs_files(pack):
    navpack("vocab", pack, "-o", pack / "vocab.json")
    navpack("vocab", pack, "-o", file_of(pack, "../words.json"))
    navpack("show", pack, "-o", pack / "report.html")
    navpack("verify", pack)


@pytest.mark.parametrize("path", ["vectors", "soft", "hard"])
def test_the_embedding_file_is_not_replaced(pack, tmp_path, path):
    vectors = write(tmp_path / "vectors", "go 1 2\n")
    (tmp_path / "soft").symlink_to(vectors)
    os.link(vectors, tmp_path / "hard")
    assert "the input" in refusal("vocab", pack, "--embedding-file", vectors, "-o", tmp_path / path)
    assert vectors.read_text() == "go 1 2\n"


@pytest.mark.parametrize("path", ["words", "link"])
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(pack, tmp_path, mode, path):
    file = write(tmp_path / "words", "old")
    file.chmod(mode)
    (tmp_path / "link").symlink_to(file)
    navpack("vocab", pack, "--format", "txt", "-o", tmp_path / path, umask=0o027)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (WORDS.encode(), mode)


def test_a_pipe_gets_words_as_they_are(pack):
    assert navpack("vocab", pack, "--format", "txt").stdout == WORDS


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("form", ["txt", "tsv", "json", "tokenizer"])
def test_a_terminal_gets_no_control_characters(pack, form, named):
    screen, terminal = pty.openpty()
    command = [NAVPACK, "vocab", pack, "--format", form] + named * ["-o", os.ttyname(terminal)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL if named else terminal) as process:
        assert process.wait(HANG_SECONDS) == 0
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert "[2j" in shown.decode() and not set(shown.decode()) & set("\x1b\x07\x9b")
    assert form != "txt" or shown == b"go\\x1b[2j\\x07\\x9b\r\n"
