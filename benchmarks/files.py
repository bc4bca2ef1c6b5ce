#!/usr/bin/env python3
"""Times the tool from file to file beside sort(1) and DuckDB, and the reader beside SciPy.

Usage: benchmarks/files.py BIN_DIR SCRATCH_DIR [sort] [read] [growth] [spill]

The files hold uniform edges, 16 per vertex. They stay in SCRATCH_DIR, and take 3 GB, or
16 GB with spill, which needs the package duckdb.
"""

import filecmp
import os
import subprocess
import sys
import time
from pathlib import Path

EDGES = 1 << 24
TABLE_EDGES = 37_000_000  # An eighth of their table is just over the least --max-memory.
REPEATS = 3


def make_matrix(path: Path, edges: int, field: str) -> Path:
    import numpy as np
    import scipy

    if not path.exists():
        random = np.random.default_rng(1)
        ids = random.integers(0, edges // 16, (2, edges), dtype=np.int32)
        values = random.random(edges) if field == "real" else np.ones(edges, np.int8)
        scipy.io.mmwrite(path, scipy.sparse.coo_array((values, ids)), field=field)
    return path


def make_edge_list(path: Path, edges: int) -> Path:
    if not path.exists():
        matrix = make_matrix(path.with_suffix(".mtx"), edges, "pattern")
        with path.open("w") as lines:
            subprocess.run(["tail", "-n", "+4", matrix], stdout=lines, check=True)
        matrix.unlink()
    return path


def measure(command: list[str | Path], output: Path) -> tuple[float, int]:
    """The seconds that a command takes to write a new file, and its peak resident bytes.

    That peak is never below this process's own, so NumPy is imported only where it is used."""
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    process = subprocess.Popen(
        [*command, "-o", output], env=os.environ | {"LC_ALL": "C"}, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def time_tool(programs: Path, source: Path, output: Path) -> tuple[float, int]:
    command: list[str | Path] = [programs / "zipstride", "sort", source, "--backend", "host"]
    return min(measure(command, output) for _ in range(REPEATS))


def beside_sort(programs: Path, scratch: Path) -> None:
    source = make_edge_list(scratch / "edges.txt", EDGES)
    ours, _ = time_tool(programs, source, scratch / "ours.txt")
    peer, _ = measure(["sort", "-k1,1n", "-k2,2n", source], scratch / "peer.txt")
    if not filecmp.cmp(scratch / "ours.txt", scratch / "peer.txt", shallow=False):
        sys.exit("the two outputs differ")
    print(f"file to file: zipstride {ours:.2f} s, sort {peer:.2f} s, {peer / ours:.1f}x")


def time_scipy(path: Path) -> float:
    import scipy.io

    start = time.perf_counter()
    scipy.io.mmread(path)
    return time.perf_counter() - start


def beside_scipy(programs: Path, scratch: Path) -> None:
    import scipy

    for field in ("pattern", "real"):
        path = make_matrix(scratch / f"{field}.mtx", EDGES, field)
        command = [programs / "bench_read_file", path]
        ours = min(float(subprocess.check_output(command)) for _ in range(REPEATS))
        peer = min(time_scipy(path) for _ in range(REPEATS))
        print(
            f"read {field}: zipstride {ours:.2f} s, "
            f"SciPy {scipy.__version__} {peer:.2f} s, {peer / ours:.1f}x"
        )


def growth(programs: Path, scratch: Path) -> None:
    for edges in (EDGES // 2, 5 * EDGES):
        source = make_edge_list(scratch / f"edges-{edges}.txt", edges)
        seconds, peak = time_tool(programs, source, scratch / "ours.txt")
        megabytes = source.stat().st_size / 1e6
        print(f"{edges} edges, {megabytes:.0f} MB: {seconds:.2f} s, peak {peak / 1e6:.0f} MB")


DUCKDB = """
import sys, duckdb
source, limit, _, output = sys.argv[1:]
duckdb.sql("SET enable_progress_bar = false")
duckdb.sql(f"SET memory_limit = '{limit}'; SET temp_directory = '{output}.tmp'")
duckdb.sql(f"COPY (FROM '{source}' ORDER BY source, target) TO '{output}' (FORMAT csv)")
"""


def make_table(path: Path, edges: int) -> Path:
    if not path.exists():
        ids = ", ".join(
            f"hash(i, '{name}') % {EDGES // 8} AS {name}" for name in ("source", "target")
        )
        rows = f"SELECT {ids} FROM range({edges}) AS t(i)"
        query = f"SET enable_progress_bar = false; COPY ({rows}) TO '{path}'"
        subprocess.run([sys.executable, "-c", f"import duckdb; duckdb.sql({query!r})"], check=True)
    return path


def spill(programs: Path, scratch: Path) -> None:
    """From CSV to CSV under a limit of 1/8 of the file's size, and then on ten times the edges."""
    source = make_table(scratch / "table.csv", TABLE_EDGES)
    limit = source.stat().st_size // 8
    ours, peer = scratch / "ours.csv", scratch / "peer.csv"

    def limited(path: Path) -> list[str | Path]:
        options: list[str | Path] = [
            "--backend",
            "host",
            "--max-memory",
            str(limit),
            "--temp-dir",
            scratch,
        ]
        return [programs / "zipstride", "sort", path, *options]

    def report(what: str, result: tuple[float, int], base: float) -> None:
        seconds, peak = result
        print(f"{what}: {seconds:.2f} s ({seconds / base:.2f}x), peak {peak / 1e6:.0f} MB")

    def best(command: list[str | Path], output: Path) -> tuple[float, int]:
        return min(measure(command, output) for _ in range(REPEATS))

    whole, parts = time_tool(programs, source, ours), best(limited(source), ours)
    report(f"{source.stat().st_size / 1e6:.0f} MB in memory", whole, whole[0])
    report(f"within {limit / 1e6:.0f} MB", parts, whole[0])
    # DuckDB's limit leaves out some of its memory, and it may need a higher one to finish.
    for size in (limit, 2 * limit, 4 * limit, 8 * limit):
        command: list[str | Path] = [sys.executable, "-c", DUCKDB, source, f"{size}B"]
        trial = subprocess.run([*command, "-o", peer], stderr=subprocess.DEVNULL, check=False)
        if trial.returncode == 0:
            report(f"DuckDB within {size / 1e6:.0f} MB", best(command, peer), parts[0])
            if not filecmp.cmp(ours, peer, shallow=False):
                sys.exit("the two outputs differ")
            break
        print(f"DuckDB fails within {size / 1e6:.0f} MB")
    large = make_table(scratch / "large.csv", 10 * TABLE_EDGES)
    report("ten times the edges", best(limited(large), ours), parts[0])


if __name__ == "__main__":
    PARTS = {"sort": beside_sort, "read": beside_scipy, "growth": growth, "spill": spill}
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(PARTS):
        sys.exit(__doc__)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for part in sys.argv[3:] or PARTS:
        PARTS[part](Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
