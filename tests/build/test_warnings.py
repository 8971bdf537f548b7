"""A build that destroys its content says so, names the file and the remedy, and succeeds."""

import unicodedata

import numpy as np
import pytest
from PIL import Image

from support.command import build_arguments, navpack
from support.records import SIZE, arguments, build, record, write, write_map


@pytest.fixture
def warnings_of(tmp_path, out):
    def run(records, **options):
        return build(write(tmp_path / "r.jsonl", records), out, **options).stderr.splitlines()

    return run


def assert_one(warnings, *words):
    (warning,) = warnings
    assert all(word in warning for word in words), warning


def test_an_ordinary_corpus_of_one_split_gets_none(warnings_of):
    assert warnings_of([record(heading=90.5), record(heading=3)]) == []


def test_a_split_that_has_a_file_but_no_samples_is_noticed(tmp_path, out):
    write(tmp_path / "corpus/train.jsonl", [record()])
    write(tmp_path / "corpus/dev.jsonl", "")
    assert_one(build(tmp_path / "corpus", out).stderr.splitlines(), "dev split", "no samples")


@pytest.mark.parametrize(
    ("words", "example"),
    [
        ("gó 120\nléft 80\n", '"gó 120"'),
        ("Gó\nLéft\n", '"Gó"'),
        (unicodedata.normalize("NFD", "gó\nléft\n"), "composed accents"),
        ("other\nwords\n", "lacks them"),
    ],
)
def test_a_vocabulary_that_matches_nothing(tmp_path, warnings_of, words, example):
    vocab = write(tmp_path / "words.txt", words)
    warnings = warnings_of([record(instruction="gó léft")], vocab=vocab)
    assert_one(warnings, "2 of the 2 tokens", "words.txt", example)


def test_a_vocabulary_with_one_decomposed_word(tmp_path, warnings_of):
    vocab = write(tmp_path / "words.txt", "go\nto\ncafe\u0301\n")
    assert_one(warnings_of([record(instruction="go to café")], vocab=vocab), "words.txt", "NFC")


def test_no_train_split(warnings_of):
    assert_one(warnings_of([record(split="dev")]), "r.jsonl", "train split", "--vocab")


def test_a_min_count_that_leaves_no_words(warnings_of):
    assert_one(warnings_of([record()], min_count=2), "r.jsonl", "--min-count")


@pytest.mark.parametrize(("count", "expected"), [(3, 0), (50, 1)])
def test_a_split_in_another_language(warnings_of, count, expected):
    foreign = [record(instruction="geh links", split="dev")] * count
    assert len(warnings_of([record(), *foreign])) == expected


@pytest.mark.parametrize("text", ["向左转然后直走", "左に曲がってください", "เลี้ยวซ้ายแล้วเดินตรงไป"])
def test_text_without_spaces(warnings_of, text):
    assert_one(warnings_of([record(instruction=text)]), "r.jsonl", "no spaces", "wordpiece")


@pytest.mark.parametrize("text", ["向左 转 然后 直走", "エレベーター の 左", "왼쪽으로 돌아가세요"])
def test_the_same_scripts_with_spaces_get_none(warnings_of, text):
    assert warnings_of([record(instruction=text)]) == []


@pytest.mark.parametrize(("missing", "expected"), [(2, []), (3, ["3 of", "5 inputs", "gone.png"])])
def test_most_inputs_skipped(tmp_path, warnings_of, missing, expected):
    write_map(tmp_path / "a.png")
    warnings = warnings_of([record(image="a.png")] * 2 + [record(image="gone.png")] * missing)
    assert len(warnings) == bool(expected)
    assert all(word in warnings[0] for word in expected)


@pytest.mark.parametrize(("short", "expected"), [(5, []), (4, ["1 of 5", "--max-len 7"])])
def test_many_instructions_truncated(warnings_of, short, expected):
    warnings = warnings_of([record(instruction="a " * 7)] + [record()] * short, max_len=3)
    assert len(warnings) == bool(expected)
    assert all(word in warnings[0] for word in expected)


def drawing(mode):
    """Black lines on a clear ground, below a clear margin."""
    lines = np.zeros((SIZE, SIZE), np.uint8)
    lines[8::4] = 1
    if mode == "P":
        image = Image.fromarray(lines).convert("P")
        image.putpalette([0] * 6)
        image.info["transparency"] = 0
        return image
    return Image.fromarray(np.dstack([0 * lines] * (len(mode) - 1) + [255 * lines]))


@pytest.mark.parametrize("store", ["raw", "png"])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_map_drawn_in_alpha(tmp_path, warnings_of, mode, store):
    drawing(mode).save(tmp_path / "plan.png")
    warnings = warnings_of([record(image="plan.png")], image_store=store)
    assert_one(warnings, "plan.png", "alpha", "--channels 4")


def test_maps_whose_content_survives_get_none(tmp_path, warnings_of):
    coloured = np.array(drawing("RGBA"))
    coloured[..., 0] = coloured[..., 3]
    Image.fromarray(coloured).save(tmp_path / "red.png")
    Image.new("RGBA", (SIZE, SIZE), "white").save(tmp_path / "blank.png")
    Image.fromarray(np.eye(SIZE, dtype=np.uint16) * 60000).save(tmp_path / "deep.png")
    assert warnings_of([record(image=f"{name}.png") for name in ("red", "blank", "deep")]) == []


def test_alpha_that_is_kept_gets_none(tmp_path, warnings_of):
    drawing("RGBA").save(tmp_path / "plan.png")
    assert warnings_of([record(image="plan.png")], channels=4) == []


def test_low_16_bit_values_are_noticed_through_shards_too(tmp_path, out):
    Image.fromarray(np.eye(SIZE, dtype=np.uint16) * 900).save(tmp_path / "height.png")
    file = write(tmp_path / "r.jsonl", [record(image="height.png")] * 2)
    for index in range(2):
        navpack(*arguments(file, out, shard=f"{index}/2"))
    assert_one(navpack("merge", out).stderr.splitlines(), "height.png", "16-bit")


@pytest.mark.parametrize("headings", [[-3.1, 0.2, 3.1], [0, 1.57, 4.71, 6.28]])
def test_headings_in_radians(warnings_of, headings):
    assert_one(warnings_of([record(heading=h) for h in headings]), "r.jsonl", "radians", "degrees")


def test_paths_in_curve_units_get_the_scale_that_suits_them(workspace, out):
    workspace.add_paths(0, [[[100, 200], [900, 950]]])
    assert "--scale 0.512" in navpack("build", workspace.root, out).stderr
    mended = navpack("build", workspace.root, out, "--scale", 0.512, "--overwrite")
    assert "units" not in mended.stderr


@pytest.mark.parametrize(
    ("options", "told"), [({}, True), ({"compat": True}, False), ({"scale": 100}, False)]
)
def test_the_summary_names_drifs_own_scale(corpus, out, options, told):
    done = navpack(*build_arguments(corpus, out, image_size=512, **options))
    assert ("--scale 108.94 is DRIF's own" in done.stdout) == told
