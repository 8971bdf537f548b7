import json
import math
import re

import pytest

from support import model
from support.command import FIXTURES, build, build_arguments, dump, navpack, refusal


def test_the_summary_counts_samples_words_and_skips(workspace, out):
    workspace.add_instructions(1, [f"go {i}" for i in range(37)])
    workspace.annotate("train", 2)
    workspace.put_map(2)
    summary = navpack(*build_arguments(workspace, out)).stdout.replace(str(out), "")
    assert {"37", "38"} <= set(re.findall(r"\d+", summary))
    assert re.search("missing.rollout", summary)


def test_progress_is_only_for_terminals(corpus, out):
    assert not re.search("[\r\x1b]", navpack(*build_arguments(corpus, out)).stderr)


def test_quiet_prints_nothing(corpus, out):
    done = navpack(*build_arguments(corpus, out, quiet=True))
    assert (done.stdout, done.stderr) == ("", "")


def test_info_gives_splits_and_options(corpus, out):
    build(corpus, out, max_len=7)
    counts = {split: len(model.samples(corpus, split)) for split in corpus.entries}
    described = json.loads(navpack("info", out, "--json").stdout)
    assert described["splits"] == counts
    assert described["options"]["max_len"] == 7
    text = navpack("info", out).stdout
    for split, count in counts.items():
        assert re.search(rf"{split}\b.*\b{count}\b", text)


def test_dump_gives_a_line_for_each_sample(corpus, out):
    corpus.add_instructions(50, ['say "hi" \\ \x01 \u2028 😀'])
    build(corpus, out, compat=True, max_len=6)
    keys = ("id", "instruction", "command", "token_ids", "path", "start_position")
    keys += ("goal_position", "meta")
    expected = [
        {key: sample[key] for key in keys}
        | {"split": split, "mask_pixels": sample["mask"].sum(), "tags": [], "start_heading": None}
        for split in corpus.entries
        for sample in model.samples(corpus, split, compat=True, max_len=6)
    ]
    found = dump(out)
    assert [{k: v for k, v in line.items() if k in expected[0]} for line in found] == expected
    assert dump(out, "--split", "dev") == [line for line in found if line["split"] == "dev"]


@pytest.mark.parametrize(
    ("pack", "keys"),
    [
        (
            "pack-v1",
            "id split instruction command token_ids path start_position goal_position "
            "start_heading mask_pixels tags meta image_name map",
        ),
        ("pack-v1-steps", "id split instruction command token_ids step_length tags meta"),
    ],
    ids=["paths", "steps"],
)
def test_a_line_of_dump_keeps_the_order_of_its_keys(pack, keys):
    assert {" ".join(line) for line in dump(FIXTURES / pack)} == {keys}


def test_dump_gives_the_heading_and_no_answer_where_there_is_none():
    routed, bare = dump(FIXTURES / "pack-v2", "--split", "train")
    assert routed["start_heading"] == pytest.approx(math.pi / 2)
    assert bare["path"] is bare["goal_position"] is bare["start_heading"] is None


def test_an_unknown_split_lists_those_there_are(corpus, out):
    build(corpus, out)
    assert "train, dev, test" in refusal("dump", out, "--split", "unseen", status=2)


def test_vocab_as_json_and_as_text(corpus, out):
    build(corpus, out)
    words = model.vocabulary(corpus)
    assert json.loads(navpack("vocab", out, "--format", "json").stdout) == words
    assert navpack("vocab", out, "--format", "txt").stdout == "".join(f"{w}\n" for w in words)


@pytest.mark.parametrize("form", ["json", "txt"])
def test_an_exported_vocabulary_can_be_given_to_a_build(corpus, out, tmp_path, form):
    build(corpus, out)
    file, words = tmp_path / f"words.{form}", model.vocabulary(corpus)
    assert navpack("vocab", out, "--format", form, "-o", file).stdout == ""
    corpus.add_instructions(50, ["new new new new"])
    model.assert_matches(build(corpus, tmp_path / "next", vocab=file), corpus, words=words)


@pytest.mark.parametrize("command", ["info", "dump", "vocab"])
def test_a_missing_pack_is_named(tmp_path, command):
    assert "nowhere" in refusal(command, tmp_path / "nowhere")
