"""Folders that are made once, and control of the page cache."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.process import say


def remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def cached(folder: Path, make: Callable[[Path], object]) -> Path:
    """Call `make` on an empty `folder`, unless an earlier call ran to its end."""
    stamp = folder.with_name(folder.name + ".done")
    if not (stamp.exists() and folder.exists()):
        say(f"Making {folder}")
        stamp.unlink(missing_ok=True)
        remove(folder)
        folder.mkdir(parents=True)
        make(folder)
        os.sync()
        stamp.touch()
    return folder


def files_in(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file())


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_in(folder))


def warm(folder: Path) -> None:
    block = bytearray(1 << 20)
    for path in {path.resolve() for path in files_in(folder)}:
        with path.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass


def evict(folder: Path) -> None:
    os.sync()  # dirty pages cannot be dropped
    for path in files_in(folder):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
