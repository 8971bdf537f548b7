"""The cached copies of the packs at one URL.

A URL's folder, its home, holds:

    ID/            a whole pack
    ID.checked     the state of that pack's files when they last passed verification
    partial-ID/    a pack that is being downloaded, with only whole files
    parts/*/       the unfinished files of one download
    latest*.json   which pack the server had last
    lock           saves processes from downloading the same files

Nothing relies on the lock, since it may be missing or hold only within one machine. Each process
writes to its own files, and then renames them into place.
"""

import fcntl
import hashlib
import os
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path

from navpack import _native
from navpack._errors import Error, needs_extra
from navpack._remote import MANIFEST, Remote

with needs_extra("url"):
    from tqdm import tqdm

_CONNECTIONS = 16
_DOWNLOADS_OF_A_FILE = 2  # before its damage is blamed on the server
_INSTALL_ATTEMPTS = 4


def write_atomically(file: Path, contents: bytes) -> None:
    draft = file.with_name(f"{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(contents)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Waits for other processes that download into `home`, if the file system has locks."""
    home.mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("ab") as file:
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            with suppress(OSError):  # a forked child may share the file, so closing is not enough
                fcntl.flock(file, fcntl.LOCK_UN)


def _state_of_files(folder: Path) -> bytes:
    """A digest that changes when a file is written, replaced or deleted. It reads no file."""
    digest = hashlib.sha256()
    for parent, folders, files in os.walk(folder):
        folders.sort()
        for name in sorted(files):
            with suppress(FileNotFoundError):
                info = os.stat(os.path.join(parent, name))
                digest.update(f"{name!r} {info.st_size} {info.st_ctime_ns}\n".encode())
    return digest.hexdigest().encode()


def _verify(folder: Path, record: Path) -> dict[str, str]:
    """The message for each missing or damaged file. If there is none, `record` notes the state."""
    state = _state_of_files(folder)
    faults = {
        os.fsdecode(name or MANIFEST): os.fsdecode(message)
        for name, message in _native.pack_faults(os.fsencode(folder))
    }
    if not faults:
        with suppress(OSError):  # the cache may be read-only
            write_atomically(record, state)
    return faults


def is_intact(folder: Path) -> bool:
    """Verifies a cached pack, unless its files are as they were when it last passed."""
    record = folder.with_suffix(".checked")
    with suppress(OSError):
        if record.read_bytes() == _state_of_files(folder):
            return True
    try:
        return not _verify(folder, record)
    except Error:  # the manifest is missing or damaged
        return False


class _Download:
    """One process's attempt to put the pack with this manifest into the cache, or to repair it."""

    def __init__(self, remote: Remote, manifest: bytes, parts: Path) -> None:
        self._remote, self._manifest, self._parts = remote, manifest, parts
        (parts / MANIFEST).write_bytes(manifest)
        try:
            self._data, self._size = _native.pack_data(os.fsencode(parts))
        except Error as error:
            raise Error(str(error).replace(str(parts), remote.url)) from None
        self._earlier_parts = [path for path in parts.parent.iterdir() if path != parts]
        self._downloads: Counter[str] = Counter()
        self.final = parts.parent.with_name(self._data.removeprefix("data-"))
        partial = self.final.with_name(f"partial-{self.final.name}")
        self._folder = self.final if self.final.exists() else partial

    def was_overtaken(self) -> bool:
        """Whether another process has published this pack since the download began."""
        return self._folder != self.final and self.final.exists()

    def run(self) -> None:
        self._folder.mkdir(exist_ok=True)
        (self._parts / MANIFEST).replace(self._folder / MANIFEST)
        for part in self._folder.rglob("*.part"):  # earlier releases kept them here
            part.unlink()
        files = (self._folder / self._data).rglob("*")
        there = sum(file.stat().st_size for file in files if file.is_file())
        with tqdm(
            desc=self._remote.url,
            total=self._size,
            initial=there,
            unit="B",
            unit_scale=True,
            disable=None,
        ) as bar:
            # The manifest names the batch files, and they name the maps, so this takes two rounds.
            while names := self._wanted():
                self._download_all(names, bar)
        self._folder.rename(self.final)

    def _wanted(self) -> list[str]:
        faults = _verify(self._folder, self.final.with_suffix(".checked"))
        lasting = [
            message.replace(str(self._folder), self._remote.url)
            for name, message in faults.items()
            if name == MANIFEST or self._downloads[name] == _DOWNLOADS_OF_A_FILE
        ]
        if lasting:
            more = f" (and {len(lasting) - 1:,} more files)" if lasting[1:] else ""
            raise Error(f"{lasting[0]}{more}; the pack is not cached")
        self._downloads.update(list(faults))
        return list(faults)

    def _download_all(self, names: list[str], bar: tqdm) -> None:
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            for done in as_completed([pool.submit(self._download, name, bar) for name in names]):
                done.result()
        except BaseException:
            self._remote.stopped.set()
            raise
        finally:
            # A stopped transfer may still be waiting for a silent server, so do not wait for it.
            pool.shutdown(wait=False, cancel_futures=True)

    def _download(self, name: str, bar: tqdm) -> None:
        path = f"{self._data}/{name}"
        part, file = self._parts / path.replace("/", "-"), self._folder / path
        if self._downloads[name] == 1:
            self._copy_earlier_part(part)
        self._remote.download(path, part, self._size, bar.update)
        file.parent.mkdir(parents=True, exist_ok=True)
        part.replace(file)

    def _copy_earlier_part(self, part: Path) -> None:
        """Resumes another download. That one may still be running, so its file is only copied."""
        found = [folder / part.name for folder in self._earlier_parts]
        with suppress(FileNotFoundError):
            if longest := max(filter(Path.exists, found), key=os.path.getsize, default=None):
                shutil.copyfile(longest, part)


def _clear_leftovers(home: Path) -> None:
    """Renames before it deletes, so that no running download publishes a half-deleted folder."""
    for leftover in home / "parts", *home.glob("partial-*"):
        with suppress(OSError):
            leftover.rename(home / f"trash-{uuid.uuid4().hex}")
    for trash in home.glob("trash-*"):
        shutil.rmtree(trash, ignore_errors=True)


def install(remote: Remote, home: Path, manifest: bytes) -> Path:
    """Returns the folder of an intact copy of the pack with this manifest."""
    for _ in range(_INSTALL_ATTEMPTS):
        parts, download = home / "parts" / uuid.uuid4().hex, None
        parts.mkdir(parents=True)
        try:
            download = _Download(remote, manifest, parts)
            if not is_intact(download.final):
                download.run()
            if is_intact(download.final):
                _clear_leftovers(home)
                return download.final
        except (Error, OSError):
            # A process that the lock did not hold back may have finished, and moved our folders.
            if parts.exists() and not (download and download.was_overtaken()):
                raise
            remote.stopped.clear()
    raise Error(f"{remote.url}: another process keeps changing its copy in {home}")
