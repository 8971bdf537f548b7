"""The agent of examples/graph, and nodes through PyTorch's front ends."""

import json
import re

import make_routes
import torch

import navpack
from navpack.torch import Dataset, Loader, collate


def test_the_agent_needs_both_its_words_and_its_features(tmp_path, out, run_example):
    make_routes.make_landmarks(tmp_path / "c", nodes=25, routes=1000, scans=10)
    navpack.build(tmp_path / "c", out, tokenizer="words", no_maps=True)
    table = navpack.convert.features(tmp_path / "c/features.tsv", tmp_path / "table")
    submission = tmp_path / "p.json"

    def success(*options):
        arguments = [out, "--features", table.path, "--epochs=10", "--out", submission, *options]
        text = run_example("graph/train_agent.py", *arguments)
        return float(re.search(r"agent: .* success_rate ([\d.]+)", text)[1])

    assert success() > 0.3 + max(success("--shuffle-words"), success("--blank-features"))
    assert len(json.loads(submission.read_text())) == 200


def test_the_agent_runs_on_streets_without_features(tmp_path, out, run_example):
    make_routes.make_touchdown(tmp_path / "c", nodes=300, routes=10)
    navpack.build(tmp_path / "c", out, no_maps=True)
    arguments = [out, "--split=dev", "--epochs=2", "--out", tmp_path / "p.json"]
    assert "standing still: samples 10" in run_example("graph/train_agent.py", *arguments)


def test_collate_pads_nodes_and_features_as_the_loader_does(tmp_path, out):
    make_routes.make_landmarks(tmp_path / "c", nodes=16, routes=8, scans=1)
    navpack.build(tmp_path / "c", out)
    table = navpack.convert.features(tmp_path / "c/features.tsv", tmp_path / "table")
    fields = ["path_nodes", "path_world", "start_view"]
    dataset = Dataset(out, fields=fields, features={"path_nodes": table})
    (expected,) = Loader(out, fields=fields, features={"path_nodes": table})
    found = collate([dataset[i] for i in range(len(dataset))])
    assert (expected["path_nodes"] == -1).any()
    assert all(torch.equal(found[name], expected[name]) for name in fields)
    assert torch.equal(found["features"]["path_nodes"], expected["features"]["path_nodes"])
