"""Exceptions, and the wording that several of them share."""

import difflib
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

_ADVICE = "; pip install "


class Error(Exception):
    """Damaged or unusable data, or a failure to read or write it. The message names the file."""

    __module__ = "navpack"


class UsageError(Error, ValueError):
    """An argument or option has a value that cannot be used."""

    __module__ = "navpack"


def warn(message: str) -> None:
    """For a warning that may be raised at any depth below the user's call.

    The message names the pack, so it need not point at the user's line.
    """
    warnings.warn(message, stacklevel=2)


def check_keywords(caller: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {nearest[0]!r}? " if nearest else ""
            raise TypeError(
                f"{caller} has no option {name!r}; {hint}The options are {', '.join(sorted(known))}"
            )


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Say how to install what an import in the block lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        # Blocks may be nested. The outer extra is the one that the user asked for, so name that.
        problem = str(error).partition(_ADVICE)[0]
        message = f"{problem}{_ADVICE}'navpack[{extra}]' brings it"
        raise ModuleNotFoundError(message, name=error.name) from error
