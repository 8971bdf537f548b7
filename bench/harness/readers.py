"""navpack from Python as a contender."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import navpack
from harness import consumers
from harness.process import BenchError
from harness.serving import Batch, Source, sample_checksums
from harness.small import CHECKED_BATCHES, every_other_tag
from harness.truth import BATCH_SIZE, MAX_LEN, checksum, encode_words

FIELDS = ["input_image", "path_state", "token_ids"]
AHEAD = 8  # more than a reader makes ahead by default


def columns(batches: Iterable[Mapping[str, Any]], fields: Sequence[str]) -> Source:
    return Source(lambda: ([batch[field] for field in fields] for batch in batches), AHEAD)


def shuffled(pack: "Path | navpack.Mix", **options: Any) -> navpack.Reader:
    """An earlier release runs this too, and has no Mix."""
    return navpack.Reader(pack, "train", batch_size=BATCH_SIZE, shuffle=True, **options)


def open_reader(pack: Path, **options: Any) -> Source:
    return columns(shuffled(pack, pad="max", fields=FIELDS, **options), FIELDS)


def open_consumed(pack: Path, library: Path) -> Source:
    return replace(open_reader(pack), consume=consumers.byte_reader(library))


def open_trained(pack: Path, step: float) -> Source:
    return replace(open_reader(pack), consume=consumers.sleeper(step))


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


def open_small(pack: Path, tags_among: int = 0, **options: Any) -> Source:
    """Reads the default fields. With `tags_among`, asks for half of that many samples by tag."""
    reader = shuffled(pack, tags=every_other_tag(tags_among) if tags_among else None, **options)

    def checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
        for batch in batches if tags_among else islice(batches, CHECKED_BATCHES):
            for index, mask, tokens, length, words in zip(*batch, strict=True):
                parts = mask, tokens[:length], encode_words(words[:length])
                yield index, *map(checksum, parts)

    fields = ["index", "path_state", "token_ids", "length", "command"]
    return replace(columns(reader, fields), checksums=checksums)


def open_mix(first: Path, second: Path) -> Source:
    """The packs hold the same samples, so the check takes every other one from each."""
    fields = [*FIELDS, "index", "source"]
    reader = shuffled(navpack.Mix([first, second], [1, 1]), pad="max", fields=fields)

    def checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
        for batch in batches:
            for *sample, index, source in zip(*batch, strict=True):
                if index % 2 == source:
                    yield map(checksum, sample)

    return replace(columns(reader, fields), checksums=checksums)


def open_order(pack: Path, shuffle: bool) -> Source:
    fields = ["source", "index"]
    mix = navpack.Mix([pack, pack], [1, 1] if shuffle else None)
    return replace(
        columns(navpack.Reader(mix, batch_size=BATCH_SIZE, shuffle=shuffle, fields=fields), fields),
        checksums=lambda batches: (pair for batch in batches for pair in zip(*batch, strict=True)),
    )


def open_shrunk(pack: Path, image_size: int, threads: int) -> Source:
    fields = ["input_image"]
    return columns(shuffled(pack, fields=fields, image_size=image_size, threads=threads), fields)


def build_with_release(folder: Path, workspace: Path, out: Path) -> None:
    """An earlier release need not read today's packs, so it builds its own."""
    if not Path(navpack.__file__).is_relative_to(folder):
        raise BenchError(f"navpack came from {navpack.__file__}, not from {folder}")
    navpack.build(workspace, out, batch_size=BATCH_SIZE, max_len=MAX_LEN)
