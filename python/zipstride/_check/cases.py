"""Arguments for every public call, made with NumPy alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import peers


@dataclass
class Case:
    call: str  # A name in the package, such as "coalesce", "Graph.find" or "pyg.degree".
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    peer: Callable[..., Any] | None = None
    variant: str = ""
    # For a method, the arguments and options of the constructor.
    owner: tuple[tuple[Any, ...], dict[str, Any]] = field(default_factory=lambda: ((), {}))

    @property
    def name(self) -> str:
        return f"{self.call}, {self.variant}" if self.variant else self.call


def _case(call: str, *arguments: Any, peer: Any = None, variant: str = "", **options: Any) -> Case:
    return Case(call, arguments, options, peer, variant)


class _Inputs:
    """A graph with hubs, duplicates, self-loops and empty rows, in each form that calls take."""

    def __init__(self, size: int) -> None:
        random = np.random.default_rng(size)
        self.size, self.vertices = size, max(size // 16, 8)
        self.shape = (self.vertices, self.vertices)
        self.row, self.col = (self.vertices * random.random((2, size)) ** 4).astype(np.int32)
        self.weight = random.standard_normal(size, np.float32)
        self.edges = (self.row, self.col, self.weight)
        self.wide = random.integers(0, 2**62, size)
        self.features = random.standard_normal((self.vertices, 16), np.float32)
        self.seeds = random.permutation(self.vertices)[: min(self.vertices // 2, 1024)]

        _, first = np.unique(self.row.astype(np.int64) << 32 | self.col, return_index=True)
        self.distinct = tuple(column[first] for column in self.edges)
        self.indptr = np.searchsorted(self.distinct[0], np.arange(self.vertices + 1))
        self.csr = (self.indptr, *self.distinct[1:])


def _sorts(given: _Inputs) -> Iterator[Case]:
    row, col, weight = given.edges
    table = weight[: given.size // 100 * 100].reshape(-1, 100)
    for call in ("sort", "sort_"):
        yield _case(call, weight, row, peer=peers.sort)
    yield _case("sort", given.wide, peer=peers.sort, variant="int64")
    yield _case("sort", (row, given.wide), weight, descending=True, variant="two keys")
    yield _case("sort", table, peer=peers.sort, variant="along an axis")
    yield _case("argsort", weight, peer=peers.sort)
    yield _case("argsort", table, axis=0, variant="along an axis")
    yield _case("is_sorted", given.distinct[:2])
    for call in ("segmented_sort", "segmented_sort_"):
        yield _case(call, given.csr[2], given.csr[1], offsets=given.indptr)
    for call in ("sort_coo", "sort_coo_"):
        yield _case(call, *given.edges, shape=given.shape, peer=peers.sort_coo)
    yield _case("sort_coo", row, col, peer=peers.sort_coo, variant="no payload")
    rows = np.stack([weight] * 5, axis=1)
    yield _case("sort_coo", row.astype(np.int64), col, rows, given.wide, variant="wide payloads")


def _graphs(given: _Inputs) -> Iterator[Case]:
    edges, shape, row = given.edges, given.shape, given.row
    for call in ("coalesce", "coalesce_"):
        yield _case(call, *edges, shape=shape, peer=peers.coalesce)
    yield _case("coalesce", *edges, return_inverse=True, return_counts=True, variant="inverse")
    for call in ("coo_to_csr", "coo_to_csr_"):
        yield _case(call, *edges, shape=shape, reduce="sum", peer=peers.coo_to_csr)
    yield _case("coo_to_csr", *edges, variant="with duplicates")
    eighth = max(12 * given.size // 8, 2**21)
    yield _case("coo_to_csr_", *edges, reduce="sum", scratch_limit=eighth, variant="little memory")
    yield _case("to_csr", *edges, shape=shape)
    yield _case("symmetrize", *edges, shape=shape, peer=peers.symmetrize)
    yield _case("remove_self_loops", *edges, peer=peers.remove_self_loops)
    yield _case("remove_edges", *edges, mask=given.weight > 0, peer=peers.remove_edges)
    yield _case("is_coalesced", *given.distinct[:2])
    yield _case("degrees", row, size=given.vertices, peer=peers.degrees)
    yield _case("renumber", given.wide[row], given.wide[given.col], peer=peers.renumber)
    yield _case("csr_to_coo", *given.csr)
    yield _case("transpose_csr", *given.csr, shape=shape)
    yield _case("offsets_from_sorted", given.distinct[0])


def _edge_sets(given: _Inputs) -> Iterator[Case]:
    graph, csr = given.distinct, given.csr
    halves, thirds = (tuple(column[::step] for column in graph) for step in (2, 3))
    queries = given.col[::8], given.row[::8]
    yield _case("find_edges", *graph[:2], *queries, shape=given.shape, peer=peers.find_edges)
    yield _case("merge", halves, thirds)
    yield _case("difference", halves, thirds)
    yield _case("subgraph", *given.edges, vertices=given.seeds, relabel=True, shape=given.shape)
    yield _case("top_k", *csr, scores=csr[2], k=5)
    yield _case("sample_neighbors", *csr, rows=given.seeds, fanout=10, seed=1)


def _reductions(given: _Inputs) -> Iterator[Case]:
    row, weight, size = given.row, given.weight, given.vertices
    rows = np.stack([weight] * 4, axis=1)
    yield _case("scatter", weight, row, size=size, peer=peers.scatter)
    yield _case("scatter", rows, row, size=size, peer=peers.scatter, variant="rows")
    yield _case("scatter_", given.wide, row, out=np.zeros(size, np.int64), reduce="max")
    yield _case("segmented_reduce", given.csr[2], given.indptr, peer=peers.segmented_reduce)
    yield _case("segmented_reduce", given.csr[2], given.indptr, reduce="argmax", variant="argmax")
    yield _case("reduce_by_key", given.distinct[0], given.distinct[2])
    yield _case("unique", row, return_inverse=True, return_counts=True, peer=peers.unique)


def _methods(given: _Inputs) -> Iterator[Case]:
    x, weight, seeds = given.features, given.weight, given.seeds
    for case in (
        _case("Groups.reduce", weight, peer=peers.reduce_groups),
        _case("Groups.softmax", weight),
    ):
        case.owner = (given.row,), {"size": given.vertices}
        yield case
    for case in (
        _case("Graph.aggregate", x, weights=weight, peer=peers.aggregate),
        _case("Graph.aggregate", x.astype(np.float16), reduce="max", variant="float16 max"),
        _case("Graph.find", given.col[::8], given.row[::8]),
        _case("Graph.sample", seeds, [15, 10, 5], seed=1),
        _case("Graph.sample", seeds[:8], [4, -1], seed=1, replace=True, variant="whole rows"),
        _case("Graph.subgraph", seeds),
    ):
        case.owner = (given.row, given.col), {"shape": given.shape}
        yield case
    yield _case("Graph.from_csr", *given.csr[:2])


def _for_pyg(given: _Inputs) -> Iterator[Case]:
    index, weight = np.stack([given.row, given.col]).astype(np.int64), given.weight
    for call in ("sort_edge_index", "coalesce", "to_undirected", "is_undirected"):
        yield _case(f"pyg.{call}", index, weight, num_nodes=given.vertices)
    for call in ("remove_self_loops", "add_self_loops"):
        yield _case(f"pyg.{call}", index, weight)
    yield _case("pyg.subgraph", given.seeds, index, weight, True, given.vertices)
    yield _case("pyg.index_sort", index[0], given.vertices)
    yield _case("pyg.degree", index[0], given.vertices)
    yield _case("pyg.scatter", weight, index[0])
    yield _case("pyg.softmax", weight, index[0])
    yield _case("pyg.segment", given.csr[2], given.indptr)


def cases(edges: int) -> list[Case]:
    """The same calls in the same order, whatever the number of edges."""
    given = _Inputs(edges)
    families = (_sorts, _graphs, _edge_sets, _reductions, _methods, _for_pyg)
    return [case for family in families for case in family(given)]
