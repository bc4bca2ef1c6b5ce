#!/usr/bin/env python3
"""Times aggregation, grouped sums, unique and sampling beside their peers, on equal threads.

Usage: benchmarks/learning.py [THREADS [REGEX]]

The samplers' peers need pyg-lib. Each side runs by turns, and its best time counts.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse
import torch
import torch_geometric
from python_cases import Case
from torch import Tensor

import zipstride as zs
import zipstride.pyg
from python import added_peak, best_times


def random_graph(kind: str, edges: int, bits: int) -> Tensor:
    """R-MAT has Graph 500's parameters, and shuffled ids."""
    if kind == "uniform":
        return torch.randint(1 << bits, (2, edges))
    ids = torch.zeros(2, edges, dtype=torch.int64)
    for _ in range(bits):
        corner = torch.bucketize(torch.rand(edges), torch.tensor([0.57, 0.76, 0.95]))
        ids = 2 * ids + torch.stack([corner // 2, corner % 2])
    return torch.randperm(1 << bits)[ids]


def aggregation(kind: str) -> Iterator[Case]:
    vertices = 1 << 16
    row, col = random_graph(kind, 1 << 20, 16)
    x, weights = torch.randn(vertices, 64, requires_grad=True), torch.rand(len(row))
    graph, grad = zs.Graph(row, col, shape=(vertices, vertices)), torch.randn(vertices, 64)

    def step(name: str, w: Tensor) -> Case:
        inputs = [x, w] if w.requires_grad else [x]

        def gathered() -> Any:
            return torch_geometric.utils.scatter(
                x.index_select(0, col) * w[:, None], row, 0, vertices
            )

        return Case(
            f"{kind}: aggregate and its gradient in {name}",
            "PyG",
            lambda: torch.autograd.grad(graph.aggregate(x, weights=w), inputs, grad),
            lambda: torch.autograd.grad(gathered(), inputs, grad),
            1 << 20,
        )

    yield step("x", weights)
    yield step("x and weights", weights.clone().requires_grad_())
    indptr, indices, values = zs.coo_to_csr(row.int(), col.int(), weights, shape=graph.shape)
    by_rows, plain = zs.Graph.from_csr(indptr, indices, shape=graph.shape), x.detach()
    tensor = torch.sparse_csr_tensor(indptr, indices, values, graph.shape)
    matrix = scipy.sparse.csr_array((values.numpy(), indices.numpy(), indptr.numpy()), graph.shape)
    for peer, theirs in [
        ("torch.sparse.mm", lambda: torch.sparse.mm(tensor, plain)),
        ("SciPy", lambda: matrix @ plain.numpy()),
    ]:
        yield Case(
            f"{kind}: aggregate", peer, lambda: by_rows.aggregate(plain, weights=values), theirs
        )


def meshes() -> Iterator[Case]:
    """The 16 entries of each square of a 500 x 500 mesh, and the slots that they add up in."""
    corner = (np.arange(500)[:, None] * 501 + np.arange(500)).ravel()
    nodes = corner[:, None] + np.array([0, 1, 501, 502])
    slots = zs.unique(
        (np.repeat(nodes, 4, 1).ravel(), np.tile(nodes, 4).ravel()), return_inverse=True
    )[1]
    groups, values = zs.Groups(slots), np.random.default_rng(1).random(len(slots))
    yield Case(
        "Groups.reduce",
        "np.bincount",
        lambda: groups.reduce(values),
        lambda: np.bincount(slots, values),
    )
    table = np.random.default_rng(1).integers(-50, 50, (1 << 20, 3))
    for peer, theirs in [
        ("np.unique", lambda: np.unique(table, axis=0, return_inverse=True)),
        ("torch.unique", lambda: torch.unique(torch.from_numpy(table), dim=0, return_inverse=True)),
    ]:
        yield Case("unique", peer, lambda: zs.unique(tuple(table.T), return_inverse=True), theirs)


def sampling(kind: str) -> Iterator[Case]:
    from pyg_lib.sampler import neighbor_sample

    vertices, fanouts = 1 << 19, [15, 10, 5]
    index = random_graph(kind, 1 << 23, 19)
    graph = zs.Graph(index[1], index[0], shape=(vertices, vertices))
    indptr, indices = zs.coo_to_csr(index[1], index[0], shape=graph.shape)
    seeds = torch.randperm(vertices)[:1024]
    yield Case(
        f"{kind}: sample",
        "pyg-lib",
        lambda: graph.sample(seeds, fanouts, seed=1),
        lambda: neighbor_sample(indptr, indices, seeds, fanouts),
    )
    yield Case(
        f"{kind}: subgraph",
        "PyG",
        lambda: graph.subgraph(seeds[:256]),
        lambda: torch_geometric.utils.subgraph(seeds[:256], index, None, True, vertices),
    )
    data = torch_geometric.data.Data(torch.randn(vertices, 64), index)
    ours, theirs = (
        loader(data, fanouts, torch.randperm(vertices)[: 1 << 14], batch_size=1024)
        for loader in (zipstride.pyg.NeighborLoader, torch_geometric.loader.NeighborLoader)
    )
    yield Case(
        f"{kind}: epoch", "PyG", lambda: sum(1 for _ in ours), lambda: sum(1 for _ in theirs)
    )


def main(threads: str = "1", only: str = "") -> None:
    torch.set_num_threads(int(threads))
    torch.manual_seed(1)
    kinds = ["uniform", "R-MAT"]
    families = {"aggregate": map(aggregation, kinds), "Groups.reduce, unique": iter([meshes()])}
    if torch_geometric.typing.WITH_PYG_LIB:
        families["sample, subgraph, epoch"] = map(sampling, kinds)
    for names, lists in families.items():
        for case in (case for cases in lists for case in cases) if re.search(only, names) else ():
            if not re.search(only, case.name):
                continue
            ours, theirs = best_times(case, "cpu")
            cells = [case.name, case.peer, f"{theirs / ours:.2f}", f"{1e3 * ours:.3g} ms"]
            if case.input_bytes:
                share = added_peak(case.ours, "cpu") / added_peak(case.theirs, "cpu")
                cells.append(f"{share:.2f} of the memory")
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
