"""Packs by URL where the server, the network or the cache fails, and with tokens and proxies."""

import errno
import fcntl
import hashlib
import itertools
import json
import os
import random
import shutil
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import fsspec
import pytest

import navpack
from navpack import _fetch, _native, _remote
from navpack._fetch import fetch
from support import web
from support.command import FIXTURES, HANG_SECONDS, execute, snapshot

# These tests are of Python code, which sanitizers do not see.
pytestmark = [
    pytest.mark.filterwarnings("error::UserWarning"),
    pytest.mark.slow,
    pytest.mark.no_sanitizer,
]

OLD, NEW = snapshot(FIXTURES / "pack-v1"), snapshot(FIXTURES / "pack-v2")
BATCHES = next(name for name in OLD if "train-" in name)
MAP = next(name for name in OLD if "maps/" in name)
DATA_FILES = sorted(name for name in OLD if name != "manifest.json")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("HF_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NAVPACK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_remote, "_PAUSE_SECONDS", [0] * 3)
    return tmp_path / "cache"


@pytest.fixture
def server():
    with web.Server(dict(OLD)) as running:
        yield running


def at_first(name, fault, times=1):
    """A `meddle` that spoils the first downloads of a file."""
    count = itertools.count()
    return lambda r: r.command == "GET" and name in r.name and next(count) < times and fault(r)


def cut_short(request):
    return request.send(200, request.body, only=len(request.body) // 2)


def flipped(contents):
    return contents[:-3] + bytes([contents[-3] ^ 1]) + contents[-2:]


FAULTS = {
    "busy": lambda request: request.send(503),
    "throttled": lambda request: request.send(429),
    "hung up": lambda request: True,
    "cut short": cut_short,
}


# Retries and errors.


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["manifest.json", BATCHES, MAP], ids=["manifest", "batch", "map"])
def test_a_transient_fault_is_retried(server, name, fault):
    server.meddle = at_first(name, FAULTS[fault], times=2)
    assert snapshot(fetch(server.url)) == OLD


def test_a_file_that_is_damaged_on_its_way_is_downloaded_again(server):
    server.meddle = at_first(MAP, lambda request: request.send(200, flipped(request.body)))
    assert snapshot(fetch(server.url)) == OLD


@pytest.mark.parametrize("ranges", [True, False])
def test_a_transfer_resumes_if_the_server_has_ranges_and_else_restarts(server, tmp_path, ranges):
    server.ranges, part, counts = ranges, tmp_path / "part", []
    part.write_bytes(OLD[BATCHES][:100])
    _remote.Remote(server.url, "", {}).download(BATCHES, part, 1 << 30, counts.append)
    assert part.read_bytes() == OLD[BATCHES] and sum(counts) == len(OLD[BATCHES])
    assert ("Range" in server.requests[-1].headers) == ranges


def test_a_silent_transfer_is_retried(server, monkeypatch):
    monkeypatch.setattr(_remote, "_SILENCE_SECONDS", 0.3)
    server.meddle = at_first(BATCHES, web.Request.stay_silent)
    assert snapshot(fetch(server.url)) == OLD


def test_only_silence_ends_a_transfer(server):
    fetch(server.url)
    timeout = fsspec.get_filesystem_class("http").current().client_kwargs["timeout"]
    assert timeout.total is None and timeout.sock_read and timeout.sock_connect


def test_pauses_grow_and_obey_retry_after(server, monkeypatch):
    monkeypatch.setattr(_remote, "_PAUSE_SECONDS", [1, 2, 4])
    remote, pauses = _remote.Remote(server.url, "", {}), []
    remote.stopped.wait = pauses.append
    server.meddle = lambda request: request.send(429, headers={"Retry-After": 7 * (not pauses)})
    state = random.getstate()
    with pytest.raises(navpack.Error, match="429"):
        remote.retrying(remote.version)
    assert pauses == [7, pytest.approx(2, rel=0.25), pytest.approx(4, rel=0.25)]
    assert random.getstate() == state


@pytest.mark.parametrize(
    ("status", "cause", "attempts"),
    [(503, "HTTP 503", 4), (403, "HTTP 403 .*credentials", 1), (404, "no such file", 1)],
)
def test_a_lasting_fault_is_named(server, status, cause, attempts):
    server.meddle = lambda request: request.send(status)
    with pytest.raises(navpack.Error, match=f"^{server.url}/manifest.json: .*{cause}"):
        fetch(server.url)
    assert [request.command for request in server.requests].count("GET") == attempts


def test_a_timeout_is_named_though_its_exception_has_no_text(server, monkeypatch):
    monkeypatch.setattr(_remote, "_SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(_remote, "_RETRY_SECONDS", 0)
    server.meddle = lambda request: request.command == "GET" and request.stay_silent()
    with pytest.raises(navpack.Error, match=r"cannot fetch: timed out$"):
        fetch(server.url)


def test_a_server_that_is_down_is_not_called_a_missing_file():
    with web.Server({}) as server:
        pass
    with pytest.raises(navpack.Error, match="Cannot connect"):
        fetch(server.url)


# Proxies, options and queries.


def test_a_proxy_is_obeyed(server, monkeypatch):
    with web.Server(NEW) as proxy:
        monkeypatch.setenv("http_proxy", proxy.address)
        assert snapshot(fetch(server.url)) == NEW and not server.requests
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert snapshot(fetch(server.url)) == OLD


@pytest.mark.parametrize("form", ["request", "client", "by protocol", "configuration"])
def test_storage_options_reach_the_server(server, monkeypatch, form):
    server.meddle = lambda r: r.headers["Authorization"] != "Bearer a" and r.send(401)
    headers = {"headers": {"Authorization": "Bearer a"}}
    forms = {"request": headers, "client": {"client_kwargs": headers}}
    options = (forms | {"by protocol": {"http": forms["client"]}}).get(form)
    if form == "configuration":
        monkeypatch.setitem(fsspec.config.conf, "http", forms["client"])
    before = repr(options)
    assert snapshot(fetch(server.url, options)) == OLD
    assert repr(options) == before


@pytest.mark.parametrize("end", ["", "/", "/manifest.json"])
def test_a_query_is_sent_as_it_was_spelled(server, end):
    query = "se=2030-01-01T00%3A00Z&sig=a%2Fb%2B%7e/"
    assert snapshot(fetch(f"{server.url}{end}?{query}")) == OLD
    assert {request.query for request in server.requests} == {query}


def test_a_query_may_hold_the_packs_path(server):
    server.contents = lambda request: OLD.get(request.query.removeprefix("path=pack/"))
    url = f"{server.address}/get?path=pack"
    assert snapshot(fetch(url)) == OLD
    server.meddle = FAULTS["busy"]
    with pytest.warns(UserWarning, match="cached copy") as caught:
        assert snapshot(navpack.Pack(url).path) == OLD
    assert caught[0].filename == __file__


@pytest.mark.parametrize("name", ["sig", "X-Amz-Signature", "token"])
def test_a_renewed_token_downloads_no_data(server, name):
    first = fetch(f"{server.url}?{name}=1")
    assert server.downloads() == DATA_FILES
    assert fetch(f"{server.url}?{name}=2") == first and server.downloads() == []


def test_a_renewed_signature_opens_the_copy_while_the_server_fails(server):
    first = fetch(f"{server.url}?v=1&se=1&sig=1")
    server.meddle = FAULTS["busy"]
    with pytest.warns(UserWarning, match="cached copy"):
        assert fetch(f"{server.url}?v=1&se=2&sig=2") == first


@pytest.mark.parametrize("as_option", [False, True])
def test_a_query_that_selects_another_pack_never_gets_the_first(server, as_option):
    def open_version(number):
        if as_option:
            return snapshot(fetch(server.url, {"params": {"token": number}}))
        return snapshot(fetch(f"{server.url}?token={number}"))

    server.etag = lambda body: "the same for both"
    server.contents = lambda r: (OLD if r.query == "token=1" else NEW).get(r.name[len("pack/") :])
    assert [open_version(1), open_version(2), open_version(1)] == [OLD, NEW, OLD]
    server.meddle = FAULTS["busy"]
    with pytest.warns(UserWarning, match="cached copy"):
        assert [open_version(2), open_version(1)] == [NEW, OLD]
    with pytest.raises(navpack.Error, match="503"):
        open_version(3)


@pytest.mark.parametrize("status", [302, 403, 404, 503])
def test_secrets_stay_out_of_tracebacks_and_the_cache(server, cache, status):
    secret = "hunter2"
    url = f"{server.url}?sig={secret}".replace("://", f"://me:{secret}@")
    server.meddle = lambda r: MAP in r.name and r.send(status, headers={"Location": r.path})
    with pytest.raises(navpack.Error, match=MAP) as caught:
        fetch(url)
    assert secret not in "".join(traceback.format_exception(caught.value))
    server.meddle = lambda request: False
    fetch(url)
    assert secret not in repr(snapshot(cache))


def test_a_new_pack_on_the_hub_is_noticed_within_one_process(tmp_path):
    program = "import navpack\nfor _ in 'ab': print(navpack.Pack('hf://datasets/me/pack').id)"

    def publish_after_the_last_file(request):
        waiting.discard(request.name.split("/", 5)[-1])
        hub.files = hub.files if waiting else NEW

    with web.Hub(OLD) as hub:
        waiting, hub.meddle = set(OLD), publish_after_the_last_file
        settings = {"HF_ENDPOINT": hub.address, "HF_HOME": str(tmp_path)}
        settings["HF_HUB_DISABLE_TELEMETRY"] = "1"
        done = execute(sys.executable, "-c", program, env=os.environ | settings)
    assert done.stdout.split() == [json.loads(pack["manifest.json"])["id"] for pack in (OLD, NEW)]


# The cached copy.


def rewrite_keeping_the_time(file):
    before = file.stat()
    file.write_bytes(flipped(file.read_bytes()))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("damage", [os.unlink, rewrite_keeping_the_time])
@pytest.mark.parametrize("name", ["manifest.json", BATCHES, MAP], ids=["manifest", "batch", "map"])
def test_a_damaged_copy_is_repaired(server, name, damage):
    copy = fetch(server.url)
    damage(copy / name)
    server.downloads()
    assert fetch(server.url) == copy and snapshot(copy) == OLD
    assert server.downloads() == [name] * (name != "manifest.json")


def test_a_damaged_copy_is_not_opened_while_the_server_fails(server):
    (fetch(server.url) / MAP).unlink()
    server.meddle = FAULTS["busy"]
    with pytest.raises(navpack.Error, match="503"):
        fetch(server.url)


def test_an_unchanged_copy_costs_one_request_and_is_not_read(server, monkeypatch):
    copy = fetch(server.url)
    server.requests.clear()
    monkeypatch.delattr(_native, "pack_faults")
    assert fetch(server.url) == copy and len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        FAULTS["busy"],
        web.Request.stay_silent,
        lambda r: r.command == "GET" and r.stay_silent(),
        lambda r: r.send(200, b"<html>Please log in</html>"),
        lambda r: "tiles/" in r.name and r.send(404),
    ],
    ids=["busy", "silent", "silent after HEAD", "login page", "half uploaded"],
)
def test_the_copy_opens_whenever_the_server_fails_and_the_next_open_asks(server, fault):
    copy = fetch(server.url)
    server.files, server.meddle = NEW, fault
    with pytest.MonkeyPatch.context() as patch, pytest.warns(UserWarning, match="cached copy"):
        patch.setattr(_fetch, "_PATIENCE_SECONDS", 0.2)
        assert fetch(server.url) == copy
    server.meddle = lambda request: False
    assert snapshot(fetch(server.url)) == NEW


def test_a_copy_that_an_earlier_release_cached_opens(server, cache):
    home = cache / hashlib.sha256(server.url.encode()).hexdigest()[:32]
    name = json.loads(OLD["manifest.json"])["id"]
    shutil.copytree(FIXTURES / "pack-v1", home / name)
    (home / "latest.json").write_text(json.dumps({"id": name, "version": None}))
    server.meddle = FAULTS["busy"]
    with pytest.warns(UserWarning, match="cached copy"):
        assert fetch(server.url) == home / name
    server.meddle = lambda request: False
    assert fetch(server.url) == home / name and server.downloads() == []


def refuse_to_lock(*arguments):
    raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))


@pytest.mark.parametrize("flock", [lambda *arguments: None, refuse_to_lock], ids=["local", "none"])
def test_downloads_that_no_lock_keeps_apart_all_succeed(server, cache, monkeypatch, flock):
    monkeypatch.setattr(fcntl, "flock", flock)
    together = threading.Barrier(4, timeout=HANG_SECONDS)
    server.meddle = at_first(BATCHES, lambda request: together.wait() is None, times=4)
    with ThreadPoolExecutor(4) as pool:
        copies = list(pool.map(lambda url: snapshot(fetch(url)), [server.url] * 4))
    assert copies == [OLD] * 4 and not together.broken


def test_a_download_survives_another_packs_clearing_up(server, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", refuse_to_lock)
    server.contents = lambda r: (NEW if r.query else OLD).get(r.name.removeprefix("pack/"))
    server.meddle = at_first(MAP, lambda request: not fetch(f"{server.url}?v=2"))
    assert snapshot(fetch(server.url)) == OLD
