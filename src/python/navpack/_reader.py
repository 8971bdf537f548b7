"""The reader, which streams a split's batches as NumPy arrays."""

from __future__ import annotations

import json
import os
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from navpack import _arrays, _native
from navpack._batch import Batch, adopt
from navpack._errors import UsageError, check_keywords
from navpack._locate import OpenSource, Source, StorageOptions, folder_of, remote_of
from navpack._options import KEYWORDS, ReaderOptions, index_array, split_name, whole_number

if TYPE_CHECKING:
    from typing_extensions import Self

_USE_DATASET = (
    "A reader has threads of its own, so iterate over it or over navpack.torch.Loader directly; "
    "for a DataLoader, use navpack.torch.Dataset"
)


class Sizes(NamedTuple):
    """A reader's sizes, as the C library reports them."""

    batches: int  # in a whole epoch
    too_short: int
    items: int  # samples or windows in an epoch, on all ranks together
    batch_size: int
    next_step: int  # items in the next step on all ranks together; 0 at the end of an epoch


class Reader:
    """The batches of one split, as dicts of NumPy arrays. Each `for` loop takes the next epoch.

    The arrays share the C buffers, and stay valid for as long as they are kept. A reader can be
    pickled, and in a forked child it continues after its last batch.

    Args:
        pack: The pack's folder or URL, a `Pack` or a `Mix`.
        split: The split's name.
        storage_options: For a URL, the options of its fsspec file system, such as credentials.

    Keyword Args:
        batch_size: Samples for each rank; by default the pack's.
        pad: "longest" or "max"; by default the pack's.
        shuffle: Give each epoch its own order, a pure function of `seed` (0) and the epoch.
        drop_last: Leave out an epoch's last training step if it is not full.
        limit: The most batches in an epoch.
        fields: The keys wanted; only these are read.
        tags: Read only the samples that have any of these.
        indices: Read only the samples with these indices, in this order unless shuffled.
        image_dtype: "uint8", or "float16", "float32" or "float64" for values from 0 to 1.
        channels_first: Give maps as (B, C, H, W).
        patch_size: Add `path_patches`, with a label for each patch of this size.
        rank, world_size: Which shard this process reads. All ranks get the same number of batches.
        even_batches: Give all ranks batches of equal size, as `all_gather` requires. The last batch
            is padded with repeated samples whose `valid` is false.
        static_shapes: Give every batch the same shapes, as `jax.jit` and `torch.compile` prefer.
            The last batch is padded with repeated samples whose `valid` is false.
        threads, prefetch: How many threads make batches, and how many batches they make ahead.
        path_width, connect, max_len, image_size: Give the batches of a build with these options.
            `max_len` is at most the pack's, and without a crop `image_size` divides the pack's.
        crop: A `navpack.Crop`, to crop each map around its agent.
        image_mean, image_std: One value, or one for each channel. Maps become
            (v / 255 - mean) / std, as float32 unless `image_dtype` says otherwise.
        features: A dict from a name to a feature table or its folder. `batch["features"][name]`
            then has the table's row for each of `path_nodes`, and zeros for the padding.
        augment: "rotate", "flip" or both: turn and mirror each sample, its words too.
        mirror_words: The pairs of words that a flip swaps.
        turn_words: False leaves compass words alone, as street names need.
        window: A `navpack.Window`, to read windows of steps in place of whole episodes.
        normalize: A rule for each step field or group: "standard", "min_max" or "gaussian".
            True stands for `{"obs": "standard"}`. The statistics are the train split's, or
            those of its samples with any of `normalize_tags`.
        cache_bytes: The most decoded maps and layers to keep in the reader's own memory; 0 keeps
            none. By default raw maps are shared through the page cache, and the rest may take a
            quarter of the memory, divided among the machine's ranks and workers.
        allocator: Gives the memory of maps, layers, masks, patches, features and steps. It is
            called with a number of bytes, and returns an array, tensor or buffer, which is held
            while it is used.

    Attributes:
        too_short: How many samples are left out for having too few steps for one window.
    """

    __module__ = "navpack"

    def __init__(
        self,
        pack: Source,
        split: str = "train",
        *,
        storage_options: StorageOptions = None,
        **options: Any,
    ) -> None:
        check_keywords("Reader", options, [*KEYWORDS, "storage_options"])
        self._split = split_name(split)
        if isinstance(pack, OpenSource):
            self._parts = pack._parts(split)
        else:
            self._parts = [(os.path.realpath(folder_of(pack, storage_options)), split)], False, None
        self._open(options)
        if isinstance(pack, OpenSource):
            pack._follow_rebuild()
        self._warn_from(0)

        # What a pickle of this reader opens again: a mix, a URL or a folder.
        ((folder, _), *_), is_mix, _ = self._parts
        remote = remote_of(pack, storage_options)
        self._source: Source = pack if is_mix else remote.url if remote else os.fsdecode(folder)
        self._storage_options = remote.storage_options if remote else None
        self._opened_by = os.getpid()
        self._pass = 0

    def _open(self, given: Mapping[str, Any]) -> None:
        options = ReaderOptions(given)
        self._handle, self._options = _native.reader_open(self._parts, options.native), options
        self._length, self.too_short, self._items, self._batch_size, _ = self._sizes()
        self._opening_warnings = len(_native.reader_warnings(self._handle))

    def _sizes(self) -> Sizes:
        return Sizes(*_native.reader_sizes(self._handle))

    def _warn_from(self, first: int) -> None:
        for warning in _native.reader_warnings(self._handle)[first:]:
            warnings.warn(warning, stacklevel=3)

    def __iter__(self) -> Iterator[Batch]:
        """Start the next epoch, or the one just opened, set or restored."""
        self._begin()
        return Pass(self)

    def __len__(self) -> int:
        """The number of batches in a whole epoch."""
        return self._length

    def take(self, indices: Any, *, position: Any = None, heading: Any = None) -> Batch:
        """A batch of the chosen samples, augmented as in this epoch. The reader does not move.

        With a crop, `position` and `heading` set the agents' poses, and then nothing is random.

        Args:
            indices: Each sample's `index`; in a mix, its row of the mix's table; with a window,
                the numbers of windows.
            position: (B, 2), in the corpus's units.
            heading: (B,), in degrees clockwise from the image's top.
        """
        numbers = index_array(indices)
        poses = [
            _arrays.of_shape("position", position, (len(numbers), 2)),
            _arrays.of_shape("heading", heading, (len(numbers),)),
        ]
        self._join_workers()
        return self._present(adopt(_native.reader_take(self._handle, numbers, *poses)))

    def set_epoch(self, epoch: int) -> None:
        """Make `epoch` the next one. A position just restored within it is kept."""
        _native.reader_set_epoch(self._handle, whole_number("epoch", epoch, 0, 2**64 - 1))

    def state_dict(self) -> dict[str, Any]:
        """The position after the last batch handed out: plain values, the same on every rank."""
        state: dict[str, Any] = json.loads(_native.reader_state(self._handle))
        return state

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume from a state, with any batch size or number of ranks.

        A state of another pack is refused, unless that pack has the same samples in the same order.
        """
        _native.reader_restore(self._handle, json.dumps(dict(state)))
        self._warn_from(self._opening_warnings)

    def close(self) -> None:
        """Stop the threads. Batches already handed out stay valid."""
        _native.reader_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Any, ...]:
        options = self._options.changed | {"storage_options": self._storage_options}
        return self._source, self._split, options, self.state_dict(), self._opened_by

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        source, split, options, state, opened_by = saved
        Reader.__init__(self, source, split, **options)
        self.load_state_dict(state)
        self._opened_by = opened_by

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.changed.items())
        return (
            f"<{type(self).__module__}.{type(self).__name__} {self._describe()}"
            f"{options}: {self._items:,} items in {self._length:,} batches of {self._batch_size}>"
        )

    def _describe(self) -> str:
        """What this reads, for a `repr`."""
        source = self._source
        if isinstance(source, str) and remote_of(source, None):
            from navpack._remote import without_secrets  # it needs the extra "url"

            source = without_secrets(source)
        return f"{source!r}, {self._split!r}"

    if not TYPE_CHECKING:

        def __getitem__(self, index: object) -> NoReturn:
            raise TypeError(f"a reader cannot be indexed. {_USE_DATASET}")

    def _item(self, position: int) -> Batch:
        """A batch of the one item at this position of the epoch. The reader does not move."""
        checked = whole_number("index", position, 0, 2**63 - 1)
        return adopt(_native.reader_item(self._handle, checked))

    def _present(self, batch: Batch) -> Batch:
        """A subclass may convert each batch here."""
        return batch

    def _join_workers(self) -> Any:
        """In a DataLoader's worker, divides the cache among workers, and returns the WorkerInfo."""
        data = sys.modules.get("torch.utils.data")
        worker = data.get_worker_info() if data else None
        if worker is not None:
            _native.reader_set_workers(self._handle, worker.num_workers)
        return worker

    def _begin(self) -> None:
        self._refuse_to_repeat()
        _native.reader_begin(self._handle)
        self._pass += 1

    @property
    def _is_weighted(self) -> bool:
        _, _, weights = self._parts
        return weights is not None

    @property
    def _varies(self) -> bool:
        """Whether the epoch changes the samples themselves, and not only their order."""
        crop = self._options.changed.get("crop")
        wanders = crop is not None and (crop.center != "start" or crop.shift or crop.spin)
        return bool(self._options.changed.get("augment") or wanders or self._is_weighted)

    def _refuse_to_repeat(self) -> None:
        """Raises in a DataLoader's worker, where each copy of the reader would give all data."""
        worker = self._join_workers()
        if worker is None:
            return
        ranks = self._options.changed.get("world_size", 1)
        if self._opened_by != os.getpid() or ranks % worker.num_workers != 0:
            raise UsageError(f"DataLoader workers would repeat this reader's data. {_USE_DATASET}")


class Pass(Iterator[Batch]):
    """One loop over a reader. It holds no resources, so it can be abandoned at any point."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._number = reader._pass
        self._ended = False
        # One for each process, since a fork may inherit a lock that another thread held.
        self._locks: dict[int, threading.RLock] = {}

    def __next__(self) -> Batch:
        reader = self._reader
        # The C reader goes on into the next epoch if a second thread asks after the end.
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            if self._ended:
                raise StopIteration
            if self._number != reader._pass:
                raise UsageError("a later loop has taken over this reader; give each loop its own")
            reader._refuse_to_repeat()
            raw = self._read()
            if raw is None:
                self._ended = True
                raise StopIteration
        return reader._present(adopt(raw))

    def _read(self) -> dict[str, Any] | None:
        return _native.reader_next(self._reader._handle)


_Pass = Pass  # The first release's pickles of rllib.InputReader use this name.
