import numpy as np
import pytest
from PIL import Image

from support.command import build
from support.workspace import noise

pytestmark = pytest.mark.exact_values


@pytest.mark.parametrize("store", ["raw", "png"])
@pytest.mark.parametrize("shape", [(128, 128), (200, 90), (31, 47), (64, 300)])
def test_other_sizes_are_stretched_with_antialiasing(workspace, out, shape, store):
    pixels = noise(shape, *shape, 3)
    workspace.add(1, pixels=pixels)
    (found,) = build(workspace, out, image_store=store).column("image")
    expected = np.asarray(Image.fromarray(pixels).resize((64, 64), Image.Resampling.BILINEAR))
    assert found.shape == expected.shape
    # Libraries differ in what they take to lie beyond the border.
    assert np.abs(found.astype(int) - expected)[2:-2, 2:-2].max() <= 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 200), (500, 3)])
def test_a_plain_colour_survives_any_stretch(workspace, out, shape):
    workspace.add(1, pixels=np.full((*shape, 4), (255, 0, 77, 3), np.uint8))
    (found,) = build(workspace, out, channels=4).column("image")
    assert np.array_equal(found, np.full((64, 64, 4), (255, 0, 77, 3)))


def test_both_stores_give_the_same_resized_pixels(workspace, tmp_path):
    workspace.add(1, pixels=noise(1, 100, 80, 3))
    raw, png = (build(workspace, tmp_path / store, image_store=store) for store in ("raw", "png"))
    assert np.array_equal(raw.column("image"), png.column("image"))
