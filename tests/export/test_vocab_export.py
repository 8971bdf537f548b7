"""`navpack vocab`: the table for spreadsheets, and embeddings."""

import csv
import gzip
import io

import numpy as np
import pytest

from support.command import navpack, refusal
from support.records import build, record, write

GLOVE = "left 1 2 3\nfar -1 -1 -1\ngo 0.5 -2.5e-1 4\nleft 9 9 9\n"
GO, LEFT, NOW = 2, 3, 4


def pack_of(folder, text, **options):
    build(write(folder / "records.jsonl", [record(instruction=text)]), folder / "pack", **options)
    return folder / "pack"


@pytest.fixture
def pack(tmp_path):
    return pack_of(tmp_path, "go go go left left now")


def embed(pack, contents, *more):
    file, table = write(pack.parent / "vectors", contents), pack.parent / "table.npy"
    done = navpack("vocab", pack, "--embedding-file", file, "-o", table, *more)
    return np.load(table), done.stdout + done.stderr


def test_the_table_has_every_id_and_no_formula(tmp_path):
    pack = pack_of(tmp_path, 'go go =1+1 @a -b +c "d" e\x1b')
    text = navpack("vocab", pack, "--format", "tsv").stdout
    header, *rows = csv.reader(io.StringIO(text), delimiter="\t")
    assert header == ["id", "word", "count"]
    assert [int(row[0]) for row in rows] == list(range(9))
    once = dict.fromkeys(["'=1+1", "'@a", "'-b", "'+c", '"d"', "e\\x1b"], "1")
    assert dict(row[1:] for row in rows) == {"<UNK>": "0", "<PAD>": "0", "go": "2"} | once


def test_a_compat_pack_has_no_tokenizer_file(corpus, out):
    navpack("build", corpus.root, out, "--compat", "--image-size", corpus.size)
    assert "--compat" in refusal("vocab", out, "--format", "tokenizer")


@pytest.mark.parametrize(
    "contents",
    [
        GLOVE,
        GLOVE.rstrip(),
        GLOVE.replace("\n", " \r\n"),
        GLOVE.replace(" ", "\t"),
        "4 3\n" + GLOVE,
        GLOVE.replace("far", "go far . 7"),
        "left turn 7 7 7\n" + GLOVE,
        gzip.compress(GLOVE.encode(), mtime=0),
    ],
    ids=["glove", "unended", "crlf", "tabs", "header", "spaces", "spaces first", "gzip"],
)
def test_each_word_gets_its_first_vector(pack, contents):
    table, report = embed(pack, contents)
    assert (table.dtype, table.shape) == (np.float32, (5, 3))
    assert table[[1, GO, LEFT]].tolist() == [[0, 0, 0], [0.5, -0.25, 4], [1, 2, 3]]
    assert table[[0, NOW]].all()
    assert "2 of 3" in report


def test_a_word_with_spaces_is_found(tmp_path):
    pack = pack_of(tmp_path, "go", vocab=write(tmp_path / "words.json", '["go", "new york"]'))
    assert embed(pack, "go 1 2\nnew york 3 4\n")[0][2:].tolist() == [[1, 2], [3, 4]]


def test_missing_rows_follow_the_seed_and_the_spread_of_the_others(pack):
    contents = "go" + " 0.25 -0.25" * 2000
    first, again, other = (embed(pack, contents, "--seed", seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert (first != other).any(axis=1).tolist() == [True, False, False, True, True]
    assert first[LEFT].std() == pytest.approx(0.25, rel=0.05)
    assert abs(first[LEFT].mean()) < 0.02
    assert abs(np.corrcoef(first[LEFT], first[NOW])[0, 1]) < 0.06


@pytest.mark.parametrize(
    ("contents", "hint"),
    [
        ("", "0 vectors"),
        ("only words\n", "line 1"),
        ("go 1 2 3\nleft 1 2\n", "line 2"),
        ("go 1 2 3\nleft 1 nan 3\n", "line 2"),
        ("go 1 2 3\nleft 1 1e99 3\n", "line 2"),
        ("9 3\n" + GLOVE, "cut short"),
        (b"1 3\ngo \0\0\x80\x3f\0\0\0\0\0\0\0\0\n", "binary"),
        (gzip.compress(GLOVE.encode(), mtime=0)[:-12], "vectors"),
    ],
    ids=["empty", "words", "short", "nan", "huge", "promise", "binary", "cut gzip"],
)
def test_a_bad_file_is_named_and_nothing_is_written(pack, contents, hint):
    file, table = write(pack.parent / "vectors", contents), pack.parent / "table.npy"
    message = refusal("vocab", pack, "--embedding-file", file, "-o", table)
    assert str(file) in message and hint in message
    assert not table.exists()
