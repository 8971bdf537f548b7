"""Reading feature tables: by key, by node and along routes, and when they are damaged."""

import json
import os
import pickle
import shutil
import time

import make_routes
import numpy as np
import pytest
import safetensors.numpy
from fixtures.make_panoramas import ROWS

import navpack
from support import command
from support.command import FIXTURES
from support.corpora import episode, save, street_entry, streets


@pytest.fixture
def routes(tmp_path):
    """A pack, a table of its nodes, and the table's rows by node with zeros last."""
    make_routes.make_r2r(tmp_path / "c", nodes=16, routes=7, scans=2)
    navpack.build(tmp_path / "c", tmp_path / "pack", batch_size=4, image_size=32)
    pack = navpack.Pack(tmp_path / "pack")
    rows = np.random.default_rng(0).random((len(pack.nodes) + 1, 36, 5), np.float32)
    rows[-1] = 0
    keys = [
        f"{pack.graph.scans[s]}_{n}" for s, n in zip(pack.graph.scan_of, pack.nodes, strict=True)
    ]
    source = dict(reversed(list(zip(keys, rows, strict=False))))
    return pack, navpack.convert.features(source, tmp_path / "table"), rows


def test_large_results_reuse_memory_only_once_it_is_dropped(routes):
    pack, table, rows = routes
    by_node, count = table.on(pack.graph), 12_000  # over 8 MiB
    first, second = by_node[[0] * count], by_node[[1] * count]
    part, address = first[5], second.ctypes.data
    del first, second
    third, fourth = by_node[[2] * count], by_node[[-1] * count]
    assert third.ctypes.data == address and third.flags.writeable
    assert (part == rows[0]).all() and (third == rows[2]).all() and not fourth.any()
    assert (pickle.loads(pickle.dumps(by_node))[3] == rows[3]).all()


def settle():
    """A file's rows come from the page cache only once its time stamp is 20 ms old."""
    time.sleep(0.05)


@pytest.mark.exact_values
def test_the_released_table_holds_its_values_and_is_still_written_alike(tmp_path):
    table = navpack.Features(FIXTURES / "features-v1")
    assert list(table) == list(ROWS) and (table.shape, table.dtype) == ((36, 2), np.float16)
    assert all(np.array_equal(table[key], row) for key, row in ROWS.items())
    assert navpack.convert.features(ROWS, tmp_path, dtype="float16").id == table.id
    stored = safetensors.numpy.load_file(table.path / "features.safetensors")
    assert np.array_equal(stored["rows"], list(ROWS.values()))
    assert stored["keys"].tobytes().decode().split("\0")[:-1] == list(ROWS)


def test_a_table_is_a_read_only_mapping():
    table = pickle.loads(pickle.dumps(navpack.Features(FIXTURES / "features-v1")))
    assert "house_a" in table and 3 not in table and table.get("house_z") is None
    with pytest.raises(KeyError, match="house_z"):
        table["house_z"]
    table["house_a"][:] = -1
    assert table["house_a"].min() == 0
    with pytest.raises(TypeError):
        table["house_a"] = 0


def test_info_and_verify_take_a_table():
    folder = FIXTURES / "features-v1"
    described = json.loads(command.navpack("info", folder, "--json").stdout)
    assert (described["rows"], described["shape"], described["version"]) == (8, [36, 2], 1)
    assert "8 rows, each float16 of shape (36, 2)" in command.navpack("info", folder).stdout
    assert "intact" in command.navpack("verify", folder).stdout


def test_any_array_of_nodes_gives_their_rows(routes):
    pack, table, rows = routes
    many = np.random.default_rng(1).integers(-1, len(pack.nodes), (130, 100), np.int32)
    for _ in range(2):
        for nodes in 3, -1, [], many[:3, :2].T, many, slice(2, 9):
            assert np.array_equal(table.on(pack.graph)[nodes], rows[nodes])
        settle()
    with pytest.raises(navpack.UsageError, match="no node 32"):
        table.on(pack.graph)[[32]]
    with pytest.raises(TypeError, match="one array"):
        table.on(pack.graph)[[1], [2]]


@pytest.mark.parametrize(
    "options",
    [
        {"shuffle": True, "threads": 3},
        {"fields": ["path_nodes"], "rank": 1, "world_size": 5},
        {"fields": ["path_nodes", "input_image"], "crop": navpack.Crop(9, center="route")},
        {"allocator": lambda size: np.full(size, 255, np.uint8)},
        {"split": "test"},
    ],
    ids=lambda options: "-".join(options),
)
def test_the_reader_gives_rows_along_the_route(routes, options):
    pack, table, rows = routes
    options = {"fields": ["path_nodes", "features"]} | options
    reader = navpack.Reader(pack, features={"a": table, "b": str(table.path)}, **options)
    for batch in reader if "allocator" in options else pickle.loads(pickle.dumps(reader)):
        assert "path_length" in batch
        for name in "ab":
            assert np.array_equal(batch["features"][name], rows[batch["path_nodes"]])
    taken = reader.take([5, 0])
    assert np.array_equal(taken["features"]["a"], rows[taken["path_nodes"]])


def test_a_graph_of_streets_takes_ids_alone_as_keys(tmp_path, out):
    navpack.build(streets(tmp_path / "c", [street_entry()]), out)
    table = navpack.convert.features({"a": 1, "b": 2, "c": 3}, tmp_path / "table")
    (batch,) = navpack.Reader(out, fields="id", features={"f": table})
    assert batch["features"]["f"].tolist() == [[1, 2, 3]]


def test_a_table_that_does_not_fit_is_named(routes, tmp_path):
    pack, table, _ = routes
    other = FIXTURES / "features-v1"
    with pytest.raises(navpack.Error, match=r"features-v1.*matches none.*house_a.*house00_"):
        navpack.Features(other).on(pack.graph)
    with pytest.raises(navpack.Error, match="matches none"):
        navpack.Reader(pack, features={"f": other})

    half = {key: row for key, row in table.items() if key.startswith("house00")}
    part = navpack.convert.features(half, tmp_path / "half")
    with pytest.raises(navpack.Error, match=f'half.*"{pack.nodes[20]}" of the scan "house01"'):
        part.on(pack.graph)[[0, 20]]
    with pytest.raises(navpack.Error, match=r'no row .* "house01"'):
        list(navpack.Reader(pack, features={"f": part}))


def test_options_that_cannot_work_are_explained(routes, tmp_path):
    pack, table, _ = routes
    navpack.build(save(tmp_path / "ce/train.json", {"episodes": [episode()]}), tmp_path / "ce-pack")
    with pytest.raises(navpack.UsageError, match="along a graph's nodes"):
        navpack.Reader(tmp_path / "ce-pack", features={"f": table})
    with pytest.raises(navpack.UsageError, match="without a slash"):
        navpack.Reader(pack, features={"a/b": table})
    with pytest.raises(TypeError, match="must name each table"):
        navpack.Reader(pack, features=table)
    with pytest.raises(navpack.Error, match="no feature table here"):
        navpack.Reader(pack, features={"f": pack})
    with pytest.warns(UserWarning, match="leaves the features"):
        navpack.Reader(pack, features={"f": table}, augment="flip")


def test_no_changed_byte_gives_a_wrong_value(out):
    file = shutil.copytree(FIXTURES / "features-v1", out) / "features.safetensors"
    whole = file.read_bytes()
    for offset in [*range(0, 4096, 9), *range(4096, len(whole), 5)]:
        file.write_bytes(whole[:offset] + bytes([whole[offset] ^ 4]) + whole[offset + 1 :])
        with pytest.raises(navpack.Error, match=r"features\.safetensors"):
            dict(navpack.Features(out))
    for size in 0, 100, 5000, len(whole) - 1:
        file.write_bytes(whole[:size])
        with pytest.raises(navpack.Error, match=r"features\.safetensors.*cut short"):
            navpack.Features(out)


@pytest.mark.parametrize("change", ["overwritten", "cut"])
def test_a_table_that_changes_while_it_is_open_gives_an_error(routes, change):
    _, table, _ = routes
    file, first, last = table.path / "features.safetensors", next(iter(table)), list(table)[-1]
    settle()
    before = dict(table)
    with file.open("r+b") as opened:
        if change == "cut":
            opened.truncate(8192)
        else:
            os.pwrite(opened.fileno(), b"damage", 4096 + 31 * 720)
    for _ in range(2):
        assert np.array_equal(table[first], before[first])
        with pytest.raises(navpack.Error, match=rf"features\.safetensors: the row \"{last}\""):
            table[last]
        settle()
    done = command.navpack("verify", table.path, status=1)
    assert (last in done.stdout) if change == "overwritten" else ("cut short" in done.stderr)


def test_an_open_table_reads_on_when_it_is_replaced(routes):
    pack, table, rows = routes
    reader = navpack.Reader(pack, fields="path_nodes", features={"f": table})
    navpack.convert.features({"other": [1]}, table.path)
    settle()
    assert np.array_equal(table.on(pack.graph)[:], rows[:-1])
    assert all(np.array_equal(b["features"]["f"], rows[b["path_nodes"]]) for b in reader)
