"""Moto's S3 server on the loopback interface, with a record of what is fetched from it."""

import logging
import os
import re
import threading
import uuid

import boto3
import pytest
import s3fs
from moto.server import create_backend_app
from werkzeug.serving import make_server

from support.command import snapshot

logging.getLogger("werkzeug").setLevel(logging.ERROR)


class Server:
    """While it is open, the environment leads every S3 client to it, and nowhere else.

    Attributes:
        fetched: The name in the pack and the first byte, of each request for an object's contents.
        hold: A function of those two. Where it is true, the request gets no answer.
    """

    def __init__(self):
        self.bucket = uuid.uuid4().hex
        self.fetched, self.hold, self.held, self.holding = [], None, None, threading.Event()
        self._stopped = threading.Event()
        self._moto = create_backend_app("s3")
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self._patch = pytest.MonkeyPatch()

    def _answer(self, request, respond):
        _, found, name = request["PATH_INFO"].partition("/pack/")
        if found and request["REQUEST_METHOD"] == "GET":
            start = int(re.search(r"\d+", request.get("HTTP_RANGE", "0"))[0])
            if self.hold and self.hold(name, start):
                self.held = name, start
                self.holding.set()
                self._stopped.wait()
            self.fetched.append((name, start))
        return self._moto(request, respond)

    def __enter__(self):
        for name in [
            name for name in os.environ if re.match(r"AWS_|FSSPEC_|\w+_PROXY$", name, re.I)
        ]:
            self._patch.delenv(name)
        settings = {
            "ENDPOINT_URL": f"http://127.0.0.1:{self._server.port}",
            "ACCESS_KEY_ID": "test",
            "SECRET_ACCESS_KEY": "test",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            "CONFIG_FILE": os.devnull,
        }
        for name, value in settings.items():
            self._patch.setenv(f"AWS_{name}", value)
        s3fs.S3FileSystem.clear_instance_cache()
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        self._client = boto3.client("s3")
        self._client.create_bucket(Bucket=self.bucket)
        return self

    def put(self, name, contents):
        """None deletes the object."""
        if contents is None:
            self._client.delete_object(Bucket=self.bucket, Key=f"pack/{name}")
        else:
            self._client.put_object(Bucket=self.bucket, Key=f"pack/{name}", Body=contents)

    def upload(self, folder):
        for name, contents in snapshot(folder).items():
            self.put(name, contents)
        return f"s3://{self.bucket}/pack"

    def stop(self):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def __exit__(self, *exception):
        self.stop()
        self._patch.undo()
