"""What a view must hold, by SciPy. Places are (x, y) in an image's pixels, as records have them."""

import numpy as np
from scipy import ndimage


def centres(size):
    """The (row, column) of each pixel's centre."""
    return np.moveaxis(np.indices((size, size)) + 0.5, 0, -1)


def seen_from(position, degrees, extent, size, anchor=(0.5, 0.5)):
    """The place of each pixel's centre, for an agent that faces the view's top."""
    turn = np.radians(degrees)
    ahead, right = np.array([np.sin(turn), -np.cos(turn)]), np.array([np.cos(turn), np.sin(turn)])
    offsets = (centres(size) / size - anchor) * extent
    return position - offsets[..., :1] * ahead + offsets[..., 1:] * right


def on_map(raster, places):
    return ((places >= 0) & (places < raster.shape[1::-1])).all(-1)


def bilinear(pixels, places):
    at = np.moveaxis(places[..., ::-1] - 0.5, -1, 0)
    planes = np.moveaxis(np.atleast_3d(pixels), -1, 0)
    values = [
        ndimage.map_coordinates(plane, at, float, order=1, mode="nearest") for plane in planes
    ]
    return np.stack(values, -1) * on_map(pixels, places)[..., None]


def nearest(values, places):
    columns, rows = np.moveaxis(np.floor(places + 1e-7).astype(int), -1, 0)
    taken = values[rows.clip(0, len(values) - 1), columns.clip(0, values.shape[1] - 1)]
    taken[~on_map(values, places + 1e-7)] = 0
    return taken


def squares(points, size, width):
    """The mask of (row, column) points that are not joined."""
    mask = np.zeros((size, size), np.uint8)
    for row, column in np.trunc(points).astype(int):
        top, bottom, left, right = np.clip(
            [row - width, row + width, column - width, column + width], 0, size
        )
        mask[top:bottom, left:right] = 1
    return mask
