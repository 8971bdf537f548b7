"""The error for a table has a line of Python, which must really pack it."""

import json

import datasets
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import navpack

ROWS = {
    "id": ["007", "8"],
    "instruction": ['[1] Go "left", then; stop', "café"],
    "meta": [{"worker": [1]}, {"worker": []}],
    "path": [[[1.25, 2.0], [300.0, 400.0]], [[5.0, 6.0]]],
}
WRITERS = {
    "a.csv": lambda table, file: table.to_csv(file),
    "semicolons.csv": lambda table, file: table.to_csv(file, sep=";", index=False),
    "a.tsv.gz": lambda table, file: table.to_csv(file, sep="\t", index=False),
    "a.parquet": pd.DataFrame.to_parquet,
    "a.feather": pd.DataFrame.to_feather,
    "default.json": pd.DataFrame.to_json,
    "split.json": lambda table, file: table.to_json(file, orient="split"),
    "index.json": lambda table, file: table.to_json(file, orient="index"),
    "lists.json": lambda table, file: file.write_text(json.dumps(ROWS)),
}


@pytest.mark.parametrize("in_folder", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_the_line_in_the_error_packs_the_table(tmp_path, monkeypatch, name, in_folder):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / 'my "corpus"' / name
    file.parent.mkdir()
    WRITERS[name](pd.DataFrame(ROWS), file)
    with pytest.raises(navpack.Error, match=name) as caught:
        navpack.build(file.parent if in_folder else file, "pack")
    exec(str(caught.value).partition("this packs it: ")[2], {})
    (batch,) = navpack.Reader("pack", fields=["id", "instruction", "path", "meta"])
    assert (batch["id"], batch["instruction"]) == (ROWS["id"], ROWS["instruction"])
    assert batch["meta"] == ROWS["meta"]
    assert batch["path"].tolist() == [[[2, 1.25], [400, 300]], [[6, 5], [0, 0]]]


def test_a_dataframe_and_a_hugging_face_dataset_keep_their_images_and_arrays(tmp_path):
    pixels = np.full((8, 8, 3), 9, np.uint8)
    clip = {"clip": np.arange(3, dtype="f4")}
    columns = ROWS | {"image": [Image.fromarray(pixels)] * 2, "heading": [None, 90]}
    hugging_face = datasets.Dataset.from_dict(columns | {"arrays": [{"clip": [0, 1, 2]}] * 2})
    hugging_face.to_parquet(tmp_path / "a.parquet")
    for number, (rows, dtype) in enumerate(
        [
            (pd.DataFrame(columns | {"arrays": [clip] * 2}).convert_dtypes().set_index("id"), "f4"),
            (hugging_face, "f8"),
            (datasets.DatasetDict(train=hugging_face), "f8"),
            (pd.read_parquet(tmp_path / "a.parquet"), "i8"),
        ]
    ):
        navpack.build(rows, tmp_path / str(number), image_size=8)
        (batch,) = navpack.Reader(tmp_path / str(number))
        assert batch["id"] == ROWS["id"] and (batch["input_image"] == 9).all()
        assert np.isnan(batch["start_heading"]).tolist() == [True, False]
        assert batch["arrays"]["clip"].tolist() == [[0, 1, 2]] * 2
        assert batch["arrays"]["clip"].dtype == dtype


def test_a_packs_table_chooses_its_samples(pack, samples):
    table = pd.DataFrame(navpack.Pack(pack).table("train"))
    reader = navpack.Reader(pack, indices=table.query("length > 4").index)
    expected = [sample["id"] for sample in samples if sample["length"] > 4]
    assert [name for batch in reader for name in batch["id"]] == expected
    assert 0 < len(expected) < len(samples)
