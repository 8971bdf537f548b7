"""Writes the kinds of PNG file that Pillow cannot."""

import struct
import zlib

import numpy as np

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
SAMPLES = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
DEPTHS = {
    GREY: (1, 2, 4, 8, 16),
    RGB: (8, 16),
    PALETTE: (1, 2, 4, 8),
    GREY_ALPHA: (8, 16),
    RGBA: (8, 16),
}
# First row, first column, row step, column step.
ADAM7 = (
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
)


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def row_bytes(row, depth):
    if depth == 16:
        return row.astype(">u2").tobytes()
    bits = np.unpackbits(row.astype(np.uint8).reshape(-1, 1), axis=1)
    return np.packbits(bits[:, 8 - depth :]).tobytes()


def assemble(width, height, depth, colour_type, data, interlaced=False, before_data=b""):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    chunks = chunk(b"IHDR", header) + before_data + chunk(b"IDAT", data) + chunk(b"IEND")
    return b"\x89PNG\r\n\x1a\n" + chunks


def encode(samples, depth, colour_type, interlaced=False, before_data=b""):
    """`samples` has shape (height, width, samples a pixel); `before_data` holds whole chunks."""
    passes = [samples[y::down, x::across] for y, x, down, across in ADAM7]
    rows = [row for part in (passes if interlaced else [samples]) if part.size for row in part]
    data = zlib.compress(b"".join(b"\0" + row_bytes(row, depth) for row in rows))
    height, width = samples.shape[:2]
    return assemble(width, height, depth, colour_type, data, interlaced, before_data)


def uncompressed(pixels):
    """An 8-bit RGB file of up to 64 KiB, whose bytes do not depend on zlib's version."""
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    stored_block = struct.pack("<BHH", 1, len(rows), len(rows) ^ 0xFFFF) + rows
    data = b"\x78\x01" + stored_block + struct.pack(">I", zlib.adler32(rows))
    return assemble(pixels.shape[1], pixels.shape[0], 8, RGB, data)
