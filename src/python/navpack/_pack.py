"""What a pack holds."""

import functools
import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._batch import Batch, adopt
from navpack._build_options import StrPath
from navpack._errors import UsageError, check_keywords, warn
from navpack._graph import Graph
from navpack._layers import layer_list
from navpack._locate import OpenSource, StorageOptions, folder_of, remote_of
from navpack._maps import read_maps
from navpack._options import ReaderOptions, keywords_for, name_list, split_name
from navpack._reader import Reader
from navpack._records import read_records

_STATISTICS = ("mean", "std", "min", "max")
_COLUMNS = ("id", "instruction", "length", "path_length", "tags", "image_name", "meta")


class _Splits(dict[str, int]):
    """Sizes by split. It also finds, but does not list, the names that an earlier release gave."""

    def __init__(self, sizes: Mapping[str, int], aliases: Mapping[str, str]) -> None:
        super().__init__(sizes)
        self._by_alias = {alias: sizes[name] for name, alias in aliases.items()}

    def __missing__(self, name: str) -> int:
        return self._by_alias[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self._by_alias

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name, self._by_alias.get(name, default))


class Pack(OpenSource):
    """A pack's splits, vocabulary and options. You can pass it wherever a pack's path is taken.

    It describes the pack as it was when opened. If the folder is rebuilt and you then open a reader
    of this object, it is updated to the new pack, with a warning.

    Args:
        path: The pack's folder or URL.
        storage_options: For a URL, the options of its fsspec file system, such as credentials.

    Attributes:
        path: The pack's folder, absolute. For a URL, that of its copy in the cache.
        id: The checksum that identifies its contents.
        splits: The number of samples in each split, by name.
        options: The options that it was built with.
    """

    __module__ = "navpack"

    def __init__(self, path: StrPath, storage_options: StorageOptions = None) -> None:
        self._remote = remote_of(path, storage_options)
        self._open(folder_of(path, storage_options))

    def _open(self, folder: bytes) -> None:
        self._handle, text, data_folder = _native.pack_open(folder)
        self._manifest_bytes = text.encode()
        self._manifest: dict[str, Any] = json.loads(text)
        self._data_folder = Path(os.fsdecode(data_folder))
        self.path = self._data_folder.parent
        self.id: str = self._manifest["id"]
        sizes, aliases = self._manifest["splits"], self._manifest.get("split_aliases")
        self.splits: dict[str, int] = _Splits(sizes, aliases) if aliases else sizes
        self.options: dict[str, Any] = self._manifest["options"]
        self._transforms: dict[tuple[str, int | None], Reader] = {}

    def _parts(self, split: str) -> "_native.Parts":
        return [(os.fsencode(self), split)], False, None

    def _graph_packs(self) -> tuple["_native.PackHandle", ...]:
        return (self._handle,)

    def _follow_rebuild(self) -> None:
        if (self.path / "manifest.json").read_bytes() == self._manifest_bytes:
            return
        old_words = self.vocab
        for cached in "vocab", "graph":
            vars(self).pop(cached, None)
        self._open(os.fsencode(self))
        renumbered = self.vocab[: len(old_words)] != old_words
        warn(
            f"{self.path} was rebuilt after this Pack was opened, so the Pack now describes the "
            "new pack; anything that you took from it earlier, such as vocab, nodes or graph, is "
            "of the old one" + (", whose token ids mean other words" if renumbered else "")
        )

    @functools.cached_property
    def vocab(self) -> list[str]:
        """The words. Word `i` has the id `i + 2`, after `<UNK>` and `<PAD>`.

        With the tokenizers "wordpiece" and "given", it has the id `i`.
        """
        return _native.pack_words(self._handle)

    @property
    def token_count(self) -> int:
        """The number of token ids: the rows that an embedding table needs."""
        rules = self._manifest["tokenizer"]
        return int(max(rules["first_word_id"] + len(self.vocab), rules.get("token_count", 0)))

    @property
    def padding_id(self) -> int:
        """The id that pads `token_ids`."""
        return int(self._manifest["tokenizer"]["padding_id"])

    @functools.cached_property
    def graph(self) -> Graph:
        """The graph that the routes run over. Raises `UsageError` if the pack has none."""
        return Graph(self)

    @property
    def nodes(self) -> list[str]:
        """The ids of the graph's nodes, by scan and then in file order. Empty without a graph."""
        return self.graph._ids if self._manifest.get("nodes") else []

    def encode(self, text: str) -> list[int]:
        """The token ids of a text, exactly as the build made them, truncation included."""
        return [int(i) for i in np.frombuffer(_native.pack_encode(self._handle, text), np.int64)]

    def decode(self, ids: Any) -> str:
        """The text of one sample's token ids, without padding, `[CLS]` and `[SEP]`."""
        array = _arrays.as_array("ids", ids)
        if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
            raise UsageError(f"expected one row of ids, found {array.dtype} of shape {array.shape}")
        return _native.pack_decode(self._handle, array.astype(np.int64))

    def table(self, split: str = "train") -> dict[str, list[Any]]:
        """A split as columns for `pandas.DataFrame`. A row's number is its sample's `index`.

        They are `id`, `instruction`, `length` in tokens, `path_length` in points, `tags`,
        `image_name` and `meta`.
        """
        rows = _native.pack_table(self._handle, split_name(split))
        table = {name: [row[column] for row in rows] for column, name in enumerate(_COLUMNS)}
        table["tags"] = [tags.split("\0")[:-1] for tags in table["tags"]]
        table["meta"] = [json.loads(text or "{}") for text in table["meta"]]
        return table

    def records(self, split: str = "train") -> Iterator[dict[str, Any]]:
        """Yields each sample as a record, in the corpus's own units.

        `navpack.build(pack.records(split), out, like=pack)` gives the same batches again, so you
        can filter or edit the records on the way. Maps and layers are read-only arrays, which
        records may share. A sample of a published corpus also has a `route`, with its nodes and
        scoring rule. A pack with steps, or of a DRIF workspace, raises `UsageError`.
        """
        return read_records(self._handle, self._manifest, split_name(split))

    def maps(self, split: str = "train", **options: Any) -> _arrays.Array:
        """The split's distinct maps, as one (M, H, W, C) uint8 array.

        `maps[batch["map_index"]]` equals `batch["input_image"]`. So a trainer can put the array on
        its GPU once, and name `map_index` in `fields` in place of `input_image`.

        Args:
            options: The reader's `image_size`, `image_dtype`, `channels_first`, `image_mean`,
                `image_std` and `threads`.
        """
        return read_maps(self, split, options)

    def prepare(
        self,
        image: Any = None,
        instruction: str | None = None,
        start: Any = None,
        *,
        bounds: Any = None,
        heading: float | None = None,
        layers: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Batch:
        """A batch of one sample for inference, made as the pack's own were. It has no path.

        Args:
            image: A file's path, a Pillow image, or an (H, W, C) array or tensor, of any size.
            instruction: The text.
            start: In the corpus's units: metres for DRIF; for records, (x, y) in the image's
                pixels or within `bounds`.
            heading: Degrees clockwise from the image's top.
            layers: All of the pack's layers, as `Writer.add` takes them.
            options: The reader's options that shape a sample, such as `image_dtype` and `crop`.
                Nothing is random.
        """
        check_keywords("prepare()", options, keywords_for("shaping"))
        path = os.fsencode(image) if _arrays.is_path(image) else None
        notes: list[str] = []
        in_memory = image is not None and path is None
        pixels = _arrays.pixels_of(image, notes.append) if in_memory else None
        for note in notes:
            warnings.warn(note, stacklevel=2)
        if heading is None and getattr(options.get("crop"), "heading_up", False):
            warn("prepare() was given no heading, so the crop's heading_up does not turn the view")
        return adopt(
            _native.pack_prepare(
                self._handle,
                ReaderOptions(options).native,
                path,
                pixels,
                instruction,
                _arrays.numbers("start", start, 2),
                _arrays.numbers("bounds", bounds, 4),
                _arrays.numbers("heading", heading, 1),
                layer_list(layers),
            )
        )

    def to_world(
        self, split: str, index: int, points: Any, *, image_size: int | None = None
    ) -> _arrays.Array:
        """Converts a sample's (row, column) pixels, of shape (..., 2), to the corpus's units.

        Give `image_size` if the pixels come from a reader with that option. For a batch that is
        cropped or augmented, use `navpack.to_world`.
        """
        pixels = _arrays.as_array("points", points, np.float64)
        if pixels.shape[-1:] != (2,):
            raise UsageError(f"points must have the shape (..., 2), found {pixels.shape}")
        key = split_name(split), image_size
        if key not in self._transforms:
            # Opening the reader may update this object, which replaces `_transforms`.
            reader = Reader(self, split, fields="transform", image_size=image_size)
            self._transforms[key] = reader
        return _arrays.to_world(self._transforms[key]._item(index)["transform"][0], pixels)

    def stats(
        self,
        split: str = "train",
        tags: str | Iterable[str] | None = None,
        fields: str | Iterable[str] | None = None,
    ) -> dict[str, dict[str, _arrays.Array]]:
        """Each step field's `mean`, `std` (the population's), `min` and `max`, over a split.

        Each has the shape of one step. `tags` and `fields` narrow the samples and the fields.
        NaN and infinity are left out, with a warning; an element with no other value gets NaN.
        """
        known = {n: f for n, f in self._manifest["fields"].items() if f["per"] == "step"}
        if not known:
            raise UsageError(f"{self.path}: the pack has no steps")
        split, wanted, result = split_name(split), name_list(tags), {}
        for name in name_list(fields) or known:
            steps, left_out, first, columns = _native.pack_stats(self._handle, split, name, wanted)
            if steps == 0:
                raise UsageError(f"{self.path}: no steps in {split!r} with the tags {wanted}")
            if left_out:
                warnings.warn(
                    f'{self.path}: the statistics of "{name}" leave out NaN and infinity: '
                    f"{left_out:,} of its values, first in sample {first} of {split!r}",
                    stacklevel=2,
                )
            values = (np.frombuffer(raw).reshape(known[name]["shape"]).copy() for raw in columns)
            result[name] = dict(zip(_STATISTICS, values, strict=True))
        return result

    def _size(self, split: str) -> int:
        """The number of samples in a split, by any spelling of its name."""
        return Reader(self, split, fields="index")._items

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type["Pack"], tuple[Any, ...]]:
        remote = self._remote
        if remote and remote.storage_options:
            return type(self), tuple(remote)
        return type(self), (remote.url if remote else self.path,)

    def __repr__(self) -> str:
        splits = ", ".join(f"{name} {count:,}" for name, count in self.splits.items())
        return f"<navpack.Pack {str(self.path)!r}: {splits}; {len(self.vocab):,} words>"
