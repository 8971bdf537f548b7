"""On storage that misbehaves, a reader gives the right values or an error that names the file."""

import json
import os
import shutil
import struct
import time

import pytest
import xxhash

import navpack
from batches import assert_same, run_script
from support import records
from support.command import snapshot
from support.damage import single_byte_changes, with_counts
from support.faults import obey_permissions, with_mode
from support.packs import Pack

BLOCK = 16384


@pytest.fixture
def copy(pack, out):
    return Pack(shutil.copytree(pack, out))


def read(folder, split="train", **options):
    with navpack.Reader(folder, split, **options) as reader:
        yield from reader


@with_counts(1000)
def test_no_changed_byte_gives_a_wrong_value(copy, count):
    expected = {split: list(read(copy.folder, split)) for split in copy.splits}
    for file in single_byte_changes(copy.folder, count):
        try:
            for split, batches in expected.items():
                for found, batch in zip(read(copy.folder, split, threads=1), batches, strict=True):
                    assert_same(found, batch)
        except navpack.Error as error:
            assert file.name in str(error)
        else:
            assert file.name in ("vocab.json", "word_counts.json", "skipped.jsonl")


def test_a_read_only_pack(copy, samples):
    script = """
        import sys, navpack
        print(sum(len(batch["input_image"]) for batch in navpack.Reader(sys.argv[1])))
    """
    before = snapshot(copy.folder)
    with with_mode(0o555, copy.folder, *copy.folder.rglob("*")):
        done = run_script(script, copy.folder, preexec_fn=obey_permissions)
    assert int(done.stdout) == len(samples)
    assert snapshot(copy.folder) == before


def garbled(file):
    data = file.read_bytes()
    return data[:200] + bytes(byte ^ 1 for byte in data[200:])


def replace(file):
    file.with_name("new").write_bytes(garbled(file))
    file.with_name("new").replace(file)


def change_in_place(file):
    """With its size, inode and time of modification as they were."""
    before, data = file.stat(), garbled(file)
    with file.open("r+b") as stream:
        stream.write(data)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


HARM = {
    "cut": lambda file: os.truncate(file, file.stat().st_size // 2),
    "deleted": os.unlink,
    "replaced": replace,
    "changed in place": change_in_place,
}


@pytest.fixture(scope="module", params=["batch files", "raw", "png"])
def long_pack(request, tmp_path_factory):
    """Which of its files to harm, its folder, and its batches. It has several batch files."""
    folder, kind = tmp_path_factory.mktemp("long"), request.param
    for i in range(2):
        records.write_map(folder / f"{i}.png", seed=i)
    entries = [records.record(instruction=f"go {i}", image=f"{i % 2}.png") for i in range(4200)]
    source, out = records.write(folder / "records.jsonl", entries), folder / "pack"
    store = "png" if kind == "png" else "raw"
    navpack.build(source, out, image_size=records.SIZE, batch_size=256, image_store=store)
    return kind, out, list(read(out))


@pytest.mark.parametrize("harm", HARM)
def test_files_harmed_mid_epoch(long_pack, out, harm):
    """Maps have been checked by then, and the last batch file has not been opened."""
    kind, intact, expected = long_pack
    pack = Pack(shutil.copytree(intact, out))
    files = pack.batch_files("train") if kind == "batch files" else pack.map_files()
    time.sleep(0.03)  # Only the check of a file that is older than this is remembered.

    with navpack.Reader(out, cache_bytes=0) as reader:
        pairs = zip(reader, expected, strict=True)
        assert_same(*next(pairs))
        for file in files:
            HARM[harm](file)
        with pytest.raises(navpack.Error) as caught:
            for found, batch in pairs:
                assert_same(found, batch)
    assert any(file.name in str(caught.value) for file in files)


def test_a_pack_overwritten_mid_epoch(copy, source):
    expected = list(read(copy.folder, batch_size=1))
    with navpack.Reader(copy.folder, batch_size=1) as reader:
        pairs = zip(reader, expected, strict=True)
        assert_same(*next(pairs))
        navpack.build(source.root, copy.folder, image_size=64, path_width=5, overwrite=True)
        with pytest.raises(navpack.Error, match=copy.data.name):
            for found, batch in pairs:
                assert_same(found, batch)


def rewrite_manifest(pack):
    """Writes `pack.manifest` as the format asks, and renames the data to match."""
    members = {name: value for name, value in pack.manifest.items() if name != "id"}
    head = json.dumps(members, indent=2).removesuffix("\n}") + ',\n  "id": "'
    name = xxhash.xxh3_128_hexdigest(head.encode())
    (pack.folder / "manifest.json").write_text(head + name + '"\n}\n')
    pack.data.rename(pack.folder / f"data-{name}")


def test_thousands_of_files_with_few_descriptors(copy):
    (first,), files, count = copy.batch_files("train"), copy.manifest["files"], 2000
    entry = files.pop(first.name)
    for i in range(count):
        name = f"train-{i:05}.safetensors"
        files[name] = entry
        if i > 0:
            os.link(first, copy.data / name)
    ids = copy.column("id", "dev")
    copy.manifest["splits"]["train"] *= count
    copy.manifest["counts"]["samples"] = sum(copy.splits.values())
    for name in [name for name in files if files[name].get("split") in ("dev", "test")]:
        files[name] = files.pop(name)
    rewrite_manifest(copy)
    script = """
        import resource, sys, navpack
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        reader = navpack.Reader(sys.argv[1], shuffle=True, threads=8, batch_size=256, limit=32)
        files = {index // int(sys.argv[2]) for batch in reader for index in batch["index"]}
        print(len(files), next(iter(navpack.Reader(sys.argv[1], "dev")))["id"][0])
    """
    visited, first_id = run_script(script, copy.folder, entry["samples"]).stdout.split()
    assert int(visited) > 1900 and first_id == ids[0]


def test_offsets_past_four_gibibytes(copy):
    """A field that the reader does not know, and that is a hole on the disk, comes first."""
    expected = list(read(copy.folder))
    (file,), gap = copy.batch_files("train"), 2**32 + BLOCK
    entry, data = copy.manifest["files"][file.name], file.read_bytes()
    header_end = 8 + struct.unpack_from("<Q", data)[0]
    tensors, old_sums = json.loads(data[8:header_end]), data[header_end : entry["head_bytes"]]
    sums = struct.pack("<Q", xxhash.xxh3_64_intdigest(bytes(BLOCK))) * (gap // BLOCK) + old_sums
    for tensor in tensors.values():
        shift = len(sums) - len(old_sums) + gap
        tensor["data_offsets"] = [offset + shift for offset in tensor["data_offsets"]]
    tensors["block_checksums"] |= {"shape": [len(sums) // 8], "data_offsets": [0, len(sums)]}
    tensors["gap"] = {"dtype": "U8", "shape": [gap], "data_offsets": [len(sums), len(sums) + gap]}
    header = json.dumps(tensors).encode()
    header += b" " * (-len(header) % 8)
    head = struct.pack("<Q", len(header)) + header + sums
    with file.open("wb") as stream:
        stream.write(head)
        stream.seek(gap, os.SEEK_CUR)
        stream.write(data[entry["head_bytes"] :])
    entry.update(
        head_bytes=len(head), bytes=file.stat().st_size, checksum=xxhash.xxh3_128_hexdigest(head)
    )
    rewrite_manifest(copy)
    for found, batch in zip(read(copy.folder), expected, strict=True):
        assert_same(found, batch)
