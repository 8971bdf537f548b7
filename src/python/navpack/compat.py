"""The three names that the reference's trainer imports from `navigation_data`.

from navpack.compat import NavigationDatasetReader, NavigationImageTrajectory, configure_parser
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from navpack import _native
from navpack._batch import Batch
from navpack._build import build
from navpack._build_options import StrPath
from navpack._errors import Error, UsageError, needs_extra
from navpack._options import whole_number
from navpack._pack import Pack
from navpack._parser import configure_parser

with needs_extra("compat"):
    import torch

    from navpack.torch import Loader

__all__ = ["PAD", "NavigationDatasetReader", "NavigationImageTrajectory", "configure_parser"]

PAD = "<PAD>"

_PIXELS_PER_METRE = 100
_SPLITS = ("train", "dev", "test")
_FIELDS = ("command", "image_name", "path_state", "start_position", "length", "input_image")
_SPACY_RULES = (
    "prefix_search",
    "suffix_search",
    "infix_finditer",
    "token_match",
    "url_match",
    "rules",
)


def _check_tokenizer(tokenizer: object) -> None:
    kind = type(tokenizer)
    is_spacy = (kind.__module__, kind.__name__) == ("spacy.tokenizer", "Tokenizer")
    if tokenizer is not None and (not is_spacy or any(getattr(tokenizer, r) for r in _SPACY_RULES)):
        found = "one with rules" if is_spacy else f"{kind.__module__}.{kind.__qualname__}"
        raise UsageError(
            "navpack splits at white space as spaCy's bare Tokenizer(nlp.vocab) does, and cannot "
            f"run another tokenizer; pass that one or None, not {found}"
        )


class NavigationImageTrajectory:
    """One sample, with the reference's attributes. Packs are built without it."""

    def __init__(
        self,
        image_path: StrPath,
        path: npt.NDArray[Any],
        command: str,
        tokenizer: object = None,
        max_len: int = 40,
        image_size: int = 512,
        width: int = 8,
    ) -> None:
        _check_tokenizer(tokenizer)
        pixels = np.asarray(path) * _PIXELS_PER_METRE
        if (
            pixels.ndim != 2
            or pixels.shape[1] != 2
            or not pixels.size
            or not np.isfinite(pixels).all()
        ):
            raise UsageError(f"path must hold finite points, shape (N, 2); found {pixels.shape}")
        size, width = (
            whole_number("image_size", image_size, 1, 2**14 - 1),
            whole_number("width", width, 0, 2**14 - 1),
        )
        points, mask = np.ascontiguousarray(pixels, float), np.zeros((1, size, size), np.uint8)
        text = _native.compat_sample(command, points, size, width, mask)
        words = text.split("\0")[:-1]

        self.image_path, self.tokenizer, self.width = image_path, tokenizer, width
        self.command, self.lengths, self.traj_vocab = words[:max_len], [len(words)], set(words)
        self.path = pixels.astype(np.int64)
        self.path_state = torch.from_numpy(mask)
        self.start_pos = torch.from_numpy(self.path[:1].copy())


class NavigationDatasetReader:
    """The reference's reader, over a pack in `out_path`.

    `build_options` are further options of `navpack.build`, for `preprocess_batches`.
    """

    def __init__(
        self,
        dir: StrPath | None,
        out_path: StrPath,
        path_width: int = 8,
        read_limit: int = -1,
        batch_size: int = 64,
        max_len: int = 40,
        tokenizer: object = None,
        shuffle: bool = True,
        is_bert: bool = False,
        overfit: bool = False,
        **build_options: object,
    ) -> None:
        _check_tokenizer(tokenizer)
        if out_path is None:
            raise UsageError("the pack's folder is missing: set out_path, or --out-path")
        self.dir, self.out_path = Path(dir or ""), Path(out_path)
        self.path_width, self.read_limit = path_width, read_limit
        self.batch_size, self.max_len, self.tokenizer = batch_size, max_len, tokenizer
        self.shuffle, self.is_bert, self.overfit = shuffle, is_bert, overfit
        self._build_options = build_options

    @property
    def path_dict(self) -> dict[str, Path]:
        """The folder of each split's files. That of "train" holds vocab.json."""
        return dict.fromkeys(_SPLITS, self._open_pack()._data_folder)

    def preprocess_batches(self) -> None:
        """Build the pack with `--compat`, replacing an earlier one as the reference does."""
        names = ("path_width", "read_limit", "batch_size", "max_len")
        options: dict[str, Any] = {name: getattr(self, name) for name in names}
        options |= {"compat": True, "overwrite": True} | self._build_options
        build(self.dir, self.out_path, **options)

    def pad_command(self, commands: list[list[str]], max_len: int) -> list[list[str]]:
        """Cut or pad each command, in place, to `max_len` words."""
        commands[:] = [(words + [PAD] * max_len)[:max_len] for words in commands]
        return commands

    def read(self, split: str, limit: int | None = None) -> Iterator[Batch]:
        """One epoch, or its first `limit` batches. NumPy's global seed decides the shuffle."""
        pack = self._open_pack()
        self._warn_of_differences(pack)
        shuffle = self.shuffle and split == "train"
        with Loader(
            pack,
            split,
            fields=_FIELDS,
            image_dtype="float64",
            pad="longest",
            shuffle=shuffle,
            seed=int(np.random.randint(2**31)) if shuffle else 0,
            limit=limit,
            world_size=1,
            prefetch=1,
        ) as loader:
            for batch in loader:
                batch["image_paths"] = [self.dir / name for name in batch.pop("image_name")]
                batch["length"] = batch["length"].tolist()
                if self.is_bert:
                    self.pad_command(batch["command"], self.max_len)
                yield batch

    def _open_pack(self) -> Pack:
        if not (self.out_path / "manifest.json").exists():
            raise Error(
                f"{self.out_path} holds no pack; make one with `navpack build --cfg CONFIG "
                "--compat`, or with preprocess_batches()"
            )
        return Pack(self.out_path)

    def _warn_of_differences(self, pack: Pack) -> None:
        if not pack.options["compat"]:
            warnings.warn(
                f"{pack.path} was built without --compat, "
                "so some of its values are not the reference's",
                stacklevel=3,
            )
        if pack.options["path_width"] != self.path_width:
            warnings.warn(
                f"{pack.path} was built with a path width of {pack.options['path_width']}, "
                f"not {self.path_width}; its masks are read as they are",
                stacklevel=3,
            )
