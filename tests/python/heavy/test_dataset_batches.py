"""A Dataset's samples on their way through wrappers and `collate`."""

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader, Subset

import navpack
from navpack.torch import Dataset, Loader, Sampler, collate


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


class Lengths(Dataset):
    def __getitem__(self, index):
        return super().__getitem__(index)["length"]


class WrappedLengths:
    def __init__(self, pack):
        self.inner = Dataset(pack)

    def __getitem__(self, index):
        return self.inner[index]["length"]

    def __getattr__(self, name):
        return getattr(self.inner, name)


@pytest.mark.parametrize("kind", [Lengths, WrappedLengths])
def test_a_subclass_or_a_wrapper_keeps_its_own_getitem(pack, samples, kind):
    expected = [len(samples[index]["command"]) for index in (3, 1)]
    for loader in (
        DataLoader(kind(pack), 2, sampler=[3, 1]),
        DataLoader(Subset(kind(pack), [3, 1]), 2),
    ):
        assert next(iter(loader)).tolist() == expected


@pytest.mark.parametrize("wordpiece", [False, True])
def test_step_fields_may_have_the_names_of_other_keys(tmp_path, out, wordpiece):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\ngo\n")
    options = {"tokenizer": "wordpiece", "vocab": tmp_path / "vocab.txt"} if wordpiece else {}
    names = [f"obs/{name}" for name in ("command", "meta", "token_ids", "path_nodes", "padding_id")]
    with navpack.Writer(out, **options) as writer:
        for length in 3, 1:
            steps = {name: np.full(length, 7) for name in [*names, "path_nodes", "padding_id"]}
            writer.add(instruction="go " * length, steps=steps, arrays={"command": [length]})
    batch = collate(list(Dataset(out)))
    assert_equal(batch, next(iter(Loader(out))))
    assert batch["obs"]["command"].tolist() == [[7, 7, 7], [7, 0, 0]]


def test_whole_samples_within_a_dict_are_padded_as_samples(pack):
    samples = [Dataset(pack)[index] for index in range(4)]
    assert_equal(collate([{"anchor": sample} for sample in samples])["anchor"], collate(samples))


def test_a_sampler_shuffles_whatever_the_default_device_is(pack, samples):
    sampler = Sampler(Dataset(pack))
    with torch.device("meta"):
        assert sorted(sampler) == list(range(len(samples)))
