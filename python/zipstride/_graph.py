"""A graph that is sorted once, and then aggregated over, searched and sampled."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from . import _core
from ._call import Call
from ._core import Argument
from ._csr import csr_extents
from ._options import Array, Shape, choice, integer
from ._prepared import Prepared, call_on, compress

_REDUCERS = dict.fromkeys(["sum", "mean", "min", "max"])


class Batch(NamedTuple):
    """A part of a graph, with its vertices numbered from 0.

    Attributes:
        vertices: The seeds, and then the other vertices by their first appearance in `col`.
        row: For each edge, the vertex that drew it, as a position in `vertices`.
        col: For each edge, the vertex that it leads to, likewise.
        edges: For each edge, its position among those that the graph was given.
        vertices_per_hop: The number of seeds, and then of the vertices that each hop added.
        edges_per_hop: The number of edges that each hop drew.

    >>> zs.Graph(np.array([0, 1]), np.array([1, 2])).sample(np.array([1]), [-1], seed=1).vertices
    array([1, 2])
    """

    vertices: Any
    row: Any
    col: Any
    edges: Any
    vertices_per_hop: list[int]
    edges_per_hop: list[int]


class Graph(Prepared):
    """Edges that are checked and sorted once, by row and column. It cannot be changed.

    Duplicates stay. Weights and positions count in the order in which the edges were given. It
    holds 8 bytes per edge where ids and positions fit 32 bits, and 8 more once a gradient needs it.

    Args:
        row: The row of each edge: the vertex that aggregates over it, or draws it.
        col: The column of each edge.
        shape: The numbers of rows and columns. By default, the least square that holds the ids.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    >>> graph = zs.Graph(np.array([1, 0, 1]), np.array([2, 1, 0]))
    >>> graph.aggregate(np.array([1.0, 10.0, 100.0]))
    array([ 10., 101.,   0.])
    """

    _OPERATORS = "._graph_operators"

    def __init__(
        self,
        row: Array,
        col: Array,
        *,
        shape: Shape = None,
        threads: int | None = None,
        scratch_limit: int | None = None,
    ) -> None:
        call = Call("Graph", {"row": row, "col": col}, threads, scratch_limit)
        extents = call.extents(call.arguments, shape)
        self._sort(call, call.arguments, [max(extents)] * 2 if shape is None else extents)

    def _sort(self, call: Call, ids: list[Argument], extents: list[int]) -> None:
        matrix = compress(call, ids, extents)
        self.__setstate__((matrix, (*extents, _core.is_sorted(call.executor, ids, False))))

    @classmethod
    def from_csr(
        cls,
        indptr: Array,
        indices: Array,
        *,
        shape: Shape = None,
        threads: int | None = None,
        scratch_limit: int | None = None,
    ) -> "Graph":
        """Makes a graph of compressed sparse rows, which need not be sorted.

        Args:
            indptr: Where each row starts in `indices`, and then the number of edges.
            indices: The column of each edge.
            shape: The numbers of rows and columns. By default a square, or wider if the ids need.
            threads: The most CPU threads to use.
            scratch_limit: The most bytes of temporary memory.

        Returns:
            The graph, whose edges count in the order of `indices`.

        >>> zs.Graph.from_csr(np.array([0, 1, 3]), np.array([1, 1, 0])).shape
        (2, 2)
        """
        call = Call(
            "Graph.from_csr", {"indptr": indptr, "indices": indices}, threads, scratch_limit
        )
        offsets, cols = call.arguments
        rows, columns = csr_extents(call, offsets, cols, shape)
        extents = [rows, max(rows, columns) if shape is None else columns]
        ids = [call.least_ids("row", len(cols), rows), call.blank(cols)]
        _core.csr_to_coo(call.executor, call.arguments, extents, ids)
        graph = cls.__new__(cls)
        graph._sort(call, ids, extents)
        return graph

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._facts[0], self._facts[1]

    def aggregate(
        self,
        x: Array,
        *,
        weights: Any = None,
        reduce: Literal["sum", "mean", "min", "max"] = "sum",
        threads: int | None = None,
    ) -> Array:
        """Reduces `weight * x[col]` over the edges of each row, with no array of edges x features.

        On tensors it is differentiable twice over in `x` and `weights`, never waits for a GPU, and
        works under `torch.compile`. Results and gradients are the same on every run.

        Args:
            x: A number or a row of features for each column.
            weights: A number for each edge, or None for ones.
            reduce: `"sum"`, `"mean"`, `"min"` or `"max"`. Tied extremes share a gradient.
            threads: The most CPU threads to use.

        Returns:
            A row for each row of the graph, in the dtype of the products. An empty one is 0.

        >>> graph = zs.Graph(np.array([1, 1]), np.array([1, 0]))
        >>> graph.aggregate(np.array([1.0, 10.0]), weights=np.array([2.0, 3.0]))
        array([ 0., 23.])
        """
        choice("reduce", reduce, _REDUCERS)
        result: Array = self._work.aggregate(
            x, weights, *self._arrays, *self._facts[1:], reduce, threads
        )
        return result

    def find(self, u: Array, v: Array, *, threads: int | None = None) -> Array:
        """Looks edges up. It reads only what the searches need.

        Args:
            u: The row of each query. It may lie outside the shape.
            v: The column of each query, likewise.
            threads: The most CPU threads to use.

        Returns:
            The position of the first edge from each `u[i]` to `v[i]`, or -1 if there is none.

        >>> zs.Graph(np.array([1, 0]), np.array([0, 1])).find(np.array([0, 1]), np.array([1, 1]))
        array([ 1, -1])
        """
        result: Array = self._work.find(u, v, *self._arrays, threads)
        return result

    def _call_on_square(self, name: str, threads: int | None, **given: object) -> Call:
        if self.shape[0] != self.shape[1]:
            raise ValueError(f"{name} needs a square graph, but the shape is {self.shape}")
        call = call_on(name, self._arrays, threads, **given)
        call.require_eager()
        return call

    def sample(
        self,
        seeds: Array,
        fanouts: Sequence[int],
        *,
        seed: int,
        replace: bool = False,
        threads: int | None = None,
    ) -> Batch:
        """Samples the neighbourhood of some vertices of a square graph. It costs what it touches.

        Hop `h` draws up to `fanouts[h]` distinct edges, uniformly, from the row of each vertex that
        the hop before added. The result depends on the arguments alone, on any device.

        Args:
            seeds: Distinct vertices to start from.
            fanouts: A number for each hop. -1 takes all edges.
            seed: Chooses the sample.
            replace: Whether a row may give an edge twice. One with edges then gives its fanout.
            threads: The most CPU threads to use.

        Returns:
            The batch, with the draws of each row in the order of their columns.

        >>> graph = zs.Graph(np.array([0, 0, 2]), np.array([1, 2, 3]))
        >>> graph.sample(np.array([0]), [2, 2], seed=1).edges_per_hop
        [2, 1]
        """
        call = self._call_on_square("Graph.sample", threads, seeds=seeds)
        hops = [integer(f"fanouts[{h}]", fanout, -1) for h, fanout in enumerate(fanouts)]
        return _sample(call, hops, integer("seed", seed, 0, 2**64 - 1), bool(replace))

    def subgraph(self, vertices: Array, *, threads: int | None = None) -> Batch:
        """Takes the edges between some vertices of a square graph. It costs what it touches.

        Args:
            vertices: Distinct vertices.
            threads: The most CPU threads to use.

        Returns:
            A batch of one hop, which adds no vertex. Its edges are in order of their old ids.

        >>> zs.Graph(np.array([0, 5, 9]), np.array([5, 9, 5])).subgraph(np.array([9, 5])).edges
        array([1, 2])
        """
        call = self._call_on_square("Graph.subgraph", threads, vertices=vertices)
        checked = _sample(call, [], 0, False).vertices
        *matrix, members = call.arguments
        room = _core.count_sample(call.executor, matrix, members, 2**63 - 1)
        out = [call.positions("the batch", room) for _ in range(3)]
        count = _core.induce(call.executor, matrix, members, out)
        row, col, edges = call.fronts(out, count)
        return Batch(checked, row, col, edges, [len(members), 0], [count])


def _sample(call: Call, fanouts: list[int], seed: int, replace: bool) -> Batch:
    out: list[Argument] = []

    def make_room(vertices: int, edges: int) -> list[Argument]:
        out.clear()
        out.extend(call.positions("the batch", size) for size in (vertices, edges, edges, edges))
        return out

    *matrix, seeds = call.arguments
    added, drawn = _core.sample(call.executor, matrix, seeds, fanouts, seed, replace, make_room)
    row, col, edges = call.fronts(out[1:], sum(drawn))
    return Batch(call.front(out[0], sum(added)), row, col, edges, added, drawn)
