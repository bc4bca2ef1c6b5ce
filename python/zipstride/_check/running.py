"""Runs one case on a device and on the host, and compares the results."""

import importlib
import importlib.util
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import zipstride as zs

from .cases import Case
from .devices import Device, numpy_on_cpu, torch_on_cpu

_SPARSE_MODULES = {"numpy": "scipy.sparse", "cupy": "cupyx.scipy.sparse"}


@dataclass
class Outcome:
    call: str
    edges: int
    verdict: str  # "same", "differs", "raises" or "skipped"
    detail: str = ""
    seconds: float | None = None
    pytorch_seconds: float | None = None


def _uploaded(device: Device, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_uploaded(device, item) for item in value)
    if isinstance(value, dict):
        return {name: _uploaded(device, item) for name, item in value.items()}
    return device.upload(value) if isinstance(value, np.ndarray) else value


def _downloaded(device: Device, result: Any) -> list[Any]:
    """Every array and number in a result, as NumPy arrays."""
    if isinstance(result, zs.Graph):
        return _downloaded(device, result._arrays)
    if hasattr(result, "indptr"):
        return _downloaded(device, (result.indptr, result.indices, result.data))
    if isinstance(result, tuple | list):
        return [array for item in result for array in _downloaded(device, item)]
    return [np.asarray(result) if isinstance(result, int) else device.download(result)]


def _ready(case: Case, device: Device, threads: int | None) -> Callable[[], Any]:
    """The call, on new copies of its arguments. One that works in place returns those."""
    arguments, options = _uploaded(device, (case.arguments, case.options))
    scope, _, name = case.call.rpartition(".")
    owner: Any = zs
    if scope == "pyg":
        owner = importlib.import_module("zipstride.pyg")
    else:
        options["threads"] = threads
    if scope in ("Graph", "Groups"):
        owner = getattr(zs, scope)
        if case.owner[0]:
            owner = owner(*_uploaded(device, case.owner[0]), **case.owner[1], threads=threads)
    if name == "to_csr":
        row, col, data = arguments
        sparse = importlib.import_module(_SPARSE_MODULES[device.library])
        arguments = (sparse.coo_matrix((data, (row, col)), options.pop("shape")),)

    def call() -> Any:
        result = getattr(owner, name)(*arguments, **options)
        return options.get("out", arguments) if result is None else result

    return call


def _ready_peer(case: Case, device: Device) -> Callable[[], Any]:
    peer: Any = case.peer
    arguments = _uploaded(device, case.owner[0] + case.arguments)
    options = _uploaded(device, case.owner[1] | case.options)
    return lambda: peer(*arguments, **options)


def _best_seconds(device: Device, make_ready: Callable[[], Callable[[], Any]]) -> float:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.3:
        call = make_ready()
        device.wait()
        start = time.perf_counter()
        call()
        device.wait()
        times.append(time.perf_counter() - start)
    return min(times)


def _difference(found: list[Any], expected: list[Any], exact: bool) -> str:
    for number, (ours, hosts) in enumerate(zip(found, expected, strict=True)):
        if (ours.dtype, ours.shape) != (hosts.dtype, hosts.shape):
            return f"result {number} is {ours.dtype}{ours.shape}, not {hosts.dtype}{hosts.shape}"
        bits = f"u{ours.itemsize}"
        same = ours.view(bits) == hosts.view(bits) if exact else np.isclose(ours, hosts, 1e-4, 0)
        if not same.all():
            place = int(same.argmin())
            return f"result {number} has {ours.flat[place]} at {place}, not {hosts.flat[place]}"
    return ""


def _why_not(case: Case, device: Device) -> str:
    if case.call.startswith("pyg.") and device.library != "torch":
        return "it takes PyTorch's tensors"
    has_matrices = device.library in _SPARSE_MODULES and importlib.util.find_spec("scipy")
    return (
        "it takes SciPy's or CuPy's matrices" if case.call == "to_csr" and not has_matrices else ""
    )


def run(case: Case, edges: int, device: Device, timed: bool = True) -> Outcome:
    if reason := _why_not(case, device):
        return Outcome(case.name, edges, "skipped", reason)
    host = (case.call.startswith("pyg.") and torch_on_cpu()) or numpy_on_cpu()
    try:
        expected = _downloaded(host, _ready(case, host, 1)())
        found = _downloaded(device, _ready(case, device, None)())
        # Each device has its own exponential.
        detail = _difference(found, expected, exact=not case.call.endswith("softmax"))
        outcome = Outcome(case.name, edges, "differs" if detail else "same", detail)
        if timed:
            outcome.seconds = _best_seconds(device, lambda: _ready(case, device, None))
    except Exception as error:  # The other calls are still worth checking.
        return Outcome(case.name, edges, "raises", f"{type(error).__name__}: {error}")
    if timed and case.peer and device.library == "torch":
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # PyTorch calls its sparse tensors experimental.
            outcome.pytorch_seconds = _best_seconds(device, lambda: _ready_peer(case, device))
    return outcome
