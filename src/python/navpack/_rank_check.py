"""Checks that all ranks read a split in the same order, and that none reads its shard alone.

The ranks talk through the process group's key-value store. They use no collective, so the check
cannot hang, needs no GPU, and lets one rank run a loop that the others skip.

A loop is identified by its order: the pack, seed, epoch, batch size and so on. Each rank adds 1 to
a counter for that order, and waits a short time for the others to do the same. If they don't, it
looks at the latest loop of each absent rank. If this rank never started that loop, the ranks
disagree, which is an error. Otherwise the others are late, or are doing something else.
"""

import dataclasses
import hashlib
import json
import os
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from navpack import _ranks
from navpack._errors import UsageError, warn

WAIT_SECONDS, POLL_SECONDS = 3.0, 0.005

_REMEDIES = {
    "seed": "give all the same seed, and the loader gives each its shard",
    "epoch": "call set_epoch on every rank, above all if one of them has looked at a batch",
    "position": "load the state on every rank",
}
_EPOCH_END = ("drop_last", "limit")


@dataclasses.dataclass
class _History:
    """This process's loops with one order."""

    shared: int = 0  # loops that all ranks have run, or that the others may still join
    alone: int = 0  # loops that ended before the others came


_histories: defaultdict[str, _History] = defaultdict(_History)
_forked = False


def _note_fork() -> None:
    """A child, such as a DataLoader's worker, must not use its parent's connection."""
    global _forked
    _forked = _ranks.group() is not None


os.register_at_fork(after_in_child=_note_fork)


class RankCheck:
    """The check of one loop."""

    def __init__(self, split: str, rank: int, world_size: int, order: Mapping[str, Any]) -> None:
        self._dist, self._rank, self._size = _ranks.group(), rank, world_size
        self._split, self._order = split, order
        # Each restart by torchrun starts afresh, though it may find the same store.
        self._prefix = f"navpack/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}/{split}/"
        self._key = self._key_of(order)
        self._waiting_for = 0  # the counter's value once all have come, if they have not yet

    def _key_of(self, order: Mapping[str, Any]) -> str:
        return self._prefix + hashlib.sha256(json.dumps(order).encode()).hexdigest()[:16]

    @property
    def _store(self) -> Any:
        # PyTorch 2.3, the oldest that navpack supports, has no public way to get the store.
        return self._dist.distributed_c10d._get_default_store()

    def start(self) -> None:
        """Raises if another rank reads the split in another order, or has this rank's shard."""
        if self._dist is None or _forked or not 1 < self._size == self._dist.get_world_size():
            return
        fault = None
        with suppress(RuntimeError):  # the store has gone with the rank that hosted it
            fault = self._meet()
        if fault:
            raise UsageError(fault)

    def finish(self) -> None:
        """Call this at the end of the epoch. Warns if the other ranks never started the loop."""
        expected, self._waiting_for = self._waiting_for, 0
        with suppress(RuntimeError, ValueError):  # the store, or the process group, has gone
            if not expected or self._store.add(self._key, 0) >= expected:
                return
            history = _histories[self._key]
            history.shared, history.alone = history.shared - 1, history.alone + 1
            if not self._order["shuffle"]:
                # A finished evaluation says nothing about the ranks' later ones.
                self._store.set(f"{self._prefix}latest {self._dist.get_rank()}", "")
            warn(
                f"rank {self._dist.get_rank()} has read only its own 1/{self._size} of the split "
                f"{self._split!r}, and other ranks have not started that loop; to evaluate on one "
                "rank, give its loader world_size=1"
            )

    def _read(self, key: str) -> str:
        """A key's value, or "" if it has none. `get` would wait for one."""
        return str(self._store.compare_set(key, "", "").decode())

    def _meet(self) -> str | None:
        """Announces this loop, waits for the other ranks, and returns the error, if any."""
        store, process, history = self._store, self._dist.get_rank(), _histories[self._key]
        history.shared += 1
        store.set(f"{self._prefix}latest {process}", json.dumps([self._order, history.shared]))
        store.set(f"{self._key}/loops {process}", str(history.shared))
        loop = f"{self._key}/{history.shared}/"
        holder = int(store.compare_set(f"{loop}rank {self._rank}", "", str(process)))
        if holder != process:
            fault = f"ranks {holder} and {process} both gave their loader rank={self._rank}"
            store.set(f"{loop}fault", f"{fault}; leave it out")

        expected, arrived = history.shared * self._size + history.alone, store.add(self._key, 1)
        # A loop that this rank has run alone before is not held up for long again.
        deadline = time.monotonic() + WAIT_SECONDS / (10 if history.alone else 1)
        while arrived < expected and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS * (1 + self._size // 64))
            arrived = store.add(self._key, 0)
        if arrived >= expected:
            return self._read(f"{loop}fault")
        self._waiting_for = expected
        return self._find_difference(history.shared)

    def _find_difference(self, loop_number: int) -> str | None:
        for other in range(self._size):
            latest = self._read(f"{self._prefix}latest {other}")
            has_come = int(self._read(f"{self._key}/loops {other}") or 0) >= loop_number
            if has_come or not latest:
                continue
            order, number = json.loads(latest)
            if number > _histories[self._key_of(order)].shared:
                # Withdraw from this loop, so that a later one with its order starts afresh.
                self._store.add(self._key, -1)
                _histories[self._key].shared -= 1
                self._store.set(f"{self._key}/loops {self._dist.get_rank()}", str(loop_number - 1))
                self._waiting_for = 0
                return self._describe(other, order)
        return None

    def _describe(self, other: int, theirs: Mapping[str, Any]) -> str | None:
        """The error for a difference. One that only changes where an epoch ends is a warning."""
        names = [name for name, value in self._order.items() if theirs.get(name) != value]
        name = min(names, key=_EPOCH_END.__contains__)
        message = (
            f"the ranks' loaders differ in {name}: rank {other} has {theirs.get(name)}, and rank "
            f"{self._dist.get_rank()} has {self._order[name]}; "
            + _REMEDIES.get(name, "give every rank the same")
        )
        if name not in _EPOCH_END:
            return message
        warn(message)
        return None
