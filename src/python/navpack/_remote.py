"""Reading a pack's files from a server through fsspec, with retries and clear errors."""

import random
import re
import ssl
import string
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from navpack._errors import Error, needs_extra

with needs_extra("url"):
    import fsspec

MANIFEST = "manifest.json"

_MANIFEST_BYTES = 1 << 30
_MANIFEST_CHUNK_BYTES = 256 << 10
_CHUNK_BYTES = 8 << 20
_VERSION_KEYS = ("ETag", "etag", "blob_id")  # whose value changes with a file's contents

_SILENCE_SECONDS = 30.0  # ends one HTTP request
_PAUSE_SECONDS = (0.25, 0.5, 1.0, 2.0, 4.0)  # before each retry
_RETRY_SECONDS = 45.0  # no retry starts after this long without progress
_LONGEST_RETRY_AFTER_SECONDS = 60
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}
# Base classes of Python, aiohttp and httpx. They are named because those packages are optional.
_TRANSIENT_CLASSES = {
    "ConnectionError",
    "TimeoutError",
    "ClientConnectionError",
    "ClientPayloadError",
    "TransportError",
}

_Result = TypeVar("_Result")


class MissingFileError(Error):
    """The server has no such file, or hides it."""


class _TransientError(Error):
    """A failure that may not happen again."""

    retry_after = 0


class _NoRangesError(Error):
    """The server can send a file only from its start."""


def without_secrets(text: str) -> str:
    """Removes passwords from the URLs in the text, and from HTTP URLs also users and queries."""
    text = re.sub(r"(://[^/\s:@]*):[^/\s]*@", r"\1@", text)
    return re.sub(r"(https?://)(?:[^/\s?]*@)?([^\s?]*)\S*", r"\1\2", text)


def _explain(url: str, error: BaseException) -> Error:
    # fsspec's HTTP client reports every failure of `info` as a missing file, with the true cause.
    while isinstance(error, FileNotFoundError) and error.__cause__:
        error = error.__cause__
    response = getattr(error, "response", None)  # httpx; aiohttp has `status` on the error
    status = getattr(error, "status", None) or getattr(response, "status_code", None)
    if isinstance(error, FileNotFoundError) or status == 404:
        return MissingFileError(f"{url}: no such file, or no permission to read it")

    classes = {base.__name__ for base in type(error).__mro__}
    if isinstance(status, int) and status >= 400:
        transient = status in _TRANSIENT_STATUSES
        reason = getattr(error, "message", "") or getattr(response, "reason_phrase", "")
        cause = f"HTTP {status} {reason}".rstrip()
        if status in (401, 403):
            cause += "; no permission to read it: the credentials are missing, wrong or expired"
    else:
        transient = bool(classes & _TRANSIENT_CLASSES) and not isinstance(error, ssl.SSLError)
        cause = "timed out" if "TimeoutError" in classes else str(error) or type(error).__name__
    message = f"{url}: cannot fetch: {without_secrets(cause)}"
    if not transient:
        return Error(message)
    failure = _TransientError(message)
    wait = (getattr(response or error, "headers", None) or {}).get("Retry-After", "")
    failure.retry_after = min(int(wait), _LONGEST_RETRY_AFTER_SECONDS) if wait.isdecimal() else 0
    return failure


def _read_from(source: Any, start: int, step: int) -> Iterator[bytes]:
    try:
        if start:
            source.seek(start)
        while chunk := source.read(step):
            yield chunk
    except ValueError as error:
        if start:
            raise _NoRangesError from error
        raise


def _with_http_defaults(url: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Makes aiohttp obey proxies, and time out on silence and not on a transfer's total time.

    The user's own settings win, whether they are in `options` or in fsspec's configuration.
    """
    # In a chain such as zip://pack::https://host/a.zip, options are grouped by protocol.
    found = re.search(r"(?:^|::)(https?)://", url)
    if not found:
        return dict(options)
    with needs_extra("url"):
        import aiohttp

    protocol, others = found[1], dict(options)
    own = fsspec.config.conf.get("http", {}) | fsspec.config.conf.get("https", {})
    own |= others.pop(protocol, {})
    if found.start() == 0:
        own, others = own | others, {}
    timeout = aiohttp.ClientTimeout(sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)
    client = {"trust_env": True, "timeout": timeout} | (own.get("client_kwargs") or {})
    return others | {protocol: own | {"client_kwargs": client}}


class Remote:
    """A pack's files on a server. Every failure of the server is an `Error` that names the file.

    Attributes:
        url: The pack's URL without secrets, for messages.
        heard_at: When the server last answered, in `time.monotonic` seconds.
        stopped: Set it to end all transfers and retries early.
    """

    def __init__(self, url: str, query: str, options: Mapping[str, Any]) -> None:
        self.url = without_secrets(url)
        self.heard_at = time.monotonic()
        self.stopped = threading.Event()
        self._full_url, self._query, self._options = url, query, options
        self._connection: tuple[Any, str] | None = None

    def _connect(self) -> tuple[Any, str]:
        """The file system and the pack's path in it. Some file systems ask the server at once."""
        options = {"use_listings_cache": False, **self._options}
        if self._query:
            options["encoded"] = True  # a signature may cover the query's exact spelling
        with self._naming(self.url):
            options = _with_http_defaults(self._full_url, options)
            files, root = fsspec.url_to_fs(self._full_url, **options)
            files.invalidate_cache()  # the Hugging Face Hub's ignores use_listings_cache
        return files, root

    def _locate(self, name: str) -> tuple[Any, str]:
        files, root = self._connection = self._connection or self._connect()
        if self._query:
            return files, quote(f"{root}/{name}?{self._query}", safe=string.punctuation)
        return files, f"{root}/{name}"

    @contextmanager
    def _naming(self, url: str) -> Iterator[None]:
        try:
            yield
        except (ImportError, Error):
            raise
        except Exception as error:  # each file system has its own
            # A traceback prints the cause too, and the cause may quote the whole URL.
            has_secrets = self._query or self.url != self._full_url
            raise _explain(url, error) from (None if has_secrets else error)

    def retrying(
        self, action: Callable[[], _Result], progress: Callable[[], int] = lambda: 0
    ) -> _Result:
        """Repeats `action` after transient failures. The count restarts when `progress` grows."""
        furthest, pauses, since = progress(), iter(_PAUSE_SECONDS), time.monotonic()
        while True:
            try:
                return action()
            except _TransientError as error:
                if progress() > furthest:
                    furthest, pauses, since = progress(), iter(_PAUSE_SECONDS), time.monotonic()
                pause = next(pauses, None)
                late = time.monotonic() - since > _RETRY_SECONDS
                # SystemRandom leaves the trainer's seeded generator alone, and differs by rank.
                jitter = random.SystemRandom().uniform(0.75, 1.25)
                if (
                    pause is None
                    or late
                    or self.stopped.wait(max(pause * jitter, error.retry_after))
                ):
                    raise Error(str(error)) from error.__cause__

    def version(self) -> str | None:
        """A value that changes with the manifest, if the server has one. It makes one attempt."""
        files, path = self._locate(MANIFEST)
        with self._naming(f"{self.url}/{MANIFEST}"):
            info = files.info(path)
        self.heard_at = time.monotonic()
        return next((str(info[key]) for key in _VERSION_KEYS if info.get(key)), None)

    def manifest(self) -> bytes:
        """The manifest's contents. It makes one attempt."""
        return b"".join(self._chunks(MANIFEST, 0, _MANIFEST_BYTES, _MANIFEST_CHUNK_BYTES))

    def _chunks(self, name: str, start: int, most: int, step: int) -> Generator[bytes, None, None]:
        # Without a block size a file is streamed, which needs no ranges of the server.
        options = {"cache_type": "none"} | ({} if start else {"block_size": 0})
        files, path = self._locate(name)
        with self._naming(f"{self.url}/{name}"), files.open(path, "rb", **options) as source:
            for chunk in _read_from(source, start, step):
                self.heard_at = time.monotonic()
                start += len(chunk)
                if start > most:
                    raise Error(f"{self.url}/{name}: it is larger than it can be")
                if self.stopped.is_set():
                    raise Error(f"{self.url}/{name}: the transfer was stopped")
                yield chunk

    def download(self, name: str, part: Path, most: int, report: Callable[[int], object]) -> None:
        """Completes `part`, which may hold the start of the file. `report` gets counts of bytes."""
        with part.open("ab") as out:
            report(out.tell())

            def attempt() -> None:
                with closing(self._chunks(name, out.tell(), most, _CHUNK_BYTES)) as chunks:
                    for chunk in chunks:
                        report(out.write(chunk))

            def resume_or_restart() -> None:
                try:
                    attempt()
                except _NoRangesError:
                    report(-out.tell())
                    out.seek(0)
                    out.truncate()
                    attempt()

            self.retrying(resume_or_restart, out.tell)
