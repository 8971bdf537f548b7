"""Building a pack."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from navpack import _native
from navpack._errors import check_keywords

StrPath = str | os.PathLike[str]
Progress = Callable[[str, float, int], object]


class Option(NamedTuple):
    """A row of the C option table."""

    flag: str
    kind: str
    initial: str | None
    help: str | None

    @property
    def keyword(self) -> str:
        return self.flag.replace("-", "_")


BUILD_OPTIONS, TRAINER_OPTIONS = ([Option(*row) for row in t] for t in _native.option_tables())


def encode_options(caller: str, options: Mapping[str, object]) -> list[tuple[str, bytes]]:
    """Keywords as the C library takes them. None leaves an option at its default."""
    ignored = {option.keyword for option in TRAINER_OPTIONS}
    known = [option.keyword for option in BUILD_OPTIONS]
    check_keywords(caller, [name for name in options if name not in ignored], known)
    return [
        (name, os.fsencode(value if isinstance(value, bytes | os.PathLike) else str(value)))
        for name, value in options.items()
        if value is not None
    ]


def with_paths(
    options: Mapping[str, object], **paths: StrPath | bytes | None
) -> tuple[dict[str, object], list[str]]:
    """The options with the paths that were given as arguments, and a warning where they differ."""
    given = {name: path for name, path in paths.items() if path is not None}
    notes = []
    for name, path in given.items():
        text, other = os.fsdecode(path), options.get(name)
        other = os.fsdecode(other) if isinstance(other, bytes | os.PathLike) else other
        if other is not None and os.path.abspath(str(other)) != os.path.abspath(text):
            notes.append(f"{name}={other} is ignored, since the argument in its place is {text}")
    return {**options, **given}, notes


def decode_summary(text: str, notes: Iterable[str] = ()) -> dict[str, Any]:
    """The summary as a dict, with `notes` among its warnings.

    The warnings are raised against the caller's caller.
    """
    summary: dict[str, Any] = json.loads(text)
    summary["warnings"] += notes
    for warning in summary["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return summary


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
        from navpack._rows import build_rows  # it builds on this module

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
    """Finish the pack in `out` from the shards of `build(source, out, shard="I/N")`."""
    options = {"out_path": out, "overwrite": overwrite, "threads": threads}
    return decode_summary(_native.build(encode_options("merge()", options), progress, True))
