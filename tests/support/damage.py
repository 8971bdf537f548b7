"""Damages packs at random, but the same way in every run."""

import random

import pytest


def with_counts(count):
    """Gives a test this `count` on the optimised build, and an eighth of it under a sanitizer."""
    whole = pytest.param(count, marks=[pytest.mark.slow, pytest.mark.no_sanitizer])
    return pytest.mark.parametrize("count", [count // 8, whole])


def single_byte_changes(folder, count):
    """Gives a file while one of its bytes is changed. Small and large files get their share."""
    chance = random.Random(9)
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    sizes = [file.stat().st_size for file in files]
    for turn in range(count):
        (file,) = chance.choices(files, sizes if turn % 2 else None)
        with file.open("r+b", buffering=0) as stream:
            place = stream.seek(chance.randrange(file.stat().st_size))
            old = stream.read(1)
            stream.seek(place)
            stream.write(bytes([old[0] ^ chance.randrange(1, 256)]))
            yield file
            stream.seek(place)
            stream.write(old)
