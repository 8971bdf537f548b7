#!/usr/bin/env python3
"""Minimise an imitation loss in an RLlib model, with navpack in place of its JsonReader.

    python -c 'import navpack; navpack.convert.from_rllib("cartpole/*.json", "PACK")'
    python examples/rllib/train_imitation.py PACK

The pack's `obs` is a vector, and its `actions` are whole numbers or vectors. An RLlib algorithm
would pass its policy losses to `custom_loss`; this script passes zero, and so starts neither Ray
nor an environment.
"""

import argparse
import statistics
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from ray.rllib.models.torch.fcnet import FullyConnectedNetwork
from ray.rllib.models.torch.torch_action_dist import TorchCategorical, TorchDiagGaussian

import navpack
from navpack.rllib import InputReader


class ImitatingModel(FullyConnectedNetwork):
    """Adds the negative log-likelihood of demonstrated actions to each policy loss."""

    def __init__(self, pack: str, batch_size: int) -> None:
        reader = InputReader(pack, fields=["obs", "actions"], batch_size=batch_size, normalize=True)
        stats = navpack.Pack(pack).stats(fields=["obs", "actions"])
        actions = stats["actions"]["max"]
        discrete = actions.ndim == 0
        super().__init__(
            obs_space=Box(-np.inf, np.inf, stats["obs"]["max"].shape),
            action_space=Box(-np.inf, np.inf, actions.shape),
            num_outputs=int(actions) + 1 if discrete else 2 * actions.size,
            model_config={"fcnet_hiddens": [64, 64], "fcnet_activation": "tanh"},
            name="imitating",
        )
        self.reader = reader
        self.distribution: Any = TorchCategorical if discrete else TorchDiagGaussian

    def custom_loss(self, policy_loss: Any, loss_inputs: Any) -> Any:
        batch: Any = self.reader.next()
        outputs, _ = self({"obs": torch.from_numpy(batch["obs"]).float()})
        likelihood = self.distribution(outputs, self).logp(torch.from_numpy(batch["actions"]))
        return [loss - likelihood.mean() for loss in policy_loss]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pack")
    parser.add_argument("--rounds", type=int, default=10, help="of 50 batches each")
    parser.add_argument("--batch-size", type=int, default=64)
    args = parser.parse_args()

    torch.manual_seed(0)
    model = ImitatingModel(args.pack, args.batch_size)
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for number in range(1, args.rounds + 1):
        losses = []
        for _ in range(50):
            (loss,) = model.custom_loss([torch.zeros(())], {})
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        print(f"round {number}: loss {statistics.mean(losses):.5f}")


if __name__ == "__main__":
    main()
