"""Tile files: as the format's page has them, from shards, and damaged."""

import json
import shutil

import numpy as np
import pytest
from fixtures.make_pack_v2 import MAP, OPTIONS, ROOMS, write_corpus
from fixtures.make_pack_v2_routes import BUILDS
from PIL import Image

from support.command import FIXTURES, navpack, refusal, snapshot
from support.damage import single_byte_changes, with_counts
from support.packs import Pack
from support.records import arguments, build, record, write, write_map

pytestmark = pytest.mark.exact_values


@pytest.fixture
def source(tmp_path):
    entries = []
    for number in range(5):
        write_map(tmp_path / f"{number}.png", 130 + number, 70, seed=number)
        np.save(tmp_path / f"{number}.npy", np.full((35, 65), number % 2, "i2"))
        entries += [record(image=f"{number}.png", layers={"a": f"{number}.npy"})] * 2
    return write(tmp_path / "records.jsonl", entries)


@pytest.mark.parametrize("store", ["raw", "png"])
def test_each_level_is_the_last_one_halved(source, out, store):
    pack = build(source, out, fit="native", image_store=store)
    assert (pack.manifest["maps"]["count"], pack.manifest["tiles"]["count"]) == (5, 7)
    assert pack.manifest["tiles"]["bytes"] == sum(
        f.stat().st_size for f in pack.data.glob("tiles/*/*")
    )
    for cells in pack.cells("train"):
        expected = Image.open(source.parent / cells["map_name"].tobytes().decode())
        levels = pack.levels(cells["map/tiles"], 3)
        for level in levels:
            assert np.array_equal(level, expected)
            expected = expected.reduce(2)
        assert levels[-1].shape == (1, 1, 3)
    assert json.loads(navpack("info", out, "--json").stdout)["version"] == 2


@pytest.mark.threaded
def test_threads_and_shards_give_the_same_bytes(source, tmp_path):
    whole = build(source, tmp_path / "whole", fit="native", threads=1).folder
    assert snapshot(build(source, tmp_path / "many", fit="native", threads=7).folder) == snapshot(
        whole
    )
    for shard in range(3):
        navpack(*arguments(source, tmp_path / "parts", fit="native", shard=f"{shard}/3"))
    navpack("merge", tmp_path / "parts")
    assert snapshot(tmp_path / "parts") == snapshot(whole)
    assert "same pack" in build(source, whole, fit="native").stdout


def test_a_shard_is_made_again_when_a_layer_has_changed(source, out):
    navpack(*arguments(source, out, shard="0/1"))
    np.save(source.parent / "0.npy", np.full((70, 130), 9, "i2"))
    navpack(*arguments(source, out, shard="0/1"))
    navpack("merge", out)
    assert Pack(out).manifest["tiles"]["count"] == 3


def test_another_fit_is_another_pack_and_replaces_all_of_the_old(source, out):
    old = build(source, out, fit="native").data
    assert "--overwrite" in refusal(*arguments(source, out, fit="pad"))
    assert "--overwrite" in refusal(*arguments(source, out))
    build(source, out, overwrite=True)
    assert not old.exists()


@pytest.mark.parametrize("name", ["pack-v2", "pack-v2-png"])
def test_the_committed_packs_are_intact_and_hold_their_values(name):
    navpack("verify", FIXTURES / name)
    pack = Pack(FIXTURES / name)
    for cells in pack.cells("train"):
        assert np.array_equal(pack.levels(cells["map/tiles"], 3)[0], MAP)
        assert pack.levels(cells["map/layers"][0], 2)[0].tobytes() == ROOMS.tobytes()


def test_the_same_corpus_still_gives_the_same_tiles(tmp_path, out):
    build(write_corpus(tmp_path), out, **OPTIONS)
    assert snapshot(out) == snapshot(FIXTURES / "pack-v2")


@pytest.mark.parametrize("name", BUILDS)
def test_graphs_padding_and_arrays_still_give_the_same_bytes(tmp_path, out, name):
    navpack("verify", FIXTURES / name)
    BUILDS[name](tmp_path, out)
    assert snapshot(out) == snapshot(FIXTURES / name)


@pytest.mark.parametrize("name", ["pack-v2", "pack-v2-png"])
@with_counts(60)
def test_verify_finds_any_changed_byte_of_a_tile_file(out, name, count):
    shutil.copytree(FIXTURES / name, out)
    for file in single_byte_changes(Pack(out).data / "tiles", count):
        assert file.name in navpack("verify", out, status=1).stdout


@pytest.mark.parametrize("damage", ["cut", "longer", "missing", "swapped", "tiles swapped"])
def test_verify_names_a_damaged_tile_file(source, out, damage):
    pack = build(source, out, fit="native")
    file, other = sorted(pack.data.glob("tiles/*/*"), key=lambda f: f.stat().st_size)[:2]
    if damage == "tiles swapped":
        file = max(pack.data.glob("tiles/*/*"), key=lambda f: f.stat().st_size)
        whole = bytearray(file.read_bytes())
        first, size = 256 + 16 * (6 + 2 + 7 + 1), 64 * 64 * 3
        tiles = whole[first : first + 2 * size]
        whole[first : first + 2 * size] = tiles[size:] + tiles[:size]
        whole[264:272], whole[280:288] = whole[280:288], whole[264:272]
    else:
        whole = {"cut": file.read_bytes()[:-1], "longer": file.read_bytes() + b"\0"}.get(
            damage, other.read_bytes()
        )
    file.unlink()
    if damage != "missing":
        file.write_bytes(whole)
    assert file.name in navpack("verify", out, status=1).stdout
