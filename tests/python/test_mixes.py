"""Subsets and mixes: which samples come, and that each is as its own pack gives it."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest

import navpack
from navpack import Mix, Reader
from navpack.metrics import RouteScores
from support.workspace import noise

SIZES = (23, 7, 40)
CROP = navpack.Crop(20, heading_up=True)


def write(out, count, part=0, vocab=None, **options):
    with navpack.Writer(out, **{"image_size": 16, "fit": "native", "vocab": vocab, **options}) as w:
        for n in range(count):
            w.add(
                id=f"{part}-{n}",
                instruction="go left " * (n % 3) + "north",
                path=[[n, 5], [20, part]],
                heading=90 if part else None,
                image=noise(10 * part + n % 3, 30, 50, 3),
                layers={"rooms": np.full((3, 5), n)},
                steps={"obs": np.arange(1 + n % 4) + 100.0 * part},
                arrays={"clip": [part, n]},
                tags="odd" if n % 2 else "even",
            )
    return out


@pytest.fixture(scope="module")
def packs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    first = write(folder / "0", SIZES[0])
    return [first, *(write(folder / str(n), SIZES[n], n, first) for n in (1, 2))]


def epoch(reader):
    """The part and the place of each valid sample."""
    return [
        (part, place)
        for batch in reader
        for part, place, valid in zip(
            batch.get("source", 0 * batch["index"]), batch["index"], batch["valid"], strict=True
        )
        if valid
    ]


def light(source, **options):
    return Reader(source, fields=["index", "valid"], **options)


def assert_same(batch, row, alone):
    for name, expected in alone.items():
        if isinstance(expected, dict):
            assert_same(batch[name], row, expected)
        else:
            found = np.asarray(batch[name][row])
            width = tuple(slice(size) for size in np.shape(expected[0]))
            np.testing.assert_array_equal(found[width], expected[0], name)


@pytest.mark.parametrize("options", [{}, {"crop": CROP, "image_size": 9}, {"cache_bytes": 0}])
@pytest.mark.parametrize("weights", [None, [1, 2, 1]])
def test_each_sample_is_as_its_own_pack_gives_it(packs, weights, options):
    readers = [Reader(pack, **options) for pack in packs]
    for batch in Reader(Mix(packs, weights), shuffle=True, indices=range(69, 0, -2), **options):
        for row, (part, place) in enumerate(zip(batch["source"], batch["index"], strict=True)):
            assert_same(batch, row, readers[part].take([place]))


def test_without_weights_each_sample_comes_once(packs):
    everything = [(part, place) for part, size in enumerate(SIZES) for place in range(size)]
    assert epoch(light(Mix(packs))) == everything
    shuffled = epoch(light(Mix(packs), shuffle=True))
    assert shuffled != everything and sorted(shuffled) == everything
    table = Mix(packs).table()
    assert list(zip(table["source"], table["index"], strict=True)) == everything
    assert Reader(Mix(packs)).take([25])["id"] == [table["id"][25]] == ["1-2"]
    assert Mix([packs[0], (packs[1], "train")]).splits == {"train": 30, "dev": 7, "test": 7}


@pytest.mark.parametrize("seed", range(12))
def test_weights_give_shares_that_are_spread_and_even(packs, seed):
    chance, total = random.Random(seed), sum(SIZES)
    weights = [chance.choice([0, 1, 1, 3, 9]) * chance.uniform(0.5, 1) for _ in packs]
    weights[seed % 3] += 0.5
    reader, counts = light(Mix(packs, weights), shuffle=seed % 4 > 0, seed=seed), Counter()
    for _ in range(5):
        drawn = epoch(reader)
        counts.update(drawn)
        assert len(drawn) == total
        for part, size in enumerate(SIZES):
            so_far = np.cumsum([source == part for source, _ in drawn])
            assert abs(so_far[-1] - total * weights[part] / sum(weights)) < 1
            assert abs(so_far - np.arange(1, total + 1) * so_far[-1] / total).max() < 2
            assert np.ptp([counts[part, place] for place in range(size)]) <= 1


def test_no_rank_falls_into_step_with_a_part(packs):
    for rank in range(2):
        drawn = epoch(light(Mix(packs[:2], [1, 1]), rank=rank, world_size=2))
        assert {part for part, _ in drawn} == {0, 1}


def test_each_draw_of_a_sample_is_augmented_afresh(packs):
    options = {"fields": "index", "augment": ["rotate", "flip"], "batch_size": 99}
    (batch,) = Reader(Mix(packs, [0, 1, 0]), **options)
    changes = 4 * batch["flipped"] + batch["rotation"]
    assert all(len(set(changes[batch["index"] == place])) > 2 for place in range(SIZES[1]))


@pytest.mark.parametrize("seed", range(16))
def test_ranks_and_resume_work_on_any_selection(packs, seed):
    chance = random.Random(seed)
    source = chance.choice([packs[2], Mix(packs), Mix(packs, [3, 1, 1])])
    options = {"shuffle": seed % 2, "seed": seed, "tags": chance.choice([None, "odd"])}
    options["indices"] = chance.choice([None, [1, 24, 31, *chance.choices(range(40), k=50)]])
    options["window"] = chance.choice([None, navpack.Window(2)])
    whole = light(source, **options)
    expected = [epoch(whole), epoch(whole)][1]

    ranks, size, even = chance.randint(1, 4), chance.randint(1, 3), seed % 3 == 0
    options |= {"world_size": ranks, "batch_size": size, "even_batches": even}
    readers = [light(source, rank=rank, **options) for rank in range(ranks)]
    for reader in readers:
        reader.set_epoch(1)
    steps = [epoch([next(iter(reader))]) for reader in readers]
    assert sorted(item for step in steps for item in step) == sorted(expected[: ranks * size])
    assert epoch(pickle.loads(pickle.dumps(readers[0]))) == [
        item
        for at, item in enumerate(expected)
        if at >= ranks * size and owner(at, len(expected), ranks, size, even) == 0
    ]
    whole.load_state_dict(readers[-1].state_dict())
    assert epoch(whole) == expected[ranks * size :]


def owner(position, count, ranks, size, even):
    start = position - position % (ranks * size)
    block = -(-min(count - start, ranks * size) // ranks)
    return (position - start) // block if even else position % ranks


def test_even_batches_have_one_size_and_keep_the_order(packs):
    readers = [
        light(packs[1], rank=r, world_size=3, batch_size=3, even_batches=True) for r in (0, 2)
    ]
    (first,), (last,) = readers
    assert first["index"].tolist() == [0, 1, 2] and first["valid"].all()
    assert (last["index"].tolist(), last["valid"].tolist()) == ([6, 0, 0], [True, False, False])


def test_indices_keep_their_order_their_places_and_their_augmentation(packs):
    options, chosen = {"fields": ["index", "input_image"], "augment": "rotate"}, [9, 2, 22, 2]
    (batch,) = subset = Reader(packs[0], indices=np.array(chosen, np.uint8), **options)
    for found in batch, subset.take(chosen):
        for name, expected in Reader(packs[0], **options).take(chosen).items():
            assert np.array_equal(found[name], expected)
    assert list(Reader(packs[0], indices=[])) == []
    with pytest.raises(navpack.UsageError, match="3 is not among the reader's indices"):
        subset.take([3])


def test_windows_are_shared_out_and_normalized_over_all_parts(packs):
    options = {"window": navpack.Window(), "fields": ["obs", "index"], "batch_size": 999}
    (batch,) = Reader(Mix(packs[:2]), normalize=True, **options)
    assert batch["obs"].mean() == pytest.approx(0, abs=1e-9)
    (weighted,) = Reader(Mix(packs[:2], [1, 1]), **options)
    assert abs((weighted["source"] == 1).sum() - len(batch["obs"]) / 2) < 1
    assert np.array_equal(weighted["obs"][:, 0] >= 100, weighted["source"] == 1)


def test_masks_of_other_styles_are_drawn_alike(packs, out):
    mix = Mix([packs[0], write(out, 2, 1, packs[0], path_width=1, max_len=99)])
    with pytest.warns(UserWarning, match="differ in path_width"):
        found = Reader(mix).take([24])["path_state"]
    assert np.array_equal(found, Reader(packs[1]).take([1])["path_state"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"indices": [0, 23]}, "23, which is out of range"),
        ({"indices": [-1]}, "-1, which is out of range"),
        ({"indices": [True, False]}, "flatnonzero"),
        ({"indices": [1.5]}, "whole numbers"),
    ],
)
def test_bad_indices_are_named(packs, options, cause):
    with pytest.raises(navpack.UsageError, match=cause):
        Reader(packs[0], **options)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, -1], "not negative"), ([0, 0], "all zero"), ([1, np.nan], "finite"), ([1], "2 numbers")],
)
def test_bad_weights_are_named(packs, weights, cause):
    with pytest.raises(navpack.UsageError, match=cause):
        Mix(packs[:2], weights)


def test_a_part_that_cannot_come_is_named(packs):
    with pytest.raises(navpack.UsageError, match="part 0 of the mix has a weight, and no samples"):
        Reader(Mix([packs[0], (packs[1], "train")], [1, 1]), "dev")
    with pytest.warns(UserWarning, match="part 1 of the mix never comes"):
        Reader(Mix(packs[:2], [1, 1e-6]))


def test_parts_that_disagree_are_refused_with_the_remedy(packs, tmp_path):
    def refusal(first, second):
        with pytest.raises(navpack.UsageError, match="cannot be mixed") as caught:
            Mix([first, second])
        return str(caught.value)

    first = packs[0]
    assert f"--vocab {first}" in refusal(first, write(tmp_path / "a", 1, tokenizer="words"))
    assert "--image-size 16" in refusal(first, write(tmp_path / "b", 1, 0, first, image_size=8))
    assert "--fit native" in refusal(first, write(tmp_path / "c", 1, 0, first, fit="pad"))
    for name, arrays in ("d", {"clip": [1]}), ("e", {"clip": [1, 2]}), ("f", None):
        navpack.build([{"instruction": "a", "path": [[1, 1]], "arrays": arrays}], tmp_path / name)
    assert "float64 of shape (2); make that" in refusal(tmp_path / "d", tmp_path / "e")
    assert 'lacks "arrays/clip"' in refusal(tmp_path / "d", tmp_path / "f")
    assert 'lacks "image"' in refusal(first, tmp_path / "f")


def test_a_state_of_another_selection_is_refused(packs):
    readers = [
        light(packs[0]),
        light(packs[0], indices=[1, 2]),
        light(packs[0], indices=[2, 1]),
        light(Mix(packs)),
        light(Mix(packs[::-1])),
        light(Mix(packs, [1, 1, 1])),
        light(Mix(packs, [1, 1, 2])),
    ]
    for reader in readers:
        for other in set(readers) - {reader}:
            with pytest.raises(navpack.UsageError, match="saved with another"):
                reader.load_state_dict(other.state_dict())


def test_turn_words_leaves_compass_words_alone(packs):
    options = {"augment": ["rotate", "flip"], "fields": "instruction", "indices": range(1, 23, 3)}
    (batch,) = Reader(packs[0], turn_words=False, **options)
    assert batch["instruction"] == [
        f"go {'right' if f else 'left'} north" for f in batch["flipped"]
    ]
    assert batch["rotation"].any() and batch["flipped"].any()


def sources(mix, **options):
    return [part for batch in Reader(mix, fields="source", **options) for part in batch["source"]]


def test_a_dict_gives_the_parts_their_weights(packs):
    mix = Mix({packs[1]: 3, (packs[0], "train"): 2})
    assert mix.weights == [3, 2]
    assert Counter(sources(mix)) == {0: 18, 1: 12}
    assert Mix(dict.fromkeys(packs)).weights is None
    with pytest.warns(UserWarning, match="ignores the values"):
        assert Mix({packs[0]: 3, packs[1]: 1}, [1, 2]).weights == [1, 2]


def test_a_set_is_sorted_and_cannot_be_paired_with_weights(packs):
    assert [pack.path for pack, _ in Mix(set(packs)).parts] == sorted(packs)
    with pytest.raises(navpack.UsageError, match="a set has no order"):
        Mix(set(packs), [1, 2, 3])
    with pytest.raises(TypeError, match="weights must be a list"):
        Mix(packs, {1, 2, 3})


def test_weights_with_equal_ratios_give_the_same_order_and_state(packs):
    chooser = random.Random(1)
    for _ in range(40):
        whole = np.array([chooser.randint(1, chooser.choice([9, 50_000])) for _ in packs])
        scaled = [whole / whole.sum(), whole * 0.1, whole * 1e-7]
        scaled += [np.float32(whole / 10)] * int(whole.max() < 10)
        expected = Mix(packs, whole)
        state, order = Reader(expected).state_dict(), sources(expected)
        for weights in scaled:
            mix = Mix(packs, weights)
            assert Reader(mix).state_dict() == state and sources(mix) == order
    with pytest.raises(navpack.UsageError, match="another selection"):
        Reader(Mix(packs, [1, 3, 1.0001])).load_state_dict(
            Reader(Mix(packs, [1, 3, 1])).state_dict()
        )


@pytest.mark.parametrize("max_len", [None, 4, 1])
def test_an_augmented_part_keeps_its_own_max_len(tmp_path, max_len):
    rows = [{"instruction": "left north c d e f g", "path": [[1, 1]]}] * 16
    for length in 2, 6:
        navpack.build(rows, tmp_path / str(length), image_size=8, max_len=length, batch_size=32)
    mix = Mix([tmp_path / "2", tmp_path / "6"])
    (batch,) = Reader(mix, augment=["flip", "rotate"], max_len=max_len)
    expected = [min(length, max_len or 6) for length in [2] * 16 + [6] * 16]
    assert batch["length"].tolist() == expected
    assert [sum(word != "<PAD>" for word in words) for words in batch["command"]] == expected


def test_a_refusal_names_every_difference_and_its_remedy_works(packs, tmp_path):
    other = write(tmp_path / "other", 2, image_size=8, channels=1, fit="pad", cased=True)
    with pytest.raises(navpack.UsageError, match="without --cased") as caught:
        Mix([packs[0], other])
    words = str(caught.value).partition("build it with ")[2].split()
    remedy = {
        flag[2:].replace("-", "_"): value for flag, value in zip(*[iter(words)] * 2, strict=True)
    }
    assert remedy.keys() == {"vocab", "tokenizer", "image_size", "channels", "fit"}
    assert Mix([packs[0], write(tmp_path / "mended", 2, **remedy)]).splits["train"] == 25


def test_route_scores_judge_each_sample_by_its_own_part(tmp_path):
    routes = [[[2, 2], [12, 2]], [[2, 2], [2, 12]]]
    for number, (route, split) in enumerate(zip(routes, ["train", "dev"], strict=True)):
        rows = [{"instruction": "go", "path": route, "split": split}] * (3 - 2 * number)
        navpack.build(
            rows, tmp_path / split, image_size=16, vocab=tmp_path / "train" if number else None
        )
    mix = Mix([tmp_path / "train", (tmp_path / "dev", "dev")])
    (batch,) = Reader(mix, fields="index")
    scores = pickle.loads(pickle.dumps(RouteScores(mix, "train", radius=1)))
    scores.update([routes[0]] * 4, batch)
    found = scores.compute()
    assert (found["success_rate"], found["nav_error"]) == pytest.approx((3 / 4, 200**0.5 / 4))
    with pytest.raises(navpack.UsageError, match="give RouteScores the Mix"):
        RouteScores(tmp_path / "train", "train", radius=1).update([routes[0]] * 4, batch)
