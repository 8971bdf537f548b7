#!/usr/bin/env python3
"""Write a synthetic DRIF workspace: drawn maps, routes, and instructions that describe them.

An environment depends only on the seed and its own number. Needs NumPy and Pillow.
"""

import argparse
import json
import math
import pickle
import random
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

# Points are (row, column) in metres. Seen from above, a positive turn is a turn to the left.
Floats = NDArray[np.float64]
Colour = tuple[int, int, int]

MAP_PIXELS = 512
PIXELS_PER_METRE = 100
FRAME_WIDTH, FRAME_HEIGHT = 128, 96
GROUND = (158, 178, 128)

FIELD = 4.7  # the side of the square that routes stay in
MARGIN = 0.25  # between a route and the field's edge
LANDMARKS = 6
LANDMARK_RADIUS = 0.24
LANDMARK_SPACING = 1.1
STOP_DISTANCE = 0.34  # from the centre of the landmark where a segment ends
PASS_DISTANCE = 0.5  # from the centre of a landmark that it goes round
POINT_SPACING = 0.06  # less than a mask's squares, so that they join up

STEP_SECONDS = 0.25
TOP_SPEED = 0.8
TOP_TURN_RATE = 4.0
LOOKAHEAD_POINTS = 4
ARRIVAL_DISTANCE = 0.08

SPLIT_CYCLE = ("train", "dev", "test") + ("train",) * 5

VERBS = ("fly to", "go to", "head for", "move towards", "make your way to", "continue to")
ENDINGS = ("", "", " and stop", " and stop in front of it", ", then wait there")
PASSES = (
    "go past {via}, keeping it on your {side}, and stop at {goal}",
    "keep {via} on your {side} and {verb} {goal}",
    "{verb} {goal}, passing {via} on your {side}",
    "curve round {via}, with it to your {side}, then {verb} {goal}",
)


@dataclass(frozen=True)
class Kind:
    adjective: str
    nouns: tuple[str, ...]
    colour: Colour
    corners: int


KINDS = (
    Kind("red", ("barn", "farmhouse"), (205, 40, 40), 4),
    Kind("blue", ("pond", "lake"), (40, 100, 220), 24),
    Kind("green", ("tree", "oak"), (20, 105, 45), 9),
    Kind("yellow", ("haystack", "hay"), (250, 220, 40), 6),
    Kind("white", ("tent", "marquee"), (250, 250, 250), 3),
    Kind("black", ("rock", "boulder"), (25, 25, 30), 5),
    Kind("purple", ("flowers", "lavender"), (145, 60, 190), 8),
    Kind("orange", ("crate", "box"), (245, 130, 20), 4),
)


@dataclass(frozen=True)
class Landmark:
    kind: Kind
    centre: Floats


@dataclass(frozen=True)
class Segment:
    text: str
    start: int  # both ends are indices into the route, and both belong to the segment
    end: int
    heading: float  # at its start


@dataclass
class DroneState:
    """Pickled under the name of DRIF's class, pomdp.state.DroneState."""

    image: NDArray[np.uint8] | None
    state: Floats


def bearing(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def distances(points: Floats, target: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points - target, axis=1))


def scatter_points(rng: random.Random, count: int) -> list[Floats]:
    points: list[Floats] = []
    while len(points) < count:
        point = np.array([rng.uniform(0.5, FIELD - 0.5) for _ in range(2)])
        if all(math.dist(point, other) >= LANDMARK_SPACING for other in points):
            points.append(point)
        elif rng.random() < 0.01:  # the first points may have left no room for the rest
            points.clear()
    return points


def draw_map(rng: random.Random, landmarks: list[Landmark]) -> Image.Image:
    image = Image.new("RGB", (MAP_PIXELS, MAP_PIXELS), GROUND)
    pen = ImageDraw.Draw(image)
    for landmark in landmarks:
        row, column = (landmark.centre * PIXELS_PER_METRE).tolist()
        circle = (column, row, LANDMARK_RADIUS * PIXELS_PER_METRE)
        pen.regular_polygon(circle, landmark.kind.corners, rng.randrange(360), landmark.kind.colour)
    return image


def add_grain(rng: random.Random, image: Image.Image) -> Image.Image:
    pixels = np.asarray(image, dtype=np.int16)
    noise = np.frombuffer(rng.randbytes(pixels.size), np.uint8).reshape(pixels.shape) % 13
    return Image.fromarray(np.clip(pixels + noise - 6, 0, 255).astype(np.uint8))


def trace(start: Floats, control: Floats, goal: Floats) -> Floats:
    """Evenly spaced points of a quadratic Bezier curve, which stop short of the goal."""
    t = np.linspace(0, 1, 200)[:, None]
    curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * goal
    curve = curve[: np.argmax(distances(curve, goal) < STOP_DISTANCE)]
    travelled = np.append(0, np.cumsum(np.linalg.norm(np.diff(curve, axis=0), axis=1)))
    marks = np.linspace(0, travelled[-1], math.ceil(travelled[-1] / POINT_SPACING) + 1)
    return np.column_stack([np.interp(marks, travelled, axis) for axis in curve.T])


def trace_past(start: Floats, via: Floats, side: str, goal: Floats) -> Floats | None:
    """A curve with `via` on that side, or None if `via` is not on the way to the goal."""
    length = math.dist(start, goal)
    ahead = (goal - start) / length
    left = np.array([-ahead[1], ahead[0]])
    t = float((via - start) @ ahead) / length
    offset = float((via - start) @ left) + (-PASS_DISTANCE if side == "left" else PASS_DISTANCE)
    if not 0.3 < t < 0.7 or abs(offset) > length / 3:
        return None
    # A control point abreast of the midpoint bends the line by 2t(1 - t) times its own offset.
    return trace(start, (start + goal) / 2 + left * offset / (2 * t * (1 - t)), goal)


def is_clear(path: Floats, landmarks: list[Landmark]) -> bool:
    inside = path.min() >= MARGIN and path.max() <= FIELD - MARGIN
    return bool(inside) and all(
        distances(path, landmark.centre).min() > LANDMARK_RADIUS + 0.04 for landmark in landmarks
    )


def mention(rng: random.Random, landmark: Landmark) -> str:
    noun = rng.choice(landmark.kind.nouns)
    return f"the {landmark.kind.adjective} {noun}" if rng.random() < 0.8 else f"the {noun}"


def propose_leg(
    rng: random.Random, start: Floats, landmarks: list[Landmark]
) -> tuple[str, Floats] | None:
    """A random instruction and its path, or None if it cannot be followed from `start`."""
    goal, via = rng.sample(landmarks, 2)
    if math.dist(start, goal.centre) < 1.2:
        return None
    verb = rng.choice(VERBS)
    path: Floats | None
    if rng.random() < 0.25:  # most of the others are refused, so these end up the commoner kind
        text = f"{verb} {mention(rng, goal)}{rng.choice(ENDINGS)}"
        path = trace(start, (start + goal.centre) / 2, goal.centre)
    else:
        side = rng.choice(("left", "right"))
        text = rng.choice(PASSES).format(
            verb=verb, via=mention(rng, via), side=side, goal=mention(rng, goal)
        )
        path = trace_past(start, via.centre, side, goal.centre)
    if path is None or not is_clear(path, landmarks):
        return None
    return text.capitalize() + ".", path


def plan_route(
    rng: random.Random, start: Floats, landmarks: list[Landmark]
) -> tuple[Floats, list[Segment]]:
    """Five to eight segments, each starting where the last ended; fewer after a dead end."""
    route = start[None]
    segments: list[Segment] = []
    wanted = rng.randint(5, 8)
    for _ in range(2000):
        leg = propose_leg(rng, route[-1], landmarks)
        # A repeated instruction would merge two segments under `navpack build --compat`.
        if leg is None or any(leg[0] == segment.text for segment in segments):
            continue
        text, path = leg
        heading = bearing(route[-1] - route[-2] if segments else path[1] - path[0])
        segments.append(Segment(text, len(route) - 1, len(route) + len(path) - 2, heading))
        route = np.concatenate([route, path[1:]])
        if len(segments) == wanted:
            break
    return route, segments


def to_curve(route: Floats) -> Floats:
    """Metres to the (x, z) of DRIF's curve files, which run from 0 to 1000."""
    return np.round(np.column_stack([route[:, 0], FIELD - route[:, 1]]) * 1000 / FIELD, 2)


def to_metres(curve: Floats) -> Floats:
    """DRIF's arithmetic in DRIF's order, so that curves and rollouts agree to the last bit."""
    x, z = curve.T
    return np.column_stack([x * 0.001 * 470 / 100, (z * -0.001 * 470 + 470) / 100])


def steer(path: Floats, position: Floats, yaw: float) -> NDArray[Any]:
    """The action (forward speed, sideways speed, turn rate, stop) that follows the path."""
    gaps = distances(path, position)
    if gaps[-1] < ARRIVAL_DISTANCE:
        return np.array([0, 0, 0, 1], np.int64)  # as DRIF writes it, unlike its other actions
    target = path[min(int(gaps.argmin()) + LOOKAHEAD_POINTS, len(path) - 1)]
    error = math.remainder(bearing(target - position) - yaw, math.tau)
    speed = min(TOP_SPEED, gaps[-1] / STEP_SECONDS) * max(0.0, math.cos(error))
    turn_rate = min(max(error / STEP_SECONDS, -TOP_TURN_RATE), TOP_TURN_RATE)
    return np.array([speed, 0.0, turn_rate, 0.0])


def fly(path: Floats, yaw: float) -> list[tuple[NDArray[Any], Floats]]:
    """Each action along a path, with the state that it leads to."""
    position = path[0]
    steps = []
    while True:
        action = steer(path, position, yaw)
        yaw = math.remainder(yaw + action[2] * STEP_SECONDS, math.tau)
        velocity = action[0] * np.array([math.cos(yaw), math.sin(yaw)])
        position = position + velocity * STEP_SECONDS
        state = np.zeros(16)
        state[0:2] = state[9:11] = position
        state[5] = yaw
        state[6:8] = velocity
        state[12], state[15] = math.cos(yaw / 2), math.sin(yaw / 2)
        steps.append((action, state))
        if action[3]:
            return steps


def photograph(image: Image.Image, state: Floats) -> NDArray[np.uint8]:
    """The ground ahead of the drone, which is at the middle of the frame's bottom edge."""
    row, column = state[0:2] * PIXELS_PER_METRE
    cos, sin = math.cos(state[5]), math.sin(state[5])
    corner_column = column + FRAME_HEIGHT * sin + FRAME_WIDTH / 2 * cos
    corner_row = row + FRAME_HEIGHT * cos - FRAME_WIDTH / 2 * sin
    view = (-cos, -sin, corner_column, sin, -cos, corner_row)
    return np.array(image.transform((FRAME_WIDTH, FRAME_HEIGHT), Image.Transform.AFFINE, view))


def clean(text: str) -> str:
    """An instruction as DRIF stores it in a rollout, double spaces included."""
    return "".join(" " if c in string.punctuation else c for c in text).strip().lower()


def record_rollout(
    env: int, route: Floats, segments: list[Segment], scenery: Image.Image | None
) -> list[dict[str, object]]:
    steps: list[dict[str, object]] = []
    for index, segment in enumerate(segments):
        path = route[segment.start : segment.end + 1]
        shared = {
            "instruction": clean(segment.text),
            "seg_path": path,
            "path": route,
            "env_id": env,
            "set_idx": 0,
            "seg_idx": index,
            "start_idx": segment.start,
            "end_idx": segment.end,
            "flag": None,
        }
        remaining = math.dist(path[0], path[-1])
        for action, state in fly(path, segment.heading):
            before, remaining = remaining, math.dist(state[0:2], path[-1])
            steps.append(
                {
                    **shared,
                    **dict.fromkeys(("action", "ref_action", "pol_action"), action),
                    "state": DroneState(photograph(scenery, state) if scenery else None, state),
                    "reward": np.float64(before - remaining),
                    "done": bool(action[3]),
                }
            )
    return steps


def pickle_as_drif(steps: list[dict[str, object]]) -> bytes:
    """Protocol 3 names each class once, in a line of text, so renaming one is a substitution."""
    data = pickle.dumps(steps, protocol=3)
    for ours, theirs in (
        ("numpy._core.multiarray\n_reconstruct", "numpy.core.multiarray\n_reconstruct"),
        ("numpy._core.multiarray\nscalar", "numpy.core.multiarray\nscalar"),
        (f"{DroneState.__module__}\nDroneState", "pomdp.state\nDroneState"),
    ):
        data = data.replace(f"c{ours}\n".encode(), f"c{theirs}\n".encode(), 1)
    return data


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_json(path: Path, value: object) -> None:
    with_folder(path).write_text(json.dumps(value) + "\n", encoding="utf-8")


def write_environment(
    out: Path, env: int, *, seed: int, frames: bool, grain: bool
) -> dict[str, object]:
    """Write an environment's map, curve and rollout, and return its annotation."""
    rng = random.Random(f"{seed}/{env}")
    segments: list[Segment] = []
    while len(segments) < 2:
        start, *centres = scatter_points(rng, 1 + LANDMARKS)
        kinds = rng.sample(KINDS, LANDMARKS)
        landmarks = [Landmark(kind, centre) for kind, centre in zip(kinds, centres, strict=True)]
        route, segments = plan_route(rng, start, landmarks)

    image = draw_map(rng, landmarks)
    if grain:
        image = add_grain(rng, image)
    image.save(with_folder(out / f"configs/env_img/simulator/{env}.png"))

    curve = to_curve(route)
    x, z = curve.T.tolist()
    write_json(out / f"configs/paths/random_curve_{env}.json", {"x_array": x, "z_array": z})

    steps = record_rollout(env, to_metres(curve), segments, image if frames else None)
    rollout = out / f"data/simulator_basic/supervised_train_data_env_{env}"
    with_folder(rollout).write_bytes(pickle_as_drif(steps))

    return {
        "id": str(env),
        "valid": True,
        "instructions": [segment.text for segment in segments],
        "end_x": [x[segment.end] for segment in segments],
        "end_z": [z[segment.end] for segment in segments],
        "start_rot": [round((math.degrees(s.heading) + 90) % 360, 2) for s in segments],
        "moves": [],
    }


def write_workspace(
    out: Path, envs: int, *, seed: int = 0, frames: bool = False, grain: bool = False
) -> None:
    annotations: dict[str, list[dict[str, object]]] = {split: [] for split in SPLIT_CYCLE}
    for env in range(envs):
        annotation = write_environment(out, env, seed=seed, frames=frames, grain=grain)
        annotations[SPLIT_CYCLE[env % len(SPLIT_CYCLE)]].append(annotation)
    for split, entries in annotations.items():
        write_json(out / f"configs/{split}_annotations_6000.json", entries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="the workspace's folder")
    parser.add_argument("--envs", type=int, default=16, help="environments (default: 16)")
    parser.add_argument("--frames", action="store_true", help="store a camera frame in each step")
    parser.add_argument("--grain", action="store_true", help="add noise, as in rendered maps")
    parser.add_argument("--seed", type=int, default=0, help="chooses the corpus (default: 0)")
    args = parser.parse_args()
    if args.envs < 1:
        parser.error("--envs must be at least 1")
    write_workspace(args.out, args.envs, seed=args.seed, frames=args.frames, grain=args.grain)


if __name__ == "__main__":
    main()
