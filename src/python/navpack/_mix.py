"""Several packs as one."""

import os
import warnings
from collections.abc import Iterable, Mapping, ValuesView
from typing import Any

from navpack import _arrays, _native
from navpack._errors import UsageError
from navpack._graph import Graph
from navpack._locate import OpenSource, Source, StorageOptions
from navpack._maps import read_maps
from navpack._options import split_name
from navpack._pack import Pack

Part = tuple[Pack, str | None]


def as_pack(pack: Source, storage_options: StorageOptions = None) -> Pack:
    if isinstance(pack, Pack):
        return pack
    if isinstance(pack, OpenSource):
        raise TypeError("this takes one pack, and not a mix; a mix's are in its `parts`")
    return Pack(pack, storage_options)


def _open_part(part: Any) -> Part:
    if isinstance(part, tuple | list) and len(part) == 2:
        return as_pack(part[0]), split_name(part[1])
    return as_pack(part), None


def _weights_in(parts: Mapping[Any, Any], weights: Any) -> Any:
    """The weights of a mix whose parts are a dict's keys."""
    values = list(parts.values())
    if all(value is None for value in values):
        return weights
    if weights is None:
        return values
    warnings.warn("the mix takes `weights`, and ignores the values of its dict", stacklevel=3)
    return weights


class Mix(OpenSource):
    """Several packs, read as one. Pass it to `Reader`, `Loader` or `Dataset` in place of a pack.

    Batches gain `source`, the number of each sample's part. An epoch has as many samples as all
    parts together. Without weights, each sample comes once. With weights, each part gets its quota
    of the epoch, and all of its samples come equally often over the epochs.

    Args:
        parts: A list of parts, or a dict from each part to its weight. A part is a pack, which
            gives the split that the reader names, or `(pack, split)`.
        weights: A number for each part. Only their ratios count.

    Attributes:
        parts: Each part as a `Pack`, and its own split or None.
        weights: The weights as a list, or None.
    """

    __module__ = "navpack"
    _union: tuple[object, Graph] | None = None  # the graph, and the packs that it was made from

    def __init__(self, parts: Iterable[Any], weights: Any = None) -> None:
        if _arrays.is_path(parts):
            raise TypeError(f"parts must be a list of packs, found {parts!r}")
        if isinstance(parts, Mapping):
            weights = _weights_in(parts, weights)
        if isinstance(weights, Mapping | set | frozenset):
            raise TypeError("weights must be a list; or give the parts as {part: weight}")
        self.parts = [_open_part(part) for part in parts]
        listed = list(weights) if isinstance(weights, ValuesView) else weights
        numbers = _arrays.numbers("weights", listed, len(self.parts))
        self.weights: list[float] | None = None if numbers is None else numbers.tolist()
        if isinstance(parts, set | frozenset):
            if len(set(self.weights or ())) > 1:
                raise UsageError(
                    "a set has no order, so its parts cannot be paired with the weights; give a "
                    "list, or {part: weight}"
                )
            # A set's order differs from one process to the next, and all ranks need the same.
            self.parts.sort(key=lambda part: (part[0].path, part[1] or ""))
        self._follow_rebuild()
        _native.mix_check(self._parts("train"))

    def _parts(self, split: str) -> "_native.Parts":
        folders = [(os.fsencode(pack), own or split) for pack, own in self.parts]
        return folders, True, _arrays.numbers("weights", self.weights, len(self.parts))

    def _follow_rebuild(self) -> None:
        for pack, _ in self.parts:
            pack._follow_rebuild()

    @property
    def _first(self) -> Pack:
        return self.parts[0][0]

    @property
    def _wordiest(self) -> Pack:
        return max((pack for pack, _ in self.parts), key=lambda pack: len(pack.vocab))

    @property
    def splits(self) -> dict[str, int]:
        """The number of samples for each name that a reader can be given."""
        free = [pack.splits for pack, own in self.parts if own is None] or [{"train": 0}]
        names = [name for name in free[0] if all(name in splits for splits in free)]
        return {name: sum(pack._size(own or name) for pack, own in self.parts) for name in names}

    @property
    def vocab(self) -> list[str]:
        """The words. Where one part's vocabulary extends another's, this is the longest."""
        return self._wordiest.vocab

    @property
    def token_count(self) -> int:
        """The number of token ids: the rows that an embedding table needs."""
        return max(pack.token_count for pack, _ in self.parts)

    @property
    def padding_id(self) -> int:
        """The id that pads `token_ids`."""
        return self._first.padding_id

    @property
    def nodes(self) -> list[str]:
        """The ids of the nodes of `graph`. Empty without a graph."""
        return self.graph._ids if self._first._manifest.get("nodes") else []

    @property
    def graph(self) -> Graph:
        """The union of the parts' graphs, in which `path_nodes` counts.

        The first part's nodes keep their indices, and each later part adds the scans that are new.
        """
        handles = self._graph_packs()
        if len(handles) == 1:
            return self._first.graph
        if self._union is None or self._union[0] != handles:
            self._union = handles, Graph(self)
        return self._union[1]

    def _graph_packs(self) -> tuple["_native.PackHandle", ...]:
        """One pack for each distinct graph that the samples' nodes count in."""
        manifests = [(pack._handle, pack._manifest) for pack, _ in self.parts]
        if not all("path/nodes" in manifest["fields"] for _, manifest in manifests):
            return self._first._graph_packs()
        distinct: dict[str, _native.PackHandle] = {}
        for handle, manifest in manifests:
            distinct.setdefault(manifest["files"]["graph.safetensors"]["checksum"], handle)
        return tuple(distinct.values())

    def __getstate__(self) -> dict[str, Any]:
        return {"parts": self.parts, "weights": self.weights}

    def encode(self, text: str) -> list[int]:
        """The token ids of a text, as the first part with the longest vocabulary has them."""
        return self._wordiest.encode(text)

    def decode(self, ids: Any) -> str:
        """The text of one sample's token ids."""
        return self._wordiest.decode(ids)

    def table(self, split: str = "train") -> dict[str, list[Any]]:
        """The parts' tables of a split in turn, with the columns `source` and `index`.

        The `indices` of a reader of the mix count this table's rows.
        """
        whole: dict[str, list[Any]] = {}
        for source, (pack, own) in enumerate(self.parts):
            table = pack.table(own or split)
            count = len(table["id"])
            table |= {"source": [source] * count, "index": list(range(count))}
            for name, column in table.items():
                whole.setdefault(name, []).extend(column)
        return whole

    def maps(self, split: str = "train", **options: Any) -> _arrays.Array:
        """A split's distinct maps, numbered as `map_index`. See `Pack.maps`."""
        return read_maps(self, split, options)

    def __repr__(self) -> str:
        parts = [(str(pack.path), own) if own else str(pack.path) for pack, own in self.parts]
        return f"navpack.Mix({parts}" + (f", {self.weights})" if self.weights else ")")


def opened(source: Source, storage_options: StorageOptions = None) -> Pack | Mix:
    return source if isinstance(source, Mix) else as_pack(source, storage_options)
