"""However a file was saved, it gives the same pack as the clean one."""

import gzip
import json
import math
import unicodedata

import pytest

from support.command import build as build_workspace
from support.command import failed_build
from support.records import build, lines, record, write, write_map

IMAGE = "cartes d'été/a.png"
CLEAN = [
    record(id="1", split="train", instruction="Au café 😀", image=IMAGE, tags=["été"]),
    record(id="2", split="dev", path=[[1.5, 2], [30, 9.25]], image=IMAGE, meta={"a": 1, "b": 2}),
    record(id="3", split="train", bounds=[0, 0, 16, 16], image=IMAGE),
]
TEXT = lines(CLEAN, ensure_ascii=False)
OPTIONAL = {"tags": None, "meta": None, "bounds": None}


def changed(change):
    return lines([change(entry) for entry in CLEAN])


def quoted(item):
    return [quoted(part) for part in item] if isinstance(item, list) else str(item)


def backwards(item):
    return {key: backwards(item[key]) for key in reversed(item)} if isinstance(item, dict) else item


def padded(entry):
    names = ("id", "split", "instruction", "image")
    return {f" {key} ": f" {item}\u00a0" if key in names else item for key, item in entry.items()}


ENCODINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 as PowerShell writes it": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n  \n\n"),
    "no final newline": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
}
FORMS = {
    **{name: encode(TEXT) for name, encode in ENCODINGS.items()},
    "array": json.dumps(CLEAN),
    "pretty array": json.dumps(CLEAN, indent=2),
    "pretty records": lines(CLEAN, indent=2),
    "pretty records, not indented": lines(CLEAN, indent=0),
    "records on one line": TEXT.replace("\n", ""),
    "files joined with their marks": "".join("\ufeff" + line for line in TEXT.splitlines(True)),
    "gzipped files joined": b"".join(gzip.compress(lines([entry]).encode()) for entry in CLEAN),
    "escapes": lines(CLEAN).replace("/", "\\/"),
    "keys in another order": changed(backwards),
    "keys in capitals": changed(lambda entry: {key.upper(): entry[key] for key in entry}),
    "an exact key wins": changed(lambda entry: {"Path": 0, "PATH": 1, **entry, "ID": "x"}),
    "extra keys": changed(lambda entry: {"a": math.nan, **entry, "b": [-math.inf, "\0\ud800"]}),
    "a doubled extra key": TEXT.replace('{"instruction"', '{"x": 1, "x": 2, "instruction"'),
    "null for optional keys": changed(lambda entry: OPTIONAL | entry),
    "NaN for optional keys": changed(lambda entry: dict.fromkeys(OPTIONAL, math.nan) | entry),
    "ids as numbers": changed(lambda entry: entry | {"id": int(entry["id"])}),
    "ids as floats": changed(lambda entry: entry | {"id": float(entry["id"])}),
    "numbers in quotes": changed(
        lambda entry: entry | {key: quoted(entry[key]) for key in {"path", "bounds"} & set(entry)}
    ),
    "exponents": TEXT.replace("9.25", "925E-2"),
    "NFD": unicodedata.normalize("NFD", TEXT),
    "stray spaces": changed(padded),
    "backslashes": changed(lambda entry: entry | {"image": ".\\" + IMAGE.replace("/", "\\")}),
    **{name: TEXT.replace('"dev"', f'"{name}"') for name in ("val", "valid", "Validation", "DEV")},
}


def pack_id(folder, contents, image=IMAGE):
    write_map(folder / image)
    return build(write(folder / "records.jsonl", contents), folder / "pack").manifest["id"]


@pytest.fixture(scope="module")
def clean_id(tmp_path_factory):
    return pack_id(tmp_path_factory.mktemp("clean"), TEXT)


@pytest.mark.parametrize("form", FORMS)
def test_records_in_any_form(tmp_path, clean_id, form):
    assert FORMS[form] != TEXT
    assert pack_id(tmp_path, FORMS[form]) == clean_id


def test_folder_names_with_spaces_and_decomposed_accents(tmp_path, clean_id):
    image = unicodedata.normalize("NFD", IMAGE)
    assert pack_id(tmp_path / "Mes données (2)", TEXT, image) == clean_id


def test_a_folder_of_splits(tmp_path, out, clean_id):
    write_map(tmp_path / "corpus" / IMAGE)
    for split, name in [("train", "train.jsonl"), ("dev", "val.jsonl")]:
        entries = [entry | {"split": None} for entry in CLEAN if entry["split"] == split]
        write(tmp_path / "corpus" / name, entries)
    assert build(tmp_path / "corpus", out).manifest["id"] == clean_id


@pytest.mark.parametrize("linked", ["", "records.jsonl", IMAGE])
def test_symbolic_links(tmp_path, out, clean_id, linked):
    real, seen = tmp_path / "real", tmp_path / "seen"
    write(real / "records.jsonl", TEXT)
    write_map(real / IMAGE)
    (seen / linked).parent.mkdir(parents=True, exist_ok=True)
    (seen / linked).symlink_to(real / linked)
    if linked == IMAGE:
        write(seen / "records.jsonl", TEXT)
    assert build(seen / "records.jsonl", out).manifest["id"] == clean_id


def test_utf16_pairs_survive_the_edges_of_the_read_buffer(tmp_path):
    text = lines([record(instruction="a😀" * 40_000)], ensure_ascii=False)
    assert pack_id(tmp_path / "wide", text.encode("utf-16")) == pack_id(tmp_path / "plain", text)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_annotations_in_any_encoding(corpus, tmp_path, out, encoding):
    clean = build_workspace(corpus, tmp_path / "clean").manifest["id"]
    entries = [{"x": math.nan, "ID": int(env)} for env in corpus.entries["train"]]
    write(corpus.annotation_file("train"), ENCODINGS[encoding](lines([entries], indent=1)))
    assert build_workspace(corpus, out).manifest["id"] == clean


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_config_in_any_encoding(corpus, tmp_path, out, encoding):
    config = write(tmp_path / "a.yaml", ENCODINGS[encoding]("# é\nmax_len: 3\nscale: '1.5'\n"))
    options = build_workspace(corpus, out, cfg=config).options
    assert (options["max_len"], options["scale"]) == (3, 1.5)


@pytest.mark.parametrize("text", ["max_len:\u00a03\nscale: 2\n", "\tmax_len: 3\n"])
def test_a_config_spoiled_by_odd_spaces_says_so(corpus, tmp_path, out, text):
    message = failed_build(corpus, out, status=2, cfg=write(tmp_path / "a.yaml", text))
    assert all(word in message for word in ["a.yaml: line", "tabs and no-break spaces"]), message


def test_any_valid_json_may_be_an_extra_keys_value(public_data, tmp_path):
    documents = [file.read_bytes() for file in (public_data / "jsontestsuite").glob("y_*.json")]
    assert len(documents) == 95
    plain = lines([record()]).encode()
    entries = [b'{"extra": ' + document + b", " + plain[1:] for document in documents]
    expected = pack_id(tmp_path / "plain", plain * 95)
    assert pack_id(tmp_path / "lines", b"".join(entries)) == expected
    assert pack_id(tmp_path / "array", b"[" + b",".join(entries) + b"]") == expected
