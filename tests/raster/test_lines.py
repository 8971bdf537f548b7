"""--connect."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from support import model
from support.records import SIZE, build, masks, record, write

pytestmark = pytest.mark.exact_values


def nearest(number):
    """Halves go away from zero."""
    return int(math.copysign(math.floor(abs(number) + Fraction(1, 2)), number))


def joined(path):
    """Every pixel of the lines, one step at a time along the longer axis."""
    pixels = [(int(y), int(x)) for x, y in path]
    for (row, column), (last_row, last_column) in itertools.pairwise(pixels[:]):
        down, across = last_row - row, last_column - column
        steps = max(abs(down), abs(across))
        for step in range(1, steps):
            part = Fraction(step, steps)
            pixels.append((row + nearest(part * down), column + nearest(part * across)))
    return pixels


def draw(tmp_path, paths, **options):
    file = write(tmp_path / "a.jsonl", [record(path=path) for path in paths])
    return build(file, tmp_path / "pack", overwrite=True, **options)


@pytest.mark.parametrize("compat", [False, True])
@pytest.mark.parametrize("width", [1, 3])
def test_lines_equal_those_drawn_step_by_step(tmp_path, width, compat):
    random = np.random.RandomState(width)
    paths = [random.uniform(-40, 70, (random.randint(1, 5), 2)).tolist() for _ in range(150)]
    found = masks(draw(tmp_path, paths, connect=True, path_width=width, compat=compat))
    for path, mask in zip(paths, found, strict=True):
        assert np.array_equal(mask, model.mask_of(joined(path), SIZE, width, compat)), path


@pytest.mark.parametrize("far", [1e6, 1e15, 1e30, 1e300])
def test_a_line_to_a_far_off_point_is_drawn_up_to_the_edge(tmp_path, far):
    """Stepping along the whole of most of these lines would never end."""
    paths = [[[8, 8], [far, 8]], [[8, -far], [8, 8]], [[-far, -far], [far, far]]]
    near = [[[8, 8], [99, 8]], [[8, -99], [8, 8]], [[-99, -99], [99, 99]]]
    expected = [model.mask_of(joined(path), SIZE, 2) for path in near]
    assert np.array_equal(masks(draw(tmp_path, paths, connect=True)), expected)


def test_a_line_between_far_off_points_keeps_its_position(tmp_path):
    paths = [[[-1e30, 8], [1e30, 8]], [[20, 1e30], [20, -1e30]]]
    near = [[[-99, 8], [99, 8]], [[20, 99], [20, -99]]]
    expected = [model.mask_of(joined(path), SIZE, 2) for path in near]
    assert np.array_equal(masks(draw(tmp_path, paths, connect=True)), expected)


def test_the_summary_suggests_lines_only_for_masks_in_pieces(tmp_path):
    sparse, dense = [[[2, 2], [25, 25]]], [[[2, 2], [4, 4]]]
    assert "--connect" in draw(tmp_path, sparse).stdout
    assert "--connect" not in draw(tmp_path, sparse, connect=True).stdout
    assert "--connect" not in draw(tmp_path, dense * 20 + sparse).stdout
