"""The agent of examples/graph, and nodes through PyTorch's front ends."""

import json
import re
import sys

import make_routes
import torch

import navpack
from navpack.torch import Dataset, Loader, collate
from support.command import ROOT, execute


def test_the_agent_learns_to_follow_its_instructions(tmp_path, out):
    make_routes.make_r2r(tmp_path / "c", nodes=36, routes=250, scans=2)
    navpack.build(tmp_path / "c", out, tokenizer="words")
    script, submission = ROOT / "examples/graph/train_agent.py", tmp_path / "p.json"
    text = execute(sys.executable, script, out, "--epochs=10", "--out", submission).stdout
    agent, chance = map(float, re.findall(r" ndtw ([\d.]+)", text))
    assert agent > chance + 0.15
    assert len(json.loads(submission.read_text())) == 750


def test_collate_pads_nodes_as_the_loader_does(tmp_path, out):
    make_routes.make_r2r(tmp_path / "c", nodes=16, routes=8, scans=1)
    navpack.build(tmp_path / "c", out)
    dataset, fields = (
        Dataset(out, fields=["path_nodes", "path_world"]),
        ["path_nodes", "path_world"],
    )
    (expected,) = Loader(out, fields=fields)
    found = collate([dataset[i] for i in range(len(dataset))])
    assert (expected["path_nodes"] == -1).any()
    assert all(torch.equal(found[name], expected[name]) for name in fields)
