"""navpack.torch: Loader, Dataset and collate."""

import pickle
import traceback
import weakref

import numpy as np
import pytest
import torch
from devices import FakeCuda, FakeMps
from torch.utils.data import DataLoader, IterableDataset

import navpack
from batches import BATCH_SIZE, assert_same, chunks, expected_batch, indices, shuffled
from navpack.torch import Dataset, Loader, collate

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def assert_tensors(batch, expected):
    arrays = {k: v.numpy() if isinstance(expected[k], np.ndarray) else v for k, v in batch.items()}
    assert_same(arrays, expected)


class Wrapper(IterableDataset):
    def __init__(self, batches):
        self.batches = batches

    def __iter__(self):
        return iter(self.batches)


class ShardedByWorker(IterableDataset):
    def __init__(self, pack):
        self.pack = pack

    def __iter__(self):
        worker = torch.utils.data.get_worker_info()
        return iter(Loader(self.pack, rank=worker.id, world_size=worker.num_workers))


@pytest.mark.parametrize(
    ("options", "dtype"), [({}, "float32"), ({"image_dtype": torch.uint8}, "uint8")]
)
def test_a_loader_gives_the_batches_as_tensors(pack, samples, options, dtype):
    batches = list(Loader(pack, shuffle=True, **options))
    for batch, chosen in zip(batches, shuffled(len(samples)), strict=True):
        assert_tensors(batch, expected_batch(samples, chosen, image_dtype=dtype))


def test_tensors_share_the_readers_memory(pack):
    array = np.zeros(3, np.uint8)
    assert Loader(pack)._present({"x": array})["x"].data_ptr() == array.ctypes.data


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float16, torch.float32, torch.float64])
def test_every_tensor_reaches_the_device_also_after_pickling(pack, dtype):
    loader = pickle.loads(pickle.dumps(Loader(pack, device="meta", image_dtype=dtype)))
    batch = next(iter(loader))
    assert {value.device.type for value in batch.values() if torch.is_tensor(value)} == {"meta"}
    assert (batch["input_image"].dtype, batch["path_state"].dtype) == (dtype, torch.uint8)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_maps_go_to_cuda_as_pinned_bytes_and_get_the_same_values(pack, samples, dtype):
    loader = Loader(pack, device="cuda", image_dtype=dtype)
    with FakeCuda() as cuda, torch.device("cuda"):
        batch = next(iter(loader))
    assert_tensors(batch, expected_batch(samples, range(4), image_dtype=dtype))
    blocks = {tensor.untyped_storage()._cdata for tensor in cuda.pinned}
    assert all(tensor.untyped_storage()._cdata in blocks for tensor in cuda.sent)
    assert not any(tensor.ndim > 2 for tensor in cuda.pinned), "a map or mask was copied"
    assert [tensor.dtype for tensor in cuda.sent if tensor.ndim == 4] == [torch.uint8]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_on_mps_only_float64_stays_on_the_cpu(pack, samples, dtype):
    with FakeMps() as mps:
        batch = next(iter(Loader(pack, device="mps", image_dtype=dtype)))
    assert_tensors(batch, expected_batch(samples, range(4), image_dtype=dtype))
    assert len(mps.sent) == sum(
        torch.is_tensor(v) and v.dtype != torch.float64 for v in batch.values()
    )


def test_a_loader_is_a_data_loader_that_is_freed_without_a_collection(pack, samples):
    loader = Loader(pack)
    assert isinstance(loader, DataLoader) and isinstance(loader, navpack.Reader)
    assert (len(loader.dataset), loader.batch_size) == (len(samples), BATCH_SIZE)
    assert len(loader.batch_sampler) == len(list(loader))
    reference = weakref.ref(loader)
    del loader
    assert reference() is None


@pytest.mark.parametrize("name", ["sampler", "batch_sampler", "dataset"])
def test_a_program_may_give_a_loader_its_own_attributes(pack, name):
    loader = Loader(pack)
    setattr(loader, name, loader)
    getattr(loader, name).set_epoch(3)
    assert loader.state_dict()["epoch"] == 3


def test_an_allocators_tensor_cannot_be_resized_under_the_reader(pack):
    given = []
    reader = iter(Loader(pack, allocator=lambda n: given.append(torch.empty(n)) or given[-1]))
    next(reader)
    with pytest.raises(RuntimeError, match="not resizable"):
        given[-1].resize_(2 * len(given[-1]))


@pytest.mark.parametrize("context", [None, "fork", "spawn"])
def test_a_dataset_and_collate_give_a_loaders_batches(pack, samples, context):
    workers = {"num_workers": 2, "multiprocessing_context": context} if context else {}
    dataset = Dataset(pack)
    assert dataset[-1]["id"] == samples[-1]["id"]
    loader = DataLoader(dataset, BATCH_SIZE, collate_fn=collate, **workers)
    for batch, chosen in zip(loader, chunks(range(len(samples))), strict=True):
        assert_tensors(batch, expected_batch(samples, chosen, image_dtype="float32"))


def test_collate_pads_paths_with_zeros_and_keeps_meta_apart(pack, samples):
    dataset = Dataset(pack, fields=["path", "meta"])
    batch = collate(list(dataset))
    assert batch["meta"] == [sample["meta"] for sample in samples]
    for found, sample in zip(batch["path"], samples, strict=True):
        padding = [[0, 0]] * (len(found) - len(sample["path"]))
        assert torch.equal(found, torch.tensor(sample["path"] + padding))


def test_a_dataset_refuses_a_bad_index_and_options_of_order(pack, samples):
    with pytest.raises(IndexError, match=f"has {len(samples)}"):
        Dataset(pack)[len(samples)]
    with pytest.raises(TypeError, match="no option 'shuffle'"):
        Dataset(pack, shuffle=True)


@pytest.mark.parametrize("wrap", [lambda reader: reader, Wrapper, lambda r: Wrapper(iter(r))])
@pytest.mark.parametrize("kind", [navpack.Reader, Loader])
def test_workers_that_would_repeat_the_data_are_sent_to_dataset(pack, kind, wrap):
    loader = DataLoader(wrap(kind(pack)), None, num_workers=2, multiprocessing_context="fork")
    with pytest.raises((TypeError, navpack.UsageError), match=r"navpack\.torch\.Dataset") as e:
        list(loader)
    # Left in a cycle, the iterator would be collected after its queues, and wait for its workers.
    traceback.clear_frames(e.tb)


def test_workers_may_each_open_their_own_share(pack, samples):
    loader = DataLoader(ShardedByWorker(pack), None, num_workers=2, multiprocessing_context="fork")
    found = indices({"index": batch["index"][batch["valid"]]} for batch in loader)
    assert sorted(index for step in found for index in step) == list(range(len(samples)))


def test_a_loader_writes_into_a_callers_tensors(pack, samples):
    given = []

    def allocator(size):
        given.append(torch.empty(size, dtype=torch.uint8))
        return given[-1]

    batch = next(iter(Loader(pack, allocator=allocator)))
    assert_tensors(batch, expected_batch(samples, range(4), image_dtype="float32"))
    assert batch["input_image"].data_ptr() in [tensor.data_ptr() for tensor in given]
