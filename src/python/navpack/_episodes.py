"""Putting RLlib's pieces of episodes together.

A line holds whatever steps a worker took in one go, so an episode comes in pieces. Its id alone
does not settle which belong together, or in what order: runs with one seed draw the same ids, and
files may be given in any order.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from navpack._arrays import Array
from navpack._errors import Error
from navpack._importer import Steps


class Piece(NamedTuple):
    """Consecutive steps of one episode, from one line. A member is None if the line lacks it."""

    number: int  # in the order of the input
    location: str
    times: range | None
    unroll: int | None
    done: bool
    # Hashes of the first "obs" and of the last "next_obs".
    first_obs: int
    next_obs: int | None
    # Whether its own steps show that a "next_obs" is the "obs" of the step after.
    linked: bool


Episode = list[Piece]


def _scalars(columns: Steps, name: str, length: int) -> Array | None:
    column = columns.get(name)
    if column is None or column.shape[:1] != (length,) or column.size != length:
        return None
    return column.ravel()


def _hash(row: Array) -> int:
    return hash(np.asarray(row, np.float64).tobytes())


class JoinColumns:
    """The columns of a line that show which rows belong together, even if they are not packed."""

    def __init__(self, columns: Steps, length: int) -> None:
        self._times, self._unrolls = (
            column.astype(np.int64) if column is not None and _is_whole(column) else None
            for column in (_scalars(columns, name, length) for name in ("t", "unroll_id"))
        )
        self._done = np.zeros(length, bool)
        for name in ("dones", "truncateds"):
            if (column := _scalars(columns, name, length)) is not None:
                self._done |= column != 0
        self._obs, following = columns["obs"], columns.get("next_obs")
        self._next_obs = following if getattr(following, "shape", None) == self._obs.shape else None

    def runs(self, rows: list[int]) -> list[Array]:
        """Splits one id's rows wherever a row cannot be the step after the one before it."""
        cuts = self._done[rows[:-1]]
        if self._times is not None:
            cuts |= np.diff(self._times[rows]) != 1
        if self._unrolls is not None:
            cuts |= np.diff(self._unrolls[rows]) != 0
        return np.split(np.array(rows), np.flatnonzero(cuts) + 1)

    def piece(self, number: int, location: str, rows: Array) -> Piece:
        first, last, following = rows[0], rows[-1], self._next_obs
        return Piece(
            number,
            location,
            times=None if self._times is None else range(self._times[first], self._times[last] + 1),
            unroll=None if self._unrolls is None else int(self._unrolls[first]),
            done=bool(self._done[last]),
            first_obs=_hash(self._obs[first]),
            next_obs=None if following is None else _hash(following[last]),
            linked=following is not None
            and len(rows) > 1
            and np.array_equal(following[rows[:-1]], self._obs[rows[1:]]),
        )


def _is_whole(column: Array) -> bool:
    return column.dtype.kind != "f" or bool(
        np.all((abs(column) < 2**53) & (column == column.round()))
    )


def arrange(pieces: list[Piece]) -> list[Episode]:
    """Groups one id's pieces into episodes, each in order. Raises if that is ambiguous."""
    if len(pieces) == 1:
        return [pieces]
    timed = _timed(pieces)
    if timed:
        ordered = sorted(pieces, key=_start)
        if not any(_start(b) < _stop(a) for a, b in pairwise(ordered)):
            return _cut(ordered, lambda a, b: a.done and _start(b) != _stop(a))
    if whole := (None if timed else _by_unroll(pieces)) or _by_observations(pieces):
        return [whole]
    return _by_restarts(pieces) if timed else _cut(pieces, _starts_anew)


def discontinuities(episode: Episode) -> Iterator[Piece]:
    """The pieces that do not go on from where the one before them stopped."""
    timed = _timed(episode)
    for a, b in pairwise(episode):
        proven = a.next_obs == b.first_obs
        if a.done or _jumps(a, b) or (timed and not proven and _start(b) != _stop(a)):
            yield b


def _timed(pieces: list[Piece]) -> bool:
    """Whether the column "t" counts steps. Some writers fill it with a constant."""
    times = {piece.times for piece in pieces}
    return None not in times and (len(times) > 1 or _stop(pieces[0]) - _start(pieces[0]) > 1)


def _start(piece: Piece) -> int:
    assert piece.times is not None
    return piece.times.start


def _stop(piece: Piece) -> int:
    assert piece.times is not None
    return piece.times.stop


def _jumps(a: Piece, b: Piece) -> bool:
    """Whether the observations show that `b` does not follow `a`."""
    return (a.linked or b.linked) and a.next_obs not in (None, b.first_obs)


def _starts_anew(a: Piece, b: Piece) -> bool:
    """Without "t": whether `a` ended its episode, or its run."""
    counts_again = a.unroll is not None and b.unroll is not None and b.unroll <= a.unroll
    return a.done or (counts_again and _jumps(a, b))


def _cut(pieces: list[Piece], between: Callable[[Piece, Piece], bool]) -> list[Episode]:
    episodes = [[pieces[0]]]
    for a, b in pairwise(pieces):
        if between(a, b):
            episodes.append([])
        episodes[-1].append(b)
    return episodes


def _by_unroll(pieces: list[Piece]) -> Episode | None:
    """All pieces as one episode, in order of "unroll_id", or None if they do not fit together."""
    unrolls = {piece.unroll for piece in pieces} - {None}
    if len(unrolls) < len(pieces):
        return None
    ordered = sorted(pieces, key=lambda piece: piece.unroll or 0)
    return None if any(a.done or _jumps(a, b) for a, b in pairwise(ordered)) else ordered


def _by_observations(pieces: list[Piece]) -> Episode | None:
    """One episode, if there is just one order in which each piece starts where another stopped."""
    by_start = {piece.first_obs: piece for piece in pieces}
    heads = by_start.keys() - {piece.next_obs for piece in pieces if not piece.done}
    if len(by_start) < len(pieces) or len(heads) != 1:
        return None
    ordered = [by_start.pop(heads.pop())]
    while not ordered[-1].done and (following := ordered[-1].next_obs) in by_start:
        ordered.append(by_start.pop(following))
    return None if by_start else ordered


def _by_restarts(pieces: list[Piece]) -> list[Episode]:
    """Several episodes, one after the other, each from where "t" starts again."""
    origin = min(map(_start, pieces))
    episodes = [sorted(part, key=_start) for part in _cut(pieces, lambda a, b: _start(b) == origin)]
    for episode in episodes:
        strays = [] if _start(episode[0]) == origin else [episode[0]]
        strays += [
            b for a, b in pairwise(episode) if a.done or _start(b) < _stop(a) or _jumps(a, b)
        ]
        if strays:
            raise Error(
                "several episodes have this id, and it cannot be told which of them has the steps "
                f"from t = {_start(strays[0])} in {strays[0].location}; give each run's files "
                "together and in order"
            )
    return episodes
