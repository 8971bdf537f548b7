from collections import defaultdict

import numpy as np
from PIL import Image

from support.records import build, record, write


def colours(picture):
    if picture.mode.startswith("I"):  # Pillow clips 16-bit grey
        return np.dstack([np.asarray(picture) >> 8] * 3)
    return np.asarray(picture.convert("RGBA"))[..., :3]


def test_every_image_at_its_own_size_equals_pillows(public_data, tmp_path):
    files = sorted((public_data / "pngsuite").resolve().glob("*.png"))
    assert len(files) == 161
    by_size = defaultdict(dict)
    for file in files:
        with Image.open(file) as picture:
            by_size[picture.size][file] = colours(picture)
    for (width, height), expected in by_size.items():
        source = write(tmp_path / "a.jsonl", [record(image=str(file)) for file in expected])
        # An image that is not square is stretched, so it is compared with a plain copy of itself.
        if width != height:
            for file, pixels in expected.items():
                Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / file.name)
            plain = write(tmp_path / "b.jsonl", [record(image=file.name) for file in expected])
            stretched = build(plain, tmp_path / "pack", image_size=width, overwrite=True)
            expected = dict(zip(expected, stretched.column("image"), strict=True))
        pack = build(source, tmp_path / "pack", image_size=width, overwrite=True)
        for file, pixels in zip(expected, pack.column("image"), strict=True):
            assert np.array_equal(pixels, expected[file]), file.name
