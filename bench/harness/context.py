"""What sections share: programs, the workspace, and what is made from it on first use."""

import os
import shutil
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from harness import peers, truth, workload
from harness.files import cached, remove
from harness.process import ENVIRONMENT, BenchError, Command, run
from harness.worker import worker

THREADS = min(len(os.sched_getaffinity(0)), 8)  # as many as the reader takes by default


@dataclass
class Context:
    build: Path
    scratch: Path
    workspace: Path
    maps: int  # in the corpus that is read
    records: Path | None
    corpora: dict[str, Path | None]
    reference: Path | None
    release: Path | None
    device: str
    runs: int
    with_peers: bool

    @property
    def few_runs(self) -> int:
        """The rounds of a section whose turns take seconds."""
        return (self.runs + 2) // 3

    @property
    def fewest_runs(self) -> int:
        """The rounds of a section that builds ten times the usual corpus."""
        return (self.runs + 3) // 4

    def program(self, name: str) -> Path:
        run(["ninja", "-C", self.build, f"bench/{name}"])
        return self.build / "bench" / name

    def build_command(self, workspace: Path, out: Path, *options: str) -> Command:
        sizes = (f"--batch-size={truth.BATCH_SIZE}", f"--max-len={truth.MAX_LEN}")
        return [self.build / "src/navpack", "build", workspace, out, "--quiet", *sizes, *options]

    @cached_property
    def derived(self) -> Path:
        """Keeps what depends only on the workspace, from one run to the next."""
        return self.scratch / f"derived-{self.maps}-{workload.fingerprint(self.workspace)}"

    @cached_property
    def corpus(self) -> Path:
        """The workspace, enlarged to a real corpus's number of maps. All reading is of this."""
        enlarge = partial(workload.enlarge, self.workspace, self.maps)
        return cached(self.derived / "corpus", enlarge)

    @cached_property
    def truth(self) -> Path:
        return cached(self.derived / "truth", partial(truth.write_truth, self.corpus))

    @cached_property
    def workspace_truth(self) -> Path:
        """For the reference, whose float64 batches of the corpus would take 60 GB."""
        return cached(self.derived / "workspace-truth", partial(truth.write_truth, self.workspace))

    @cached_property
    def output(self) -> Path:
        """Keeps what the code under test wrote. Each run starts it afresh."""
        folder = self.scratch / "output"
        remove(folder)
        folder.mkdir(parents=True)
        return folder

    @cached_property
    def fresh_maps(self) -> Path:
        """A folder with the limits' maps.raw, written in this run as the pack is.

        The page cache keeps a file that was just written in larger pieces, which read faster.
        """
        folder = self.output / "limit"
        folder.mkdir()
        with (self.truth / "maps.raw").open("rb") as old, (folder / "maps.raw").open("wb") as new:
            shutil.copyfileobj(old, new, 64 << 20)
        os.sync()
        return folder

    def packed(self, name: str, source: Path, *options: str) -> Path:
        """Build a pack, once in a run."""
        out = self.output / name
        if not out.exists():
            run(self.build_command(source, out, *options))
        return out

    @property
    def pack(self) -> Path:
        return self.packed("pack", self.corpus)

    @property
    def png_pack(self) -> Path:
        return self.packed("png-pack", self.corpus, "--image-store=png")

    def in_release(self, command: Command) -> Command:
        """Has the command import the earlier release as navpack."""
        if self.release is None:
            raise BenchError("no --release was given")
        path = os.pathsep.join([str(self.release), ENVIRONMENT["PYTHONPATH"]])
        return ["env", f"PYTHONPATH={path}", "PYTHONDONTWRITEBYTECODE=1", *command]

    def require_peers(self) -> None:
        if not self.with_peers:
            raise BenchError("left out by --no-peers")

    def python_for(self, peer: peers.Peer) -> Path:
        return peers.install(peer, self.scratch / "peers" / peer.name)

    def dataset_for(self, peer: peers.Peer) -> Path:
        convert = partial(worker, f"loaders.write_{peer.name}", self.python_for(peer))
        source = self.truth
        return cached(
            self.derived / peer.name, lambda out: run(convert(truth=source, out=out), ENVIRONMENT)
        )

    def reference_command(self, function: str, out: Path, **options: object) -> Command:
        if self.reference is None:
            raise BenchError("no --reference was given")
        python = self.python_for(peers.REFERENCE)
        return worker(
            function, python, script=self.reference, workspace=self.workspace, out=out, **options
        )

    @cached_property
    def reference_batches(self) -> Path:
        out = self.derived / "reference"
        command = self.reference_command("reference.build", out)
        return cached(out, lambda _: run(command, ENVIRONMENT))
