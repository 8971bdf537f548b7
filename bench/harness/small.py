"""The sections on packs of many small samples: records without maps."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from harness.context import Context
from harness.entries import RATE, single
from harness.files import cached
from harness.process import BenchError
from harness.report import Target, print_results, ratio
from harness.rounds import compete
from harness.session import Checksums
from harness.truth import BATCH_SIZE, PATH_WIDTH, checksum, encode_words, token_ids
from harness.worker import worker

IMAGE_SIZE, WORDS, POINTS = 64, 20_000, 8
FEWEST = 10_000
LEAST_RATIOS = {100_000: 0.7, 500_000: 0.6}
CHECKED_BATCHES = 150


def mask_checksum(path: list[list[int]]) -> int:
    mask = np.zeros((IMAGE_SIZE, IMAGE_SIZE), np.uint8)
    for x, y in path:
        mask[y - PATH_WIDTH : y + PATH_WIDTH, x - PATH_WIDTH : x + PATH_WIDTH] = 1
    return checksum(mask)


def generate(count: int, folder: Path) -> None:
    """Write the records, and the checksums of each one's mask, tokens and words."""
    random = np.random.default_rng(0)
    texts, checksums = [], np.empty((count, 3), np.uint32)
    with (folder / "train.jsonl").open("w") as file:
        for number in range(count):
            words = [f"word{word}" for word in random.zipf(1.3, random.integers(5, 30)) % WORDS]
            path = random.integers(PATH_WIDTH, IMAGE_SIZE - PATH_WIDTH, (POINTS, 2)).tolist()
            texts.append(" ".join(words))
            record = {"id": number, "instruction": texts[-1], "path": path}
            print(json.dumps(record), file=file)
            checksums[number] = mask_checksum(path), 0, checksum(encode_words(words))
    rows = zip(token_ids(texts), texts, strict=True)
    checksums[:, 1] = [checksum(row[: len(text.split())]) for row, text in rows]
    np.save(folder / "checksums.npy", checksums)


def source_and_pack(context: Context, count: int) -> tuple[Path, Path]:
    name = f"small-{count}"
    source = cached(context.scratch / name, partial(generate, count))
    return source, context.packed(name, source / "train.jsonl", f"--image-size={IMAGE_SIZE}")


def verify(source: Path, count: int, delivered: Checksums) -> None:
    """Require `count` true samples, shuffled. Each starts with its index."""
    indices = [index for index, *_ in delivered]
    if len(indices) != count or len(set(indices)) != count:
        raise BenchError(f"its {len(indices)} samples are not {count} different ones")
    if indices == sorted(indices):
        raise BenchError("it did not shuffle")
    expected = np.load(source / "checksums.npy")[indices]
    if wrong := (np.array(delivered)[:, 1:] != expected).any(axis=1).sum():
        raise BenchError(f"{wrong} of its {count} samples are wrong")


def small(context: Context) -> list[Target]:
    entries = []
    for count in (FEWEST, *LEAST_RATIOS):
        source, pack = source_and_pack(context, count)
        check = partial(verify, source, CHECKED_BATCHES * BATCH_SIZE)
        entries.append(single(f"{count:,} samples", worker("readers.open_small", pack=pack), check))
    uncached = worker("readers.open_small", pack=pack, cache_bytes=0)
    entries.append(single("the last with cache_bytes=0", uncached, check))
    fewest, *others, _ = results = compete(entries, context.runs)
    columns = {**RATE, "first_rate": "first epoch", "added_mib": "MiB beyond the imports"}
    print_results("Reading small samples from Python, by the pack's size", results, columns, fewest)
    return [
        Target(f"{many.name} against {FEWEST:,}", ratio(many, fewest, "rate"), "≥", bound)
        for many, bound in zip(others, LEAST_RATIOS.values(), strict=True)
    ]
