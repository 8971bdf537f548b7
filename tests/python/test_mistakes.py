"""An ordinary mistake gets a message that points at it, and costs nothing else."""

import numpy as np
import pytest
from PIL import Image

import navpack
from support.records import record, write


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    records = [record(tags="indoor"), record(), record(tags="street", split="val")]
    navpack.build(write(folder / "r.jsonl", records), folder / "pack", image_size=32)
    return folder / "pack"


def test_a_mistyped_tag_gives_no_batches_and_a_warning_with_the_nearest(tagged):
    with pytest.warns(UserWarning, match=r'"indors" or "x".*nearest is "indoor"'):
        assert list(navpack.Reader(tagged, tags=["indors", "x"])) == []


@pytest.mark.parametrize(("tags", "count"), [(["street"], 0), (["indoor", "street"], 1)])
def test_a_tag_that_this_split_lacks_gets_a_warning(tagged, tags, count):
    with pytest.warns(UserWarning, match='no sample of train has the tag "street"$'):
        assert len(navpack.Reader(tagged, tags=tags, batch_size=1)) == count


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["val", "valid", "Validation", "DEV"])
def test_a_split_is_read_by_any_name_that_a_build_takes(tagged, name):
    reader = navpack.Reader(tagged, name, tags="street")
    assert [batch["id"] for batch in reader] == [["2"]]
    navpack.Reader(tagged, "dev", tags="street").load_state_dict(reader.state_dict())


def test_a_list_of_splits_is_explained(tagged):
    with pytest.raises(TypeError, match=r"one split.*a reader for each"):
        navpack.Reader(tagged, ["train", "dev"])


def test_more_prefetching_than_memory_is_explained(tmp_path):
    source = write(tmp_path / "r.jsonl", [record(path=[[0, 0], [999, 999]])] * 4096)
    navpack.build(source, tmp_path / "pack", image_size=2048, path_width=1)
    with pytest.raises(navpack.UsageError, match=r"prefetch of 1000.*17\.2 GB.*batch_size"):
        navpack.Reader(tmp_path / "pack", batch_size=4096, prefetch=1000)


@pytest.mark.parametrize("given", [{"tokenizer": "whitespace"}, {"cased": False}])
def test_an_option_is_not_replaced_by_another_packs(tmp_path, given):
    source = write(tmp_path / "r.jsonl", [record()])
    navpack.build(source, tmp_path / "old", tokenizer="words", cased=True, image_size=32)
    with pytest.raises(navpack.UsageError, match="another tokenizer"):
        navpack.build(source, tmp_path / "new", vocab=tmp_path / "old", **given)


def test_a_writer_outlives_unreadable_images_and_a_change_of_folder(tmp_path, monkeypatch):
    Image.new("RGB", (32, 32), "teal").save(tmp_path / "good.png")
    (tmp_path / "loop.png").symlink_to("loop.png")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    with navpack.Writer("pack", image_size=32) as writer:
        writer.add(id="before", image="good.png", **record())
        for bad in ("loop.png", "elsewhere", "x" * 300):
            with pytest.raises(navpack.Error, match=bad):
                writer.add(image=bad, **record())
        monkeypatch.chdir("elsewhere")
        writer.add(id="after", image=np.zeros((32, 32), np.uint8), **record())
    assert [batch["id"] for batch in navpack.Reader(tmp_path / "pack")] == [["before", "after"]]
