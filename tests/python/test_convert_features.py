"""navpack.convert.features, from each kind of source."""

import base64
import gzip
import os
import pickle
import signal
import sys

import h5py
import lmdb
import msgpack
import numpy as np
import pytest

import navpack
from navpack import _feature_sources, convert
from support.command import FIXTURES, execute, snapshot

ROWS = {f"scan_{n}": np.random.default_rng(n).random((36, 4), np.float32) for n in range(5)}


def write_hdf5(folder, rows=ROWS):
    with h5py.File(folder / "f.hdf5", "w") as file:
        for key, row in rows.items():
            file.create_dataset(key, data=row, dtype="float64", compression="gzip")
    return folder / "f.hdf5"


def tsv_text(rows):
    cells = ((*key.split("_"), base64.b64encode(row).decode()) for key, row in rows.items())
    return "".join(f"{scan}\t{name}\t640\t480\t60\t{data}\n" for scan, name, data in cells)


def write_tsv(folder, rows=ROWS):
    (folder / "f.tsv").write_text(tsv_text(rows))
    return folder / "f.tsv"


def as_msgpack(row):
    form = {b"nd": True, b"type": row.dtype.str, b"kind": b"", b"shape": row.shape}
    return msgpack.packb(form | {b"data": row.tobytes()})


def write_lmdb(folder, rows=ROWS, encode=as_msgpack):
    with lmdb.open(str(folder / "f-lmdb")) as database, database.begin(write=True) as writing:
        for key, row in rows.items():
            writing.put(key.encode(), encode(row))
    return folder / "f-lmdb"


WRITERS = [write_hdf5, write_tsv, write_lmdb]


def refusal(source, out, **options):
    with pytest.raises(navpack.Error) as caught:
        convert.features(source, out, **options)
    assert not out.exists()
    return str(caught.value)


@pytest.mark.parametrize("write", WRITERS)
def test_each_format_gives_the_same_table(write, tmp_path, monkeypatch):
    monkeypatch.setattr(_feature_sources, "_LMDB_BYTES_PER_OPENING", 1000)
    expected = convert.features(ROWS, tmp_path / "expected")
    assert convert.features(write(tmp_path), tmp_path / "found").id == expected.id
    small = convert.features(write(tmp_path), tmp_path / "small", columns=3, dtype=np.float16)
    assert all(np.array_equal(small[key], row[:, :3].astype("f2")) for key, row in ROWS.items())
    assert convert.features(expected.path, expected.path, columns=3, dtype="float16") == small


def test_a_tsv_file_as_windows_or_a_spreadsheet_saves_it(tmp_path):
    expected, text = convert.features(ROWS, tmp_path / "expected").id, tsv_text(ROWS)
    header = "scanId\tviewpointId\timage_w\timage_h\tvfov\tfeatures\n"
    for name, data in {
        "crlf.TSV": ("\ufeff" + text + "\n").replace("\n", "\r\n").encode(),
        "header.tsv": (header + text.rstrip()).encode(),
        "f.tsv.gz": gzip.compress(text.encode()),
    }.items():
        (tmp_path / name).write_bytes(data)
        assert convert.features(tmp_path / name, tmp_path / "found").id == expected


@pytest.mark.parametrize("columns", [None, 2])
@pytest.mark.parametrize("write", WRITERS)
def test_a_row_of_another_shape_is_named(write, tmp_path, out, columns):
    source = write(tmp_path, ROWS | {"scan_3": np.zeros((36, 3), "f4")})
    message = refusal(source, out, columns=columns)
    assert all(part in message for part in (str(source), "scan_3", "(36, 3)", "(36, 4)"))


@pytest.mark.parametrize("write", WRITERS)
def test_a_cut_file_is_named(write, tmp_path, out):
    source = write(tmp_path)
    file = source / "data.mdb" if source.is_dir() else source
    os.truncate(file, file.stat().st_size - 100)
    message = refusal(source, out)
    assert str(source) in message and ("cut short" in message or "truncated" in message)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (tsv_text({"scan_2": ROWS["scan_2"]}), "duplicate key"),
        ("scan\t2\t640\t480\t60\tAAA*AAAA\n", "not valid base64"),
        ("scan\t2\t640\t480\t60\tAAAAAAAA\n", "6 bytes"),
        ("scan\t2\tAAAA\n", "6 columns"),
    ],
    ids=["duplicate", "base64", "bytes", "columns"],
)
def test_a_bad_line_is_named(tmp_path, out, line, cause):
    (tmp_path / "f.tsv").write_text(tsv_text(ROWS) + line)
    message = refusal(tmp_path / "f.tsv", out)
    assert message.startswith(f"{tmp_path}/f.tsv: line 6: 'scan_2'") and cause in message


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("wrapped", [False, True])
def test_nothing_in_an_lmdb_value_is_executed(tmp_path, out, wrapped):
    value = pickle.dumps(Trap(str(tmp_path / "ran")))
    form = {b"nd": True, b"type": "|O", b"kind": b"O", b"shape": [1], b"data": value}
    source = write_lmdb(tmp_path, encode=lambda _: msgpack.packb(form) if wrapped else value)
    assert f"{source}: 'scan_0'" in refusal(source, out)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ({"a": [1, 70000.0]}, {"dtype": "float16"}, "'a': the value 70000.0 overflows float16"),
        ({"a": [1e39]}, {}, "overflows float32"),
        ({"a": [256]}, {"dtype": "uint8"}, "256 does not fit uint8"),
        ({"a": [0.5]}, {"dtype": "int32"}, "0.5 does not fit"),
        ({"a": [1, 2]}, {"columns": 3}, "lacks 3 columns"),
        ({"a": ["text"]}, {}, "expected numbers"),
        ({"a": []}, {}, "1 byte to 1 GiB"),
        ({7: [1]}, {}, "a key must be text"),
        ({"a_b": [1], ("a", "b"): [1]}, {}, "duplicate key"),
        ({}, {}, "no rows"),
        ({"a": [1]}, {"dtype": "complex64"}, "dtype must be"),
    ],
)
def test_values_that_cannot_be_stored_are_refused(out, rows, options, cause):
    assert cause in refusal(rows, out, **options)


def test_nan_is_kept_with_a_warning_and_integers_keep_their_type(tmp_path):
    with pytest.warns(UserWarning, match="1 of the rows, first in 'b'"):
        assert np.isnan(convert.features({"a": [1.0], "b": [np.nan]}, tmp_path / "f")["b"]).all()
    assert convert.features({"a": np.array([3], ">i2")}, tmp_path / "i")["a"].dtype == np.int16


def test_other_things_are_not_replaced(tmp_path):
    convert.features(ROWS, tmp_path / "table")
    with pytest.raises(navpack.Error, match="overwrite=True"):
        convert.features(ROWS, tmp_path / "table", overwrite=False)
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/manifest.json").write_bytes((FIXTURES / "pack-v1/manifest.json").read_bytes())
    with pytest.raises(navpack.Error, match="holds a pack"):
        convert.features(ROWS, tmp_path / "pack")


KILLED = """
import navpack, os, signal, sys
class Dying(dict):
    def __getitem__(self, key):
        return [1.0] * 9999 if key != "last" else os.kill(os.getpid(), signal.SIGKILL)
navpack.convert.features(Dying.fromkeys(["a", "b", "last"]), sys.argv[1])
"""


def test_a_killed_conversion_leaves_the_old_table_whole(out):
    convert.features(ROWS, out)
    before = snapshot(out)
    execute(
        "sh",
        "-c",
        '"$@"; exit $?',
        "sh",
        sys.executable,
        "-c",
        KILLED,
        out,
        status=128 + signal.SIGKILL,
    )
    assert snapshot(out) == before and any((out / ".navpack").iterdir())
    assert len(convert.features({"a": [1]}, out)) == 1
    assert os.listdir(out) == ["features.safetensors"]
