"""What `build`, `merge` and `Writer` have in common: their options and their summary."""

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
    """Converts keywords for the C library. None leaves an option at its default."""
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
    """Adds the paths that were given as arguments. Also returns a warning for each conflict."""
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

    It also issues each warning, attributed to the user's call.
    """
    summary: dict[str, Any] = json.loads(text)
    summary["warnings"] += notes
    for warning in summary["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return summary
