#!/usr/bin/env python3
"""Train an agent that reads an instruction and walks a graph, write its submission, and score it.

    navpack build R2R PACK --tokenizer words
    python examples/graph/train_agent.py PACK --split val_unseen --out predictions.json

It sees no pictures: only the text, and how each move would turn, climb and lead on. To give it a
panorama's features, index your table of them by node. It works on Touchdown as on R2R.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import navpack
from navpack.torch import Loader

Batch = dict[str, Any]

FIELDS = ["id", "token_ids", "length", "path_nodes", "start_heading", "transform"]
FEATURES, STOP = 10, 0


class World:
    """The graph as tensors. A node's first choice is to stop, and the rest are its neighbours."""

    def __init__(self, graph: navpack.Graph) -> None:
        rows = [torch.tensor([node, *graph.neighbors(node)]) for node in range(len(graph))]
        self.choices = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        self.degrees = (self.choices >= 0).sum(1) - 1
        self.points = torch.from_numpy(graph.points).float()
        self.heights = torch.from_numpy(graph.positions[:, 2]).float()


class Walkers:
    """A batch of agents, each at its start."""

    def __init__(self, world: World, batch: Batch) -> None:
        self.world = world
        self.trail: torch.Tensor = batch["path_nodes"][:, :1]
        self.stopped = torch.zeros(len(self.trail), dtype=torch.bool)
        angle = batch["start_heading"].nan_to_num()
        ahead = torch.stack([angle.cos(), angle.sin()], 1)
        facing = navpack.to_world(batch, ahead) - navpack.to_world(batch, 0 * ahead)
        self.heading = torch.from_numpy(np.arctan2(facing[:, 1], facing[:, 0])).float()

    @property
    def choices(self) -> Tensor:
        return self.world.choices[self.trail[:, -1]]

    def _offsets(self) -> tuple[Tensor, Tensor]:
        """Each choice's direction and length."""
        offset = self.world.points[self.choices] - self.world.points[self.trail[:, -1:]]
        return torch.atan2(offset[..., 1], offset[..., 0]), offset.norm(dim=-1)

    def features(self) -> Tensor:
        world, choices, here = self.world, self.choices, self.trail[:, -1:]
        direction, length = self._offsets()
        turn, moves = direction - self.heading[:, None], (choices != here).float()
        columns = [
            1 - moves,
            *(moves * wave(n * turn) for n in (1, 2) for wave in (torch.cos, torch.sin)),
            length.log1p(),
            world.heights[choices] - world.heights[here],
            world.degrees[choices].log1p(),
            (choices[..., None] == self.trail[:, None]).any(-1).float(),
            torch.full_like(moves, self.trail.shape[1]).log(),
        ]
        return torch.stack(columns, -1)

    def move(self, action: Tensor) -> None:
        self.stopped = self.stopped | (action == STOP)
        action = action.masked_fill(self.stopped, STOP)[:, None]
        self.heading = self._offsets()[0].gather(1, action)[:, 0].where(~self.stopped, self.heading)
        self.trail = torch.cat([self.trail, self.choices.gather(1, action)], 1)


class Agent(nn.Module):
    def __init__(self, token_count: int, width: int = 96) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(token_count, width), nn.Dropout(0.3))
        self.read = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.see = nn.Sequential(nn.Linear(FEATURES, width), nn.ReLU(), nn.Linear(width, width))
        self.remember = nn.GRUCell(2 * width, width)
        self.query = nn.Linear(width, width)
        self.wish = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Dropout(0.3))

    def forward(self, world: World, batch: Batch, most_moves: int) -> tuple[Tensor, Tensor]:
        """The loss of following the reference, in training; else the walks of its own choice."""
        lengths = batch["length"].clamp(min=1)
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embed(batch["token_ids"]), lengths, batch_first=True, enforce_sorted=False
        )
        words, _ = nn.utils.rnn.pad_packed_sequence(self.read(packed)[0], batch_first=True)
        padding = torch.arange(words.shape[1]) >= lengths[:, None]
        reference = functional.pad(batch["path_nodes"], (0, 1), value=-1)
        walkers, rows, loss = Walkers(world, batch), torch.arange(len(words)), torch.zeros(())
        state = taken = heard = words[:, 0]
        for step in range(1, reference.shape[1] if self.training else most_moves + 1):
            state = self.remember(torch.cat([taken, heard], 1), state)
            attention = (words @ self.query(state)[..., None])[..., 0].masked_fill(padding, -1e9)
            heard = (attention.softmax(1)[:, None] @ words)[:, 0]
            options = self.see(walkers.features())
            logits = (options @ self.wish(torch.cat([state, heard], 1))[..., None])[..., 0]
            logits = logits.masked_fill(walkers.choices < 0, -1e9)
            action = logits.argmax(1)
            if self.training:
                wanted = reference[:, step].where(reference[:, step] >= 0, walkers.trail[:, -1])
                action = (walkers.choices == wanted[:, None]).byte().argmax(1)
                losses = functional.cross_entropy(logits, action, reduction="none")
                loss = loss + (losses * ~walkers.stopped).mean()
            taken = options[rows, action]
            walkers.move(action)
        return loss, walkers.trail


def walk_at_random(world: World, batch: Batch, moves: int) -> Tensor:
    """It goes back on its trail only from a dead end."""
    walkers = Walkers(world, batch)
    for _ in range(moves):
        choices = walkers.choices
        visited = (choices[..., None] == walkers.trail[:, None]).any(-1)
        weights = (choices >= 0) * torch.where(visited, 1e-6, 1.0)
        weights[:, STOP] = 1e-12
        walkers.move(torch.multinomial(weights, 1)[:, 0])
    return walkers.trail


def entries(pack: navpack.Pack, batch: Batch, trails: Tensor) -> list[dict[str, Any]]:
    """In R2R's submission format. A repeated node is no move."""
    return [
        {"instr_id": name, "trajectory": [[pack.nodes[node], 0, 0] for node in trail]}
        for name, trail in zip(batch["id"], trails.tolist(), strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pack", type=navpack.Pack)
    parser.add_argument("--split", default="val_unseen", help="to score (default: val_unseen)")
    parser.add_argument("--out", type=Path, default="predictions.json", help="the submission")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    pack, world, agent = args.pack, World(args.pack.graph), Agent(args.pack.token_count)
    held_out = Loader(pack, args.split, fields=FIELDS, batch_size=128)
    train = Loader(pack, "train", fields=FIELDS, batch_size=64, shuffle=True, seed=args.seed)
    moves = torch.cat([(batch["path_nodes"] >= 0).sum(1) - 1 for batch in train])
    most_moves, usual_moves = int(moves.max()), int(moves.median())
    optimizer = torch.optim.AdamW(agent.parameters(), 2e-3)
    for epoch in range(args.epochs):
        total = 0.0
        for batch in train:
            loss, _ = agent(world, batch, most_moves)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 5)
            optimizer.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(train):.3f}", flush=True)

    agent.eval()
    submission, baseline = [], []
    with torch.no_grad():
        for batch in held_out:
            submission += entries(pack, batch, agent(world, batch, most_moves)[1])
            baseline += entries(pack, batch, walk_at_random(world, batch, usual_moves))
    args.out.write_text(json.dumps(submission))
    for name, predictions in ("agent", args.out), ("random walk", baseline):
        scores = navpack.score(pack, args.split, predictions)
        print(f"{name}:", ", ".join(f"{metric} {value:.4g}" for metric, value in scores.items()))


if __name__ == "__main__":
    main()
