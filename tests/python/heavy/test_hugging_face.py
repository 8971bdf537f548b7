"""WordPiece and exported tokenizers, against Hugging Face's `tokenizers`."""

import gzip
import json
import unicodedata
from pathlib import Path

import huggingface_hub
import pytest
import torch
from tokenizers import Tokenizer

import navpack
from navpack.torch import Dataset, Loader, collate
from support import command
from support.records import record, write

AWKWARD = [
    "Tournez à GAUCHE après le café, près de l'Hôtel-de-Ville… Straße İstanbul Ångström",
    "cafe\u0301 nai\u0308ve Vie\u0323\u0302t ﬁne ǅ",
    "Στρίψτε αριστερά στην ΟΔΟΣ ΕΡΜΟΥ, ΟΔΟΣ. Σ ΑΣ'Α ΑΣΣ ΆΣ-Σ",
    "在第二个路口左转，然后go直走100米。丽 𠀀",
    "왼쪽으로 ひだりへ がぎ налево يسار बाएँ",
    "tab\there\u00a0no-break\u3000wide zero\u200bwidth soft\u00adhyphen \x07bell \ufffd 🙂",
    "[CLS] go[MASK]left [sep] [UNK] <UNK> <PAD> <unk> ##ing $5+3^2 `a|b~",
    "x" * 100 + " " + "y" * 101,
    "",
    "  ",
]


def fetch(model, name):
    try:
        return huggingface_hub.hf_hub_download(f"google-bert/{model}", name)
    except OSError as error:
        pytest.skip(f"cannot download {model}: {error}")


@pytest.fixture(params=["awkward", "run/records.jsonl", "touchdown/records.jsonl.gz"])
def texts(request):
    if request.param == "awkward":
        return AWKWARD
    file = request.getfixturevalue("public_data") / request.param
    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as lines:
        return [json.loads(line)["instruction"] for line in lines]


def pack_of(folder, texts, **options):
    source = write(folder / "records.jsonl", [record(instruction=text) for text in texts])
    navpack.build(source, folder / "pack", image_size=16, **options)
    return navpack.Pack(folder / "pack")


def stored_ids(pack):
    batches = navpack.Reader(pack, fields=["token_ids", "length"], batch_size=1024)
    rows = (row for b in batches for row in zip(b["token_ids"], b["length"], strict=True))
    return [ids[:length].tolist() for ids, length in rows]


def encode_all(tokenizer_json, texts, special=True):
    tokenizer = Tokenizer.from_str(tokenizer_json)
    # From version 1 on, a tokenizer encodes only once it is compiled.
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return [encoder.encode(text, add_special_tokens=special).ids for text in texts]


def assert_all_agree(pack, texts):
    ids = stored_ids(pack)
    exported = command.navpack("vocab", pack.path, "--format=tokenizer").stdout
    assert encode_all(exported, texts) == ids
    assert [pack.encode(text) for text in texts] == ids


@pytest.mark.parametrize(("max_len", "special"), [(512, True), (12, True), (12, False)])
@pytest.mark.parametrize("model", ["bert-base-uncased", "bert-base-cased"])
def test_wordpiece_gives_the_ids_of_bert(tmp_path, texts, model, max_len, special):
    cased = model.endswith("-cased")
    options = {"cased": cased, "max_len": max_len, "no_special_tokens": not special}
    pack = pack_of(
        tmp_path, texts, tokenizer="wordpiece", vocab=fetch(model, "vocab.txt"), **options
    )
    bert = json.loads(Path(fetch(model, "tokenizer.json")).read_bytes())
    bert["truncation"] = {
        "max_length": max_len,
        "strategy": "LongestFirst",
        "stride": 0,
        "direction": "Right",
    }
    # A pack composes accents first, which only a cased model can tell.
    given = [unicodedata.normalize("NFC", text) for text in texts] if cased else texts
    assert stored_ids(pack) == encode_all(json.dumps(bert), given, special)
    assert_all_agree(pack, texts)


@pytest.mark.parametrize("options", [{}, {"cased": True, "max_len": 12, "min_count": 2}], ids=str)
@pytest.mark.parametrize("tokenizer", ["whitespace", "words"])
def test_an_exported_word_tokenizer_gives_the_packs_ids(tmp_path, texts, tokenizer, options):
    assert_all_agree(pack_of(tmp_path, texts, tokenizer=tokenizer, **options), texts)


@pytest.mark.parametrize("known", ["go", "<UNK>", "<PAD>", "<UNK> <PAD> x<PAD>"])
def test_words_spelled_like_the_special_tokens_keep_their_ids(tmp_path, known):
    texts = [known, known, "<PAD>", "far <UNK> x<PAD>"]
    assert_all_agree(pack_of(tmp_path, texts, cased=True, min_count=2), texts)


def test_collate_pads_with_the_id_of_the_vocabulary(tmp_path):
    pieces = write(tmp_path / "vocab.txt", "[UNK]\ngo\n[CLS]\n[SEP]\n[PAD]\n")
    pack = pack_of(tmp_path, ["go go go", "go"], tokenizer="wordpiece", vocab=pieces)
    collated, loaded = collate(list(Dataset(pack))), next(iter(Loader(pack)))
    assert collated.keys() == loaded.keys()
    assert collated["token_ids"].tolist() == [[2, 1, 1, 1, 3], [2, 1, 3, 4, 4]]
    assert torch.equal(collated["attention_mask"], loaded["attention_mask"])
