#!/usr/bin/env python3
"""Times the Python package beside PyG, NumPy, SciPy and CuPy, and checks that the results agree.

Usage: benchmarks/python.py [--device cuda] [--edges N,...] [--only REGEX] [time] [memory]

Each side runs by turns, and its best time counts. The table has the peer's time over ours. Peak
memory is what one call adds on the largest input, as a multiple of that input's bytes.
"""

import argparse
import ctypes
import gc
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from python_cases import Case, all_cases, random_edges
from torch_geometric.typing import WITH_PYG_LIB

import zipstride as zs


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, tuple | list):
        return all(agree(a, b) for a, b in zip(ours, theirs, strict=True))
    if isinstance(ours, bool):
        return bool(ours == theirs)
    return bool(ours.shape == theirs.shape and (ours == theirs).all())


def seconds(run: Callable[[], Any], calls: int, device: str) -> float:
    wait: Callable[[], None] = torch.cuda.synchronize if device == "cuda" else lambda: None
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        run()
    wait()
    return (time.perf_counter() - start) / calls


def best_times(case: Case, device: str) -> tuple[float, float]:
    once = seconds(case.theirs, 1, device)
    calls, turns = int(0.003 / once) + 1, 15 if once < 0.03 else 3
    times = [
        [seconds(run, calls, device) for run in (case.ours, case.theirs)] for _ in range(turns)
    ]
    ours, theirs = (min(side) for side in zip(*times, strict=True))
    return ours, theirs


def speed(case: Case, device: str) -> float:
    if not agree(case.ours(), case.theirs()):
        raise SystemExit(f"{case.name}: the results differ")
    ours, theirs = best_times(case, device)
    return theirs / ours


def resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def added_peak(run: Callable[[], Any], device: str) -> int:
    gc.collect()
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        run()
        return torch.cuda.max_memory_allocated() - before
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = resident("VmRSS")
    run()
    return resident("VmHWM") - before


def compare_memory(case: Case, device: str) -> None:
    ours, theirs = (added_peak(run, device) / case.input_bytes for run in (case.ours, case.theirs))
    print(f"{case.name:28} adds {ours:5.2f}x, and {case.peer} {theirs:5.2f}x")


def in_place_csr(edges: int, divisor: int | None) -> None:
    row, col, weight, nodes = random_edges(np, edges)
    size = 3 * row.nbytes
    limit = None if divisor is None else size // divisor
    taken: list[float] = []

    def run() -> None:
        zs.coo_to_csr_(row, col, weight, shape=(nodes, nodes), reduce="sum", scratch_limit=limit)

    peak = added_peak(lambda: taken.append(seconds(run, 1, "cpu")), "cpu")
    name = "coo_to_csr_" + ("" if divisor is None else f" in 1/{divisor}")
    print(f"{name:28} adds {peak / size:5.2f}x, in {1e3 * taken[0]:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--edges", default=f"100,10000,{1 << 20},{1 << 23}")
    parser.add_argument("--only", default="")
    parser.add_argument("parts", nargs="*", default=["time", "memory"])
    options = parser.parse_args()
    sizes, device = [int(size) for size in options.edges.split(",")], options.device

    def cases(edges: int) -> Iterator[Case]:
        return (case for case in all_cases(edges, device) if re.search(options.only, case.name))

    place = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    print(f"On {place}, with {torch.get_num_threads()} threads; PyG has pyg-lib: {WITH_PYG_LIB}")
    if "time" in options.parts:
        print("| Call | Peer |", " | ".join(map(str, sizes)), "|")
        for row in zip(*map(cases, sizes), strict=True):
            speeds = " | ".join(f"{speed(case, device):.2f}" for case in row)
            print(f"| `{row[0].name}` | {row[0].peer} | {speeds} |", flush=True)
    if "memory" in options.parts:
        for case in cases(sizes[-1]):
            if case.input_bytes:
                compare_memory(case, device)
        for divisor in (None, 8) if device == "cpu" else ():
            in_place_csr(sizes[-1], divisor)


if __name__ == "__main__":
    main()
