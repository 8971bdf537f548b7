"""What a trained model needs of a pack: encode, prepare, to_world and show."""

import io
import json

import numpy as np
import pytest
from PIL import Image

import navpack
from batches import assert_same
from support.records import record, write, write_map

INPUTS = ["input_image", "token_ids", "length", "command", "instruction", "start_position"]
INPUTS += ["start_heading", "transform"]
ENTRIES = [
    record(instruction="Go  LEFT at the café", path=[[60.5, 7], [3, 40]], heading=30),
    record(path=[[-73.2, 40.9], [-73.7, 40.1]], bounds=[-74, 41, -73, 40]),
    {"instruction": "go far " * 9, "start": [35, 25], "heading": 200},
]


def inputs(batch):
    return {key: batch[key] for key in INPUTS}


def whole(pack, **options):
    return next(iter(navpack.Reader(pack, **options)))


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture.png)))


@pytest.fixture
def town(tmp_path, out):
    write_map(tmp_path / "map.png", 70, 50)
    source = write(tmp_path / "records.jsonl", [entry | {"image": "map.png"} for entry in ENTRIES])
    navpack.build(source, out, image_size=32, path_width=2, max_len=8)
    return navpack.Pack(out)


def test_encode_gives_the_ids_of_the_build(pack, samples):
    opened = navpack.Pack(pack)
    for sample in samples:
        assert opened.encode(sample["instruction"]) == sample["token_ids"]
        assert opened.decode(sample["token_ids"] + [1, 1]) == " ".join(sample["command"])
    assert opened.decode(opened.encode("go nowhere")) == "go <UNK>"
    assert opened.decode([]) == ""
    for ids in [-1], [opened.token_count], [[2]], [2.5]:
        with pytest.raises(navpack.UsageError):
            opened.decode(ids)


def test_wordpiece_batches_have_a_mask_and_their_own_padding(tmp_path, out):
    pieces = write(tmp_path / "vocab.txt", "[UNK]\ngo\n[CLS]\n[SEP]\n[PAD]\n##ing\n")
    source = write(tmp_path / "records.jsonl", [record(instruction=t) for t in ("Going", "")])
    navpack.build(source, out, image_size=16, tokenizer="wordpiece", vocab=pieces, max_len=5)
    batch, opened = whole(out, pad="max"), navpack.Pack(out)
    assert batch["token_ids"].tolist() == [[2, 1, 5, 3, 4], [2, 3, 4, 4, 4]]
    assert batch["attention_mask"].tolist() == [[1, 1, 1, 1, 0], [1, 1, 0, 0, 0]]
    assert (opened.padding_id, opened.token_count) == (4, 6)
    assert opened.decode(batch["token_ids"][0]) == "going"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"image_dtype": "float32", "channels_first": True, "pad": "max"},
        {"image_size": 8, "max_len": 3},
    ],
    ids=str,
)
def test_prepare_equals_the_reader_on_records(town, tmp_path, options):
    file = tmp_path / "map.png"
    array = np.asarray(Image.open(file))
    for entry, batch in zip(ENTRIES, navpack.Reader(town, batch_size=1, **options), strict=True):
        start = entry.get("start") or entry["path"][0]
        more = {key: entry.get(key) for key in ("bounds", "heading")} | options
        for image in file, array, np.asfortranarray(array / 255), Image.fromarray(array):
            found = town.prepare(image, entry["instruction"], start, **more)
            assert_same(inputs(found), inputs(batch))
            assert found["has_path"].tolist() == [False]
            assert not found.keys() & {"path_state", "goal_position"}


def test_prepare_equals_the_reader_on_drif(pack, source):
    step = source.steps["0"][0]
    found = navpack.Pack(pack).prepare(source.map_file(0), step["instruction"], step["seg_path"][0])
    assert_same(inputs(found), inputs(whole(pack, batch_size=1)))


def test_prepare_gives_only_what_it_was_given(town):
    assert town.prepare(instruction="go").keys() & set(INPUTS) == set(INPUTS[1:5])


def test_prepare_refuses_bad_inputs(town, tmp_path):
    for arguments in (
        {"image": np.zeros((4, 4, 5), np.uint8)},
        {"image": np.zeros((0, 4, 3), np.uint8)},
        {"image": np.full((4, 4, 3), 255.0)},
        {"start": [1, 2, 3]},
        {"start": [1, np.nan]},
        {"start": [1, 2], "bounds": [0, 0, 0, 5]},
    ):
        with pytest.raises(navpack.UsageError):
            town.prepare(**arguments)
    with pytest.raises(navpack.Error, match=r"records\.jsonl"):
        town.prepare(tmp_path / "records.jsonl")


@pytest.mark.parametrize("options", [{}, {"augment": ["rotate", "flip"]}, {"image_size": 16}])
def test_a_sample_with_only_a_start_says_so(town, options):
    batch = whole(town, fields=["path_state", "goal_position", "path"], **options)
    assert batch["has_path"].tolist() == [True, True, False]
    assert batch["path_state"].any((1, 2)).tolist() == [True, True, False]
    assert batch["path_length"].tolist() == [2, 2, 0]
    assert batch["goal_position"][2].tolist() == [-1, -1]


@pytest.mark.parametrize("size", [None, 8])
def test_to_world_undoes_the_build(town, size):
    paths = whole(town, fields="path", image_size=size)["path"]
    for index, entry in enumerate(ENTRIES[:2]):
        found = town.to_world("train", index, paths[index], image_size=size)
        assert np.allclose(found, entry["path"], rtol=0, atol=1e-4)
    assert town.to_world("train", 2, [16, 16]).tolist() == pytest.approx([35, 25])
    with pytest.raises(navpack.UsageError, match="shape"):
        town.to_world("train", 0, [1, 2, 3])


def test_to_world_gives_metres_for_drif(pack, source):
    found = navpack.Pack(pack).to_world(
        "train", 0, whole(pack, fields="path", batch_size=1)["path"]
    )
    assert np.allclose(found[0], source.steps["0"][0]["seg_path"], atol=1e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_to_world_returns_the_points_of_run_to_within_a_pixel(public_data, out):
    source = public_data / "run" / "records.jsonl"
    navpack.build(source, out, image_size=128)
    entries = {entry["id"]: entry for entry in map(json.loads, source.read_bytes().splitlines())}
    opened = navpack.Pack(out)
    for split in opened.splits:
        for batch in navpack.Reader(out, split, fields=["id", "index", "path"], batch_size=1):
            entry = entries[batch["id"][0]]
            with Image.open(source.parent / entry["image"]) as image:
                pixel = np.array(image.size) / 128
            found = opened.to_world(split, batch["index"][0], np.trunc(batch["path"][0]))
            assert (abs(found - entry["path"]) <= pixel).all()


def test_show_tints_the_predicted_patches(town):
    prediction, expected = np.zeros((4, 4)), np.zeros((32, 32), bool)
    prediction[1, 0] = expected[8:16, :8] = 1
    plain, picture = navpack.show(town), navpack.show(town, "train", 0, prediction=prediction)
    assert np.array_equal((pixels(picture) != pixels(plain)).any(axis=2)[::8, ::8], expected)
    assert navpack.show(town.path, prediction=expected).png == picture._repr_png_()
    for bad in np.zeros((5, 5)), np.zeros((4, 8)), np.full((4, 4), -3.0), np.full((4, 4), np.nan):
        with pytest.raises(navpack.UsageError):
            navpack.show(town, prediction=bad)
    with pytest.raises(navpack.UsageError, match="no sample 3"):
        navpack.show(town, "train", 3)


def test_a_notebook_shows_an_instruction_as_text(tmp_path, out):
    navpack.build(write(tmp_path / "a.jsonl", [record(instruction="<script>")]), out, image_size=16)
    assert "0: &lt;script&gt;</figcaption>" in navpack.show(out)._repr_html_()
