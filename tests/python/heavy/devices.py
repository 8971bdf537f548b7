"""Simulated devices. Tensors stay on the CPU, and each refuses what the real device refuses."""

import torch
from torch.overrides import TorchFunctionMode


class FakeCuda(TorchFunctionMode):
    """Records what was pinned, and what would have been sent to a GPU."""

    def __init__(self):
        super().__init__()
        self.pinned, self.sent = [], []

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords = dict(keywords or {})
        device = torch.device(keywords.pop("device", None) or "cpu")
        if function is torch.Tensor.pin_memory:
            self.pinned.append(arguments[0].clone())
            return self.pinned[-1]
        if keywords.pop("pin_memory", False):
            assert device.type == "cpu", "only a tensor of the CPU can be pinned"
            self.pinned.append(function(*arguments, **keywords))
            return self.pinned[-1]
        if function is torch.Tensor.to and isinstance(arguments[1], torch.device):
            self.sent.append(arguments[0])
            return arguments[0]
        return function(*arguments, **keywords)


class FakeMps(FakeCuda):
    def __torch_function__(self, function, types, arguments=(), keywords=None):
        result = super().__torch_function__(function, types, arguments, keywords)
        if function is torch.Tensor.to:
            assert result.dtype != torch.float64, "MPS has no float64"
        return result
