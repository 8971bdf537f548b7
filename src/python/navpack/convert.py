"""Converts other programs' files: demonstrations to packs, and features to feature tables.

Each function needs an extra: `features`, `rllib` or `robomimic`.
"""

import os
from collections.abc import Iterable
from typing import Any

from navpack import _import_features, _import_rllib
from navpack._build_options import StrPath
from navpack._features import Features
from navpack._importer import Job

__all__ = ["features", "from_rllib", "from_robomimic"]


def features(
    source: Any,
    out: StrPath,
    *,
    columns: int | None = None,
    dtype: Any = None,
    overwrite: bool = True,
) -> Features:
    """Write a feature table, one row at a time, and return it opened.

    Args:
        source: An HDF5 file with a dataset for each "SCAN_VIEWPOINT"; a .tsv or .tsv.gz file with
            base64 features; an LMDB folder of msgpack-numpy arrays; or any mapping from such keys,
            or from (scan, viewpoint), to arrays of one shape.
        out: The table's folder. A table that is already there stays whole until the new one is
            complete, even if the process is killed.
        columns: Keep only this many of the last axis, from its start.
        dtype: The type to store. By default it is float32 for floats, and other types are kept. A
            value that overflows the type is an error.
        overwrite: With False, a table that is already in `out` is an error.
    """
    return _import_features.convert(source, out, columns, dtype, overwrite)


def from_robomimic(
    file: StrPath, out: StrPath, *, fields: str | Iterable[str] | None = None, **options: object
) -> dict[str, Any]:
    """Pack a robomimic HDF5 file, and return the build's summary.

    Each demo is a sample of `train`, in numeric order, tagged with the masks that list it. Its
    instruction is kept where the file has one, as RoboCasa's and LIBERO's do.

    Args:
        fields: The arrays to keep, such as "actions", "obs" or "obs/object". All by default.
        options: Those of `navpack.Writer`, and `read_limit` and `skip_bad`, which count demos.
            One that has no effect gets a warning.
    """
    from navpack import _import_robomimic  # needs h5py

    return _import_robomimic.pack(os.fsdecode(file), out, Job(fields, options))


def from_rllib(
    files: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    fields: str | Iterable[str] | None = None,
    split: str = "train",
    **options: object,
) -> dict[str, Any]:
    """Pack RLlib's JSON lines of one policy's batches, and return the build's summary.

    An episode makes a sample, whichever lines and files its rows are in. `new_obs` becomes
    `next_obs`, and `terminateds` becomes `dones`. Nothing in the files is executed.

    Args:
        files: Files, folders of `.json` files, or patterns.
        split: The split that the episodes go to.
        fields: The columns to keep, by their new names. By default, all that hold numbers.
        options: Those of `navpack.Writer`, `read_limit`, which counts episodes, and `skip_bad`.
            One that has no effect gets a warning.
    """
    return _import_rllib.pack(_import_rllib.list_files(files), out, split, Job(fields, options))
