"""Checks that the folders of src/ include each other in one direction only.

Usage: check_includes.py SRC
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include headers from itself and from the layers listed before its own.
LAYERS = [
    {"base"},
    {"os"},
    {"codec"},
    {"text"},
    {"raster"},
    {"route"},
    {"pack"},
    {"dataset"},
    {"reader"},
    {"source"},
    {"build"},
    {"export", "score"},
    {"report"},
    {"cli", "python"},
]
DEPTHS = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}

INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)([">])')
SYSTEM_HEADER = re.compile(r"(sys/.*|linux/.*|dirent|fcntl|pthread|sched|signal|time|unistd)\.h")
# The headers in a corpus's folder are private to that folder. There are two exceptions: routes/,
# which several corpora share, and records/record.h, through which the writer loads its samples.
CORPUS_HEADER = re.compile(r"source/(?!routes/)\w+/(?!record\.h)")


def violation(file: str, header: str, quoted: bool) -> str | None:
    """Returns why `file` may not include `header`, or None if it may."""
    folder, header_folder = file.split("/")[0], header.split("/")[0]
    if not quoted:
        return "belongs in os/" if folder != "os" and SYSTEM_HEADER.fullmatch(header) else None
    if folder not in DEPTHS or header_folder not in DEPTHS:
        return "or the file that includes it is in a folder that LAYERS does not list"
    if header_folder != folder and DEPTHS[header_folder] >= DEPTHS[folder]:
        return f"is not in a layer below {folder}/"
    corpus = CORPUS_HEADER.match(header)
    if corpus and not file.startswith(corpus[0]):
        return "is private to its own corpus"
    return None


def violations(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            why = match and violation(
                path.relative_to(source).as_posix(), match[1], match[2] == '"'
            )
            if match and why:
                yield f"{path}:{number}: {match[1]} {why}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
