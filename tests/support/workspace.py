"""Writes DRIF workspaces, and remembers what it wrote for the model."""

import json
import pickle
import zlib

import numpy as np
from PIL import Image

SPLITS = ("train", "dev", "test")
PATH = ((1.0, 1.5), (1.6, 2.0), (2.2, 2.9))


def step(env, instruction="go left", path=PATH, **more):
    """One step of a rollout. A path that is no array becomes one of float64."""
    if not isinstance(path, np.ndarray):
        path = np.array(path, np.float64).reshape(-1, 2)
    numbers = {"env_id": int(env), "set_idx": 0, "seg_idx": 0, "start_idx": 0, "end_idx": len(path)}
    return {"instruction": instruction, "seg_path": path, **numbers, **more}


def noise(seed, *shape):
    """Bytes that depend on nothing but the arguments, whatever NumPy's version."""
    return np.random.RandomState(zlib.crc32(str(seed).encode())).randint(0, 256, shape, np.uint8)


class Workspace:
    def __init__(self, root, size=64):
        self.root = root
        self.size = size
        self.entries = {split: [] for split in SPLITS}
        self.steps = {}
        self.maps = {}
        self.rollout_file(0).parent.mkdir(parents=True)
        self.map_file(0).parent.mkdir(parents=True)
        for split in SPLITS:
            self.annotate(split)

    def annotation_file(self, split):
        return self.root / "configs" / f"{split}_annotations_6000.json"

    def rollout_file(self, env):
        return self.root / "data" / "simulator_basic" / f"supervised_train_data_env_{env}"

    def map_file(self, env):
        return self.root / "configs" / "env_img" / "simulator" / f"{env}.png"

    def annotate(self, split, *envs):
        self.entries[split] += [str(env) for env in envs]
        entries = [{"id": env, "valid": False} for env in self.entries[split]]
        self.annotation_file(split).write_text(json.dumps(entries))

    def put_rollout(self, env, steps, encoded=None):
        """`encoded` is the file's bytes, where they are to be other than a plain pickle."""
        self.steps[str(env)] = steps
        self.rollout_file(env).write_bytes(pickle.dumps(steps, 3) if encoded is None else encoded)

    def put_map(self, env, pixels=None):
        self.maps[str(env)] = noise(env, self.size, self.size, 3) if pixels is None else pixels
        Image.fromarray(self.maps[str(env)]).save(self.map_file(env), compress_level=1)

    def add(self, env, steps=None, split="train", encoded=None, pixels=None):
        """An annotation entry with its rollout and map."""
        self.annotate(split, env)
        self.put_rollout(env, [step(env)] if steps is None else steps, encoded)
        self.put_map(env, pixels)

    def add_instructions(self, env, instructions, split="train"):
        self.add(env, [step(env, text) for text in instructions], split)

    def add_paths(self, env, paths):
        self.add(env, [step(env, f"path {i}", path) for i, path in enumerate(paths)])


def varied_workspace(root, environments=8, size=64):
    """Untidy text and paths that leave the canvas. The last two environments are dev and test."""
    words = ["Go", "left", "right.", "past", "the", "barrel", "CAFE\u0301", "stop,", "", "\tthen"]
    random = np.random.RandomState(7)
    workspace = Workspace(root, size)
    for env in range(environments):
        steps = []
        for segment in range(random.randint(1, 5)):
            text = " ".join(random.choice(words, random.randint(1, 12)))
            moves = random.normal(0, 0.3, (random.randint(1, 20), 2))
            path = random.uniform(-0.5, 5.5, 2) + moves.cumsum(axis=0)
            steps += [step(env, text, path, seg_idx=segment) for _ in range(3)]
        split = {environments - 2: "dev", environments - 1: "test"}.get(env, "train")
        workspace.add(env, steps, split)
    return workspace
