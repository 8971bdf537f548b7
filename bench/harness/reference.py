"""good_robot's navigation_data.py as a contender."""

import importlib
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness.serving import Batch, Source, peak_mib, sample_checksums
from harness.session import Figures
from harness.truth import BATCH_SIZE, MAX_LEN, encode_words, register_drone_state

# A whole epoch of the reference would take longer than all the other contenders together.
BATCHES = 4


def load(script: Path, workspace: Path, out: Path) -> Any:
    register_drone_state()
    sys.path.insert(0, str(script.parent))
    sys.dont_write_bytecode = True
    out.mkdir(exist_ok=True)
    # It fails with shuffle=True.
    return importlib.import_module(script.stem).NavigationDatasetReader(
        dir=workspace, out_path=out, batch_size=BATCH_SIZE, max_len=MAX_LEN, shuffle=False
    )


def build(script: Path, workspace: Path, out: Path) -> Figures:
    reference = load(script, workspace, out)
    start = time.perf_counter()
    reference.preprocess_batches()
    return {"seconds": time.perf_counter() - start, "peak_mib": peak_mib()}


def checksums(batches: Iterable[Batch]) -> Iterator[Iterable[int]]:
    for maps, masks, commands in batches:
        words = [encode_words([word for word in row if word != "<PAD>"]) for row in commands]
        yield from sample_checksums([(maps, masks, words)])


def open_reader(script: Path, workspace: Path, out: Path) -> Source:
    reference = load(script, workspace, out)

    def epoch() -> Iterator[Batch]:
        for batch in reference.read("train", BATCHES):
            yield batch["input_image"], batch["path_state"], batch["command"]

    return Source(epoch, checksums=checksums)
