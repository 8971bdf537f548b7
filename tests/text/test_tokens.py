import ctypes
import ctypes.util
import itertools
import random
import sys
import unicodedata

import pytest

from support import model
from support.command import build

# What spaCy's bare tokenizer gives, followed by str.lower.
SPACY = {
    "Go left.  Then": ["go", "left.", " ", "then"],
    " a": [" ", "a"],
    "a ": ["a"],
    "a  ": ["a", " "],
    "a \tb": ["a", "\t", "b"],
    "a\u00a0b": ["a", "\u00a0", "b"],
    "b\r\n": ["b", "\r\n"],
    "ΟΔΟΣ İ": ["οδος", "i\u0307"],
}


def assigned_characters():
    """Characters known to both Python and utf8proc, whose Unicode versions may differ."""
    characters = map(chr, range(1, sys.maxunicode + 1))
    known = [c for c in characters if unicodedata.category(c) not in ("Cn", "Cs", "Co")]
    library = ctypes.util.find_library("utf8proc")
    if library is None:
        return known
    category = ctypes.CDLL(library).utf8proc_category
    return [c for c in known if category(ord(c)) != 0]


def test_compat_gives_spacys_tokens(workspace, out):
    workspace.add_instructions(1, SPACY)
    pack = build(workspace, out, compat=True)
    assert pack.column("command") == list(SPACY.values())
    assert pack.column("instruction") == list(SPACY)
    model.assert_matches(pack, workspace, compat=True)


def test_white_space_only_separates_by_default(workspace, out):
    workspace.add_instructions(1, ["  Go \t left.\u00a0\u3000Then\r\n"])
    (sample,) = build(workspace, out).samples()
    assert sample["instruction"] == "Go left. Then"
    assert sample["command"] == ["go", "left.", "then"]


@pytest.mark.parametrize("compat", [False, True])
def test_every_short_mix_of_words_and_white_space(workspace, out, compat):
    mixes = ("".join(mix) for n in range(1, 6) for mix in itertools.product("A \t", repeat=n))
    workspace.add_instructions(1, mixes)
    model.assert_matches(build(workspace, out, compat=compat), workspace, compat=compat)


@pytest.mark.parametrize(("compat", "word"), [(False, "caf\u00e9"), (True, "cafe\u0301")])
def test_text_is_composed_unless_compat(workspace, out, compat, word):
    workspace.add_instructions(1, ["CAFE\u0301"])
    assert build(workspace, out, compat=compat).vocab == [word]


@pytest.mark.parametrize("compat", [False, True])
def test_every_character_is_split_and_lowered_as_python_does(workspace, out, compat):
    characters = assigned_characters()
    words = ["".join(characters[i : i + 8]) for i in range(0, len(characters), 8)]
    texts = [" ".join(words[i : i + 200]) for i in range(0, len(words), 200)]
    workspace.add_instructions(1, texts)
    found = build(workspace, out, compat=compat, max_len=400).column("command")
    for command, text in zip(found, texts, strict=True):
        assert command == model.words_of(text, compat)


def test_sigma_is_final_where_python_says_so(workspace, out):
    neighbours = ["", "Α", "Σ", "1", "'", ".", "\u0301", "\u00ad", "ª", "ʰ", "Ⓐ", "中"]
    words = ["Σ".join((a + b, c + d)) for a, b, c, d in itertools.product(neighbours, repeat=4)]
    texts = [" ".join(words[i : i + 144]) for i in range(0, len(words), 144)]
    workspace.add_instructions(1, dict.fromkeys(texts))
    found = build(workspace, out, compat=True, max_len=144).column("command")
    assert found == [[word.lower() for word in text.split()] for text in dict.fromkeys(texts)]


def test_long_instructions_are_cut_and_empty_ones_kept(workspace, out):
    workspace.add_instructions(1, ["a b c d e", "a b c", "", "  "])
    pack = build(workspace, out, max_len=3)
    assert pack.column("length") == [3, 3, 0, 0]
    assert pack.column("full_length") == [5, 3, 0, 0]
    model.assert_matches(pack, workspace, max_len=3)


def test_accents_are_composed_as_python_does(workspace, out):
    known = assigned_characters()
    accents = [c for c in known if unicodedata.combining(c)]
    letters = [c for c in known if unicodedata.decomposition(c)[:1] not in ("", "<")]
    letters = [c for c in letters if not c.isspace()]
    hangul = "\uac00\uac01\u1100\u1161\u11a7\u11a8"
    choices = random.Random(0).choices
    texts = [c + "".join(choices(accents[:80], k=3)) for c in letters]
    texts += ["a" + "".join(choices(accents, k=length)) for length in range(300)]
    texts += map("".join, itertools.product(hangul, repeat=3))
    texts = [" ".join(texts[i : i + 50]) for i in range(0, len(texts), 50)]
    workspace.add_instructions(1, texts)
    expected = [unicodedata.normalize("NFC", text) for text in texts]
    assert build(workspace, out).column("instruction") == expected
