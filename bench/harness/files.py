"""Folders that are made once, control of the page cache, and the speed of the disk."""

import os
import shutil
import time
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


def size_of(folder: Path) -> int:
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


def write_and_sync(out: Path, size: int) -> dict[str, float]:
    block = memoryview(os.urandom(1 << 20))
    out.mkdir()
    start = time.perf_counter()
    with (out / "bytes").open("wb") as file:
        for offset in range(0, size, len(block)):
            file.write(block[: size - offset])
        file.flush()
        os.fsync(file.fileno())
    return {"seconds": time.perf_counter() - start}
