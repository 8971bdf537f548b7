"""A Dataset's epoch, wherever the dataset has been copied to; and its transform."""

import copy
import pickle
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import navpack
from navpack.metrics import StopDistance
from navpack.torch import Dataset, Loader, collate

OPTIONS = {"augment": ["rotate", "flip"], "fields": ["index"]}


def turns(batches):
    return [turn for batch in batches for turn in batch["rotation"].tolist()]


@pytest.fixture
def epochs(pack):
    reader = navpack.Reader(pack, **OPTIONS)
    return [turns(reader) for _ in range(3)]


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_persistent_workers_follow_set_epoch(pack, epochs, context):
    dataset = copy.deepcopy(Dataset(pack, **OPTIONS))
    workers = {"num_workers": 1, "persistent_workers": True, "multiprocessing_context": context}
    loader = DataLoader(dataset, 5, collate_fn=collate, **workers)
    for epoch in 0, 2, 1:
        dataset.set_epoch(epoch)
        assert turns(loader) == epochs[epoch]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda d: pickle.loads(pickle.dumps(d))]
)
def test_a_copy_keeps_the_epoch_and_then_has_its_own(pack, epochs, clone):
    first = Dataset(pack, **OPTIONS)
    first.set_epoch(1)
    second = clone(first)
    first.set_epoch(2)
    assert [turns([collate(list(d))]) for d in (second, first)] == epochs[1:]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_stateful_dataloader_restores_the_epoch(pack, epochs, workers):
    def make():
        return StatefulDataLoader(
            Dataset(pack, **OPTIONS), 5, collate_fn=collate, num_workers=workers
        )

    first, second = make(), make()
    first.dataset.set_epoch(1)
    next(iter(first))
    second.load_state_dict(first.state_dict())
    assert turns(second) == epochs[1][5:]
    second.dataset.set_epoch(2)
    assert turns(second) == epochs[2]


@pytest.mark.parametrize("reads", [(False, False), (True, False), (False, True), (True, True)])
def test_an_earlier_state_goes_back(pack, epochs, reads):
    dataset, states = Dataset(pack, **OPTIONS), []
    for epoch, read in zip((1, 2), reads, strict=True):
        dataset.set_epoch(epoch)
        if read:
            list(dataset)
        states.append(dataset.state_dict())
    dataset.load_state_dict(states[0])
    assert dataset.state_dict() == states[0]
    assert turns([collate(list(dataset))]) == epochs[1]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_stateful_dataloader_from_an_epochs_end_keeps_the_next_epoch(pack, epochs, workers):
    first, second = (
        StatefulDataLoader(Dataset(pack, **OPTIONS), 5, collate_fn=collate, num_workers=workers)
        for _ in range(2)
    )
    first.dataset.set_epoch(1)
    list(first)
    second.dataset.load_state_dict(first.dataset.state_dict())
    second.load_state_dict(first.state_dict())
    second.dataset.set_epoch(2)
    assert turns(second) == epochs[2]


def test_an_epoch_that_never_moves_is_warned_of(pack):
    loader = DataLoader(Dataset(pack, **OPTIONS), 5, collate_fn=collate)
    with pytest.warns(UserWarning, match="epoch is not moving") as caught:
        turns([*loader, *loader, *loader, *loader])
    assert len(caught) == 1


def test_a_transform_is_given_each_sample(pack, samples):
    dataset = Dataset(pack, transform=lambda sample: {"twice": 2 * sample["index"]})
    (batch,) = DataLoader(dataset, len(samples), collate_fn=collate)
    assert batch["twice"].tolist() == list(range(0, 2 * len(samples), 2))
    assert dataset[3] == {"twice": 6}


def test_wordpiece_is_padded_rightly_after_a_trainer_has_dropped_keys(tmp_path, out):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\ngo\n")
    rows = [{"instruction": text, "path": [[1, 1]]} for text in ("go", "go go")]
    navpack.build(rows, out, tokenizer="wordpiece", vocab=tmp_path / "vocab.txt")
    kept = [{"token_ids": sample["token_ids"]} for sample in Dataset(out)]
    assert collate(kept)["token_ids"].tolist() == [[2, 4, 3, 0], [2, 4, 4, 3]]


def test_a_loader_without_its_process_group_warns(pack, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.warns(UserWarning, match="no process group yet"):
        len(Loader(pack))


@pytest.mark.parametrize(("current", "expected"), [(0, 3), (2, 2)])
def test_metrics_gather_over_nccl_on_the_ranks_own_gpu(monkeypatch, current, expected):
    """Against stand-ins for NCCL and CUDA."""
    used = []
    dist = SimpleNamespace(
        get_world_size=lambda: 1,
        get_backend_config=lambda: "cuda:nccl",
        group=SimpleNamespace(WORLD=None),
        all_gather_object=lambda parts, own: parts.__setitem__(0, own),
    )
    monkeypatch.setattr(navpack._ranks, "group", lambda: dist)
    monkeypatch.setenv("LOCAL_RANK", "3")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: current)
    monkeypatch.setattr(torch.cuda, "device", lambda device: nullcontext(used.append(device)))
    StopDistance().compute()
    assert used == [expected]
