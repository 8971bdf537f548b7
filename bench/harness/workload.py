"""Makes the workspaces that are measured."""

import hashlib
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from harness.files import files_in
from harness.process import BENCH, run
from harness.truth import (
    annotations_path,
    environments,
    map_path,
    register_drone_state,
    rollout_path,
    segments,
)

GENERATOR = BENCH.parent / "data_samples/make_samples.py"
SPLITS = ("train", "dev", "test")
SAMPLES_PER_MAP = 2


def generate(envs: int, out: Path) -> None:
    run([sys.executable, GENERATOR, out, "--envs", envs, "--frames", "--grain"])


def fingerprint(*paths: Path) -> str:
    """Changes when any of these files, or any file in these folders, does."""
    files = [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]
    facts = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def enlarge(workspace: Path, maps: int, out: Path) -> None:
    """Write a train split with this many distinct maps, made from the workspace's.

    Each copy of a map has its number in its first pixel, so that no loader can store it only once.
    It gets only SAMPLES_PER_MAP of its environment's samples. Peers store a map with every sample,
    and their files must fit in the page cache too.
    """
    register_drone_state()
    originals = environments(workspace, "train")

    def copy_environment(first: int) -> None:
        pixels = np.array(Image.open(map_path(workspace, originals[first])).convert("RGB"))
        samples = cycle(segments(rollout_path(workspace, originals[first])))
        for number in range(first, maps, len(originals)):
            pixels[0, 0] = list(number.to_bytes(3, "little"))
            Image.fromarray(pixels).save(map_path(out, str(number)), compress_level=1)
            steps = [
                {"instruction": text, "seg_path": path}
                for text, path in islice(samples, SAMPLES_PER_MAP)
            ]
            rollout_path(out, str(number)).write_bytes(pickle.dumps(steps))

    map_path(out, "0").parent.mkdir(parents=True)
    rollout_path(out, "0").parent.mkdir(parents=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(copy_environment, range(len(originals))))
    annotations_path(out, "train").write_text(json.dumps([{"id": str(n)} for n in range(maps)]))
