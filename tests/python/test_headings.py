"""start_heading, from records and from DRIF's annotations."""

import json
import math

import numpy as np
import pytest

import navpack
from support.command import ROOT
from support.records import record, write, write_map
from support.workspace import step


def read(source, out, **options):
    navpack.build(source, out, image_size=64, **options)
    return next(iter(navpack.Reader(out, fields=["start_heading", "path"], batch_size=1000)))


def assert_angles(found, expected):
    assert found.dtype == np.float32
    np.testing.assert_allclose(np.exp(1j * found), np.exp(1j * np.array(expected)), atol=1e-6)


def test_a_records_heading_is_clockwise_from_the_top(tmp_path, out):
    entries = [record(heading=degrees) for degrees in (0, 90, 180, -90, 405, None)] + [record()]
    found = read(write(tmp_path / "records.jsonl", entries), out)["start_heading"]
    assert_angles(found, np.radians([180, 90, 0, -90, 135, np.nan, np.nan]))


def test_a_heading_is_stretched_with_its_image(tmp_path, out):
    write_map(tmp_path / "map.png", 80, 20)
    entries = [record(image="map.png", heading=45, path=[[10, 15], [20, 5]])]
    batch = read(write(tmp_path / "records.jsonl", entries), out)
    down, right = batch["path"][0, 1] - batch["path"][0, 0]
    assert_angles(batch["start_heading"], [math.atan2(right, down)])


def test_a_heading_must_be_a_number(tmp_path, out):
    with pytest.raises(navpack.Error, match="heading"):
        read(write(tmp_path / "records.jsonl", [record(heading="north")]), out)


def test_a_drif_segment_takes_its_own_entrys_start_rot(workspace, out):
    # Segments 3 and 4 are the merged pairs, and 5 is all three.
    places = [(0, 0), (0, 2), (1, 0), (1, 1), (0, 3), (0, 4), (0, 5), (0, 6), (2, 0)]
    workspace.add(7, [step(7, f"go {s} {i}", set_idx=s, seg_idx=i) for s, i in places])
    entries = [{"id": "7", "start_rot": [10, 20, 30]}, {"id": "7", "start_rot": [300, None]}]
    workspace.annotation_file("train").write_text(json.dumps(entries))
    degrees = np.array([10, 30, 300, np.nan, 10, 20, 10, np.nan, np.nan])
    found = read(workspace.root, out)["start_heading"]
    assert_angles(found[: len(places)], -(np.pi / 2 - np.radians(degrees)))


def test_merged_curves_start_as_their_first_segment_does(tmp_path):
    single = read(ROOT / "data_samples", tmp_path / "single")
    merged = read(ROOT / "data_samples", tmp_path / "merged", curves=True, merge_segments=3)
    starts = zip(single["path"][:, 0].tolist(), single["start_heading"], strict=True)
    headings = {tuple(start): heading for start, heading in starts}
    assert len(merged["path"]) > len(single["path"])
    assert np.isfinite(merged["start_heading"]).all()
    expected = [headings[tuple(start)] for start in merged["path"][:, 0].tolist()]
    assert_angles(merged["start_heading"], expected)
