"""Measure navpack beside its peers, and print Markdown tables."""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import (
    building,
    crops,
    features,
    memory,
    pytorch,
    reading,
    records,
    rivals,
    scoring,
    small,
    windows,
    workload,
)
from harness.context import Context
from harness.files import cached, remove
from harness.process import BENCH, BenchError, run, say
from harness.report import Target, hardware, print_targets
from harness.truth import BATCH_SIZE, environments

# A section prints its tables and returns its targets.
SECTIONS: dict[str, Callable[[Context], list[Target]]] = {
    "reading": reading.reading,
    "stores": reading.stores,
    "augmented": reading.augmented,
    "indexed": reading.indexed,
    "ranks": memory.ranks,
    "short": memory.short,
    "first": partial(reading.first, cold=False),
    "cold": partial(reading.first, cold=True),
    "peers": rivals.fast_peers,
    "loaders": rivals.other_peers,
    "reference": rivals.reference,
    "small": small.small,
    "crops": crops.crops,
    "shrunk": crops.shrunk,
    "gpu": pytorch.gpu,
    "windows": windows.windows,
    "building": building.building,
    "adding": building.adding,
    "records": records.records,
    "scoring": scoring.scoring,
    "features": features.features,
    "given": features.given,
}


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments(build: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--workspace", type=absolute, metavar="DIR", help="a DRIF workspace; its pickles are run")
    add("--envs", type=int, default=389, metavar="N", help="environments to generate without one")
    add("--maps", type=int, default=4200, metavar="N", help="distinct maps to read (default: 4200)")
    add("--records", type=absolute, metavar="FILE", help="records with maps to crop, such as RUN's")
    add("--r2r", type=absolute, metavar="DIR", help="R2R with its connectivity/, to score")
    add("--touchdown", type=absolute, metavar="DIR", help="Touchdown's data/ and graph/, likewise")
    add("--reference", type=absolute, metavar="PATH", help="good_robot's navigation_data.py")
    add("--release", type=absolute, metavar="DIR", help="holds an earlier release's navpack/")
    add("--device", default="cuda", help="for the gpu section; cpu only tries its code")
    add("--runs", type=int, default=8, metavar="N", help="rounds (default: 8); fewer if slow")
    add("--only", default=",".join(SECTIONS), metavar="SECTION,...", help=", ".join(SECTIONS))
    add("--no-peers", action="store_true", help="leave out the other loaders")
    add("--scratch", type=absolute, default=build / "bench-scratch", metavar="DIR", help="caches")
    args = parser.parse_args()
    args.only = args.only.split(",")
    for name in args.only:
        if name not in SECTIONS:
            parser.error(f"there is no section {name!r}; choose from {', '.join(SECTIONS)}")
    if min(args.runs, args.envs, args.maps) < 1:
        parser.error("--runs, --envs and --maps must be at least 1")
    for file in args.records, args.reference:
        if file and not file.is_file():
            parser.error(f"{file} is not a file")
    if args.touchdown and not (args.touchdown / "graph/links.txt").is_file():
        parser.error(f"{args.touchdown} has no graph/links.txt; NetworkX needs the files unzipped")
    if args.release and not (args.release / "navpack/__init__.py").is_file():
        parser.error(f"{args.release} holds no navpack package")
    if args.workspace and not environments(args.workspace, "train"):
        parser.error(f"{args.workspace} has no train environment with a map and a rollout")
    return args


def measure(args: argparse.Namespace, build: Path) -> None:
    run(["ninja", "-C", build, "src/navpack"])
    workspace = args.workspace or cached(
        args.scratch / f"workspace-{args.envs}-{workload.fingerprint(workload.GENERATOR)}",
        partial(workload.generate, args.envs),
    )
    context = Context(
        build,
        args.scratch,
        workspace,
        args.maps,
        args.records,
        {"r2r": args.r2r, "touchdown": args.touchdown},
        args.reference,
        args.release,
        args.device,
        args.runs,
        not args.no_peers,
    )
    count = sum(len(environments(workspace, split)) for split in workload.SPLITS)
    print(f"{hardware()}.")
    print(f"{count} environments to build, {args.maps} maps to read, batches of {BATCH_SIZE}.")
    print(f"Medians of {args.runs} rounds; slow sections have {context.few_runs} or fewer.")
    print("A ratio is the median of the ratios within a round.")
    targets = []
    try:
        for name in args.only:
            say(f"Section {name}")
            start = time.perf_counter()
            targets += SECTIONS[name](context)
            say(f"Section {name} took {time.perf_counter() - start:.0f} s")
    finally:
        remove(context.output)
    if targets:
        print_targets(targets)


def main() -> int:
    build = Path(os.environ.get("NAVPACK_BUILD", BENCH.parent / "build")).resolve()
    try:
        measure(parse_arguments(build), build)
    except BenchError as error:
        say(f"bench: {error}")
        return 1
    return 0
