"""Small made-up files in the formats of the published corpora."""

import gzip
import json
import math
import random
from itertools import pairwise

import make_routes
import networkx_scorer

# A corridor of five viewpoints along x, 2 m apart, that climbs 1.5 m at its end. "north" is beside
# "b", "gone" is not included, and "alone" has no edge.
HOUSE = {
    "a": (0, 0, 1),
    "b": (2, 0, 1),
    "gone": (2, -2, 1),
    "c": (4, 0, 1),
    "d": (6, 0, 1),
    "e": (8, 0, 2.5),
    "north": (2, 3, 1),
    "alone": (-1, -1, 1),
}
EDGES = [*pairwise("abcde"), ("b", "north"), ("b", "gone")]


def save(path, content):
    """Bytes or text as they are, and anything else as JSON. Gzipped if the name says so."""
    data = content if isinstance(content, str | bytes) else json.dumps(content)
    data = data.encode() if isinstance(data, str) else data
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def lines(entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def viewpoints():
    return [
        {
            "image_id": name,
            "pose": [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1],
            "included": name != "gone",
            "unobstructed": [(name, to) in EDGES or (to, name) in EDGES for to in HOUSE],
        }
        for name, (x, y, z) in HOUSE.items()
    ]


def r2r_entry(path="abcde", **changes):
    entry = {"scan": "house", "path_id": 1, "path": list(path), "heading": math.pi / 2}
    return entry | {"instructions": ["Go on.\r\n", "Walk east. ", "Climb."]} | changes


def house(folder, **files):
    """With a file NAME.json for each keyword."""
    save(folder / "connectivity/house_connectivity.json", viewpoints())
    for name, entries in (files or {"R2R_train": [r2r_entry()]}).items():
        save(folder / f"{name}.json", entries)
    return folder


def episode(number=1, **changes):
    """It faces -x, and its path leads that way and then toward +z."""
    return {
        "episode_id": number,
        "scene_id": "mp3d/house/house.glb",
        "start_position": [6, 0, 0],
        "start_rotation": [0, math.sin(math.pi / 4), 0, math.cos(math.pi / 4)],
        "instruction": {"instruction_text": "Go back.", "instruction_tokens": [3, 4]},
        "reference_path": [[6, 0, 0], [2, 0, 0], [2, 4, 3]],
    } | changes


def streets(folder, entries, name="data/train.json"):
    """Four corners of a block, where the link from "-d" to "a" is one-way."""
    corners = {"a": "40.7,-74", "b": "40.701,-74", "c": "40.701,-73.999", "-d": "40.7,-73.999"}
    save(folder / "graph/nodes.txt", "".join(f"{n},0,{at}\n" for n, at in corners.items()))
    ways = [*pairwise(corners), *pairwise(reversed(corners)), ("-d", "a")]
    save(folder / "graph/links.txt", "".join(f"{a},90,{b}\n" for a, b in ways))
    save(folder / name, lines(entries))
    return folder


def street_entry(path="abc", key="route_id", number=1):
    return {key: number, "navigation_text": "Go.", "route_panoids": list(path), "start_heading": 90}


def generate(layout, folder):
    """A larger corpus. Returns a split with answers."""
    if layout == "r2r":
        make_routes.make_r2r(folder, nodes=24, routes=20, scans=3)
        return "val_unseen"
    make_routes.make_touchdown(folder, nodes=1200, routes=12)
    return "dev"


def random_walks(folder, split, seed):
    """Each follows its route for a while, with turns on the spot, and then strays."""
    chance, walks = random.Random(seed), {}
    for name, graph, route in networkx_scorer.references(folder, split):
        walk = walks[name] = route[: chance.choice([1, len(route) // 2, len(route) - 1, None])]
        for _ in range(chance.choice([0, 1, 2, 9])):
            walk.append(chance.choice([walk[-1], *graph[walk[-1]]]))
    return walks
