"""What programs written against a release rely on.

The values come from the first release with each feature. Add to them, and never regenerate them.
"""

import json

import pytest

import navpack
from support import released
from support.command import FIXTURES
from support.corpora import house, r2r_entry, save
from support.demonstrations import episode, flat
from support.workspace import noise

MAPS, STEPS = FIXTURES / "pack-v1", FIXTURES / "pack-v1-steps"
PARTS = [MAPS, (FIXTURES / "pack-v1-png", "dev")]


# A pack, a reader's options, its state in the middle of an epoch, and the rest of that epoch.
STATES = {
    "in order": (
        MAPS,
        {},
        """{"epoch": 2, "position": 4, "pack": "0430ab45d8f995757b71157a1bc06cad", "split": "train",
        "shuffle": false, "seed": 0, "selection": "a5568a2951ec1744a6fe7e663daff6d9"}""",
        {"index": [4, 5, 6, 7, 8, 9, 10]},
    ),
    "shuffled": (
        MAPS,
        {"shuffle": True, "seed": 12},
        """{"epoch": 2, "position": 4, "pack": "0430ab45d8f995757b71157a1bc06cad", "split": "train",
        "shuffle": true, "seed": 12, "selection": "a5568a2951ec1744a6fe7e663daff6d9"}""",
        {"index": [4, 7, 5, 0, 2, 3, 6]},
    ),
    "a seed of 64 bits": (
        FIXTURES / "pack-v1-png",
        {"shuffle": True, "seed": 2**63 + 1},
        """{"epoch": 2, "position": 4, "pack": "c8f98b4ebc573e7de304eab69c764781", "split": "train",
        "shuffle": true, "seed": 9223372036854775809,
        "selection": "a5568a2951ec1744a6fe7e663daff6d9"}""",
        {"index": [9, 3, 4, 10, 8, 2, 6]},
    ),
    "tags": (
        STEPS,
        {"shuffle": True, "tags": ["odd"]},
        """{"epoch": 2, "position": 1, "pack": "5f1397a5c69614cbd1d0fa89eda2eeed", "split": "train",
        "shuffle": true, "seed": 0, "selection": "cb7cf4cb60273b5a6a6e98ff88924578"}""",
        {"index": [3]},
    ),
    "a window": (
        STEPS,
        {"shuffle": True, "seed": 3, "window": navpack.Window(2, 2)},
        """{"epoch": 2, "position": 3, "pack": "5f1397a5c69614cbd1d0fa89eda2eeed", "split": "train",
        "shuffle": true, "seed": 3, "selection": "63ee64166c56d7f589616e414337c4c1"}""",
        {"index": [0, 1, 3, 1, 0], "first_step": [-1, 0, -1, -1, 2]},
    ),
    "tags and an unpadded window": (
        STEPS,
        {"shuffle": True, "seed": 3, "tags": ["odd"], "window": navpack.Window(2, 1, False)},
        """{"epoch": 2, "position": 1, "pack": "5f1397a5c69614cbd1d0fa89eda2eeed", "split": "train",
        "shuffle": true, "seed": 3, "selection": "1acc661cbb16b7d6c033cbb4d883b4cb"}""",
        {"index": [1], "first_step": [0]},
    ),
    "version 2": (
        FIXTURES / "pack-v2-graph",
        {"shuffle": True, "seed": 5},
        """{"epoch": 2, "position": 1, "pack": "dfc887a5253a975a0f05ce04f93839a6", "split": "train",
        "shuffle": true, "seed": 5, "selection": "bb6f4149b62a32b6e619cdeae4a4a0f4"}""",
        {"index": [2, 1]},
    ),
    "indices": (
        MAPS,
        {"shuffle": True, "seed": 5, "indices": [9, 2, 2, 7, 0, 5]},
        """{"epoch": 2, "position": 2, "pack": "0430ab45d8f995757b71157a1bc06cad", "split": "train",
        "shuffle": true, "seed": 5, "selection": "13b5f67220dd63748e2be46bc4de543d"}""",
        {"index": [2, 9, 5, 2]},
    ),
    "a mix": (
        navpack.Mix(PARTS),
        {"shuffle": True, "seed": 5},
        """{"epoch": 2, "position": 4, "pack": "21646309d96c69829c5ee011a19107df", "split": "train",
        "shuffle": true, "seed": 5, "selection": "fe804b9befe1cd65c5b1d0a67df6312b"}""",
        {"index": [8, 2, 9, 7, 6, 5, 4, 0, 3], "source": [0] * 9},
    ),
    "a mix with weights": (
        navpack.Mix(PARTS, weights=[1, 2]),
        {"shuffle": True, "seed": 5},
        """{"epoch": 2, "position": 4, "pack": "21646309d96c69829c5ee011a19107df", "split": "train",
        "shuffle": true, "seed": 5, "selection": "cbf2648aa29ea9a046a4133cf0d7c70d"}""",
        {"index": [1, 1, 3, 0, 2, 0, 0, 1, 1], "source": [1, 1, 0, 1, 0, 1, 0, 1, 1]},
    ),
}

USUAL_KEYS = """input_image path_state start_position goal_position start_heading has_path token_ids
    length command id instruction index valid transform"""
ALL_KEYS = """input_image path_state path_patches start_position goal_position start_heading
    has_path token_ids attention_mask length command id instruction index valid path path_length
    meta image_name transform rotation flipped"""
# A pack, a reader's options, and the keys of its batches.
KEYS = {
    "default": (MAPS, {}, USUAL_KEYS),
    "every field": (MAPS, {"fields": sorted(ALL_KEYS.split()), "patch_size": 4}, ALL_KEYS),
    "augment": (MAPS, {"augment": ["rotate", "flip"]}, USUAL_KEYS + " rotation flipped"),
    "episodes": (
        STEPS,
        {},
        """actions dones next_obs/image next_obs/state obs/image obs/state token_ids length command
        id instruction index valid step_length""",
    ),
    "a window": (
        STEPS,
        {"window": navpack.Window(2, next_obs=True, goal=True)},
        """actions dones next_obs/image next_obs/state goal_obs/image goal_obs/state obs/image
        obs/state token_ids length command id instruction index valid step_length first_step
        pad_mask""",
    ),
}


@pytest.mark.parametrize("case", STATES)
def test_a_released_state_resumes_where_it_was_saved(case):
    pack, options, state, rest = STATES[case]
    reader = navpack.Reader(pack, **options)
    reader.load_state_dict(json.loads(state))
    assert reader.state_dict().items() >= json.loads(state).items()
    batches = list(reader)
    assert {key: [value for batch in batches for value in batch[key]] for key in rest} == rest


@pytest.mark.parametrize("case", KEYS)
def test_a_batch_keeps_the_order_of_its_keys(case):
    pack, options, keys = KEYS[case]
    assert list(flat(next(iter(navpack.Reader(pack, **options))))) == keys.split()


def test_a_prepared_batch_keeps_the_order_of_its_keys():
    batch = navpack.Pack(MAPS).prepare(noise(0, 16, 16, 3), "go left", (1, 2))
    keys = """input_image start_position start_heading has_path token_ids length command
        instruction valid transform"""
    assert list(batch) == keys.split()


def test_a_reader_takes_the_released_keywords_for_order():
    order = {"batch_size": 2, "shuffle": True, "seed": 12, "drop_last": True, "limit": 2}
    sharing = {"rank": 1, "world_size": 2, "threads": 1, "prefetch": 1}
    reader = navpack.Reader(pack=MAPS, split="train", **order, **sharing)
    shuffled = json.loads((FIXTURES / "pack-v1.json").read_bytes())["orders"][0]
    assert [batch["index"].tolist() for batch in reader] == [shuffled[1:4:2], shuffled[5:8:2]]


def test_a_reader_takes_the_released_keywords_for_samples():
    (batch,) = navpack.Reader(MAPS, "dev", **released.SAMPLE_OPTIONS, **released.AUGMENT_OPTIONS)
    assert {key: batch[key].shape[1:] for key in released.SHAPES} == released.SHAPES


def test_a_reader_takes_the_released_keywords_for_steps():
    (batch,) = navpack.Reader(STEPS, batch_size=4, **released.STEP_OPTIONS)
    assert batch["actions"].shape == (4, 3, 2)
    assert abs(batch["actions"]).max() < 1


def test_prepare_takes_the_released_keywords(out):
    inputs = {"image": noise(0, 16, 16, 3), "instruction": "go left", "start": (1, 3)}
    inputs |= {"bounds": (0, 0, 4, 4), "heading": 90}
    with navpack.Writer(out, image_size=16) as writer:
        writer.add(**inputs)
    options = released.SAMPLE_OPTIONS | {"fields": ["input_image", "token_ids", "start_position"]}
    batch = navpack.Pack(out).prepare(**inputs, **options)
    assert (batch["input_image"].shape, batch["token_ids"].shape) == ((1, 3, 8, 8), (1, 5))
    assert batch["start_position"].tolist() == [[6, 2]]


def test_a_writers_pack_keeps_its_id(out):
    with navpack.Writer(out, image_size=16, batch_size=2) as writer:
        for number, length in enumerate((4, 3, 0, 1, 6)):
            writer.add(
                split="dev" if number == 3 else "train",
                instruction=f"Lift cube {number % 2}",
                image=noise(number % 3, 16, 16, 3),
                path=noise(number, 3, 2) / 16,
                tags=["odd"] * (number % 2),
                meta={"number": number},
                steps=episode(number, length),
            )
    assert navpack.Pack(out).id == "a2d6acccfd09476d074bee1c477cc9bd"


def test_a_split_name_that_a_release_gave_is_still_found(tmp_path, out):
    source = house(tmp_path / "r6r", R6R_train=[r2r_entry()], R6R_val_seen=[r2r_entry(path_id=2)])
    navpack.build(source, out, image_size=16)
    splits = navpack.Pack(out).splits
    assert "r6r_train" in splits and "r6r_train" not in list(splits)
    assert splits["r6r_train"] == splits.get("r6r_val_seen") == splits["train"] == 3
    assert splits.get("r6r_test") is None
    assert next(iter(navpack.Reader(out, "r6r_val_seen")))["id"][0] == "2_0"


@pytest.mark.parametrize("skip_bad", [False, True])
def test_numbered_files_with_the_same_ids_build_as_they_did(tmp_path, out, skip_bad):
    """The first release kept them apart. The second pooled them, which ran only with skip_bad."""
    for name in "train", "test_001", "test_002":
        save(tmp_path / f"data/{name}.json", [{"id": "a", "instruction": "go", "path": [[1, 1]]}])
    navpack.build(tmp_path / "data", out, image_size=16, skip_bad=skip_bad)
    filled = {name for name, size in navpack.Pack(out).splits.items() if size}
    assert filled == ({"train", "test"} if skip_bad else {"train", "test_001", "test_002"})
