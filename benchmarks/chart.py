#!/usr/bin/env python3
"""Draws the chart of docs/performance.md from the JSON of bench_sort_cuda and bench_sort_host.

Usage: benchmarks/chart.py CUDA.json HOST.json OUT.svg
"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib import pyplot

CUDA_METHODS = {"nosync": "zipstride", "packed_cub": "packed CUB", "thrust_zip": "Thrust on a zip"}
HOST_METHODS = {
    "one_thread": "zipstride",
    "packed_vqsort": "packed vqsort",
    "std_sort": "std::sort",
}


def results(path: str) -> dict[str, dict[str, Any]]:
    """The single runs and the medians, by name without the suffixes that the library adds."""
    runs = json.loads(Path(path).read_text())["benchmarks"]
    kept = [run for run in runs if run.get("aggregate_name", "median") == "median"]
    return {run["name"].split("/iterations")[0]: run for run in kept}


def draw(axes: Any, title: str, bars: dict[str, float], digits: int) -> None:
    colours = ["#1f6feb" if name == "zipstride" else "#9aa4af" for name in bars]
    axes.bar_label(axes.barh(list(bars), bars.values(), color=colours), fmt=f" %.{digits}f")
    axes.set_title(title, loc="left", fontsize=10)
    axes.invert_yaxis()
    axes.margins(x=0.2)
    axes.set_xticks([])
    axes.spines[["top", "right", "bottom"]].set_visible(False)


def main(cuda_path: str, host_path: str, out: str) -> None:
    cuda, host = results(cuda_path), results(host_path)
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "zipstride"})
    figure, grid = pyplot.subplots(2, 2, figsize=(9, 3.8), layout="constrained")
    figure.suptitle("Sorting 2²⁴ R-MAT edges with int32 ids; less is better", fontweight="bold")
    panels = {
        "bytes": "bytes moved",
        "instructions": "machine instructions",
        "scratch": "scratch bytes",
    }
    for axes, (counter, what) in zip(grid.flat, panels.items(), strict=False):
        bars = {
            label: cuda[f"large/rmat/{2**24}/40/int32/none/{method}"][counter]
            for method, label in CUDA_METHODS.items()
        }
        how = "estimated" if counter == "instructions" else "counted"
        draw(axes, f"CUDA, {how}: {what} per edge", bars, 1)
    times = {
        label: host[f"rmat/{2**24}/none/{method}"]["real_time"] / 1000
        for method, label in HOST_METHODS.items()
    }
    draw(grid[1, 1], "Host, timed: milliseconds on one thread", times, 0)
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
