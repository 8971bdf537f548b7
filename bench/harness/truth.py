"""The train split as Pillow and NumPy make it, without navpack.

Peers' data sets are converted from it, and every contender's samples are compared with it.
"""

import json
import pickle
import re
import sys
import types
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from harness.process import BenchError

BATCH_SIZE = 64
MAX_LEN = 40
SIDE = 512
MAP_SHAPE = (SIDE, SIDE, 3)
PATCH = 16
PATH_WIDTH = 8
PIXELS_PER_METRE = 100
PAD_ID, FIRST_WORD_ID = 1, 2

Array = NDArray[Any]


def register_drone_state() -> None:
    """Stand in for the class of DRIF's that rollouts name."""
    module = types.ModuleType("pomdp.state")
    vars(module)["DroneState"] = type("DroneState", (), {})
    sys.modules.update({"pomdp": types.ModuleType("pomdp"), "pomdp.state": module})


def checksum(values: object) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)


def encode_words(words: Sequence[str]) -> Array:
    return np.frombuffer("\0".join(words).encode(), np.uint8)


def map_path(workspace: Path, name: str) -> Path:
    return workspace / f"configs/env_img/simulator/{name}.png"


def rollout_path(workspace: Path, name: str) -> Path:
    return workspace / f"data/simulator_basic/supervised_train_data_env_{name}"


def annotations_path(workspace: Path, split: str) -> Path:
    return workspace / f"configs/{split}_annotations_6000.json"


def environments(workspace: Path, split: str) -> list[str]:
    """The ids that have both a map and a rollout, each once."""
    path = annotations_path(workspace, split)
    entries = json.loads(path.read_text(encoding="utf-8")) if path.exists() else []
    return [
        name
        for name in dict.fromkeys(str(entry["id"]) for entry in entries)
        if map_path(workspace, name).exists() and rollout_path(workspace, name).exists()
    ]


def segments(rollout: Path) -> list[tuple[str, Array]]:
    steps = pickle.loads(rollout.read_bytes())
    pairs = ((step["instruction"], np.asarray(step["seg_path"])) for step in steps)
    return list({(text, path.tobytes()): (text, path) for text, path in pairs}.values())


def draw_mask(path: Array, *, clip: bool) -> Array:
    """Unclipped, a square over the top or left edge is lost or wraps, as in the reference."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for point in (path * PIXELS_PER_METRE).astype(np.int64):
        edges = np.add.outer(point, (-PATH_WIDTH, PATH_WIDTH))
        rows, columns = edges.clip(0) if clip else edges
        mask[slice(*rows), slice(*columns)] = 1
    return mask


def map_checksums(pixels: Array) -> dict[str, int]:
    reference_floats = (pixels.astype(np.float32) / 255).astype(np.float64)
    return {"map": checksum(pixels), "float64_map": checksum(reference_floats)}


def segment_checksums(text: str, path: Array, mask: Array) -> dict[str, int]:
    # For the reference, whitespace beyond one space is a token.
    words = [(word or gap).lower() for word, gap in re.findall(r"(\S+) ?|(\s+)", text)]
    patches = mask.reshape(SIDE // PATCH, PATCH, SIDE // PATCH, PATCH).max(axis=(1, 3))
    return {
        "mask": checksum(mask),
        "patches": checksum(patches),
        "clear_mask": checksum(np.zeros_like(mask)),
        "reference_mask": checksum(draw_mask(path, clip=False)),
        "reference_words": checksum(encode_words(words[:MAX_LEN])),
    }


def token_ids(texts: Sequence[str]) -> Array:
    sentences = [unicodedata.normalize("NFC", text).lower().split() for text in texts]
    counts = Counter(word for words in sentences for word in words)
    ranked = sorted(counts, key=lambda word: (-counts[word], word.encode()))
    ids = {word: number for number, word in enumerate(ranked, FIRST_WORD_ID)}
    tokens = np.full((len(texts), MAX_LEN), PAD_ID, np.int64)
    for row, words in zip(tokens, sentences, strict=True):
        row[: len(words)] = [ids[word] for word in words[:MAX_LEN]]
    return tokens


def write_truth(workspace: Path, out: Path) -> None:
    register_drone_state()
    texts, map_numbers, checksums = [], [], []
    with (out / "maps.raw").open("wb") as maps, (out / "masks.raw").open("wb") as masks:
        for number, name in enumerate(environments(workspace, "train")):
            pixels = np.asarray(Image.open(map_path(workspace, name)).convert("RGB"))
            if pixels.shape != MAP_SHAPE:
                raise BenchError(f"{map_path(workspace, name)} is not {SIDE} pixels square")
            maps.write(pixels.tobytes())
            of_map = map_checksums(pixels)
            for text, path in segments(rollout_path(workspace, name)):
                mask = draw_mask(path, clip=True)
                masks.write(mask.tobytes())
                texts.append(text)
                map_numbers.append(number)
                checksums.append(of_map | segment_checksums(text, path, mask))
    tokens = token_ids(texts)
    for sample, row in zip(checksums, tokens, strict=True):
        sample["tokens"] = checksum(row)
    np.save(out / "tokens.npy", tokens)
    np.save(out / "map_numbers.npy", map_numbers)
    np.random.default_rng(0).permutation(np.array(map_numbers, np.int64)).tofile(out / "order.raw")
    (out / "checksums.json").write_text(json.dumps(checksums))


class Samples:
    """Map, mask and tokens by number, from memory maps that hold each map once."""

    def __init__(self, truth: Path) -> None:
        self.maps = np.asarray(np.memmap(truth / "maps.raw", mode="c")).reshape(-1, *MAP_SHAPE)
        self.masks = np.asarray(np.memmap(truth / "masks.raw", mode="c")).reshape(-1, SIDE, SIDE)
        self.tokens = np.load(truth / "tokens.npy")
        self.map_numbers = np.load(truth / "map_numbers.npy")

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, index: int | Array) -> tuple[Array, Array, Array]:
        return self.maps[self.map_numbers[index]], self.masks[index], self.tokens[index]

    def __iter__(self) -> Iterator[tuple[Array, Array, Array]]:
        return (self[index] for index in range(len(self)))


def verify(
    truth: Path, columns: Sequence[str], delivered: Sequence[tuple[int, ...]], *, whole: bool = True
) -> None:
    """Require a shuffled epoch of the true samples or, unless `whole`, just some of them."""
    samples = json.loads((truth / "checksums.json").read_text())
    expected = [tuple(sample[column] for column in columns) for sample in samples]
    if not delivered:
        raise BenchError("it delivered no samples")
    if wrong := (Counter(delivered) - Counter(expected)).total():
        raise BenchError(f"{wrong} of its {len(delivered)} samples are wrong or repeated")
    if whole and len(delivered) != len(expected):
        raise BenchError(f"it delivered {len(delivered)} of {len(expected)} samples")
    if whole and len(set(expected)) > 1 and list(delivered) == expected:
        raise BenchError("it did not shuffle")
