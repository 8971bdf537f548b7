"""Writes corpora of records, and reads their packs with or without maps."""

import json

import numpy as np
from PIL import Image

from support.command import flags, navpack, refusal
from support.packs import Pack
from support.workspace import noise

SIZE = 32


def record(**keys):
    return {"instruction": "go left", "path": [[4, 5], [6, 7]], **keys}


def lines(entries, **keywords):
    return "".join(json.dumps(entry, **keywords) + "\n" for entry in entries)


def write(file, contents):
    """`contents` is bytes, text, or a list of records."""
    text = lines(contents) if isinstance(contents, list) else contents
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode() if isinstance(text, str) else text)
    return file


def write_map(file, width=SIZE, height=SIZE, seed=0):
    pixels = noise(seed, height, width, 3)
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(file, compress_level=1)
    return pixels


def arguments(source, out, **options):
    return ["build", source, out, *flags(**{"image_size": SIZE, "path_width": 2, **options})]


def build(source, out, **options):
    """The pack, with what the command printed as `.stdout` and `.stderr`."""
    done = navpack(*arguments(source, out, **options))
    pack = Pack(out)
    pack.stdout, pack.stderr = done.stdout, done.stderr
    return pack


def failed_build(source, out, status=1, **options):
    message = refusal(*arguments(source, out, **options), status=status)
    assert not (out / "manifest.json").exists()
    return message


def texts(pack, field, split="train"):
    return [cells[field].tobytes().decode() for cells in pack.cells(split)]


def paths(pack, split="train"):
    return [cells["path"].tolist() for cells in pack.cells(split)]


def masks(pack, split="train"):
    return np.array([pack.mask(cells["mask_runs"]) for cells in pack.cells(split)])
