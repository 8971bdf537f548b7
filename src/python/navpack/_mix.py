"""Several packs as one."""

import os
from collections.abc import Iterable
from typing import Any

from navpack import _arrays, _native
from navpack._build import StrPath
from navpack._graph import Graph
from navpack._options import split_name
from navpack._pack import Pack


def as_pack(pack: StrPath) -> Pack:
    if isinstance(pack, Mix):
        raise TypeError("this takes one pack, and not a mix; a mix's are in its `parts`")
    return pack if isinstance(pack, Pack) else Pack(pack)


def _part(part: Any) -> tuple[Pack, str | None]:
    if isinstance(part, tuple | list) and len(part) == 2:
        return as_pack(part[0]), split_name(part[1])
    return as_pack(part), None


class Mix:
    """Stands where a pack does for reading. Batches gain `source`, the number of a sample's part.

    An epoch has as many samples as all parts together. Without weights each comes once. With them
    each part has its share, spread through the epoch, and goes evenly through its samples.

    Args:
        parts: Each is a pack, which gives the split that the reader names, or `(pack, split)`.
        weights: A number for each part. Only their ratios count.

    Attributes:
        parts: Each as a `Pack`, and its split or None.
    """

    __module__ = "navpack"

    def __init__(self, parts: Iterable[Any], weights: Any = None) -> None:
        if _arrays.is_path(parts):
            raise TypeError(f"parts must be a list of packs, found {parts!r}")
        self.parts = [_part(part) for part in parts]
        numbers = _arrays.numbers("weights", weights, len(self.parts))
        self.weights: list[float] | None = None if numbers is None else numbers.tolist()
        self._weights = None if numbers is None else numbers.tobytes()
        _native.mix_check(self._describe("train"))

    def _describe(self, split: str) -> "_native.Parts":
        return [(os.fsencode(pack), own or split) for pack, own in self.parts], True, self._weights

    @property
    def _first(self) -> Pack:
        return self.parts[0][0]

    @property
    def splits(self) -> dict[str, int]:
        """The number of samples for each name that a reader can be given."""
        free = [pack.splits for pack, own in self.parts if own is None] or [{"train": 0}]
        names = [name for name in free[0] if all(name in splits for splits in free)]
        return {name: sum(pack._size(own or name) for pack, own in self.parts) for name in names}

    @property
    def vocab(self) -> list[str]:
        """This, and what follows, are as for a `Pack`."""
        return self._first.vocab

    @property
    def token_count(self) -> int:
        return self._first.token_count

    @property
    def padding_id(self) -> int:
        return self._first.padding_id

    @property
    def nodes(self) -> list[str]:
        return self._first.nodes

    @property
    def graph(self) -> Graph:
        return self._first.graph

    def encode(self, text: str) -> list[int]:
        return self._first.encode(text)

    def decode(self, ids: Any) -> str:
        return self._first.decode(ids)

    def table(self, split: str = "train") -> dict[str, list[Any]]:
        """The parts' tables in turn, with `source` and `index`. `indices` counts its rows."""
        whole: dict[str, list[Any]] = {}
        for source, (pack, own) in enumerate(self.parts):
            table = pack.table(own or split)
            places = list(range(len(table["id"])))
            for name, column in (
                table | {"source": [source] * len(places), "index": places}
            ).items():
                whole.setdefault(name, []).extend(column)
        return whole

    def __repr__(self) -> str:
        parts = [(str(pack.path), own) if own else str(pack.path) for pack, own in self.parts]
        return f"navpack.Mix({parts}" + (f", {self.weights})" if self.weights else ")")


Source = StrPath | Mix


def opened(source: Source) -> Pack | Mix:
    return source if isinstance(source, Mix) else as_pack(source)
