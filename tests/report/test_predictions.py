"""`navpack show --predictions`, and the choice of samples by id, tag and word."""

import re

import numpy as np
import pytest
from report.test_previews import GREEN, MARKUP, PINK, YELLOW, Page, middle_of, pixels, show

from support import corpora
from support.command import dump, navpack, refusal
from support.corpora import episode, house, r2r_entry, save, street_entry, streets
from support.records import build, record, write, write_map

BLUE = [0, 110, 255]
PATH = [[4, 4], [20, 4]]
RECORDS = [
    record(id="near", instruction="Turn LEFT.", path=PATH, tags=["a"]),
    record(id="<far>", instruction=MARKUP, path=PATH, tags=["b"]),
    record(id="off", instruction="the leftmost door, then turn right", path=PATH, tags=["a"]),
    record(id="near", instruction="turn left", path=PATH, split="dev"),
]
WALKS = {"near": [[4, 4], [19, 4]], "<far>": [[4, 4], [4, 16]], "off": [[4, 4], [20, 304]]}


@pytest.fixture
def pack(tmp_path, out):
    write_map(tmp_path / "map.png")
    build(write(tmp_path / "records.jsonl", [r | {"image": "map.png"} for r in RECORDS]), out)
    return out


def report(pack, walks, *more, split="train"):
    predictions = save(pack.parent / "p.json", walks)
    return Page(show(pack, "errors.html", "--predictions", predictions, "--split", split, *more))


def ids_in(page):
    return re.findall(r", id (near|<far>|off|\d+_\d|\d)", page.text)


def has_both_routes(picture):
    return all((picture == colour).all(2).any() for colour in (PINK, BLUE, YELLOW))


def test_the_worst_comes_first_with_both_routes_in_sight(pack):
    page = report(pack, WALKS, "--radius=2")
    assert ids_in(page) == ["off", "<far>", "near"]
    assert re.findall(r"([\d.]+) units from the goal", page.text) == ["300.0", "20.00", "1.000"]
    assert "nav_error107.016.00" in page.text and "success_rate0.3330.000" in page.text
    assert all(map(has_both_routes, page.pictures()))
    assert MARKUP[:30] in page.text and "script" not in page.tags and "\x1b" not in page.text

    far = page.pictures()[1]
    start, goal = middle_of(far, YELLOW), middle_of(far, GREEN)
    stop = np.argwhere((far == BLUE).all(2))[-1]
    assert (stop - start)[0] / (goal - start)[1] == pytest.approx(12 / 16, abs=0.05)


def test_without_a_radius_only_the_distances_are_given(pack):
    text = report(pack, WALKS).text
    assert "nav_error107.0" in text and "success_rate" not in text and "nDTW" not in text


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--count=2"], ["off", "<far>"]),
        (["--tag=a"], ["off", "near"]),
        (["--word=left"], ["near"]),
        (["--word=Turn  Right", "--word=left"], ["off", "near"]),
        (["--id=near", "--id=<far>"], ["<far>", "near"]),
        (["--tag=a", "--word=door"], ["off"]),
    ],
)
def test_samples_are_chosen(pack, options, ids):
    assert ids_in(report(pack, WALKS, *options)) == ids
    if options != ["--count=2"]:
        assert ids_in(Page(show(pack, "r.html", "--split=train", *options))) == ids[::-1]
        assert [line["id"] for line in dump(pack, "--split=train", *options)] == ids[::-1]


def test_a_picture_shows_the_worst_or_the_chosen_prediction(pack):
    options = ["--predictions", save(pack.parent / "p.json", WALKS), "--split=train"]
    assert "leftmost" in navpack("show", pack, "-o", pack.parent / "a.png", *options).stdout
    assert has_both_routes(pixels(show(pack, "b.png", "--id=near", *options)))
    assert [line["split"] for line in dump(pack, "--id=near")] == ["train", "dev"]


def test_mistakes_are_named(pack):
    page, walks = ["show", pack, "-o", pack.parent / "r.html"], pack.parent / "p.json"
    assert 'has the id "nera"' in refusal(*page, "--id=nera", status=2)
    assert 'has the id "nera"' in refusal("dump", pack, "--id=nera", status=2)
    assert "no sample matches" in refusal(*page, "--word=lef", status=2)
    assert "no sample matches" in navpack("dump", pack, "--tag=c").stderr
    assert "needs --split" in refusal(*page, "--predictions", walks, status=2)
    save(walks, {"near": WALKS["near"]})
    assert "--partial" in refusal(*page, "--predictions", walks, "--split=train")
    assert ids_in(report(pack, {"near": WALKS["near"]}, "--partial")) == ["near"]


@pytest.mark.parametrize("options", [[], ["--no-maps"]], ids=["maps", "no-maps"])
@pytest.mark.parametrize("layout", ["r2r", "streets", "vlnce"])
def test_each_published_corpus_is_drawn_on_its_graph(tmp_path, out, layout, options):
    source = tmp_path / "c"
    if layout == "r2r":
        house(source, R2R_train=[r2r_entry(instructions=["Go.", "On."])])
        walks, worst = {"1_0": list("abcd"), "1_1": list("ab")}, "1_1"
    elif layout == "streets":
        streets(source, [street_entry(number=1), street_entry(number=2)])
        walks, worst = {"1": list("ab"), "2": list("abc")}, "1"
    else:
        house(source, train={"episodes": [episode(1), episode(2)]})
        start, *_, goal = episode()["reference_path"]
        walks, worst = {"1": [start, goal], "2": [start, np.add(start, 1).tolist()]}, "2"
        options = [*options, "--graphs", source]
    navpack("build", source, out, *options)
    page = report(out, walks)
    assert ids_in(page)[0] == worst and all(map(has_both_routes, page.pictures()))


def test_a_pack_without_maps_shows_the_graph_where_its_map_would(tmp_path):
    split = corpora.generate("r2r", tmp_path / "c")
    walks, drawn = corpora.random_walks(tmp_path / "c", split, seed=1), []
    for name, options in ("whole", []), ("bare", ["--no-maps"]):
        navpack("build", tmp_path / "c", tmp_path / name, *options)
        drawn += report(tmp_path / name, walks, "--count=1", split=split).pictures()
    on_map, on_graph = ((abs(picture.astype(int) - 249).max(2) > 12) for picture in drawn)
    assert has_both_routes(drawn[1]) and 0.05 < on_graph.mean() < 0.5
    assert middle_of(drawn[0], YELLOW) == pytest.approx(middle_of(drawn[1], YELLOW), abs=2)
    assert on_map[on_graph].mean() > 0.9
