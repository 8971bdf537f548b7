"""A file's first bytes may explain why it failed, but never keep it from being read."""

import pytest

from support.records import build, failed_build, lines, record, write

LOOKALIKES = ["RIFFLE", "GIF89a", "PAR1", "BZh9"]


@pytest.mark.parametrize("word", LOOKALIKES)
def test_a_word_list_may_start_like_another_kind_of_file(tmp_path, out, word):
    words = write(tmp_path / "words.txt", f"{word}\ngo\nleft\n")
    pack = build(write(tmp_path / "r.jsonl", [record()]), out, vocab=words)
    assert [cells["token_ids"].tolist() for cells in pack.cells("train")] == [[3, 4]]


def test_skip_bad_passes_over_such_a_first_line(tmp_path, out):
    source = write(tmp_path / "r.jsonl", "RIFF raff\n" + lines([record()]))
    assert len(list(build(source, out, skip_bad=True).cells("train"))) == 1


@pytest.mark.parametrize(
    ("contents", "kind"),
    [
        ("<!DOCTYPE html>\n<p>\n<p>\n", "a web page"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "a Git LFS pointer"),
        (b"PK\x03\x04\x14\x00\x00\x00", "a ZIP archive"),
    ],
)
@pytest.mark.parametrize("option", ["vocab", "cfg"])
def test_a_file_that_fails_is_named_for_what_it_is(tmp_path, out, contents, kind, option):
    file = write(tmp_path / "download", contents)
    message = failed_build(write(tmp_path / "r.jsonl", [record()]), out, **{option: file})
    assert f"download: expected text, found {kind}" in message
