"""Writes valid inputs for the fuzz targets to start from. Usage: seeds.py FOLDER"""

import gzip
import io
import json
import pickle
import sys
from collections import OrderedDict
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import save

from support import corpora

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def pickles():
    line = np.arange(6).reshape(3, 2)
    paths = [
        line / 3,
        np.asfortranarray(line.astype(">f4")),
        line.astype("f2"),
        line.astype(np.longdouble),
        line.astype("i2"),
        line.astype(object),
        [line[0], (np.float32(1), "2.5")],
    ]
    for protocol in range(6):
        for path in paths:
            step = {"instruction": "Go to the café\n", "seg_path": path, "env_id": np.int64(0)}
            yield pickle.dumps([step, step], protocol)
        nested = {"seg_path": [[1, 2**70]], "seg_idx": 1}
        extra = [b"\xff" * 300, bytearray(2), {1}, frozenset("a"), OrderedDict(a=None), True]
        step = {"instruction": np.str_("stop " * 60), "metadata": nested, "extra": extra}
        yield pickle.dumps([[step]], protocol)
        yield pickle.dumps(np.arange(8, dtype="u1").reshape(2, 2, 2).transpose(1, 0, 2), protocol)


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def rasters():
    values = np.arange(0, 240, 2, dtype="u1").reshape(5, 8, 3)
    for orientation, mode in enumerate(["L", "RGB", "CMYK"] * 3):
        exif = Image.Exif()
        exif[0x112] = orientation
        picture = Image.fromarray(values).convert(mode)
        yield saved(picture, "JPEG", exif=exif, progressive=orientation % 2, optimize=True)
    for mode in "1", "L", "P", "LA", "RGB", "RGBA":
        yield saved(Image.fromarray(values).convert(mode), "PNG")
    yield saved(Image.fromarray(values[..., 0].astype("u2")), "PNG")
    yield saved(Image.fromarray(values), "JPEG")[:-2] + bytes(20) + b"\xff\xd9"
    yield b"P5\n# 0.050 m/pix\n8 5\n255\n" + values[..., 0].tobytes()
    yield b"P6 8 5 1023\r\n" + values.astype(">u2").tobytes()
    for array in values, values.astype("f2"), values[..., 0] > 9, np.asfortranarray(values, ">f4"):
        for version in (1, 0), (2, 0):
            file = io.BytesIO()
            np.lib.format.write_array(file, array, version)
            yield file.getvalue()


def records():
    entries = [
        {"instruction": "Turn left at the Cafe\u0301 😀", "path": [[1, 2], [60.5, "3e1"]]},
        {"id": 7.0, "Split": "val", "instruction": "ΟΔΟΣ", "path": [[0, 1]], "image": ".\\records"},
        {"instruction": "", "path": [[-1e30, 4], [1, 1]], "bounds": [0, 9, 9, 0], "x": np.nan},
        {"instruction": "a", "path": [[0, 0]], "tags": ["a", 1], "meta": {"b": [None], "a": {}}},
        {"instruction": "b", "start": [3, 4], "layers": {"b": "layer.png", "a": "./layer.png"}},
        {
            "instruction": "c",
            "path": [[1, 1]],
            "arrays": {"clip": [[0.5, None], [1, True]], "n": 3},
        },
    ]
    lines = "\n".join(json.dumps(entry) for entry in entries)
    yield from (json.dumps(entry, ensure_ascii=False).encode() for entry in entries)
    yield from (lines.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be"))
    yield gzip.compress(lines.encode(), mtime=0)
    yield json.dumps(entries).encode()
    yield "\r\n".join(json.dumps(entry, indent=1) for entry in entries).encode()


def packs():
    """In the form that pack.c describes."""
    names = ["vocab.json", "word_counts.json", "skipped.jsonl", "graph.safetensors"]
    names += ["train-00000.safetensors", "dev-00000.safetensors"]
    for folder in sorted(filter(Path.is_dir, FIXTURES.glob("pack-*"))):
        (data,) = folder.glob("data-*")
        maps = sorted(data.glob("maps/*/*"))
        tiles = sorted(data.glob("tiles/*/*"))
        files = [folder / "manifest.json", *(data / name for name in names), *maps[:1], *tiles]
        joined = b"<next file>".join(file.read_bytes() if file.exists() else b"" for file in files)
        for file in maps:
            joined = joined.replace(bytes.fromhex(file.stem), bytes(16))
        for number, file in enumerate(tiles):
            joined = joined.replace(bytes.fromhex(file.stem), bytes(15) + bytes([number + 1]))
        yield joined.replace(data.name.removeprefix("data-").encode(), b"0" * 32)


def routes():
    """In the form that routes.c describes."""
    graph = {
        "positions": np.arange(9.0).reshape(3, 3),
        "points": np.arange(6.0).reshape(3, 2),
        "links": np.array([[1, 0]]),
        "scan_starts": np.array([0, 2, 3]),
        "ids": np.frombuffer(b"a\0b\0a\0", np.uint8),
        "scans": np.frombuffer(b"x\0y\0", np.uint8),
        "counts_hops": np.array([False]),
    }
    objects = {"b": {"5": {"visible_pos": [1]}}}
    dense = {"1": {"locations": [[6, 0, 0], [5, 1, 0]]}}
    rest = [json.dumps(part) for part in (corpora.viewpoints(), objects, dense)]
    rest += ["a,0,40.7,-74\nb,0,40.8,-74\nc,0,40.8,-73.9\n", "a,0,b\nb,0,a\nb,90,c\n"]
    one, walk = {"instructions": ["Go."]}, [["a", 0, 0], ["b", 0, 0]]
    for entries, predictions in [
        ([corpora.r2r_entry(**one)], {"1_0": ["a", "b", "north"]}),
        (
            [corpora.r2r_entry(objId=5, id="1_5", **one)],
            [{"instr_id": "1_5_0", "trajectory": walk}],
        ),
        ({"episodes": [corpora.episode()]}, {"1": [{"position": [6, 0, 0]}, [1, 2, 3]]}),
        (corpora.street_entry(), {"instances": {"1": {"agent_pano_path": ["a", "b"]}}}),
    ]:
        texts = [json.dumps(entries), json.dumps(predictions), *rest]
        yield b"<next file>".join([*map(str.encode, texts), save(graph)])


TARGETS = {
    "pack": packs,
    "pickle": pickles,
    "raster": rasters,
    "records": records,
    "routes": routes,
}


def write(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target]()):
        (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    for name in TARGETS:
        write(name, Path(sys.argv[1]) / name)
