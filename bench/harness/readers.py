"""navpack from Python as a contender."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import navpack
from harness.serving import Batch, Source, sample_checksums
from harness.small import CHECKED_BATCHES
from harness.truth import BATCH_SIZE, PATCH, checksum, encode_words

FIELDS = ["input_image", "path_state", "token_ids"]
AHEAD = 8  # more than a reader makes ahead by default


def columns(batches: Iterable[Mapping[str, Any]], fields: Sequence[str]) -> Source:
    return Source(lambda: ([batch[field] for field in fields] for batch in batches), AHEAD)


def shuffled(pack: Path, batch_size: int = BATCH_SIZE, **options: Any) -> navpack.Reader:
    return navpack.Reader(pack, "train", batch_size=batch_size, shuffle=True, **options)


def open_reader(pack: Path, **options: Any) -> Source:
    return columns(shuffled(pack, pad="max", fields=FIELDS, **options), FIELDS)


def open_indexed(pack: Path) -> Source:
    fields = ["map_index", "path_patches", "token_ids"]

    def checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
        maps = navpack.Pack(pack).maps("train")
        return sample_checksums([maps[numbers], *rest] for numbers, *rest in batches)

    reader = shuffled(pack, pad="max", fields=fields, patch_size=PATCH)
    return replace(columns(reader, fields), checksums=checksums)


def undo_augmentation(batch: Batch) -> Batch:
    """The maps and masks as they were, to be checked against the truth."""
    *pictures, _, turns, flips = batch
    return [
        [
            np.rot90(one, -turn)[:, :: -1 if flip else 1]
            for one, turn, flip in zip(kind, turns, flips, strict=True)
        ]
        for kind in pictures
    ]


def open_augmented(pack: Path) -> Source:
    fields = [*FIELDS, "rotation", "flipped"]
    reader = shuffled(pack, pad="max", fields=fields, augment=["rotate", "flip"])
    return replace(
        columns(reader, fields),
        checksums=lambda batches: sample_checksums(map(undo_augmentation, batches)),
    )


def open_small(pack: Path, **options: Any) -> Source:
    """Reads the default fields."""
    reader = shuffled(pack, **options)

    def checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
        for batch in islice(batches, CHECKED_BATCHES):
            for index, mask, tokens, length, words in zip(*batch, strict=True):
                parts = mask, tokens[:length], encode_words(words[:length])
                yield index, *map(checksum, parts)

    fields = ["index", "path_state", "token_ids", "length", "command"]
    return replace(columns(reader, fields), checksums=checksums)
