"""Batches as PyTorch tensors: `Loader` for speed, and `Dataset` and its kin for a DataLoader."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from navpack import _native, _ranks
from navpack._batch import Batch, loan_of
from navpack._errors import check_keywords, needs_extra
from navpack._mix import Source
from navpack._options import KEYWORDS, dtype_name, scales_maps
from navpack._reader import Pass, Reader

with needs_extra("torch"):
    import torch
    import torch.distributed

    from navpack import _trainers
    from navpack._torch_dataset import Dataset, Sampler, collate, map_arrays

__all__ = ["Dataset", "Loader", "Sampler", "collate"]

_FLOATS = {"float16": torch.float16, "float32": torch.float32, "float64": torch.float64}
_SHARE = {"rank": 0, "world_size": 1, "even_batches": False}


def _pinned(size: int) -> torch.Tensor:
    return torch.empty(size, dtype=torch.uint8, pin_memory=True)


class Loader(Reader):
    """A `navpack.Reader` whose arrays are tensors. Use it in place of a DataLoader.

    It takes the reader's options. Maps are float32 from 0 to 1 unless `image_dtype` says
    otherwise. `rank` and `world_size` come from `torch.distributed` unless given, also if the
    process group comes later. Under Accelerate, `even_batches` is on.

    Args:
        device: Where to put the tensors. Maps travel as bytes and are converted on the device,
            unless they have an `image_mean` or `image_std`. For CUDA the reader's threads write
            them into pinned memory; that has been simulated, not run on a GPU.
        transform: Is given each batch, on the device, and returns the batch to hand out.
    """

    collate_fn, prefetch_factor = staticmethod(_trainers.only_batch), None  # as `batch_sampler` is
    _chosen_epoch = 0  # by the caller, and not yet read
    _epoch_offset = 0  # from a trainer's count
    _unread_pass = _spent_pass = -1

    def __init__(
        self,
        pack: Source,
        split: str = "train",
        *,
        device: torch.device | str | int | None = None,
        transform: Callable[[Batch], Batch] | None = None,
        **options: Any,
    ) -> None:
        check_keywords("Loader", options, [*KEYWORDS, "device", "transform"])
        self._transform = transform
        self._given = {name: options[name] for name in _SHARE if name in options}
        options |= self._wanted_share()
        self._device = torch.device("cpu" if device is None else device)
        dtype = dtype_name(options.pop("image_dtype", "float32"))
        on_device = self._device.type != "cpu" and not scales_maps(options)
        self._convert_to = _FLOATS.get(dtype) if on_device else None
        self._pins = self._device.type == "cuda" and options.get("allocator") is None
        if self._pins:
            options["allocator"] = _pinned
        super().__init__(pack, split, image_dtype="uint8" if self._convert_to else dtype, **options)

    def _open(self, pack: Source, given: Mapping[str, Any]) -> None:
        super()._open(pack, given)
        vars(self).setdefault("dataset", _trainers.Samples(self._items))
        self._share = {name: self._options.changed.get(name, _SHARE[name]) for name in _SHARE}
        self._world_size: int = self._share["world_size"]

    def __getstate__(self) -> tuple[Any, ...]:
        own = self._device, self._convert_to, self._transform, self._given
        return super().__getstate__(), *own

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        reader, self._device, self._convert_to, self._transform, *given = saved
        super().__setstate__(reader)
        self._given = given[0] if given else self._share
        self._pins = self._options.changed.get("allocator") is _pinned

    def __iter__(self) -> Iterator[Batch]:
        """Start the next epoch, or the one just opened, set or restored."""
        self._join_group()
        self._begin()
        return _Pass(self)

    def __len__(self) -> int:
        """The number of batches in a whole epoch."""
        self._join_group()
        return super().__len__()

    def set_epoch(self, epoch: int) -> None:
        """Make `epoch` the next one. A position just restored within it is kept."""
        super().set_epoch(epoch)
        self._chosen_epoch = epoch

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume from a state, with any batch size or number of ranks."""
        super().load_state_dict(state)
        self._chosen_epoch = self.state_dict()["epoch"]

    def _wanted_share(self) -> dict[str, Any]:
        wanted = _ranks.share(self._given)
        if wanted.get("world_size", 1) != 1 and _trainers.under_accelerate():
            wanted.setdefault("even_batches", True)
        return wanted

    def _join_group(self) -> None:
        """Takes up the process group's ranks, and stays where it is in the epoch."""
        wanted = self._wanted_share()
        if not wanted.items() <= self._share.items():
            old = self._handle
            self._open(self._source, {"image_dtype": "uint8"} | self._options.changed | wanted)
            _native.reader_follow(self._handle, old)
            _native.reader_close(old)
        elif not wanted and self._world_size == 1 and os.environ.get("WORLD_SIZE", "1") != "1":
            warnings.warn(
                "WORLD_SIZE is set, but there is no process group yet, so this loader has all of "
                "the split; call init_process_group first, or give it world_size=1",
                stacklevel=3,
            )

    def _agree(self) -> None:
        order = self.state_dict() | {"batch_size": self._batch_size}
        for name in "drop_last", "limit", "even_batches":
            order[name] = self._options.changed.get(name)
        unused = [] if order["shuffle"] else ["seed"] if self._is_weighted else ["seed", "epoch"]
        for name in unused:
            del order[name]
        _ranks.agree(self._split, self._share["rank"], self._world_size, order)

    @property
    def sampler(self) -> _trainers.Epochs:
        """Has `set_epoch`, as a DistributedSampler does."""
        shuffles = self._options.changed.get("shuffle")
        return (_trainers.Epochs if shuffles else _trainers.EpochsInOrder)(self)

    @property
    def batch_sampler(self) -> _trainers.Steps:
        """For Accelerate's `skip_first_batches`."""
        return _trainers.Steps(self)

    if TYPE_CHECKING:
        dataset: _trainers.Samples
    else:

        @property
        def __class__(self) -> type:
            return _trainers.class_for(self, sys._getframe(1))

    def _follow_trainer(self, epoch: int) -> None:
        """A trainer's epoch never undoes one that was set or restored.

        Fabric counts from 0 again when it resumes. Lightning has begun its loop by now, and may
        name an epoch of which its checkpoint left nothing.
        """
        behind = self._chosen_epoch - epoch
        if behind > 0 and self._unread_pass == self._pass:
            self._spent_pass = self._pass
            return
        self._epoch_offset = max(self._epoch_offset, behind)
        super().set_epoch(epoch + self._epoch_offset)

    def _begin(self) -> None:
        super()._begin()
        self._unread_pass = self._pass

    def _skip_to(self, step: int) -> None:
        _native.reader_advance(self._handle, step * self._batch_size * self._world_size)

    def _move(self, array: Any) -> torch.Tensor:
        tensor = torch.from_numpy(array)
        if self._device.type != "cuda":
            return tensor.to(self._device)
        # PyTorch reuses a pinned block only after its transfer, if it is sent through a view of the
        # tensor that it gave. The small tensors are copied into such blocks.
        loan = loan_of(array)
        if loan is None:
            return tensor.pin_memory().to(self._device, non_blocking=True)
        if not self._pins:
            return tensor.to(self._device)  # a caller's allocator may reuse its memory at once
        pinned: torch.Tensor = loan[: array.nbytes].view(tensor.dtype).view(tensor.shape)
        return pinned.to(self._device, non_blocking=True)

    def _present(self, batch: Batch) -> Batch:
        batch = map_arrays(batch, self._move)
        if self._convert_to and "input_image" in batch:
            # CUDA would turn a division by a plain number into a multiplication, which differs.
            full = torch.full((1,), 255.0, dtype=torch.float32, device=self._device)
            batch["input_image"] = (batch["input_image"] / full).to(self._convert_to)
        return self._transform(batch) if self._transform else batch


class _Pass(Pass):
    _reader: Loader
    _progress: Any = None
    _agreed = False

    def _read(self) -> dict[str, Any] | None:
        loader = self._reader
        if loader._spent_pass == self._number:
            return None
        if loader._world_size == 1 and _ranks.group():
            loader._join_group()
        if not self._agreed:
            self._agreed = True
            loader._agree()
            if _trainers.under_accelerate():
                self._progress = _trainers.accelerate_progress()
        loader._chosen_epoch, loader._unread_pass = 0, -1
        if self._progress is None:
            return super()._read()

        size = _native.reader_advance(loader._handle, 0)
        raw = super()._read()
        self._progress.end_of_dataloader = _native.reader_advance(loader._handle, 0) == 0
        self._progress.remainder = size if loader._share["even_batches"] else 0
        if raw is None:
            self.__del__()
        return raw

    def __del__(self) -> None:
        if self._progress is not None:
            self._progress.end()
            self._progress = None
