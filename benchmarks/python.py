#!/usr/bin/env python3
"""Times the Python package beside PyG, NumPy, SciPy and CuPy, and checks that the results agree.

Usage: benchmarks/python.py [--device cuda] [--edges N] [time] [small] [memory]

The graph is uniform, with 16 edges per vertex and a float32 weight. Each side runs by turns, and
its best time counts. Peak memory is what one call adds, as a multiple of its input's bytes.
"""

import argparse
import ctypes
import gc
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch_geometric.utils as pyg

import zipstride as zs
import zipstride.pyg


@dataclass
class Case:
    name: str
    input_bytes: int
    ours: Callable[[], Any]
    theirs: Callable[[], Any]


def pyg_cases(edges: int, device: str) -> Iterator[Case]:
    nodes = max(edges // 16, 16)
    torch.manual_seed(1)
    index = torch.randint(nodes, (2, edges), device=device)
    # Small whole numbers add exactly, and equal edges get equal ones, so any order of ties agrees.
    weight = (index.sum(0) % 7).float()

    def case(name: str, *arguments: Any, **options: Any) -> Case:
        ours, theirs = getattr(zipstride.pyg, name), getattr(pyg, name)
        return Case(
            f"PyG's {name}",
            index.nbytes + weight.nbytes,
            lambda: ours(*arguments, **options),
            lambda: theirs(*arguments, **options),
        )

    for name in ("sort_edge_index", "coalesce", "to_undirected", "is_undirected"):
        yield case(name, index, weight, nodes)
    yield case("remove_self_loops", index, weight)
    subset = torch.randperm(nodes, device=device)[: nodes // 2]
    yield case("subgraph", subset, index, weight, relabel_nodes=True, num_nodes=nodes)
    yield case("index_sort", index[0], stable=True)
    yield case("degree", index[0], nodes)


def array_modules(device: str) -> tuple[Any, Any]:
    if device == "cpu":
        import scipy.sparse

        return np, scipy.sparse
    import cupy
    import cupyx.scipy.sparse

    return cupy, cupyx.scipy.sparse


def random_edges(xp: Any, edges: int) -> tuple[Any, Any, Any, int]:
    nodes, random = max(edges // 16, 16), np.random.default_rng(1)
    row, col = (xp.asarray(random.integers(0, nodes, edges, np.int32)) for _ in range(2))
    return row, col, (row % 7).astype(np.float32), nodes


def array_cases(edges: int, device: str) -> Iterator[Case]:
    xp, sparse = array_modules(device)
    row, col, weight, nodes = random_edges(xp, edges)
    stacked = xp.stack([col, row])
    yield Case(
        f"{xp.__name__}.lexsort",
        stacked.nbytes,
        lambda: zs.argsort((row, col)),
        lambda: xp.lexsort(stacked),
    )
    matrix = sparse.coo_matrix((weight, (row, col)), shape=(nodes, nodes))
    parts = ("indptr", "indices", "data")
    yield Case(
        f"{sparse.__name__}'s tocsr",
        3 * row.nbytes,
        lambda: [getattr(csr, part) for csr in [zs.to_csr(matrix)] for part in parts],
        lambda: [getattr(csr, part) for csr in [matrix.tocsr()] for part in parts],
    )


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


def compare_times(cases: list[Case], turns: int, calls: int, device: str) -> None:
    for case in cases:
        if not agree(case.ours(), case.theirs()):
            raise SystemExit(f"{case.name}: the results differ")
        times = [
            [seconds(run, calls, device) for run in (case.ours, case.theirs)] for _ in range(turns)
        ]
        ours, theirs = (1e3 * min(side) for side in zip(*times, strict=True))
        print(f"{case.name:28} {theirs:9.4g} ms, ours {ours:9.4g} ms: {theirs / ours:5.2f}x")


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


def compare_memory(cases: list[Case], device: str) -> None:
    for case in cases:
        ours, theirs = (added_peak(run, device) for run in (case.ours, case.theirs))
        ratios = theirs / case.input_bytes, ours / case.input_bytes
        print(f"{case.name:28} adds {ratios[0]:5.2f}x, ours {ratios[1]:5.2f}x")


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
    parser.add_argument("--edges", type=int, default=1 << 23)
    parser.add_argument("parts", nargs="*", default=["time", "small", "memory"])
    options = parser.parse_args()
    edges, device = options.edges, options.device

    place = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    print(f"{edges} edges on {place}, with {torch.get_num_threads()} threads")
    if "time" in options.parts:
        compare_times([*pyg_cases(edges, device), *array_cases(edges, device)], 5, 1, device)
    if "small" in options.parts:
        print("100 edges")
        compare_times(list(pyg_cases(100, device)), 21, 200, device)
    if "memory" in options.parts:
        print("Peak memory")
        compare_memory([case for case in pyg_cases(edges, device)][:3], device)
        if device == "cpu":
            compare_memory(list(array_cases(edges, device)), device)
            for divisor in (None, 8):
                in_place_csr(edges, divisor)


if __name__ == "__main__":
    main()
