"""Shards made in other working directories, by other releases, and with other compressors."""

import json
import os
import shutil

import pytest

from support import corpora, records
from support.command import ROOT, compile_library, navpack, only_error, refusal, snapshot

WEAKER = {
    "libdeflate": """
        void *libdeflate_alloc_compressor(int level) {
            void *(*real)(int) = dlsym(dlopen("libdeflate.so.0", RTLD_LAZY), __func__);
            return real(level - 1);
        }""",
    "zlib": """
        int deflateInit2_(void *z, int level, int a, int b, int c, int d, const char *v, int n) {
            int (*real)(void *, int, int, int, int, int, const char *, int) =
                dlsym(dlopen("libz.so.1", RTLD_LAZY), __func__);
            return real(z, 5, a, b, c, d, v, n);
        }""",
}


@pytest.fixture
def work(tmp_path):
    """A working directory with a corpus, and its graphs, maps and words beside it."""
    work = tmp_path / "work"
    corpora.house(work / "R2R", R2R_train=[corpora.r2r_entry(path_id=i) for i in range(4)])
    (work / "R2R/connectivity").rename(work / "graphs")
    records.write_map(work / "maps/house.png")
    corpora.save(work / "maps/bounds.json", {"house": [-5, 20, 20, -5]})
    corpora.save(work / "words.txt", "walk\ngo\n")
    return work


def build_in(folder, out, *options, up="", maps="maps"):
    paths = ["--maps", up + maps, "--graphs", f"{up}graphs", "--vocab", f"{up}words.txt"]
    return navpack("build", f"{up}R2R", out, "--image-size", 32, *paths, *options, cwd=folder)


def test_relative_paths_merge_from_any_working_directory(work, out, tmp_path):
    build_in(work, tmp_path / "whole")
    build_in(work, out, "--shard", "0/2")
    build_in(work / "graphs", out, "--shard", "1/2", up="../")
    navpack("merge", out, cwd="/")
    assert snapshot(out) == snapshot(tmp_path / "whole")


def test_a_changed_map_under_a_relative_path_is_noticed(work, out):
    build_in(work, out, "--shard", "0/1")
    records.write_map(work / "maps/house.png", width=33)
    assert f"{work}/maps/house.png has changed" in refusal("merge", out)
    build_in(work, out, "--shard", "0/1")
    navpack("merge", out)


def test_a_shard_is_reused_only_with_the_same_folder_of_maps(work, out, tmp_path):
    shutil.copytree(work / "maps", work / "others")
    records.write_map(work / "others/house.png", seed=1)
    first = build_in(work, out, "--shard", "0/1").stdout
    assert "already" not in first and "already" in build_in(work, out, "--shard", "0/1").stdout
    build_in(work, out, "--shard", "0/1", maps="others")
    navpack("merge", out)
    build_in(work, tmp_path / "whole", maps="others")
    assert snapshot(out) == snapshot(tmp_path / "whole")


@pytest.mark.parametrize("name", [b"scratch", b"caf\xe9"])
def test_the_working_directory_need_not_outlive_a_shard(work, out, name):
    scratch = work / os.fsdecode(name)
    scratch.mkdir()
    build_in(scratch, out, "--shard", "0/1", up=f"{work}/")
    scratch.rmdir()
    navpack("merge", out)


def test_copies_of_a_corpus_are_compared_when_each_is_the_working_directory(tmp_path, out):
    for index in range(2):
        copy = tmp_path / f"copy{index}"
        records.write(copy / "train.jsonl", [records.record(image="map.png")] * 2)
        records.write_map(copy / "map.png", seed=index)
        navpack(*records.arguments("train.jsonl", out, shard=f"{index}/2"), cwd=copy)
    assert "copy1/map.png differs from" in refusal("merge", out)


@pytest.mark.parametrize("index", [0, 1])
@pytest.mark.parametrize("release", ["0.1.0", None], ids=["other number", "same number"])
def test_a_shard_of_another_release_is_refused_as_that(work, out, index, release):
    for shard in ("0/2", "1/2"):
        build_in(work, out, "--shard", shard)
    file = out / f".navpack/shards/{index}-of-2/shard.json"
    shared = json.loads(file.read_text())["shared"]
    file.write_text(json.dumps({"shared": {"release": release or shared["release"]}}))
    assert f"shard {index}/2 must be run again: it comes from another release" in only_error(
        navpack("merge", out, status=1)
    )
    build_in(work, out, "--shard", f"{index}/2")
    navpack("merge", out)


@pytest.fixture(params=WEAKER)
def other_machine(request, tmp_path):
    """An environment in which one library compresses at another level."""
    source = records.write(tmp_path / "other.c", "#include <dlfcn.h>\n" + WEAKER[request.param])
    compile_library(source, tmp_path / "other.so")
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return os.environ | {"LD_PRELOAD": str(tmp_path / "other.so"), "ASAN_OPTIONS": options}


@pytest.mark.parametrize("store", ["png", "raw"])
def test_a_merge_names_shards_with_another_compressor(tmp_path, out, other_machine, store):
    source = records.write(tmp_path / "train.jsonl", [records.record(image="map.png")] * 4)
    shutil.copy(next((ROOT / "data_samples/configs/env_img").rglob("*.png")), tmp_path / "map.png")
    options = {"image_store": store, "fit": "native", "image_size": 200}
    navpack(*records.arguments(source, tmp_path / "here", **options))
    navpack(*records.arguments(source, tmp_path / "there", **options), env=other_machine)
    if store == "png" and snapshot(tmp_path / "here") == snapshot(tmp_path / "there"):
        pytest.skip("this library is linked statically")

    for index in range(4):
        command = records.arguments(source, out, shard=f"{index}/4", **options)
        navpack(*command, env=other_machine if index % 2 else None)
    warnings = navpack("merge", out).stderr
    assert (
        ("than shard 0/4: 1/4, 3/4." in warnings) == ("compressor" in warnings) == (store == "png")
    )
    navpack("verify", out)
