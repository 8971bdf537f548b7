"""Changing a pack: `Pack.records`, --like, --base and `navpack diff`."""

import json
import shutil
import signal

import numpy as np
import pytest

import navpack
from support import command, corpora
from support.command import FIXTURES, ROOT, snapshot
from support.corpora import episode, house, r2r_entry, save
from support.records import record, write
from support.workspace import noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SMALL = {"image_size": 32, "path_width": 1}


def diff(old, new, status=1):
    return command.navpack("diff", old, new, status=status).stdout.splitlines()[:-1]


def records_of(folder):
    pack = navpack.Pack(folder)
    return [entry for split in pack.splits for entry in pack.records(split)]


def assert_same_batches(first, second, *named):
    for split, count in navpack.Pack(first).splits.items():
        keys = [*next(iter(navpack.Reader(first, split))), "path", "meta", *named] if count else []
        for options in ({}, {"crop": navpack.Crop(9, center="route")}) if count else ():
            readers = (navpack.Reader(p, split, fields=keys, **options) for p in (first, second))
            for expected, found in zip(*readers, strict=True):
                headings = found.pop("start_heading"), expected.pop("start_heading")
                np.testing.assert_allclose(*headings, rtol=0, atol=1e-12)
                np.testing.assert_equal(found, expected)


def varied_records(seed, *, image, layers, bounds):
    chance = np.random.default_rng(seed)
    for number in range(6):
        height, width = chance.choice([(20, 40), (48, 24), (64, 64), (37, 53)][: 4 - layers])
        origin, scale = chance.uniform(-99, 99, 2).round(4), round(chance.uniform(0.01, 3), 3)
        size = np.array([width, -height]) * scale if bounds else np.array([width, height])
        points = (chance.random((3, 2)) * size + (origin if bounds else 0)).round(3).tolist()
        points[1] = {"x": points[1][0], "y": points[1][1], "heading": 12.5} if number else points[1]
        yield {
            "id": f"r{number}",
            "split": "dev" if number == 5 else "train",
            "instruction": f"Go left {number}",
            **({"start": points[0]} if number == 4 else {"path": points}),
            "heading": None if number == 3 else round(chance.uniform(0, 360), 1),
            "bounds": [*origin, *(origin + size).round(6)] if bounds else None,
            "image": noise(number, height, width, 3) if image else None,
            "layers": {"rooms": chance.integers(9, size=(height, width))} if layers else None,
            "arrays": {"clip": chance.random(3, np.float32), "count": np.int16(number)},
            "tags": ["a", "é"][: number % 3],
            "meta": {"n": [number, 0.1]},
        }


@pytest.mark.parametrize("fit", ["stretch", "pad", "native"])
@pytest.mark.parametrize("bounds", [False, True])
@pytest.mark.parametrize(("image", "layers"), [(1, 0), (1, 1), (0, 1), (0, 0)])
def test_records_pack_again_to_the_same_batches(tmp_path, out, fit, bounds, image, layers):
    given = list(varied_records(1, image=image, layers=layers, bounds=bounds))
    navpack.build(given, out, fit=fit, image_store="png" if bounds else "raw", **SMALL)
    found = records_of(out)
    navpack.build(found, tmp_path / "again", like=out)
    assert_same_batches(out, tmp_path / "again", "path_headings")
    assert diff(out, tmp_path / "again", status=0) == []
    np.testing.assert_allclose(found[0]["path"], given[0]["path"], atol=1e-9)
    if fit == "native" and image:
        assert np.array_equal(found[0]["image"], given[0]["image"])
        assert [r.get("heading") for r in found] == [r["heading"] for r in given]
        assert found[0]["path"] == given[0]["path"]


def published(layout, folder):
    if layout == "vlnce":
        house(folder, train={"episodes": [episode(1), episode(2)]})
        return {"graphs": folder}
    corpora.generate(layout, folder)
    return {}


@pytest.mark.parametrize("no_maps", [False, True])
@pytest.mark.parametrize("layout", ["r2r", "touchdown", "vlnce"])
def test_records_of_a_published_corpus_keep_their_nodes(tmp_path, out, layout, no_maps):
    options = published(layout, tmp_path / "c")
    navpack.build(tmp_path / "c", out, no_maps=no_maps, **options, **SMALL)
    navpack.build(records_of(out), tmp_path / "again", like=out)
    assert navpack.Pack(tmp_path / "again").nodes == navpack.Pack(out).nodes
    assert diff(out, tmp_path / "again", status=0) == []
    assert_same_batches(out, tmp_path / "again", "path_world")
    summary = navpack.build(records_of(out)[:1], tmp_path / "plain")
    assert any('"route" is left out' in warning for warning in summary["warnings"])


def test_a_route_and_its_path_must_agree(tmp_path, out):
    navpack.build(house(tmp_path / "c", R2R_train=[r2r_entry()]), out, **SMALL)
    first, *_ = records_of(out)
    with pytest.raises(navpack.Error, match='does not lie where "path" does'):
        navpack.build([first | {"path": first["path"][::-1]}], tmp_path / "bad", base=out)
    navpack.build([first | {"instruction": "Climb."}], tmp_path / "new", base=out)
    assert diff(out, tmp_path / "new") == ['changed train "1_0": instruction']
    walks = {f"1_{k}": list("abcde") for k in range(3)}
    assert navpack.score(tmp_path / "new", "train", walks, scorer="duet")["spl"] == 1


def test_what_cannot_be_carried_over_is_refused(tmp_path, out):
    steps = FIXTURES / "pack-v1-steps"
    with pytest.raises(navpack.UsageError, match="steps"):
        navpack.Pack(steps).records("train")
    with pytest.raises(navpack.UsageError, match="steps"):
        navpack.build([record()], out, base=steps)
    with pytest.raises(navpack.UsageError, match="DRIF"):
        navpack.Pack(FIXTURES / "pack-v1").records("train")
    layered = record(image=noise(0, 37, 53, 3), layers={"a": np.ones((37, 53), bool)})
    navpack.build([layered], out, fit="pad", **SMALL)
    with pytest.raises(navpack.UsageError, match="--fit native"):
        records_of(out)
    for options in {"image_size": 16}, {"connect": True}, {"shard": "0/2"}:
        with pytest.raises(navpack.UsageError, match=f"--{next(iter(options)).replace('_', '-')}"):
            navpack.build(
                write(tmp_path / "r.jsonl", [record()]), tmp_path / "b", base=out, **options
            )
    with pytest.raises(navpack.UsageError, match="not a pack of drif"):
        navpack.build(ROOT / "data_samples", tmp_path / "b", base=out)


def test_like_keeps_options_and_ids_and_its_packs_mix(tmp_path, out):
    navpack.build([record(instruction="Go left.")], out, tokenizer="words", max_len=9, **SMALL)
    source = write(tmp_path / "new.jsonl", [record(instruction="zig zig zag left")] * 2)
    navpack.build(source, tmp_path / "new", like=out, batch_size=5)
    old, new = navpack.Pack(out), navpack.Pack(tmp_path / "new")
    assert new.vocab == [*old.vocab, "zig", "zag"]
    assert new.options == old.options | {"batch_size": 5, "source": "records"}
    for shard in "0/2", "1/2":
        navpack.build(source, tmp_path / "merged", like=out, batch_size=5, shard=shard)
    assert navpack.merge(tmp_path / "merged")["id"] == new.id

    mix = navpack.Mix([old, new])
    (batch,) = navpack.Reader(mix, augment="flip")
    assert mix.vocab == new.vocab and mix.token_count == new.token_count
    assert mix.decode(batch["token_ids"][1]).startswith("zig zig zag")
    navpack.build([record(instruction="hop")], tmp_path / "other", like=out)
    with pytest.raises(navpack.UsageError, match="other words"):
        navpack.Mix([old, new, tmp_path / "other"])


def test_like_lets_the_scale_follow_another_image_size(tmp_path, out):
    navpack.build(ROOT / "data_samples", out, image_size=64, read_limit=1)
    plain = navpack.build(ROOT / "data_samples", tmp_path / "plain", image_size=32, vocab=out)
    navpack.build(ROOT / "data_samples", tmp_path / "like", image_size=32, like=out)
    assert command.dump(tmp_path / "like")[0]["path"] == command.dump(tmp_path / "plain")[0]["path"]
    assert navpack.Pack(tmp_path / "like").splits == plain["splits"]


@pytest.mark.parametrize("options", [{}, {"fit": "native", "image_store": "png", "max_len": 2}])
def test_base_equals_a_whole_build_like_it(tmp_path, out, options):
    old = list(varied_records(2, image=True, layers=True, bounds=True))
    new = list(varied_records(3, image=True, layers=True, bounds=True))
    replacement, added = new[1] | {"instruction": "Hop"}, new[2] | {"id": "x", "split": "more"}
    navpack.build(old, out, **options, **SMALL)
    before = snapshot(out)
    navpack.build([added, replacement], tmp_path / "grown", base=out)
    navpack.build([old[0], replacement, *old[2:], added], tmp_path / "whole", like=out)
    assert snapshot(tmp_path / "grown") == snapshot(tmp_path / "whole")
    assert snapshot(out) == before
    with pytest.raises(navpack.Error, match="--overwrite"):
        navpack.build([added, replacement], out, base=out)
    navpack.build([added, replacement], out, base=out, overwrite=True)
    assert snapshot(out) == snapshot(tmp_path / "whole")


def test_base_gives_new_ids_and_loses_no_sample(tmp_path, out):
    navpack.build([record(), record(), record(id="d", split="dev")], out, **SMALL)
    misfit = record(id=0, arrays={"clip": np.ones(2)})
    rows = [record(), record(id=7), record(instruction=None, instructions=["a", "b"]), misfit]
    with pytest.raises(navpack.Error, match='has no array "clip"'):
        navpack.build(rows, tmp_path / "new", base=out)
    summary = navpack.build([*rows, record(id="d")], tmp_path / "new", base=out, skip_bad=True)
    assert navpack.Pack(tmp_path / "new").table()["id"] == ["0", "1", "8", "7", "10_0", "10_1", "d"]
    assert any("the base has it in dev" in warning for warning in summary["warnings"])
    assert any("those changes were not made" in warning for warning in summary["warnings"])
    with pytest.raises(navpack.Error, match="found no samples, 1 skipped as missing_map"):
        navpack.build([record(image="absent.png")], tmp_path / "same", base=out)
    with pytest.raises(navpack.Error, match="duplicate id"):
        navpack.build([record(id=1)] * 2, tmp_path / "twice", base=out)


def test_base_joins_graphs(tmp_path, out):
    navpack.build(house(tmp_path / "a", R2R_train=[r2r_entry()]), out, no_maps=True)
    save(tmp_path / "b/connectivity/barn_connectivity.json", corpora.viewpoints())
    save(tmp_path / "b/R2R_train.json", [r2r_entry("cba", scan="barn", path_id=2)])
    navpack.build(tmp_path / "b", tmp_path / "both", base=out)
    graph = navpack.Pack(tmp_path / "both").graph
    (batch,) = navpack.Reader(tmp_path / "both", fields="path_nodes")
    assert graph.scans == ["house", "barn"]
    assert batch["path_nodes"][[0, 3], 0].tolist() == [0, graph.find("barn", "c")]
    assert [line.split()[0] for line in diff(out, tmp_path / "both")] == ["graph:", *["added"] * 3]


@pytest.mark.slow
@pytest.mark.parametrize("in_place", [False, True])
def test_a_killed_build_never_damages_its_base(tmp_path, out, injector, in_place):
    navpack.build([record(image=noise(n, 8, 8, 3)) for n in range(2)], tmp_path / "saved", **SMALL)
    navpack.show(tmp_path / "saved").save(tmp_path / "map.png")
    source = write(tmp_path / "new.jsonl", [record(image="map.png")])
    target = out if in_place else tmp_path / "new"
    arguments = ["build", source, target, "--base", out, "--overwrite", "--threads=1"]
    shutil.copytree(tmp_path / "saved", out)
    calls = [call.name for call in injector.run(arguments).calls]
    for name in "link", "rename", "unlink":
        for at in range(1, calls.count(name) + 1):
            for folder in {out, target}:
                shutil.rmtree(folder)
            shutil.copytree(tmp_path / "saved", out)
            injector.run(arguments, call=name, at=at, signal=signal.SIGKILL)
            command.navpack("verify", out)
            assert navpack.Pack(out).splits["train"] in ((2, 3) if in_place else (2,))
    assert calls.count("link") == 2


def test_diff_names_what_changed(tmp_path, out):
    old = list(varied_records(4, image=True, layers=True, bounds=False))
    navpack.build(old, out, fit="native", **SMALL)
    image = old[0]["image"].copy()
    image[0, 0, 0] ^= 1
    new = [
        old[0] | {"image": image, "meta": {}},
        old[2] | {"arrays": old[2]["arrays"] | {"count": np.int16(9)}, "instruction": "Go\n\x1b"},
        old[3] | {"layers": {"rooms": old[3]["layers"]["rooms"] + 1}, "heading": 5},
        old[4] | {"id": "new"},
        old[5],
    ]
    navpack.build(new, tmp_path / "new", fit="native", image_store="png", **SMALL)
    assert diff(out, tmp_path / "new") == [
        'option "image_store": "raw" -> "png"',
        'words removed: "1" "2"',
        'words added: "\\u001b"',
        'changed train "r0": meta, image',
        'changed train "r2": instruction, "arrays/count"',
        'changed train "r3": heading, "layers/rooms"',
        'added train "new"',
        'removed train "r1"',
        'removed train "r4"',
    ]
    assert command.dump(out, "--id=r5")[0]["map"] == command.dump(tmp_path / "new")[-1]["map"]


def test_diff_compares_words_steps_and_order(tmp_path, out):
    rows = [record(id=n, instruction="b a a", steps={"x": np.arange(3) + n}) for n in range(3)]
    navpack.build(rows, out)
    (tmp_path / "words.json").write_text(json.dumps(["b", "a"]))
    navpack.build(rows, tmp_path / "ids", vocab=tmp_path / "words.json")
    assert "2 words have other ids" in command.navpack("diff", out, tmp_path / "ids").stderr
    navpack.build([rows[1], rows[0], rows[2] | {"steps": {"x": np.arange(3)}}], tmp_path / "new")
    assert diff(out, tmp_path / "new") == ['changed train "2": x', "reordered train"]
