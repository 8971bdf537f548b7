"""Reads a pack with the safetensors package and none of navpack's code."""

import io
import json
import struct
import zlib

import numpy as np
import xxhash
from PIL import Image
from safetensors.numpy import load_file

MODES = {1: "L", 3: "RGB", 4: "RGBA"}


class Pack:
    def __init__(self, folder):
        self.folder = folder
        self.manifest = json.loads((folder / "manifest.json").read_bytes())
        self.options = self.manifest["options"]
        self.splits = self.manifest["splits"]
        self.data = folder / f"data-{self.manifest['id']}"

    @property
    def vocab(self):
        return json.loads((self.data / "vocab.json").read_bytes())

    @property
    def skipped(self):
        lines = (self.data / "skipped.jsonl").read_bytes().splitlines()
        return [json.loads(line) for line in lines]

    def batch_files(self, split):
        files = self.manifest["files"]
        return [self.data / name for name in files if files[name].get("split") == split]

    def map_files(self):
        return sorted(self.data.glob("maps/*/*"))

    def image(self, name):
        tensors = load_file(self.data / "maps" / name[:2] / f"{name}.safetensors")
        if "pixels" in tensors:
            return tensors["pixels"]
        picture = Image.open(io.BytesIO(tensors["png"].tobytes()))
        return np.atleast_3d(np.asarray(picture.convert(MODES[self.options["channels"]])))

    def levels(self, cell, pixel_bytes):
        """Each level of the tile file that a row names, as (H, W, bytes), and checked."""
        name, (height, width) = cell[:2].tobytes(), cell[2:]
        tensors = load_file(self.data / "tiles" / name.hex()[:2] / f"{name.hex()}.safetensors")
        index, levels, number = tensors["tile_index"].view("u8"), [], 0
        while number + 1 < len(index):
            level = np.zeros((height, width, pixel_bytes), np.uint8)
            for top in range(0, height, 64):
                for left in range(0, width, 64):
                    stored = tensors["tile_bytes"][
                        index[number, 0] : index[number + 1, 0]
                    ].tobytes()
                    bound = name + struct.pack("<QQ", number, xxhash.xxh3_64_intdigest(stored))
                    assert xxhash.xxh3_64_intdigest(bound) == index[number, 1]
                    raw = (
                        zlib.decompress(stored)
                        if self.manifest["maps"]["store"] == "png"
                        else stored
                    )
                    tile = level[top : top + 64, left : left + 64]
                    tile[:] = np.frombuffer(raw, np.uint8).reshape(tile.shape)
                    number += 1
            levels.append(level)
            height, width = (height + 1) // 2, (width + 1) // 2
        return levels

    def mask(self, runs):
        size = self.options["image_size"]
        mask = np.zeros(size * size, np.uint8)
        for start, length in runs.tolist():
            mask[start : start + length] = 1
        return mask.reshape(size, size)

    def cells(self, split):
        """Each sample's part of each field, as stored."""
        for file in self.batch_files(split):
            tensors = load_file(file)
            for row in range(self.manifest["files"][file.name]["samples"]):
                cells = {}
                for name, field in self.manifest["fields"].items():
                    if field["layout"] == "rows":
                        first, end = tensors[f"{name}.offsets"][row : row + 2]
                        cells[name] = tensors[name][first:end]
                    else:
                        cells[name] = tensors[name][row]
                yield cells

    def samples(self, split="train"):
        """A split's samples, in the form that the model gives."""
        images, found = {}, []
        for cells in self.cells(split):
            length, name = int(cells["length"]), cells["map"].tobytes().hex()
            assert (cells["token_ids"][length:] == self.manifest["tokenizer"]["padding_id"]).all()
            if name not in images:
                images[name] = self.image(name)
            found.append(
                {
                    "id": cells["id"].tobytes().decode(),
                    "instruction": cells["instruction"].tobytes().decode(),
                    "command": cells["command"].tobytes().decode().split("\0")[:-1],
                    "token_ids": cells["token_ids"][:length].tolist(),
                    "length": length,
                    "full_length": int(cells["full_length"]),
                    "path": cells["path"].tolist(),
                    "start_position": cells["start_position"].tolist(),
                    "goal_position": cells["goal_position"].tolist(),
                    "meta": json.loads(cells["meta"].tobytes()),
                    "mask": self.mask(cells["mask_runs"]),
                    "image": images[name],
                }
            )
        return found

    def column(self, key, split="train"):
        return [sample[key] for sample in self.samples(split)]
