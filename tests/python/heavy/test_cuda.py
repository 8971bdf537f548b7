"""The Loader on a real GPU."""

import pytest
import torch

from navpack.torch import Loader

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no CUDA GPU")

BUSY_CYCLES = 200_000_000


def assert_same_tensors(on_gpu, on_cpu):
    for found, expected in zip(on_gpu, on_cpu, strict=True):
        for key, value in expected.items():
            if torch.is_tensor(value):
                assert found[key].is_cuda
                torch.testing.assert_close(found[key].cpu(), value, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
def test_the_gpu_gets_the_cpus_values(pack, dtype):
    options = {"shuffle": True, "image_dtype": dtype}
    assert_same_tensors(Loader(pack, device="cuda", **options), Loader(pack, **options))


def test_no_buffer_is_reused_while_its_transfer_waits(pack):
    """The transfers queue behind a long kernel, while the reader runs on through two epochs."""
    options = {"batch_size": 1, "shuffle": True, "image_dtype": "uint8", "prefetch": 1}
    on_gpu, on_cpu = Loader(pack, device="cuda", **options), Loader(pack, **options)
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
