"""Options that are valid, but that will not do what the user expects on these samples."""

import warnings

import pytest

import navpack
from navpack import Crop, Reader
from navpack.metrics import RouteScores, StopDistance

DEGREES = {"bounds": [24.90, 60.18, 24.94, 60.16], "path": [[24.91, 60.17], [24.93, 60.175]]}
METRES = {"bounds": [100, 85, 105, 80], "path": [[101, 81], [104, 84]]}


def build(out, *records, **options):
    rows = [{"instruction": "go", "path": [[1, 2], [9, 9]], **record} for record in records]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        navpack.build(rows, out, image_size=16, **options)
    return out


def said(call, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(*arguments, **options)
    return " ".join(str(warning.message) for warning in caught)


def test_heading_up_warns_for_each_split_or_part_without_headings(out):
    build(out, {"heading": 90}, {}, {"split": "dev"})
    crop = Crop(8, heading_up=True)
    assert said(Reader, out, "train", crop=crop) == ""
    assert "samples of dev have no heading" in said(Reader, out, "dev", crop=crop)
    assert "of dev have no" in said(Reader, navpack.Mix([out, (out, "dev")]), crop=crop)
    assert said(Reader, out, "dev", crop=Crop(8, "route", heading_up=True)) == ""
    assert "no heading" in said(navpack.Pack(out).prepare, None, "go", (1, 2), crop=crop)


@pytest.mark.parametrize(
    ("text", "street"),
    [
        ("Walk to West 12th Street", "West 12th"),
        ("turn onto east 3rd st.", "east 3rd"),
        ("Cross at (North Moore), then stop", "North Moore"),
        ("Go west 3 blocks, then north on 5th Avenue", None),
        ("Head North East. The Western wall is next", None),
        ("GO NORTH AND STOP", None),
    ],
)
def test_augmentation_warns_of_street_names(out, text, street):
    build(out, {}, {"instruction": text})
    warning = said(Reader, out, augment="flip")
    assert f'"{street}"; turn_words=False' in warning if street else warning == ""
    assert said(Reader, out, augment="flip", turn_words=False) == ""
    assert said(Reader, out, augment="flip", fields="path_state") == ""


def test_runs_street_names_are_noticed(public_data, out):
    navpack.build(public_data / "run/records.jsonl", out, image_size=16)
    assert "street names" in said(Reader, out, augment="rotate")


@pytest.mark.parametrize(("record", "warns"), [(DEGREES, True), (METRES, False), ({}, False)])
def test_lengths_on_a_pack_in_degrees_get_a_warning(out, record, warns):
    (batch,) = Reader(build(out, record), fields=["path", "transform"])
    assert ("degrees" in said(Reader, out, crop=Crop(100))) == warns
    assert ("degrees" in said(StopDistance(5).update, batch["path"][:, 0], batch)) == warns
    assert ("degrees" in said(RouteScores, out, "train", 5)) == warns
    walks = {"0": record.get("path", [[1, 2]])}
    assert ("degrees" in said(navpack.score, out, "train", walks, radius=5)) == warns
