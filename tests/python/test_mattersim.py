"""navpack.mattersim, against the rules that MatterSim follows."""

import math
import random

import make_routes
import numpy as np
import pytest

import navpack
from navpack import mattersim
from support import panoramas
from support.corpora import house, save, viewpoints


def simulator(folder, discrete=True, restricted=True, batch=1):
    sim = mattersim.Simulator()
    sim.setNavGraphPath(folder / "connectivity")
    sim.setRenderingEnabled(False)
    sim.setCameraResolution(640, 480)
    sim.setCameraVFOV(math.radians(60))
    sim.setDiscretizedViewingAngles(discrete)
    sim.setRestrictedNavigation(restricted)
    sim.setBatchSize(batch)
    sim.initialize()
    return sim


@pytest.mark.parametrize("restricted", [True, False])
@pytest.mark.parametrize("discrete", [True, False])
def test_random_walks(tmp_path, discrete, restricted):
    make_routes.make_r2r(tmp_path, nodes=30, routes=1, scans=2)
    names, chance = ["house00", "house01"], random.Random(0)
    scans = [panoramas.read_scan(tmp_path / "connectivity", name) for name in names]
    sim = simulator(tmp_path, discrete, restricted, batch=2)
    agents = [(next(iter(scan)), 0.0, 0.0) for scan in scans]
    sim.newEpisode(names, *zip(*agents, strict=True))
    for step in range(300):
        actions = []
        for number, (scan, state) in enumerate(zip(scans, sim.getState(), strict=True)):
            here, heading, elevation = agents[number]
            assert (state.location.viewpointId, state.location.ix) == (here, scan[here][0])
            assert (state.scanId, state.step) == (names[number], step)
            assert 0 <= state.heading < math.tau
            assert panoramas.wrapped(state.heading - heading) == pytest.approx(0, abs=1e-9)
            assert state.elevation == pytest.approx(elevation)
            view = round(heading / panoramas.STEP) % 12 + 12 * round(elevation / panoramas.STEP + 1)
            assert state.viewIndex == (view if discrete else 0)

            field = math.radians(80) if restricted else math.tau
            expected = [
                (here, 0, 0, 0),
                *panoramas.in_view(scan[here][1], heading, elevation, field),
            ]
            for found, (name, *values) in zip(state.navigableLocations, expected, strict=True):
                assert found.viewpointId == name
                relative = [found.rel_heading, found.rel_elevation, found.rel_distance]
                assert relative == pytest.approx(values, abs=2e-6)

            choice = chance.randrange(len(expected))
            right, up = (chance.choice([0, chance.uniform(-2, 2)]) for _ in "ab")
            actions.append((choice, right, up))
            if discrete:
                right, up = np.sign([right, up]) * panoramas.STEP
            limit = panoramas.STEP if discrete else 0.94
            agents[number] = (
                expected[choice][0],
                heading + right,
                np.clip(elevation + up, -limit, limit),
            )
        sim.makeAction(*map(np.array, zip(*actions, strict=True)))


def test_ix_counts_excluded_viewpoints_and_positions_are_float32(tmp_path):
    entries = viewpoints()
    entries[3]["pose"][3] = 4.1
    entries[3]["unobstructed"][1] = False  # so "b" leads to "c", and not back
    save(tmp_path / "connectivity/house_connectivity.json.gz", entries)
    sim = simulator(tmp_path, restricted=False)
    sim.newEpisode(["house"], ["b"], [math.pi / 2], [0])
    (state,) = sim.getState()
    ahead = state.navigableLocations[1]
    assert (ahead.viewpointId, ahead.ix, ahead.x) == ("c", 3, float(np.float32(4.1)))
    sim.makeAction([1], [0], [0])
    assert [location.viewpointId for location in state.navigableLocations] == ["c", "d"]
    assert np.array(state.rgb).shape == (480, 640, 3) and state.depth.dtype == np.uint16


def test_the_older_calls_take_single_values_and_give_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(house(tmp_path))
    sim = mattersim.Simulator()
    sim.setDiscretizedViewingAngles(True)
    sim.init()
    sim.newEpisode("house", "a", 1.6, 0)
    before = sim.getState()
    sim.makeAction(np.int64(1), 0, 1.0)
    assert (before.location.point, before.viewIndex) == ([0, 0, 1], 15)
    assert (sim.getState().location.point, sim.getState().viewIndex) == ([2, 0, 1], 27)
    with pytest.warns(UserWarning, match="no rendering"):
        assert not before.rgb.any()


def test_random_starts_follow_the_seed_and_are_included(tmp_path):
    house(tmp_path)

    def starts(seed):
        sim = mattersim.Simulator()
        sim.setNavGraphPath(tmp_path / "connectivity")
        sim.setSeed(seed)
        sim.setBatchSize(60)
        sim.newRandomEpisode(["house"] * 60)
        return [state.location.viewpointId for state in sim.getState()]

    assert starts(1) == starts(1) != starts(2)
    assert set(starts(1)) == {"a", "b", "c", "d", "e", "north", "alone"}


def test_mistakes_are_named_and_move_no_agent(tmp_path):
    sim = simulator(house(tmp_path), batch=2)
    with pytest.raises(RuntimeError, match="newEpisode"):
        sim.makeAction([0, 0], [0, 0], [0, 0])
    sim.newEpisode(["house"] * 2, ["a", "b"], [0, 0], [0, 0])
    for call, arguments, cause in [
        (sim.setRenderingEnabled, [True], "no rendering"),
        (sim.newEpisode, [["house", "shed"], "aa", [0, 0], [0, 0]], "shed_connectivity.json"),
        (sim.newEpisode, [["house"] * 2, ["c", "gone"], [0, 0], [0, 0]], "'gone'.*excluded"),
        (sim.makeAction, [[0], [1], [0]], "each of the 2 agents"),
        (sim.makeAction, [[0, 5], [1, 1], [0, 0]], "index 5 for agent 1"),
        (sim.makeAction, [[0, 0], [1, math.nan], [0, 0]], "finite"),
    ]:
        with pytest.raises(navpack.UsageError, match=cause):
            call(*arguments)
    assert [(s.location.viewpointId, s.step, s.heading) for s in sim.getState()] == [
        ("a", 0, 0),
        ("b", 0, 0),
    ]
    assert not sim.setElevationLimits(0.1, 0.5)


def test_a_damaged_graph_is_named(tmp_path):
    save(tmp_path / "connectivity/cut_connectivity.json", '[{"image_id": "a", "incl')
    with pytest.raises(navpack.Error, match=r"cut_connectivity\.json"):
        simulator(tmp_path).newEpisode(["cut"], ["a"], [0], [0])
