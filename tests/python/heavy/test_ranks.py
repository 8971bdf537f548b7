"""Two ranks whose script orders its set-up badly, or gives them different loaders."""

import json
import re
import textwrap

import pytest
from launch import on_two_ranks

import navpack

COUNT = 21

PRELUDE = """
import json, os, pickle, time, warnings, torch, torch.distributed as dist
import navpack, navpack._rank_check as check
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
check.WAIT_SECONDS = 60

def warnings_of(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    return [str(warning.message) for warning in caught]
"""

COVERING = {
    "made early": "assert len(early) == 3; loader = early",
    "pickled early": "loader = pickle.loads(pickled)",
    "begun early": "loader = begun",
    "a sampler made early": "loader = sampled",
    "unshuffled, with other seeds": "loader = Loader('pack', seed=rank)",
    "of the same samples under two IDs": "loader = Loader(['pack', 'larger'][rank])",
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
LATE = """
dist.barrier()
time.sleep(rank)
results["late"] = read(Loader("pack", shuffle=True, seed=5 + rank))
"""
ALONE = """
def look_alone(loader):
    if rank == 0:
        next(iter(loader))

results["too many"] = warnings_of(lambda: Loader("pack", world_size=4))
if rank == 0:
    scores = StopDistance()
    for batch in Loader("pack", world_size=1):
        scores.update(batch["goal_position"], batch)
    results["alone"] = [read(Loader("pack", world_size=1)), scores.compute(all_ranks=False)]
    check.WAIT_SECONDS = 0.1
    results["half"] = [warnings_of(lambda: read(Loader("pack", batch_size=n))) for n in (5, 5, 64)]
    check.WAIT_SECONDS = 60
dist.barrier()
results["together"] = warnings_of(lambda: [read(Loader("pack", batch_size=n)) for n in (5, 6, 5)])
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
    for name, text, size in ("pack", "go", 8), ("larger", "go", 16), ("other", "stop", 8):
        rows = [{"instruction": text, "path": [[1, 2]]}] * COUNT
        navpack.build(rows, folder / name, image_size=size, batch_size=4)

    def cases(table):
        return [
            f"dist.barrier()\n{textwrap.dedent(code)}\nresults[{name!r}] = read(loader)"
            for name, code in table.items()
        ]

    # A difference is reported once the wait for the other rank has ended.
    faulty = ["check.WAIT_SECONDS = 0.5", *cases(FAULTY), LATE, "check.WAIT_SECONDS = 60"]
    printed = on_two_ranks(
        folder, "\n".join([PRELUDE, ALONE, *cases(COVERING), *faulty, ACCELERATE])
    )
    return [json.loads(re.search("results (.*)", text)[1]) for text in printed]


@pytest.mark.parametrize("case", COVERING)
def test_the_ranks_cover_the_split_once(results, case):
    assert sorted(results[0][case] + results[1][case]) == list(range(COUNT))


@pytest.mark.parametrize("cause", FAULTY)
def test_both_ranks_are_told_what_differs(results, cause):
    assert all(re.search(cause, result[cause]) for result in results)


def test_one_rank_evaluates_alone(results):
    assert results[0]["alone"] == [list(range(COUNT)), {"stop_distance": 0, "success_rate": 1}]


def test_a_rank_that_reads_its_shard_alone_is_warned_each_time(results):
    for (warning,) in results[0]["half"]:
        assert re.search(r"only its own 1/2 of the split 'train'.*world_size=1", warning)
    assert [result["together"] for result in results] == [[], []]


def test_a_rank_that_comes_late_still_finds_a_difference(results):
    assert "differ in seed" in results[1]["late"]


def test_a_world_size_that_is_not_the_groups_gets_a_warning(results):
    assert all("the process group has 2 ranks" in result["too many"][0] for result in results)


def test_accelerate_skips_and_gathers_in_order_without_padding_samples(results):
    for result in results:
        assert result["gathered"] == [list(range(8, 16)), list(range(16, COUNT))]
    assert [result["after"] for result in results] == [[18, 11], [18, 10]]
