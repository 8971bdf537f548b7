"""Make up a corpus in the layout of R2R or of Touchdown. Nothing in it comes from either.

python data_samples/make_routes.py r2r FOLDER
python data_samples/make_routes.py landmarks FOLDER --scans 30 --routes 1500
python data_samples/make_routes.py touchdown FOLDER --nodes 29641 --routes 800

"landmarks" has R2R's layout, and a features.tsv. Each viewpoint has a landmark, which can be seen
in its neighbours' features. The instructions name only the landmarks on the way, so an agent needs
both the words and the features. Its val_unseen and test routes are in houses that train lacks.
"""

import argparse
import base64
import json
import math
import random
import struct
from collections import deque
from itertools import pairwise, product
from pathlib import Path
from typing import Any

Place = tuple[float, ...]
Links = dict[int, list[int]]

BLOCK = 12  # nodes from one street to the next
STEP_DEGREES = 1e-4

LANDMARKS = ["bed", "bench", "clock", "desk", "door", "fireplace", "fridge", "lamp", "mirror"]
LANDMARKS += ["painting", "piano", "plant", "shelf", "sink", "sofa", "stove", "table", "window"]
VIEWS, VIEW_STEP, FEATURE_NOISE = 36, math.pi / 6, 0.1


def bearing(a: Place, b: Place) -> float:
    """Radians clockwise from north, which is +y."""
    return math.atan2(b[0] - a[0], b[1] - a[1]) % math.tau


def describe(places: list[Place], heading: float, chance: random.Random) -> str:
    """An instruction that is true of the route."""
    moves = []
    for a, b in pairwise(places):
        turn = (bearing(a, b) - heading + math.pi) % math.tau - math.pi
        side = "ahead" if abs(turn) < 0.6 else "right" if turn > 0 else "left"
        moves.append(f"{chance.choice(['go', 'walk'])} {'back' if abs(turn) > 2.4 else side}")
        heading = bearing(a, b)
    return ", ".join(moves).capitalize() + " and stop. "


def wander(links: Links, moves: int, chance: random.Random) -> list[int]:
    """A walk that comes to no node twice, and so may end early."""
    path = [chance.randrange(len(links))]
    while len(path) <= moves and (ahead := [n for n in links[path[-1]] if n not in path]):
        path.append(chance.choice(ahead))
    return path


def building(nodes: int, chance: random.Random) -> tuple[list[Place], Links]:
    """Viewpoints some 2 m apart, on a floor that rises in a stair."""
    side = math.isqrt(nodes - 1) + 1
    cells = list(product(range(side), repeat=2))[:nodes]
    places: list[Place] = [
        (2 * x + chance.uniform(-0.4, 0.4), 2 * y + chance.uniform(-0.4, 0.4), 1.5 + 0.9 * (x // 3))
        for x, y in cells
    ]
    links: Links = {node: [] for node in range(nodes)}
    for a, b in product(range(nodes), repeat=2):
        apart = math.dist(cells[a], cells[b])
        if a < b and (apart == 1 or (apart < 1.5 and chance.random() < 0.1)):
            links[a].append(b)
            links[b].append(a)
    return places, links


def make_house(
    folder: Path, number: int, nodes: int, chance: random.Random
) -> tuple[str, list[str], list[Place], Links]:
    """Writes a scan's connectivity file. Returns its name, and its viewpoints' ids and graph."""
    scan, ids = f"house{number:02}", [f"{chance.getrandbits(128):032x}" for _ in range(nodes)]
    places, links = building(nodes, chance)
    viewpoints = [
        {
            "image_id": ids[node],
            "pose": [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1],
            "included": True,
            "visible": [other in links[node] for other in links],
            "unobstructed": [other in links[node] for other in links],
            "height": 1.5,
        }
        for node, (x, y, z) in enumerate(places)
    ]
    (folder / "connectivity").mkdir(parents=True, exist_ok=True)
    (folder / f"connectivity/{scan}_connectivity.json").write_text(json.dumps(viewpoints))
    return scan, ids, places, links


def make_r2r(folder: Path, nodes: int, routes: int, scans: int, seed: int = 0) -> None:
    chance = random.Random(seed)
    houses = [make_house(folder, number, nodes, chance) for number in range(scans)]
    for place, split in enumerate(["train", "val_unseen", "test"]):
        entries: list[dict[str, Any]] = []
        for number in range(routes):
            scan, ids, places, links = houses[number % scans]
            path, heading = wander(links, chance.randint(4, 6), chance), chance.uniform(0, math.tau)
            way = [places[node] for node in path]
            entry = {
                "scan": scan,
                "path_id": place * routes + number,
                "path": [ids[node] for node in path[: 1 if split == "test" else None]],
                "heading": round(heading, 3),
                "instructions": [describe(way, heading, chance) for _ in range(3)],
            }
            length = {"distance": round(sum(map(math.dist, way, way[1:])), 2)}
            entries.append(entry if split == "test" else entry | length)
        (folder / f"R2R_{split}.json").write_text(json.dumps(entries, indent=2))


def shortest_paths(places: list[Place], links: Links, start: int) -> list[list[int]]:
    """The shortest path in metres from the start to each node."""
    best, waiting = {start: (0.0, [start])}, deque([start])
    while waiting:
        length, path = best[here := waiting.popleft()]
        for node in links[here]:
            further = length + math.dist(places[here], places[node])
            if node not in best or further < best[node][0]:
                best[node] = further, [*path, node]
                waiting.append(node)
    return [path for _, path in best.values()]


def panorama(here: Place, seen: list[tuple[Place, int]], chance: random.Random) -> str:
    """Base64 of 36 views. Each has a number for each landmark, which is high if it is in view."""
    views = [[chance.gauss(0, FEATURE_NOISE) for _ in LANDMARKS] for _ in range(VIEWS)]
    for there, landmark in seen:
        elevation = math.atan2(there[2] - here[2], math.dist(here[:2], there[:2]))
        ring = 1 + max(-1, min(round(elevation / VIEW_STEP), 1))
        views[12 * ring + round(bearing(here, there) / VIEW_STEP) % 12][landmark] += 1
    values = [value for view in views for value in view]
    return base64.b64encode(struct.pack(f"<{len(values)}f", *values)).decode()


def make_landmarks(folder: Path, nodes: int, routes: int, scans: int, seed: int = 0) -> None:
    """Train gets `routes` routes in `scans` houses, and each other split a fifth as many."""
    chance, first_route = random.Random(seed), 0
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "features.tsv").open("w") as features:
        for place, split in enumerate(["train", "val_unseen", "test"]):
            fraction, houses = 5 if place else 1, []
            for number in range(max(scans // fraction, 1)):
                scan, ids, places, links = make_house(folder, place * scans + number, nodes, chance)
                landmarks = [chance.randrange(len(LANDMARKS)) for _ in ids]
                houses.append((scan, ids, places, links, landmarks))
                for node, name in enumerate(ids):
                    seen = [(places[other], landmarks[other]) for other in links[node]]
                    views = panorama(places[node], seen, chance)
                    print(scan, name, 640, 480, 60, views, sep="\t", file=features)

            entries = []
            for number in range(max(routes // fraction, 1)):
                scan, ids, places, links, landmarks = houses[number % len(houses)]
                paths = shortest_paths(places, links, chance.randrange(nodes))
                path = chance.choice([path for path in paths if 4 <= len(path) <= 6] or paths[1:])
                way = [LANDMARKS[landmarks[node]] for node in path[1:]]
                entry = {
                    "scan": scan,
                    "path_id": first_route + number,
                    "path": [ids[node] for node in path[: 1 if split == "test" else None]],
                    "heading": round(chance.uniform(0, math.tau), 3),
                    "instructions": [f"Go to the {', then the '.join(way)}, and stop."],
                }
                entries.append(entry)
            (folder / f"R2R_{split}.json").write_text(json.dumps(entries, indent=2))
            first_route += len(entries)


def town(nodes: int) -> tuple[list[Place], Links]:
    """A grid of streets, grown from one crossing until it has that many nodes."""
    numbers, waiting = {(0, 0): 0}, deque([(0, 0)])
    links: Links = {node: [] for node in range(nodes)}
    while waiting:
        x, y = here = waiting.popleft()
        for cell in (x, y + 1), (x + 1, y), (x, y - 1), (x - 1, y):
            if cell not in numbers and len(numbers) < nodes and 0 in (n % BLOCK for n in cell):
                numbers[cell] = len(numbers)
                waiting.append(cell)
            if cell in numbers:
                links[numbers[here]].append(numbers[cell])
    return [(-74 + x * STEP_DEGREES, 40.7 + y * STEP_DEGREES) for x, y in numbers], links


def make_touchdown(folder: Path, nodes: int, routes: int, seed: int = 0) -> None:
    chance = random.Random(seed)
    places, links = town(nodes)
    ids = [f"{chance.choice('-_aZ')}{chance.getrandbits(84):021x}" for _ in places]
    for name in "graph", "data":
        (folder / name).mkdir(parents=True, exist_ok=True)

    def degrees(a: int, b: int) -> int:
        return round(math.degrees(bearing(places[a], places[b])))

    rows = (f"{ids[node]},0,{lat:.6f},{lon:.6f}\n" for node, (lon, lat) in enumerate(places))
    (folder / "graph/nodes.txt").write_text("".join(rows))
    rows = (f"{ids[a]},{degrees(a, b)},{ids[b]}\n" for a in links for b in links[a])
    (folder / "graph/links.txt").write_text("".join(rows))
    for place, split in enumerate(["train", "dev", "test"]):
        with (folder / f"data/{split}.json").open("w") as file:
            for number in range(routes):
                path = wander(links, chance.randint(22, 44), chance)
                heading = degrees(path[0], path[1])
                way = [places[node] for node in path]
                entry = {
                    "route_id": place * routes + number,
                    "city": "nowhere",
                    "navigation_text": describe(way, math.radians(heading), chance),
                    "route_panoids": [ids[node] for node in path],
                    "start_heading": heading,
                }
                print(json.dumps(entry), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("layout", choices=["r2r", "landmarks", "touchdown"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, help="in a scan (default: 30), or in the town (1000)")
    parser.add_argument("--routes", type=int, default=100, help="in each split (default: 100)")
    parser.add_argument("--scans", type=int, default=3, help="houses (default: 3)")
    args = parser.parse_args()
    if args.layout == "touchdown":
        make_touchdown(args.folder, args.nodes or 1000, args.routes)
    else:
        make = make_r2r if args.layout == "r2r" else make_landmarks
        make(args.folder, args.nodes or 30, args.routes, args.scans)


if __name__ == "__main__":
    main()
