"""Packs from other trainers' demonstrations. Each importer needs the extra named after it."""

import base64
import glob
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from navpack import _native
from navpack._arrays import Array
from navpack._build import StrPath
from navpack._errors import Error, UsageError, needs_extra
from navpack._options import name_list
from navpack._writer import Writer

__all__ = ["from_rllib", "from_robomimic"]

_DEMO = re.compile(r"demo_([0-9]+)")
_RLLIB_NAMES = {"new_obs": "next_obs", "terminateds": "dones"}
_RLLIB_REQUIRED = ("eps_id", "obs", "actions")
_UNPACKED_BYTES = 1 << 30
_UNPACKED_PIECE = 1 << 20

_Steps = dict[str, Array]


@contextmanager
def _at(place: str, *foreign: type[Exception]) -> Iterator[None]:
    """Put `place` before the message of an Error, and make one of a `foreign` exception."""
    expected: tuple[type[Exception], ...] = (Error, *foreign)
    try:
        yield
    except UsageError:
        raise
    except expected as error:
        raise Error(f"{place}: {error}") from None


def _choose(names: Collection[str], fields: Collection[str] | None) -> list[str]:
    """The names that `fields` lists, alone or by their group."""
    if fields is None:
        return list(names)
    chosen = []
    for field in fields:
        members = [name for name in names if f"{name}/".startswith(f"{field}/")]
        if not members:
            raise Error(f"there is no field {field!r}; there are {', '.join(sorted(names))}")
        chosen += members
    return chosen


def from_robomimic(
    file: StrPath, out: StrPath, *, fields: str | Iterable[str] | None = None, **options: object
) -> dict[str, Any]:
    """Pack a robomimic HDF5 file, and return the build's summary.

    Each demo is a sample of `train`, in numeric order, tagged with the masks that list it.

    Args:
        fields: The arrays to keep, such as "actions", "obs" or "obs/object". All by default.
        options: Those of `navpack.build`.
    """
    with needs_extra("robomimic"):
        import h5py

    path, wanted = os.fsdecode(file), name_list(fields)
    with _at(f"{path}: cannot be read as HDF5", OSError):
        source = h5py.File(path, "r")
    with source, Writer(out, **options) as writer:
        with _at(path, OSError, KeyError, RuntimeError):
            demos, masks = _list_demos(h5py, source), _read_masks(h5py, source)
        for name in demos:
            with _at(f"{path}: data/{name}", OSError, KeyError, RuntimeError):
                tags = [tag for tag, members in masks.items() if name in members]
                writer.add(id=name, tags=tags, steps=_read_demo(h5py, source["data"][name], wanted))
    return writer.close()


def _list_demos(h5py: Any, source: Any) -> list[str]:
    data = source.get("data")
    if not isinstance(data, h5py.Group) or len(data) == 0:
        raise Error("expected a group named data, with demo_0, demo_1 and so on")
    numbers = {}
    for name in data:
        match = _DEMO.fullmatch(name)
        if not match or not isinstance(data[name], h5py.Group):
            raise Error(f"data/{name}: expected a group named demo_ and a number")
        numbers[name] = int(match[1])
    return sorted(numbers, key=numbers.__getitem__)


def _read_masks(h5py: Any, source: Any) -> dict[str, set[str]]:
    group, masks = source.get("mask"), {}
    if not isinstance(group, h5py.Group | None):
        raise Error("mask: expected a group")
    for tag, mask in group.items() if group else ():
        names = np.ravel(mask[()]).tolist() if isinstance(mask, h5py.Dataset) else None
        if names is None or not all(isinstance(name, bytes) for name in names):
            raise Error(f"mask/{tag}: expected a list of demos' names")
        masks[tag] = {name.decode(errors="replace") for name in names}
    return masks


def _read_demo(h5py: Any, demo: Any, fields: Collection[str] | None) -> _Steps:
    members: list[str] = []
    # Unlike visit(), this also finds links, and both names of an array that has two.
    demo.visit_links(members.append)
    names = [name for name in members if isinstance(demo[name], h5py.Dataset)]
    steps = {name: np.asarray(demo[name][()]) for name in _choose(names, fields)}
    if not steps:
        raise Error("it has no arrays")
    length = demo.attrs.get("num_samples")
    for name, array in steps.items():
        if length is not None and not np.array_equal(array.shape[:1], np.ravel(length)):
            raise Error(
                f"{name} has the shape {array.shape}, but num_samples is {length}; "
                "fields= can leave it out"
            )
    return steps


def from_rllib(
    files: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    fields: str | Iterable[str] | None = None,
    split: str = "train",
    **options: object,
) -> dict[str, Any]:
    """Pack RLlib's JSON lines of SampleBatches, and return the build's summary.

    The rows of one `eps_id` make a sample, whichever lines and files they are in. `new_obs`
    becomes `next_obs`, and `terminateds` becomes `dones`. Nothing in the files is executed.

    Args:
        files: Files, folders of `.json` files, or patterns.
        fields: The columns to keep, by their new names. By default, all that hold numbers.
        options: Those of `navpack.build`.
    """
    paths, wanted = _list_files(files), name_list(fields)
    with Writer(out, **options) as writer:
        # The first pass finds where episodes end, so that the second holds only unfinished ones.
        last_pieces, types = _survey(paths, wanted)
        unfinished: dict[str, list[_Steps]] = {}
        for number, (place, episode, piece) in enumerate(_read_pieces(paths, wanted)):
            unfinished.setdefault(episode, []).append(piece)
            if number == last_pieces.get(episode):
                pieces = unfinished.pop(episode)
                steps = {n: np.concatenate([p[n] for p in pieces], dtype=types[n]) for n in types}
                with _at(f"{place}: episode {episode}"):
                    writer.add(split=split, id=episode, steps=steps)
        if unfinished:
            raise Error(f"{', '.join(paths)}: changed while being read")
    return writer.close()


def _list_files(files: StrPath | Iterable[StrPath]) -> list[str]:
    paths: dict[str, str] = {}
    for given in map(os.fsdecode, [files] if isinstance(files, str | os.PathLike) else files):
        pattern = os.path.join(glob.escape(given), "*.json") if os.path.isdir(given) else given
        found = [given] if os.path.isfile(given) else sorted(glob.glob(pattern))
        if not found:
            raise Error(f"{pattern}: no such file")
        paths |= {os.path.realpath(path): path for path in found}
    if not paths:
        raise UsageError("from_rllib() needs at least one file")
    return list(paths.values())


def _survey(
    paths: list[str], fields: Collection[str] | None
) -> tuple[dict[str, int], dict[str, np.dtype[Any]]]:
    """The number of each episode's last piece, and for each column a type that suits all lines."""
    last_pieces: dict[str, int] = {}
    types: dict[str, np.dtype[Any]] = {}
    first: dict[str, tuple[int, ...]] = {}
    for number, (place, episode, piece) in enumerate(_read_pieces(paths, fields)):
        shapes = {name: array.shape[1:] for name, array in piece.items()}
        first = first or shapes
        for name in sorted(first.keys() | shapes.keys()):
            if shapes.get(name) != first.get(name):
                here, there = (
                    f"of row shape {s[name]}" if name in s else "absent" for s in (shapes, first)
                )
                raise Error(
                    f'{place}: "{name}" is {here}, but in the first line {there}; '
                    "fields= can leave it out"
                )
            types[name] = np.promote_types(types.get(name, piece[name].dtype), piece[name].dtype)
        last_pieces[episode] = number
    if not last_pieces:
        raise Error(f"{', '.join(paths)}: found no steps")
    return last_pieces, types


def _read_pieces(
    paths: list[str], fields: Collection[str] | None
) -> Iterator[tuple[str, str, _Steps]]:
    """Each line's rows of each episode, after the line's place and the episode's id."""
    for path in paths:
        with _at(path, OSError), open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                with _at(f"line {number}"):
                    pieces = _split_line(line, fields) if line.strip() else {}
                for episode, piece in pieces.items():
                    yield f"{path}: line {number}", episode, piece


def _split_line(line: bytes, fields: Collection[str] | None) -> dict[str, _Steps]:
    with _at("not JSON", ValueError, RecursionError):
        record = json.loads(line)
    kind = record.pop("type", None) if isinstance(record, dict) else None
    if kind != "SampleBatch":
        raise Error(f'expected an object whose "type" is "SampleBatch", found {kind!r:.80}')
    if record.get("eps_id") == []:
        return {}
    columns = {}
    for name, value in record.items():
        with _at(f'"{name}"'):
            array = _unpack(value) if isinstance(value, str) else _from_list(value)
        if array is not None and array.dtype.kind in ("biuU" if name == "eps_id" else "biuf"):
            columns[name] = array
    for name in _RLLIB_REQUIRED:
        if name not in columns:
            raise Error(f'"{name}" is {"no array of numbers" if name in record else "missing"}')

    ids = columns.pop("eps_id").ravel().tolist()
    agents = columns.get("agent_index", np.zeros(0)).ravel().tolist()
    if "terminateds" in columns:
        columns.pop("dones", None)
    columns = {_RLLIB_NAMES.get(name, name): array for name, array in columns.items()}
    columns = {name: columns[name] for name in _choose(columns, fields)}
    for name, array in columns.items():
        if array.shape[:1] != (len(ids),):
            raise Error(f'"{name}" has the shape {array.shape}, but "eps_id" has {len(ids)} rows')

    # Agents that share a policy share a batch, and an eps_id too.
    rows: dict[str, list[int]] = {}
    for row, episode in enumerate(ids):
        agent = agents[row] if len(agents) == len(ids) else 0
        rows.setdefault(f"{episode}-{agent}" if agent else str(episode), []).append(row)
    return {key: {name: a[own] for name, a in columns.items()} for key, own in rows.items()}


def _from_list(value: object) -> Array | None:
    try:
        array = np.asarray(value)
    except ValueError:  # its rows differ in length
        return None
    return array if array.ndim and array.size else None


def _unpack(text: str) -> Array:
    """Base64 of an LZ4 frame of a pickled array."""
    with needs_extra("rllib"):
        import lz4.frame

    decompressor, pickled = lz4.frame.LZ4FrameDecompressor(), bytearray()
    with _at("not base64 of an LZ4 frame", ValueError, RuntimeError):
        packed = base64.b64decode(text, validate=True)
        pickled += decompressor.decompress(packed, _UNPACKED_PIECE)
        while not (decompressor.eof or decompressor.needs_input or len(pickled) > _UNPACKED_BYTES):
            pickled += decompressor.decompress(b"", len(pickled) or _UNPACKED_PIECE)
    if len(pickled) > _UNPACKED_BYTES:
        raise Error(f"unpacked, it passes the limit of {_UNPACKED_BYTES} bytes")
    if not decompressor.eof:
        raise Error("its LZ4 frame is cut short")
    data, dtype, shape = _native.unpickle_array(bytes(pickled))
    return np.frombuffer(data, dtype).reshape(np.frombuffer(shape, np.uint64).tolist())
