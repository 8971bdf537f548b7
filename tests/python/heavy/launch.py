"""Runs a script on two processes, as torchrun would, and reads the recipes of the manual."""

import os
import re
import socket
import subprocess
import sys

from support.command import HANG_SECONDS, ROOT


def recipe(title):
    page = (ROOT / "docs/trainers.md").read_text()
    return re.search(rf"(?s)### {title}\n.*?```python\n(.*?)```", page)[1]


def on_two_ranks(folder, script, status=0, **variables):
    """What each printed. Unlike torchrun, this lets one live on when the other has died."""
    (folder / "script.py").write_text(script)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    shared |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
    shared |= {"HF_HUB_OFFLINE": "1", "PYTHONWARNINGS": "ignore", **variables}
    logs, ranks = [folder / f"{rank}.out" for rank in "01"], []
    try:
        for rank, log in enumerate(logs):
            env = os.environ | shared | {"RANK": str(rank), "LOCAL_RANK": str(rank)}
            with log.open("w") as out:
                command = [sys.executable, "script.py"]
                ranks.append(subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out))
        statuses = [process.wait(HANG_SECONDS) for process in ranks]
    finally:
        for process in ranks:
            process.kill()
    texts = [log.read_text() for log in logs]
    assert statuses == [status] * 2, "\n".join(text[-3000:] for text in texts)
    return texts
