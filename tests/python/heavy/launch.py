"""Runs a script on two processes, as torchrun would, and reads the recipes of the manual."""

import multiprocessing
import os
import re
import runpy
import socket
import sys
import warnings
from unittest import mock

from support.command import HANG_SECONDS, ROOT

# The ranks are forked from a server that has imported the trainers, since that takes seconds.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["torch._dynamo", "lightning", "transformers.trainer"])


def recipe(title):
    page = (ROOT / "docs/reference/trainers.md").read_text()
    return re.search(rf"(?s)### {title}\n.*?```python\n(.*?)```", page)[1]


def run_rank(folder, variables):
    os.chdir(folder)
    os.environ.update(variables)
    warnings.simplefilter("ignore")
    with open(f"{variables['RANK']}.out", "w") as log:
        for stream in sys.stdout, sys.stderr:
            os.dup2(log.fileno(), stream.fileno())
    sys.path.insert(0, str(folder))
    sys.argv = ["script.py"]
    runpy.run_path("script.py", run_name="__main__")


def on_two_ranks(folder, script, status=0, **variables):
    """What each printed. Unlike torchrun, this lets one live on when the other has died."""
    (folder / "script.py").write_text(script)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    shared |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", **variables}
    ranks = []
    try:
        for rank in "01":
            own = shared | {"RANK": rank, "LOCAL_RANK": rank}
            ranks.append(PROCESSES.Process(target=run_rank, args=(folder, own)))
            with mock.patch.dict(os.environ, HF_HUB_OFFLINE="1"):  # read when the server starts
                ranks[-1].start()
        for process in ranks:
            process.join(HANG_SECONDS)
        statuses = [process.exitcode for process in ranks]
    finally:
        for process in ranks:
            process.kill()
    texts = [(folder / f"{rank}.out").read_text() for rank in "01"]
    assert statuses == [status] * 2, "\n".join(text[-3000:] for text in texts)
    return texts
