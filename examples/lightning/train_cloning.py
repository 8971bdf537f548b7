#!/usr/bin/env python3
"""Clone the drone's controller from DRIF steps, and validate on each type of segment.

    navpack build data_samples PACK --steps
    python examples/lightning/train_cloning.py PACK --types straight curved

A type is a tag. With --steps, a DRIF segment is tagged by the shape of its path.
"""

import argparse
from typing import Any

import lightning.pytorch as lightning
import torch
from torch import Tensor, nn

import navpack
from navpack.torch import Loader

Batch = dict[str, Any]

FIELDS = ["token_ids", "obs/state", "ref_actions"]
WIDTH = 64


class Demonstrations(lightning.LightningDataModule):
    """Whole episodes, padded. Training mixes the types; each has its own validation loader."""

    def __init__(self, pack: str, types: list[str], batch_size: int) -> None:
        super().__init__()
        self.pack, self.types, self.batch_size = pack, types, batch_size

    def loader(self, split: str, tags: list[str]) -> Loader:
        loader = Loader(
            self.pack,
            split,
            tags=tags,
            fields=FIELDS,
            normalize=True,
            normalize_tags=self.types,
            batch_size=self.batch_size,
            shuffle=split == "train",
        )
        if len(loader) == 0:
            raise SystemExit(f"{self.pack}: no sample of {split} is tagged {' or '.join(tags)}")
        return loader

    def train_dataloader(self) -> Loader:
        return self.loader("train", self.types)

    def val_dataloader(self) -> list[Loader]:
        return [self.loader("dev", [name]) for name in self.types]


class Cloner(lightning.LightningModule):
    """Gives each step's action from the instruction and the states so far."""

    def __init__(self, pack: navpack.Pack, types: list[str]) -> None:
        super().__init__()
        stats = pack.stats(fields=["obs/state", "ref_actions"])
        self.types = types
        self.words = nn.EmbeddingBag(pack.token_count, WIDTH, padding_idx=pack.padding_id)
        self.memory = nn.GRU(stats["obs/state"]["mean"].size, WIDTH, batch_first=True)
        self.head = nn.Linear(WIDTH, stats["ref_actions"]["mean"].size)

    def measure(self, batch: Batch, name: str) -> Tensor | None:
        """The squared error over real steps, or None if the batch has none."""
        states, wanted = batch["obs"]["state"].float(), batch["ref_actions"].float()
        real = torch.arange(states.shape[1], device=self.device) < batch["step_length"][:, None]
        if not real.any():
            return None
        hidden, _ = self.memory(states, self.words(batch["token_ids"])[None])
        loss = nn.functional.mse_loss(self.head(hidden)[real], wanted[real])
        steps = int(real.sum())
        self.log(
            name, loss, on_step=False, on_epoch=True, batch_size=steps, add_dataloader_idx=False
        )
        return loss

    def training_step(self, batch: Batch) -> Tensor | None:
        return self.measure(batch, "loss")

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        self.measure(batch, f"dev/{self.types[dataloader_idx]}")

    def on_train_epoch_end(self) -> None:
        figures = sorted(self.trainer.callback_metrics.items(), key=lambda pair: pair[0] != "loss")
        print(f"epoch {self.current_epoch + 1}:", ", ".join(f"{n} {v:.5f}" for n, v in figures))

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=3e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pack")
    parser.add_argument("--types", nargs="+", default=["straight", "curved"], metavar="TAG")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--accelerator", default="cpu")
    args = parser.parse_args()

    torch.manual_seed(0)
    types = sorted(set(args.types))
    trainer = lightning.Trainer(
        max_epochs=args.epochs,
        accelerator=args.accelerator,
        devices=1,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    data = Demonstrations(args.pack, types, args.batch_size)
    try:
        trainer.fit(Cloner(navpack.Pack(args.pack), types), datamodule=data)
    except navpack.Error as error:
        raise SystemExit(f"train_cloning.py: {error}") from None


if __name__ == "__main__":
    main()
