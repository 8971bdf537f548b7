import pytest

from support import model
from support.command import build, dump, failed_build, snapshot


def test_building_the_same_pack_again_changes_nothing(corpus, out):
    build(corpus, out)
    before, inode = snapshot(out), (out / "manifest.json").stat().st_ino
    build(corpus, out, threads=3)
    assert snapshot(out) == before
    assert (out / "manifest.json").stat().st_ino == inode


def test_other_options_need_overwrite(corpus, out):
    build(corpus, out)
    before = snapshot(out)
    corpus.rollout_file(0).write_bytes(b"the refusal comes before this is read")
    assert "--overwrite" in failed_build(corpus, out, max_len=5)
    assert snapshot(out) == before


def test_other_data_needs_overwrite(corpus, out):
    build(corpus, out)
    before = snapshot(out)
    corpus.add(50)
    assert "--overwrite" in failed_build(corpus, out)
    assert snapshot(out) == before


def test_overwriting_leaves_only_the_new_pack(corpus, out, tmp_path):
    build(corpus, out)
    corpus.add(50)
    build(corpus, out, overwrite=True)
    assert snapshot(out) == snapshot(build(corpus, tmp_path / "fresh").folder)
    assert len(list(out.glob("data-*"))) == 1


def test_overwriting_mends_a_damaged_pack(corpus, out):
    pack = build(corpus, out)
    before = snapshot(out)
    pack.map_files()[0].unlink()
    pack.batch_files("train")[0].write_bytes(b"damaged")
    build(corpus, out, overwrite=True)
    assert snapshot(out) == before


def test_a_failed_overwrite_leaves_the_old_pack_whole(corpus, out):
    build(corpus, out)
    before = snapshot(out)
    corpus.add(50, encoded=b"garbage")
    assert "env_50" in failed_build(corpus, out, overwrite=True)
    assert snapshot(out) == before


def test_a_failed_build_does_not_spoil_the_next(corpus, out):
    corpus.add(50, encoded=b"garbage")
    failed_build(corpus, out)
    corpus.put_rollout(50, [])
    model.assert_matches(build(corpus, out), corpus)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_foreign_manifest_is_never_touched(corpus, out, overwrite):
    out.mkdir()
    (out / "manifest.json").write_text('{"name": "a web app"}')
    assert "manifest.json" in failed_build(corpus, out, overwrite=overwrite)
    assert snapshot(out) == {"manifest.json": b'{"name": "a web app"}'}


def test_foreign_files_are_never_touched(corpus, out):
    names = ["notes.txt", "train/0.pkl", "data-raw/a.csv", f"data-{'0' * 32}/mine.txt"]
    for name in names:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(name)
    build(corpus, out)
    build(corpus, out, overwrite=True, max_len=5)
    assert [(out / name).read_text() for name in names] == names


def test_an_output_that_is_a_file_is_named(corpus, tmp_path):
    (tmp_path / "taken").write_text("mine")
    assert "taken" in failed_build(corpus, tmp_path / "taken")
    assert (tmp_path / "taken").read_text() == "mine"


def test_a_pack_works_after_a_move_and_without_its_corpus(corpus, out, tmp_path):
    build(corpus, out)
    corpus.root.rename(tmp_path / "gone")
    moved = out.rename(tmp_path / "moved")
    expected = [sample["id"] for sample in model.samples(corpus, "train")]
    assert [line["id"] for line in dump(moved, "--split", "train")] == expected
