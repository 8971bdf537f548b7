"""Fixtures for the tests that drive the command."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.faults import Injector  # noqa: E402
from support.workspace import Workspace, varied_workspace  # noqa: E402


@pytest.fixture(scope="session")
def injector(tmp_path_factory):
    """Runs the command, and makes one of its system calls fail."""
    return Injector(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace."""
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def corpus(tmp_path):
    """A small workspace with samples in every split."""
    return varied_workspace(tmp_path / "workspace")


@pytest.fixture
def out(tmp_path):
    """Where a test's pack goes. It does not exist yet."""
    return tmp_path / "pack"


@pytest.fixture
def public_data():
    folder = os.environ.get("NAVPACK_TEST_DATA")
    if not folder:
        pytest.skip("NAVPACK_TEST_DATA is not set")
    return Path(folder)
