"""The section on building from many records."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from harness.building import COLUMNS, navpack
from harness.context import Context
from harness.files import cached
from harness.process import BenchError
from harness.report import Target, print_results, ratio
from harness.rounds import compete

FEWEST, GROWTH = 25_000, 10
MAPS, MAP_SHAPE = 3, (800, 1100, 3)
WORDS, POINTS = 20_000, 20
MEMORY_MIB = 190  # 200 MB


def generate(count: int, folder: Path) -> None:
    """Random walks over a few shared maps, with words as unevenly used as a language's."""
    random = np.random.default_rng(0)
    for number in range(MAPS):
        Image.fromarray(random.integers(0, 256, MAP_SHAPE, np.uint8)).save(folder / f"{number}.png")
    with (folder / "train.jsonl").open("w") as file:
        for number in range(count):
            words = random.zipf(1.3, random.integers(5, 30)) % WORDS
            path = random.uniform(100, 700, 2) + random.normal(0, 10, (POINTS, 2)).cumsum(0)
            record = {
                "id": number,
                "instruction": " ".join(f"word{word}" for word in words),
                "path": path.round(1).tolist(),
                "image": f"{number % MAPS}.png",
            }
            print(json.dumps(record), file=file)


def samples_and_maps(pack: Path) -> list[int]:
    manifest = json.loads((pack / "manifest.json").read_text(encoding="utf-8"))
    return [manifest["counts"]["samples"], manifest["maps"]["count"]]


def records(context: Context) -> list[Target]:
    entries, packs = [], {}
    for count in (FEWEST, FEWEST * GROWTH):
        source = cached(context.scratch / f"records-{count}", partial(generate, count))
        packs[count] = context.output / f"records-{count}"
        entries.append(navpack(context, f"{count:,} records", source, packs[count]))
    few, many = results = compete(entries, context.fewest_runs)
    for count, pack in packs.items():
        if samples_and_maps(pack) != [count, MAPS]:
            raise BenchError(f"{count} records gave samples and maps of {samples_and_maps(pack)}")
    print_results("Building from records", results, COLUMNS, few)
    return [
        Target(f"{many.name}: build time", ratio(many, few, "seconds"), "≤", 12),
        Target(f"{many.name}: peak, MiB", many.median("peak_mib"), "≤", MEMORY_MIB),
    ]
