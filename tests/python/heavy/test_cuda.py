"""The Loader, the trainers and the metrics on a real GPU."""

import pickle
import re

import accelerate
import lightning
import pytest
import torch
import torch.distributed as dist
from scores import scores
from torch.utils.data import DataLoader

import navpack
from batches import indices, shuffled
from navpack.lightning import DataModule
from navpack.torch import Dataset, Loader, collate
from support.command import ROOT

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no CUDA GPU")

BUSY_CYCLES = 200_000_000
OPTIONS = {
    **{dtype: {"image_dtype": dtype} for dtype in ("uint8", "float16", "float32", "float64")},
    "augmented": {"augment": ["rotate", "flip"], "channels_first": True, "patch_size": 8},
    "normalized": {"image_mean": 0.5, "image_std": 0.25},
    "cropped": {"crop": navpack.Crop(2, "route", shift=0.2, spin=10), "image_size": 24},
    "static": {"static_shapes": True, "fields": ["input_image", "token_ids", "path"]},
}


def assert_same_tensors(on_gpu, on_cpu):
    for found, expected in zip(on_gpu, on_cpu, strict=True):
        for key, value in expected.items():
            if torch.is_tensor(value):
                assert found[key].is_cuda
                torch.testing.assert_close(found[key].cpu(), value, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_the_gpu_gets_the_cpus_values(pack, options):
    options = {"shuffle": True, **options}
    assert_same_tensors(Loader(pack, device="cuda", **options), Loader(pack, **options))


@pytest.mark.parametrize("allocator", [None, bytearray], ids=["pinned", "the caller's"])
def test_no_buffer_is_reused_while_its_transfer_waits(pack, allocator):
    """The transfers queue behind a long kernel, while the reader runs on through two epochs."""
    options = {"batch_size": 1, "shuffle": True, "image_dtype": "uint8", "prefetch": 1}
    on_gpu = Loader(pack, device="cuda", allocator=allocator, **options)
    on_cpu = Loader(pack, **options)
    for _ in range(2):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(BUSY_CYCLES)
            batches = [*on_gpu, *on_gpu]
        torch.cuda.synchronize()
        assert_same_tensors(batches, [*on_cpu, *on_cpu])


def test_maps_are_not_copied_on_the_trainers_thread(pack, monkeypatch):
    copied, pin = [], torch.Tensor.pin_memory
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda t: copied.append(t.ndim) or pin(t))
    next(iter(Loader(pack, device="cuda")))
    assert 0 < max(copied) <= 2


def test_a_pickled_loader_goes_on_from_its_position(pack):
    on_gpu = Loader(pack, device="cuda", shuffle=True)
    next(iter(on_gpu))
    resumed = Loader(pack, device="cuda", shuffle=True)
    resumed.load_state_dict(on_gpu.state_dict())
    rest = list(Loader(pack, shuffle=True))[1:]
    assert_same_tensors(pickle.loads(pickle.dumps(resumed)), rest)


def test_maps_on_the_gpu_are_those_of_the_batches(pack):
    maps = torch.from_numpy(navpack.Pack(pack).maps("train")).cuda()
    numbered = Loader(pack, device="cuda", shuffle=True, fields=["map_index"])
    whole = Loader(pack, device="cuda", shuffle=True, image_dtype="uint8")
    for numbers, batch in zip(numbered, whole, strict=True):
        assert torch.equal(maps[numbers["map_index"]], batch["input_image"])


def test_a_data_loader_pins_the_batches_of_a_dataset(pack):
    pinning = DataLoader(Dataset(pack), 4, collate_fn=collate, num_workers=2, pin_memory=True)
    for found, expected in zip(pinning, Loader(pack), strict=True):
        assert found["input_image"].is_pinned() and found["id"] == expected["id"]
        assert torch.equal(found["input_image"], expected["input_image"])


def test_tensors_on_the_gpu_can_be_written_and_shown(pack, out):
    batch = next(iter(Loader(pack, device="cuda", image_dtype="uint8", patch_size=8)))
    image, patches = batch["input_image"][0], batch["path_patches"][0].float()
    with navpack.Writer(out, image_size=len(image)) as writer:
        writer.add(image=image, path=batch["start_position"][:2])
    assert torch.equal(next(iter(Loader(out, image_dtype="uint8")))["input_image"][0], image.cpu())
    shown = (navpack.show(pack, prediction=grid).png for grid in (patches, patches.cpu()))
    assert len(set(shown)) == 1


def test_metrics_gather_over_nccl(pack):
    expected = scores(pack)
    dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
    try:
        assert scores(pack, device="cuda") == expected
    finally:
        dist.destroy_process_group()


@pytest.mark.filterwarnings("ignore:::lightning")
@pytest.mark.parametrize("options", [{}, {"device": "cuda"}], ids=["Lightning", "the loader"])
def test_lightning_trains_whoever_moves_the_batches(pack, options):
    seen = []

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(1))

        def training_step(self, batch):
            seen.append(batch)
            return self.weight * batch["input_image"].mean()

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    trainer = lightning.Trainer(accelerator="cuda", devices=1, max_epochs=2, barebones=True)
    trainer.fit(Module(), DataModule(pack, **options))
    on_cpu = Loader(pack, shuffle=True)
    assert_same_tensors(seen, [*on_cpu, *on_cpu])


def test_accelerate_resumes_within_an_epoch(pack, samples):
    accelerator = accelerate.Accelerator()
    try:
        loader = accelerator.prepare(Loader(pack, shuffle=True, device=accelerator.device))
        rest = list(accelerator.skip_first_batches(loader, 2))
    finally:
        accelerate.state.AcceleratorState._reset_state(reset_partial_state=True)
    assert all(batch["input_image"].is_cuda for batch in rest)
    assert indices(rest) == shuffled(len(samples))[2:]


@pytest.mark.parametrize("flags", [[], ["--resident-maps"]], ids=["streamed", "resident"])
def test_the_example_stops_nearer_than_standing_still(out, run_example, flags):
    navpack.build(ROOT / "data_samples", out, image_size=64, path_width=2)
    options = ["--device=cuda", "--batch-size=8", "--epochs=30", "--split=train", *flags]
    printed = run_example("torch/train.py", out, *options)
    model, still = map(float, re.findall(r" on train is ([\d.]+)", printed))
    assert model < still
