"""A pack as a Lightning data module."""

import dataclasses
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from navpack._batch import Batch
from navpack._errors import check_keywords, needs_extra
from navpack._mix import Mix, Source, opened
from navpack._options import KEYWORDS, Crop, keywords_for, name_list

with needs_extra("lightning"):
    from navpack.torch import Loader

    # Lightning comes under two names, and a trainer of one refuses a data module of the other.
    if not TYPE_CHECKING and "pytorch_lightning" in sys.modules and "lightning" not in sys.modules:
        from pytorch_lightning import LightningDataModule
    else:
        from lightning.pytorch import LightningDataModule

__all__ = ["DataModule"]

_TRAINING_ONLY = keywords_for("training") | {"transform"}

Splits = str | Sequence[str]


class _RepeatingLoader(Loader):
    """Gives the same batches in every epoch."""

    def __iter__(self) -> Iterator[Batch]:
        self.set_epoch(0)
        return super().__iter__()

    def _follow_trainer(self, epoch: int) -> None:
        pass


class DataModule(LightningDataModule):
    """Loaders for training, validation, testing and predicting. A checkpoint resumes mid-epoch.

    It takes the options of `navpack.torch.Loader`. Training is shuffled unless `shuffle=False`.
    The options that change which samples come, or alter them, apply to training only, as do
    `transform`, a mix's weights, and whatever is random in a crop.

    Args:
        val_split, test_split, predict_split: A split, or several for a loader each. Predicting
            takes the test split by default, or the validation split if that is empty.
        eval_transform: The `transform` of every loader but training's.

    Attributes:
        pack: The `navpack.Pack` or `navpack.Mix`, for its vocabulary and sizes.
        batch_size: For each rank. Lightning's Tuner may change it.
    """

    def __init__(
        self,
        pack: Source,
        *,
        train_split: str = "train",
        val_split: Splits = "dev",
        test_split: Splits = "test",
        predict_split: Splits | None = None,
        eval_transform: Callable[[Batch], Batch] | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        check_keywords("DataModule", options, [*KEYWORDS, "device", "transform"])
        self.pack = opened(pack)
        first = self.pack._first if isinstance(self.pack, Mix) else self.pack
        size = options.get("batch_size")
        self.batch_size: int = first.options["batch_size"] if size is None else size
        self._splits = train_split, val_split, test_split, predict_split
        self._options, self._eval_transform = options, eval_transform
        self._resumed: dict[str, Any] | None = None

    def _with_ranks(self, options: Mapping[str, Any]) -> dict[str, Any]:
        share = {}
        if self.trainer is not None:
            # A strategy that splits the model has several processes for each share of the data.
            given = self.trainer.distributed_sampler_kwargs or {}
            share["rank"] = given.get("rank", self.trainer.global_rank)
            share["world_size"] = given.get("num_replicas", self.trainer.world_size)
        return {**share, **options, "batch_size": self.batch_size}

    def _held_out(self, split: str) -> Source:
        """Each of a mix's packs that has the split, once."""
        if not isinstance(self.pack, Mix):
            return self.pack
        packs = {pack.id: pack for pack, _ in self.pack.parts}.values()
        return Mix([pack for pack in packs if pack is self.pack._first or split in pack.splits])

    def _evaluation_loaders(self, splits: Splits) -> Loader | list[Loader]:
        options = {name: v for name, v in self._options.items() if name not in _TRAINING_ONLY}
        if isinstance(crop := options.get("crop"), Crop):
            options["crop"] = dataclasses.replace(crop, center="start", shift=0, spin=0)
        options = self._with_ranks(options) | {"transform": self._eval_transform}
        loaders = [
            Loader(self._held_out(name), name, **options) for name in name_list(splits) or ()
        ]
        if isinstance(splits, str):
            return loaders[0] if len(loaders[0]) else []
        return loaders

    def train_dataloader(self) -> Loader:
        options = self._with_ranks({"shuffle": True} | self._options)
        if getattr(self.trainer, "overfit_batches", 0):
            options["shuffle"] = False
            return _RepeatingLoader(self.pack, self._splits[0], **options)
        loader = Loader(self.pack, self._splits[0], **options)
        if self._resumed:
            loader.load_state_dict(self._resumed)
            self._resumed = None
        return loader

    def val_dataloader(self) -> Loader | list[Loader]:
        loaders = self._evaluation_loaders(self._splits[1])
        others = [name for name, size in self.pack.splits.items() if size and "val" in name]
        if loaders == [] and others:
            warnings.warn(f"there is nothing to validate on; give val_split={others}", stacklevel=2)
        return loaders

    def test_dataloader(self) -> Loader | list[Loader]:
        return self._evaluation_loaders(self._splits[2])

    def predict_dataloader(self) -> Loader | list[Loader]:
        if self._splits[3] is not None:
            return self._evaluation_loaders(self._splits[3])
        return self.test_dataloader() or self.val_dataloader()

    # Lightning keeps the loader's state too, but never restores it to a loader that was made early,
    # as it is for `estimated_stepping_batches`.

    def state_dict(self) -> dict[str, Any]:
        loader = self.trainer.train_dataloader if self.trainer else None
        return loader.state_dict() if isinstance(loader, Loader) else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        fitting = self.trainer is None or self.trainer.state.fn == "fit"
        self._resumed = state_dict if fitting else None

    def __repr__(self) -> str:
        return f"<navpack.lightning.DataModule over {self.pack!r}>"
