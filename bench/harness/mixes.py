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


def verify_order(count: int, delivered: Checksums) -> None:
    """Require each sample of two parts once, shuffled."""
    expected = [(source, index) for source in range(2) for index in range(count)]
    if Counter(delivered) != Counter(expected) or list(delivered) == expected:
        raise BenchError("its epoch is not a shuffle of both parts")


def order_alone(context: Context) -> Target:
    entries = []
    for count in small.FEWEST, LARGEST:
        _, pack = small.source_and_pack(context, count, tagged=False)
        command = worker("readers.open_order", pack=pack)
        entries.append(single(f"{2 * count:,} samples", command, partial(verify_order, count)))
    few, many = results = compete(entries, context.few_runs)
    columns = {"peak_mib": "peak, MiB", "added_mib": "beyond the imports", **RATE}
    print_results("An epoch of a mix's order alone", results, columns, few)
    name = f"Memory of a mix's order, with {LARGEST // small.FEWEST} times the samples"
    return Target(name, ratio(many, few, "peak_mib"), "≤", 1.05)


def mixes(context: Context) -> list[Target]:
    return [with_maps(context), order_alone(context)]
