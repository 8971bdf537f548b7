"""Two real processes on the loopback interface, and the example that runs in one or two."""

import json
import os
import re
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from scores import scores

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


def test_metrics_sum_over_two_ranks(tmp_path):
    pack = tmp_path / "pack"
    navpack.build(ROOT / "data_samples", pack, image_size=64, read_limit=1)
    assert navpack.Pack(pack).splits["train"] % 2 == 1, "the last step must need a stand-in"
    torchrun(Path(__file__).with_name("scores.py"), pack, tmp_path)
    expected = scores(pack)
    assert 0 < expected[0] < 1
    for rank in range(2):
        assert json.loads((tmp_path / f"{rank}.json").read_text()) == pytest.approx(expected)


def test_the_example_scores_alike_on_one_rank_and_two(tmp_path, run_example):
    navpack.build(ROOT / "data_samples", tmp_path, image_size=64, path_width=2)
    # Both runs see the same global batches.
    arguments = [tmp_path, "--epochs=6", "--out", tmp_path / "p.json"]
    outputs = [
        run_example("torch/train.py", *arguments, "--batch-size=16"),
        torchrun(EXAMPLE, *arguments, "--batch-size=8").stdout,
    ]
    pattern = r"epoch \d+: dev F1 by patch ([\d.]+), by pixel ([\d.]+); stop distance"
    one, two = (re.findall(pattern, output) for output in outputs)
    assert len(one) == len(two) == 6
    assert 0 < float(one[-1][1]) < float(one[-1][0]) <= 1
    assert float(two[-1][0]) == pytest.approx(float(one[-1][0]), abs=0.1)
    stop_distance = re.search(r"The model on dev is ([\d.]+)", outputs[1])[1]
    scored = navpack.score(tmp_path, "dev", tmp_path / "p.json", radius=0.47)
    assert scored["nav_error"] == pytest.approx(float(stop_distance), abs=0.006)


def test_the_example_learns_to_stay(tmp_path, out, run_example):
    chance, ground = np.random.default_rng(0), np.zeros((32, 32, 3), np.uint8)
    starts = chance.uniform(2, 18, (200, 2))
    routes = {"Stay here.": [[0, 0]], "Walk down.": [[0, 0], [0, 12]]}
    records = [
        {"instruction": text, "path": start + route, "image": ground}
        for start in starts
        for text, route in routes.items()
    ]
    navpack.build({"train": records[20:], "dev": records[:20]}, out, image_size=32, connect=True)
    run_example("torch/train.py", out, "--patch-size=4", "--epochs=4", "--no-augment")
    scores = navpack.score(out, "dev", tmp_path / "predictions.json", radius=1, per_sample=True)
    errors = scores["per_sample"]["nav_error"]
    assert max(errors[0::2]) < 1 and np.mean(errors[1::2]) < 6


def test_the_example_learns_the_same_from_resident_maps(tmp_path, run_example):
    navpack.build(ROOT / "data_samples", tmp_path, image_size=64, path_width=2)
    streamed, resident = (
        run_example("torch/train.py", tmp_path, "--epochs=2", flag)
        for flag in ("--no-augment", "--resident-maps")
    )
    assert "epoch 2" in resident and resident == streamed


def test_the_example_predicts_for_a_new_instruction_from_its_saved_model(tmp_path, run_example):
    pack, model, source = tmp_path / "pack", tmp_path / "model.pt", ROOT / "data_samples"
    navpack.build(source, pack, image_size=64, path_width=2)
    run_example("torch/train.py", pack, "--epochs=1", "--save", model)
    image = source / "configs" / "env_img" / "simulator" / "1.png"
    arguments = [pack, model, image, "Now go to the barrel", "--start", 1, 2]
    *drawing, last = run_example("torch/predict.py", *arguments).splitlines()
    grid = [line.split() for line in drawing]
    assert [len(row) for row in grid] == [8] * 8
    # A patch is 0.64 m wide.
    assert grid[1][3] == "S"
    row, column = (int(float(number) / 0.64) for number in re.findall(r"[\d.]+", last))
    assert grid[row][column] in "GS"


def test_the_example_trains_on_crops_and_predicts_from_one(tmp_path, run_example):
    pack, model, source = tmp_path / "pack", tmp_path / "model.pt", ROOT / "data_samples"
    navpack.build(source, pack, path_width=2, fit="native")
    options = ["--epochs=1", "--crop=6", "--heading-up", "--image-size=72", "--save", model]
    assert "Standing still on dev is " in run_example("torch/train.py", pack, *options)
    image = source / "configs" / "env_img" / "simulator" / "1.png"
    arguments = [pack, model, image, "Now go to the barrel", "--start", 1, 2, "--heading", 90]
    *drawing, _ = run_example("torch/predict.py", *arguments).splitlines()
    assert len(drawing) == 9 and drawing[4].split()[4] == "S"
