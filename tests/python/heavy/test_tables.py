"""The error for a table has a line of Python, which must really pack it."""

import json

import pandas as pd
import pytest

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
