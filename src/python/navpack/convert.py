"""Packs from other trainers' demonstrations. Each importer needs the extra named after it."""

import os
from collections.abc import Iterable
from typing import Any

from navpack import _import_rllib
from navpack._build_options import StrPath
from navpack._importer import Job

__all__ = ["from_rllib", "from_robomimic"]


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
        fields: The columns to keep, by their new names. By default, all that hold numbers.
        options: Those of `navpack.Writer`, `read_limit`, which counts episodes, and `skip_bad`.
            One that has no effect gets a warning.
    """
    return _import_rllib.pack(_import_rllib.list_files(files), out, split, Job(fields, options))
