"""Makes the workspaces that are measured."""

import hashlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from harness.files import files_in
from harness.process import BENCH, run
from harness.truth import annotations_path, environments, map_path, rollout_path

GENERATOR = BENCH.parent / "data_samples/make_samples.py"
SPLITS = ("train", "dev", "test")


def generate(envs: int, out: Path) -> None:
    run([sys.executable, GENERATOR, out, "--envs", envs, "--frames", "--grain"])


def fingerprint(*paths: Path) -> str:
    """Changes when any of these files, or any file in these folders, does."""
    files = [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]
    facts = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def multiply(workspace: Path, copies: int, out: Path) -> None:
    """Write a workspace that has each environment `copies` times.

    Copy k of environment "7" has k more leading zeros. Its number is the same, so it can link to
    the same rollout. Its map differs in one pixel, so a pack stores it separately.
    """

    def copy_environment(name: str) -> None:
        pixels = np.array(Image.open(map_path(workspace, name)).convert("RGB"))
        for copy in range(copies):
            pixels[0, 0, 0] = copy
            Image.fromarray(pixels).save(map_path(out, "0" * copy + name))
            rollout_path(out, "0" * copy + name).symlink_to(rollout_path(workspace, name))

    map_path(out, "0").parent.mkdir(parents=True)
    rollout_path(out, "0").parent.mkdir(parents=True)
    for split in SPLITS:
        names = environments(workspace, split)
        with ThreadPoolExecutor() as pool:
            list(pool.map(copy_environment, names))
        entries = [{"id": "0" * copy + name} for copy in range(copies) for name in names]
        annotations_path(out, split).write_text(json.dumps(entries))
