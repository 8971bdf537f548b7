"""Feature tables."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._build_options import StrPath
from navpack._graph import Graph, node_array
from navpack._recycler import Recycler


class Features(Mapping[str, _arrays.Array]):
    """A feature table: a read-only mapping from each key, such as "SCAN_VIEWPOINT", to an array.

    `navpack.convert.features` makes a table. Opening one reads none of its rows, and all processes
    on a machine share them through the page cache. Each array that you read is your own copy.

    Args:
        path: The table's folder.

    Attributes:
        path: The folder, absolute.
        id: The checksum that identifies its contents.
        shape, dtype: Those of each row.
    """

    __module__ = "navpack"

    def __init__(self, path: StrPath) -> None:
        self._handle, self.id, dtype, shape = _native.features_open(os.fsencode(path))
        self.path = Path(os.fsdecode(path)).resolve()
        self.dtype = np.dtype(dtype)
        self._length: int
        self._length, *row_shape = np.frombuffer(shape, np.int64).tolist()
        self.shape: tuple[int, ...] = tuple(row_shape)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return (_native.features_key(self._handle, row) for row in range(self._length))

    def __contains__(self, key: object) -> bool:
        return self._row_of(key) >= 0

    def __getitem__(self, key: str) -> _arrays.Array:
        row = self._row_of(key)
        if row < 0:
            raise KeyError(key)
        values = np.empty(self.shape, self.dtype)
        _native.features_read(self._handle, np.array([row], np.int64), values)
        return values

    def _row_of(self, key: object) -> int:
        is_valid = isinstance(key, str) and "\0" not in key
        return _native.features_find(self._handle, str(key)) if is_valid else -1

    def on(self, graph: Graph) -> "NodeFeatures":
        """The table by node: `features.on(pack.graph)[nodes]` has a row for each of the nodes.

        `nodes` may have any shape, and the node -1 gives zeros. A node's key is "SCAN_ID". In a
        graph of one scan, such as Touchdown's, it may also be the id alone.
        """
        if not isinstance(graph, Graph):
            raise TypeError(f"expected a graph, such as pack.graph; found {graph!r}")
        _native.features_check_graph(self._handle, graph._handle)
        return NodeFeatures(self, graph)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Features) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type["Features"], tuple[Path]]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        rows = f"{len(self):,} rows of {self.dtype} {self.shape}"
        return f"<navpack.Features {str(self.path)!r}: {rows}>"


class NodeFeatures:
    """A feature table that is indexed by a graph's nodes. `Features.on` makes one."""

    def __init__(self, table: Features, graph: Graph) -> None:
        self._table, self._graph = table, graph
        self._arrays = Recycler()

    def __len__(self) -> int:
        return len(self._graph)

    def __iter__(self) -> Iterator[_arrays.Array]:
        return (self[node] for node in range(len(self)))

    def __getitem__(self, nodes: Any) -> _arrays.Array:
        if isinstance(nodes, tuple):
            raise TypeError("index with one array of nodes, and then index the result")
        if isinstance(nodes, slice):
            nodes = np.arange(*nodes.indices(len(self)))
        wanted = node_array("nodes", nodes)
        values = self._arrays.empty(wanted.shape + self._table.shape, self._table.dtype)
        _native.features_read(self._table._handle, wanted.reshape(-1), values, self._graph._handle)
        return values

    def __repr__(self) -> str:
        return f"{self._table!r}.on({self._graph!r})"
