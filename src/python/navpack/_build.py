"""Building a pack from a corpus."""

import os
from typing import Any

from navpack import _native
from navpack._build_options import Progress, StrPath, decode_summary, encode_options, with_paths
from navpack._rows import build_rows


def build(
    source: Any = None,
    out: StrPath | None = None,
    *,
    progress: Progress | None = None,
    **options: object,
) -> dict[str, Any]:
    """Pack the corpus at `source` into the folder `out`, and return the summary.

    The options are those of `navpack build --help`, with underscores: `batch_size=64`,
    `compat=True`, `cfg="trainer.yaml"`. `progress(phase, fraction, samples)` is called about ten
    times a second. An exception from it, or Ctrl-C, stops the build, and publishes nothing
    unless only old files were left to delete.

    `source` may also be records in memory: a DataFrame, a Hugging Face dataset, any iterable of
    dicts, or a dict of those by split. The files that they name lie in `data_dir`.
    """
    if source is not None and not isinstance(source, str | bytes | os.PathLike):
        return build_rows(source, out, progress, options)
    options, notes = with_paths(options, data_dir=source, out_path=out)
    return decode_summary(_native.build(encode_options("build()", options), progress), notes)


def merge(
    out: StrPath,
    *,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Finish the pack in `out` from the shards of `build(source, out, shard="I/N")`.

    `overwrite`, `threads` and `progress` are as for `build`. All other options are the shards'.
    """
    options = {"out_path": out, "overwrite": overwrite, "threads": threads}
    return decode_summary(_native.build(encode_options("merge()", options), progress, True))
