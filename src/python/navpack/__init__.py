"""Pack navigation instructions, paths and maps once; stream them to a trainer every epoch.

Example::

    navpack.build("workspace", "pack", batch_size=64, max_len=40)
    for batch in navpack.Reader("pack", "train", shuffle=True):
        ...

`navpack.torch`, `navpack.lightning` and `navpack.compat` need the extras of those names.
"""

import importlib
from typing import TYPE_CHECKING

from navpack._batch import to_pixels, to_world
from navpack._build import build, merge
from navpack._errors import Error, UsageError
from navpack._features import Features
from navpack._graph import Graph
from navpack._mix import Mix
from navpack._native import version as __version__
from navpack._options import Crop, Window
from navpack._pack import Pack
from navpack._reader import Reader
from navpack._score import score
from navpack._show import show
from navpack._writer import Writer

__all__ = [
    "Crop",
    "Error",
    "Features",
    "Graph",
    "Mix",
    "Pack",
    "Reader",
    "UsageError",
    "Window",
    "Writer",
    "__version__",
    "build",
    "merge",
    "score",
    "show",
    "to_pixels",
    "to_world",
]

_SUBMODULES = {"compat", "convert", "lightning", "mattersim", "metrics", "ray", "rllib", "torch"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import a submodule at its first use, so that `import navpack` needs only NumPy."""
        if name in _SUBMODULES:
            return importlib.import_module(f"navpack.{name}")
        raise AttributeError(f"module 'navpack' has no attribute {name!r}")
