"""The place where the check runs its calls: an array library on a device."""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import built_with_cuda


@dataclass
class Device:
    name: str
    library: str
    upload: Callable[[Any], Any]  # Copies a NumPy array.
    download: Callable[[Any], Any]
    wait: Callable[[], object] = lambda: None
    is_gpu: bool = False


def _installed(package: str) -> Any:
    return importlib.import_module(package) if importlib.util.find_spec(package) else None


def numpy_on_cpu() -> Device:
    return Device("the CPU", "numpy", np.copy, np.asarray)


def torch_on_cpu() -> Device | None:
    torch = _installed("torch")
    return torch and Device("the CPU", "torch", torch.tensor, torch.Tensor.numpy)


def gpu() -> Device | None:
    """The current GPU of PyTorch, or else of CuPy."""
    if not built_with_cuda:
        return None
    torch = _installed("torch")
    if torch and torch.cuda.is_available():
        return Device(
            f"{torch.cuda.get_device_name()}, with CUDA {torch.version.cuda}",
            "torch",
            lambda array: torch.tensor(array, device="cuda"),
            lambda tensor: tensor.cpu().numpy(),
            torch.cuda.synchronize,
            is_gpu=True,
        )
    cupy = _installed("cupy")
    if cupy and cupy.cuda.is_available():
        runtime = cupy.cuda.runtime
        card = runtime.getDeviceProperties(runtime.getDevice())["name"].decode()
        name = f"{card}, with driver {runtime.driverGetVersion()}"
        return Device(name, "cupy", cupy.array, cupy.asnumpy, runtime.deviceSynchronize, True)
    return None


def cpu() -> Device:
    return torch_on_cpu() or numpy_on_cpu()
