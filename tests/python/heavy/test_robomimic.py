"""from_robomimic and windows, against robomimic's own SequenceDataset."""

import itertools
import json

import h5py
import numpy as np
import pytest
from robomimic.utils import obs_utils
from robomimic.utils.dataset import SequenceDataset

import navpack
from navpack.convert import from_robomimic
from support.demonstrations import assert_episodes, assert_same, episode, flat

BOTH = (True, False)
KEYS = ("actions", "dones")
DEMOS = {"demo_2": episode(0, 14), "demo_10": episode(1, 12), "demo_11": episode(2, 20)}


def write_file(path):
    with h5py.File(path, "w") as file:
        for name, steps in DEMOS.items():
            for key, array in steps.items():
                file[f"data/{name}/{key}"] = array
            file["data"][name].attrs["num_samples"] = len(steps["actions"])
        file["mask/train"] = np.array(["demo_11", "demo_2", "demo_7"], "S")
        file["mask/best"] = ["demo_11"]
        file["mask/none"] = []
    return path


@pytest.fixture
def file(tmp_path):
    return write_file(tmp_path / "demos.hdf5")


@pytest.fixture(params=["generated", "ph_lift_low_dim.hdf5", "mg_can_low_dim.hdf5"])
def any_file(request):
    if request.param == "generated":
        return request.getfixturevalue("file")
    return request.getfixturevalue("public_data") / "robomimic" / request.param


def dataset(path, **options):
    with h5py.File(path) as file:
        keys = list(next(iter(file["data"].values()))["obs"])[:2]
    obs_utils.initialize_obs_modality_mapping_from_dict({"low_dim": keys})
    return SequenceDataset(str(path), keys, KEYS, hdf5_cache_mode=None, **options)


def test_windows_are_those_of_sequence_dataset(any_file, out):
    from_robomimic(any_file, out)
    names = ("seq_length", "frame_stack", "pad_seq_length", "pad_frame_stack")
    for shape in itertools.product((1, 10), (1, 3), BOTH, BOTH):
        options = dict(zip(names, shape, strict=True))
        theirs = dataset(any_file, get_pad_mask=True, goal_mode="last", **options)
        window = navpack.Window(**options, next_obs=True, goal=True)
        (ours,) = map(flat, navpack.Reader(out, window=window, batch_size=1000))
        assert len(ours["index"]) == len(theirs)
        # robomimic reads slowly, so only the generated file has every window compared.
        for row in range(0, len(theirs), 1 if any_file.name == "demos.hdf5" else 7):
            item = flat(theirs[row])
            # robomimic repeats the mask among the observations.
            assert_same(item.pop("obs/pad_mask"), item["pad_mask"])
            del item["next_obs/pad_mask"], item["goal_obs/pad_mask"]
            for name, array in item.items():
                assert_same(ours[name][row], array, f"{shape}, item {row}, {name}")


def test_observations_are_scaled_as_robomimic_scales_them(any_file, out):
    from_robomimic(any_file, out)
    stats = navpack.Pack(out).stats()
    theirs = dataset(any_file, hdf5_normalize_obs=True).get_obs_normalization_stats()
    for key, figures in theirs.items():
        # Theirs are summed in float32.
        np.testing.assert_allclose(stats[f"obs/{key}"]["mean"], figures["mean"][0], 1e-4, 1e-5)
        np.testing.assert_allclose(stats[f"obs/{key}"]["std"] + 1e-3, figures["std"][0], 1e-3)


def test_demos_come_in_numeric_order_and_masks_become_tags(file, out):
    assert from_robomimic(file, out)["splits"]["train"] == 3
    assert_episodes(navpack.Reader(out), DEMOS.values())
    for tag, names in {"train": ["demo_2", "demo_11"], "best": ["demo_11"]}.items():
        assert [name for batch in navpack.Reader(out, tags=tag) for name in batch["id"]] == names
    with pytest.warns(UserWarning, match='no sample of train has the tag "none"'):
        assert len(navpack.Reader(out, tags="none")) == 0


def test_fields_narrows_the_import(file, out):
    with pytest.raises(navpack.Error, match="data/demo_2: there is no field 'ob'"):
        from_robomimic(file, out, fields="ob")
    from_robomimic(file, out, fields=["obs", "actions"])
    assert navpack.Pack(out).stats().keys() == {"obs/state", "obs/image", "actions"}


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("data", [1], "expected a group named data"),
        ("data/notes", [1], "data/notes: expected a group named demo_"),
        ("mask/best", [1], "mask/best: expected a list"),
        ("data/demo_10/dones", [True], "data/demo_10: dones .* num_samples is 12"),
        ("data/demo_10/dones", np.zeros(12), 'data/demo_10: .*"dones" is float64'),
        ("data/demo_10/dones", h5py.SoftLink("/absent"), "data/demo_10: "),
    ],
)
def test_a_bad_file_is_refused_with_the_place(file, out, name, value, message):
    with h5py.File(file, "a") as opened:
        if name in opened:
            del opened[name]
        opened[name] = value
    with pytest.raises(navpack.Error, match=f"demos.hdf5: {message}"):
        from_robomimic(file, out)
    assert not (out / "manifest.json").exists()


def test_a_cut_file_is_refused(file, out):
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(navpack.Error, match=r"demos\.hdf5: cannot be read as HDF5"):
        from_robomimic(file, out)


def annotate(file, problem_info=None, **ep_metas):
    with h5py.File(file, "a") as opened:
        if problem_info is not None:
            opened["data"].attrs["problem_info"] = json.dumps(problem_info)
        for name, ep_meta in ep_metas.items():
            opened["data"][name].attrs["ep_meta"] = ep_meta


def whole(out, key):
    return [value for batch in navpack.Reader(out) for value in batch[key]]


def test_a_demos_own_instruction_is_kept(file, out):
    lift, door = (json.dumps({"lang": text}) for text in ("lift the café cup", "open the door"))
    annotate(file, demo_2=lift, demo_11=np.bytes_(door))
    with pytest.warns(UserWarning, match="instruction of 2 of 3 demos; the others get an empty"):
        from_robomimic(file, out, fields="actions", max_len=3)
    assert whole(out, "instruction") == ["lift the café cup", "", "open the door"]
    assert whole(out, "length") == [3, 0, 3]


@pytest.mark.parametrize("text", ["stack the bowls", '"stack the bowls"', ["stack the bowls"]])
def test_a_files_instruction_serves_demos_that_have_none(file, out, text):
    annotate(file, {"language_instruction": text}, demo_10='{"lang": "wait"}')
    with pytest.warns(UserWarning, match="3 of 3 demos$"):
        from_robomimic(file, out)
    assert whole(out, "instruction") == ["stack the bowls", "wait", "stack the bowls"]


@pytest.mark.filterwarnings("ignore:.*no instruction could be read")
@pytest.mark.parametrize(
    "ep_meta, readable",
    [
        ("{}", True),
        ('{"lang": null}', True),
        ('{"lang": ""}', True),
        ("{'a': 1}", False),
        (3, False),
    ],
)
def test_attributes_without_an_instruction_leave_the_pack_as_it_is(file, out, ep_meta, readable):
    plain = from_robomimic(file, out)["id"]
    annotate(file, demo_10=ep_meta)
    summary = from_robomimic(file, out)
    assert summary["id"] == plain
    assert ["data/demo_10: ep_meta" in text for text in summary["warnings"]] == [True] * (
        not readable
    )


def test_read_limit_keeps_the_first_demos(file, out):
    from_robomimic(file, out, read_limit=2)
    assert_episodes(navpack.Reader(out), [DEMOS["demo_2"], DEMOS["demo_10"]])


@pytest.mark.parametrize("value", [np.zeros((14, 5), np.float32), np.zeros((3, 2), np.float32)])
def test_skip_bad_loses_only_the_odd_demo_though_it_is_the_first(file, out, value):
    with h5py.File(file, "a") as opened:
        del opened["data/demo_2/actions"]
        opened["data/demo_2/actions"] = value
    with pytest.warns(UserWarning, match=r"skipped .*demos\.hdf5: data/demo_2: .*actions"):
        assert from_robomimic(file, out, skip_bad=True)["skipped"] == {"bad_input": 1}
    assert_episodes(navpack.Reader(out), [DEMOS["demo_10"], DEMOS["demo_11"]])


@pytest.mark.parametrize("name, value", [("image_size", 84), ("max_len", 10)])
def test_an_option_without_effect_gets_a_warning(file, out, name, value):
    with pytest.warns(UserWarning, match=f"{name} has no effect"):
        from_robomimic(file, out, **{name: value})
