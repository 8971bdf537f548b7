import os
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

from support import model
from support.command import build, build_arguments, dump, navpack, snapshot
from support.packs import Pack
from support.workspace import noise, varied_workspace


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compat": True},
        {"max_len": 4, "path_width": 3, "channels": 1},
        {"compat": True, "max_len": 4, "scale": 13.6175, "channels": 4},
    ],
    ids=str,
)
def test_every_value_equals_the_models(corpus, out, options):
    model.assert_matches(build(corpus, out, **options), corpus, **options)


def test_the_defaults_are_the_references(tmp_path, out):
    corpus = varied_workspace(tmp_path / "workspace", environments=3, size=512)
    corpus.add_instructions(9, ["word " * 70])
    navpack("build", corpus.root, out)
    pack = Pack(out)
    model.assert_matches(pack, corpus, scale=100, max_len=65, path_width=8, channels=3)
    assert pack.options["batch_size"] == 32


@pytest.mark.parametrize(("embedder", "width"), [("glove", 3), ("bert-base-uncased", 9)])
def test_bert_pads_to_max_len(workspace, out, embedder, width):
    workspace.add_instructions(1, ["a", "a b c"])
    (file,) = build(workspace, out, embedder=embedder, max_len=9).batch_files("train")
    assert load_file(file)["token_ids"].shape == (2, width)


def test_a_large_split_fills_several_files_with_whole_batches(workspace, out):
    workspace.add_instructions(1, [f"go {i}" for i in range(4200)])
    pack = build(workspace, out, batch_size=100, path_width=1)
    files = pack.batch_files("train")
    assert [file.name for file in files] == ["train-00000.safetensors", "train-00001.safetensors"]
    assert [len(load_file(file)["length"]) for file in files] == [4000, 200]
    assert [line["instruction"] for line in dump(out)] == [f"go {i}" for i in range(4200)]


def test_a_map_is_stored_once(workspace, out):
    for env in range(6):
        workspace.add(env, pixels=noise(env % 2, 64, 64, 3))
    pack = build(workspace, out, threads=4)
    assert len(pack.map_files()) == pack.manifest["maps"]["count"] == 2
    model.assert_matches(pack, workspace)


@pytest.mark.parametrize("options", [{}, {"compat": True, "image_store": "png"}], ids=str)
@pytest.mark.threaded
def test_threads_do_not_change_the_bytes(tmp_path, options):
    corpus = varied_workspace(tmp_path / "workspace", environments=60, size=32)
    corpus.annotate("train", 900, 3, 901, 3)
    one, eight = (build(corpus, tmp_path / str(n), threads=n, **options) for n in (1, 8))
    assert snapshot(one.folder) == snapshot(eight.folder)


def test_location_and_locale_do_not_change_the_bytes(corpus, out, tmp_path):
    corpus.annotate("train", 900, 901)
    corpus.put_rollout(901, [], encoded=b"garbage")
    corpus.put_map(901)
    build(corpus, out, skip_bad=True)
    shutil.copytree(corpus.root, tmp_path / "moved")
    corpus.root = "moved/"
    environment = {**os.environ, "LC_ALL": "tr_TR.UTF-8", "TZ": "Asia/Tokyo"}
    navpack(*build_arguments(corpus, "other", skip_bad=True), cwd=tmp_path, env=environment)
    assert snapshot(tmp_path / "other") == snapshot(out)


@pytest.mark.threaded
def test_maps_that_are_flushed_while_the_build_runs_are_all_kept(tmp_path, out):
    corpus = varied_workspace(tmp_path / "workspace", environments=24, size=512)
    pack = build(corpus, out, threads=4, channels=4)
    assert sum(file.stat().st_size for file in pack.map_files()) > 16 * 2**20
    images = [sample["image"] for sample in model.samples(corpus, "train")]
    np.testing.assert_array_equal([one[..., :3] for one in pack.column("image")], images)
