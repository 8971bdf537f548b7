"""Installs each peer in a virtual environment of its own, on top of this interpreter's packages."""

import site
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.process import BenchError, run, say


@dataclass(frozen=True)
class Peer:
    name: str
    # Installed without its dependencies, which would bring a PyTorch for CUDA.
    package: str | None
    dependencies: tuple[str, ...]
    # Names for pkg-config, each with the Debian package that has it.
    libraries: tuple[tuple[str, str], ...] = ()


FFCV = Peer(
    "ffcv",
    "ffcv",
    ("numba", "opencv-python-headless", "assertpy", "psutil", "terminaltables", "tqdm"),
    (("opencv4", "libopencv-dev"), ("libturbojpeg", "libturbojpeg0-dev")),
)
DALI = Peer("dali", None, ("nvidia-dali-cuda120",))
OPENCV = Peer("opencv", "opencv-python-headless", ("numpy",))
REFERENCE = Peer("reference", None, ("spacy", "matplotlib", "jsonargparse", "tqdm"))


def install(peer: Peer, folder: Path) -> Path:
    """Return the interpreter that can import the peer."""
    python = folder / "bin/python"
    stamp, wanted = folder / "installed.stamp", f"{sys.executable} {sys.version} {peer}"
    if stamp.exists() and stamp.read_text() == wanted:
        return python
    for library, package in peer.libraries:
        try:
            run(["pkg-config", "--exists", library])
        except BenchError:
            raise BenchError(f"it needs {library} (Debian's {package})") from None

    say(f"Installing {peer.name} in {folder}")
    run([sys.executable, "-m", "venv", "--clear", folder])
    # Unlike --system-site-packages, this also works when this interpreter is itself virtual.
    own = run([python, "-c", "import site; print(site.getsitepackages()[0])"]).strip()
    Path(own, "inherited.pth").write_text("\n".join(site.getsitepackages()) + "\n")
    pip: list[str | Path] = [python, "-m", "pip", "--disable-pip-version-check", "install"]
    run([*pip, *peer.dependencies])
    if peer.package:
        run([*pip, "--no-deps", peer.package])
    stamp.write_text(wanted)
    return python
