#!/usr/bin/env python3
"""Train robomimic's own behaviour cloning, with navpack in place of its SequenceDataset.

    python -c 'import navpack; navpack.convert.from_robomimic("low_dim.hdf5", "PACK")'
    python examples/robomimic/train_bc.py PACK --mask train

It uses the pack's vector observations, and needs no simulator.
"""

import argparse
import statistics
from typing import Any

import torch
from robomimic.algo import algo_factory
from robomimic.config import config_factory
from robomimic.utils import obs_utils

import navpack
from navpack.torch import Loader


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pack")
    parser.add_argument("--obs", nargs="+", help="the observations to use (default: all vectors)")
    parser.add_argument("--mask", help="use only the demos with this tag")
    parser.add_argument("--rnn", action="store_true", help="BC-RNN, on windows of ten steps")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--batch-size", type=int, default=100)
    parser.add_argument("--device", default="cpu")
    return parser.parse_args()


def make_model(shapes: dict[str, list[int]], action_size: int, args: argparse.Namespace) -> Any:
    config = config_factory(algo_name="bc")
    with config.values_unlocked():
        config.observation.modalities.obs.low_dim = list(shapes)
        config.algo.rnn.enabled = args.rnn
    obs_utils.initialize_obs_utils_with_config(config)
    return algo_factory(
        algo_name=config.algo_name,
        config=config,
        obs_key_shapes=shapes,
        ac_dim=action_size,
        device=torch.device(args.device),
    )


def main() -> None:
    args = parse_arguments()
    torch.manual_seed(0)
    with navpack.Reader(args.pack, window=navpack.Window(), batch_size=1) as reader:
        first = next(iter(reader))
    keys = args.obs or [key for key, value in first["obs"].items() if value.ndim == 3]
    loader = Loader(
        args.pack,
        "train",
        window=navpack.Window(seq_length=10 if args.rnn else 1),
        fields=["actions", *(f"obs/{key}" for key in keys)],
        tags=args.mask,
        normalize=True,
        normalize_tags=args.mask,
        batch_size=args.batch_size,
        shuffle=True,
    )
    shapes = {key: list(first["obs"][key].shape[2:]) for key in keys}
    model = make_model(shapes, first["actions"].shape[-1], args)

    model.set_train()
    for epoch in range(1, args.epochs + 1):
        losses = []
        for batch in loader:
            inputs = model.process_batch_for_training(batch)
            inputs = model.postprocess_batch_for_training(inputs, obs_normalization_stats=None)
            losses.append(model.log_info(model.train_on_batch(inputs, epoch))["Loss"])
        model.on_epoch_end(epoch)
        print(f"epoch {epoch}: loss {statistics.mean(losses):.5f}")


if __name__ == "__main__":
    main()
