"""Scores `{id: [node ids]}` with NetworkX, from a corpus's own files, by navpack's rules.

It is the benchmark's rival and the tests' oracle, and shares no code with navpack.

    python bench/networkx_scorer.py FOLDER SPLIT PREDICTIONS
"""

import functools
import json
import math
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import networkx as nx

Scores = dict[str, float]
Table = list[list[float]]  # from each node of the reference to each of the prediction


@functools.cache
def scan_graph(folder: Path, scan: str) -> Any:
    viewpoints = json.loads((folder / f"connectivity/{scan}_connectivity.json").read_bytes())
    graph = nx.Graph()
    for a in viewpoints:
        for b, linked in zip(viewpoints, a["unobstructed"], strict=True):
            if linked and a["included"] and b["included"]:
                metres = math.dist(a["pose"][3:12:4], b["pose"][3:12:4])
                graph.add_edge(a["image_id"], b["image_id"], weight=metres)
    return graph


@functools.cache
def metres_from(graph: Any, node: str) -> dict[str, float]:
    return dict(nx.single_source_dijkstra_path_length(graph, node))


def street_graph(folder: Path) -> Any:
    """With the links' own directions."""
    lines = (folder / "graph/links.txt").read_text().splitlines()
    return nx.DiGraph(line.split(",")[::2] for line in lines)


def hops(graph: Any, source: str, targets: Sequence[str]) -> list[float]:
    """The search ends once it has reached them all."""
    left, found = set(targets), {}
    for depth, layer in enumerate(nx.bfs_layers(graph, source)):
        for node in left.intersection(layer):
            found[node] = depth
        if len(found) == len(left):
            break
    return [found[node] for node in targets]


def dtw(table: Table) -> float:
    above = [0.0] + [math.inf] * len(table[0])
    for distances in table:
        row = [math.inf]
        for j, distance in enumerate(distances):
            row.append(distance + min(above[j], above[j + 1], row[j]))
        above = row
    return above[-1]


def cls(table: Table, radius: float, reference_length: float, length: float) -> float:
    coverage = sum(math.exp(-min(row) / radius) for row in table) / len(table)
    expected = coverage * reference_length
    return coverage * expected / (expected + abs(expected - length))


def edits(a: Sequence[str], b: Sequence[str]) -> int:
    costs = [list(range(i, i + len(b) + 1)) for i in range(len(a) + 1)]
    for i in range(len(a)):
        for j in range(len(b)):
            ways = [costs[i][j + 1] + 1, costs[i + 1][j] + 1, costs[i][j] + (a[i] != b[j])]
            if i and j and (a[i - 1], a[i]) == (b[j], b[j - 1]):
                ways.append(costs[i - 1][j - 1] + 1)
            costs[i + 1][j + 1] = min(ways)
    return costs[-1][-1]


def score_indoors(graph: Any, reference: Sequence[str], walk: Sequence[str]) -> Scores:
    table = [[row[node] for node in walk] for row in (metres_from(graph, n) for n in reference)]
    length, wanted = (sum(graph[a][b]["weight"] for a, b in pairwise(w)) for w in (walk, reference))
    shortest, error = table[-1][0], table[-1][-1]
    ndtw = math.exp(-dtw(table) / (3 * len(reference)))
    return {
        "length": length,
        "nav_error": error,
        "success_rate": error < 3,
        "oracle_success_rate": min(table[-1]) < 3,
        "spl": (error < 3) * shortest / max(shortest, length),
        "ndtw": ndtw,
        "sdtw": (error < 3) * ndtw,
        "cls": cls(table, 3, wanted, length),
    }


def score_streets(graph: Any, reference: Sequence[str], walk: Sequence[str]) -> Scores:
    table = [hops(graph, node, walk) for node in reference]
    arrived = table[-1][-1] <= 1
    ndtw = math.exp(-dtw(table) / (2 * math.sqrt(len(reference))))
    return {
        "length": len(walk) - 1,
        "nav_error": table[-1][-1],
        "success_rate": arrived,
        "ndtw": ndtw,
        "sdtw": arrived * ndtw,
        "cls": cls(table, 1, len(reference), len(walk)),
        "sed": 1 - edits(walk, reference) / max(len(walk), len(reference)) if arrived else 0,
    }


def references(folder: Path, split: str) -> Iterator[tuple[str, Any, list[str]]]:
    """Each id that counts, with its graph and its route."""
    if (folder / "graph").is_dir():
        streets = street_graph(folder).to_undirected()
        for line in (folder / f"data/{split}.json").read_bytes().splitlines():
            entry = json.loads(line)
            yield str(entry["route_id"]), streets, entry["route_panoids"]
        return
    for entry in json.loads((folder / f"R2R_{split}.json").read_bytes()):
        for k in range(3):
            yield f"{entry['path_id']}_{k}", scan_graph(folder, entry["scan"]), entry["path"]


def score(folder: Path, split: str, predictions: dict[str, list[str]]) -> Scores:
    rule = score_streets if (folder / "graph").is_dir() else score_indoors
    rows = [
        rule(graph, route, [node for node, _ in groupby(predictions[name])])
        for name, graph, route in references(folder, split)
    ]
    means = {metric: sum(row[metric] for row in rows) / len(rows) for metric in rows[0]}
    return {"samples": len(rows), **means}


if __name__ == "__main__":
    print(
        json.dumps(
            score(Path(sys.argv[1]), sys.argv[2], json.loads(Path(sys.argv[3]).read_bytes()))
        )
    )
