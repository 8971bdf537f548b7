"""The reader's caches change what is read from files, and never a value."""

import shutil
import time
from itertools import product

import pytest

import navpack
from batches import assert_same, run_script
from support import records
from support.packs import Pack
from support.workspace import noise

MAPS, SIZE = 8, 256
MAP_BYTES = SIZE * SIZE * 3


@pytest.fixture(scope="module", params=["raw", "png"])
def shared_maps(request, tmp_path_factory):
    """Each of the maps has eight samples, which lie apart."""
    folder = tmp_path_factory.mktemp("maps")
    for i in range(MAPS):
        records.write_map(folder / f"{i}.png", SIZE, SIZE, seed=i)
    entries = [
        records.record(image=f"{i % MAPS}.png", path=[[9, 9], [99, 120]]) for i in range(8 * MAPS)
    ]
    source = records.write(folder / "records.jsonl", entries)
    navpack.build(source, folder / "pack", image_size=SIZE, image_store=request.param)
    return folder / "pack"


@pytest.fixture
def copy(shared_maps, out):
    return Pack(shutil.copytree(shared_maps, out))


def bytes_read():
    try:
        with open("/proc/self/io") as counts:
            return int(counts.readline().split()[1])
    except OSError:
        pytest.skip("this kernel does not count a process's reads")


def maps_read(reader):
    """In one epoch. Noise is as large in a PNG as raw, and all the rest is less than one map."""
    before = bytes_read()
    for _ in reader:
        pass
    return (bytes_read() - before) // MAP_BYTES


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"image_dtype": "float16", "channels_first": True},
        {"augment": ["rotate", "flip"]},
        {"image_size": 32, "augment": ["rotate"]},
    ],
)
def test_values_do_not_depend_on_the_cache(shared_maps, options):
    def epochs(**more):
        reader = navpack.Reader(shared_maps, shuffle=True, **options, **more)
        return [*reader, *reader]

    # With one sample in a batch, no map is shared.
    alone = epochs(batch_size=1, cache_bytes=0, threads=1)
    for cache_bytes, threads in product((0, 1, 3 * MAP_BYTES, None), (1, 5)):
        found = epochs(batch_size=32, cache_bytes=cache_bytes, threads=threads)
        images = [image for batch in found for image in batch["input_image"]]
        for image, single in zip(images, alone, strict=True):
            assert (image == single["input_image"][0]).all()


def test_a_large_batch_of_uncached_maps_is_right_and_stays_checked(out):
    """Once checked, such maps come in pieces. These end within one, and lie unaligned."""
    maps = noise(0, 32, 301, 301, 3)
    with navpack.Writer(out, image_size=301, batch_size=32) as writer:
        for one in maps:
            writer.add(image=one)
    time.sleep(0.03)  # Only the check of a file that is older than this is remembered.
    reader = navpack.Reader(out, cache_bytes=0)
    for _ in range(3):
        assert (reader.take(range(32))["input_image"] == maps).all()
    file = Pack(out).map_files()[0]
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    with pytest.raises(navpack.Error, match=file.name):
        reader.take(range(32))


def test_a_cached_map_is_read_once(shared_maps):
    reader = navpack.Reader(shared_maps, batch_size=4, shuffle=True, threads=2, cache_bytes=2**30)
    assert (maps_read(reader), maps_read(reader)) == (MAPS, 0)


def test_a_map_is_read_once_for_a_batch_without_a_cache(shared_maps):
    reader = navpack.Reader(shared_maps, batch_size=8 * MAPS, cache_bytes=0, threads=8)
    reader.take(range(8 * MAPS))  # From here on, the batch file is in its own cache.
    before = bytes_read()
    reader.take(range(8 * MAPS))
    assert (bytes_read() - before) // MAP_BYTES == MAPS


@pytest.mark.parametrize("room", [0, 3])
def test_the_cache_keeps_no_more_than_it_may(copy, room):
    reader = navpack.Reader(copy.folder, cache_bytes=(room + 1) * MAP_BYTES - 1)
    for index in range(MAPS):
        reader._item(index)
    for file in copy.map_files():
        file.unlink()
    for index in range(room):
        reader._item(index)
    for index in range(room, MAPS):
        with pytest.raises(navpack.Error, match=r"\.safetensors"):
            reader._item(index)


def test_a_cached_map_is_served_whatever_happens_to_its_file(copy):
    reader = navpack.Reader(copy.folder, batch_size=4, cache_bytes=2**30)
    expected = list(reader)
    for file in copy.map_files():
        file.write_bytes(b"ruined")
    for found, batch in zip(reader, expected, strict=True):
        assert_same(found, batch)


def test_a_damaged_map_never_enters_the_cache(copy, shared_maps):
    intact = {file: file.read_bytes() for file in copy.map_files()}
    for file, data in intact.items():
        file.write_bytes(data[:-99] + bytes([data[-99] ^ 1]) + data[-98:])
    reader = navpack.Reader(copy.folder, threads=4)
    for _ in range(2):
        with pytest.raises(navpack.Error, match="|".join(file.name for file in intact)):
            next(iter(reader))
    for file, data in intact.items():
        file.write_bytes(data)
    assert_same(next(iter(reader)), next(iter(navpack.Reader(shared_maps))))


def test_a_negative_size_is_refused(shared_maps):
    with pytest.raises(navpack.UsageError, match="cache_bytes"):
        navpack.Reader(shared_maps, cache_bytes=-1)


@pytest.mark.no_sanitizer  # ASan's allocator may be locked across a fork
def test_a_child_forked_while_maps_load_reads_them_itself(shared_maps):
    script = """
        import os, sys, zlib, navpack
        def digest(reader):
            reader.set_epoch(0)
            return [zlib.crc32(batch["input_image"]) for batch in reader]
        expected = digest(navpack.Reader(sys.argv[1], batch_size=4))
        for cache_bytes in [0, None] * 10:
            reader = navpack.Reader(sys.argv[1], batch_size=4, threads=4, cache_bytes=cache_bytes)
            next(iter(reader))
            if os.fork() == 0:
                os._exit(digest(reader) != expected)
            assert os.wait()[1] == 0 and digest(reader) == expected
    """
    run_script(script, shared_maps)


@pytest.mark.parametrize(
    ("options", "ranks", "fits"),
    [
        ({}, 1, True),
        ({}, 10**9, False),
        ({"cache_bytes": MAPS * MAP_BYTES}, 1, True),
        ({"cache_bytes": MAPS * MAP_BYTES - 1}, 1, False),
        ({"cache_bytes": MAP_BYTES, "indices": [0, MAPS]}, 1, True),
    ],
)
def test_one_warning_says_that_png_maps_do_not_fit(
    shared_maps, monkeypatch, recwarn, options, ranks, fits
):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    reader = navpack.Reader(shared_maps, **options)
    assert len([*reader, *reader]) > 0
    is_png = navpack.Pack(shared_maps).options["image_store"] == "png"
    assert ["raise cache_bytes" in str(w.message) for w in recwarn] == [True] * (
        is_png and not fits
    )
