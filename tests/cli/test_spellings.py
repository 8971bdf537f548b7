"""Scripts spell arguments in every way that a release took, so each of those ways must last."""

import json

import pytest

from support.command import FIXTURES, dump, navpack, refusal
from support.packs import Pack
from support.records import record, write

PACK = FIXTURES / "pack-v1"
VOCAB = json.loads((FIXTURES / "pack-v1.json").read_bytes())["vocab"]

# What follows `navpack build`, and the options that the pack then has.
BUILDS = {
    "in pack --max-len 4": {"max_len": 4},
    "--max-len 4 in pack": {"max_len": 4},
    "in --max-len 4 pack": {"max_len": 4},
    "in pack -max-len 4": {"max_len": 4},
    "in pack --max_len 4": {"max_len": 4},
    "in pack --max-len=4": {"max_len": 4},
    "in pack -max_len=4": {"max_len": 4},
    "in pack --max-len 9 --max-len 4": {"max_len": 4},
    "--max-len 4 -- in pack": {"max_len": 4},
    "--out_path pack -data-dir=in --max-len 4": {"max_len": 4},
    "in pack --tokenizer wordpiece --vocab a=b --no_special-tokens": {"no_special_tokens": True},
    "in pack --tokenizer wordpiece --vocab=a=b --no-special_tokens": {"no_special_tokens": True},
    "--compat in pack": {"compat": True},
    "in pack -compat": {"compat": True},
    "in pack --compat=true": {"compat": True},
    "in pack --compat=false": {"compat": False},
    "in pack --compat --compat=False": {"compat": False},
    "in pack --read-limit 1 --read-limit -1": {"read_limit": -1},
    "in pack --read-limit 1 --read-limit=-1": {"read_limit": -1},
}


@pytest.mark.parametrize("line", BUILDS)
def test_an_option_of_build_in_any_spelling(tmp_path, out, line):
    write(tmp_path / "in", [record()])
    write(tmp_path / "a=b", "[PAD]\n[UNK]\ngo\n")
    navpack("build", *line.split(), cwd=tmp_path)
    assert Pack(out).options.items() >= BUILDS[line].items()


def test_names_after_two_dashes_are_no_options(tmp_path):
    write(tmp_path / "--help", [record()])
    navpack("build", "--", "--help", "-o", cwd=tmp_path)
    assert json.loads(navpack("vocab", "--", "-o", cwd=tmp_path).stdout) == ["go", "left"]


@pytest.mark.parametrize("option", ["--split dev", "-split dev", "--split=dev", "-split=dev"])
def test_an_option_may_stand_before_or_after_the_pack(option):
    after = dump(PACK, *option.split())
    assert [line["split"] for line in after] == ["dev", "dev"]
    assert dump(*option.split(), PACK) == after


@pytest.mark.parametrize("option", ["--patch_size 4", "-patch_size=4"])
def test_underscores_stand_for_dashes_in_other_commands_too(option):
    expected = navpack("info", PACK, "--patch-size", 4).stdout
    assert navpack("info", PACK, *option.split()).stdout == expected != navpack("info", PACK).stdout


@pytest.mark.parametrize("option", ["-o -a", "--output -a", "-output -a", "--output=-a"])
def test_the_output_file_in_any_spelling(tmp_path, option):
    assert navpack("vocab", PACK, *option.split(), cwd=tmp_path).stdout == ""
    assert json.loads((tmp_path / "-a").read_bytes()) == VOCAB


@pytest.mark.parametrize("line", ["build -h", "help build", "--help build", "build a b --help"])
def test_help_in_any_spelling(line):
    assert navpack(*line.split()).stdout.startswith("Usage: navpack build")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("build in pack --batch 4", "--batch-size"),
        ("build in pack --over", "--overwrite"),
        ("dump pack --spl dev", "--split"),
    ],
)
def test_an_abbreviation_is_an_error_that_gives_the_whole_name(line, hint):
    """Otherwise a new option could make an old command line ambiguous."""
    assert hint in refusal(*line.split(), status=2)


def test_an_option_is_not_taken_for_a_missing_value():
    assert "--max-len" in refusal("build", "in", "pack", "--max-len", "--compat", status=2)
