"""The contenders that give windows of steps."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from robomimic.utils import dataset, obs_utils
from torch.utils.data import DataLoader

from harness.readers import AHEAD
from harness.serving import Batch, Source
from harness.windows import BATCH_SIZE, KEYS, OBSERVATIONS, SEQ_LENGTH
from navpack import Window
from navpack.torch import Loader


def flattened(loader: Iterable[Mapping[str, Any]], ahead: int) -> Source:
    def epoch() -> Iterator[Batch]:
        for batch in loader:
            groups = [batch[group][key] for group in ("obs", "next_obs") for key in OBSERVATIONS]
            yield [*groups, *(batch[key] for key in KEYS)]

    return Source(epoch, ahead)


def open_navpack(pack: Path, threads: int) -> Source:
    loader = Loader(
        pack,
        window=Window(SEQ_LENGTH, next_obs=True),
        fields=["obs", "next_obs", *KEYS],
        batch_size=BATCH_SIZE,
        shuffle=True,
        threads=threads,
    )
    return flattened(loader, AHEAD)


def open_robomimic(file: Path, workers: int) -> Source:
    """With its full cache."""
    obs_utils.initialize_obs_modality_mapping_from_dict({"low_dim": list(OBSERVATIONS)})
    items = dataset.SequenceDataset(
        str(file), OBSERVATIONS, KEYS, seq_length=SEQ_LENGTH, hdf5_cache_mode="all"
    )
    loader = DataLoader(
        items, BATCH_SIZE, shuffle=True, num_workers=workers, persistent_workers=workers > 0
    )
    return flattened(loader, 2 * workers)
