"""navpack.compat, used as the reference's trainer uses it."""

import copy
import json
import shutil

import numpy as np
import pytest
import torch
import yaml
from spacy.lang.en import English
from spacy.tokenizer import Tokenizer

import navpack
from batches import assert_same, chunks, expected_batch
from navpack.compat import NavigationDatasetReader, NavigationImageTrajectory, configure_parser
from support import model

SETTINGS = {"batch_size": 4, "max_len": 12, "path_width": 3}


@pytest.fixture(scope="module")
def nlp():
    return English()


@pytest.fixture
def reader(corpus, out, nlp):
    options = {"tokenizer": Tokenizer(nlp.vocab), "shuffle": False, "image_size": 64} | SETTINGS
    reader = NavigationDatasetReader(dir=corpus.root, out_path=out, **options)
    reader.preprocess_batches()
    return reader


def commands(batches):
    return [[w for w in words if w != "<PAD>"] for batch in batches for words in batch["command"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("is_bert", [False, True])
def test_batches_have_the_references_keys_and_types(corpus, reader, is_bert):
    shutil.rmtree(corpus.root)
    reader.is_bert = is_bert
    samples = model.samples(corpus, "train", compat=True, max_len=12, path_width=3)
    for batch, chosen in zip(reader.read("train"), chunks(range(len(samples))), strict=True):
        values = expected_batch(samples, chosen, 12 if is_bert else None, "float64")
        tensors = ("input_image", "path_state", "start_position")
        expected = {key: values[key] for key in (*tensors, "command")}
        expected["length"] = values["length"].tolist()
        expected["image_paths"] = [corpus.map_file(name.split("-")[0]) for name in values["id"]]
        assert_same(batch | {key: batch[key].numpy() for key in tensors}, expected)
        assert type(batch["length"]) is list


def test_the_train_folder_holds_the_vocabulary(corpus, reader):
    words = json.loads(reader.path_dict["train"].joinpath("vocab.json").read_bytes())
    assert words == model.vocabulary(corpus, compat=True)


def test_a_limit_counts_batches(reader):
    assert commands(reader.read("train", 2)) == commands(reader.read("train"))[:8]


def test_shuffling_differs_by_epoch_and_follows_numpys_seed(reader):
    plain = commands(reader.read("train"))
    reader.shuffle = True
    np.random.seed(12)
    first, second = commands(reader.read("train")), commands(reader.read("train"))
    np.random.seed(12)
    assert commands(reader.read("train")) == first != second
    assert sorted(first) == sorted(second) == sorted(plain)


def test_reading_warns_of_a_pack_with_other_values(pack):
    with pytest.warns(UserWarning) as caught:
        next(NavigationDatasetReader(None, pack, path_width=8).read("dev"))
    compat, width = (str(warning.message) for warning in caught)
    assert "without --compat" in compat and "width of 2, not 8" in width


def test_a_missing_pack_says_how_to_build_it_and_builds_nothing(corpus, out):
    reader = NavigationDatasetReader(corpus.root, out)
    for use in (lambda: next(reader.read("train")), lambda: reader.path_dict["train"]):
        with pytest.raises(navpack.Error, match=r"navpack build .*--compat"):
            use()
    assert not out.exists()


def test_the_references_folder_is_sent_to_a_build_that_keeps_its_word_order(corpus, out):
    (out / "train").mkdir(parents=True)
    old = model.vocabulary(corpus, compat=True)[::-1]
    (out / "train" / "vocab.json").write_text(json.dumps(old))
    reader = NavigationDatasetReader(corpus.root, out, image_size=64)
    with pytest.raises(navpack.Error, match="navpack build"):
        next(reader.read("train"))
    with pytest.warns(UserWarning, match="come first"):
        reader.preprocess_batches()
    assert json.loads((reader.path_dict["train"] / "vocab.json").read_bytes()) == old


def test_any_tokenizer_but_the_bare_one_is_refused(nlp, out):
    for tokenizer in (nlp.tokenizer, nlp, str.split):
        with pytest.raises(navpack.UsageError, match="bare Tokenizer"):
            NavigationDatasetReader(None, out, tokenizer=tokenizer)


def test_a_trajectory_has_spacys_tokens_and_numpys_mask(nlp):
    text, path = "Go left.  Then\tSTOP ", np.array([[0.07, 1.0], [-0.2, 2.0], [0.29, 5.19]])
    tokenizer = Tokenizer(nlp.vocab)
    sample = NavigationImageTrajectory("map.png", path, text, tokenizer, max_len=4)
    words = [token.text.lower() for token in tokenizer(text)]
    pixels = (path * 100).astype(int).tolist()
    assert (sample.command, sample.traj_vocab) == (words[:4], set(words))
    assert sample.start_pos.tolist() == pixels[:1]
    assert torch.equal(sample.path_state[0], torch.tensor(model.mask_of(pixels, 512, 8, True)))


def parse(*arguments):
    return configure_parser().parse_args([str(argument) for argument in arguments])


def test_flags_override_the_file_wherever_they_stand(tmp_path):
    config = tmp_path / "trainer.yaml"
    config.write_text(
        '# A comment\nbatch_size: 64\nmax_len: 40\ncuda: null\nembedding_file: ""\n'
        "shuffle: True\nlearn_rate: 1e-4\nimage_size: 128\n"
    )
    args = parse("--max-len", 7, "--cfg", config, "--resume", "--zero-weight", 0.5)
    expected = {"batch_size": 64, "max_len": 7, "cuda": None, "embedding_file": "", "shuffle": True}
    expected |= {"learn_rate": 1e-4, "image_size": 128, "resume": True, "zero_weight": 0.5}
    expected |= {"path_width": 8, "test": False, "embedder": "random"}
    assert {name: vars(args)[name] for name in expected} == expected


def test_a_config_that_the_trainer_saved_loads_and_builds(corpus, out, tmp_path):
    def saved(args):
        values = vars(copy.deepcopy(args))
        del values["cfg"], values["__cwd__"], values["__path__"]
        return values

    values = saved(parse("--data-dir", corpus.root, "--out-path", out, "--shuffle", "--max-len", 5))
    config = tmp_path / "config.yaml"
    config.write_text(yaml.safe_dump(values))
    assert saved(parse("--cfg", config)) == values
    navpack.build(cfg=config, image_size=64)
    assert navpack.Pack(out).options["max_len"] == 5


@pytest.mark.parametrize(
    ("line", "message"), [("maxlen: 3", "did you mean 'max_len'"), ("max_len: many", "max_len")]
)
def test_a_bad_config_is_a_usage_error(tmp_path, capsys, line, message):
    (tmp_path / "bad.yaml").write_text(line)
    with pytest.raises(SystemExit) as caught:
        parse("--cfg", tmp_path / "bad.yaml")
    last_line = capsys.readouterr().err.splitlines()[-1]
    assert caught.value.code == 2 and "bad.yaml" in last_line and message in last_line
