"""Each Python contender: how its data set is written, and how it is read.

Imports are local because each peer is installed in an environment of its own.
"""

# Peers have no types, or are not installed where the types are checked.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

import importlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.truth import BATCH_SIZE, MAP_SHAPE, MAX_LEN, SIDE, Array, Samples

Batch = Sequence[Any]  # maps, masks and tokens
Epoch = Callable[[], Iterable[Batch]]

LAYOUT: dict[str, tuple[np.dtype[Any], tuple[int, ...]]] = {
    "map": (np.dtype(np.uint8), MAP_SHAPE),
    "mask": (np.dtype(np.uint8), (SIDE, SIDE)),
    "tokens": (np.dtype(np.int64), (MAX_LEN,)),
}
SAMPLES_PER_SHARD = 64
SHUFFLE_BUFFER = 256


def open_navpack(pack: Path, workers: int, *, augment: bool = False) -> Epoch:
    fields = [
        "input_image",
        "path_state",
        "token_ids",
        *(["rotation", "flipped"] if augment else []),
    ]
    options = {"threads": workers or None, "augment": ["rotate", "flip"] if augment else None}
    reader = importlib.import_module("navpack").Reader(
        pack, "train", batch_size=BATCH_SIZE, shuffle=True, pad="max", fields=fields, **options
    )
    return lambda: ([batch[field] for field in fields] for batch in reader)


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


def open_numpy(truth: Path, workers: int) -> Epoch:
    samples, random = Samples(truth), np.random.default_rng(0)

    def epoch() -> Iterator[Batch]:
        order = random.permutation(len(samples))
        for start in range(0, len(order), BATCH_SIZE):
            yield samples[order[start : start + BATCH_SIZE]]

    return epoch


def torch_loader(dataset: object, workers: int, **options: object) -> Epoch:
    loader = importlib.import_module("torch.utils.data").DataLoader(
        dataset, BATCH_SIZE, num_workers=workers, persistent_workers=workers > 0, **options
    )
    return lambda: loader


def open_dataloader(truth: Path, workers: int) -> Epoch:
    return torch_loader(Samples(truth), workers, shuffle=True)


def write_ffcv(truth: Path, out: Path) -> None:
    from ffcv.fields import NDArrayField
    from ffcv.writer import DatasetWriter

    fields = {name: NDArrayField(*layout) for name, layout in LAYOUT.items()}
    DatasetWriter(str(out / "train.beton"), fields, num_workers=1).from_indexed_dataset(
        Samples(truth)
    )


def open_ffcv(data: Path, workers: int) -> Epoch:
    from ffcv.fields.ndarray import NDArrayDecoder
    from ffcv.loader import Loader, OrderOption

    class ParallelDecoder(NDArrayDecoder):  # type: ignore[misc]
        """Shares the copying among the workers, as FFCV's decoder of raw images does."""

        def generate_code(self) -> object:
            code = super().generate_code()
            code.is_parallel = True
            return code

    loader = Loader(
        str(data / "train.beton"),
        batch_size=BATCH_SIZE,
        num_workers=workers,
        os_cache=True,
        order=OrderOption.RANDOM,
        drop_last=False,
        pipelines={name: [ParallelDecoder()] for name in LAYOUT},
    )
    return lambda: loader


def write_litdata(truth: Path, out: Path) -> None:
    from litdata.streaming import Cache

    cache = Cache(str(out), chunk_size=SAMPLES_PER_SHARD)
    for index, sample in enumerate(Samples(truth)):
        cache[index] = sample
    cache.done()
    cache.merge()


def open_litdata(data: Path, workers: int) -> Epoch:
    from litdata import StreamingDataset

    dataset = StreamingDataset(str(data), shuffle=True, drop_last=False)
    return torch_loader(dataset, workers)


def write_webdataset(truth: Path, out: Path) -> None:
    from webdataset import ShardWriter

    with ShardWriter(str(out / "%05d.tar"), maxcount=SAMPLES_PER_SHARD, verbose=0) as shards:
        for index, sample in enumerate(Samples(truth)):
            members = {name: part.tobytes() for name, part in zip(LAYOUT, sample, strict=True)}
            shards.write({"__key__": str(index), **members})


def view_members(members: dict[str, bytes]) -> list[Array]:
    return [
        np.frombuffer(members[name], dtype).reshape(shape)
        for name, (dtype, shape) in LAYOUT.items()
    ]


def open_webdataset(data: Path, workers: int) -> Epoch:
    from webdataset import WebDataset

    shards = [str(path) for path in sorted(data.glob("*.tar"))]
    dataset = WebDataset(shards, shardshuffle=len(shards), empty_check=False)
    return torch_loader(dataset.shuffle(SHUFFLE_BUFFER).map(view_members), workers)


WRITERS = {"ffcv": write_ffcv, "litdata": write_litdata, "webdataset": write_webdataset}
OPENERS: dict[str, Callable[[Path, int], Epoch]] = {
    "navpack": open_navpack,
    "augmented": partial(open_navpack, augment=True),
    "numpy": open_numpy,
    "dataloader": open_dataloader,
    "ffcv": open_ffcv,
    "litdata": open_litdata,
    "webdataset": open_webdataset,
}
