"""Two real processes on the loopback interface, and the example that runs in one or two."""

import json
import os
import re
import socket
import sys
from pathlib import Path

import pytest

import navpack
from batches import indices, shuffled
from navpack.torch import Loader
from support.command import ROOT, execute
from support.workspace import Workspace

COUNTS = (1, 3, 65)
EXAMPLE = ROOT / "examples" / "torch" / "train.py"


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    return execute(sys.executable, "-m", "torch.distributed.run", *options, *arguments, env=env)


def by_rank(steps):
    return [[step[0::2], step[1::2]] for step in steps]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """For each count of samples, the pack and what two ranks recorded of it."""
    folder = tmp_path_factory.mktemp("ranks")
    packs = [folder / f"pack-{count}" for count in COUNTS]
    for count, pack in zip(COUNTS, packs, strict=True):
        workspace = Workspace(folder / f"workspace-{count}")
        workspace.add_instructions(1, [f"go {number}" for number in range(count)])
        workspace.add(2, split="dev")
        workspace.add(3, split="test")
        navpack.build(workspace.root, pack, image_size=64)
    torchrun(Path(__file__).with_name("ranks.py"), folder / "result.json", *packs)
    records = json.loads((folder / "result.json").read_text())
    return dict(zip(COUNTS, zip(packs, records, strict=True), strict=True))


@pytest.mark.parametrize("count", COUNTS)
def test_two_ranks_finish_with_each_sample_valid_once(runs, count):
    for epoch, steps in enumerate(runs[count][1]["epochs"]):
        assert steps == by_rank(shuffled(count, epoch, size=8))
        assert sorted(i for step in steps for share in step for i in share) == list(range(count))


def test_one_rank_resumes_two_at_twice_the_batch_size(runs):
    pack, record = runs[65]
    expected = shuffled(65, 2, size=8)
    assert record["begun"] == by_rank(expected[:3])
    assert record["states"][0] == record["states"][1]
    loader = Loader(pack, shuffle=True, batch_size=8)
    loader.load_state_dict(record["states"][0])
    assert indices(loader) == expected[3:]


def test_the_example_scores_alike_on_one_rank_and_two(tmp_path):
    navpack.build(ROOT / "data_samples", tmp_path, image_size=64, path_width=2)
    # Both runs see the same global batches.
    arguments = [EXAMPLE, tmp_path, "--epochs=12"]
    outputs = [
        execute(sys.executable, *arguments, "--batch-size=16").stdout,
        torchrun(*arguments, "--batch-size=8").stdout,
    ]
    pattern = r"epoch \d+: dev F1 by patch ([\d.]+), by pixel ([\d.]+)\n"
    one, two = (re.findall(pattern, output) for output in outputs)
    assert len(one) == len(two) == 12
    assert 0 < float(one[-1][1]) < float(one[-1][0]) <= 1
    assert float(two[-1][0]) == pytest.approx(float(one[-1][0]), abs=0.1)
