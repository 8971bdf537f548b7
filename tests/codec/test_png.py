import itertools
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from support import model, png
from support.command import build, failed_build
from support.workspace import Workspace, noise

SIZE = 21  # leaves every interlace pass and every packed row with an odd end
GAMMA = png.chunk(b"gAMA", struct.pack(">I", 100_000))
KINDS = [(kind, depth) for kind, depths in png.DEPTHS.items() for depth in depths]


def drawn(kind, depth, interlaced):
    """A file of random samples, and the RGBA pixels that it stands for."""
    wide = noise((kind, depth), SIZE, SIZE, png.SAMPLES[kind], 2).astype(int) @ (256, 1)
    samples = wide >> (16 - depth)
    if kind == png.PALETTE:
        colours = noise("palette", 2**depth, 4)
        chunks = png.chunk(b"PLTE", colours[:, :3].tobytes())
        chunks += png.chunk(b"tRNS", colours[:, 3].tobytes())
        return png.encode(samples, depth, kind, interlaced, chunks), colours[samples[..., 0]]
    levels = samples >> 8 if depth == 16 else samples * 255 // (2**depth - 1)
    pixels = np.full((SIZE, SIZE, 4), 255, np.uint8)
    pixels[..., :3] = levels[..., :3] if kind in (png.RGB, png.RGBA) else levels[..., :1]
    if kind in (png.GREY_ALPHA, png.RGBA):
        pixels[..., 3] = levels[..., -1]
    return png.encode(samples, depth, kind, interlaced, GAMMA), pixels


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_every_colour_type_and_depth_plain_and_interlaced(tmp_path, out, channels):
    workspace = Workspace(tmp_path / "workspace", SIZE)
    for env, ((kind, depth), interlaced) in enumerate(itertools.product(KINDS, (False, True))):
        file, pixels = drawn(kind, depth, interlaced)
        workspace.add(env, pixels=pixels)
        workspace.map_file(env).write_bytes(file)
    model.assert_matches(build(workspace, out, channels=channels), workspace, channels=channels)


def test_a_transparent_colour_becomes_alpha(workspace, out):
    pixels = noise(1, 64, 64, 3)
    workspace.add(1)
    Image.fromarray(pixels).save(workspace.map_file(1), transparency=tuple(pixels[5, 5].tolist()))
    expected = np.asarray(Image.open(workspace.map_file(1)).convert("RGBA"))
    assert expected[5, 5, 3] == 0
    assert np.array_equal(build(workspace, out, channels=4).column("image")[0], expected)


def test_pngsuite_decodes_as_in_pillow(public_data, tmp_path, out):
    workspace = Workspace(tmp_path / "workspace", 32)
    for env, file in enumerate(sorted((public_data / "pngsuite").glob("*.png"))):
        with Image.open(file) as picture:
            if picture.size != (32, 32):
                continue
            if picture.mode.startswith("I"):  # Pillow clips 16-bit grey
                pixels = (np.asarray(picture) >> 8).astype(np.uint8)
            else:
                pixels = np.asarray(picture.convert("RGBA"))
        workspace.add(env, pixels=pixels)
        workspace.map_file(env).write_bytes(file.read_bytes())
    assert len(workspace.maps) > 100
    model.assert_matches(build(workspace, out), workspace)


def test_the_png_store_keeps_the_original_files(corpus, out):
    pack = build(corpus, out, image_store="png")
    stored = {load_file(file)["png"].tobytes() for file in pack.map_files()}
    assert stored == {corpus.map_file(env).read_bytes() for env in corpus.maps}
    model.assert_matches(pack, corpus)


DAMAGE = {
    "empty": lambda file: b"",
    "cut in the header": lambda file: file[:20],
    "cut in the data": lambda file: file[: len(file) // 2],
    "cut before the end": lambda file: file[:-12],
    "one bit flipped": lambda file: file[:200] + bytes([file[200] ^ 1]) + file[201:],
    "another format": lambda file: b"\xff\xd8\xff\xe0" + file[4:],
    "too large": lambda file: png.assemble(2**30, 2**30, 8, png.RGB, zlib.compress(b"")),
}


@pytest.mark.parametrize("store", ["raw", "png"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_map_is_an_error_that_names_it(workspace, out, damage, store):
    workspace.add(41)
    file = workspace.map_file(41)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert "41.png" in failed_build(workspace, out, image_store=store)


@pytest.mark.parametrize(
    "data",
    [b"not zlib", zlib.compress(bytes(100)), zlib.compress((b"\x09" + bytes(192)) * 64)],
    ids=["no stream", "too few rows", "unknown filter"],
)
def test_bad_pixel_data_under_good_checksums_is_an_error(workspace, out, data):
    workspace.add(41)
    workspace.map_file(41).write_bytes(png.assemble(64, 64, 8, png.RGB, data))
    assert "41.png" in failed_build(workspace, out)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("kind", [b"CgBI", b"IHDR"])
def test_a_critical_chunk_that_is_not_understood_is_an_error(workspace, out, kind, interlaced):
    workspace.add(41)
    file = png.encode(noise(1, 64, 64, 3), 8, png.RGB, interlaced, png.chunk(kind, bytes(13)))
    workspace.map_file(41).write_bytes(file)
    for store in ("raw", "png"):
        message = failed_build(workspace, out, image_store=store)
        assert "41.png" in message and kind.decode() in message


def test_an_unknown_chunk_that_is_not_critical_is_ignored(workspace, out):
    pixels = noise(1, 64, 64, 3)
    workspace.add(1, pixels=pixels)
    workspace.map_file(1).write_bytes(png.encode(pixels, 8, png.RGB, False, png.chunk(b"miNe")))
    model.assert_matches(build(workspace, out), workspace)
