"""Fixtures for the tests of the installed Python package."""

import runpy
import sys

import pytest

pytest.register_assert_rewrite("batches")

import navpack  # noqa: E402
from batches import BATCH_SIZE, MAX_LEN, PATH_WIDTH  # noqa: E402
from support import model  # noqa: E402
from support.command import ROOT  # noqa: E402
from support.workspace import varied_workspace  # noqa: E402


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    return varied_workspace(tmp_path_factory.mktemp("source") / "workspace", environments=10)


@pytest.fixture(scope="session")
def pack(source, tmp_path_factory):
    """The folder of a pack of `source`, which no test may change."""
    folder = tmp_path_factory.mktemp("shared") / "pack"
    options = {"batch_size": BATCH_SIZE, "max_len": MAX_LEN, "path_width": PATH_WIDTH}
    navpack.build(source.root, folder, image_size=source.size, **options)
    return folder


@pytest.fixture(scope="session")
def samples(source):
    """What the train split of `pack` must hold."""
    found = model.samples(source, "train", max_len=MAX_LEN, path_width=PATH_WIDTH)
    assert len(found) > 4 * BATCH_SIZE and len(found) % BATCH_SIZE != 0
    return found


@pytest.fixture
def run_example(monkeypatch, capsys, tmp_path):
    """Runs a script of examples/ in this process, and returns what it printed."""

    def run(script, *arguments):
        path = ROOT / "examples" / script
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(path.parent)
        runpy.run_path(str(path), run_name="__main__")
        return capsys.readouterr().out

    return run
