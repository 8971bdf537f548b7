"""Packs of format version 1 stay readable. tests/reader does the same through the C API."""

import json

import pytest

from support.command import FIXTURES, dump, navpack
from support.packs import Pack

EXPECTED = json.loads((FIXTURES / "pack-v1.json").read_bytes())
pytestmark = pytest.mark.parametrize("name", ["pack-v1", "pack-v1-png"])


@pytest.mark.parametrize("split", ["train", "dev"])
def test_the_command_reads_the_same_values(name, split):
    lines = dump(FIXTURES / name, "--split", split)
    for line, sample in zip(lines, EXPECTED[split], strict=True):
        for key in ("id", "instruction", "command", "token_ids", "start_position", "meta"):
            assert line[key] == sample[key]
        assert line["mask_pixels"] == sum(bytes.fromhex(sample["mask"]))


def test_the_command_reads_the_same_words(name):
    assert json.loads(navpack("vocab", FIXTURES / name).stdout) == EXPECTED["vocab"]


def test_the_files_hold_the_expected_pixels(name):
    for found, sample in zip(Pack(FIXTURES / name).samples(), EXPECTED["train"], strict=True):
        assert found["image"].tobytes().hex() == EXPECTED["images"][sample["image"]]
        assert found["mask"].tobytes().hex() == sample["mask"]
