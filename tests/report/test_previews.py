"""`navpack show`, and the figures of `navpack info`."""

import base64
import io
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from support.command import navpack, refusal
from support.records import SIZE, build, record, write, write_map

PINK, YELLOW, GREEN, DARK = [230, 30, 110], [255, 215, 0], [0, 200, 150], [20, 20, 20]
ZOOM = 256 // SIZE  # by which so small a picture is enlarged
MARKUP = '<script>alert("x")</script> &amp; \x1b[31m'
RECORDS = [
    record(instruction="go go left", path=[[20, 4], [8, 24]]),
    record(instruction="go on and on and on", path=[[4, 4]]),
    record(instruction="go", path=[[400, 400]]),
    record(instruction="go far left away", path=[[12, 12]], split="dev"),
]


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def pictures(self):
        encoded = (source.removeprefix("data:image/png;base64,") for source in self.sources)
        return [pixels(io.BytesIO(base64.b64decode(text, validate=True))) for text in encoded]


def pixels(file):
    return np.asarray(Image.open(file))


def enlarged(array):
    return array.repeat(ZOOM, 0).repeat(ZOOM, 1)


def show(pack, name, *more):
    navpack("show", pack, "-o", pack.parent / name, *more)
    return pack.parent / name


@pytest.fixture
def pack(tmp_path, out):
    write_map(tmp_path / "map.png")
    entries = [entry | {"image": "map.png"} for entry in RECORDS]
    build(write(tmp_path / "records.jsonl", entries), out, max_len=4)
    return out


def test_an_overlay_changes_only_the_mask_the_start_and_the_goal(pack):
    picture = pixels(show(pack, "sample.png"))
    rows, columns = (np.indices(picture.shape[:2]) + 0.5) / ZOOM - 0.5
    marked = (np.hypot(rows - 4, columns - 20) <= 2) | (abs(rows - 24) + abs(columns - 8) <= 2)
    in_mask = np.zeros((SIZE, SIZE), bool)
    in_mask[2:6, 18:22] = in_mask[22:26, 6:10] = True
    changed = (picture != enlarged(pixels(pack.parent / "map.png"))).any(axis=2)
    assert changed[enlarged(in_mask)].all() and not changed[~(marked | enlarged(in_mask))].any()
    middles = picture[ZOOM // 2 :: ZOOM, ZOOM // 2 :: ZOOM]
    assert middles[4, 20].tolist() == YELLOW
    assert middles[22, 6].tolist() == PINK
    assert middles[24, 8].tolist() == GREEN


def middle_of(picture, colour):
    return np.argwhere((picture == colour).all(axis=2)).mean(axis=0) + 0.5


@pytest.mark.parametrize("fit", ["pad", "native"])
def test_a_short_route_is_seen_from_close_by_with_its_heading(tmp_path, out, fit):
    ground = np.full((700, 1024, 3), 200, np.uint8)
    ground[340:350, 520:530] = 0, 0, 255
    Image.fromarray(ground).save(tmp_path / "map.png")
    entry = record(image="map.png", path=[[500, 300], [510, 300], [510, 310]], heading=270)
    build(write(tmp_path / "records.jsonl", [entry]), out, image_size=512, fit=fit)
    picture = pixels(show(out, "sample.png"))
    # The frame is an eighth of the canvas, and so 128 of the map's pixels around (505, 305).
    start = middle_of(picture, YELLOW)
    assert start == pytest.approx([236, 236], abs=1)
    assert middle_of(picture, GREEN) == pytest.approx([276, 276], abs=1)
    assert middle_of(picture, [0, 0, 255]) == pytest.approx([416, 336], abs=1)
    assert picture[236, 256].tolist() == PINK
    assert picture[236, 220].tolist() == DARK != picture[220, 236].tolist()


def test_an_overlay_needs_no_map(tmp_path, out):
    build(write(tmp_path / "records.jsonl", RECORDS), out)
    assert pixels(show(out, "sample.png", "--split", "dev"))[100, 100].tolist() == YELLOW


def test_the_gallery_holds_the_same_overlays(pack):
    page = Page(show(pack, "report.html"))
    samples = [("train", 0), ("train", 1), ("train", 2), ("dev", 0)]
    singles = [pixels(show(pack, "one.png", "--split", s, "--index", i)) for s, i in samples]
    assert np.array_equal(page.pictures(), singles)
    assert all(entry["instruction"] in page.text for entry in RECORDS)
    assert "cuts 1 of 4" in page.text
    narrowed = Page(show(pack, "report.html", "--split", "train", "--index", 1))
    assert np.array_equal(narrowed.pictures(), singles[1:3])


def test_the_text_of_a_corpus_stays_text(tmp_path, out):
    build(write(tmp_path / "records.jsonl", [record(instruction=MARKUP, id="<b>")]), out)
    page = Page(show(out, "report.html"))
    assert not page.tags & {"script", "b"}
    assert MARKUP.replace("\x1b", "\ufffd") in page.text
    for done in navpack("info", out), navpack("show", out, "-o", tmp_path / "sample.png"):
        assert "\x1b" not in done.stdout + done.stderr


def test_info_gives_the_figures(pack):
    info = json.loads(navpack("info", pack, "--json", "--patch-size", 8).stdout)
    train, dev = info["by_split"]["train"], info["by_split"]["dev"]
    assert (train["samples"], train["truncated"], train["empty_masks"]) == (3, 1, 1)
    assert train["path_pixel_share"] == pytest.approx(3 * 16 / (3 * SIZE**2))
    # The square at row 24 and column 8 lies on four patches.
    assert train["path_patch_share"] == pytest.approx((1 + 4 + 1) / (3 * 16))
    assert (train["unknown_rate"], dev["unknown_rate"]) == (0, 0.5)
    assert info["lengths"] == [0, 1, 0, 1, 1, 0, 1]
    assert info["commonest_words"][0] == ["go", 4]
    lines = [line.split() for line in navpack("info", pack, "--patch-size", 8).stdout.splitlines()]
    assert ["train", "3", "1", "0.00%", "1", "1.56%", "12.50%"] in lines


def test_skips_are_counted_by_reason(tmp_path, out):
    build(write(tmp_path / "records.jsonl", [record(), record(path=7)]), out, skip_bad=True)
    ((reason, count),) = json.loads(navpack("info", out, "--json").stdout)["counts"][
        "skipped"
    ].items()
    assert count == 1
    assert f"{reason}1" in Page(show(out, "report.html")).text


def test_bad_requests_write_nothing(pack):
    file = pack.parent / "sample.png"
    assert "no sample 3" in refusal("show", pack, "--index", 3, "-o", file, status=2)
    assert "dev" in refusal("show", pack, "--split", "dew", "-o", file, status=2)
    assert ".html" in refusal("show", pack, "-o", file.with_suffix(".gif"), status=2)
    assert "divide" in refusal("info", pack, "--patch-size", 5, status=2)
    assert not list(pack.parent.glob("sample.*"))
