"""What a pack holds."""

import functools
import json
import os
from pathlib import Path
from typing import Any

from navpack import _native
from navpack._build import StrPath


class Pack:
    """A pack's splits, vocabulary and options. It serves wherever a pack's path does.

    Attributes:
        path: The pack's folder, absolute.
        id: The checksum that identifies its contents.
        splits: The number of samples in each split, by name.
        options: The options that it was built with.
    """

    __module__ = "navpack"

    def __init__(self, path: StrPath) -> None:
        self._handle, text, data_folder = _native.pack_open(os.fsencode(path))
        self._manifest: dict[str, Any] = json.loads(text)
        self._data_folder = Path(os.fsdecode(data_folder))
        self.path = self._data_folder.parent
        self.id: str = self._manifest["id"]
        self.splits: dict[str, int] = self._manifest["splits"]
        self.options: dict[str, Any] = self._manifest["options"]

    @functools.cached_property
    def vocab(self) -> list[str]:
        """The words. Word `i` has the id `i + 2`, after `<UNK>` and `<PAD>`."""
        return _native.pack_words(self._handle)

    @property
    def token_count(self) -> int:
        """The number of token ids: the rows that an embedding table needs."""
        return int(self._manifest["tokenizer"]["first_word_id"]) + len(self.vocab)

    @property
    def padding_id(self) -> int:
        """The id that pads `token_ids`."""
        return int(self._manifest["tokenizer"]["padding_id"])

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type["Pack"], tuple[Path]]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        splits = ", ".join(f"{name} {count:,}" for name, count in self.splits.items())
        return f"<navpack.Pack {str(self.path)!r}: {splits}; {len(self.vocab):,} words>"
