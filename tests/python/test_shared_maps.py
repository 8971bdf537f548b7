"""Raw maps come from the page cache. Whatever befalls a file, a batch is right or is an error."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import pytest

import navpack
from batches import run_script
from support.packs import Pack
from support.workspace import noise

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

SIZE = 256
MAPS = noise(0, 8, SIZE, SIZE, 3)


def settle():
    """A file is shared only once a further change would give it a new timestamp."""
    time.sleep(0.03)


@pytest.fixture
def files(out):
    with navpack.Writer(out, image_size=SIZE, batch_size=4) as writer:
        for pixels in MAPS:
            writer.add(image=pixels)
    settle()
    return Pack(out).map_files()


def mapped(folder):
    return Path("/proc/self/maps").read_text().count(f"{folder}/")


def check_epoch(reader):
    for batch in reader:
        assert (batch["input_image"] == MAPS[batch["index"]]).all()


@pytest.mark.parametrize(("cache_bytes", "count"), [(None, len(MAPS)), (0, 0), (2**30, 0)])
def test_maps_are_mapped_unless_a_cache_size_is_given(files, out, cache_bytes, count):
    with navpack.Reader(out, cache_bytes=cache_bytes) as reader:
        check_epoch(reader)
        assert mapped(out) == count
    assert mapped(out) == 0


def flip_a_byte(file):
    """The size and the modification time stay as they were."""
    before = file.stat()
    with file.open("r+b") as stream:
        os.pwrite(stream.fileno(), bytes([file.read_bytes()[9999] ^ 1]), 9999)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(file):
    file.with_suffix(".new").write_bytes(bytes(file.stat().st_size))
    file.with_suffix(".new").replace(file)


DAMAGE = {
    "changed": flip_a_byte,
    "emptied": lambda file: os.truncate(file, 0),
    "cut within its last page": lambda file: os.truncate(file, file.stat().st_size - 9),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("options", [{}, {"augment": "rotate"}, {"image_size": 64}], ids=str)
def test_damage_after_the_first_use_is_named_and_a_repair_is_read(files, out, damage, options):
    reader, everything = navpack.Reader(out, **options), range(len(MAPS))
    expected, intact = reader.take(everything)["input_image"], files[3].read_bytes()
    damage(files[3])
    with pytest.raises(navpack.Error, match=files[3].name):
        reader.take(everything)
    files[3].write_bytes(intact)
    assert (reader.take(everything)["input_image"] == expected).all()


@pytest.mark.parametrize("change", [Path.unlink, replace, Path.touch])
def test_a_map_outlives_its_file(files, out, change):
    reader = navpack.Reader(out)
    check_epoch(reader)
    for file in files:
        change(file)
    check_epoch(reader)
    check_epoch(reader)


def test_files_that_are_rewritten_during_reading_never_give_wrong_bytes(files, out):
    """As `cp` does, the other thread empties each file and then writes it again."""
    intact = {file: file.read_bytes() for file in files}

    def rewrite():
        for file, data in intact.items():
            file.write_bytes(data)

    for _ in range(15):
        settle()
        reader, writer = navpack.Reader(out, threads=4), threading.Thread(target=rewrite)
        check_epoch(reader)
        writer.start()
        while writer.is_alive():
            try:
                check_epoch(reader)
            except navpack.Error as error:
                assert ".safetensors" in str(error)
        reader.close()


@pytest.mark.no_sanitizer  # ASan reports the signal itself
@pytest.mark.parametrize("flags", [[], ["-X", "faulthandler"]], ids=["plain", "faulthandler"])
def test_a_bus_error_of_the_programs_own_still_ends_it(files, out, flags):
    script = """
        import mmap, sys, navpack
        reader = navpack.Reader(sys.argv[1])
        list(reader)
        with open(sys.argv[1] + "/own", "w+b") as file:
            file.truncate(4096)
            own = mmap.mmap(file.fileno(), 0)
            file.truncate(0)
        own[0]
    """
    command = [sys.executable, *flags, "-c", textwrap.dedent(script), out]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == -signal.SIGBUS
    assert ("Bus error" in done.stderr) == bool(flags)


@pytest.mark.slow
def test_a_process_holds_a_bounded_number_of_mappings_and_no_open_file(files, out):
    """Every reader maps the files for itself, so many readers stand in for many maps."""
    script = """
        import os, sys, navpack
        readers = [navpack.Reader(sys.argv[1], threads=1, fields="input_image") for _ in range(66)]
        descriptors = len(os.listdir("/proc/self/fd"))
        for reader in readers:
            for start in range(0, 256, 16):
                images = reader.take(range(start, start + 16))["input_image"]
                assert images[:, 0, 0, 0].tolist() == [*range(start, start + 16)]
        assert open("/proc/self/maps").read().count(sys.argv[1] + "/") == 16384
        assert len(os.listdir("/proc/self/fd")) <= descriptors
    """
    shutil.rmtree(out)
    with navpack.Writer(out, image_size=128) as writer:
        for number in range(256):
            writer.add(image=MAPS[0, :128, :128] * 0 + number)
    settle()
    run_script(script, out)
