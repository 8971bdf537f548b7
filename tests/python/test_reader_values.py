"""What a Reader's batches hold, and who owns them."""

import gc

import numpy as np
import pytest

import navpack
from batches import MAX_LEN, assert_same, chunks, expected_batch, indices, shuffled
from support import model

pytestmark = pytest.mark.exact_values


@pytest.mark.parametrize("threads", [1, 3])
def test_every_key_has_the_models_value(pack, samples, threads):
    reader = navpack.Reader(pack, threads=threads)
    steps = chunks(range(len(samples)))
    assert len(reader) == len(steps)
    for batch, chosen in zip(reader, steps, strict=True):
        assert_same(batch, expected_batch(samples, chosen))


def test_a_split_is_chosen_by_name(pack, source):
    found = [name for batch in navpack.Reader(pack, "dev") for name in batch["id"]]
    assert found == [sample["id"] for sample in model.samples(source, "dev")]


@pytest.mark.parametrize("dtype", ["float16", "float32", np.float64, np.dtype("float32")])
def test_float_maps_are_divided_in_single_precision(pack, samples, dtype):
    batch = next(iter(navpack.Reader(pack, image_dtype=dtype)))
    assert_same(batch, expected_batch(samples, range(4), image_dtype=dtype))


def test_pad_max_pads_to_max_len(pack, samples):
    for index, batch in enumerate(navpack.Reader(pack, pad="max", batch_size=1)):
        assert_same(batch, expected_batch(samples, [index], width=MAX_LEN))


def test_channels_first_is_contiguous(pack, samples):
    image = next(iter(navpack.Reader(pack, channels_first=True)))["input_image"]
    expected = expected_batch(samples, range(4))["input_image"].transpose(0, 3, 1, 2)
    assert image.flags.c_contiguous and np.array_equal(image, expected)


def test_a_patch_is_set_if_any_of_its_pixels_is(pack, samples):
    (batch,) = navpack.Reader(pack, patch_size=16, fields="path_patches", batch_size=len(samples))
    masks = np.stack([sample["mask"] for sample in samples])
    assert_same(batch, {"path_patches": masks.reshape(-1, 4, 16, 4, 16).max(axis=(2, 4))})


def test_path_and_meta_come_when_named(pack, samples):
    batch = next(iter(navpack.Reader(pack, fields=["path", "path_length", "meta"])))
    lengths = np.array([len(sample["path"]) for sample in samples[:4]], np.int64)
    paths = np.zeros((4, lengths.max(), 2), np.float32)
    for row, length in enumerate(lengths):
        paths[row, :length] = samples[row]["path"]
    meta = [sample["meta"] for sample in samples[:4]]
    assert_same(batch, {"path": paths, "path_length": lengths, "meta": meta})


def test_drop_last_and_limit_shorten_the_epoch(pack, samples):
    steps = chunks(range(len(samples)))
    for options, kept in ({"drop_last": True}, steps[:-1]), ({"limit": 2}, steps[:2]):
        reader = navpack.Reader(pack, **options)
        assert (len(reader), indices(reader)) == (len(kept), kept)


def test_ranks_take_turns_and_get_equally_many_batches(pack, samples):
    world = len(samples) - 1
    first, (last,) = shuffled(len(samples), size=world)
    for rank in (0, 1, world - 1):
        batches = list(
            navpack.Reader(pack, shuffle=True, batch_size=1, rank=rank, world_size=world)
        )
        assert indices(batches) == [[first[rank]], [last]]
        assert [batch["valid"].tolist() for batch in batches] == [[True], [rank == 0]]


def test_arrays_are_writable_views_of_foreign_memory(pack):
    batch = next(iter(navpack.Reader(pack)))
    arrays = [value for value in batch.values() if isinstance(value, np.ndarray)]
    assert len(arrays) == 11
    for array in arrays:
        assert array.flags.writeable and array.flags.aligned and not array.flags.owndata
        assert not isinstance(array.base, np.ndarray | bytes | bytearray)


# Large buffers come from a pool and small ones from malloc.
@pytest.mark.parametrize(("size", "dtype"), [(4, "uint8"), (64, "float64")])
def test_a_kept_view_outlives_later_epochs_and_the_reader(pack, samples, size, dtype):
    reader = navpack.Reader(pack, shuffle=True, batch_size=size, image_dtype=dtype)
    kept = [batch["input_image"][:, 1:] for batch in reader]
    for _ in range(10):
        for batch in reader:
            batch["input_image"][:] = 0
    reader.close()
    del reader
    gc.collect()
    for view, chosen in zip(kept, shuffled(len(samples), size=size), strict=True):
        expected = expected_batch(samples, chosen, image_dtype=dtype)["input_image"]
        assert np.array_equal(view, expected[:, 1:])


def test_writing_to_a_batch_changes_no_later_one(pack, samples):
    reader = navpack.Reader(pack, batch_size=len(samples), image_dtype="float64")
    expected = expected_batch(samples, range(len(samples)), image_dtype="float64")
    for _ in range(10):
        (batch,) = reader
        assert_same(batch, expected)
        for key in ("input_image", "path_state", "token_ids"):
            batch[key][:] = 7


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_batch_too_large_for_the_cache_has_the_same_values(pack, samples, dtype):
    (batch,) = navpack.Reader(pack, batch_size=1024, image_dtype=dtype)
    assert_same(batch, expected_batch(samples, range(len(samples)), image_dtype=dtype))
