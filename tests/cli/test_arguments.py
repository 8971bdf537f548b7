import re

import pytest

from support import model
from support.command import ROOT, build_arguments, failed_build, navpack, refusal
from support.packs import Pack

TRAINER_CONFIG = """\
# data
data_dir: workspace
out_path: "pack"
batch_size: 5  # small, for the test
max_len: 4
path_width: 3
read_limit: -1
resolution: 512
patch_size: 16
shuffle: True
overfit: False
embedder: glove
embedding_file: ""
pretrained_weights: null
cuda:
learn_rate: 3.0e-05
num_epochs: 400
checkpoint_dir: models/navigation
"""


def test_version_is_the_projects():
    version = re.search(r"\bversion: '(.+?)'", (ROOT / "meson.build").read_text())[1]
    assert navpack("--version").stdout.split() == ["navpack", version]


@pytest.mark.parametrize("command", ["build", "info", "dump", "vocab"])
def test_help_covers_each_command(command):
    assert command in navpack("--help").stdout
    assert f"navpack {command}" in navpack(command, "--help").stdout


def test_help_names_every_build_option():
    names = """cfg data-dir out-path batch-size max-len path-width read-limit channels embedder
        threads compat overwrite skip-bad quiet image-size scale image-store vocab annotation-set
        rollouts env-images"""
    assert set(names.split()) <= set(re.findall(r"--([a-z-]+)", navpack("build", "--help").stdout))


def test_a_misspelt_option_suggests_the_nearest(corpus, out):
    assert "--batch-size" in failed_build(corpus, out, status=2, bach_size=3)


def test_a_misspelt_command_suggests_the_nearest():
    assert "build" in refusal("biuld", status=2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("batch-size", "0"),
        ("batch-size", "3x"),
        ("batch-size", "9" * 30),
        ("max-len", "-1"),
        ("path-width", "-1"),
        ("channels", "2"),
        ("image-size", "0"),
        ("image-store", "jpeg"),
        ("scale", "nan"),
        ("threads", "-2"),
    ],
)
def test_a_bad_value_is_a_usage_error_that_names_the_option(corpus, out, name, value):
    assert name in refusal("build", corpus.root, out, f"--{name}", value, status=2)
    assert not out.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["build"],
        ["build", "a"],
        ["build", "a", "b", "c"],
        ["build", "a", "b", "--max-len"],
        ["info"],
    ],
    ids=" ".join,
)
def test_missing_or_spare_arguments_are_usage_errors(tmp_path, arguments):
    done = navpack(*arguments, status=2, cwd=tmp_path)
    assert done.stderr
    assert not done.stdout


def test_folders_may_be_options_and_values_may_follow_an_equals_sign(corpus, out):
    navpack("build", "--data-dir", corpus.root, f"--out-path={out}", "--image-size=64")
    model.assert_matches(Pack(out), corpus)


def test_the_trainers_options_are_ignored_with_a_note(corpus, out):
    done = navpack(*build_arguments(corpus, out, num_epochs=3, shuffle=True))
    assert "num-epochs" in done.stderr
    assert "shuffle" in done.stderr
    model.assert_matches(Pack(out), corpus)


def test_the_trainers_config_works_unchanged(corpus, out, tmp_path):
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs" / "glove.yaml").write_text(TRAINER_CONFIG)
    done = navpack("build", "--cfg", "configs/glove.yaml", "--image-size", 64, cwd=tmp_path)
    assert "epochs" not in done.stderr
    assert Pack(out).options["batch_size"] == 5
    model.assert_matches(Pack(out), corpus, max_len=4, path_width=3)


def test_flags_override_the_config_wherever_they_stand(corpus, out, tmp_path):
    (tmp_path / "a.yaml").write_text(TRAINER_CONFIG + "image_size: 64\ncompat: True\n")
    navpack("build", "--max-len", 2, "--cfg", "a.yaml", "--path-width", 5, cwd=tmp_path)
    model.assert_matches(Pack(out), corpus, max_len=2, path_width=5, compat=True)


@pytest.mark.parametrize(
    ("text", "hint"),
    [("bach_size: 3", "batch"), ("max_len: many", "many"), ("a: [1", ""), ("- a\n- b", "")],
)
def test_a_bad_config_is_a_usage_error_that_names_it(corpus, out, tmp_path, text, hint):
    (tmp_path / "bad.yaml").write_text(text)
    message = failed_build(corpus, out, status=2, cfg=tmp_path / "bad.yaml")
    assert "bad.yaml" in message
    assert hint in message


def test_q_is_quiet(corpus, out):
    assert navpack(*build_arguments(corpus, out), "-q").stdout == ""


@pytest.mark.parametrize("option", ["-v", "--frobnicate"])
def test_an_option_that_is_like_none_gets_no_guess(corpus, out, option):
    message = refusal(*build_arguments(corpus, out), option, status=2)
    assert f"unknown option {option}; --help" in message


def test_a_lone_argument_beside_data_dir_is_out(corpus, out):
    navpack("build", "--data-dir", corpus.root, out, "--image-size", 64)
    model.assert_matches(Pack(out), corpus)
