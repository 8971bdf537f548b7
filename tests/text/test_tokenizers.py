"""--tokenizer and its options, on ids worked out by hand."""

import json

import pytest

from support.command import dump
from support.records import build, failed_build, record, write

PIECES = ["go", "[UNK]", "[CLS]", "[SEP]", "left", "[PAD]", "##ward", "##s", ".", "cafe", "Go"]
PIECES += ["café", "左", "##wards"]


def source(folder, *train, dev=()):
    entries = [record(instruction=text) for text in train]
    entries += [record(instruction=text, split="dev") for text in dev]
    return write(folder / "records.jsonl", entries)


def column(pack, key, split="train"):
    return [sample[key] for sample in dump(pack, "--split", split)]


def words_of(pack):
    return json.loads(next(pack.glob("data-*/vocab.json")).read_text())


@pytest.fixture
def pieces(tmp_path):
    return write(tmp_path / "vocab.txt", "\n".join(PIECES) + "\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "go left. don't «stop» a+b"),
        ({"cased": True}, "Go LEFT. Don't «stop» a+b"),
        ({"tokenizer": "words"}, "go left . don ' t « stop » a + b"),
        ({"tokenizer": "words", "cased": True}, "Go LEFT . Don ' t « stop » a + b"),
    ],
)
def test_word_tokenizers_split_and_fold(tmp_path, out, options, words):
    build(source(tmp_path, " Go  LEFT.\tDon't «stop» a+b"), out, **options)
    assert column(out, "command") == [words.split()]
    assert [words_of(out)[i - 2] for i in column(out, "token_ids")[0]] == words.split()


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Go leftwards.", {}, "[CLS] go left ##wards . [SEP]"),
        ("Go leftwards.", {"cased": True}, "[CLS] Go left ##wards . [SEP]"),
        ("Go leftwards.", {"no_special_tokens": True}, "go left ##wards ."),
        ("Go leftwards.", {"max_len": 4}, "[CLS] go left [SEP]"),
        ("Go leftwards.", {"max_len": 3, "no_special_tokens": True}, "go left ##wards"),
        ("leftx lefts", {}, "[CLS] [UNK] left ##s [SEP]"),
        ("CAFÉ", {}, "[CLS] cafe [SEP]"),
        ("cafe\u0301", {"cased": True}, "[CLS] café [SEP]"),
        ("go左go", {}, "[CLS] go 左 go [SEP]"),
        ("go" + "s" * 99, {}, "[CLS] [UNK] [SEP]"),
        ("", {}, "[CLS] [SEP]"),
    ],
)
def test_wordpiece_uses_the_ids_of_its_file(tmp_path, out, pieces, text, options, expected):
    build(source(tmp_path, text), out, tokenizer="wordpiece", vocab=pieces, **options)
    assert column(out, "token_ids") == [[PIECES.index(piece) for piece in expected.split()]]


def test_with_wordpiece_the_command_stays_words(tmp_path, out, pieces):
    build(source(tmp_path, "Go leftwards."), out, tokenizer="wordpiece", vocab=pieces)
    assert column(out, "command") == [["go", "leftwards."]]


def test_min_count_counts_train_only(tmp_path, out):
    build(source(tmp_path, "a b a", "c b a", dev=["c c b"]), out, min_count=2)
    assert words_of(out) == ["a", "b"]
    assert column(out, "token_ids") == [[2, 3, 2], [0, 3, 2]]
    assert column(out, "token_ids", "dev") == [[0, 0, 3]]


def test_another_pack_gives_its_ids_and_its_tokenizer(tmp_path, out):
    first = tmp_path / "first"
    build(source(tmp_path, "Go left."), first, tokenizer="words", cased=True)
    build(source(tmp_path, "left. go Go"), out, vocab=first)
    go, left, stop = column(first, "token_ids")[0]
    assert column(out, "token_ids") == [[left, stop, 0, go]]
    assert words_of(out) == words_of(first)


def test_another_pack_gives_its_pieces(tmp_path, out, pieces):
    first, records = tmp_path / "first", source(tmp_path, "go lefts")
    build(records, first, tokenizer="wordpiece", vocab=pieces, no_special_tokens=True)
    build(records, out, vocab=first)
    assert column(out, "token_ids") == [[0, 4, 7]]


def test_options_that_contradict_each_other_are_refused(tmp_path, out, pieces):
    records, first = source(tmp_path, "go"), tmp_path / "first"
    build(records, first)
    for hint, options in {
        "needs --vocab": {"tokenizer": "wordpiece"},
        "--min-count": {"vocab": pieces, "min_count": 2},
        "--no-special-tokens": {"no_special_tokens": True},
        "no room": {"tokenizer": "wordpiece", "vocab": pieces, "max_len": 1},
        "another tokenizer": {"tokenizer": "words", "vocab": first},
    }.items():
        assert hint in failed_build(records, out, status=2, **options)


@pytest.mark.parametrize(
    ("contents", "hint"),
    [("[PAD]\n[UNK]\n[CLS]\n", "no [SEP]"), ("[PAD]\n\n[UNK]\n", "line 2"), ("a\na\n", "line 2")],
)
def test_a_bad_list_of_pieces_is_named(tmp_path, out, contents, hint):
    file = write(tmp_path / "vocab.txt", contents)
    message = failed_build(source(tmp_path, "go"), out, tokenizer="wordpiece", vocab=file)
    assert "vocab.txt" in message and hint in message
