"""Building a pack on a Ray cluster whose nodes share storage."""

import os
from collections.abc import Mapping
from typing import Any

from navpack import _native
from navpack._build_options import StrPath, decode_summary, encode_options, with_paths
from navpack._errors import Error, UsageError, needs_extra
from navpack._options import whole_number

with needs_extra("ray"):
    import ray

__all__ = ["build"]

_MAX_SHARDS = 100_000
_Options = list[tuple[str, bytes]]


def _run(options: _Options, folder: str, merging: bool) -> str:
    """One task. Relative paths within a config file start from the caller's folder."""
    previous = os.getcwd()
    if os.path.isdir(folder):
        os.chdir(folder)
    try:
        return _native.build(options, None, merging)
    finally:
        os.chdir(previous)


def _absolute(path: Any) -> Any:
    """Not normalized, since `link/..` need not be the link's own folder."""
    return None if path is None else os.path.join(os.getcwd(), os.fsdecode(path))


def _results(tasks: list[Any]) -> list[str]:
    """A failure is raised once all tasks have ended, so that none still holds the lock.

    Only Ctrl-C cancels: Ray 2.61 can abort the caller's process if a task ends as it is cancelled.
    """
    try:
        ray.wait(tasks, num_returns=len(tasks))
    except KeyboardInterrupt:
        for task in ray.wait(tasks, num_returns=len(tasks), timeout=0)[1]:
            ray.cancel(task)
        raise
    try:
        results: list[str] = ray.get(tasks)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, Error):
            raise error.cause from None
        raise
    return results


def build(
    source: StrPath,
    out: StrPath,
    *,
    shards: int,
    remote_options: Mapping[str, Any] | None = None,
    **options: object,
) -> dict[str, Any]:
    """Build as `navpack.build` does, with a Ray task for each shard and one for the merge.

    Every node needs navpack, and must see `source` and `out` at the same paths. Ray runs a task
    again if its worker or node dies. Any other failure is raised once all shards have ended, and
    calling this again reuses those that were finished.

    Args:
        source: The corpus.
        out: The pack's folder.
        shards: How many tasks share the corpus.
        remote_options: Ray's options for each task, such as `max_retries` or `memory`.
        **options: Those of `navpack.build`. `threads` is for each task, which reserves as many
            CPUs; the default is 1.

    Returns:
        The summary of the pack.
    """
    caller = "navpack.ray.build()"
    count = whole_number("shards", shards, 1)
    if count > _MAX_SHARDS:
        raise UsageError(f"shards must be at most {_MAX_SHARDS}, found {count}")
    if options.pop("shard", None) is not None:
        raise UsageError(f"{caller} runs every shard, so it takes shards= and not shard=")
    options, notes = with_paths(options, data_dir=source, out_path=out)
    given: Any = options.get("threads")
    threads = 1 if given is None else whole_number("threads", given, 1)
    common = {"out_path": _absolute(out), "threads": threads}
    paths = {name: _absolute(options.get(name)) for name in ("cfg", "vocab")}
    encoded = encode_options(caller, options | paths | common | {"data_dir": _absolute(source)})

    remote: Any = ray.remote(_run)
    task = remote.options(**{"num_cpus": threads, **(remote_options or {})})
    folder = os.getcwd()
    parts = ([*encoded, ("shard", f"{index}/{count}".encode())] for index in range(count))
    _results([task.remote(part, folder, False) for part in parts])
    merging = encode_options(caller, common | {"overwrite": options.get("overwrite")})
    return decode_summary(_results([task.remote(merging, folder, True)])[0], notes)
