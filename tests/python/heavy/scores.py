"""Scores a fixed guess on a pack. Run by torchrun, each rank writes what it computed."""

import json
import sys
from pathlib import Path

import torch
import torch.distributed as dist

from navpack.metrics import PatchScores, PixelScores, StopDistance
from navpack.torch import Loader


def scores(pack, device=None):
    pixels, patches, stops = PixelScores(), PatchScores(), StopDistance()
    for batch in Loader(pack, batch_size=1, patch_size=8, augment="rotate", device=device):
        guess = batch["path_patches"].roll(1, 1).to(torch.bfloat16).requires_grad_()
        pixels.update(guess, batch)
        patches.update(guess, batch)
        stops.update(batch["start_position"], batch)
    return [value for metric in (pixels, patches, stops) for value in metric.compute().values()]


if __name__ == "__main__":
    dist.init_process_group("gloo")
    Path(sys.argv[2], f"{dist.get_rank()}.json").write_text(json.dumps(scores(sys.argv[1])))
    dist.destroy_process_group()
