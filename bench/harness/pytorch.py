"""The section on batches that arrive on a GPU."""

from functools import partial

from harness.context import THREADS, Context
from harness.entries import RATE, single, true_samples
from harness.process import ENVIRONMENT, BenchError, run
from harness.report import Target, print_results, print_skipped, ratio
from harness.rounds import Entry, Resident, compete
from harness.truth import verify
from harness.worker import worker


def gpu(context: Context) -> list[Target]:
    device = context.device
    title, target = f"uint8 samples arriving on {device}", f"Loader on {device} against the bus"
    try:
        run(worker("tensors.require_device", device=device), ENVIRONMENT)
    except BenchError as error:
        print_skipped(title, str(error).splitlines()[0])
        return [Target(target, None, "≥", 0.9)]

    def dataloader() -> Resident:
        context.require_peers()
        read = partial(worker, "tensors.open_pinning_dataloader", truth=truth, device=device)
        return Resident({f"{n} workers": read(workers=n) for n in (0, THREADS)}, check)

    truth, check = context.truth, true_samples(context)
    entries = [
        single(
            "the bus",
            worker("tensors.open_bus", truth=truth, device=device),
            partial(verify, truth, ("map", "mask", "tokens"), whole=False),
        ),
        single(
            "Loader", worker("tensors.open_device_loader", pack=context.pack, device=device), check
        ),
        single(
            "Loader, with pack.maps() on the device",
            worker("tensors.open_resident_maps", pack=context.pack, device=device),
            check,
        ),
        Entry("DataLoader over memory maps, pin_memory", dataloader, optional=True),
    ]
    bus, loader, *_ = results = compete(entries, context.runs)
    columns = {**RATE, "thread_ms": "the trainer thread's CPU time a batch, ms"}
    print_results(title, results, columns, bus)
    return [Target(target, ratio(loader, bus, "rate"), "≥", 0.9)]
