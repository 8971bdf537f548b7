"""Input that cannot be read reliably gets a message with the file, the location and the cause."""

import gzip
import io
import json
import math
import zlib

import pytest
from PIL import Image

from support import png
from support.records import build, failed_build, lines, record, texts, write, write_map

GOOD = json.dumps(record()).encode()
LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"
MIB = 2**20


def spoiled(**keys):
    return json.dumps(record(**keys)).encode()


BAD = {
    "Latin-1": (GOOD.replace(b"left", b"caf\xe9"), "UTF-8"),
    "three coordinates": (spoiled(path=[[1, 2], [1, 2, 3]]), "point 2: expected 2 coordinates"),
    "flat path": (spoiled(path=[1, 2]), "pair of numbers"),
    "path as text": (spoiled(path="[[1, 2]]"), '"path": expected a list'),
    "NaN coordinate": (spoiled(path=[[1, math.nan]]), "NaN"),
    "overflowing coordinate": (GOOD.replace(b"4", b"1e999"), "infinity"),
    "null coordinate": (spoiled(path=[[1, None]]), "found null"),
    "true coordinate": (spoiled(path=[[1, True]]), "found true or false"),
    "decimal comma": (spoiled(path=[["1,5", 2]]), '"1,5"'),
    "hexadecimal": (spoiled(path=[["0x10", 2]]), '"0x10"'),
    "no path": (spoiled(path=None), '"path" is missing'),
    "no instruction": (b'{"path": [[1, 2]]}', '"instruction" is missing'),
    "instruction as a list": (spoiled(instruction=["go"]), '"instruction": expected text'),
    "duplicate id": (spoiled(id=0), 'duplicate id: "0"'),
    "empty id": (spoiled(id=" "), '"id" is empty'),
    "NUL in the instruction": (spoiled(instruction="a\0b"), "NUL"),
    "NUL in the id": (spoiled(id="a\0b"), "NUL"),
    "NUL in the image": (spoiled(image="a.png\0b"), "NUL"),
    "NUL in a tag": (spoiled(tags=["a\0b"]), "NUL"),
    "NUL in a key": (GOOD.replace(b'path"', b'path\\u0000x"'), '"path" is missing'),
    "raw NUL": (GOOD.replace(b"left", b"\0"), "NUL"),
    "half a surrogate pair": (spoiled(instruction="\ud83d"), "surrogate"),
    "bad escape": (GOOD.replace(b"left", b"C:\\maps"), "backslash"),
    "doubled key": (GOOD[:-1] + b', "path": [[0, 0]]}', '"path" appears twice'),
    "doubled in two cases": (spoiled(ID=5, Id=6), '"id" appears twice'),
    "doubled in meta": (GOOD[:-1] + b', "meta": {"a": 1, "a": 2}}', '"a" appears twice'),
    "meta as text": (spoiled(meta="x"), '"meta": expected an object'),
    "short bounds": (spoiled(bounds=[0, 0, 1]), "four numbers"),
    "flat bounds": (spoiled(bounds=[0, 1, 5, 1]), "no area"),
    "split that climbs": (spoiled(split="../x"), "cannot name a split"),
    "split from the root": (spoiled(split="/x"), "cannot name a split"),
    "long split": (spoiled(split="x" * 65), "1 to 64"),
    "no object": (b"7", "expected an object"),
    "Python's repr": (repr(record()).encode(), "double quotes"),
    "comment": (b"// saved 2020-01-02", "comments"),
    "trailing comma": (GOOD[:-1] + b", }", "a comma has nothing after it"),
    "deep nesting": (GOOD[:-1] + b', "x": ' + b"[" * 300 + b"]" * 300 + b"}", "limit of 256"),
    "long text": (spoiled(instruction="a" * (MIB + 1)), str(MIB)),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "corpus" / "data.jsonl"


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_line_is_an_error_unless_skipped(file, out, fault):
    line, cause = BAD[fault]
    write(file, b"\n".join([GOOD, b"", line, GOOD]))
    message = failed_build(file, out)
    assert "data.jsonl: line 3" in message
    assert cause in message
    pack = build(file, out, skip_bad=True)
    assert texts(pack, "id") == ["0", "2"]
    assert [cause in line["detail"] for line in pack.skipped] == [True]


@pytest.mark.parametrize("length", [1, 8, 20, len(GOOD) - 1])
def test_a_line_cut_short_does_not_take_the_next_with_it(file, out, length):
    write(file, b"\n".join([GOOD, GOOD[:length], GOOD, GOOD]))
    assert "data.jsonl: line 2" in failed_build(file, out)
    assert texts(build(file, out, skip_bad=True), "id") == ["0", "2", "3"]


def test_a_pretty_record_cut_short_does_not_take_the_next_with_it(file, out):
    whole = lines([record()], indent=2)
    write(file, whole + whole[: whole.index(",") + 1] + "\n" + whole * 2)
    assert texts(build(file, out, skip_bad=True), "id") == ["0", "2", "3"]


@pytest.mark.parametrize(("indent", "location"), [(None, "entry 2"), (1, "entry 2 (line 15)")])
def test_a_bad_entry_of_an_array_is_named(file, out, indent, location):
    write(file, json.dumps([record(), {}], indent=indent))
    assert f'data.jsonl: {location}: "instruction" is missing' in failed_build(file, out)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (LFS_POINTER, "Git LFS pointer"),
        (gzip.compress(GOOD)[:-9], "cut short"),
        (gzip.compress(GOOD)[:-8] + bytes(8), "damaged"),
        (GOOD.decode().encode("utf-16")[:-1], "cut short"),
        (GOOD.decode().encode("utf-32"), "UTF-32"),
        (b"[" + GOOD, "never closed"),
        (b"[" + GOOD + GOOD + b"]", "expected a comma"),
        (b"[" + GOOD + b"]\n[" + GOOD + b"]", "text follows"),
    ],
    ids=lambda item: item[:20] if isinstance(item, str) else "",
)
def test_a_bad_file_is_an_error_even_when_skipping(file, out, contents, cause):
    message = failed_build(write(file, contents), out, skip_bad=True)
    assert "data.jsonl" in message
    assert cause in message


def tiff():
    data = io.BytesIO()
    Image.new("RGB", (8, 8)).save(data, "TIFF")
    return data.getvalue()


BAD_MAPS = {
    "TIFF": tiff(),
    "Git LFS pointer": LFS_POINTER,
    "32768 a side": png.assemble(32769, 1, 8, png.RGB, zlib.compress(b"")),
    "134217728 pixels": png.assemble(20000, 20000, 8, png.RGB, zlib.compress(b"")),
    "too little data": png.assemble(10000, 10000, 8, png.RGB, zlib.compress(b"")),
}


@pytest.mark.parametrize("cause", BAD_MAPS)
def test_a_bad_map_is_named(file, out, cause):
    write(file.parent / "a.png", BAD_MAPS[cause])
    message = failed_build(write(file, [record(image="a.png")]), out)
    assert "a.png" in message
    assert cause in message


def test_a_map_over_the_size_limit_is_refused(file, out):
    write(file, [record(image="a.png")])
    with (file.parent / "a.png").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    message = failed_build(file, out)
    assert "a.png" in message
    assert str(2**30) in message


@pytest.mark.parametrize("images", [("a.png", None), (None, "a.png")])
def test_images_are_on_every_record_or_on_none(file, out, images):
    write_map(file.parent / "a.png")
    message = failed_build(write(file, [record(image=image) for image in images]), out)
    assert 'data.jsonl: line 2: "image"' in message


def test_a_file_name_that_is_no_split_matters_only_without_the_key(file, out):
    file = write(file.with_name("my data.jsonl"), [record(split="train"), record()])
    assert 'my data.jsonl: line 2: "split" is missing' in failed_build(file.parent, out)


@pytest.mark.slow
@pytest.mark.no_sanitizer
def test_a_path_over_the_limit_is_refused(file, out):
    write(file, '{"instruction": "", "path": [' + "0," * 1_000_000 + "0]}")
    assert 'line 1: "path": it has 1000001 points; the limit is 1000000' in failed_build(file, out)


@pytest.mark.slow
@pytest.mark.no_sanitizer
def test_an_entry_that_inflates_past_the_limit_is_refused(file, out):
    write(file, gzip.compress(b'{"x": "') + gzip.compress(b"a" * MIB) * 65)
    assert f"line 1: the entry is over the limit of {64 * MIB}" in failed_build(file, out)


def test_an_entry_of_too_many_values_is_refused_before_it_is_parsed(file, out):
    write(file, b'{"x": [' + b"0," * 2**22)
    assert f"line 1: the entry is over the limit of {2**22} values" in failed_build(file, out)


def test_too_many_splits_are_refused(file, out):
    message = failed_build(write(file, lines(record(split=f"s{i}") for i in range(254))), out)
    assert "line 254" in message
    assert "limit of 256" in message


def test_text_and_nesting_at_the_limits_are_read(file, out):
    nested = b"[" * 255 + b"]" * 255
    write(file, spoiled(instruction="a" * MIB)[:-1] + b', "x": ' + nested + b"}")
    assert texts(build(file, out), "instruction") == ["a" * MIB]


def test_a_first_record_without_an_image_costs_only_itself(file, out):
    write_map(file.parent / "a.png")
    write(file, [record(), record(image="a.png"), record(image="a.png")])
    assert texts(build(file, out, skip_bad=True), "id") == ["1", "2"]


def test_an_image_that_cannot_be_opened_can_be_skipped(file, out):
    write_map(file.parent / "a.png")
    (file.parent / "loop.png").symlink_to("loop.png")
    write(file, [record(image="loop.png"), record(image="a.png")])
    assert "loop.png" in failed_build(file, out)
    assert texts(build(file, out, skip_bad=True), "id") == ["1"]
