import sys

import pytest

from support.command import ROOT, execute
from support.records import write


def check(source, status):
    return execute(sys.executable, ROOT / "scripts" / "check_includes.py", source, status=status)


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("pack/cursor.c", '"reader/config.h"'),
        ("cli/main.c", '"python/native.h"'),
        ("pack/cursor.c", '"elsewhere/thing.h"'),
        ("reader/reader.c", "<unistd.h>"),
        ("build/ingest.c", '"source/drif/rollout.h"'),
        ("source/records/record.c", '"source/drif/rollout.h"'),
    ],
)
def test_an_include_that_goes_the_wrong_way_is_named(tmp_path, file, header):
    write(tmp_path / file, f'#include "base/error.h"\n#include {header}\n')
    (line,) = check(tmp_path, status=1).stderr.splitlines()
    assert f"{file}:2: {header[1:-1]}" in line


def test_includes_that_go_down_pass(tmp_path):
    write(tmp_path / "os/file.c", '#include <unistd.h>\n#include "base/error.h"\n')
    write(tmp_path / "source/drif/drif.c", '#include "source/drif/rollout.h"\n')
    assert check(tmp_path, status=0).stderr == ""
