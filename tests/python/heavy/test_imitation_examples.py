"""The three imitation examples run, and their losses fall."""

import re

import numpy as np
import pytest

import navpack
from support.command import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")


@pytest.fixture
def train(run_example):
    def run(script, *arguments):
        printed = run_example(script, *arguments)
        return printed, [float(loss) for loss in re.findall(r": loss (\S+?),?\s", printed)]

    return run


def write_demonstrations(out, name, policy):
    with navpack.Writer(out) as writer:
        for states in np.random.RandomState(0).normal(size=(10, 40, 4)):
            writer.add(steps={name: states, "actions": policy(states)})


@pytest.mark.parametrize("flags", [[], ["--rnn"]])
def test_robomimic_learns_a_generated_policy(train, out, flags):
    write_demonstrations(out, "obs/state", lambda states: np.tanh(states[:, :2] + 1))
    _, losses = train("robomimic/train_bc.py", out, "--epochs=3", "--batch-size=25", *flags)
    assert losses[-1] < 0.7 * losses[0]


@pytest.mark.parametrize("name", ["ph_lift_low_dim.hdf5", "mg_can_low_dim.hdf5"])
def test_robomimic_learns_from_its_own_files(train, public_data, out, name):
    navpack.convert.from_robomimic(public_data / "robomimic" / name, out)
    _, losses = train("robomimic/train_bc.py", out, "--epochs=15")
    assert losses[-1] < 0.8 * losses[0]


@pytest.mark.parametrize("policy", [lambda s: s.argmax(1), lambda s: np.tanh(s[:, :2])])
def test_rllib_learns_discrete_and_continuous_actions(train, out, policy):
    write_demonstrations(out, "obs", policy)
    _, losses = train("rllib/train_imitation.py", out, "--rounds=3")
    assert losses[-1] < 0.5 * losses[0]


def test_lightning_learns_from_drif_steps_and_validates_each_type(train, out):
    navpack.build(ROOT / "data_samples", out, steps=True, image_size=32)
    printed, losses = train("lightning/train_cloning.py", out, "--epochs=6")
    assert losses[-1] < 0.7 * losses[0]
    assert printed.count("dev/straight") == printed.count("dev/curved") == 6
    printed, _ = train("lightning/train_cloning.py", out, "--epochs=1", "--types", "curved")
    assert "dev/curved" in printed and "dev/straight" not in printed
    with pytest.raises(SystemExit, match="no sample of dev is tagged looped"):
        train("lightning/train_cloning.py", out, "--types", "curved", "looped")
