"""A DataLoader takes whole batches from a Dataset, which must behave as separate samples."""

import pickle

import pytest
import torch
from torch.utils.data import DataLoader, Subset

from navpack.torch import Dataset, collate

CHOSEN = [5, 0, -1, 5, 2]
EVERYTHING = ["input_image", "path_state", "token_ids", "command", "path", "meta", "id"]


def assert_equal(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        for key in expected:
            assert_equal(found[key], expected[key])
    elif torch.is_tensor(expected):
        torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)
    else:
        assert found == expected


@pytest.mark.parametrize(
    "options", [{}, {"fields": EVERYTHING}, {"augment": ["rotate"], "patch_size": 8}]
)
def test_samples_taken_together_are_those_taken_alone(pack, options):
    dataset = Dataset(pack, **options)
    alone, together = [dataset[index] for index in CHOSEN], dataset.__getitems__(CHOSEN)
    for found, expected in zip(together, alone, strict=True):
        assert_equal(found, expected)
    assert_equal(collate(pickle.loads(pickle.dumps(together))), collate(alone))
    batch = collate(together)
    assert_equal(batch, collate(alone))
    assert batch["input_image"].data_ptr() == together[0]["input_image"].data_ptr()


def replace_a_value(samples):
    samples[1]["input_image"] = samples[1]["input_image"] * 0


def add_a_key(samples):
    for sample in samples:
        sample["weight"] = 2.0


def change_a_word(samples):
    samples[0]["command"][0] = "hop"


def write_in_place(samples):
    samples[0]["path_state"].fill_(7)
    samples[3]["token_ids"][0] = 0


def reshape_in_place(samples):
    for sample in samples:
        sample["input_image"].unsqueeze_(0)


@pytest.mark.parametrize(
    "change",
    [
        list.reverse,
        list.pop,
        replace_a_value,
        add_a_key,
        change_a_word,
        write_in_place,
        reshape_in_place,
    ],
)
def test_collate_sees_what_a_collate_fn_has_changed(pack, change):
    dataset = Dataset(pack)
    alone, together = [dataset[index] for index in CHOSEN], dataset.__getitems__(CHOSEN)
    change(alone)
    change(together)
    assert_equal(collate(together), collate(alone))


def test_a_subclass_keeps_its_own_getitem(pack):
    class Lengths(Dataset):
        def __getitem__(self, index):
            return super().__getitem__(index)["length"]

    lengths = next(iter(DataLoader(Subset(Lengths(pack), [3, 1]), 2)))
    assert lengths.tolist() == [Dataset(pack)[index]["length"] for index in (3, 1)]
