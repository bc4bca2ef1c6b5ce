"""Each public Python call, beside the way that PyG, NumPy, SciPy or CuPy does the same.

The graph is uniform, with 16 edges per vertex and a float32 weight.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch_geometric.utils as pyg

import zipstride as zs
import zipstride.pyg


@dataclass
class Case:
    name: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    input_bytes: int = 0  # If given, peak memory is compared too.


def pyg_cases(edges: int, device: str) -> Iterator[Case]:
    nodes = max(edges // 16, 16)
    torch.manual_seed(1)
    index = torch.randint(nodes, (2, edges), device=device)
    # Small whole numbers add exactly, and equal edges get equal ones, so any order of ties agrees.
    weight = (index.sum(0) % 7).float()

    def case(name: str, *arguments: Any, size: int = 0, **options: Any) -> Case:
        theirs = getattr(pyg, name)
        zipstride.pyg.install()
        ours = getattr(pyg, name)
        zipstride.pyg.uninstall()
        return Case(
            f"pyg.{name}",
            "PyG",
            lambda: ours(*arguments, **options),
            lambda: theirs(*arguments, **options),
            size,
        )

    for name in ("sort_edge_index", "coalesce", "to_undirected"):
        yield case(name, index, weight, nodes, size=index.nbytes + weight.nbytes)
    yield case("is_undirected", index, weight, nodes)
    yield case("remove_self_loops", index, weight)
    yield case("add_self_loops", index, weight, num_nodes=nodes)
    subset = torch.randperm(nodes, device=device)[: nodes // 2]
    yield case("subgraph", subset, index, weight, relabel_nodes=True, num_nodes=nodes)
    yield case("index_sort", index[0], nodes, stable=True)
    yield case("degree", index[0], nodes)


def array_modules(device: str) -> tuple[Any, Any]:
    if device == "cpu":
        import scipy.sparse

        return np, scipy.sparse
    import cupy
    import cupyx.scipy.sparse

    return cupy, cupyx.scipy.sparse


def random_edges(xp: Any, edges: int, seed: int = 1) -> tuple[Any, Any, Any, int]:
    nodes, random = max(edges // 16, 16), np.random.default_rng(seed)
    row, col = (xp.asarray(random.integers(0, nodes, edges, np.int32)) for _ in range(2))
    return row, col, (1 + row % 7).astype(np.float32), nodes


def as_csr(matrix: Any) -> tuple[Any, ...]:
    return matrix.indptr, matrix.indices, matrix.data


def as_coo(matrix: Any) -> tuple[Any, ...]:
    entries = matrix.tocoo()
    return entries.row, entries.col, entries.data


def array_cases(edges: int, device: str) -> Iterator[Case]:
    xp = array_modules(device)[0]
    row, col, weight, nodes = random_edges(xp, edges)
    stacked, loops, ordered = xp.stack([col, row]), row == col, xp.sort(row)

    def reordered(order: Any) -> tuple[Any, ...]:
        return row[order], col[order], weight[order]

    def renumbered() -> tuple[Any, ...]:
        original, ids = xp.unique(xp.concatenate([row, col]), return_inverse=True)
        return ids[:edges], ids[edges:], original

    yield Case("sort", "sort", lambda: zs.sort(row), lambda: xp.sort(row))
    yield Case(
        "argsort",
        "lexsort",
        lambda: zs.argsort((row, col)),
        lambda: xp.lexsort(stacked),
        stacked.nbytes,
    )
    yield Case(
        "is_sorted",
        "comparison",
        lambda: zs.is_sorted(ordered),
        lambda: bool((ordered[1:] >= ordered[:-1]).all()),
    )
    yield Case(
        "sort_coo",
        "argsort of packed keys",
        lambda: zs.sort_coo(row, col, weight),
        lambda: reordered(xp.argsort(row.astype(np.int64) * nodes + col)),
    )
    yield Case(
        "remove_self_loops",
        "mask",
        lambda: zs.remove_self_loops(row, col, weight),
        lambda: reordered(row != col),
    )
    yield Case(
        "remove_edges",
        "mask",
        lambda: zs.remove_edges(row, col, weight, mask=loops),
        lambda: reordered(~loops),
    )
    yield Case(
        "degrees",
        "bincount",
        lambda: zs.degrees(row, size=nodes),
        lambda: xp.bincount(row, minlength=nodes),
    )
    yield Case("renumber", "unique", lambda: zs.renumber(row, col), renumbered)
    yield Case(
        "scatter",
        "bincount",
        lambda: zs.scatter(weight, col, size=nodes),
        lambda: xp.bincount(col, weight, nodes),
    )
    yield Case(
        "offsets_from_sorted",
        "searchsorted",
        lambda: zs.offsets_from_sorted(ordered, size=nodes),
        lambda: xp.searchsorted(ordered, xp.arange(nodes + 1, dtype=np.int32)),
    )
    starts = xp.arange(0, edges + 1, 4)
    yield Case(
        "segmented_reduce",
        "reduceat",
        lambda: zs.segmented_reduce(weight, starts),
        lambda: xp.add.reduceat(weight, starts[:-1]),
    )


def sparse_cases(edges: int, device: str) -> Iterator[Case]:
    xp, sparse = array_modules(device)
    row, col, weight, nodes = random_edges(xp, edges)
    shape = (nodes, nodes)
    matrix = sparse.coo_matrix((weight, (row, col)), shape=shape)
    a, b = matrix.tocsr(), matrix.T.tocsr()
    parts, first, second = as_csr(a), as_coo(a), as_coo(b)
    u, v = random_edges(xp, edges, seed=2)[:2]
    half = xp.arange(0, nodes, 2)

    yield Case(
        "to_csr",
        "tocsr",
        lambda: as_csr(zs.to_csr(matrix)),
        lambda: as_csr(matrix.tocsr()),
        3 * row.nbytes,
    )
    yield Case(
        "coalesce",
        "tocsr, tocoo",
        lambda: zs.coalesce(row, col, weight, shape=shape),
        lambda: as_coo(matrix.tocsr()),
    )
    yield Case(
        "symmetrize",
        "A + A.T",
        lambda: zs.symmetrize(*first, self_loops="mirror", shape=shape),
        lambda: as_coo(a + a.T),
    )
    yield Case("csr_to_coo", "tocoo", lambda: zs.csr_to_coo(*parts, shape=shape), lambda: as_coo(a))
    yield Case(
        "transpose_csr",
        "tocsc",
        lambda: zs.transpose_csr(*parts, shape=shape),
        lambda: as_csr(a.tocsc()),
    )
    yield Case(
        "merge", "A + B", lambda: zs.merge(first, second, shape=shape), lambda: as_coo(a + b)
    )
    yield Case(
        "find_edges",
        "A[u, v]",
        lambda: zs.find_edges(first[0], first[1], u, v, shape=shape) >= 0,
        lambda: xp.asarray(a[u, v]).ravel() != 0,
    )
    yield Case(
        "subgraph",
        "A[s][:, s]",
        lambda: zs.subgraph(*first, vertices=half, relabel=True, shape=shape),
        lambda: as_coo(a[half][:, half]),
    )


def all_cases(edges: int, device: str) -> Iterator[Case]:
    for cases in (pyg_cases, array_cases, sparse_cases):
        yield from cases(edges, device)
