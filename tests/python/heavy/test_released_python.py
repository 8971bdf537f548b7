"""The names, arguments and pickles of each release, from tests/fixtures/python-RELEASE."""

import inspect
import json
import pydoc

import pytest
from devices import FakeCuda
from fixtures.make_python_api import GRAPH, MAPS, Unpickler, describe_options, parameters

import navpack
from batches import indices
from support.command import FIXTURES
from support.order import shuffled_item

RELEASES = sorted(FIXTURES.glob("python-*"))
PICKLES = [file for release in RELEASES for file in sorted(release.glob("*.pickle"))]
EPOCH_2 = [shuffled_item(11, 12, 2, position) for position in range(11)]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_every_name_and_argument_is_still_there(release):
    api, loader = json.loads((release / "api.json").read_text()), navpack.torch.Loader(MAPS)
    for kind, keywords in api["options"].items():
        assert set(keywords) <= set(describe_options()[kind])
    for path, old in api["names"].items():
        owner, _, name = path.rpartition(".")
        found = getattr(
            loader if owner.endswith(".Loader") and not old else pydoc.locate(owner), name
        )
        if old is None:
            continue
        new = parameters(found)
        by_position = [p for p in old if p["kind"] == "POSITIONAL_OR_KEYWORD"]
        assert [p["name"] for p in new[: len(by_position)]] == [p["name"] for p in by_position], (
            path
        )
        now = {p["name"]: p for p in new}
        for parameter in old:
            assert parameter.items() <= now.pop(parameter["name"]).items(), path
        assert all("default" in p or "VAR" in p["kind"] for p in now.values()), path
        assert inspect.isfunction(found), path


def rest(reader):
    return [index for step in indices(reader) for index in step]


def rotations(dataset):
    return [int(sample["rotation"]) for sample in dataset]


def in_epoch_3():
    reader = navpack.Reader(MAPS, augment="rotate")
    reader.set_epoch(3)
    return [turn for batch in reader for turn in batch["rotation"]]


def goes_on(metric, key, prediction=None, **options):
    """A perfect score, before and after one more batch."""
    before, batch = metric.compute(), next(iter(navpack.Reader(MAPS, **options)))
    metric.update(batch[prediction], batch)
    return before[key] == metric.compute()[key] == 1


def on_cuda(loader):
    with FakeCuda() as cuda:
        return rest(loader) == list(range(11)) and cuda.pinned


WORKS = {
    "Pack": lambda pack: pack.splits["train"] == 11 and pack.vocab,
    "Reader": lambda reader: rest(reader) == EPOCH_2[2:],
    "Window": lambda window: window == navpack.Window(2, 3, goal=True),
    "Picture": lambda picture: picture.id in picture._repr_html_(),
    "UsageError": lambda error: isinstance(error, navpack.UsageError),
    "Loader": lambda loader: len(loader.dataset) == 11 and rest(loader) == EPOCH_2[2:],
    "TrainingLoader": lambda loader: rest(loader) == EPOCH_2[2:],
    "CudaLoader": on_cuda,
    "Dataset": lambda dataset: rotations(dataset) == in_epoch_3(),
    "Sampler": lambda s: sorted(s) == list(range(11)) and rotations(s.dataset) == in_epoch_3(),
    "DataModule": lambda data: (len(data.train_dataloader()), len(data.val_dataloader())) == (6, 1),
    "InputReader": lambda reader: reader.next()["t"].tolist() == [0, 1],
    "PixelScores": lambda scores: goes_on(scores, "f1", "path_state"),
    "PatchScores": lambda scores: goes_on(scores, "f1", "path_patches", patch_size=4),
    "StopDistance": lambda scores: goes_on(scores, "success_rate", "goal_position"),
    "RouteScores": lambda scores: scores.compute()["spl"] == 1,
    "NavigationDatasetReader": lambda reader: len(next(reader.read("dev"))["command"]) == 2,
    "Trajectory": lambda trajectory: trajectory.command == ["go"],
    "Mix": lambda mix: mix.weights == [0.3, 0.1] and len(rest(navpack.Reader(mix))) == 13,
    "MixReader": lambda reader: rest(reader) == MIX_REST,
    "Crop": lambda crop: len(navpack.Reader(MAPS, crop=crop)) > 0 and crop.center == "route",
    "Graph": lambda graph: len(graph) == len(navpack.Pack(GRAPH).nodes),
}
MIX_REST = [3, 0, 5]  # as the release itself went on


@pytest.mark.parametrize("file", PICKLES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_released_pickle_loads_and_works(file):
    with file.open("rb") as saved:
        assert WORKS[file.stem](Unpickler(saved).load())
