"""Run by torchrun: reads each pack in step with the other ranks, and records what all of them got.

usage: ranks.py RESULT PACK...
"""

import json
import sys
from itertools import islice
from pathlib import Path

import torch.distributed as dist

from navpack.torch import Loader


def gathered(value):
    """Hangs or fails unless every rank calls it equally often."""
    values = [None] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values


def steps(batches):
    return [gathered(batch["index"][batch["valid"]].tolist()) for batch in batches]


def record(pack):
    loader = Loader(pack, shuffle=True, batch_size=4)
    epochs = [steps(loader), steps(loader)]
    begun = steps(islice(loader, 3))
    return {"epochs": epochs, "begun": begun, "states": gathered(loader.state_dict())}


if __name__ == "__main__":
    dist.init_process_group("gloo")
    records = [record(pack) for pack in sys.argv[2:]]
    if dist.get_rank() == 0:
        Path(sys.argv[1]).write_text(json.dumps(records))
    dist.destroy_process_group()
