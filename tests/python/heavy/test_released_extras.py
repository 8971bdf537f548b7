"""What programs written against a release rely on, in the modules that need an extra.

The values come from release 6af9e61. Add to them, and never regenerate them.
"""

import pytest

import navpack
from navpack.convert import from_rllib, from_robomimic
from navpack.torch import Dataset
from support import released
from support.command import FIXTURES

ROBOMIMIC = {
    "mg_can_low_dim.hdf5": "99c3c19075fd9dc951950790eaec699f",
    "ph_lift_low_dim.hdf5": "6a7867ca6a76de6eda609b5e5ba8dd71",
}
RLLIB = {
    "cartpole/small.json": "d5720d57bc7debc9307cf9295a3732f2",
    "pendulum/large.json": "18b6e99005685cbf98682ce258b14495",
    "pendulum/small.json": "bd944de79681aade4187e35e11d72738",
}


@pytest.mark.parametrize("name", ROBOMIMIC)
def test_a_pack_from_robomimic_keeps_its_id(public_data, out, name):
    from_robomimic(public_data / "robomimic" / name, out)
    assert navpack.Pack(out).id == ROBOMIMIC[name]


@pytest.mark.parametrize("name", RLLIB)
def test_a_pack_from_rllib_keeps_its_id(public_data, out, name):
    from_rllib(public_data / "rllib" / name, out)
    assert navpack.Pack(out).id == RLLIB[name]


def test_a_dataset_takes_the_released_keywords_for_samples():
    options = released.SAMPLE_OPTIONS | released.AUGMENT_OPTIONS
    sample = Dataset(pack=FIXTURES / "pack-v1", split="dev", seed=1, threads=1, **options)[0]
    assert {key: sample[key].shape for key in released.SHAPES} == released.SHAPES


def test_a_dataset_takes_the_released_keywords_for_steps():
    dataset = Dataset(FIXTURES / "pack-v1-steps", **released.STEP_OPTIONS)
    assert [sample["actions"].shape for sample in dataset] == [(3, 2)] * 4
    assert dataset[0]["actions"].abs().max() < 1


@pytest.mark.parametrize(
    "name", ["batch_size", "shuffle", "drop_last", "limit", "rank", "world_size", "prefetch"]
)
def test_a_dataset_leaves_the_order_to_its_data_loader(name):
    with pytest.raises(TypeError, match=name):
        Dataset(FIXTURES / "pack-v1", **{name: 1})
