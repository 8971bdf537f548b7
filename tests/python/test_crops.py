"""Crops against SciPy and Pillow, with every place worked out from the records themselves."""

import pickle

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import navpack
from batches import assert_same
from navpack import Crop
from navpack.metrics import PixelScores, StopDistance
from support import views
from support.workspace import noise

pytestmark = [pytest.mark.exact_values, pytest.mark.filterwarnings("ignore:.*stretching the map")]

WIDTH, HEIGHT = 331, 150
MAP = noise(1, HEIGHT, WIDTH, 3)
ROUTE = [[100.25, 70.5], [100.25, 70.5], [120, 60], [120, 60], [125.5, 40], [90, 30.75]]
SAMPLES = [
    {"path": ROUTE, "heading": 37.0},
    {"path": [[5.3, 141.2], [20, 120]], "heading": -160.0},
    {"path": [[320.7, 3.1], [900, -300]], "heading": 90.0},
    {"path": [[200.4, 80.1], [210, 90]]},
    {"start": [64.3, 63.8], "heading": 200.0},
]
ALL = range(len(SAMPLES))
GEOMETRY = ["path", "start_position", "goal_position", "start_heading", "transform", "path_state"]


def write(out, samples=SAMPLES, image=MAP, **options):
    with navpack.Writer(
        out, **{"fit": "native", "image_size": 64, "path_width": 2, **options}
    ) as w:
        for number, sample in enumerate(samples):
            text = "turn left and go east"
            w.add(**{"instruction": text, "image": image, "tags": f"t{number % 2}", **sample})
    return out


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return write(tmp_path_factory.mktemp("town") / "pack")


def start_of(sample):
    return np.array(sample.get("start") or sample["path"][0])


def assert_near(found, expected):
    """Rounding takes half a level, and the sampler's 14 bits a little more."""
    assert np.abs(found - expected).max() < 0.57


def places_of(batch):
    size = batch["input_image"].shape[1]
    grid = np.broadcast_to(views.centres(size), (len(batch["transform"]), size, size, 2))
    return navpack.to_world(batch, grid)


@pytest.mark.parametrize("store", ["raw", "png"])
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(("extent", "size"), [(40, 97), (61, 61), (99, 50), (3, 5), (700, 450)])
def test_a_view_is_bilinear_and_black_off_the_map(out, store, channels, extent, size):
    pixels = noise(2, HEIGHT, WIDTH, channels)
    write(out, image=pixels, channels=channels, image_store=store)
    crop = Crop(extent, heading_up=True, anchor=(0.8, 0.4))
    batch = navpack.Reader(out, crop=crop, image_size=size).take(ALL)
    for sample, found in zip(SAMPLES, batch["input_image"], strict=True):
        places = views.seen_from(
            start_of(sample), sample.get("heading", 0), extent, size, crop.anchor
        )
        assert_near(found, views.bilinear(pixels, places))


def test_a_view_on_the_grid_is_a_copy_and_quarter_turns_are_exact(out):
    write(out, [{"start": [200, 70], "heading": degrees} for degrees in (0, 90, 180, 270)])
    batch = navpack.Reader(out, crop=Crop(100, heading_up=True), image_size=100).take(range(4))
    for turns, found in enumerate(batch["input_image"]):
        assert np.array_equal(found, np.rot90(MAP[20:120, 150:250], turns))


@pytest.mark.parametrize("fit", ["stretch", "pad"])
def test_without_its_own_pixels_the_stored_map_is_cropped_square_in_the_corpus_units(out, fit):
    write(out, SAMPLES[:4], fit=fit, image_size=128)
    stored = navpack.Reader(out).take([0])["input_image"][0]
    scale = 128 / np.array([WIDTH, HEIGHT if fit == "stretch" else WIDTH])
    batch = navpack.Reader(out, crop=Crop(90, heading_up=True), image_size=48).take(range(4))
    for sample, found in zip(SAMPLES, batch["input_image"], strict=False):
        places = views.seen_from(start_of(sample), sample.get("heading", 0), 90, 48)
        assert_near(found, views.bilinear(stored, places * scale))


def test_bounds_give_the_units_and_may_run_upward(out):
    bounds = [-10, 5, -10 + WIDTH / 20, 5 - HEIGHT / 20]
    write(out, [{"start": [-5, 1.5], "heading": 30, "bounds": bounds}])
    reader = navpack.Reader(out, crop=Crop(3, heading_up=True), image_size=70)
    expected = views.bilinear(MAP, views.seen_from([100, 70], 30, 60, 70))
    assert_near(reader.take([0])["input_image"][0], expected)
    assert_near(reader.take([0], position=[[-5, 1.5]], heading=[30])["input_image"][0], expected)


@pytest.mark.parametrize("fit", ["native", "stretch"])
@pytest.mark.parametrize("shrink", [2, 2.5, 3, 3.9, 4, 7.3, 12])
def test_a_shrunken_view_is_antialiased(out, fit, shrink):
    checks = np.indices((512, 512)).sum(0) % 2 * 255
    smooth = ndimage.gaussian_filter(noise(3, 512, 512, 1)[..., 0].astype(float), shrink)
    smooth = (smooth - smooth.min()) / np.ptp(smooth) * 255
    pixels = np.dstack([checks, smooth, noise(4, 512, 512, 1)]).astype(np.uint8)
    write(out, [{"path": [[251.3, 260.6]]}], pixels, fit=fit, image_size=512)
    half = 16 * shrink
    found = navpack.Reader(out, crop=Crop(2 * half), image_size=32).take([0])["input_image"][0]
    box = (251.3 - half, 260.6 - half, 251.3 + half, 260.6 + half)
    expected = np.asarray(Image.fromarray(pixels).resize((32, 32), Image.BILINEAR, box), float)
    assert np.abs(found[..., 0] - 127.5).max() <= 0.5
    assert np.abs(found - expected)[..., 1].mean() < 2
    assert 0.6 < found[..., 2].std() / expected[..., 2].std() < 1.4


@pytest.mark.parametrize("fit", ["native", "stretch"])
@pytest.mark.parametrize("shrink", [1.2, 1.5, 1.9])
def test_antialias_keeps_a_thin_walls_ink_as_the_agent_moves(out, fit, shrink):
    pixels = np.full((200, 200, 3), 255, np.uint8)
    pixels[:, 100] = 0
    write(out, [{"path": [[100, 100]]}], pixels, fit=fit, image_size=200)
    positions = [[100 + step / 10, 100] for step in range(20)]

    def ink(**options):
        reader = navpack.Reader(out, crop=Crop(32 * shrink, **options), image_size=32)
        rows = reader.take([0] * len(positions), position=positions)["input_image"][:, 16, :, 0]
        return (255 - rows.astype(float)).sum(1) * shrink / 255

    assert np.abs(ink(antialias=True) - 1).max() < 0.3
    assert np.ptp(ink(antialias=True)) < np.ptp(ink())


def test_an_antialiased_view_is_a_blurred_map_sampled_bilinearly(out):
    """The view is large enough to be made in several blocks, and it shows the map's edges."""
    pixels = noise(5, 600, 600, 3)
    write(out, [{"path": [[300, 300]]}], pixels, fit="native")
    crop = Crop(600, antialias=True)
    found = navpack.Reader(out, crop=crop, image_size=400).take([0])["input_image"][0]
    blurred = pixels[..., 0].astype(float)
    for axis in 0, 1:
        blurred = ndimage.convolve1d(blurred, np.array([5, 22, 5]) / 32, axis, mode="nearest")
    centres = (np.indices((400, 400)) + 0.5) * 1.5 - 0.5
    expected = ndimage.map_coordinates(blurred, centres, order=1, mode="nearest")
    assert np.abs(found[..., 0] - expected).max() < 1.5


@pytest.mark.parametrize("shrink", [0.7, 1, 2, 3])
def test_antialias_changes_only_shrinks_between_one_and_two(town, shrink):
    plain, smooth = (
        navpack.Reader(town, crop=Crop(32 * shrink, antialias=on), image_size=32).take([0])
        for on in (False, True)
    )
    assert_same(smooth, plain)


def test_a_stretched_map_is_antialiased_along_the_axis_that_shrinks(out):
    stripes = np.broadcast_to(np.arange(128) % 2 * 255, (128, 128)).astype(np.uint8)
    write(
        out,
        [{"path": [[8, 64]], "bounds": [0, 0, 16, 128]}],
        stripes,
        fit="stretch",
        image_size=128,
    )
    found = navpack.Reader(out, crop=Crop(8), image_size=32).take([0])["input_image"]
    assert np.abs(found - 127.5).max() <= 0.5


def test_tiles_and_a_whole_map_give_the_same_levels(tmp_path):
    pixels, samples = noise(5, 203, 203, 3), [{"path": [[190, 20]], "heading": 25}]
    packs = [write(tmp_path / f, samples, pixels, fit=f, image_size=203) for f in ("native", "pad")]
    for extent in 70, 150, 333, 1500, 1e6:
        crop = Crop(extent, heading_up=True)
        assert_same(*(navpack.Reader(pack, crop=crop, image_size=31).take([0]) for pack in packs))


def test_places_and_masks_follow_the_view(town):
    crop = Crop(80, heading_up=True, anchor=(0.75, 0.5))
    fields = [*GEOMETRY, "path_patches"]
    options = {"image_size": 40, "patch_size": 8, "path_width": 3, "fields": fields}
    batch = navpack.Reader(town, crop=crop, **options).take(ALL)
    assert (batch["start_position"] == [30, 20]).all()
    assert batch["start_heading"] == pytest.approx([np.pi] * 3 + [np.nan, np.pi], nan_ok=True)
    for i, sample in enumerate(SAMPLES[:4]):
        turn = np.radians(sample.get("heading", 0))
        x, y = (np.array(sample["path"]) - start_of(sample)).T / 2
        rows, columns = y * np.cos(turn) - x * np.sin(turn), x * np.cos(turn) + y * np.sin(turn)
        path = batch["path"][i, : len(x)]
        assert path == pytest.approx(np.stack([rows + 30, columns + 20], 1), abs=1e-3)
        assert batch["goal_position"][i].tolist() == np.trunc(path[-1]).tolist()
        mask = views.squares(path, 40, 3)
        assert np.array_equal(batch["path_state"][i], mask)
        assert np.array_equal(batch["path_patches"][i], mask.reshape(5, 8, 5, 8).max((1, 3)))
        world = navpack.to_world(batch, batch["path"])[i, : len(x)]
        assert world == pytest.approx(np.array(sample["path"]), abs=1e-3)
    assert batch["goal_position"][4].tolist() == [-1, -1] and not batch["path_state"][4].any()


def test_a_compat_mask_does_not_wrap_round_a_view(out):
    write(out, [{"path": [[100, 70], [80, 50]]}], compat=True)
    mask = navpack.Reader(out, crop=Crop(20), image_size=20).take([0])["path_state"][0]
    assert np.array_equal(mask, views.squares([[10, 10]], 20, 2))


def test_on_the_route_a_sample_starts_at_that_point_and_faces_the_way_it_came(town):
    fields = [*GEOMETRY, "input_image", "instruction"]
    reader = navpack.Reader(town, crop=Crop(50, "route", heading_up=True), fields=fields)
    came = [np.degrees(np.arctan2(x, -y)) for x, y in np.diff(ROUTE, axis=0)]
    headings, seen = [37, 37, came[1], came[1], came[3], came[4]], set()
    for epoch in range(40):
        reader.set_epoch(epoch)
        batch = reader.take([0, 4])
        index = batch["path_index"][0]
        seen.add(index)
        assert batch["path_length"].tolist() == [6 - index, 0] and batch["path_index"][1] == 0
        world = navpack.to_world(batch, batch["path"])[0]
        assert world == pytest.approx(np.array(ROUTE[index:]), abs=1e-3)
        places = views.seen_from(ROUTE[index], headings[index], 50, 64)
        assert_near(batch["input_image"][0], views.bilinear(MAP, places))
        assert np.array_equal(batch["path_state"][0], views.squares(batch["path"][0], 64, 2))
        assert batch["instruction"][0] == "turn left and go east"
    assert seen == set(range(6))


def test_shift_and_spin_fill_their_ranges_and_everything_follows(out):
    write(out, SAMPLES[:1] * 300)
    crop = Crop(30, heading_up=True, shift=5, spin=20)
    batch = navpack.Reader(out, crop=crop, image_size=16).take(range(300))
    shifts = navpack.to_world(batch, np.full((300, 2), 8)) - ROUTE[0]
    spins = np.degrees(np.angle(-np.exp(1j * batch["start_heading"])))
    for values, most in (shifts[:, 0], 5), (shifts[:, 1], 5), (spins, 20):
        assert -most <= values.min() < -0.9 * most and 0.9 * most < values.max() <= most
    assert np.abs(np.corrcoef([*shifts.T, spins]) - np.eye(3)).max() < 0.2
    assert_near(batch["input_image"], views.bilinear(MAP, places_of(batch)))


RANDOM = {"crop": Crop(60, "route", shift=4, spin=30), "augment": ["flip", "rotate"], "seed": 5}


def by_index(batches):
    return {i: b["input_image"][n].tobytes() for b in batches for n, i in enumerate(b["index"])}


def test_chance_depends_on_the_seed_the_epoch_and_the_sample_alone(town):
    reader = navpack.Reader(town, **RANDOM)
    first, second = by_index(reader), by_index(reader)
    assert all(first[i] != second[i] for i in ALL)
    assert by_index([reader.take([4, 2, 3, 1, 0])]) == second
    assert by_index(navpack.Reader(town, **RANDOM | {"seed": 6}))[0] != first[0]
    other = {"batch_size": 2, "shuffle": True, "threads": 3, "cache_bytes": 0, "world_size": 2}
    ranks = [navpack.Reader(town, rank=rank, **RANDOM, **other) for rank in (0, 1)]
    assert by_index(ranks[0]) | by_index(ranks[1]) == first
    assert by_index(pickle.loads(pickle.dumps(reader))) == by_index(reader)


def test_values_do_not_depend_on_the_cache(town):
    expected = by_index(navpack.Reader(town, **RANDOM))
    for size in 0, 13_000, 60_000:
        assert by_index(navpack.Reader(town, cache_bytes=size, **RANDOM)) == expected


@pytest.mark.parametrize("heading_up", [False, True])
def test_augmentation_turns_the_view_about_the_agent_and_rewrites_the_words(out, heading_up):
    write(out, SAMPLES[:1] * 40)
    options = {
        "crop": Crop(50, heading_up=heading_up),
        "fields": [*GEOMETRY, "input_image", "instruction"],
    }
    augment = ["flip"] if heading_up else ["flip", "rotate"]
    plain = navpack.Reader(out, **options).take([0])["input_image"][0]
    batch = navpack.Reader(out, augment=augment, **options).take(range(40))
    whole = navpack.Reader(out, augment=augment).take(range(40))
    assert batch["instruction"] == whole["instruction"] and len(set(batch["flipped"])) == 2
    for i, found in enumerate(batch["input_image"]):
        expected = np.rot90(plain[:, ::-1] if batch["flipped"][i] else plain, batch["rotation"][i])
        assert np.abs(found.astype(int) - expected).max() <= 1
        assert np.array_equal(batch["path_state"][i], views.squares(batch["path"][i], 64, 2))
    assert navpack.to_world(batch, batch["path"]) == pytest.approx(np.array([ROUTE] * 40), abs=1e-3)
    expected = np.full(40, np.pi) if heading_up else whole["start_heading"]
    assert np.exp(1j * batch["start_heading"]) == pytest.approx(np.exp(1j * expected), abs=1e-5)


def test_poses_put_the_agents_anywhere_with_nothing_random(town):
    crop = Crop(50, "route", heading_up=True, shift=9, spin=90)
    reader = navpack.Reader(town, crop=crop, augment="flip", fields=[*GEOMETRY, "input_image"])
    positions, headings = [[30.2, 40.9], [250, 100], [-900, 1e9]], [10, 725, -45]
    for given in (
        {"position": positions, "heading": headings},
        {"position": positions},
        {"heading": headings},
    ):
        batch = reader.take([0, 0, 0], **given)
        assert not batch["flipped"].any() and not batch["path_index"].any()
        assert (batch["start_position"] == 32).all() and (batch["path_length"] == 6).all()
        for i, found in enumerate(batch["input_image"]):
            pose = given.get("position", [ROUTE[0]] * 3)[i], given.get("heading", [37] * 3)[i]
            assert_near(
                found, views.bilinear(MAP, views.seen_from(np.array(pose[0]), pose[1], 50, 64))
            )


def test_a_given_heading_is_the_one_of_a_record_on_a_stretched_map(out):
    write(out, SAMPLES[:1], fit="stretch")
    reader = navpack.Reader(out, crop=Crop(50))
    assert reader.take([0], heading=[37])["start_heading"] == pytest.approx(np.radians(180 - 37))
    assert reader.take([0])["start_heading"] == pytest.approx(np.radians(180 - 37))


def test_take_gives_any_samples_and_does_not_move_the_reader(town):
    reader = navpack.Reader(town, batch_size=2, tags="t0")
    batches = iter(reader)
    first, state = next(batches), reader.state_dict()
    assert_same(reader.take(first["index"]), first)
    assert reader.take(i for i in (4, 4, 0))["index"].tolist() == [4, 4, 0]
    assert reader.state_dict() == state and next(batches)["index"].tolist() == [4]


@pytest.mark.parametrize(
    ("indices", "pose", "message"),
    [
        ([5], {}, "there is no sample 5"),
        ([-1], {}, "there is no sample -1"),
        ([1], {}, "sample 1 .* has none of the reader's tags"),
        ([], {}, "a batch has 1 to"),
        ([0.5], {}, "whole numbers"),
        ([True], {}, "whole numbers"),
        ([0, 2], {"position": [[1, 2], [3, np.nan]]}, "a position must be finite, but number 1"),
        ([0], {"heading": [np.inf]}, "a heading must be finite"),
        ([0], {"heading": [np.nan]}, "a heading must be finite"),
        ([0, 2], {"position": [1, 2]}, r"position must have the shape \(2, 2\)"),
        ([0], {"heading": [1, 2]}, r"heading must have the shape \(1,\)"),
    ],
)
def test_take_refuses_what_it_cannot_give(town, indices, pose, message):
    with pytest.raises(navpack.UsageError, match=message):
        navpack.Reader(town, crop=Crop(50), tags="t0").take(indices, **pose)


@pytest.mark.parametrize(
    ("crop", "options", "message"),
    [
        *(({"extent": bad}, {}, "needs an extent") for bad in (None, 0, -1, np.nan, np.inf)),
        ({"extent": (3, 4)}, {}, "extent must be one number"),
        ({"center": "goal"}, {}, "center must be 'start' or 'route'"),
        ({"anchor": (112, 112)}, {}, "anchor must be from 0 to 1"),
        ({"anchor": 0.5}, {}, "anchor must be 2 numbers"),
        ({"shift": -1}, {}, "shift must be finite, and not negative"),
        ({"spin": np.nan}, {}, "spin must be from 0 to 360"),
        ({"heading_up": True}, {"augment": "rotate"}, "heading_up would undo"),
        ({}, {"image_size": 50, "patch_size": 8}, "patch_size must divide"),
    ],
)
def test_a_crop_that_makes_no_sense_is_refused(town, crop, options, message):
    with pytest.raises(navpack.UsageError, match=message):
        navpack.Reader(town, crop=Crop(**{"extent": 50, **crop}), **options)


def test_a_crop_needs_a_start_and_a_pose_needs_a_crop(town, out):
    with pytest.raises(navpack.UsageError, match="needs a reader with a crop"):
        navpack.Reader(town).take([0], heading=[0])
    with pytest.raises(navpack.UsageError, match="a crop needs a path or a start"):
        navpack.Reader(write(out, [{}]), crop=Crop(50))
    with pytest.raises(navpack.UsageError, match="a crop needs a start"):
        navpack.Pack(town).prepare(MAP, crop=Crop(50))


def test_steps_stay_as_they_are_and_keep_their_names(out):
    steps = {"path_index": np.arange(3), "layers": {"a": np.ones(3)}}
    write(out, [{"path": ROUTE, "steps": steps}], fit="stretch")
    batch = navpack.Reader(out, crop=Crop(50)).take([0])
    assert batch["path_index"].tolist() == [[0, 1, 2]] and batch["layers"]["a"].shape == (1, 3)
    with pytest.raises(navpack.UsageError, match="cannot cut a sample's steps"):
        navpack.Reader(out, crop=Crop(50, "route"))


@pytest.mark.parametrize("extent", [1e-300, 1e-9, 1e18])
def test_an_absurd_extent_gives_finite_places(town, extent):
    batch = navpack.Reader(
        town, crop=Crop(extent, spin=90), fields=[*GEOMETRY, "input_image"]
    ).take(ALL)
    assert np.isfinite(batch["path"]).all()


@pytest.mark.parametrize("fit", ["stretch", "pad", "native"])
@pytest.mark.parametrize("crop", [None, Crop(60, heading_up=True), Crop(300, heading_up=True)])
def test_prepare_gives_what_the_pack_does(out, fit, crop):
    stored = navpack.Reader(write(out, fit=fit), crop=crop, image_size=32).take([0])
    random = crop and Crop(crop.extent, "route", heading_up=True, shift=5, spin=5)
    made = navpack.Pack(out).prepare(MAP, "go", ROUTE[0], heading=37, crop=random, image_size=32)
    for name in "input_image", "start_position", "start_heading", "transform":
        assert np.array_equal(made[name], stored[name]), name


def test_metrics_count_in_the_corpus_units_and_the_views_pixels(town):
    batch = navpack.Reader(town, crop=Crop(100, heading_up=True), image_size=400).take([0, 1, 4])
    stops, pixels = StopDistance(radius=30), PixelScores()
    stops.update(batch["start_position"], batch)
    pixels.update(batch["path_state"], batch)
    distance = np.mean([np.hypot(*np.subtract(s["path"][-1], s["path"][0])) for s in SAMPLES[:2]])
    assert stops.compute() == pytest.approx(
        {"stop_distance": distance, "success_rate": 0.5}, abs=0.3
    )
    assert pixels.compute()["f1"] == 1


def test_to_world_names_what_is_wrong(town):
    batch = navpack.Reader(town).take([0, 1])
    for points in [1, 2], np.zeros((3, 2)), np.zeros((2, 5, 3)):
        with pytest.raises(navpack.UsageError, match=r"shape \(2, \.\.\., 2\)"):
            navpack.to_world(batch, points)
    with pytest.raises(navpack.UsageError, match="no 'transform'"):
        navpack.to_world({}, [[1, 2]])


@pytest.mark.parametrize("crop", [None, Crop(300)])
@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(
    ("mean", "std"), [((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)), (0.5, None), (None, 2)]
)
def test_a_mean_and_a_deviation(town, crop, channels_first, dtype, mean, std):
    options = {"crop": crop, "augment": "flip"}
    levels = navpack.Reader(town, **options).take(ALL)["input_image"].astype("float32")
    expected = ((levels / 255 - np.float32(mean or 0)) / np.float32(std or 1)).astype(dtype)
    options |= {"image_dtype": dtype, "channels_first": channels_first}
    found = navpack.Reader(town, image_mean=mean, image_std=std, **options).take(ALL)["input_image"]
    assert found.dtype == dtype
    assert np.array_equal(found.transpose(0, 2, 3, 1) if channels_first else found, expected)


def test_a_mean_makes_maps_floats_and_mistakes_are_named(town):
    assert navpack.Reader(town, image_mean=0.5).take([0])["input_image"].dtype == "float32"
    with pytest.warns(UserWarning, match="divide it and image_std by 255"):
        navpack.Reader(town, image_mean=[124, 116, 104])
    for options, message in [
        ({"image_mean": 0.5, "image_dtype": "uint8"}, "need a float image_dtype"),
        ({"image_mean": [0.5] * 2}, r"one for each of the maps' channels \(3\); found 2"),
        ({"image_std": [0.5] * 9}, "found 9"),
        ({"image_std": []}, "at least one number"),
        ({"image_std": [1, 0, 1]}, "image_std must be above 0"),
        ({"image_mean": np.nan}, "image_mean must be finite"),
    ]:
        with pytest.raises(navpack.UsageError, match=message):
            navpack.Reader(town, **options)


def test_crops_of_real_maps(public_data, out):
    navpack.build(public_data / "run" / "records.jsonl", out, fit="native")
    crop = Crop(200, "route", heading_up=True, spin=180)
    fields = ["input_image", "transform", "image_name"]
    batch = next(iter(navpack.Reader(out, crop=crop, image_size=224, shuffle=True, fields=fields)))
    for name, found, places in zip(
        batch["image_name"], batch["input_image"], places_of(batch), strict=True
    ):
        pixels = np.asarray(Image.open(public_data / "run" / name).convert("RGB"))
        assert_near(found, views.bilinear(pixels, places))


@pytest.mark.parametrize("store", ["raw", "png"])
def test_a_crop_checks_the_tiles_that_it_uses_and_needs_no_others(out, store):
    write(out, [{"start": [30, 30]}, {"start": [300, 120]}], image_store=store)
    reader = navpack.Reader(out, crop=Crop(20))
    expected = reader.take([0, 1])
    (file,) = out.glob("data-*/tiles/*/*")
    damaged = bytearray(file.read_bytes())
    damaged[2000] ^= 1
    file.write_bytes(damaged)
    assert_same(reader.take([0, 1]), expected)
    uncached = navpack.Reader(out, crop=Crop(20), cache_bytes=0)
    assert np.array_equal(uncached.take([1])["input_image"][0], expected["input_image"][1])
    with pytest.raises(navpack.Error, match=f"{file.name}: the file is damaged: tile 0 fails"):
        uncached.take([0])
    file.write_bytes(damaged[:5000])
    with pytest.raises(navpack.Error, match=f"{file.name}: the file is cut short"):
        uncached.take([1])
