"""This process's rank under torch.distributed."""

import sys
from collections.abc import Mapping
from typing import Any

from navpack._errors import warn


def group() -> Any:
    """The module torch.distributed if it has a process group, else None."""
    module = sys.modules.get("torch.distributed")
    return module if module and module.is_available() and module.is_initialized() else None


def shard(given: Mapping[str, Any]) -> dict[str, Any]:
    """`rank` and `world_size`, from the process group where they are not given."""
    dist = group()
    if dist is None or given.get("world_size") == 1:
        return dict(given)
    size = dist.get_world_size()
    if "rank" not in given and given.get("world_size", size) != size:
        warn(
            f"world_size is {given['world_size']}, but the process group has {size} ranks, whose "
            "numbers the loaders take; give rank too, or neither"
        )
    return {"rank": dist.get_rank(), "world_size": size, **given}
