"""transform= and augment= in navpack.torch."""

import torch

from batches import indices
from navpack.torch import Dataset, Loader, collate


def test_a_transform_is_given_each_batch_of_tensors(pack):
    doubled = Loader(pack, transform=lambda batch: {"index": batch["index"].mul(2)})
    assert indices(doubled) == [[2 * i for i in step] for step in indices(Loader(pack))]


def test_a_dataset_augments_as_a_loader_does_in_each_epoch(pack):
    options = {"augment": ["rotate", "flip"], "seed": 4}
    dataset, loader = Dataset(pack, **options), Loader(pack, batch_size=1000, **options)
    for epoch in range(2):
        dataset.set_epoch(epoch)
        found, expected = collate(list(dataset)), next(iter(loader))
        assert found["instruction"] == expected["instruction"]
        for key in "rotation", "flipped", "input_image", "path_state", "token_ids":
            assert torch.equal(found[key], expected[key]), key
