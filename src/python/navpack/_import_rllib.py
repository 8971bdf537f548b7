"""The JSON lines of RLlib's JsonWriter."""

import base64
import glob
import json
import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from navpack import _native
from navpack._arrays import Array
from navpack._build_options import StrPath
from navpack._episodes import Episode, JoinColumns, Piece, arrange, discontinuities
from navpack._errors import Error, UsageError, needs_extra
from navpack._importer import Job, Steps, at, choose
from navpack._writer import Writer

_NAMES = {"new_obs": "next_obs", "terminateds": "dones"}
_REQUIRED = ("eps_id", "obs", "actions")
_UNPACKED_BYTES = 1 << 30
_UNPACKED_PIECE = 1 << 20

# Each column's name and row shape.
_Form = frozenset[tuple[str, tuple[int, ...]]]


class _Batch(NamedTuple):
    """What a line holds."""

    columns: Steps  # those to keep
    join_columns: JoinColumns
    runs: list[tuple[str, Array]]  # an id, and rows of it that follow one another


class _Line(NamedTuple):
    """What the first pass remembers of a line."""

    checksum: int
    form: _Form
    types: tuple[tuple[str, np.dtype[Any]], ...]
    pieces: list[tuple[str, Piece]]


def pack(paths: list[str], out: StrPath, split: str, job: Job) -> dict[str, Any]:
    with job.writer(out, has_text=False) as writer:
        # The first pass finds where episodes end, so that the second holds only unfinished ones.
        lines = _keep_expected(_scan(paths, job), job)
        episodes = _find_episodes(lines.values(), job, writer)
        for name, location, steps in _assemble(paths, job.fields, lines, episodes):
            with job.skipping(), at(f"{location}: episode {name}"):
                writer.add(split=split, id=name, steps=steps)
        return job.finish(writer)


def list_files(files: StrPath | Iterable[StrPath]) -> list[str]:
    paths: dict[str, str] = {}
    for given in map(
        os.fsdecode, [files] if isinstance(files, str | bytes | os.PathLike) else files
    ):
        pattern = os.path.join(glob.escape(given), "*.json") if os.path.isdir(given) else given
        found = [given] if os.path.isfile(given) else sorted(glob.glob(pattern))
        if not found:
            raise Error(f"{pattern}: no such file")
        paths |= {os.path.realpath(path): path for path in found}
    if not paths:
        raise UsageError("from_rllib() needs at least one file")
    return list(paths.values())


def _read_lines(paths: list[str]) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        with at(path, OSError), open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield f"{path}: line {number}", line


def _scan(paths: list[str], job: Job) -> dict[str, _Line]:
    """The lines that have steps, by their location."""
    lines: dict[str, _Line] = {}
    policies: set[str] = set()
    alike: dict[Any, Any] = {}  # so that equal forms and types are held once
    count, empty = 0, True
    for location, text in _read_lines(paths):
        batches = None
        with job.skipping(), at(location):
            batches = _policy_batches(text)
        # Skipping would choose between policies, so this is an error even with skip_bad.
        policies |= {policy for policy in batches or () if policy is not None}
        if len(policies) > 1:
            raise Error(
                f"{location}: there are steps of several policies, {', '.join(sorted(policies))}; "
                "a MultiAgentBatch is read only where all lines have the same one"
            )
        empty &= batches == {}
        for record in (batches or {}).values():
            with job.skipping(), at(location):
                batch = _parse(record, job.fields)
                form = frozenset((name, a.shape[1:]) for name, a in batch.columns.items())
                types = tuple((name, array.dtype) for name, array in batch.columns.items())
                pieces = [
                    (key, batch.join_columns.piece(number, location, rows))
                    for number, (key, rows) in enumerate(batch.runs, count)
                ]
                count += len(pieces)
                lines[location] = _Line(
                    hash(text), alike.setdefault(form, form), alike.setdefault(types, types), pieces
                )
    if empty:
        raise Error(f"{', '.join(paths)}: found no steps")
    return lines


def _keep_expected(lines: dict[str, _Line], job: Job) -> dict[str, _Line]:
    expected_form, kept = job.expected_form(line.form for line in lines.values()) or frozenset(), {}
    for location, line in lines.items():
        with job.skipping():
            if line.form != expected_form:
                name, _ = min(line.form ^ expected_form)
                here, there = (
                    f"of row shape {shapes[name]}" if name in shapes else "absent"
                    for shapes in (dict(line.form), dict(expected_form))
                )
                raise Error(
                    f'{location}: "{name}" is {here}, but in other lines {there}; '
                    "fields= can leave it out"
                )
            kept[location] = line
    return kept


def _end(episode: Episode) -> int:
    return max(piece.number for piece in episode)


def _find_episodes(lines: Iterable[_Line], job: Job, writer: Writer) -> dict[str, Episode]:
    """The episodes to keep, by their samples' ids, in the order that they end."""
    by_id: dict[str, list[Piece]] = {}
    for line in lines:
        for key, piece in line.pieces:
            by_id.setdefault(key, []).append(piece)
    found: list[tuple[str, int, Episode]] = []
    for key, pieces in by_id.items():
        with job.skipping(), at(f"{pieces[0].location}: episode {key}"):
            found += [(key, copy, episode) for copy, episode in enumerate(arrange(pieces), 1)]

    episodes: dict[str, Episode] = {}
    for key, copy, episode in sorted(found, key=lambda entry: _end(entry[2]))[: job.limit]:
        name = key if copy == 1 else f"{key}#{copy}"
        if copy > 1 and name in by_id:
            raise Error(f"{episode[0].location}: the ids {key} and {name} cannot be kept apart")
        episodes[name] = episode
        location = f"{episode[0].location}, episode {key}"
        if copy > 1:
            writer._warn(
                "episodes that share an id were kept apart, as ID, ID#2 and so on", location
            )
        if episode != sorted(episode):
            writer._warn("an episode's steps were out of order, and were put in order", location)
        for piece in discontinuities(episode):
            writer._warn(
                "an episode has a gap, or goes on after it is done; its steps were joined, so a "
                "window can span the join",
                f"{piece.location}, episode {key}",
            )
    return episodes


def _assemble(
    paths: list[str],
    fields: Collection[str] | None,
    lines: dict[str, _Line],
    episodes: dict[str, Episode],
) -> Iterator[tuple[str, str, Steps]]:
    """The second pass: each episode's id, the location where it ends, and its steps."""
    types: dict[str, np.dtype[Any]] = {}
    for name, dtype in dict.fromkeys(pair for line in lines.values() for pair in line.types):
        types[name] = np.promote_types(types.get(name, dtype), dtype)
    wanted = {piece.number for episode in episodes.values() for piece in episode}
    ends = {_end(episode): name for name, episode in episodes.items()}
    held: dict[int, Steps] = {}
    for location, text in _read_lines(paths):
        pieces = lines[location].pieces if location in lines else []
        if wanted.isdisjoint(piece.number for _, piece in pieces):
            continue
        if hash(text) != lines[location].checksum:
            raise Error(f"{location}: changed while being read")
        (record,) = _policy_batches(text).values()
        batch = _parse(record, fields)
        for (_, piece), (_, rows) in zip(pieces, batch.runs, strict=True):
            if piece.number in wanted:
                held[piece.number] = {name: array[rows] for name, array in batch.columns.items()}
            if piece.number in ends:
                name = ends.pop(piece.number)
                parts = [held.pop(part.number) for part in episodes[name]]
                steps = {n: np.concatenate([p[n] for p in parts], dtype=types[n]) for n in types}
                yield name, location, steps
    if ends:
        raise Error(f"{', '.join(paths)}: changed while being read")


def _policy_batches(line: bytes) -> dict[str | None, dict[str, Any]]:
    """The columns of each policy that has steps. A plain SampleBatch names no policy."""
    with at("not JSON", ValueError, RecursionError):
        record = json.loads(line)
    kind = record.pop("type", None) if isinstance(record, dict) else None
    if kind not in ("SampleBatch", "MultiAgentBatch"):
        raise Error(
            'expected an object whose "type" is "SampleBatch" or "MultiAgentBatch", '
            f"found {kind!r:.80}"
        )
    batches = {None: record} if kind == "SampleBatch" else record.get("policy_batches")
    if not isinstance(batches, dict) or not all(isinstance(b, dict) for b in batches.values()):
        raise Error('a MultiAgentBatch needs "policy_batches", with an object for each policy')
    return {policy: batch for policy, batch in batches.items() if batch.get("eps_id") != []}


def _parse(record: dict[str, Any], fields: Collection[str] | None) -> _Batch:
    columns = {}
    for name, value in record.items():
        with at(f'"{name}"'):
            array = _unpack(value) if isinstance(value, str) else _from_list(value)
        if array is not None and array.dtype.kind in ("biuU" if name == "eps_id" else "biuf"):
            columns[name] = array
    for name in _REQUIRED:
        if name not in columns:
            raise Error(f'"{name}" is {"no array of numbers" if name in record else "missing"}')

    ids = columns.pop("eps_id").ravel().tolist()
    agents = columns.get("agent_index", np.zeros(0)).ravel().tolist()
    if "terminateds" in columns:
        columns.pop("dones", None)
    columns = {_NAMES.get(name, name): array for name, array in columns.items()}
    kept = {name: columns[name] for name in choose(columns, fields)}
    for name in (*kept, "obs"):
        if columns[name].shape[:1] != (len(ids),):
            raise Error(
                f'"{name}" has the shape {columns[name].shape}, but "eps_id" has {len(ids)} rows'
                + ("" if name in _REQUIRED else "; fields= can leave it out")
            )

    # Agents that share a policy share a batch, and an eps_id too.
    rows: dict[str, list[int]] = {}
    for row, episode in enumerate(ids):
        agent = agents[row] if len(agents) == len(ids) else 0
        rows.setdefault(f"{episode}-{agent}" if agent else str(episode), []).append(row)
    join_columns = JoinColumns(columns, len(ids))
    return _Batch(
        kept, join_columns, [(key, run) for key in rows for run in join_columns.runs(rows[key])]
    )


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
    with at("not base64 of an LZ4 frame", ValueError, RuntimeError):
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
