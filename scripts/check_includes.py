"""Checks that the includes of src/ go one way. Usage: check_includes.py SRC"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder includes only from itself and from the lines above its own.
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
    {"report", "export", "score"},
    {"cli", "python"},
]
DEPTHS = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}

INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)([">])')
SYSTEM_HEADER = re.compile(r"(sys/.*|linux/.*|dirent|fcntl|pthread|sched|signal|time|unistd)\.h")
# The registry alone may name a kind of corpus. The writer's samples are records too, and routes/ is
# what several corpora share.
CORPUS_HEADER = re.compile(r"source/(?!routes/)\w+/(?!record\.h)")
REGISTRY = "source/registry.c"


def fault(file: str, header: str, ours: bool) -> str | None:
    own, other = file.split("/")[0], header.split("/")[0]
    if not ours:
        return "belongs in os/" if own != "os" and SYSTEM_HEADER.fullmatch(header) else None
    if own not in DEPTHS or other not in DEPTHS:
        return "is in no layer, or is included from none"
    if other != own and DEPTHS[other] >= DEPTHS[own]:
        return f"is not below {own}/"
    corpus = CORPUS_HEADER.match(header)
    if corpus and not file.startswith(corpus[0]) and file != REGISTRY:
        return "is for its own corpus and the registry only"
    return None


def faults(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            why = match and fault(path.relative_to(source).as_posix(), match[1], match[2] == '"')
            if match and why:
                yield f"{path}:{number}: {match[1]} {why}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
