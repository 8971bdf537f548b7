"""Installing the last commit as a user would, in a new environment outside the checkout."""

import os
import subprocess
import sys
import tarfile
import zipfile

import pytest

from support.command import ROOT, execute

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")

ENV = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
READ = "import navpack; print(*(i for batch in navpack.Reader('pack') for i in batch['id']))"


def run(*command, cwd):
    """With no time limit, since these compile."""
    subprocess.run([str(part) for part in command], cwd=cwd, env=ENV, check=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def dist(clone):
    """An sdist, and the wheel that `build` makes from it."""
    (clone / "src" / "python" / "navpack" / "stray.py").touch()
    run(sys.executable, "-m", "build", cwd=clone)
    return clone / "dist"


def ids_after_installing(requirement, source, folder):
    programs = folder / "venv" / "bin"
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    run(programs / "pip", "install", "--quiet", "--no-cache-dir", requirement, cwd=folder)
    run(programs / "navpack", "build", source.root, "pack", "--image-size=64", cwd=folder)
    return execute(programs / "python", "-c", READ, cwd=folder, env=ENV).stdout.split()


def test_the_sdist_holds_only_committed_files(clone, dist):
    (sdist,) = dist.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        names = {member.name.split("/", 1)[1] for member in archive if member.isfile()}
    assert names == {"PKG-INFO", *execute("git", "ls-files", cwd=clone).stdout.splitlines()}


def test_the_wheel_has_the_stable_abi_and_type_hints(dist):
    (wheel,) = dist.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert "-abi3-" in wheel.name
    assert {"navpack/_native.abi3.so", "navpack/_native.pyi", "navpack/py.typed"} <= names


def test_the_wheel_from_the_sdist_builds_and_reads(dist, source, samples, tmp_path):
    (wheel,) = dist.glob("*.whl")
    assert ids_after_installing(wheel, source, tmp_path) == [sample["id"] for sample in samples]


def test_an_installation_from_git_builds_and_reads(clone, source, samples, tmp_path):
    found = ids_after_installing(f"git+{clone.as_uri()}", source, tmp_path)
    assert found == [sample["id"] for sample in samples]
