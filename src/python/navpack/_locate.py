"""Where a pack is: in a folder, or at a URL."""

import os

from navpack._build import StrPath


def url_of(pack: StrPath) -> str | None:
    if isinstance(pack, str):
        return pack if "://" in pack and not os.path.exists(pack) else None
    return getattr(pack, "_url", None)


def folder_of(pack: StrPath) -> bytes:
    if isinstance(pack, str) and url_of(pack):
        from navpack._fetch import fetch  # it needs an extra

        pack = fetch(pack)
    return os.fsencode(pack)
