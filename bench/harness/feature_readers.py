"""The contenders of the section on feature tables, and the values that the table holds."""

import time
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np

import navpack
import navpack.convert
from harness.serving import Source, peak_mib
from harness.session import Figures
from harness.truth import BATCH_SIZE, Array

ROW_SHAPE, ROUTE_NODES = (36, 768), 6


def row_of(node: int) -> Array:
    return np.random.default_rng(node).standard_normal(ROW_SHAPE, np.float32)


def keys_of(pack: navpack.Pack) -> list[str]:
    scans = [pack.graph.scans[scan] for scan in pack.graph.scan_of]
    return [f"{scan}_{name}" for scan, name in zip(scans, pack.nodes, strict=True)]


def routes_of(nodes: int) -> Array:
    """Batches of routes that together visit every node, in a random order."""
    batches = -(-nodes // (BATCH_SIZE * ROUTE_NODES))
    order = np.random.default_rng(0).permutation(nodes)
    return np.resize(order, (batches, BATCH_SIZE, ROUTE_NODES))


def gathering(nodes: int, gather: Callable[[Array], Array]) -> Source:
    routes = routes_of(nodes)
    return Source(lambda: ([gather(batch)] for batch in routes))


def open_table(pack: Path, table: Path) -> Source:
    features = navpack.Features(table)
    return gathering(len(features), features.on(navpack.Pack(pack).graph).__getitem__)


def open_hdf5(folder: Path) -> Source:
    file, names = h5py.File(folder / "features.hdf5"), (folder / "keys.txt").read_text().split()

    def gather(routes: Array) -> Array:
        return np.array([[file[names[node]][()] for node in route] for route in routes])

    return gathering(len(names), gather)


def open_private_copy(nodes: int) -> Source:
    copy = np.empty((nodes, *ROW_SHAPE), np.float32)
    for node in range(nodes):
        copy[node] = row_of(node)
    return gathering(nodes, copy.__getitem__)


def convert(source: Path, out: Path) -> Figures:
    start = time.perf_counter()
    navpack.convert.features(source, out)
    return {"seconds": time.perf_counter() - start, "peak_mib": peak_mib()}


def time_opening(table: Path) -> Figures:
    def bytes_from_disk() -> int:
        return int(Path("/proc/self/io").read_text().split("read_bytes:")[1].split()[0])

    before, start = bytes_from_disk(), time.perf_counter()
    navpack.Features(table)
    elapsed = time.perf_counter() - start
    return {"ms": 1000 * elapsed, "read_mib": (bytes_from_disk() - before) / 2**20}
