"""Packs by URL, from an S3 server on the loopback interface."""

import fcntl
import functools
import http.server
import json
import os
import pickle
import pty
import shutil
import struct
import subprocess
import sys
import termios
import threading

import numpy as np
import pytest
import xxhash

import navpack
from navpack import _fetch
from support import s3
from support.command import FIXTURES, HANG_SECONDS, ROOT, refusal, snapshot

# These tests are of Python code, which sanitizers do not see.
pytestmark = [pytest.mark.slow, pytest.mark.no_sanitizer]

READ = "import navpack, sys; print(*(i for b in navpack.Reader(sys.argv[1]) for i in b['id']))"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NAVPACK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(cache):
    with s3.Server() as running:
        yield running


def start_reading(url, **keywords):
    return subprocess.Popen([sys.executable, "-c", READ, url], stdout=subprocess.PIPE, **keywords)


def ids_from(process):
    out = process.communicate(timeout=HANG_SECONDS)[0]
    assert process.returncode == 0
    return out.decode().split()


def ids(samples):
    return [sample["id"] for sample in samples]


def cached_packs(cache):
    return [f.parent for f in cache.glob("*/*/manifest.json") if "-" not in f.parent.name]


@pytest.mark.parametrize("name", ["pack-v1-png", "pack-v2", "pack-v2-graph"])
def test_the_copy_is_the_whole_pack(server, name):
    pack = navpack.Pack(server.upload(FIXTURES / name) + "/")
    assert snapshot(pack.path) == snapshot(FIXTURES / name)


def test_a_url_stands_where_a_pack_does_and_survives_pickling(server, pack, samples, cache):
    url = server.upload(pack)
    reader = navpack.Reader(navpack.Pack(url))
    first = next(iter(reader))["id"]
    assert navpack.Mix([url, pack]).splits["train"] == 2 * len(samples)
    saved = pickle.dumps(reader)
    shutil.rmtree(cache)  # as on another machine
    assert first + [i for batch in pickle.loads(saved) for i in batch["id"]] == ids(samples)


def test_four_ranks_fetch_each_file_once(server, pack, samples):
    url = server.upload(pack)
    ranks = [start_reading(url, stderr=subprocess.PIPE) for _ in range(4)]
    assert [ids_from(rank) for rank in ranks] == [ids(samples)] * 4
    wanted = [name for name, contents in snapshot(pack).items() if contents]
    assert sorted(name for name, _ in server.fetched) == sorted(wanted)


def test_a_fetch_that_is_killed_resumes_within_a_file(server, out):
    with navpack.Writer(out) as writer:
        writer.add(id="long", steps={"obs": np.random.default_rng(0).random((1500, 1000))})
    url = server.upload(out)
    server.hold = lambda name, start: start > 0
    first = start_reading(url)
    assert server.holding.wait(HANG_SECONDS)
    first.kill()
    first.communicate()
    (large, reached), server.hold = server.held, None

    server.fetched.clear()
    assert ids_from(start_reading(url)) == ["long"]
    assert min(start for name, start in server.fetched if name == large) == reached
    assert not any(name.endswith("vocab.json") for name, _ in server.fetched)
    assert snapshot(navpack.Pack(url).path) == snapshot(out)


DAMAGE = {
    "changed": lambda data: data[:-3] + bytes([data[-3] ^ 1]) + data[-2:],
    "cut": lambda data: data[:-1],
    "empty": lambda data: b"",
    "longer": lambda data: data + b" ",
    "far longer": lambda data: data + bytes(1 << 20),
    "gone": lambda data: None,
}


# The manifest holds its own checksum. All other files are checked alike, against the manifest.
@pytest.mark.parametrize(
    ("part", "damage"),
    [(part, damage) for part in ("manifest", "train-") for damage in DAMAGE]
    + [(part, "changed") for part in ("vocab", "maps/", "tiles/")],
)
def test_a_damaged_object_is_named_and_never_cached(server, cache, part, damage):
    folder = FIXTURES / ("pack-v2" if part == "tiles/" else "pack-v1")
    files, url = snapshot(folder), server.upload(folder)
    name = min(name for name in files if part in name)
    server.put(name, DAMAGE[damage](files[name]))
    with pytest.raises(navpack.Error) as caught:
        navpack.Pack(url)
    assert f"{url}/{name}" in str(caught.value)
    assert cached_packs(cache) == []

    server.put(name, files[name])
    assert snapshot(navpack.Pack(url).path) == files


@pytest.mark.parametrize("name", ["../../../../escaped", "ABSOLUTE", ".."])
def test_a_manifest_cannot_name_a_path_outside_the_cache(server, cache, tmp_path, name):
    name = name.replace("ABSOLUTE", str(tmp_path / "escaped"))
    url = server.upload(FIXTURES / "pack-v1")
    text = (FIXTURES / "pack-v1" / "manifest.json").read_text()
    head = text.replace('"train-00000.safetensors"', json.dumps(name))[: -len('"\n}\n') - 32]
    server.put("manifest.json", f'{head}{xxhash.xxh3_128_hexdigest(head.encode())}"\n}}\n'.encode())
    with pytest.raises(navpack.Error, match="a value that this release cannot use"):
        navpack.Pack(url)
    assert {name for name, _ in server.fetched} == {"manifest.json"}
    assert list(tmp_path.iterdir()) == [cache]


def test_a_cached_pack_opens_with_the_server_down(server, pack, samples, monkeypatch):
    url = server.upload(pack)
    navpack.Pack(url)
    server.stop()
    monkeypatch.setattr(_fetch, "_PATIENCE_SECONDS", 0.05)
    with pytest.warns(UserWarning, match="using the cached copy"):
        assert [i for batch in navpack.Reader(url) for i in batch["id"]] == ids(samples)


def test_storage_options_choose_the_server(server):
    url, first = server.upload(FIXTURES / "pack-v1"), os.environ["AWS_ENDPOINT_URL"]
    with s3.Server() as second:
        assert snapshot(_fetch.fetch(url, {"endpoint_url": first})) == snapshot(
            FIXTURES / "pack-v1"
        )
    assert server.fetched and not second.fetched


def test_a_new_pack_at_the_url_is_fetched_and_the_old_one_reads_on(server, pack, samples):
    url = server.upload(pack)
    reader = navpack.Reader(url)
    server.upload(FIXTURES / "pack-v1")
    assert navpack.Pack(url).id == navpack.Pack(FIXTURES / "pack-v1").id
    assert [i for batch in reader for i in batch["id"]] == ids(samples)


def test_only_a_terminal_shows_progress(server, pack, cache):
    url = server.upload(pack)
    assert start_reading(url, stderr=subprocess.PIPE).communicate()[1] == b""
    shutil.rmtree(cache)
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 160, 0, 0))
    ids_from(start_reading(url, stderr=terminal))
    assert f"{url}: 100%" in os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)


def test_a_plain_web_server_will_do(cache, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=FIXTURES)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        copy = navpack.Pack(f"http://127.0.0.1:{web.server_port}/pack-v2").path
        web.shutdown()
    assert snapshot(copy) == snapshot(FIXTURES / "pack-v2")


def test_what_cannot_be_opened_says_why(server, cache):
    with pytest.raises(navpack.Error, match=r"nowhere://pack: .*Protocol not known"):
        navpack.Pack("nowhere://pack")
    url = server.upload(FIXTURES / "pack-v1")
    assert "takes a folder, and no URL" in refusal("info", url)
    cache.touch()
    with pytest.raises(navpack.Error, match="NAVPACK_CACHE"):
        navpack.Pack(url)


def test_a_build_refuses_urls_and_makes_no_folder_of_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url, corpus = "s3://bucket/pack", ROOT / "data_samples"
    for attempt, cause in [
        (lambda: navpack.build(corpus, url), "cannot write to a URL"),
        (lambda: navpack.build(corpus, url, shard="0/2"), "cannot write to a URL"),
        (lambda: navpack.build([{"instruction": "Go."}], url), "cannot write to a URL"),
        (lambda: navpack.Writer(url), "cannot write to a URL"),
        (lambda: navpack.build(url, "pack"), "cannot read a URL"),
        (lambda: navpack.build(corpus, "pack", vocab=url), "takes a folder, and no URL"),
    ]:
        with pytest.raises(navpack.Error, match=f"^{url}: .*{cause}"):
            attempt()
    assert not (tmp_path / "s3:").exists()
