import numpy as np
import pytest

from support.command import navpack
from support.records import build, record, write


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"], ids=repr)
def test_word_lists_and_vectors_may_have_any_line_ends(tmp_path, out, end):
    words = write(tmp_path / "words.txt", f"left{end}go{end}")
    assert build(write(tmp_path / "r.jsonl", [record()]), out, vocab=words).vocab == ["left", "go"]
    vectors = write(tmp_path / "vectors.txt", f"go 1 2{end}left 3 4{end}")
    navpack("vocab", out, "--embedding-file", vectors, "-o", tmp_path / "table.npy")
    assert np.load(tmp_path / "table.npy")[2:].tolist() == [[3, 4], [1, 2]]
