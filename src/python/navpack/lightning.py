"""A pack as a Lightning data module."""

import dataclasses
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from navpack._batch import Batch
from navpack._build import StrPath
from navpack._errors import check_keywords, needs_extra
from navpack._options import KEYWORDS, Crop, keywords_for
from navpack._pack import Pack

with needs_extra("lightning"):
    from navpack.torch import Loader

    # Lightning comes under two names, and a trainer of one refuses a data module of the other.
    if not TYPE_CHECKING and "pytorch_lightning" in sys.modules and "lightning" not in sys.modules:
        from pytorch_lightning import LightningDataModule
    else:
        from lightning.pytorch import LightningDataModule

__all__ = ["DataModule"]

_TRAINING_ONLY = keywords_for("training") | {"transform"}


class _TrainingLoader(Loader):
    """Takes its epoch from the trainer, which may call iter() more than once in an epoch."""

    current_epoch: Callable[[], int]
    _restored_epoch = 0

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self._restored_epoch = state["epoch"]

    def __iter__(self) -> Iterator[Batch]:
        epoch = self.current_epoch()
        # A checkpoint from an epoch's last batch leaves nothing more of that epoch.
        if epoch >= self._restored_epoch:
            self.set_epoch(epoch)
            yield from super().__iter__()


class DataModule(LightningDataModule):
    """Loaders for the train, dev and test splits. A checkpoint resumes training mid-epoch.

    It takes the options of `navpack.torch.Loader`. Training is shuffled unless `shuffle=False`;
    the options that change which samples come, or alter them, apply to training only, as does
    whatever is random in a crop.

    Attributes:
        pack: The `navpack.Pack`, for its vocabulary and sizes.
    """

    def __init__(
        self,
        pack: StrPath,
        *,
        train_split: str = "train",
        val_split: str = "dev",
        test_split: str = "test",
        **options: Any,
    ) -> None:
        super().__init__()
        check_keywords("DataModule", options, [*KEYWORDS, "device", "transform"])
        self.pack = Pack(pack)
        self._splits = train_split, val_split, test_split
        self._options = options

    def _ranks(self) -> dict[str, Any]:
        trainer = self.trainer
        return {"rank": trainer.global_rank, "world_size": trainer.world_size} if trainer else {}

    def _evaluation_loader(self, split: str) -> Loader | list[Loader]:
        options = {name: v for name, v in self._options.items() if name not in _TRAINING_ONLY}
        if isinstance(crop := options.get("crop"), Crop):
            options["crop"] = dataclasses.replace(crop, center="start", shift=0, spin=0)
        loader = Loader(self.pack, split, **self._ranks() | options)
        return loader if len(loader) else []

    def train_dataloader(self) -> Loader:
        trainer = self.trainer
        options: dict[str, Any] = {"shuffle": True} | self._ranks() | self._options
        if trainer is None:
            return Loader(self.pack, self._splits[0], **options)
        loader = _TrainingLoader(self.pack, self._splits[0], **options)
        loader.current_epoch = lambda: trainer.current_epoch
        return loader

    def val_dataloader(self) -> Loader | list[Loader]:
        return self._evaluation_loader(self._splits[1])

    def test_dataloader(self) -> Loader | list[Loader]:
        return self._evaluation_loader(self._splits[2])

    def __repr__(self) -> str:
        return f"<navpack.lightning.DataModule over {self.pack!r}>"
