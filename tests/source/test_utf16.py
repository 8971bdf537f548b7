"""UTF-16 is converted a chunk at a time, and a character may lie in two chunks."""

import gzip

import pytest

from support.records import build, failed_build, lines, record, texts, write

CHUNK_BYTES = 32 * 1024
HIGH, LOW = "\ud83d", "\ude00"


@pytest.fixture(params=["le", "be", "le marked", "be marked", "le gzipped", "be marked gzipped"])
def saved(request, tmp_path):
    """Saves `text`, less its last `cut` bytes, so that a chunk ends with the first `edge` in it."""
    order, *traits = request.param.split()

    def encode(text):
        return text.encode(f"utf-16-{order}", "surrogatepass")

    def save(text, edge, cut=0):
        mark, body = encode("\ufeff" * ("marked" in traits)), encode(text)
        before = len(mark) + body.index(encode(edge)) + len(encode(edge))
        data = mark + encode("\n" * ((CHUNK_BYTES - before) // 2)) + body[: len(body) - cut]
        return write(tmp_path / "records", gzip.compress(data) if "gzipped" in traits else data)

    return save


def corpus(*instructions):
    return lines([record(instruction=text) for text in instructions], ensure_ascii=False)


def test_a_pair_across_two_chunks_is_one_character(saved, out):
    source = saved(corpus("go 😀 left", "stop"), edge=HIGH)
    assert texts(build(source, out), "instruction") == ["go 😀 left", "stop"]


@pytest.mark.parametrize("half", [HIGH, LOW], ids=["high", "low"])
def test_a_lone_surrogate_costs_only_its_own_record(saved, out, half):
    source = saved(corpus("before", f"go {half}", "after 😀"), edge=half)
    assert "line" in failed_build(source, out)
    pack = build(source, out, skip_bad=True)
    assert texts(pack, "instruction") == ["before", "after 😀"]
    assert [line["reason"] for line in pack.skipped] == ["bad_input"]


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_a_file_cut_inside_a_pair_is_an_error_even_with_skip_bad(saved, out, cut):
    source = saved(corpus("go") + '{"instruction": "😀', edge=HIGH, cut=cut)
    assert "cut short" in failed_build(source, out, skip_bad=True)
