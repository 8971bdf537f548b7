import itertools

import numpy as np
import pytest

from support import model
from support.command import build
from support.workspace import Workspace

pytestmark = pytest.mark.exact_values


@pytest.mark.parametrize(
    ("compat", "rows"),
    [
        (True, [range(0), range(16), range(511, 512), range(484, 500)]),
        (False, [range(15), range(16), range(511, 512), range(0)]),
    ],
)
def test_squares_at_the_top_and_bottom_edges(tmp_path, out, compat, rows):
    workspace = Workspace(tmp_path / "workspace", size=512)
    workspace.add_paths(1, [[(row, 100)] for row in (7, 8, 519, -20)])
    masks = build(workspace, out, scale=1, compat=compat).column("mask")
    assert [np.flatnonzero(mask.any(axis=1)).tolist() for mask in masks] == list(map(list, rows))


@pytest.mark.parametrize("compat", [False, True])
@pytest.mark.parametrize("width", [1, 8, 40])
def test_squares_around_every_edge_and_corner(tmp_path, out, compat, width):
    workspace = Workspace(tmp_path / "workspace", size=70)
    coordinates = [
        -111,
        -78,
        -70,
        -62,
        -20,
        -9,
        -8,
        -0.9,
        0,
        7,
        8,
        56,
        63.9,
        64,
        69,
        70,
        77,
        78,
        111,
    ]
    workspace.add_paths(1, [[point] for point in itertools.product(coordinates, repeat=2)])
    options = {"compat": compat, "path_width": width, "scale": 1}
    model.assert_matches(build(workspace, out, **options), workspace, **options)


def test_floats_are_scaled_in_their_own_type(workspace, out):
    workspace.add_paths(1, [np.array([[0.29, -0.29]], kind) for kind in (np.float64, np.float32)])
    assert build(workspace, out, scale=100).column("start_position") == [[28, -28], [29, -29]]


def test_the_first_coordinate_is_the_row_and_points_are_not_joined(workspace, out):
    workspace.add_paths(1, [[(10, 50), (40, 20)]])
    expected = np.zeros((64, 64), np.uint8)
    expected[8:12, 48:52] = expected[38:42, 18:22] = 1
    (mask,) = build(workspace, out, scale=1, path_width=2).column("mask")
    assert np.array_equal(mask, expected)


@pytest.mark.parametrize("compat", [False, True])
def test_very_distant_points_saturate_and_draw_nothing(workspace, out, compat):
    workspace.add_paths(1, [[(1e300, -1e300)]])
    (sample,) = build(workspace, out, compat=compat).samples()
    assert sample["start_position"] == [2**63 - 1, -(2**63)]
    assert not sample["mask"].any()
