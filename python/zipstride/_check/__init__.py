"""Runs every public call on this machine's GPU, and compares its bits with those of the CPU.

The GPU is the current one of PyTorch, or else of CuPy. Without one, it compares all of the CPU's
threads with one. The exit status is 1 if a call differs or raises.
"""

import argparse
import dataclasses
import json
import platform
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import zipstride as zs

from . import devices
from .cases import cases
from .running import Outcome, run

# One block sorts the first, and the last takes the method for large inputs.
_GPU_SIZES = (1000, 100_000, 1 << 22)
_CPU_SIZES = (1000, 100_000, 1 << 21)


def _sizes(text: str) -> list[int]:
    sizes = [int(size) for size in text.split(",")]
    if min(sizes) < 100:
        raise argparse.ArgumentTypeError("each size must be at least 100")
    return sizes


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m zipstride", description=__doc__)
    parser.add_argument("command", choices=["check"])
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], help="by default, cuda if there is one"
    )
    parser.add_argument("--edges", type=_sizes, metavar="N,...", help="the sizes of the inputs")
    parser.add_argument("--only", default="", metavar="REGEX", help="the calls to check")
    parser.add_argument("--json", action="store_true", help="print one JSON object at the end")
    return parser


def _versions() -> dict[str, str]:
    packages = [name for name in ("zipstride", "numpy", "torch", "cupy") if name in sys.modules]
    found = {name: str(sys.modules[name].__version__) for name in packages}
    return found | {"python": platform.python_version()}


def _line(outcome: Outcome) -> str:
    times = (outcome.seconds, outcome.pytorch_seconds)
    ours, theirs = ("" if time is None else f"{1e3 * time:.3f}" for time in times)
    columns = f"{outcome.call:34}{outcome.edges:>9}  {outcome.verdict:8}{ours:>10}{theirs:>12}"
    return f"{columns}  {outcome.detail}".rstrip()


def _outcomes(
    device: devices.Device, sizes: Sequence[int], only: str
) -> Iterator[tuple[str, Outcome]]:
    """Each outcome, with how far the check has come."""
    for number, edges in enumerate(sizes):
        chosen = [case for case in cases(edges) if re.search(only, case.name)]
        for done, case in enumerate(chosen, number * len(chosen) + 1):
            # SciPy's matrices hold NumPy's arrays.
            is_scipy = case.call == "to_csr" and not device.is_gpu
            outcome = run(case, edges, devices.numpy_on_cpu() if is_scipy else device)
            yield f"{done}/{len(sizes) * len(chosen)}", outcome


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    gpu = None if options.device == "cpu" else devices.gpu()
    no_gpu = (
        "neither PyTorch nor CuPy has a GPU" if zs.built_with_cuda else "this build has no CUDA"
    )
    if options.device == "cuda" and not gpu:
        parser.error(no_gpu)
    if not any(re.search(options.only, case.name) for case in cases(100)):
        parser.error(f"no call matches {options.only!r}")
    device = gpu or devices.cpu()
    sizes = options.edges or (_GPU_SIZES if gpu else _CPU_SIZES)

    log = sys.stderr if options.json else sys.stdout
    reason = "" if gpu or options.device else f", since {no_gpu}"
    print(f"On {device.name}{reason}; compared with one thread of the CPU", file=log)
    print(", ".join(f"{name} {version}" for name, version in _versions().items()), file=log)
    print(f"{'':9}{'Call':34}{'Edges':>9}  {'Verdict':8}{'ms':>10}{'PyTorch ms':>12}", file=log)
    outcomes = []
    for progress, outcome in _outcomes(device, sizes, options.only):
        outcomes.append(outcome)
        print(f"{progress:9}{_line(outcome)}", file=log, flush=True)

    counts = Counter(outcome.verdict for outcome in outcomes)
    passed = counts["differs"] + counts["raises"] == 0
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    print(f"{'Passed' if passed else 'FAILED'} on {device.name}: {summary}", file=log)
    if options.json:
        about = {"device": device.name, "is_gpu": device.is_gpu, "versions": _versions()}
        calls = [dataclasses.asdict(outcome) for outcome in outcomes]
        print(json.dumps(about | {"passed": passed, "calls": calls}, indent=1))
    return 0 if passed else 1
