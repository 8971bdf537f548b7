"""Every kind of corpus ignores hidden files, and a pack that was written inside it."""

import pytest

from support.corpora import house, r2r_entry, save, street_entry, streets
from support.records import build, failed_build, record, write


def records(folder):
    write(folder / "train.jsonl", [record()])
    return folder, [record(id="other")]


def r2r(folder):
    return house(folder), [r2r_entry(path_id=99)]


def touchdown(folder):
    return streets(folder, [street_entry()]), [street_entry()]


@pytest.mark.parametrize("make", [records, r2r, touchdown])
def test_hidden_files_and_a_pack_change_nothing(make, tmp_path):
    source, entries = make(tmp_path / "corpus")
    build(source, tmp_path / "clean")
    for name in [".dev.json", ".test/test.json", "connectivity/._house_connectivity.json"]:
        save(source / name, entries)
    build(source, source / "val_pack")
    build(source, tmp_path / "again")
    clean, again = (tmp_path / name / "manifest.json" for name in ["clean", "again"])
    assert again.read_bytes() == clean.read_bytes()


def test_the_advice_for_a_table_does_not_name_its_hidden_companion(tmp_path, out):
    """macOS writes a ._NAME file beside each file on a foreign disk or in an archive."""
    write(tmp_path / "corpus" / "._routes.csv", "Mac OS X")
    write(tmp_path / "corpus" / "routes.csv", "instruction,path\n")
    message = failed_build(tmp_path / "corpus", out)
    assert "corpus/routes.csv" in message
    assert "._routes.csv" not in message
