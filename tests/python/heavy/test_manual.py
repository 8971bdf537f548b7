"""Runs the code of the README and of each page of the guide, in order, in an empty folder.

A comment before a block changes that: "not run: REASON", or "file: NAME" to save the block.
"""

import os
import re
import socket
import sys
import textwrap
from pathlib import Path

import pytest

import navpack
from support.command import NAVPACK, ROOT, execute

BLOCK = re.compile(r"(?ms)^(?: *<!-- (not run|file): ([^\n]*) -->\n)? *```(\w+)\n(.*?)^ *```$")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs/guide").glob("*.md"))]

# What a page says about its own results: a pattern in what its commands print, and a range.
CLAIMS = {
    "README": (r"nav_error +([\d.]+) +1\.9", 0, 0.4),
    "tutorial": (r"success_rate +([\d.]+) +0\.000", 0.7, 0.9),
}


def environment():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    path = os.pathsep.join([str(NAVPACK.parent), str(Path(sys.executable).parent), os.defpath])
    return os.environ | {"PATH": path, "PET_MASTER_PORT": port, "GLOO_SOCKET_IFNAME": "lo"}


@pytest.mark.parametrize("page", [p for p in PAGES if p.stem != "faq"], ids=lambda p: p.stem)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "data_samples", "examples":
        Path(folder).symlink_to(ROOT / folder)
    Path("config.yaml").write_text("data_dir: data_samples\nout_path: compat\n")
    names, printed, ran = {"__name__": "__main__"}, "", 0
    for mark, name, language, indented in BLOCK.findall(page.read_text()):
        code = textwrap.dedent(indented)
        if mark == "file":
            Path(name).write_text(code)
        elif language == "python" and not mark:
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh" and not mark:
            printed += execute("sh", "-ec", code, env=environment()).stdout
        elif language == "text":
            assert code in printed
        ran += language in ("python", "sh") and not mark
    assert ran > 0
    if page.stem in CLAIMS:
        pattern, low, high = CLAIMS[page.stem]
        assert low < float(re.search(pattern, printed)[1]) < high


def test_the_readme_and_the_guide_stay_short():
    readme, *guide = (len(page.read_text().split()) for page in PAGES)
    assert readme <= 900 and sum(guide) <= 9000


def test_the_reference_has_every_option():
    reading, commands = (
        (ROOT / f"docs/reference/{name}.md").read_text() for name in ("reader", "commands")
    )
    assert [name for name in navpack._options.KEYWORDS if f"`{name}`" not in reading] == []
    flags = [option.flag for option in navpack._build_options.BUILD_OPTIONS]
    assert [flag for flag in flags if f"`--{flag}" not in commands] == []
