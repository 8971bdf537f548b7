"""Installing the last commit as a user would, in new environments outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from configparser import ConfigParser

import pytest
from pack.test_released_ids import DATA_SAMPLES

from support.command import ROOT, execute

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")

ENV = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
CONDA = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
INSTALL = ["install", "--quiet", "--no-compile"]
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux.*")


def run(*command, cwd, **settings):
    """With no time limit, since these compile."""
    subprocess.run([str(part) for part in command], cwd=cwd, env=ENV | settings, check=True)


def bundled():
    """The folder of each library that the package needs."""
    folders = {}
    for file in (ROOT / "subprojects").glob("*.wrap"):
        wrap = ConfigParser()
        wrap.read(file)
        folders[file.stem] = wrap["wrap-file"]["directory"]
    del folders["cmocka"]
    return folders


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """An sdist, and the wheel that was built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run("./dev", "dist", folder, cwd=ROOT)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


def do_the_main_job(programs, folder):
    """Packs, shows and reads the sample corpus, with no other program in reach."""
    bare = {"PATH": str(programs)}
    (folder / "data_samples").symlink_to(ROOT / "data_samples")
    execute("navpack", "build", "data_samples", "pack", cwd=folder, env=bare)
    execute("navpack", "show", "pack", "-o", "report.html", cwd=folder, env=bare)
    assert (folder / "report.html").stat().st_size > 0
    code = "import navpack; print(next(iter(navpack.Reader('pack')))['path_state'].any())"
    assert execute("python", "-c", code, cwd=folder, env=bare).stdout.strip() == "True"

    for options, frozen in DATA_SAMPLES.items():
        execute("navpack", "build", "data_samples", frozen, *options.split(), cwd=folder, env=bare)
        assert (folder / frozen / f"data-{frozen}").is_dir(), options


def test_the_sdist_holds_the_committed_files_and_the_dependencies(dist):
    with tarfile.open(dist[0]) as archive:
        names = {member.name.split("/", 1)[1] for member in archive if member.isfile()}
    committed = execute("git", "ls-tree", "-r", "--name-only", "HEAD", cwd=ROOT).stdout.splitlines()
    assert names >= set(committed)
    others = {"/".join(name.split("/")[:2]) for name in names - set(committed)}
    assert others == {"PKG-INFO", *(f"subprojects/{folder}" for folder in bundled().values())}


def test_the_wheel_is_self_contained_and_has_the_notices(dist, tmp_path):
    assert "-cp310-abi3-manylinux_2_28_" in dist[1].name
    with zipfile.ZipFile(dist[1]) as archive:
        archive.extractall(tmp_path)
    package = tmp_path / "navpack"
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    assert {file.parent.name for file in package.glob("licenses/*/*")} == {*bundled(), "runtime"}
    assert "The navpack authors" in next(tmp_path.glob("*.dist-info/licenses/LICENSE")).read_text()
    for binary in package / "_native.abi3.so", next(tmp_path.glob("*.data/scripts/navpack")):
        listing = execute("readelf", "--dynamic", "--version-info", binary).stdout
        needed = re.findall(r"Shared library: \[(.*)\]", listing)
        assert needed and all(map(SYSTEM_LIBRARIES.fullmatch, needed))
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", listing))) <= 28


@pytest.mark.parametrize("python", ["python=3.10", "python"], ids=["oldest", "newest"])
@pytest.mark.skipif(not CONDA, reason="other Pythons come from conda")
def test_the_wheel_does_the_main_job(dist, python, tmp_path):
    channel = ["--override-channels", "-c", "conda-forge"]
    run(CONDA, "create", "-qy", "-p", tmp_path / "env", *channel, python, "pip", cwd=tmp_path)
    programs = tmp_path / "env" / "bin"
    run(programs / "pip", *INSTALL, "--only-binary=:all:", dist[1], cwd=tmp_path)
    do_the_main_job(programs, tmp_path)


def test_an_installation_from_git_builds_its_dependencies_and_does_the_main_job(tmp_path):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs, wraps = tmp_path / "venv" / "bin", "setup-args=--wrap-mode=forcefallback"
    run(
        *(programs / "pip", *INSTALL, f"--config-settings={wraps}"),
        "--config-settings=setup-args=-Doptimization=0",  # quicker, and the wheel is optimised
        f"git+{ROOT.as_uri()}",
        cwd=tmp_path,
        MESON_PACKAGE_CACHE_DIR=str(ROOT / "subprojects"),
    )
    assert (next(tmp_path.glob("venv/lib/*/site-packages")) / "navpack/licenses/zimg").is_dir()
    do_the_main_job(programs, tmp_path)
