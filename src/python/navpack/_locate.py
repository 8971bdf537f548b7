"""What a reader can read: a pack's folder or URL, an open `Pack`, or a `Mix`."""

import abc
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from navpack import _native
from navpack._build_options import StrPath

StorageOptions = Mapping[str, Any] | None


class Remote(NamedTuple):
    """A pack's URL, and the options of its fsspec file system."""

    url: str
    storage_options: StorageOptions


class OpenSource(abc.ABC):
    """What `Pack` and `Mix` have in common for a reader."""

    _remote: Remote | None = None

    @abc.abstractmethod
    def _parts(self, split: str) -> "_native.Parts":
        """The folders and splits to read, as the C library takes them."""

    @abc.abstractmethod
    def _follow_rebuild(self) -> None:
        """Open any folder again that has been rebuilt, so as to agree with a new reader."""


Source = StrPath | OpenSource


def remote_of(source: Source, storage_options: StorageOptions) -> Remote | None:
    if isinstance(source, OpenSource):
        return source._remote
    is_url = isinstance(source, str) and "://" in source and not os.path.exists(source)
    return Remote(str(source), storage_options) if is_url else None


def folder_of(pack: StrPath, storage_options: StorageOptions) -> bytes:
    """A pack's folder on this machine. A pack that is named by a URL is fetched first."""
    if isinstance(pack, str) and remote_of(pack, storage_options):
        from navpack._fetch import fetch  # it needs the extra "url"

        pack = fetch(pack, storage_options)
    return os.fsencode(pack)
