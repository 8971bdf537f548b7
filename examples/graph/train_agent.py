#!/usr/bin/env python3
"""Train an agent that reads an instruction and walks a graph, write its submission, and score it.

    navpack build R2R PACK --tokenizer words
    python examples/graph/train_agent.py PACK --split val_unseen --out predictions.json

Without --features it sees only the text, and how each move would turn, climb and lead on. That
works on Touchdown as on R2R. With --features it also sees, for each move, the view that shows it:

    python examples/graph/train_agent.py PACK --features TABLE

It first learns by following the reference (teacher forcing). In the second half of its epochs it
samples its own moves, and learns the move toward the goal from wherever it is (student forcing).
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
GEOMETRY, STOP = 10, 0


class World:
    """The graph as tensors. A node's first choice is to stop, and the rest are its neighbours."""

    def __init__(self, graph: navpack.Graph, table: navpack.Features | None, blank: bool) -> None:
        self.graph, self.blank = graph, blank
        self.panoramas = table.on(graph) if table else None
        self.view_width = table.shape[-1] if table else 0
        nodes = torch.arange(len(graph))
        if table:
            candidates = graph.candidates(nodes)
            moves, self.views = torch.from_numpy(candidates["nodes"]), candidates["views"]
        else:
            rows = [torch.from_numpy(graph.neighbors(node)) for node in range(len(graph))]
            moves = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        self.choices = torch.cat([nodes[:, None], moves], 1)
        self.degrees = (self.choices >= 0).sum(1) - 1
        self.points = torch.from_numpy(graph.points).float()
        self.heights = torch.from_numpy(graph.positions[:, 2]).float()

    def look(self, nodes: Tensor) -> Tensor:
        """The features of the view that shows each choice, and zeros for stopping."""
        seen = torch.zeros(len(nodes), self.choices.shape[1], self.view_width)
        if self.panoramas is not None and not self.blank:
            rows = np.arange(len(nodes))[:, None]
            seen[:, 1:] = torch.from_numpy(self.panoramas[nodes][rows, self.views[nodes.numpy()]])
        return seen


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
        """What the agents know of each choice."""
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
        return torch.cat([torch.stack(columns, -1), world.look(here[:, 0])], -1)

    def move(self, action: Tensor) -> None:
        self.stopped = self.stopped | (action == STOP)
        action = action.masked_fill(self.stopped, STOP)[:, None]
        self.heading = self._offsets()[0].gather(1, action)[:, 0].where(~self.stopped, self.heading)
        self.trail = torch.cat([self.trail, self.choices.gather(1, action)], 1)


class Agent(nn.Module):
    def __init__(self, token_count: int, view_width: int, width: int = 96) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(token_count, width), nn.Dropout(0.3))
        self.read = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        seen = GEOMETRY + view_width
        self.see = nn.Sequential(nn.Linear(seen, width), nn.ReLU(), nn.Linear(width, width))
        self.remember = nn.GRUCell(2 * width, width)
        self.query = nn.Linear(width, width)
        self.wish = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Dropout(0.3))

    def forward(
        self, world: World, batch: Batch, most_moves: int, as_student: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Walks a batch. Returns the loss, which is 0 outside training, and the walks."""
        lengths = batch["length"].clamp(min=1)
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embed(batch["token_ids"]), lengths, batch_first=True, enforce_sorted=False
        )
        words, _ = nn.utils.rnn.pad_packed_sequence(self.read(packed)[0], batch_first=True)
        padding = torch.arange(words.shape[1]) >= lengths[:, None]
        reference = functional.pad(batch["path_nodes"], (0, 1), value=-1)
        goals = reference.gather(1, (reference >= 0).sum(1, keepdim=True) - 1)[:, 0]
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
                here = walkers.trail[:, -1]
                if as_student:
                    wanted = torch.from_numpy(world.graph.next_node(here, goals))
                else:
                    wanted = reference[:, step].where(reference[:, step] >= 0, here)
                best = (walkers.choices == wanted[:, None]).byte().argmax(1)
                losses = functional.cross_entropy(logits, best, reduction="none")
                loss = loss + (losses * ~walkers.stopped).mean()
                action = torch.multinomial(logits.softmax(1), 1)[:, 0] if as_student else best
            taken = options[rows, action]
            walkers.move(action)
        return loss, walkers.trail


def with_other_words(batch: Batch) -> Batch:
    """The control: each sample gets the instruction of another."""
    order = torch.randperm(len(batch["length"]))
    return batch | {"token_ids": batch["token_ids"][order], "length": batch["length"][order]}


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
    parser.add_argument("--features", type=navpack.Features, help="a table of (36, D) panoramas")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shuffle-words", action="store_true", help="a control")
    parser.add_argument("--blank-features", action="store_true", help="a control")
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    pack, world = args.pack, World(args.pack.graph, args.features, args.blank_features)
    agent = Agent(pack.token_count, world.view_width)
    prepare = with_other_words if args.shuffle_words else lambda batch: batch
    held_out = Loader(pack, args.split, fields=FIELDS, batch_size=128)
    train = Loader(pack, "train", fields=FIELDS, batch_size=64, shuffle=True, seed=args.seed)
    most_moves = max(pack.table("train")["path_length"]) - 1
    optimizer = torch.optim.AdamW(agent.parameters(), 2e-3)
    for epoch in range(args.epochs):
        total = 0.0
        for batch in train:
            loss, _ = agent(world, prepare(batch), most_moves, 2 * epoch >= args.epochs)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 5)
            optimizer.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(train):.3f}", flush=True)

    agent.eval()
    submission, standing = [], []
    with torch.no_grad():
        for batch in held_out:
            submission += entries(pack, batch, agent(world, prepare(batch), most_moves)[1])
            standing += entries(pack, batch, batch["path_nodes"][:, :1])
    args.out.write_text(json.dumps(submission))
    for name, predictions in ("agent", args.out), ("standing still", standing):
        scores = navpack.score(pack, args.split, predictions)
        print(f"{name}:", ", ".join(f"{metric} {value:.4g}" for metric, value in scores.items()))


if __name__ == "__main__":
    main()
