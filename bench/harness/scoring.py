"""The section on scoring."""

import json
import math
import random
import sys
from functools import partial
from pathlib import Path

import networkx_scorer

from harness import workload
from harness.building import COLUMNS
from harness.context import Context
from harness.files import cached
from harness.process import BENCH, BenchError, Command, run
from harness.report import Target, print_results, ratio
from harness.rounds import Entry, Fresh, compete

GENERATOR = BENCH.parent / "data_samples/make_routes.py"
MEMORY_MIB = 200

# Each layout's split, and the sizes that the real one has.
LAYOUTS = {
    "r2r": ("val_unseen", ["--scans=11", "--nodes=87", "--routes=783"]),
    "touchdown": ("dev", ["--nodes=29641", "--routes=800"]),
}


def generate(layout: str, folder: Path) -> None:
    run([sys.executable, GENERATOR, layout, folder, *LAYOUTS[layout][1]])


def stray(folder: Path, split: str) -> dict[str, list[str]]:
    """Walks that leave their route at some point, and go on at random for as long as it is."""
    chance, walks = random.Random(0), {}
    directed = networkx_scorer.street_graph(folder) if (folder / "graph").is_dir() else None
    for name, graph, route in networkx_scorer.references(folder, split):
        walk = walks[name] = route[: chance.randint(1, len(route))]
        while len(walk) < len(route):
            ahead = list((directed or graph)[walk[-1]])
            walk.append(chance.choice([node for node in ahead if node not in walk] or ahead))
    return walks


def measure(context: Context, layout: str, folder: Path) -> list[Target]:
    split, predictions = LAYOUTS[layout][0], context.output / f"{layout}.json"
    predictions.write_text(json.dumps(stray(folder, split)))
    pack = context.packed(layout, folder)
    own: Command = [context.build / "src/navpack", "score", pack, predictions, "--split", split]
    rival: Command = [sys.executable, BENCH / "networkx_scorer.py", folder, split, predictions]
    found, expected = json.loads(run([*own, "--json"])), json.loads(run(rival))
    if found.keys() != expected.keys() or not all(
        math.isclose(found[name], expected[name], abs_tol=1e-9) for name in found
    ):
        raise BenchError(f"navpack gives {found}, and NetworkX {expected}")

    # The rival's own line of JSON must not be taken for the figures.
    timed: Command = [context.program("time_command"), "sh", "-c", 'exec "$@" >/dev/null', "sh"]
    entries = [
        Entry("navpack score", lambda: Fresh([*timed, *own])),
        Entry("NetworkX", lambda: Fresh([*timed, *rival])),
    ]
    ours, theirs = results = compete(entries, context.runs)
    print_results(f"Scoring {found['samples']:,} walks: {layout}", results, COLUMNS, ours)
    return [
        Target(f"Scoring {layout} against NetworkX", ratio(theirs, ours, "seconds"), "≥", 20),
        Target("The same: peak, MiB", ours.median("peak_mib"), "≤", MEMORY_MIB),
    ]


def scoring(context: Context) -> list[Target]:
    targets = []
    for layout in LAYOUTS:
        scratch = context.scratch / f"{layout}-{workload.fingerprint(GENERATOR)}"
        folder = context.corpora.get(layout) or cached(scratch, partial(generate, layout))
        targets += measure(context, layout, folder)
    return targets
