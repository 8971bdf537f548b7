"""Whatever the public headers declare has a pin in test_layout.c."""

import re
from pathlib import Path

from support.command import ROOT

NOT_NUMBERS = re.compile(r"NAVPACK_(API|\w+_H|\w+_INIT)")


def code(*files):
    return re.sub(r"(?s)/\*.*?\*/", "", "".join(file.read_text() for file in files))


HEADERS = code(*(ROOT / "include" / "navpack").glob("*.h"))
PINS = code(Path(__file__).with_name("test_layout.c"))


def member_names(body):
    """Those of `int a, *b[2];` and of `void (*c)(int d);` alike."""
    body = re.sub(r"\(\*(\w+)\)\s*\(.*?\)", r" \1", body, flags=re.DOTALL)
    return re.findall(r"(\w+)\s*(?:\[[^]]*\])*\s*[,;]", body)


def test_every_member_of_a_struct_is_pinned():
    # The members of an anonymous union are members of its struct.
    headers = re.sub(r"\bunion\s*\{([^{}]*)\};", r"\1", HEADERS)
    structs = re.findall(r"\bstruct (\w+)\s*\{([^{}]*)\}", headers)
    assert len(structs) == len(re.findall(r"\b(?:struct|union)\b[\w\s]*\{", headers))
    declared = {(name, member) for name, body in structs for member in member_names(body)}
    assert declared == set(re.findall(r"assert_member\((navpack_\w+),\s+(\w+),", PINS))


def test_every_constant_is_pinned():
    names = re.findall(r"\bNAVPACK_\w+", HEADERS)
    declared = {name for name in names if not NOT_NUMBERS.fullmatch(name)}
    assert declared == set(re.findall(r"assert_constant\((NAVPACK_\w+),", PINS))
