"""Batches as PyTorch tensors: `Loader` for speed, and `Dataset` for a DataLoader of your own."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from navpack import _native, _ranks
from navpack._batch import Batch, map_arrays
from navpack._epochs import EpochTracker
from navpack._errors import check_keywords, needs_extra
from navpack._locate import Source
from navpack._options import KEYWORDS, dtype_name, scales_maps
from navpack._rank_check import RankCheck
from navpack._reader import Pass, Reader

with needs_extra("torch"):
    import torch
    import torch.distributed
    from torch.utils.data import DataLoader

    from navpack import _accelerate, _data_loader, _devices
    from navpack._torch_dataset import Dataset, Sampler, collate

__all__ = ["Dataset", "Loader", "Sampler", "collate"]

_SHARD_DEFAULTS = {"rank": 0, "world_size": 1, "even_batches": False}
_pinned = _devices.pinned  # Pickled loaders refer to it by this name.


class Loader(Reader, DataLoader[Batch], _accelerate.AlreadySharded):
    """A `navpack.Reader` whose arrays are tensors. It is a DataLoader that needs no workers.

    It takes the reader's options. Maps are float32 from 0 to 1 unless `image_dtype` says
    otherwise. `rank` and `world_size` come from `torch.distributed` unless given, even if the
    process group is created after the loader. Under Accelerate, `even_batches` is on.

    Args:
        pack, split: What to read, as for `navpack.Reader`.
        device: Where to put the tensors. Maps travel as bytes and are converted on the device,
            unless they have an `image_mean` or `image_std`. For CUDA the reader's threads write
            them into pinned memory; that has been simulated, not run on a GPU. MPS has no float64,
            so there such tensors stay on the CPU.
        transform: A function that takes each batch, on the device, and returns the batch to use.
    """

    def __init__(
        self,
        pack: Source,
        split: str = "train",
        *,
        device: torch.device | str | int | None = None,
        transform: Callable[[Batch], Batch] | None = None,
        **options: Any,
    ) -> None:
        sampler = getattr(options.get("batch_sampler"), "sampler", None)
        if (original := _data_loader.loader_behind(sampler)) is not None:
            self._copy_unshuffled(original)
            return
        check_keywords("Loader", options, [*KEYWORDS, "device", "transform", "storage_options"])
        self._transform, self._epochs = transform, EpochTracker()
        self._given_shard = {name: options[name] for name in _SHARD_DEFAULTS if name in options}
        options |= self._wanted_shard()

        self._device = torch.device("cpu" if device is None else device)
        dtype = dtype_name(options.pop("image_dtype", "float32"))
        converts = self._device.type != "cpu" and not scales_maps(options)
        floats = _devices.FLOATS.get(dtype)
        self._convert_to = floats if converts and _devices.can_hold(self._device, floats) else None
        if self._device.type == "cuda" and options.get("allocator") is None:
            options["allocator"] = _pinned
        super().__init__(pack, split, image_dtype="uint8" if self._convert_to else dtype, **options)
        self._become_data_loader()

    def _copy_unshuffled(self, other: "Loader") -> None:
        """To predict or to overfit, Lightning makes a DataLoader anew, without its shuffling.

        It calls the class with DataLoader's arguments, whose batch sampler leads to the original.
        """
        (source, split, options, state, opened_by), *own = Loader.__getstate__(other)
        reader = source, split, options | {"shuffle": False}, state | {"shuffle": False}, opened_by
        Loader.__setstate__(self, (reader, *own))

    def _become_data_loader(self) -> None:
        set_by_subclass = dict(vars(self))
        self.pack = self._source  # Lightning needs each required argument as an attribute.
        DataLoader.__init__(
            self,
            _data_loader.Samples(self),
            self._batch_size,
            collate_fn=_data_loader.only_batch,
            drop_last=bool(self._options.changed.get("drop_last")),
        )
        del self.sampler, self.batch_sampler  # __getattr__ gives ours
        vars(self).update(set_by_subclass)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """The samplers hold the loader, so storing them in it would make a reference cycle."""
            if name not in ("sampler", "batch_sampler"):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            if self._options.changed.get("shuffle"):
                sampler = _data_loader.EpochSampler(self)
            else:
                sampler = _data_loader.SequentialEpochSampler(self)
            if name == "sampler":
                return sampler
            return _accelerate.StepSampler(sampler, self.batch_size, self.drop_last)

    def __setattr__(self, name: str, value: Any) -> None:
        """Unlike a DataLoader, a Loader may be given another `sampler` or `dataset` attribute."""
        object.__setattr__(self, name, value)

    def _open(self, given: Mapping[str, Any]) -> None:
        super()._open(given)
        changed = self._options.changed
        self._shard = {name: changed.get(name, value) for name, value in _SHARD_DEFAULTS.items()}
        self._world_size: int = self._shard["world_size"]

    def __getstate__(self) -> tuple[Any, ...]:
        own = self._device, self._convert_to, self._transform, self._given_shard
        return super().__getstate__(), *own

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        reader, self._device, self._convert_to, self._transform, *given = saved
        self._epochs = EpochTracker()
        super().__setstate__(reader)
        # The first release did not record which of them the caller gave.
        self._given_shard = given[0] if given else self._shard
        self._become_data_loader()

    def __iter__(self) -> Iterator[Batch]:  # type: ignore[override]
        """Start the next epoch, or the one just opened, set or restored."""
        self._join_group()
        self._begin()
        self._epochs.start_loop()
        return _Loop(self)

    def __len__(self) -> int:
        """The number of batches in a whole epoch."""
        self._join_group()
        return super().__len__()

    def set_epoch(self, epoch: int) -> None:
        """Make `epoch` the next one. A position just restored within it is kept."""
        super().set_epoch(epoch)
        self._epochs.choose(epoch)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume from a state, with any batch size or number of ranks."""
        super().load_state_dict(state)
        self._epochs.choose(self.state_dict()["epoch"])

    def _follow_trainer(self, count: int) -> None:
        epoch = self._epochs.epoch_for(count)
        if epoch is not None:
            super().set_epoch(epoch)

    def _skip_to(self, step: int) -> None:
        _native.reader_skip_to(self._handle, step * self._batch_size * self._world_size)

    def _wanted_shard(self) -> dict[str, Any]:
        wanted = _ranks.shard(self._given_shard)
        if wanted.get("world_size", 1) != 1 and _accelerate.is_active():
            wanted.setdefault("even_batches", True)
        return wanted

    def _join_group(self) -> None:
        """Takes the ranks of a process group that is new, and stays at the same position."""
        wanted = self._wanted_shard()
        if not wanted.items() <= self._shard.items():
            old = self._handle
            self._open({"image_dtype": "uint8"} | self._options.changed | wanted)
            _native.reader_copy_position(self._handle, old)
            _native.reader_close(old)
        elif not wanted and self._world_size == 1 and os.environ.get("WORLD_SIZE", "1") != "1":
            warnings.warn(
                "WORLD_SIZE is set, but there is no process group yet, so this loader has all of "
                "the split; call init_process_group first, or give it world_size=1",
                stacklevel=3,
            )

    def _order(self) -> dict[str, Any]:
        """Everything that decides which samples each step of the present loop has."""
        order = self.state_dict()
        order["batch_size"] = self._batch_size
        for name in "drop_last", "limit", "even_batches":
            order[name] = self._options.changed.get(name)
        if "ids" in order:
            # Each machine may have built its own pack, whose ID depends on its compressor.
            order["pack"] = f"{order.pop('ids')[:12]}-{order.pop('texts')}"
        if not order["shuffle"]:
            order["seed"] = None
            if not self._is_weighted:
                order["epoch"] = None
        return order

    def _present(self, batch: Batch) -> Batch:
        is_pinned = self._options.changed.get("allocator") is _pinned
        batch = map_arrays(batch, lambda array: _devices.move(array, self._device, is_pinned))
        if self._convert_to and "input_image" in batch:
            maps = batch["input_image"]
            batch["input_image"] = _devices.to_floats(maps, self._device, self._convert_to)
        return self._transform(batch) if self._transform else batch


class _Loop(Pass):
    """One loop over a Loader."""

    _reader: Loader

    def __init__(self, loader: Loader) -> None:
        super().__init__(loader)
        self._requests = 0
        self._check: RankCheck | None = None
        self._progress: _accelerate.Progress | None = None

    def _start(self) -> None:
        loader = self._reader
        if _ranks.group():
            loader._join_group()
            rank = loader._shard["rank"]
            self._check = RankCheck(loader._split, rank, loader._world_size, loader._order())
        if _accelerate.is_active():
            self._progress = _accelerate.Progress()

    def _read(self) -> dict[str, Any] | None:
        loader = self._reader
        if self._requests == 0 and loader._epochs.skips_loop():
            return None
        self._requests += 1
        if self._requests == 1:
            self._start()
        elif self._requests == 2 and self._check:
            # The check waits for the second batch, so that one rank may look at a batch alone.
            self._check.start()
        if not self._check and not self._progress:
            return super()._read()

        step_size = loader._sizes().next_step
        raw = super()._read()
        is_last = loader._sizes().next_step == 0
        if self._check and is_last:
            self._check.finish()
        if raw is None:
            self._progress = None
        elif self._progress:
            self._progress.update(is_last, step_size if loader._shard["even_batches"] else 0)
        return raw
