"""Runs the fuzz targets, built without libFuzzer, on their seeds and on past findings."""

from pathlib import Path

import pytest
import seeds

from support.command import BUILD, execute

FOUND = Path(__file__).parent / "found"


def replay(target, files):
    """A verdict for each file. A crash or a broken promise fails the test."""
    return execute(BUILD / "tests" / "fuzz" / f"fuzz-{target}", *files).stdout.split("\n")[:-1]


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_every_seed_is_read_to_its_end(target, tmp_path):
    seeds.write(target, tmp_path)
    assert set(replay(target, sorted(tmp_path.iterdir()))) == {"accepted"}


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_past_findings_and_cut_seeds_get_a_verdict(target, tmp_path):
    files = sorted(FOUND.glob(f"{target}/*"))
    seed = next(seeds.TARGETS[target]())
    for size in range(0, len(seed), len(seed) // 50):
        files.append(tmp_path / str(size))
        files[-1].write_bytes(seed[:size])
    assert len(replay(target, files)) == len(files)
