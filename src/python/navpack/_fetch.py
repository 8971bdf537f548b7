"""Choosing the folder for a pack's URL: the cached copy, or a newer one from the server."""

import hashlib
import json
import os
import queue
import re
import threading
import time
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from navpack import _cache
from navpack._errors import Error, needs_extra
from navpack._remote import MANIFEST, MissingFileError, Remote

with needs_extra("url"):
    import platformdirs

_PATIENCE_SECONDS = 5.0  # with a silent server whose pack is in the cache

# The parameters that sign a URL for Azure, S3, Google Cloud and CloudFront. They grant access, and
# cannot select a pack. Any other parameter might, even one named `token`.
_SIGNATURE_PARAMETER = re.compile(
    r"(sig|s[eptv]|sr|s[ip]r|sip|si|ss|srt|sdd|sk(oid|tid|[tesv])|x-(amz|goog)-[\w-]+"
    r"|signature|expires|policy|key-pair-id|keyname|urlprefix|awsaccesskeyid|googleaccessid)=",
    re.IGNORECASE,
)
# The storage options that lead the same URL to another server or pack.
_SELECTING_OPTIONS = ("account_name", "endpoint", "endpoint_url", "host", "params", "port")


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def _selecting_options(options: Mapping[str, Any]) -> list[str]:
    found = [f"{key}={options[key]}" for key in _SELECTING_OPTIONS if options.get(key)]
    nested = [value for value in options.values() if isinstance(value, Mapping)]
    return found + [option for value in nested for option in _selecting_options(value)]


class _Latest:
    """The note of which pack the server last had for a query and storage options.

    All queries share a URL's home, where packs are stored by ID, so a renewed token downloads
    nothing but the manifest. Queries that might select different packs have separate notes.
    """

    def __init__(self, home: Path, query: str, options: Mapping[str, Any]) -> None:
        selectors = [p for p in query.split("&") if p and not _SIGNATURE_PARAMETER.match(p)]
        selectors += _selecting_options(options)
        suffix = f"-{_digest('&'.join(selectors))}" if selectors else ""
        self._file = home / f"latest{suffix}.json"

    def read(self) -> tuple[Path | None, str | None]:
        """The pack's folder if it is intact, and the version that the server gave for it."""
        try:
            noted = json.loads(self._file.read_bytes())
            folder, version = self._file.with_name(noted["id"]), noted["version"]
        except (OSError, ValueError, LookupError, TypeError):
            return None, None
        return (folder, version) if _cache.is_intact(folder) else (None, None)

    def write(self, folder: Path, version: str | None) -> None:
        note = json.dumps({"id": folder.name, "version": version})
        _cache.write_atomically(self._file, note.encode())


def _check_promptly(remote: Remote, known: str | None) -> tuple[str | None, bytes | None]:
    """The server's version, and its manifest unless that version is `known`.

    Some clients retry for minutes and cannot be stopped, so the thread may be left behind.
    """
    answers: queue.SimpleQueue[tuple[str | None, bytes | None] | Exception] = queue.SimpleQueue()

    def ask() -> None:
        try:
            version = remote.version()
            answers.put((version, None if version and version == known else remote.manifest()))
        except Exception as error:
            answers.put(error)

    remote.heard_at = time.monotonic()
    threading.Thread(target=ask, daemon=True).start()
    while (left := remote.heard_at + _PATIENCE_SECONDS - time.monotonic()) > 0:
        with suppress(queue.Empty):
            answer = answers.get(timeout=left)
            if isinstance(answer, Exception):
                raise answer
            return answer
    remote.stopped.set()
    raise Error(f"{remote.url}: no answer in {_PATIENCE_SECONDS:g} seconds")


def _update(
    remote: Remote, home: Path, latest: _Latest, cached: Path | None, known: str | None
) -> Path:
    """The folder of the pack that the server has now."""
    if cached:
        version, manifest = _check_promptly(remote, known)
        if manifest is None:
            return cached
        if manifest == (cached / MANIFEST).read_bytes():
            with suppress(OSError):  # the cache may be read-only
                latest.write(cached, version)
            return cached
    else:
        version, manifest = remote.retrying(remote.version), None
    with _cache.locked(home):
        cached, known = latest.read()
        if cached and version and version == known:  # another process has fetched it
            return cached
        if manifest is None:
            manifest = remote.retrying(remote.manifest)
        folder = _cache.install(remote, home, manifest)
        latest.write(folder, version)
        return folder


def _fetch_into(cache: Path, url: str, query: str, options: Mapping[str, Any]) -> Path:
    home = cache / _digest(url)
    remote, latest = Remote(url, query, options), _Latest(home, query, options)
    cached, known = latest.read()
    try:
        try:
            return _update(remote, home, latest, cached, known)
        except OSError as error:
            message = f"{remote.url}: cannot be cached: {error}; NAVPACK_CACHE names the folder"
            raise Error(message) from error
    except Error as error:
        if not cached:
            raise
        warnings.warn(f"{error}; using the cached copy, which may be out of date", stacklevel=5)
        return cached


def _folder_url(url: str) -> str:
    return url.removesuffix(f"/{MANIFEST}").rstrip("/")


def fetch(url: str, storage_options: Mapping[str, Any] | None = None) -> Path:
    """The folder of a checked copy of the pack at `url`.

    Args:
        url: The pack's folder or its manifest, in any form that fsspec knows.
        storage_options: Keywords for the URL's fsspec file system, such as credentials.
    """
    cache = Path(os.environ.get("NAVPACK_CACHE") or platformdirs.user_cache_dir("navpack"))
    cache, options = cache.expanduser().resolve(), storage_options or {}
    whole, (folder, _, query) = _folder_url(url), url.partition("?")
    is_http = re.match(r"(\w+::)*https?://", url)
    if not is_http or "?" not in url or any((cache / _digest(whole)).glob("latest*.json")):
        return _fetch_into(cache, whole, "", options)
    try:
        return _fetch_into(cache, _folder_url(folder), query, options)
    except MissingFileError:
        # In a URL such as /get?path=pack, the files' names belong after the query.
        with suppress(Error):
            return _fetch_into(cache, whole, "", options)
        raise
