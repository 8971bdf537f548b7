"""augment=, against NumPy's rot90 and flip."""

import math
import re

import numpy as np
import pytest

import navpack
from batches import assert_same
from support.order import WORD, mix
from support.records import record, write, write_map

BOTH = ["rotate", "flip"]
GEOMETRY = ["input_image", "path_state", "path_patches", "start_position", "goal_position"]
GEOMETRY += ["path", "start_heading", "transform"]
SYMMETRIES = {(turns, flipped) for turns in range(4) for flipped in (False, True)}


def moved(picture, turns, flipped):
    return np.rot90(np.flip(picture, 1) if flipped else picture, turns)


def moved_pixel(pixel, size, *symmetry):
    picture = np.zeros((size, size), bool)
    picture[tuple(pixel)] = True
    return np.argwhere(moved(picture, *symmetry))[0].tolist()


def symmetries(batch):
    return list(zip(batch["rotation"].tolist(), batch["flipped"].tolist(), strict=True))


def whole(pack, **options):
    return next(iter(navpack.Reader(pack, batch_size=1000, **options)))


def routes(folder, size, **options):
    """A pack whose samples face their second point, and those points in the corpus's units."""
    random = np.random.RandomState(size)
    points = random.uniform(0, size, (64, 3, 2))
    points[::2, 2] = np.floor(points[::2, 2])  # on a pixel's edge
    write_map(folder / "map.png", size, size)
    entries = []
    for path in points:
        right, down = path[1] - path[0]
        heading = math.degrees(math.atan2(right, -down))
        entries.append(record(path=path.tolist(), heading=heading, image="map.png"))
    source = write(folder / "records.jsonl", entries)
    navpack.build(source, folder / "pack", image_size=size, path_width=2, connect=True, **options)
    return folder / "pack", points


def text_pack(folder, text, **options):
    source = write(folder / "records.jsonl", [record(instruction=text)] * 64)
    navpack.build(source, folder / "pack", image_size=16, **options)
    return navpack.Pack(folder / "pack")


def rewritten(pack, **options):
    batch = whole(pack, augment=BOTH, **options)
    return dict(zip(symmetries(batch), batch["instruction"], strict=True))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(("size", "patch"), [(9, 3), (35, 7), (64, 16)])
def test_pictures_turn_as_in_numpy(tmp_path, size, patch, channels, dtype):
    pack, _ = routes(tmp_path, size, channels=channels)
    options = {"patch_size": patch, "image_dtype": dtype}
    plain, batch = whole(pack, **options), whole(pack, augment=BOTH, **options)
    assert set(symmetries(batch)) == SYMMETRIES
    for key in "input_image", "path_state", "path_patches":
        expected = [moved(p, *s) for p, s in zip(plain[key], symmetries(batch), strict=True)]
        np.testing.assert_array_equal(batch[key], np.array(expected), key, strict=True)
    planar = whole(pack, augment=BOTH, channels_first=True, **options)
    assert np.array_equal(planar["input_image"], batch["input_image"].transpose(0, 3, 1, 2))


@pytest.mark.parametrize(
    ("size", "store", "options"),
    [(35, "raw", {}), (64, "png", {}), (70, "raw", {"image_size": 35, "path_width": 1})],
)
def test_points_and_heading_move_with_the_pictures(tmp_path, size, store, options):
    pack, world = routes(tmp_path, size, image_store=store)
    options = {"fields": GEOMETRY, "patch_size": 1, **options}
    plain, batch = whole(pack, **options), whole(pack, augment=BOTH, **options)
    size = options.get("image_size", size)
    for i, symmetry in enumerate(symmetries(batch)):
        for key in "input_image", "path_state", "path_patches":
            assert np.array_equal(batch[key][i], moved(plain[key][i], *symmetry))
        pixels = [moved_pixel(p, size, *symmetry) for p in plain["path"][i].astype(int)]
        assert batch["path"][i].astype(int).tolist() == pixels
        assert batch["start_position"][i].tolist() == pixels[0]
        assert batch["goal_position"][i].tolist() == pixels[-1]
        assert all(batch["path_state"][i][row, column] for row, column in pixels)
        terms = batch["transform"][i].reshape(2, 3)
        assert np.allclose(world[i] @ terms[:, :2].T + terms[:, 2], batch["path"][i], atol=1e-4)
        ahead, heading = batch["path"][i, 1] - batch["path"][i, 0], batch["start_heading"][i]
        direction = [math.cos(heading), math.sin(heading)]
        assert np.allclose(ahead / np.linalg.norm(ahead), direction, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "symmetry", "expected"),
    [
        ("Left, RIGHT. (left) left-hand", (0, True), "Right, LEFT. (right) right-hand"),
        ("bright leftover éleft leftmost", (0, True), "bright leftover éleft rightmost"),
        ("clockwise, counterclockwise", (2, True), "counterclockwise, clockwise"),
        ("counter-clockwise or anticlockwise", (0, True), "clockwise or clockwise"),
        ("left and clockwise", (1, False), "left and clockwise"),
        ("North, EAST, southbound; least", (1, False), "West, NORTH, eastbound; least"),
        ("northeast South-West north west", (1, False), "northwest South-East south west"),
        ("Northampton western", (2, False), "Northampton eastern"),
    ],
)
def test_directions_are_rewritten(tmp_path, text, symmetry, expected):
    found = rewritten(text_pack(tmp_path, text))
    assert (found[0, False], found[symmetry]) == (text, expected)


def test_compass_words_move_as_a_compass_rose_does(tmp_path):
    rose = np.array(
        [
            ["northwest", "north", "northeast"],
            ["west", "x", "east"],
            ["southwest", "south", "southeast"],
        ]
    )
    for symmetry, text in rewritten(text_pack(tmp_path, " ".join(rose.flat))).items():
        assert np.array_equal(moved(np.reshape(text.split(), (3, 3)), *symmetry), rose)


def test_mirror_words_replace_the_usual_pairs(tmp_path):
    found = rewritten(text_pack(tmp_path, "À Gauche, left"), mirror_words={"gauche": "Droite"})
    assert found[0, True] == "À Droite, left"


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "wordpiece"])
def test_rewritten_text_is_tokenized_again(tmp_path, tokenizer):
    pieces = write(tmp_path / "vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\nleft\nright\n##most\n")
    options = {"vocab": pieces} if tokenizer == "wordpiece" else {}
    pack = text_pack(tmp_path, "Left, right leftmost north on", tokenizer=tokenizer, **options)
    batch = whole(pack, augment=BOTH)
    for i, text in enumerate(batch["instruction"]):
        assert batch["token_ids"][i, : batch["length"][i]].tolist() == pack.encode(text)
        words = re.findall(r"\w+|," if tokenizer == "words" else r"\S+", text.lower())
        assert [word for word in batch["command"][i] if word != "<PAD>"] == words


@pytest.mark.parametrize("augment", [BOTH, ["rotate"], ["flip"]], ids="+".join)
def test_the_choice_depends_on_seed_epoch_and_sample_alone(pack, augment):
    for rank in range(3):
        options = {"shuffle": True, "seed": 5, "rank": rank, "world_size": 3, "threads": rank + 1}
        reader = navpack.Reader(pack, augment=augment, **options)
        for epoch in range(2):
            for batch in reader:
                chances = [mix(mix(mix(~5 & WORD) ^ epoch) ^ i) for i in batch["index"].tolist()]
                assert symmetries(batch) == [
                    (c % 4 * ("rotate" in augment), c // 4 % 2 * ("flip" in augment))
                    for c in chances
                ]


def test_a_resumed_reader_augments_alike(pack):
    options = {"augment": BOTH, "shuffle": True, "seed": 3}
    first, second = navpack.Reader(pack, **options), navpack.Reader(pack, **options)
    first.set_epoch(2)
    batches = iter(first)
    next(batches)
    second.load_state_dict(first.state_dict())
    rest = [next(batches) for _ in range(len(first) - 1)]
    for found, expected in zip(second, rest, strict=True):
        assert_same(found, expected)


def test_bad_augmentations_are_refused(pack):
    for options in {"augment": "zoom"}, {"augment": "flip", "mirror_words": ["left", "right"]}:
        with pytest.raises(navpack.UsageError):
            navpack.Reader(pack, **options)
