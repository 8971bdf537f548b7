"""What may follow a gzip member."""

import gzip

import pytest

from support.records import build, failed_build, lines, record, texts, write

FIRST, SECOND = (lines([record(id=name)]).encode() for name in "ab")


@pytest.mark.parametrize("padding", [b"", b"\0", b"\n", bytes(70_000)], ids=len)
def test_padding_between_and_after_members_is_harmless(tmp_path, out, padding):
    members = [gzip.compress(part) for part in (FIRST[:9], b"", FIRST[9:] + SECOND)]
    pack = build(write(tmp_path / "r.jsonl.gz", padding.join(members) + padding), out)
    assert texts(pack, "id") == ["a", "b"] and "gzip" not in pack.stderr


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (SECOND, "not gzip"),
        (bytes(512) + SECOND, "not gzip"),
        (b"\0" + gzip.compress(SECOND)[1:], "not gzip"),
        (b"\x1f", "not gzip"),
        (gzip.compress(SECOND)[:-3], "cut short"),
        (gzip.compress(SECOND)[:-8] + bytes(8), "damaged"),
    ],
    ids=range(6),
)
def test_anything_else_is_an_error_even_with_skip_bad(tmp_path, out, rest, cause):
    source = write(tmp_path / "r.jsonl.gz", gzip.compress(FIRST) + rest)
    message = failed_build(source, out, skip_bad=True)
    assert "r.jsonl.gz: the gzipped data" in message and cause in message


def test_a_word_list_is_read_as_strictly(tmp_path, out):
    words = write(tmp_path / "words.txt.gz", gzip.compress(b"go\n") + b"left\n")
    assert "not gzip" in failed_build(write(tmp_path / "r.jsonl", FIRST), out, vocab=words)
