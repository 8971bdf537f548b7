"""--fit, and the layers of records."""

import io

import numpy as np
import pytest
from PIL import Image

from support import command, png
from support.command import snapshot
from support.records import SIZE, build, failed_build, record, write, write_map
from support.workspace import noise

LABELS = noise(3, 12, 20, 1)[..., 0]


def npy(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


def corpus(folder, width=80, height=48, **keys):
    write_map(folder / "map.png", width, height)
    return write(folder / "records.jsonl", [record(image="map.png", **keys)])


@pytest.mark.parametrize("fit", ["pad", "native"])
@pytest.mark.parametrize(
    ("width", "height"), [(80, 50), (50, 80), (16, 5), (32, 20), (97, 41), (900, 1)]
)
def test_padding_keeps_one_scale(tmp_path, out, fit, width, height):
    pack = build(corpus(tmp_path, width, height, heading=45), out, fit=fit)
    (cells,) = pack.cells("train")
    scale = SIZE / max(width, height)
    assert cells["transform"] == pytest.approx([0, scale, 0, scale, 0, 0])
    assert cells["path"] == pytest.approx(np.array([[5, 4], [7, 6]]) * scale)
    assert cells["start_heading"] == pytest.approx(3 * np.pi / 4)
    assert (pack.manifest["version"], pack.options["fit"]) == (
        2,
        fit,
    ) and "--fit" not in pack.stderr

    stored, original = pack.image(cells["map"].tobytes().hex()), Image.open(tmp_path / "map.png")
    rows, columns = (max(round(side * scale), 1) for side in (height, width))
    assert (
        stored[:rows, :columns].any(2).all()
        and not stored[rows:].any()
        and not stored[:, columns:].any()
    )
    rows, columns = (int(side * scale) for side in (height, width))
    if rows > 1:
        box = (0, 0, columns / scale, rows / scale)
        expected = np.asarray(original.resize((columns, rows), Image.BILINEAR, box), int)
        assert np.abs(stored[:rows, :columns] - expected)[1:-1, 1:-1].max() <= 1


def test_without_a_map_the_bounds_keep_their_shape(tmp_path, out):
    source = write(tmp_path / "records.jsonl", [record(bounds=[0, 8, 16, 0])])
    assert next(build(source, out, fit="pad").cells("train"))["path"].tolist() == [[6, 8], [2, 12]]


def test_a_workspaces_points_follow_its_padded_map(workspace, tmp_path):
    workspace.add(0)
    (file,) = workspace.root.glob("configs/env_img/*/0.png")
    write_map(file, workspace.size, workspace.size // 2)
    stretched, padded = (command.build(workspace, tmp_path / f, fit=f) for f in ("stretch", "pad"))
    for whole, half in zip(stretched.cells("train"), padded.cells("train"), strict=True):
        assert np.array_equal(half["path"], whole["path"] * [0.5, 1])
        assert np.array_equal(half["transform"], whole["transform"] * np.repeat([0.5, 1], 3))


@pytest.mark.parametrize(("width", "warns"), [(40, False), (44, False), (45, True), (36, True)])
def test_stretching_warns_past_a_tenth(tmp_path, out, width, warns):
    pack = build(corpus(tmp_path, width, 40), out)
    assert ("map.png: stretching" in pack.stderr and "--fit pad" in pack.stderr) == warns


def test_a_build_that_uses_nothing_new_says_nothing_new(tmp_path):
    shapes = [
        None,
        ["a.png"],
        "a.png",
        3,
        {},
        {"floor": "ground"},
        {"a": "a.png", "b": 2},
        {"a": [[1]]},
    ]
    plain = build(corpus(tmp_path), tmp_path / "plain")
    assert plain.manifest["version"] == 1 and "fit" not in plain.options
    assert not {"layers", "tiles"} & plain.manifest.keys()
    for number, layers in enumerate(shapes):
        other = build(corpus(tmp_path, layers=layers), tmp_path / str(number), fit="stretch")
        assert snapshot(other.folder) == snapshot(plain.folder)


PALETTE = png.chunk(b"PLTE", bytes(range(48)))
FILES = {
    "grey": (png.encode(LABELS[..., None], 8, 0), LABELS),
    "deep": (png.encode(LABELS[..., None] * np.uint16(201), 16, 0, True), LABELS * np.uint16(201)),
    "bits": (png.encode(LABELS[..., None] % 2, 1, 0), LABELS % 2 > 0),
    "palette": (png.encode(LABELS[..., None] % 16, 4, 3, before_data=PALETTE), LABELS % 16),
    "keyed": (png.encode(LABELS[..., None], 8, 0, before_data=png.chunk(b"tRNS", b"\0\7")), LABELS),
    "columns": (npy(np.asfortranarray(LABELS, ">f4")), LABELS.astype("f4")),
    "version 3": (
        npy(np.dstack([LABELS] * 2).astype("i8"), version=(3, 0)),
        np.dstack([LABELS] * 2).astype("i8"),
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_layer_keeps_the_numbers_that_its_file_stores(tmp_path, out, kind):
    contents, expected = FILES[kind]
    write(tmp_path / "in" / "Rooms.PNG", contents)
    pack = build(corpus(tmp_path, layers={" rooms ": ".\\in\\Rooms.PNG", "gap": None}), out)
    form = {"dtype": expected.dtype.name, "shape": list(expected.shape[2:])}
    assert (pack.manifest["version"], pack.manifest["layers"]) == (2, {"rooms": form})
    (found,) = pack.levels(next(pack.cells("train"))["map/layers"][0], expected[0, 0].nbytes)
    assert found.shape[:2] == expected.shape[:2] and found.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"II*\0", "found a TIFF image; convert it, or from Python"),
        (png.encode(LABELS[..., None] % 4, 2, 0), "2 bits of grey"),
        (FILES["grey"][0][:-20], "cut short"),
        (b"\xff\xd8\xff\xe0", "found a JPEG image"),
        (b"PK\3\4", "found a ZIP archive"),
        (b"", "found an empty file"),
        (npy(LABELS)[:-1], "cut short"),
        (npy(LABELS)[:30], "cut short"),
        (npy(LABELS) * 2, "too long"),
        (npy(LABELS.astype(object)), "plain numbers"),
        (npy(LABELS.astype("c8")), "plain numbers"),
        (npy(LABELS.T), "transposed"),
        (npy(LABELS).replace(b"(12,", b"(-2,"), "header is not valid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_layer_is_named_with_its_record_and_can_be_skipped(tmp_path, out, contents, message):
    write_map(tmp_path / "map.png", 80, 48)
    write(tmp_path / "good.npy", npy(LABELS))
    write(tmp_path / "bad.npy", contents)
    entries = [record(image="map.png", layers={"a": f"{name}.npy"}) for name in ("bad", "good")]
    source = write(tmp_path / "records.jsonl", entries)
    found = failed_build(source, out, fit="pad")
    assert "records.jsonl" in found and 'the layer "a", bad.npy: ' in found and message in found
    pack = build(source, out, skip_bad=True)
    assert pack.splits["train"] == 1 and str(tmp_path) not in str(pack.skipped)


def test_a_missing_layer_is_a_missing_map_and_an_odd_one_costs_one_sample(tmp_path, out):
    write(tmp_path / "bytes.npy", npy(LABELS))
    write(tmp_path / "ints.npy", npy(LABELS.astype("i4")))
    entries = [record(layers={"a": f"{name}.npy"}) for name in ("ints", "absent", "bytes", "bytes")]
    pack = build(write(tmp_path / "records.jsonl", entries), out, skip_bad=True)
    assert [skip["reason"] for skip in pack.skipped] == ["bad_input", "missing_map"]
    assert pack.manifest["layers"]["a"]["dtype"] == "uint8" and pack.manifest["tiles"]["count"] == 1
