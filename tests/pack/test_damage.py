import shutil

import pytest
import xxhash

from support.command import FIXTURES, dump, refusal
from support.packs import Pack

DAMAGE = {
    "emptied": lambda data: b"",
    "halved": lambda data: data[: len(data) // 2],
    "last byte cut": lambda data: data[:-1],
    "extended": lambda data: data + b"\0",
    "start garbled": lambda data: flipped(data, 3),
    "middle garbled": lambda data: flipped(data, len(data) // 2),
    "end garbled": lambda data: flipped(data, len(data) - 6),
    "deleted": None,
}


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


@pytest.fixture
def pack(out):
    shutil.copytree(FIXTURES / "pack-v1", out)
    return Pack(out)


def rewrite_manifest(pack, old, new):
    """Edits the manifest as another writer might have written it, with a true checksum."""
    file = pack.folder / "manifest.json"
    head, _, tail = file.read_text().rpartition(pack.manifest["id"])
    assert old in head
    head = head.replace(old, new, 1)
    name = xxhash.xxh3_128_hexdigest(head.encode())
    file.write_text(head + name + tail)
    pack.data.rename(pack.folder / f"data-{name}")


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("command", "name"),
    [("info", "manifest.json"), ("dump", "train-00000.safetensors"), ("vocab", "vocab.json")],
)
def test_a_damaged_file_is_an_error_that_names_it(pack, command, name, damage):
    (file,) = pack.folder.rglob(name)
    if DAMAGE[damage] is None:
        file.unlink()
    else:
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert name in refusal(command, pack.folder)


def test_a_newer_format_version_is_refused(pack):
    rewrite_manifest(pack, '"version": 1', '"version": 99')
    assert "version" in refusal("dump", pack.folder).partition("manifest.json")[2]


def test_an_unknown_requirement_is_refused(pack):
    rewrite_manifest(pack, '"requires": []', '"requires": ["holograms"]')
    assert "holograms" in refusal("dump", pack.folder)


def test_unknown_members_of_the_manifest_are_ignored(pack):
    rewrite_manifest(pack, '"requires": []', '"requires": [], "later": {"a": 1}')
    assert len(dump(pack.folder)) == sum(pack.splits.values())
