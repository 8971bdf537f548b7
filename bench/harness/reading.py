"""The sections on reading."""

from functools import partial

from harness import peers
from harness.context import THREADS, Context, worker
from harness.files import evict, warm
from harness.report import MEMORY_MIB, Target, divide, print_results, ratio
from harness.rounds import Contender, Entry, compete
from harness.truth import verify

SECONDS = 1.5  # whole epochs are timed until this has passed
STEP_SECONDS = 0.05
RATE = {"rate": "samples/s"}

# The checksums in the ground truth that each of read_pack's modes must match.
COLUMNS = {
    "uint8": ("map", "mask", "tokens"),
    "float32": ("float32_map", "mask", "tokens"),
    "patches": ("map", "patches", "tokens"),
}


def c_reader(context: Context, name: str, mode: str = "uint8", *, cold: bool = False) -> Entry:
    def make() -> Contender:
        return Contender(
            {"": [context.program("read_pack"), context.pack, mode, 0 if cold else SECONDS]},
            partial(evict if cold else warm, context.pack),
            partial(verify, context.truth, COLUMNS[mode]),
        )

    return Entry(name, make)


def limit(context: Context, name: str, *, floats: bool = False, cold: bool = False) -> Entry:
    def make() -> Contender:
        truth, seconds = context.truth, 0 if cold else SECONDS
        start = [context.program("copy_limit"), truth / "maps.raw", truth / "order.raw"]
        modes = {"plain stores": "plain", "streaming stores": "streaming"}
        return Contender(
            {
                label: [*start, mode, THREADS, seconds]
                for label, mode in (modes if floats else {"": "uint8"}).items()
            },
            partial(evict if cold else warm, truth),
            partial(verify, truth, ("widened_map" if floats else "map", "clear_mask")),
        )

    return Entry(name, make)


def python_reader(context: Context, name: str, loader: str = "navpack", **timing: float) -> Entry:
    def make() -> Contender:
        return Contender(
            {"": worker("read", loader=loader, data=context.pack, **timing)},
            partial(warm, context.pack),
            partial(
                verify, context.truth, COLUMNS["uint8"] if loader == "navpack" else ("map", "mask")
            ),
        )

    return Entry(name, make)


def peer_reader(context: Context, name: str, loader: str | peers.Peer, *workers: int) -> Entry:
    """A loader given by name needs nothing installed, and reads the ground truth's own files."""

    def make() -> Contender:
        context.require_peers()
        if isinstance(loader, str):
            read, data = partial(worker, "read", loader=loader), context.truth
        else:
            read = partial(worker, "read", context.python_for(loader), loader=loader.name)
            data = context.dataset_for(loader)
        labels = {f"{count} workers": count for count in workers} or {"": 0}
        return Contender(
            {label: read(data=data, workers=n, seconds=SECONDS) for label, n in labels.items()},
            check=partial(verify, context.truth, COLUMNS["uint8"]),
        )

    return Entry(name, make, optional=True)


def reference_reader(context: Context, step: float = 0) -> Entry:
    def prepare() -> None:
        warm(context.reference_batches)
        warm(context.workspace / "configs")

    def make() -> Contender:
        columns = ("float64_map", "reference_mask", "reference_words")
        return Contender(
            {"": context.reference_command("read_reference", context.reference_batches, step=step)},
            prepare,
            partial(verify, context.truth, columns, whole=False),
        )

    return Entry("the reference", make, optional=True)


def reading(context: Context) -> list[Target]:
    entries = [
        limit(context, "the copy limit"),
        c_reader(context, "navpack from C"),
        python_reader(context, "navpack from Python", seconds=SECONDS),
        peer_reader(context, "FFCV, raw", peers.FFCV, THREADS),
        peer_reader(context, "LitData", peers.LITDATA, 0, THREADS),
        peer_reader(context, "WebDataset", peers.WEBDATASET, 0, THREADS),
        peer_reader(context, "DataLoader over memory maps", "dataloader", 0, THREADS),
        peer_reader(context, "NumPy indexing", "numpy"),
        reference_reader(context),
    ]
    results = compete(entries, context.runs)
    copy, c, python, *rivals, reference = results
    print_results("Reading uint8, shuffled, warm cache", results, RATE, copy)

    rates = [rate for rival in rivals if (rate := rival.median("rate"))]
    lead = divide(python.median("rate"), max(rates, default=None))
    return [
        Target("Python against the copy limit", ratio(python, copy, "rate"), "≥", 0.85),
        Target("Python against FFCV", ratio(python, rivals[0], "rate"), "≥", 2.5),
        Target(f"Python against the best of {len(rates)} of {len(rivals)} peers", lead, ">", 1),
        Target("Python against the reference", ratio(python, reference, "rate"), "≥", 200),
        Target("Python against C", ratio(python, c, "rate"), "≥", 0.9),
    ]


def floats(context: Context) -> list[Target]:
    entries = [limit(context, "the limit", floats=True), c_reader(context, "navpack", "float32")]
    bound, navpack = results = compete(entries, context.runs)
    print_results("Reading float32, channels first", results, RATE, bound)
    return [Target("float32 against its limit", ratio(navpack, bound, "rate"), "≥", 0.85)]


def augmented(context: Context) -> list[Target]:
    entries = [
        python_reader(context, "plain", seconds=SECONDS),
        python_reader(context, "turned and mirrored", "augmented", seconds=SECONDS),
    ]
    plain, changed = results = compete(entries, context.runs)
    print_results("Reading with augmentation, from Python", results, RATE, plain)
    return [Target("Augmented against plain", ratio(changed, plain, "rate"), "≥", 0.5)]


def fields(context: Context) -> list[Target]:
    entries = [c_reader(context, "path_state"), c_reader(context, "path_patches", "patches")]
    masks, patches = results = compete(entries, context.runs)
    print_results("Reading map, tokens and one label", results, RATE, masks)
    return [Target("path_patches against path_state", ratio(patches, masks, "rate"), ">", 1)]


def first(context: Context) -> list[Target]:
    entries = [
        c_reader(context, "navpack, warm cache"),
        c_reader(context, "navpack, cold cache", cold=True),
        limit(context, "the copy limit, cold cache", cold=True),
    ]
    results = compete(entries, context.runs)
    navpack = results[0]
    columns = {
        "first_rate": "first epoch, samples/s",
        "rate": "later epochs",
        "first_batch_ms": "first batch, ms",
        "peak_mib": "peak, MiB",
        "other_mib": "less batch buffers",
    }
    print_results("A fresh C reader, from opening, checksums included", results, columns, navpack)
    first_epoch = divide(navpack.median("first_rate"), navpack.median("rate"))
    other = navpack.median("other_mib")
    return [
        Target("First epoch against a later one", first_epoch, "≥", 0.7),
        Target("C reader's peak less its batch buffers, MiB", other, "≤", MEMORY_MIB),
    ]


def trainer(context: Context) -> list[Target]:
    entries = [
        python_reader(context, "navpack", step=STEP_SECONDS),
        reference_reader(context, STEP_SECONDS),
    ]
    results = compete(entries, context.runs)
    columns = {"waiting_percent": "time waiting, %", **RATE}
    title = f"A trainer whose step takes {STEP_SECONDS * 1000:g} ms"
    print_results(title, results, columns, results[0])
    return []
