"""The section on mixes: their rate beside one pack's, and the memory of their order."""

from collections import Counter
from functools import partial

from harness import small
from harness.context import Context
from harness.entries import RATE, python_reader, single, true_samples
from harness.process import BenchError
from harness.report import Target, print_results, ratio
from harness.rounds import compete
from harness.session import Checksums
from harness.worker import worker

LARGEST = max(small.LEAST_RATIOS)


def with_maps(context: Context) -> Target:
    mix = worker("readers.open_mix", first=context.pack, second=context.png_pack)
    entries = [python_reader(context, "one pack"), single("a mix", mix, true_samples(context))]
    one, two = results = compete(entries, context.runs)
    print_results("Reading a mix of two packs, with weights", results, RATE, one)
    return Target("A mix against one pack", ratio(two, one, "rate"), "≥", 0.9)


def verify_order(shuffle: bool, delivered: Checksums) -> None:
    """Require each sample of two parts once."""
    expected = [(source, index) for source in range(2) for index in range(LARGEST)]
    if Counter(delivered) != Counter(expected) or (list(delivered) != expected) != shuffle:
        raise BenchError("its epoch is not both parts in the order asked for")


def order_alone(context: Context) -> Target:
    """Reading the parts in turn needs no order, and keeps the same indexes of batch files."""
    _, pack = small.source_and_pack(context, LARGEST, tagged=False)
    entries = [
        single(name, worker("readers.open_order", pack=pack, shuffle=on), partial(verify_order, on))
        for name, on in [("the parts in turn", False), ("shuffled, with weights", True)]
    ]
    plain, mixed = results = compete(entries, context.few_runs)
    columns = {"added_mib": "MiB beyond the imports", **RATE}
    print_results(f"An epoch of a mix's order alone, of {2 * LARGEST:,}", results, columns, plain)
    # A table of the order, at even one byte a sample, would miss this.
    return Target(
        "Memory of a mix with an order, and without", ratio(mixed, plain, "added_mib"), "≤", 1.05
    )


def mixes(context: Context) -> list[Target]:
    return [with_maps(context), order_alone(context)]
