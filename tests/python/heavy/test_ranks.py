"""Two ranks whose script orders its set-up badly, or gives them different loaders."""

import json
import re
import textwrap

import pytest
from launch import on_two_ranks

import navpack

COUNT = 21

PRELUDE = """
import json, os, pickle, torch, torch.distributed as dist
import navpack, navpack._ranks
from navpack.metrics import StopDistance
from navpack.torch import Dataset, Loader, Sampler, collate

rank, results = int(os.environ["RANK"]), {}

def read(loader):
    try:
        return [index for batch in loader for index in batch["index"][batch["valid"]].tolist()]
    except navpack.UsageError as error:
        return str(error)

early = Loader("pack", shuffle=True, fields="index")
pickled, begun = pickle.dumps(early), iter(Loader("pack", shuffle=True))
dataset = Dataset("pack")
sampled = torch.utils.data.DataLoader(dataset, 4, sampler=Sampler(dataset), collate_fn=collate)
dist.init_process_group("gloo")
navpack._ranks.WAIT_SECONDS = 60
"""

COVERING = {
    "made early": "assert len(early) == 3; loader = early",
    "pickled early": "loader = pickle.loads(pickled)",
    "begun early": "loader = begun",
    "a sampler made early": "loader = sampled",
    "unshuffled, with other seeds": "loader = Loader('pack', seed=rank)",
    "with ranks reversed": "loader = Loader('pack', rank=1 - rank)",
    "looked at by one, and then set": """
        loader = Loader("pack", shuffle=True)
        look_alone(loader)
        loader.set_epoch(1)
    """,
}
FAULTY = {
    "differ in seed": "loader = Loader('pack', shuffle=True, seed=rank)",
    "differ in batch_size": "loader = Loader('pack', batch_size=2 + rank)",
    "differ in selection": "loader = Loader('pack', indices=range(9 + rank))",
    "differ in pack": "loader = Loader(['pack', 'other'][rank])",
    "both gave their loader rank=0": "loader = Loader('pack', rank=0)",
    "differ in epoch.*set_epoch": "loader = Loader('pack', shuffle=True); look_alone(loader)",
    "differ in position.*every rank": """
        loader = Loader("pack")
        loader.load_state_dict(loader.state_dict() | {"position": 8 * rank})
    """,
}
ALONE = """
def look_alone(loader):
    if rank == 0:
        navpack._ranks.WAIT_SECONDS = 0.1
        next(iter(loader))
        navpack._ranks.WAIT_SECONDS = 60

if rank == 0:
    scores = StopDistance()
    for batch in Loader("pack", world_size=1):
        scores.update(batch["goal_position"], batch)
    results["alone"] = [read(Loader("pack", world_size=1)), scores.compute(all_ranks=False)]
try:
    Loader("pack", world_size=4)
except navpack.UsageError as error:
    results["too many"] = str(error)
"""
ACCELERATE = """
import accelerate
accelerator, loader = accelerate.Accelerator(cpu=True), Loader("pack")
results["gathered"] = [
    accelerator.gather_for_metrics(batch["index"]).tolist()
    for batch in accelerate.skip_first_batches(accelerator.prepare(loader), 1)
]
results["after"] = accelerator.gather_for_metrics(torch.arange(9)).numel(), len(read(loader))
print("results", json.dumps(results))
dist.barrier()
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    for name in "pack", "other":
        rows = [{"instruction": name, "path": [[1, 2]]}] * COUNT
        navpack.build(rows, folder / name, image_size=8, batch_size=4)
    cases = [
        f"{textwrap.dedent(code)}\nresults[{name!r}] = read(loader)"
        for name, code in (COVERING | FAULTY).items()
    ]
    printed = on_two_ranks(folder, "\n".join([PRELUDE, ALONE, *cases, ACCELERATE]))
    return [json.loads(re.search("results (.*)", text)[1]) for text in printed]


@pytest.mark.parametrize("case", COVERING)
def test_the_ranks_cover_the_split_once(results, case):
    assert sorted(results[0][case] + results[1][case]) == list(range(COUNT))


@pytest.mark.parametrize("cause", FAULTY)
def test_both_ranks_are_told_what_differs(results, cause):
    assert all(re.search(cause, result[cause]) for result in results)


def test_one_rank_evaluates_alone(results):
    assert results[0]["alone"] == [list(range(COUNT)), {"stop_distance": 0, "success_rate": 1}]


def test_a_world_size_that_is_not_the_groups_needs_a_rank(results):
    assert all("the process group has 2 ranks" in result["too many"] for result in results)


def test_accelerate_skips_and_gathers_in_order_without_stand_ins(results):
    for result in results:
        assert result["gathered"] == [list(range(8, 16)), list(range(16, COUNT))]
    assert [result["after"] for result in results] == [[18, 11], [18, 10]]
