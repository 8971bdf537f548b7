"""Runs the fuzz targets, built without libFuzzer, on seeds, their mutations and kept inputs."""

import json
import random
import re
from pathlib import Path

import pytest
import seeds

from support.command import BUILD, execute

FOUND = Path(__file__).parent / "found"
# For each kind of mutation.
MUTANTS = {"pack": 150, "pickle": 600, "raster": 600, "records": 600, "routes": 150}

pytestmark = pytest.mark.parametrize("target", seeds.TARGETS)


def replay(target, inputs, folder):
    """For each input, "accepted" or why it was refused. A crash or a broken promise fails."""
    names = [str(number) for number in range(len(inputs))]
    for name, contents in zip(names, inputs, strict=True):
        (folder / name).write_bytes(contents)
    program = BUILD / "tests" / "fuzz" / f"fuzz-{target}"
    # A message may quote bytes of the input that are not UTF-8.
    verdicts = execute(program, *names, cwd=folder, stdout_errors="replace").stdout.split("\n")[:-1]
    assert len(verdicts) == len(inputs)
    assert all(verdict.strip() for verdict in verdicts)
    return verdicts


def cut(seed, donor, chance):
    return seed[: chance.randrange(len(seed))]


def flip(seed, donor, chance):
    mutant = bytearray(seed)
    for _ in range(chance.randint(1, 3)):
        mutant[chance.randrange(len(seed))] ^= chance.choice([1, 2, 4, 8, 16, 32, 64, 128, 255])
    return mutant


def splice(seed, donor, chance):
    """A piece of the donor, put in or written over as many bytes."""
    at, start = chance.randrange(len(seed)), chance.randrange(len(donor))
    piece = donor[start : start + chance.choice([1, 4, 16, 64])]
    return seed[:at] + piece + seed[at + chance.choice([0, len(piece)]) :]


def test_seeds_are_accepted(target, tmp_path):
    assert set(replay(target, list(seeds.TARGETS[target]()), tmp_path)) == {"accepted"}


def test_kept_inputs_get_their_expected_verdicts(target, tmp_path):
    expected = json.loads((FOUND / "verdicts.json").read_text())[target]
    files = sorted((FOUND / target).iterdir())
    assert files, "each target needs at least one input"
    assert [file.name for file in files] == sorted(expected), "each input needs one verdict"
    verdicts = replay(target, [file.read_bytes() for file in files], tmp_path)
    for file, verdict in zip(files, verdicts, strict=True):
        wanted = expected[file.name]
        if wanted == "accepted":
            assert verdict == wanted, file.name
        else:
            assert wanted and verdict != "accepted" and wanted in verdict, (file.name, verdict)


def test_mutated_seeds_are_accepted_or_refused_with_a_reason(target, tmp_path):
    valid, chance = list(seeds.TARGETS[target]()), random.Random(0)
    mutants = [
        mutate(valid[turn % len(valid)], chance.choice(valid), chance)
        for turn in range(MUTANTS[target])
        for mutate in (cut, flip, splice)
    ]
    verdicts = replay(target, mutants, tmp_path)
    # If nearly all were refused, or all for one reason, they would reach little of the code.
    assert 0.02 < verdicts.count("accepted") / len(verdicts) < 0.8
    assert len({re.sub(r'".*"|\d+', "", verdict) for verdict in verdicts}) > 20
