"""What the importers share: their options, their errors, and skipping bad input."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from navpack._arrays import Array
from navpack._build_options import BUILD_OPTIONS, StrPath
from navpack._errors import Error, UsageError
from navpack._options import name_list
from navpack._parser import boolean
from navpack._writer import Writer

Steps = dict[str, Array]
_Form = TypeVar("_Form", bound=Hashable)

_MAX_LISTED = 20
_MAP_OPTIONS = ("image_size", "channels", "image_store", "path_width", "connect")
_TEXT_OPTIONS = (
    "max_len",
    "embedder",
    "tokenizer",
    "cased",
    "no_special_tokens",
    "vocab",
    "min_count",
)
_OPTIONS = {option.keyword: option for option in BUILD_OPTIONS}


@contextmanager
def at(location: str, *foreign: type[Exception]) -> Iterator[None]:
    """Prefixes an Error's message with `location`, and turns `foreign` exceptions into Errors."""
    expected: tuple[type[Exception], ...] = (Error, *foreign)
    try:
        yield
    except UsageError:
        raise
    except expected as error:
        raise Error(f"{location}: {error}") from None


def choose(names: Collection[str], fields: Collection[str] | None) -> list[str]:
    """The names that `fields` selects. A group such as "obs" selects all names under "obs/"."""
    if fields is None:
        return list(names)
    chosen = []
    for field in fields:
        members = [name for name in names if f"{name}/".startswith(f"{field}/")]
        if not members:
            raise Error(f"there is no field {field!r}; there are {', '.join(sorted(names))}")
        chosen += members
    return chosen


def _is_default(name: str, value: object) -> bool:
    option, text = _OPTIONS[name], str(value)
    try:
        if option.kind == "bool":
            return boolean(text) == boolean(option.initial or "false")
        if option.kind in ("int", "float") and option.initial is not None:
            return float(text) == float(option.initial)
    except ValueError:
        return False
    return text == option.initial


class Job:
    """One import. It handles `read_limit` and `skip_bad`, and passes other options to a Writer.

    Attributes:
        fields: The arrays to keep, or None for all.
        limit: The number of episodes to keep, or None for all.
    """

    def __init__(self, fields: str | Iterable[str] | None, options: Mapping[str, object]) -> None:
        self.fields = name_list(fields)
        if self.fields == ():
            raise UsageError("fields is empty; leave it out to keep them all")
        self._options = {name: value for name, value in options.items() if value is not None}
        limit, skip = self._options.pop("read_limit", -1), self._options.pop("skip_bad", False)
        try:
            count, self._skip_bad = int(str(limit)), boolean(str(skip))
        except ValueError:
            raise UsageError(
                "read_limit must be a whole number, and skip_bad true or false; "
                f"found {limit!r} and {skip!r}"
            ) from None
        self.limit = count if count >= 0 else None
        self._skipped: list[str] = []
        self._notes: list[str] = []
        self._warn_if_set(
            _MAP_OPTIONS, "it applies to maps and routes, and step arrays are stored unchanged"
        )

    def _warn_if_set(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            if name in self._options and not _is_default(name, self._options[name]):
                self._notes.append(f"{name} has no effect on this import: {reason}")

    def writer(self, out: StrPath, has_text: bool) -> Writer:
        if not has_text:
            self._warn_if_set(_TEXT_OPTIONS, "it is for instructions, and there are none")
        writer = Writer(out, **self._options)
        for note in self._notes:
            writer._warn(note)
        return writer

    @contextmanager
    def skipping(self) -> Iterator[None]:
        """With skip_bad, an Error in the block is recorded, and the import continues after it."""
        try:
            yield
        except Error as error:
            if isinstance(error, UsageError) or not self._skip_bad:
                raise
            self._skipped.append(str(error))

    def expected_form(self, forms: Iterable[_Form]) -> _Form | None:
        """The fields and shapes that all inputs must have: those of the first input.

        With skip_bad they are those that most inputs have. Otherwise a faulty first input would
        cause all the good ones to be skipped.
        """
        counts = Counter(forms)
        if self._skip_bad:
            return max(counts, key=counts.__getitem__, default=None)
        return next(iter(counts), None)

    def finish(self, writer: Writer) -> dict[str, Any]:
        """Publish the pack, and return its summary with what was skipped."""
        if self._skipped and writer._count == 0:
            raise Error(f"nothing is left after skipping bad input, such as {self._skipped[0]}")
        for message in self._skipped[:_MAX_LISTED]:
            writer._warn(f"skipped {message}")
        if len(self._skipped) > _MAX_LISTED:
            writer._warn(f"skipped {len(self._skipped) - _MAX_LISTED:,} more bad inputs")
        summary = writer.close()
        if self._skipped:
            summary["skipped"]["bad_input"] = len(self._skipped)
        return summary
