"""The sections on reading beside other loaders."""

from collections.abc import Mapping
from functools import partial

from harness import peers
from harness.context import THREADS, Context
from harness.entries import RATE, python_reader, true_samples
from harness.report import Target, print_results, ratio
from harness.rounds import Entry, Resident, Result, compete
from harness.truth import verify
from harness.worker import worker

SLOW_TURN_SECONDS = 1  # for those that give only some batches a second

Settings = Mapping[str, Mapping[str, object]]

ALL_WORKERS: Settings = {f"{THREADS} workers": {"workers": THREADS}}
ANY_WORKERS: Settings = {"0 workers": {"workers": 0}, **ALL_WORKERS}
DALI_SETTINGS: Settings = {
    "mmap": {"workers": THREADS, "mmap": True},
    "no mmap": {"workers": THREADS, "mmap": False},
}


def peer(context: Context, name: str, loader: str | peers.Peer, settings: Settings) -> Entry:
    """A loader given by name needs nothing installed, and reads the ground truth's own files."""

    def make() -> Resident:
        context.require_peers()
        if isinstance(loader, str):
            read = partial(worker, f"loaders.open_{loader}", data=context.truth)
        else:
            python, data = context.python_for(loader), context.dataset_for(loader)
            read = partial(worker, f"loaders.open_{loader.name}", python, data=data)
        commands = {label: read(**options) for label, options in settings.items()}
        return Resident(commands, true_samples(context), SLOW_TURN_SECONDS)

    return Entry(name, make, optional=True)


def reference_reader(context: Context) -> Entry:
    def make() -> Resident:
        out = context.reference_batches
        columns = ("float64_map", "reference_mask", "reference_words")
        return Resident(
            {"": context.reference_command("reference.open_reader", out)},
            partial(verify, context.workspace_truth, columns, whole=False),
        )

    return Entry("the reference", make, optional=True)


def leads(context: Context, title: str, others: list[Entry], runs: int) -> list[float | None]:
    """Print the table, and return how many times as fast as each of the others navpack is."""
    results: list[Result] = compete([python_reader(context), *others], runs)
    python, *rivals = results
    print_results(f"Reading uint8, beside {title}", results, RATE, python)
    return [ratio(python, rival, "rate") for rival in rivals]


def fast_peers(context: Context) -> list[Target]:
    """They take turns apart, so that each one's files stay in the page cache."""
    (ffcv,) = leads(
        context, "FFCV", [peer(context, "FFCV, raw", peers.FFCV, ALL_WORKERS)], context.runs
    )
    (dali,) = leads(
        context, "DALI", [peer(context, "DALI on the CPU", peers.DALI, DALI_SETTINGS)], context.runs
    )
    return [
        Target("Python against FFCV", ffcv, "≥", 3),
        Target("Python against DALI", dali, "≥", 4),
    ]


def other_peers(context: Context) -> list[Target]:
    others = [
        peer(context, "NumPy indexing", "numpy", {"": {}}),
        peer(context, "DataLoader over memory maps", "dataloader", ANY_WORKERS),
    ]
    leads(context, "memory maps", others, context.few_runs)
    return []


def reference(context: Context) -> list[Target]:
    (lead,) = leads(context, "the reference", [reference_reader(context)], context.runs)
    return [Target("Python against the reference", lead, "≥", 300)]
