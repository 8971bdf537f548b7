"""A rebuild warns if, and only if, a word of the old pack loses its id."""

import warnings

import pytest

import navpack
from support import records

OLD, PATH = "left left right", [[10, 10], [300, 400]]


def with_build(text, out, **options):
    source = records.write(out.with_name("train.jsonl"), [{"instruction": text, "path": PATH}])
    navpack.build(source, out, **options)


def with_writer(text, out, **options):
    with navpack.Writer(out, **options) as writer:
        writer.add(instruction=text, path=PATH)


def with_merge(text, out, **options):
    with_build(text, out, shard="0/1", **options)
    navpack.merge(out)


def vocabulary_warnings(make, text, out, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        make(text, out, overwrite=True, **options)
    return [str(one.message) for one in caught if "vocabulary has changed" in str(one.message)]


@pytest.mark.parametrize("make", [with_build, with_writer, with_merge])
@pytest.mark.parametrize(
    ("text", "changed"),
    [(OLD, 0), (f"{OLD} zigzag", 0), ("left right right", 2), (f"{OLD} ahead", 1), ("left", 1)],
)
def test_the_warning_counts_the_words_that_lose_their_ids(out, make, text, changed):
    assert vocabulary_warnings(make, OLD, out) == []
    said = vocabulary_warnings(make, text, out)
    assert len(said) == bool(changed)
    assert all(f"{changed} of the old pack's 2 words" in one and "--vocab" in one for one in said)


@pytest.mark.parametrize("make", [with_build, with_writer, with_merge])
def test_the_remedy_keeps_the_ids(out, make):
    make(OLD, out)
    assert vocabulary_warnings(make, "right right ahead", out, vocab=out) == []
    assert navpack.Pack(out).vocab == ["left", "right"]


def test_the_same_list_from_another_first_id_warns(out, tmp_path):
    pieces = records.write(tmp_path / "pieces.txt", "left\nright\n[PAD]\n[UNK]\n[CLS]\n[SEP]\n")
    with_build(OLD, out)
    assert vocabulary_warnings(with_build, OLD, out, tokenizer="wordpiece", vocab=pieces)


def test_a_pack_with_a_damaged_vocabulary_is_still_replaced(out):
    with_build(OLD, out)
    next(out.glob("data-*/vocab.json")).write_text("[")
    with_build("right", out, overwrite=True)
    assert navpack.Pack(out).vocab == ["right"]
