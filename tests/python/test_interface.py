"""navpack.build and Pack, errors and reprs."""

import pickle
import re
import shutil

import pytest

import navpack
from support import command, model
from support.packs import Pack as StoredPack


def test_build_gives_the_commands_bytes(corpus, out, tmp_path):
    options = {"batch_size": 3, "max_len": 5, "compat": True, "skip_bad": False}
    navpack.build(corpus.root, out, image_size=64, vocab=None, **options)
    command.build(corpus, tmp_path / "other", **options)
    assert command.snapshot(out) == command.snapshot(tmp_path / "other")
    model.assert_matches(StoredPack(out), corpus, max_len=5, compat=True)


def test_keywords_override_a_config_file(corpus, out, tmp_path):
    config = tmp_path / "trainer.yaml"
    config.write_text(f"data_dir: {corpus.root}\nout_path: {out}\nmax_len: 4\nbatch_size: 2\n")
    navpack.build(max_len=6, cfg=config, image_size=64)
    options = navpack.Pack(out).options
    assert (options["max_len"], options["batch_size"]) == (6, 2)


def test_the_summarys_warnings_point_at_the_caller(workspace, out):
    workspace.add(1)
    with pytest.warns(UserWarning) as caught:
        summary = navpack.build(workspace.root, out, image_size=64)
    assert [str(warning.message) for warning in caught] == summary["warnings"]
    assert {warning.filename for warning in caught} == {__file__}


def test_an_exception_from_progress_publishes_nothing(corpus, out):
    def refuse(phase, fraction, samples):
        raise ZeroDivisionError(phase)

    with pytest.raises(ZeroDivisionError):
        navpack.build(corpus.root, out, progress=refuse)
    assert not (out / "manifest.json").exists()


def test_a_damaged_input_is_named(corpus, out):
    corpus.rollout_file(2).write_bytes(b"\x80\x03]")
    with pytest.raises(navpack.Error, match=corpus.rollout_file(2).name) as caught:
        navpack.build(corpus.root, out, image_size=64)
    assert caught.type is navpack.Error


def test_a_wrong_keyword_names_the_right_one(pack, out):
    with pytest.raises(TypeError, match=r"did you mean 'max_len'.*path_width"):
        navpack.build(pack, out, maxlen=3)
    with pytest.raises(TypeError, match=r"did you mean 'shuffle'.*world_size"):
        navpack.Reader(pack, shufle=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "unseen"}, "train.*dev|dev.*train"),
        ({"fields": ["input_imag"]}, "input_image"),
        ({"batch_size": 0}, "batch_size"),
        ({"seed": -1}, "seed"),
        ({"pad": "right"}, "longest"),
        ({"image_dtype": "int32"}, "float32"),
        ({"patch_size": 7}, "patch"),
        ({"rank": 2, "world_size": 2}, "rank"),
    ],
)
def test_a_bad_value_says_what_is_wanted(pack, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        navpack.Reader(pack, **options)
    assert isinstance(caught.value, navpack.Error)


@pytest.mark.parametrize("opener", [navpack.Pack, navpack.Reader])
def test_a_missing_pack_is_named(out, opener):
    with pytest.raises(navpack.Error, match=re.escape(str(out))) as caught:
        opener(out)
    assert repr(pickle.loads(pickle.dumps(caught.value))) == repr(caught.value)


def test_a_damaged_map_is_an_error_that_names_it(pack, out):
    shutil.copytree(pack, out)
    for file in StoredPack(out).map_files():
        contents = bytearray(file.read_bytes())
        contents[-100] ^= 1
        file.write_bytes(contents)
    with pytest.raises(navpack.Error, match=r"maps/.*\.safetensors"):
        list(navpack.Reader(out))


def test_a_closed_reader_says_so(pack):
    with navpack.Reader(pack) as reader:
        batches = iter(reader)
    reader.close()
    with pytest.raises(ValueError, match="closed"):
        next(batches)


def test_a_pack_describes_itself_and_serves_as_its_path(pack, source):
    opened = pickle.loads(pickle.dumps(navpack.Pack(pack)))
    assert opened.splits == {name: len(model.samples(source, name)) for name in source.entries}
    assert opened.vocab == model.vocabulary(source)
    assert opened.token_count == len(opened.vocab) + model.FIRST_WORD_ID
    assert opened.padding_id == model.PADDING_ID
    assert len(navpack.Reader(opened, batch_size=1)) == opened.splits["train"]


def test_reprs_give_the_folder_options_and_sizes(pack, samples):
    count = len(samples)
    assert repr(navpack.Reader(pack, batch_size=1, shuffle=True)) == (
        f"<navpack.Reader {str(pack)!r}, 'train', batch_size=1, shuffle=True: "
        f"{count} items in {count} batches of 1>"
    )
    assert re.fullmatch(rf"<navpack.Pack '.*': .*train {count}\b.*words>", repr(navpack.Pack(pack)))


def test_the_version_is_the_commands():
    assert navpack.__version__ in command.navpack("--version").stdout.split()
