"""A web server, a proxy and a mock of the Hugging Face Hub, all on the loopback interface."""

import hashlib
import http.server
import json
import re
import threading
from urllib.parse import unquote, urlsplit


class Request(http.server.BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send(self, status, body=b"", headers=(), only=None):
        """Answers, with `only` so many bytes of the body. Returns true, for `Server.meddle`."""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:only])
        return True

    def stay_silent(self):
        return self.server.closing.wait()

    def do_GET(self):
        """The host in the request line is ignored, so the server also passes for a proxy."""
        address = urlsplit(self.path)
        self.name, self.query = unquote(address.path).lstrip("/"), address.query
        self.server.requests.append(self)
        self.body = self.server.contents(self)
        if self.server.meddle(self):
            return
        wanted = self.server.ranges and re.match(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if self.body is None:
            self.send(404)
        elif wanted:
            self.send(206, self.body[int(wanted[1]) :])
        else:
            self.send(200, self.body, {"ETag": self.server.etag(self.body)})

    def do_HEAD(self):
        self.do_GET()


class Server(http.server.ThreadingHTTPServer):
    """Serves `files`, a dict of bytes by name, below `url`.

    Attributes:
        meddle: Sees each request first, and returns true if it has answered it.
        requests: All so far.
    """

    request_queue_size = 64
    ranges = False

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Request)
        self.files, self.requests, self.closing = files, [], threading.Event()
        self.meddle = lambda request: False
        self.etag = lambda body: hashlib.sha1(body).hexdigest()
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.address}/pack"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def contents(self, request):
        return self.files.get(request.name.removeprefix("pack/"))

    def downloads(self):
        """The names of the data files that were asked for, since this was last called."""
        names = [r.name for r in self.requests if r.command == "GET" and "/data-" in r.name]
        self.requests = []
        return sorted(name.removeprefix("pack/") for name in names)

    def handle_error(self, request, client_address):
        """Clients hang up early in these tests."""

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Hub(Server):
    """Serves `files` as the data set me/pack."""

    def contents(self, request):
        if request.name.startswith("datasets/me/pack/resolve/main/"):
            return self.files.get(request.name.split("/", 5)[5])
        if request.name == "api/datasets/me/pack":
            return json.dumps({"id": "me/pack"}).encode()
        _, is_listing, folder = request.name.partition("api/datasets/me/pack/tree/main")
        entries = [
            {"type": "file", "path": name, "size": len(body), "oid": self.etag(body)}
            for name, body in self.files.items()
            if name.rpartition("/")[0] == folder.strip("/")
        ]
        return json.dumps(entries).encode() if is_listing else None
