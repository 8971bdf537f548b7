"""Seeded random input, against Python's json, pickle and str.lower, NumPy and Pillow."""

import json
import pickle
import random

import numpy as np
import pytest
from PIL import Image

from support import model, records
from support.command import build, dump
from support.records import record, write
from support.workspace import step

SEEDS = range(3)
LETTERS = "aZ .'\\\"/{}[],:\n\t\x1c\x85\xa0\xadßİΣσǅΩ\u0301\u0345\u2028\ufeff中𐐀😀"


def random_text(rng):
    return "".join(rng.choices(LETTERS, k=rng.randrange(12)))


def random_value(rng, depth=3):
    kinds = [
        lambda: rng.choice([None, True, False]),
        lambda: rng.randint(-1, 1) * rng.getrandbits(rng.randint(1, 80)),
        lambda: rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300),
        lambda: random_text(rng),
        lambda: [random_value(rng, depth - 1) for _ in range(rng.randrange(4))],
        lambda: {random_text(rng): random_value(rng, depth - 1) for _ in range(3)},
    ]
    return rng.choice(kinds if depth else kinds[:4])()


def random_array(rng):
    kind = rng.choice("<>") + rng.choice(["i1", "u2", "i4", "i8", "f2", "f4", "f8"])
    array = np.array([[rng.uniform(0, 6) for _ in range(4)] for _ in range(9)]).astype(kind)
    view = array[:: rng.choice([1, 2, -1]), :: rng.choice([2, -2])]
    return rng.choice([view, np.ascontiguousarray(view), np.asfortranarray(view)])


@pytest.mark.parametrize("seed", SEEDS)
def test_meta_is_what_pythons_json_wrote(tmp_path, out, seed):
    rng = random.Random(seed)
    metas = [{"x": random_value(rng)} for _ in range(300)]
    written = [
        json.dumps(
            record(meta=meta),
            ensure_ascii=rng.random() < 0.5,
            indent=rng.choice([None, 0, 2]),
        )
        for meta in metas
    ]
    text = "[" + ",".join(written) + "]" if seed % 2 else "\n".join(written)
    records.build(write(tmp_path / "a.json", text), out)
    assert [line["meta"] for line in dump(out)] == metas


@pytest.mark.parametrize("seed", SEEDS)
def test_coordinates_are_the_floats_that_python_wrote(tmp_path, out, seed):
    rng = np.random.RandomState(seed)
    path = rng.normal(size=(2000, 2)) * 10.0 ** rng.randint(-30, 30, (2000, 2))
    pack = records.build(write(tmp_path / "a.json", [record(path=path.tolist())]), out)
    assert records.paths(pack) == [path[:, ::-1].tolist()]


@pytest.mark.parametrize("compat", [False, True])
def test_words_are_pythons_split_and_lower(tmp_path, out, compat):
    rng = random.Random(0)
    texts = [random_text(rng) for _ in range(3000)]
    file = write(tmp_path / "a.json", [record(instruction=text) for text in texts])
    records.build(file, out, compat=compat)
    expected = [model.words_of(text, compat) for text in texts]
    assert [line["command"] for line in dump(out)] == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_rollouts_are_what_pickle_and_numpy_wrote(workspace, out, seed):
    rng = random.Random(seed)
    for env in range(24):
        steps = [
            step(env, random_text(rng), random_array(rng), extra=random_value(rng))
            for _ in range(4)
        ]
        steps = rng.choices(steps, k=8)
        workspace.add(env, steps, encoded=pickle.dumps(steps, env % 6))
    model.assert_matches(build(workspace, out), workspace)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_maps_are_what_pillow_wrote(tmp_path, out, channels):
    rng, entries, expected = np.random.RandomState(channels), [], []
    for number, mode in enumerate(["1", "L", "LA", "P", "RGB", "RGBA"] * 5):
        # Smooth pixels make the encoder choose among all of its filters.
        pixels = rng.randint(0, 1 + number, (32, 32, 4)).cumsum(number % 2).astype(np.uint8)
        file = tmp_path / f"{number}.png"
        Image.fromarray(pixels).convert(mode).save(file, compress_level=rng.randint(10))
        with Image.open(file) as picture:
            expected.append(model.with_channels(np.asarray(picture.convert("RGBA")), channels))
        entries.append(record(image=file.name))
    pack = records.build(write(tmp_path / "a.json", entries), out, channels=channels)
    assert np.array_equal(pack.column("image"), expected)
