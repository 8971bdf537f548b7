"""What sections share: programs, the workspace, and what is made from it on first use."""

import os
import sys
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from harness import peers, truth, workload
from harness.files import cached, remove
from harness.process import BenchError, Command, run
from harness.rounds import ENVIRONMENT

THREADS = min(len(os.sched_getaffinity(0)), 8)  # as many as the reader takes by default


def worker(job: str, python: str | Path = sys.executable, /, **options: object) -> Command:
    flags = (f"--{name}={value}" for name, value in options.items())
    return [python, "-m", "harness.worker", job, *flags]


@dataclass
class Context:
    build: Path
    scratch: Path
    workspace: Path
    reference: Path | None
    runs: int
    with_peers: bool

    def program(self, name: str) -> Path:
        run(["ninja", "-C", self.build, f"bench/{name}"])
        return self.build / "bench" / name

    def build_command(self, workspace: Path, out: Path, *options: str) -> Command:
        sizes = (f"--batch-size={truth.BATCH_SIZE}", f"--max-len={truth.MAX_LEN}")
        return [self.build / "src/navpack", "build", workspace, out, "--quiet", *sizes, *options]

    @cached_property
    def derived(self) -> Path:
        """Keeps what depends only on the workspace, from one run to the next."""
        return self.scratch / f"derived-{workload.fingerprint(self.workspace)}"

    @cached_property
    def truth(self) -> Path:
        return cached(self.derived / "truth", partial(truth.write_truth, self.workspace))

    @cached_property
    def output(self) -> Path:
        """Keeps what the code under test wrote. Each run starts it afresh."""
        folder = self.scratch / "output"
        remove(folder)
        folder.mkdir(parents=True)
        return folder

    @cached_property
    def pack(self) -> Path:
        run(self.build_command(self.workspace, self.output / "pack"))
        return self.output / "pack"

    def require_peers(self) -> None:
        if not self.with_peers:
            raise BenchError("left out by --no-peers")

    def python_for(self, peer: peers.Peer) -> Path:
        return peers.install(peer, self.scratch / "peers" / peer.name)

    def dataset_for(self, peer: peers.Peer) -> Path:
        convert = partial(worker, "convert", self.python_for(peer), loader=peer.name)
        source = self.truth
        return cached(
            self.derived / peer.name, lambda out: run(convert(truth=source, out=out), ENVIRONMENT)
        )

    def reference_command(self, job: str, out: Path, **options: object) -> Command:
        if self.reference is None:
            raise BenchError("no --reference was given")
        python = self.python_for(peers.REFERENCE)
        return worker(
            job, python, script=self.reference, workspace=self.workspace, out=out, **options
        )

    @cached_property
    def reference_batches(self) -> Path:
        out = self.derived / "reference"
        command = self.reference_command("build_reference", out)
        return cached(out, lambda _: run(command, ENVIRONMENT))
