"""Moving a batch's arrays to a PyTorch device."""

from typing import Any

import torch

from navpack._batch import allocation_of

FLOATS = {"float16": torch.float16, "float32": torch.float32, "float64": torch.float64}


def pinned(size: int) -> torch.Tensor:
    """Allocates page-locked memory. The device is given, since the default may be a GPU."""
    return torch.empty(size, dtype=torch.uint8, device="cpu", pin_memory=True)


def can_hold(device: torch.device, dtype: torch.dtype | None) -> bool:
    """MPS has no float64. Such tensors stay on the CPU, since float32 would move positions."""
    return not (device.type == "mps" and dtype == torch.float64)


def move(array: Any, device: torch.device, is_pinned: bool) -> torch.Tensor:
    """Copies an array to the device. Set `is_pinned` if the function `pinned` allocated it."""
    tensor = torch.from_numpy(array)
    if device.type != "cuda":
        return tensor.to(device) if can_hold(device, tensor.dtype) else tensor
    allocation = allocation_of(array)
    if allocation is None:  # a small tensor, in the reader's own memory
        return tensor.pin_memory().to(device, non_blocking=True)
    if not is_pinned:  # the caller's allocator may reuse its memory at once, so wait for the copy
        return tensor.to(device)
    # Pinned memory must not be reused until the transfer has ended. PyTorch sees to that only if
    # the source is a view of the tensor that it allocated, and not a tensor made from the array.
    view: torch.Tensor = allocation[: array.nbytes].view(tensor.dtype).view(tensor.shape)
    return view.to(device, non_blocking=True)


def to_floats(maps: torch.Tensor, device: torch.device, dtype: torch.dtype) -> torch.Tensor:
    """Bytes as floats from 0 to 1, with exactly the values that the C reader would give."""
    # CUDA would turn a division by a plain number into a multiplication, which rounds differently.
    return (maps / torch.full((1,), 255.0, dtype=torch.float32, device=device)).to(dtype)
