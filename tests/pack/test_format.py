import json
import struct

import pytest
import xxhash
from safetensors.numpy import load_file

from support.command import build
from support.workspace import varied_workspace

BLOCK = 16 * 1024


@pytest.fixture(scope="module", params=["raw", "png"])
def pack(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("format")
    corpus = varied_workspace(folder / "workspace", environments=70)
    return build(corpus, folder / "pack", image_store=request.param)


def batch_files(pack):
    return [file for split in pack.splits for file in pack.batch_files(split)]


def test_the_manifest_ends_in_its_own_checksum(pack):
    text = (pack.folder / "manifest.json").read_bytes()
    head, name, tail = text.rpartition(pack.manifest["id"].encode())
    assert (xxhash.xxh3_128_hexdigest(head), tail) == (name.decode(), b'"\n}\n')
    assert (pack.manifest["format"], pack.manifest["version"]) == ("navpack", 1)


def test_the_manifest_vouches_for_every_listed_file(pack):
    assert {file.name for file in pack.data.iterdir()} == {*pack.manifest["files"], "maps"}
    for name, entry in pack.manifest["files"].items():
        data = (pack.data / name).read_bytes()
        assert len(data) == entry["bytes"]
        assert xxhash.xxh3_128_hexdigest(data[: entry.get("head_bytes")]) == entry["checksum"]


def test_a_batch_files_head_vouches_for_each_block_of_its_body(pack):
    assert batch_files(pack)[0].stat().st_size > 3 * BLOCK
    for file in batch_files(pack):
        body = file.read_bytes()[pack.manifest["files"][file.name]["head_bytes"] :]
        expected = [
            xxhash.xxh3_64_intdigest(body[i : i + BLOCK]) for i in range(0, len(body), BLOCK)
        ]
        assert load_file(file)["block_checksums"].view("u8").tolist() == expected


def test_maps_are_named_by_their_checksums_and_all_used(pack):
    used = {cells["map"].tobytes().hex() for split in pack.splits for cells in pack.cells(split)}
    assert {file.stem for file in pack.map_files()} == used
    for file in pack.map_files():
        name = xxhash.xxh3_128_hexdigest(file.read_bytes())
        assert file == pack.data / "maps" / name[:2] / f"{name}.safetensors"
        assert list(load_file(file)) in (["pixels"], ["png"])
    assert pack.manifest["maps"]["bytes"] == sum(file.stat().st_size for file in pack.map_files())


def test_tensors_are_as_the_manifest_declares_and_aligned(pack):
    for file in batch_files(pack):
        tensors, data = load_file(file), file.read_bytes()
        (size,) = struct.unpack_from("<Q", data)
        for name, entry in json.loads(data[8 : 8 + size]).items():
            assert (8 + size + entry["data_offsets"][0]) % tensors[name].itemsize == 0
        for name, field in pack.manifest["fields"].items():
            leading = 2 if field["layout"] == "padded" else 1
            assert tensors[name].dtype.name == field["dtype"]
            assert list(tensors[name].shape[leading:]) == field["shape"]


def test_each_map_keeps_its_name_relative_to_the_corpus(pack):
    assert next(pack.cells("train"))["map_name"].tobytes() == b"configs/env_img/simulator/0.png"
