"""A pack's graph."""

import os
from typing import Any, Protocol

import numpy as np

from navpack import _arrays, _native
from navpack._errors import UsageError
from navpack._options import whole_number


class _OpenPack(Protocol):
    """What a graph needs of a `navpack.Pack`."""

    _handle: "_native.PackHandle"

    def __fspath__(self) -> str: ...


def _node_array(name: str, nodes: Any) -> _arrays.Array:
    advice = f"{name} must hold indices into pack.nodes, as path_nodes does"
    try:
        array = _arrays.as_array(name, nodes)
    except TypeError:
        raise TypeError(advice) from None
    if array.size and array.dtype.kind not in "iu":
        raise UsageError(f"{advice}; found {array.dtype}")
    return array


class Graph:
    """Where an agent can be, and how it can move. A node is an index into `pack.nodes`.

    Attributes:
        positions: (N, 3), in the corpus's own axes, as `path_world` is.
        points: (N, 2), in metres on the floor, as `Reader.take` and `to_world` have them.
    """

    __module__ = "navpack"

    def __init__(self, pack: _OpenPack) -> None:
        self._pack = pack
        self._handle, self._ids, positions, points = _native.graph_open(pack._handle)
        self.positions: _arrays.Array = np.frombuffer(positions).reshape(-1, 3).copy()
        self.points: _arrays.Array = np.frombuffer(points).reshape(-1, 2).copy()

    def __len__(self) -> int:
        return len(self._ids)

    def neighbors(self, node: int) -> _arrays.Array:
        """The nodes that one move leads to."""
        index = whole_number("node", node, 0, len(self) - 1)
        return np.frombuffer(_native.graph_neighbors(self._handle, index), np.int64).copy()

    def distance(self, a: Any, b: Any) -> _arrays.Array:
        """The scorer's distances between arrays of nodes: metres indoors, and hops on streets.

        They are infinite where there is no path, and NaN where either node is the padding, -1.
        """
        return self._search(_node_array("a", a), _node_array("b", b), np.float64)

    def next_node(self, a: Any, goal: Any) -> _arrays.Array:
        """The teacher's moves: the next node on a shortest path from each node to its goal.

        At the goal it is the goal. It is -1 where there is no path, or either node is -1.
        """
        return self._search(_node_array("a", a), _node_array("goal", goal), np.int64)

    def _search(self, starts: _arrays.Array, ends: _arrays.Array, dtype: type) -> _arrays.Array:
        try:
            pair = np.broadcast_arrays(starts, ends)
        except ValueError:
            shapes = f"{starts.shape} and {ends.shape}"
            raise UsageError(f"nodes of the shapes {shapes} cannot be paired") from None
        starts, ends = (np.array(nodes, np.int64, order="C") for nodes in pair)
        out: _arrays.Array = np.empty(starts.shape, dtype)
        _native.graph_search(self._handle, starts.ravel(), ends.ravel(), out.reshape(-1))
        return out[()]

    def __reduce__(self) -> tuple[type["Graph"], tuple[_OpenPack]]:
        return type(self), (self._pack,)

    def __repr__(self) -> str:
        return f"<navpack.Graph of {os.fspath(self._pack)!r}: {len(self):,} nodes>"
