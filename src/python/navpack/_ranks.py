"""This process's share under torch.distributed, and a check that all ranks read alike.

The check goes through the process group's store and uses no collective. So it cannot hang, needs no
GPU, and lets one rank run a loader alone.
"""

import hashlib
import json
import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from navpack._errors import UsageError

WAIT_SECONDS, POLL_SECONDS = 3.0, 0.005

_REMEDIES = {
    "seed": "give all the same seed, and the loader gives each its share",
    "epoch": "call set_epoch on every rank, above all if one of them has looked at a batch",
    "position": "load the state on every rank",
}

_visits: Counter[str] = Counter()
_lonely: set[str] = set()  # loops that the other ranks did not come to
_inherited = False


def group() -> Any:
    """The module torch.distributed if it has a process group, else None."""
    module = sys.modules.get("torch.distributed")
    return module if module and module.is_available() and module.is_initialized() else None


def _note_fork() -> None:
    global _inherited
    _inherited = group() is not None


os.register_at_fork(after_in_child=_note_fork)


def share(given: Mapping[str, Any]) -> dict[str, Any]:
    """`rank` and `world_size`, from the process group where they are not given."""
    dist = group()
    if dist is None or given.get("world_size") == 1:
        return dict(given)
    size = dist.get_world_size()
    if "rank" not in given and given.get("world_size", size) != size:
        raise UsageError(
            f"world_size is {given['world_size']}, but the process group has {size} ranks; "
            "give rank too, or neither"
        )
    return {"rank": dist.get_rank(), "world_size": size, **given}


def _loop_name(split: str) -> str:
    """Ranks run one script, so the same calls lead each of them to the same loop."""
    calls = [(frame.f_code.co_name, line) for frame, line in traceback.walk_stack(sys._getframe())]
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT")
    return "navpack/" + hashlib.sha256(repr([calls, split, attempt]).encode()).hexdigest()[:16]


def _difference(process: int, own: Mapping[str, Any], first: Mapping[str, Any]) -> str | None:
    for name, value in own.items():
        if first["order"].get(name) != value:
            remedy = _REMEDIES.get(name, "give every rank the same")
            return (
                f"the ranks' loaders differ in {name}: rank {first['process']} has "
                f"{first['order'].get(name)}, and rank {process} has {value}; {remedy}"
            )
    return None


def _meet(dist: Any, loop: str, rank: int, order: Mapping[str, Any]) -> str | None:
    """The fault that any rank has found in time. One that comes late finds its own."""
    store, process = dist.distributed_c10d._get_default_store(), dist.get_rank()
    size, key = dist.get_world_size(), f"{loop}/{_visits[loop]}/"
    own = json.dumps({"process": process, "order": order})
    first = json.loads(store.compare_set(key + "first", "", own))
    fault = _difference(process, order, first) if first["process"] != process else None
    holder = int(store.compare_set(f"{key}rank {rank}", "", str(process)))
    if holder != process:
        fault = f"ranks {holder} and {process} both gave their loader rank={rank}; leave it out"
    if fault:
        store.set(key + "fault", fault)

    arrived, deadline = store.add(key + "arrived", 1), time.monotonic() + WAIT_SECONDS
    while arrived < size and loop not in _lonely:
        time.sleep(POLL_SECONDS * (1 + size // 64))
        arrived = store.add(key + "arrived", 0)
        if arrived < size and time.monotonic() > deadline:
            _lonely.add(loop)
    fault = store.compare_set(key + "fault", "", "-").decode()
    if store.add(key + "left", 1) == size:
        for name in "first", "fault", "arrived", "left", *(f"rank {r}" for r in range(size)):
            store.delete_key(key + name)
    return None if fault == "-" else str(fault)


def agree(split: str, rank: int, world_size: int, order: Mapping[str, Any]) -> None:
    """Raises if another rank starts this loop with another order, or with this one's share."""
    dist = group()
    if dist is None or _inherited or world_size == 1 or world_size != dist.get_world_size():
        return
    loop, fault = _loop_name(split), None
    _visits[loop] += 1
    with suppress(RuntimeError):  # the store has gone with the rank that kept it
        fault = _meet(dist, loop, rank, order)
    if fault:
        raise UsageError(fault)
