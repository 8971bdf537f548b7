"""--tokenizer given and --no-maps."""

import json
import random

import numpy as np
import pytest
from fixtures import make_panoramas

import navpack
from support import command, corpora
from support.command import FIXTURES, snapshot
from support.corpora import episode, house, lines, r2r_entry, save


def line(number=1, ids=(101, 7, 102), **changes):
    entry = {"instr_id": f"{number}_0", "scan": "house", "path": list("abc"), "heading": 0.5}
    return entry | {"instr_encoding": list(ids)} | changes


def pretraining(folder, entries):
    return save(house(folder, notes={}) / "aug.jsonl", lines(entries))


def only_batch(pack, **options):
    (batch,) = navpack.Reader(pack, **options)
    return batch


@pytest.mark.exact_values
def test_the_released_pack_holds_its_values_and_is_still_written_alike(tmp_path, out):
    fixture = FIXTURES / "pack-v3"
    command.navpack("verify", fixture)
    batch = only_batch(fixture)
    assert batch["token_ids"].tolist() == [[101, 7, 102, 0], [101, 2000, 9, 102]]
    assert batch["attention_mask"].tolist() == [[1, 1, 1, 0], [1, 1, 1, 1]]
    assert batch["command"][1] == ["walk", "east.", "<PAD>", "<PAD>"]
    goal = navpack.to_world(batch, batch["goal_position"] + 0.5)
    assert goal == pytest.approx(np.array([[8, 0]] * 2), abs=0.02)
    assert command.dump(fixture, "--split=test")[0]["token_ids"] == [5]
    assert navpack.Pack(fixture).token_count == 2001
    assert json.loads((fixture / "manifest.json").read_text())["version"] == 3
    command.navpack(
        "build", make_panoramas.write_corpus(tmp_path / "c"), out, *make_panoramas.OPTIONS
    )
    assert snapshot(out) == snapshot(fixture)


def test_ids_come_from_each_kind_of_source(tmp_path):
    record = {"path": [[1, 2], [90, 90]], "token_ids": [3, 4]}
    padded = {"instruction_text": "Go back.", "instruction_tokens": [3, 4, 0, 0]}
    sources = [
        pretraining(tmp_path / "lines", [line(ids=[3, 4])]),
        house(
            tmp_path / "enc", R2R_train_enc=[r2r_entry(instructions=None, instr_encodings=[[3, 4]])]
        ),
        save(tmp_path / "ce/train.json", {"episodes": [episode(instruction=padded)]}),
        save(tmp_path / "records/train.jsonl", lines([record])),
        [record | {"token_ids": np.array([3, 4])}],
        [record | {"token_ids": "[3, 4]"}],
    ]
    for number, source in enumerate(sources):
        summary = navpack.build(source, tmp_path / str(number), tokenizer="given", connect=True)
        assert (summary["warnings"], summary["suggestions"]) == ([], [])
        assert only_batch(tmp_path / str(number))["token_ids"].tolist() == [[3, 4]]
    with navpack.Writer(tmp_path / "written", tokenizer="given") as writer:
        writer.add(token_ids=np.arange(1, 7), instruction="Go.")
    assert only_batch(tmp_path / "written", max_len=5)["token_ids"].tolist() == [[1, 2, 3, 4, 5]]


def test_padding_truncation_and_shards(tmp_path, out):
    source = pretraining(tmp_path / "c", [line(1, [0, 5, 2, 1]), line(2, [0, 6, 7, 8, 9, 2])])
    with pytest.warns(UserWarning, match="2 of 2 instructions have the padding id 0"):
        navpack.build(source, tmp_path / "wrong", tokenizer="given")
    options = {"tokenizer": "given", "pad_id": 1, "max_len": 5, "no_maps": True}
    with pytest.warns(UserWarning, match="truncated"):
        navpack.build(source, out, **options)
        for shard in "0/2", "1/2":
            navpack.build(source, tmp_path / "merged", shard=shard, **options)
        navpack.merge(tmp_path / "merged")
    assert snapshot(tmp_path / "merged") == snapshot(out)
    batch = only_batch(out, fields=["token_ids", "length", "meta"])
    assert batch["token_ids"].tolist() == [[0, 5, 2, 1, 1], [0, 6, 7, 8, 9]]
    assert batch["length"].tolist() == [3, 5] and "instr_encoding" not in batch["meta"][0]
    with pytest.raises(navpack.UsageError, match="--pad-id 1"):
        navpack.Mix([out, tmp_path / "wrong"])


def test_files_with_and_without_text_mix(tmp_path, out):
    navpack.build(
        pretraining(tmp_path / "c", [line(ids=[3000])]), out, tokenizer="given", no_maps=True
    )
    mix = navpack.Mix([FIXTURES / "pack-v3", out])
    assert only_batch(mix)["instruction"] == ["Go on.", "Walk east.", ""]
    assert mix.token_count == 3001


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"instr_encoding": [1, -2]}, "token 2: expected an id from 0"),
        ({"instr_encoding": [1.5]}, "token 1"),
        ({"instr_encoding": None, "instruction": "Go."}, "needs a list of token ids"),
        ({"instr_encoding": [[1], [2]], "instruction": "Go."}, "2 instructions, but there are 1"),
    ],
)
def test_bad_ids_are_named(tmp_path, out, change, cause):
    source = pretraining(tmp_path / "c", [line(1), line(2, **change)])
    with pytest.raises(navpack.Error, match=rf"aug\.jsonl.*2_0.*{cause}"):
        navpack.build(source, out, tokenizer="given")
    assert navpack.build(source, out, tokenizer="given", skip_bad=True)["samples"] == 1


def test_without_the_option_a_file_with_ids_gets_a_hint(tmp_path, out):
    source = pretraining(tmp_path / "c", [line()])
    with pytest.raises(navpack.Error, match="--tokenizer given takes"):
        navpack.build(source, out)
    save(source.with_name("R2R_train.json"), [r2r_entry(instr_encodings=[[1], [2], [3]])])
    with pytest.warns(UserWarning, match="passed over"):
        summary = navpack.build(source.parent, out)
    assert summary["samples"] == 3 and "--tokenizer given" in summary["suggestions"][0]
    assert any("aug.jsonl" in text and "--tokenizer given" in text for text in summary["warnings"])


def test_given_ids_cannot_be_rewritten_and_need_a_vocabulary_to_be_read(tmp_path, out):
    pack = navpack.Pack(FIXTURES / "pack-v3")
    for options in {"augment": "flip", "turn_words": False}, {"augment": "rotate"}:
        with pytest.raises(navpack.UsageError, match="cannot rewrite token ids"):
            navpack.Reader(pack, **options)
    turned = only_batch(pack, augment="rotate", turn_words=False)
    assert np.array_equal(turned["token_ids"], only_batch(pack)["token_ids"])
    for call, argument in (pack.encode, "Go."), (pack.decode, [7]):
        with pytest.raises(navpack.UsageError, match="were given"):
            call(argument)

    vocab = save(tmp_path / "vocab.txt", "[PAD]\nwalk\n##ing\non\n")
    navpack.build(
        pretraining(tmp_path / "c", [line(ids=[1, 2])]), out, tokenizer="given", vocab=vocab
    )
    assert (navpack.Pack(out).decode([1, 2, 3, 0]), navpack.Pack(out).token_count) == (
        "walking on",
        4,
    )
    with pytest.raises(navpack.Error, match="token id 101, but --vocab lists only 4"):
        navpack.build(pretraining(tmp_path / "d", [line()]), tmp_path / "other", vocab=out)


@pytest.mark.parametrize("layout", ["r2r", "touchdown", "vlnce"])
def test_a_pack_without_maps_has_all_other_values(tmp_path, layout):
    source, splits = tmp_path / "c", ["train"]
    if layout == "vlnce":
        house(source, train={"episodes": [episode()]})
    else:
        splits += [corpora.generate(layout, source), "test"]
    whole, bare = tmp_path / "whole", tmp_path / "bare"
    navpack.build(source, whole)
    assert navpack.build(source, bare, no_maps=True)["warnings"] == []
    command.navpack("verify", bare)
    command.navpack("info", bare, "--patch-size=16")
    keys = {*next(iter(navpack.Reader(whole))), "path", "path_world", "meta"}
    keys -= {"input_image", "path_state"}
    assert {*next(iter(navpack.Reader(bare))), "path", "path_world", "meta"} == keys
    for split in splits:
        for options in {}, {"crop": navpack.Crop(20, center="route"), "augment": "flip"}:
            readers = (navpack.Reader(p, split, fields=keys, **options) for p in (whole, bare))
            for expected, found in zip(*readers, strict=True):
                np.testing.assert_equal(found, expected)
    of_maps = "mask_pixels", "map", "image_name"
    expected = [{k: v for k, v in row.items() if k not in of_maps} for row in command.dump(whole)]
    assert command.dump(bare) == expected
    with pytest.raises(navpack.UsageError, match="both with --no-maps, or neither"):
        navpack.Mix([whole, bare])


def test_a_pack_of_given_ids_without_maps_is_little_larger_than_its_json(tmp_path, out):
    chance = random.Random(0)
    lengths = [500] + [chance.randint(10, 40) for _ in range(2000)]
    entries = [line(n, chance.choices(range(1, 30000), k=size)) for n, size in enumerate(lengths)]
    source = pretraining(tmp_path / "c", entries)
    summary = navpack.build(source, out, tokenizer="given", no_maps=True)
    assert summary["bytes"] < 1.5 * source.stat().st_size
