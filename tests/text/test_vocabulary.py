import json

import pytest

from support import model
from support.command import build, build_arguments, failed_build, navpack
from support.packs import Pack


def test_words_fall_by_count_with_ties_in_byte_order(workspace, out):
    workspace.add_instructions(1, ["b é z a c", "c z 😀 \uff41", "c"])
    pack = build(workspace, out)
    assert pack.vocab == ["c", "z", "a", "b", "é", "\uff41", "😀"]
    assert pack.column("token_ids")[0] == [5, 6, 3, 4, 2]
    assert json.loads((pack.data / "word_counts.json").read_text()) == [3, 2, 1, 1, 1, 1, 1]


def test_words_are_counted_before_truncation(workspace, out):
    workspace.add_instructions(1, ["first late late"])
    assert build(workspace, out, max_len=1).vocab == ["late", "first"]


def test_words_outside_train_are_unknown_and_keep_their_spelling(workspace, out):
    workspace.add_instructions(1, ["go left"])
    workspace.add_instructions(2, ["go Right"], "dev")
    pack = build(workspace, out)
    assert pack.vocab == ["go", "left"]
    assert pack.column("token_ids", "dev") == [[2, 0]]
    assert pack.column("command", "dev") == [["go", "right"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("words.json", '["unused", "the", "go"]'),
        ("words.txt", "unused\nthe\ngo\n"),
        ("words.txt", "unused\r\nthe\r\ngo"),
    ],
)
def test_a_given_vocabulary_fixes_the_list(corpus, out, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    pack = build(corpus, out, vocab=tmp_path / name)
    model.assert_matches(pack, corpus, words=["unused", "the", "go"])


@pytest.mark.parametrize("content", [None, b'["a", "b"', b'["a", 3]', b'["a", "a"]', b"a\n\xff\n"])
def test_a_bad_vocabulary_is_an_error_that_names_it(corpus, out, tmp_path, content):
    file = tmp_path / "words.json"
    if content is not None:
        file.write_bytes(content)
    assert "words.json" in failed_build(corpus, out, vocab=file)


def test_the_references_list_keeps_its_ids(workspace, out):
    workspace.add_instructions(1, ["go go go left left past the"])
    old = out / "train" / "vocab.json"
    old.parent.mkdir(parents=True)
    old.write_text('["the", "gone", " ", "left"]')
    done = navpack(*build_arguments(workspace, out))
    assert "train/vocab.json" in done.stdout + done.stderr
    model.assert_matches(Pack(out), workspace, words=["the", "gone", " ", "left", "go", "past"])
    assert old.read_text() == '["the", "gone", " ", "left"]'
