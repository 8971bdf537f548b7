"""Each way to open a pack sends its credentials, also after pickling."""

import pickle
import shutil

import pytest

import navpack
from navpack.lightning import DataModule
from navpack.torch import Dataset, Loader
from support import web
from support.command import snapshot


def ids_in(batches):
    return [name for batch in batches for name in batch["id"]]


READ = {
    navpack.Pack: lambda pack: ids_in(navpack.Reader(pack)),
    navpack.Reader: ids_in,
    Loader: ids_in,
    Dataset: lambda dataset: [sample["id"] for sample in dataset],
    DataModule: lambda module: ids_in(module.train_dataloader()),
}


@pytest.mark.parametrize("opener", READ, ids=lambda opener: opener.__name__)
def test_credentials_reach_the_server(pack, samples, tmp_path, monkeypatch, opener):
    cache = tmp_path / "cache"
    monkeypatch.setenv("NAVPACK_CACHE", str(cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web.Server(snapshot(pack)) as server:
        server.meddle = lambda r: r.headers["Authorization"] != "Bearer a" and r.send(401)
        with pytest.raises(navpack.Error, match="401"):
            opener(server.url)
        opened = opener(server.url, storage_options={"headers": {"Authorization": "Bearer a"}})
        saved = pickle.dumps(opened)
        shutil.rmtree(cache)  # as on another machine
        found = READ[opener](pickle.loads(saved))
    assert sorted(found) == sorted(sample["id"] for sample in samples)
