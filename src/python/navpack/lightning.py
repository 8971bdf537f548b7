"""A pack as a Lightning data module."""

import dataclasses
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from navpack._batch import Batch, map_values
from navpack._errors import check_keywords, needs_extra
from navpack._locate import Source, StorageOptions
from navpack._mix import Mix, opened
from navpack._options import KEYWORDS, Crop, keywords_for, name_list

with needs_extra("lightning"):
    import torch

    from navpack import _devices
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

    def __iter__(self) -> Iterator[Batch]:  # type: ignore[override]
        self.set_epoch(0)
        return super().__iter__()

    def _follow_trainer(self, count: int) -> None:
        pass


_TrainingLoader = Loader  # The first release's pickles use this name.


class DataModule(LightningDataModule):
    """Loaders for training, validation, testing and predicting. A checkpoint resumes mid-epoch.

    It takes the options of `navpack.torch.Loader`. Training is shuffled unless `shuffle=False`.
    The options that change which samples come, or alter them, apply to training only, as do
    `transform`, a mix's weights, and whatever is random in a crop.

    Args:
        train_split: The split to train on.
        val_split, test_split, predict_split: A split, or several for a loader each. Predicting
            takes the test split by default, or the validation split if that is empty.
        eval_transform: The `transform` of every loader but training's.
        storage_options: For a URL, the options of its fsspec file system, such as credentials.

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
        storage_options: StorageOptions = None,
        **options: Any,
    ) -> None:
        super().__init__()
        check_keywords("DataModule", options, [*KEYWORDS, "device", "transform", "storage_options"])
        self.pack = opened(pack, storage_options)
        self._splits: tuple[Any, ...] = train_split, val_split, test_split, predict_split
        self._options, self._eval_transform = options, eval_transform
        self._resumed: dict[str, Any] | None = None
        self.batch_size = self._given_batch_size()

    def _given_batch_size(self) -> int:
        first = self.pack._first if isinstance(self.pack, Mix) else self.pack
        size = self._options.get("batch_size")
        return int(first.options["batch_size"] if size is None else size)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        if len(self._splits) == 3:  # as the first release pickled it
            self._splits, self._eval_transform, self._resumed = (*self._splits, None), None, None
            vars(self).setdefault("batch_size", self._given_batch_size())

    def _with_ranks(self, options: Mapping[str, Any]) -> dict[str, Any]:
        shard = {}
        if self.trainer is not None:
            # A strategy that splits the model has several processes for each shard of the data.
            given = self.trainer.distributed_sampler_kwargs or {}
            shard["rank"] = given.get("rank", self.trainer.global_rank)
            shard["world_size"] = given.get("num_replicas", self.trainer.world_size)
        return {**shard, **options, "batch_size": self.batch_size}

    def held_out(self, split: str) -> Source:
        """What is evaluated for a split. Give this to `navpack.metrics.RouteScores`.

        For a mix, it is an unweighted mix of each of the packs that have the split, once.
        """
        if not isinstance(self.pack, Mix):
            return self.pack
        packs = {pack.id: pack for pack, _ in self.pack.parts}.values()
        return Mix([pack for pack in packs if pack is self.pack._first or split in pack.splits])

    def _evaluation_loaders(self, splits: Splits) -> Loader | list[Loader]:
        options = {name: v for name, v in self._options.items() if name not in _TRAINING_ONLY}
        if isinstance(crop := options.get("crop"), Crop):
            options["crop"] = dataclasses.replace(crop, center="start", shift=0, spin=0)
        options = self._with_ranks(options) | {"transform": self._eval_transform}
        loaders = [Loader(self.held_out(name), name, **options) for name in name_list(splits) or ()]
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

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        """As Lightning's own, but on MPS the float64 tensors stay on the CPU."""
        transfer = super().transfer_batch_to_device
        if _devices.can_hold(device, torch.float64) or not isinstance(batch, dict):
            return transfer(batch, device, dataloader_idx)

        def move(value: Any) -> Any:
            fits = _devices.can_hold(device, getattr(value, "dtype", None))
            return transfer(value, device, dataloader_idx) if fits else value

        return map_values(batch, move)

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
