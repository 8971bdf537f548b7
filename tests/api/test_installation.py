"""What `meson install` gives a C programmer."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support.command import BUILD, FIXTURES, ROOT, execute

LIBRARIES = ["navpack-reader", "navpack"]
PRINT_VERSION = b"""
#include <navpack/common.h>
#include <stdio.h>
int main(void) { puts(navpack_version()); }
"""


def introspect(name):
    return json.loads((BUILD / "meson-info" / f"intro-{name}.json").read_text())


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """The folder that stands for the installation's root."""
    folder = tmp_path_factory.mktemp("installed")
    execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder


def installed(staged, name):
    (path,) = (path for path in staged.rglob(name) if not path.is_dir())
    return path


def pkg_config(staged, library, *arguments):
    prefix = installed(staged, "navpack").parents[1]
    search = [installed(staged, f"{library}.pc").parent, os.environ.get("PKG_CONFIG_PATH", "")]
    # A copy with the staged prefix: --define-variable would also move every dependency.
    file = installed(staged, f"{library}.pc")
    file.write_text(re.sub(r"(?m)^prefix=.*", f"prefix={prefix}", file.read_text()))
    environment = {**os.environ, "PKG_CONFIG_PATH": os.pathsep.join(map(str, search))}
    return shlex.split(execute("pkg-config", *arguments, library, env=environment).stdout)


def compiler():
    """The build's own, with its sanitizers, whose run-time libraries the libraries need."""
    options = {option["name"]: option["value"] for option in introspect("buildoptions")}
    chosen = options["b_sanitize"]
    sanitizers = chosen if isinstance(chosen, str) else ",".join(chosen)
    parts = (part for target in introspect("targets") for part in target["target_sources"])
    command = next(part["compiler"] for part in parts if part.get("language") == "c")
    return command + ([] if sanitizers in ("", "none") else [f"-fsanitize={sanitizers}"])


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("suffix", "table"), [("so", "--dynamic"), ("a", "--extern-only")])
def test_a_library_exports_the_listed_symbols_and_no_others(staged, library, suffix, table):
    """A symbol may be added to a list, and never taken off it."""
    file = installed(staged, f"lib{library}.{suffix}")
    listing = execute("nm", table, "--defined-only", "--format=posix", file).stdout
    names = {line.split()[0] for line in listing.splitlines() if not line.endswith(":")}
    # Names with a leading underscore are the toolchain's.
    exported = {name for name in names if not name.startswith("_")}
    assert exported == set((FIXTURES / f"symbols-{library}.txt").read_text().split())


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_and_its_pkg_config_file_give_the_projects_version(staged, tmp_path, library):
    version = re.search(r"\bversion: '(.+?)'", (ROOT / "meson.build").read_text())[1]
    assert pkg_config(staged, library, "--modversion") == [version]

    flags = pkg_config(staged, library, "--cflags", "--libs")
    flags.append(f"-Wl,-rpath,{installed(staged, f'lib{library}.so').parent}")
    program = tmp_path / "version"
    execute(*compiler(), "-x", "c", "-", "-o", program, *flags, input=PRINT_VERSION)
    assert execute(program).stdout.split() == [version]


@pytest.fixture(scope="module")
def sample_pack(staged, tmp_path_factory):
    pack = tmp_path_factory.mktemp("samples") / "pack"
    options = ["--image-size", 128, "--path-width", 4]
    execute(installed(staged, "navpack"), "build", ROOT / "data_samples", pack, *options)
    return pack


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_example_links_through_pkg_config_and_learns(
    staged, sample_pack, tmp_path, library, static
):
    flags = pkg_config(staged, library, "--cflags", "--libs", *(["--static"] if static else []))
    archive = installed(staged, f"lib{library}.a")
    if static:
        flags = [archive if flag == f"-l{library}" else flag for flag in flags]
    else:
        flags.append(f"-Wl,-rpath,{archive.parent}")
    program = tmp_path / "train"
    execute(*compiler(), "-O1", ROOT / "examples" / "c" / "train.c", "-o", program, *flags, "-lm")
    assert (f"lib{library}.so" in execute("readelf", "--dynamic", program).stdout) != static

    report = execute(program, sample_pack, 3).stdout
    losses = [float(loss) for loss in re.findall(r"(?m)^epoch \d+: loss ([\d.]+)", report)]
    assert len(losses) == 3
    assert losses[-1] < losses[0]


def test_the_example_builds_with_cmake_from_a_prefix_that_has_moved(staged, sample_pack, tmp_path):
    cmake, command = Path(sys.executable).with_name("cmake"), compiler()
    flags = [word for word in command if word.startswith("-")]
    settings = {
        "PREFIX_PATH": installed(staged, "navpack").parents[1],
        "C_COMPILER": next(w for w in reversed(command) if w not in flags),  # not ccache
        "C_FLAGS": shlex.join(flags),
    }
    definitions = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    execute(cmake, "-S", ROOT / "examples" / "c", "-B", tmp_path, *definitions)
    execute(cmake, "--build", tmp_path)
    assert "epoch 1: loss" in execute(tmp_path / "train", sample_pack, 2).stdout


@pytest.mark.parametrize("language", ["c", "c++"])
def test_each_public_header_compiles_alone(staged, language):
    command = [*compiler(), "-std=c11"] if language == "c" else ["c++", "-std=c++11"]
    if not shutil.which(command[0]):
        pytest.skip("there is no C++ compiler")
    command += ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-x", language]
    command += pkg_config(staged, "navpack", "--cflags")
    for header in (ROOT / "include" / "navpack").iterdir():
        source = f"#include <navpack/{header.name}>\n" * 2
        if header.name == "reader.h":
            source += "navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;\n"
        assert execute(*command, "-", input=source.encode()).stderr == ""
