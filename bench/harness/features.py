"""The sections on what graph agents use: feature tables, and large files of given token ids."""

import json
import random
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import h5py
import numpy as np

import navpack
from harness import building
from harness.context import Context
from harness.entries import single
from harness.feature_readers import keys_of, routes_of, row_of
from harness.files import bytes_in, cached, evict
from harness.memory import RANKS
from harness.process import BenchError, run
from harness.records import MEMORY_MIB
from harness.report import Target, print_results, ratio
from harness.rounds import Entry, Fresh, compete
from harness.scoring import GENERATOR
from harness.session import Checksums
from harness.truth import checksum
from harness.worker import worker

NODES = 10_567  # as Matterport3D has
INSTRUCTIONS, BERT_TOKENS = 1_000_000, 30_522


def houses(context: Context) -> Path:
    """A corpus with a few more viewpoints than NODES."""
    command = [sys.executable, str(GENERATOR), "r2r"]
    sizes = ["--scans=90", "--nodes=118", "--routes=5000"]
    return cached(context.scratch / "houses", lambda folder: run([*command, folder, *sizes]))


def write_hdf5(keys: list[str], folder: Path) -> None:
    (folder / "keys.txt").write_text("\n".join(keys))
    with h5py.File(folder / "features.hdf5", "w") as file:
        for node, key in enumerate(keys):
            file.create_dataset(key, data=row_of(node), compression="gzip")


def verify(delivered: Checksums) -> None:
    routes = np.concatenate(routes_of(NODES))
    expected = [[checksum([row_of(node) for node in route])] for route in routes]
    if [list(route) for route in delivered] != expected:
        raise BenchError("it gathered wrong values")


def converting(sources: dict[int, Path], table: Path) -> list[Target]:
    def entry(rows: int, source: Path) -> Entry:
        command = worker("feature_readers.convert", source=source / "features.hdf5", out=table)
        return building.writer(f"{rows:,} rows", source, table, lambda: command)

    tenth, whole = results = compete([entry(*item) for item in sources.items()], 1)
    print_results("Converting gzipped HDF5", results, building.COLUMNS, tenth)
    growth = ratio(whole, tenth, "peak_mib")
    return [Target("Converting ten times the rows: peak memory", growth, "≤", 1.2)]


def opening(context: Context, table: Path) -> list[Target]:
    command = worker("feature_readers.time_opening", table=table)
    cold = Entry("cold page cache", lambda: Fresh(command, partial(evict, table)))
    (result,) = results = compete([cold], context.runs)
    print_results("Opening a table", results, {"ms": "ms", "read_mib": "MiB read"}, result)
    return [Target("Opening a table, ms", result.median("ms"), "≤", 50)]


def features(context: Context) -> list[Target]:
    pack, table = context.packed("houses", houses(context), "--no-maps"), context.output / "table"
    keys = keys_of(navpack.Pack(pack))
    sources = {
        rows: cached(context.scratch / f"hdf5-{rows}-rows", partial(write_hdf5, keys[:rows]))
        for rows in (NODES // 10, NODES)
    }
    targets = converting(sources, table) + opening(context, table)

    def entry(name: str, function: str, **options: object) -> Entry:
        return single(name, worker(f"feature_readers.{function}", **options), verify)

    own = entry("navpack", "open_table", pack=pack, table=table)
    entries = [
        own,
        entry("h5py, gzipped", "open_hdf5", folder=sources[NODES]),
        entry("NumPy, a private copy", "open_private_copy", nodes=NODES),
    ]
    ours, hdf5, private = results = compete(entries, context.runs)
    columns = {"rate": "routes/s", "private_mib": "private, MiB"}
    print_results("Gathering features for 64 routes", results, columns, ours)
    added = sum(result.median("added_private_mib") or 0 for result in compete([own] * RANKS, 1))
    share = added * 2**20 / bytes_in(table)
    return [
        *targets,
        Target("Gathering against h5py", ratio(ours, hdf5, "rate"), "≥", 50),
        Target("Gathering against a private copy", ratio(ours, private, "rate"), "≥", 1),
        Target(f"Private memory of {RANKS} processes, of the table's size", share, "≤", 0.1),
    ]


def write_instructions(corpus: Path, folder: Path) -> None:
    """As ScaleVLN's file is laid out: a line for each instruction, with token ids and no text."""
    chance, routes = random.Random(0), json.loads((corpus / "R2R_train.json").read_text())
    with (folder / "train.jsonl").open("w") as file:
        for number, route in enumerate(islice(cycle(routes), INSTRUCTIONS)):
            ids = chance.choices(range(1000, BERT_TOKENS), k=chance.randint(15, 45))
            entry = {key: route[key] for key in ("scan", "path", "heading")}
            entry |= {"instr_id": f"{number}_0", "instr_encoding": [101, *ids, 102]}
            print(json.dumps(entry), file=file)


def given(context: Context) -> list[Target]:
    corpus, out = houses(context), context.output / "given"
    source = cached(context.scratch / "given", partial(write_instructions, corpus))
    options = ["--tokenizer=given", "--no-maps", f"--graphs={corpus / 'connectivity'}"]
    name = f"{INSTRUCTIONS:,} given instructions"
    (result,) = results = compete([building.navpack(context, name, source, out, *options)], 1)
    if navpack.Pack(out).splits["train"] != INSTRUCTIONS:
        raise BenchError(f"{name} gave the splits {navpack.Pack(out).splits}")
    print_results("Building with --no-maps", results, building.COLUMNS, result)
    return [
        Target(f"{name}: peak, MiB", result.median("peak_mib"), "≤", MEMORY_MIB),
        Target(f"{name}: size, of the JSON's", bytes_in(out) / bytes_in(source), "≤", 1.5),
    ]
