"""A pack's graph."""

from typing import Any, Protocol

import numpy as np

from navpack import _arrays, _native
from navpack._errors import UsageError
from navpack._options import whole_number

# The members of navpack_candidate.
_CANDIDATE = np.dtype(
    {
        "names": ["nodes", "views", "headings", "elevations", "distances"],
        "formats": ["i8", "i8", "f8", "f8", "f8"],
    }
)


class _OpenSource(Protocol):
    """What a graph needs of a `navpack.Pack` or a `navpack.Mix`."""

    def _graph_packs(self) -> tuple["_native.PackHandle", ...]: ...


def node_array(name: str, nodes: Any) -> _arrays.Array:
    """An argument that holds nodes, as a contiguous int64 array."""
    advice = f"{name} must hold indices into pack.nodes, as path_nodes does"
    try:
        array = _arrays.as_array(name, nodes)
    except TypeError:
        raise TypeError(advice) from None
    if array.size and array.dtype.kind not in "iu":
        raise UsageError(f"{advice}; found {array.dtype}")
    return array.astype(np.int64, copy=False)


class Graph:
    """Where an agent can be, and how it can move. A node is an index into `pack.nodes`.

    Attributes:
        positions: (N, 3), in the corpus's own axes, as `path_world` is.
        points: (N, 2), in metres on the floor, as `Reader.take` and `to_world` have them.
        scans: The names of the scans. A scan is one building, or the whole of a graph of streets.
        scan_of: (N,), each node's index in `scans`.
    """

    __module__ = "navpack"

    def __init__(self, pack: _OpenSource) -> None:
        self._pack = pack
        self._handle, self._ids, self.scans, self._max_degree, positions, points, scan_starts = (
            _native.graph_open(pack._graph_packs())
        )
        self.positions: _arrays.Array = np.frombuffer(positions).reshape(-1, 3).copy()
        self.points: _arrays.Array = np.frombuffer(points).reshape(-1, 2).copy()
        sizes = np.diff(np.frombuffer(scan_starts, np.int64)).tolist()
        self.scan_of: _arrays.Array = np.repeat(np.arange(len(sizes)), sizes)

    def __len__(self) -> int:
        return len(self._ids)

    def find(self, scans: Any, ids: Any) -> Any:
        """The node with a viewpoint id in a scan, or an array of nodes for sequences of those.

        One scan's name may go with many ids. An unknown pair raises `UsageError`.
        """
        try:
            pairs = np.broadcast(np.asarray(scans, object), np.asarray(ids, object))
        except ValueError:
            raise UsageError("scans and ids must be equally long, or one a single name") from None
        nodes = np.array([self._find(*pair) for pair in pairs], np.int64).reshape(pairs.shape)
        return nodes if nodes.ndim else int(nodes)

    def _find(self, scan: str, name: str) -> int:
        if not (isinstance(scan, str) and isinstance(name, str)):
            raise TypeError(f"a scan and an id must be text, found {scan!r} and {name!r}")
        node = _native.graph_find(self._handle, scan, name)
        if node < 0:
            cause = "it is absent or excluded" if scan in self.scans else "there is no such scan"
            raise UsageError(f"the graph has no node {name!r} in the scan {scan!r}: {cause}")
        return node

    def candidates(self, nodes: Any) -> dict[str, _arrays.Array]:
        """The moves from each node, in the order and with the values that MatterSim gives agents.

        This is for R2R's family. Each array has the shape of `nodes`, and one more axis that is as
        long as the graph's largest degree. It is padded with the node -1, and otherwise with 0.

        Returns:
            `nodes`, where each move leads; `views`, which of the 36 views shows it best;
            `headings` and `elevations`, in radians; and `distances`, in metres. A heading of 0
            faces +y and pi/2 faces +x, wherever the agent faces.
        """
        starts = node_array("nodes", nodes)
        found = np.empty((*starts.shape, self._max_degree), _CANDIDATE)
        _native.graph_candidates(self._handle, starts.reshape(-1), found.reshape(-1))
        return {name: found[name].copy() for name in _CANDIDATE.names or ()}

    def neighbors(self, node: int) -> _arrays.Array:
        """The nodes that one move leads to."""
        index = whole_number("node", node, 0, len(self) - 1)
        return np.frombuffer(_native.graph_neighbors(self._handle, index), np.int64).copy()

    def distance(self, a: Any, b: Any) -> _arrays.Array:
        """The scorer's distances between arrays of nodes: metres indoors, and hops on streets.

        They are infinite where there is no path, and NaN where either node is the padding, -1.
        """
        return self._search(node_array("a", a), node_array("b", b), np.float64)

    def next_node(self, a: Any, goal: Any) -> _arrays.Array:
        """The teacher's moves: the next node on a shortest path from each node to its goal.

        At the goal it is the goal. It is -1 where there is no path, or either node is -1.
        """
        return self._search(node_array("a", a), node_array("goal", goal), np.int64)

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

    def __reduce__(self) -> tuple[type["Graph"], tuple[_OpenSource]]:
        return type(self), (self._pack,)

    def __repr__(self) -> str:
        return f"<navpack.Graph: {len(self):,} nodes in {len(self.scans):,} scans>"
