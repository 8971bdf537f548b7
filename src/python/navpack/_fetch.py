"""Copying a pack from a URL into the cache.

Each URL has a folder there. It holds each version's pack under its ID, the one that is on its way
as `partial-ID`, and `latest.json`, which names the newest. Only a checked pack gets its own name.
"""

import hashlib
import json
import os
import queue
import shutil
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from navpack import _native
from navpack._errors import Error, needs_extra

with needs_extra("url"):
    import filelock
    import fsspec
    import platformdirs
    from tqdm import tqdm

_MANIFEST = "manifest.json"
_MANIFEST_BYTES = 1 << 30
_CHUNK_BYTES = 8 << 20
_CONNECTIONS = 16
_PATIENCE_SECONDS = 5  # with a server whose pack is in the cache
_VERSION_KEYS = ("ETag", "etag", "blob_id")  # whose value changes with a file's contents

_unreachable: set[str] = set()


class _Remote:
    """A pack's files on a server. Every failure is an `Error` that names the file's URL."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._stopped = threading.Event()
        with self._naming(url):
            self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False)

    @staticmethod
    @contextmanager
    def _naming(url: str) -> Iterator[None]:
        try:
            yield
        except ImportError:
            raise
        except FileNotFoundError as error:
            raise Error(f"{url}: no such file, or no permission to read it") from error
        except Exception as error:  # each file system has its own
            raise Error(f"{url}: cannot fetch: {error or type(error).__name__}") from error

    def version(self) -> str | None:
        """What changes with the manifest, if the server has such a thing."""
        with self._naming(f"{self.url}/{_MANIFEST}"):
            info = self._files.info(f"{self._root}/{_MANIFEST}")
        return next((str(info[key]) for key in _VERSION_KEYS if info.get(key)), None)

    def copy(self, name: str, folder: Path, most: int, bar: Any = None) -> None:
        """Go on with a file from where an earlier copy ended. It gets its name once it is whole."""
        part = folder / f"{name}.part"
        part.parent.mkdir(parents=True, exist_ok=True)
        with self._naming(f"{self.url}/{name}"), part.open("ab") as out:
            # Without a block size a file is streamed, which needs no ranges of the server.
            options = {"cache_type": "none"} | ({} if out.tell() else {"block_size": 0})
            with self._files.open(f"{self._root}/{name}", "rb", **options) as source:
                try:
                    if out.tell():
                        source.seek(out.tell())
                    while not self._stopped.is_set() and (chunk := source.read(_CHUNK_BYTES)):
                        if out.tell() + len(chunk) > most:
                            raise ValueError("it is larger than it can be")
                        out.write(chunk)
                        if bar is not None:
                            bar.update(len(chunk))
                except ValueError:  # also from a server that has no ranges
                    part.unlink()
                    raise
        if not self._stopped.is_set():
            part.rename(folder / name)

    def copy_all(self, names: list[str], folder: Path, most: int, bar: Any) -> None:
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            list(pool.map(lambda name: self.copy(name, folder, most, bar), names))
        except BaseException:
            self._stopped.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _as_remote(message: str, folder: Path, remote: _Remote) -> str:
    return message.replace(str(folder), remote.url)


def _missing_files(remote: _Remote, folder: Path, data: str) -> list[str]:
    """Checks what has come. Damage is deleted, so that another try fetches it anew."""
    missing, damage = [], []
    for name, message in _native.pack_faults(os.fsencode(folder)):
        file = f"{data}/{os.fsdecode(name)}" if name else _MANIFEST
        if (folder / file).exists():
            (folder / file).unlink()
            damage.append(_as_remote(os.fsdecode(message), folder, remote))
        else:
            missing.append(file)
    if damage:
        more = f" (and {len(damage) - 1:,} more files)" if damage[1:] else ""
        raise Error(f"{damage[0]}{more}; the pack is not cached")
    return missing


def _complete(remote: _Remote, folder: Path, data: str, size: int) -> None:
    """The manifest names the batch files, and they name the maps, so this takes two rounds."""
    there = sum(file.stat().st_size for file in (folder / data).rglob("*") if file.is_file())
    with tqdm(
        desc=remote.url, total=size, initial=there, unit="B", unit_scale=True, disable=None
    ) as bar:
        while missing := _missing_files(remote, folder, data):
            remote.copy_all(list(dict.fromkeys(missing)), folder, size, bar)


def _download(remote: _Remote, home: Path) -> str:
    """Returns the ID of the pack that the server has now, once that is in the cache."""
    inbox = home / "inbox"
    shutil.rmtree(inbox, ignore_errors=True)
    remote.copy(_MANIFEST, inbox, _MANIFEST_BYTES)
    try:
        data, size = _native.pack_data(os.fsencode(inbox))
    except Error as error:
        shutil.rmtree(inbox)
        raise Error(_as_remote(str(error), inbox, remote)) from None
    name = data.removeprefix("data-")
    if not (home / name).exists():
        partial = home / f"partial-{name}"
        partial.mkdir(exist_ok=True)
        (inbox / _MANIFEST).replace(partial / _MANIFEST)
        _complete(remote, partial, data, size)
        partial.rename(home / name)
    for leftover in inbox, *home.glob("partial-*"):
        shutil.rmtree(leftover)
    return name


def _latest(home: Path) -> tuple[Path | None, str | None]:
    """The newest pack in the cache, and the version that the server gave for it."""
    try:
        noted = json.loads((home / "latest.json").read_bytes())
    except (OSError, ValueError):
        return None, None
    folder = home / noted["id"]
    return (folder, noted["version"]) if folder.exists() else (None, None)


def _version_in_time(remote: _Remote) -> str | None:
    """Clients try again for minutes, and cannot be stopped, so the thread may be left behind."""
    answers: queue.SimpleQueue[str | Error | None] = queue.SimpleQueue()

    def ask() -> None:
        try:
            answers.put(remote.version())
        except Error as error:
            answers.put(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        answer = answers.get(timeout=_PATIENCE_SECONDS)
    except queue.Empty:
        raise Error(f"{remote.url}: no answer in {_PATIENCE_SECONDS} seconds") from None
    if isinstance(answer, Error):
        raise answer
    return answer


def _refresh(remote: _Remote, home: Path, version: str | None) -> Path:
    home.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(home / "lock"):
        cached, known = _latest(home)
        if cached and version and version == known:  # another process has fetched it
            return cached
        name = _download(remote, home)
        note = home / "latest.part"
        note.write_text(json.dumps({"id": name, "version": version}))
        note.replace(home / "latest.json")
        return home / name


def fetch(url: str) -> Path:
    """The folder of a checked copy of the pack at `url`."""
    url = url.removesuffix(f"/{_MANIFEST}").rstrip("/")
    cache = Path(os.environ.get("NAVPACK_CACHE") or platformdirs.user_cache_dir("navpack"))
    home = cache.expanduser().resolve() / hashlib.sha256(os.fsencode(url)).hexdigest()[:32]
    cached, known = _latest(home)
    if cached and url in _unreachable:
        return cached
    remote = _Remote(url)
    try:
        version = _version_in_time(remote) if cached else remote.version()
    except Error as error:
        if not cached:
            raise
        _unreachable.add(url)
        warnings.warn(f"{error}; using the cached copy, which may be out of date", stacklevel=4)
        return cached
    if cached and version and version == known:
        return cached
    try:
        return _refresh(remote, home, version)
    except OSError as error:
        raise Error(f"{url}: cannot be cached: {error}; NAVPACK_CACHE names the folder") from error
