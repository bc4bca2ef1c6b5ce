"""Using a graph: looking edges up, merging batches, and taking some of the edges."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._call import Call, named, named_edges
from ._core import Argument
from ._csr import csr_rows, named_csr
from ._options import Array, Reduce, Shape, integer, reducers, shape_pair


def find_edges(
    row: Array,
    col: Array,
    u: Array,
    v: Array,
    *,
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Array:
    """Looks edges up among edges that are sorted by row and column.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        u: The row of each query. It may lie outside the shape.
        v: The column of each query, likewise.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        The position of the first edge from each `u[i]` to `v[i]`, or -1 if there is none.

    >>> row, col = np.array([0, 0, 2]), np.array([1, 2, 0])
    >>> zs.find_edges(row, col, np.array([2, 1]), np.array([0, 1]))
    array([ 2, -1])
    """
    call = Call("find_edges", {"row": row, "col": col, "u": u, "v": v}, threads, scratch_limit)
    graph, (tails, heads) = call.arguments[:2], call.arguments[2:]
    positions = call.positions("the positions", len(tails))
    _core.find_edges(call.executor, graph, call.extents(graph, shape), tails, heads, positions)
    result: Array = call.finished(positions)
    return result


def _named_graph(name: str, graph: object) -> dict[str, object]:
    if not isinstance(graph, tuple | list) or len(graph) < 2:
        raise TypeError(f"{name} must be a tuple of a row, a column and any payloads")
    return named(name, graph)


def _common_extents(call: Call, a: list[Argument], b: list[Argument], shape: Shape) -> list[int]:
    return list(map(max, call.extents(a[:2], shape), call.extents(b[:2], shape)))


def merge(
    a: Sequence[Array],
    b: Sequence[Array],
    *,
    reduce: Reduce = "sum",
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Takes the union of two coalesced graphs.

    Args:
        a: A tuple `(row, col, *payloads)`.
        b: Another, whose payloads have the same dtypes.
        reduce: How an edge of both merges, as for `coalesce`. With `"last"`, that of `b` wins.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, coalesced. Ids have the wider of the two dtypes.

    >>> a = np.array([0, 1]), np.array([1, 2]), np.array([1.0, 2.0])
    >>> zs.merge(a, (np.array([0, 1]), np.array([0, 2]), np.array([5.0, 6.0])))
    (array([0, 0, 1]), array([0, 1, 2]), array([5., 1., 8.]))
    """
    call = Call("merge", _named_graph("a", a) | _named_graph("b", b), threads, scratch_limit)
    if len(a) != len(b):
        raise ValueError(f"a has {len(a) - 2} payloads, but b has {len(b) - 2}")
    first, second = call.arguments[: len(a)], call.arguments[len(a) :]
    rules, extents = reducers(reduce, len(a) - 2), _common_extents(call, first, second, shape)
    ids = [max(first[i], second[i], key=lambda column: column.largest) for i in (0, 1)]
    out = [call.empty_like(model, len(first[0]) + len(second[0])) for model in ids + first[2:]]
    return call.fronts(out, _core.merge(call.executor, first, second, extents, rules, out))


def difference(
    a: Sequence[Array],
    b: Sequence[Array],
    *,
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Takes the edges of one coalesced graph that another lacks.

    Args:
        a: A tuple `(row, col, *payloads)`.
        b: The edges to leave out, likewise. It needs no payloads.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)` of the rest of `a`.

    >>> a = np.array([0, 1]), np.array([1, 2]), np.array([1.0, 2.0])
    >>> zs.difference(a, (np.array([1]), np.array([2])))
    (array([0]), array([1]), array([1.]))
    """
    call = Call("difference", _named_graph("a", a) | _named_graph("b", b), threads, scratch_limit)
    first, second = call.arguments[: len(a)], call.arguments[len(a) :]
    extents = _common_extents(call, first, second, shape)
    out = [call.empty_like(model, len(first[0])) for model in first]
    return call.fronts(out, _core.difference(call.executor, first, second, extents, out))


def _taken(call: Call, out: list[Argument], index: Argument | None, count: int) -> tuple[Any, ...]:
    return call.fronts(out if index is None else [*out, index], count)


def subgraph_extents(
    call: Call, ids: Sequence[Argument], vertices: Argument, shape: Shape
) -> list[int]:
    """`shape`, or else the square one that a mask has, or that holds all the ids."""
    if shape is not None:
        extents = shape_pair(shape)
        if vertices.holds_bools and len(vertices) != max(extents):
            raise ValueError(
                f"{vertices.name} has {len(vertices)} bools, but there are {max(extents)} vertices"
            )
        return extents
    if vertices.holds_bools:
        return [len(vertices)] * 2
    return [max(*call.extents(ids, None), call.extent(vertices, "shape", None))] * 2


def subgraph(
    row: Array,
    col: Array,
    *payloads: Array,
    vertices: Array,
    relabel: bool = False,
    shape: Shape = None,
    return_index: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Takes the edges whose ends are both among some vertices.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        vertices: Their ids, or a bool for every vertex.
        relabel: Give the i-th of `vertices` the id i.
        shape: The numbers of rows and columns. By default, a square that holds all ids.
        return_index: Append the old position of each result's edge.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, in their order, and any index.

    >>> row, col = np.array([0, 5, 9]), np.array([5, 9, 5])
    >>> zs.subgraph(row, col, vertices=np.array([9, 5]), relabel=True)
    (array([1, 0]), array([0, 1]))
    """
    call = Call("subgraph", named_edges(row, col, payloads), threads, scratch_limit)
    graph, members = call.arguments, call.read("vertices", vertices)
    extents, room = subgraph_extents(call, graph[:2], members, shape), len(graph[0])
    if relabel:
        out = [call.ids_like(ids.name, ids, room, len(members) - 1) for ids in graph[:2]]
    else:
        out = [call.empty_like(ids, room) for ids in graph[:2]]
    out += [call.empty_like(model, room) for model in graph[2:]]
    index = call.positions("the index", room) if return_index else None
    count = _core.subgraph(call.executor, graph, extents, members, bool(relabel), out, index)
    return _taken(call, out, index, count)


def _coo_for(call: Call, room: int, return_index: bool) -> tuple[list[Argument], Argument | None]:
    """Room for entries of the CSR that the call's arguments are."""
    indptr, indices = call.arguments[:2]
    out = [call.ids_like("row", indices, room, csr_rows(indptr) - 1)]
    out += [call.empty_like(model, room) for model in call.arguments[1:]]
    return out, call.positions("the index", room) if return_index else None


def top_k(
    indptr: Array,
    indices: Array,
    *payloads: Array,
    scores: Array,
    k: int,
    return_index: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Takes the entries of each row of a CSR that have the highest scores.

    Args:
        indptr: Where each row starts in `indices`, and then the number of entries.
        indices: The column of each entry.
        payloads: Arrays with a row for each entry, which moves with it.
        scores: A number for each entry. The first of equal ones win, and NaN is the lowest.
        k: The most entries to take from a row.
        return_index: Append the old position of each result's edge.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, in their order, and any index.

    >>> weight = np.array([0.1, 0.9, 0.5, 0.2])
    >>> zs.top_k(np.array([0, 3, 4]), np.array([4, 5, 6, 7]), weight, scores=weight, k=2)
    (array([0, 0, 1]), array([5, 6, 7]), array([0.9, 0.5, 0.2]))
    """
    call = Call("top_k", named_csr(indptr, indices, payloads), threads, scratch_limit)
    matrix, ranking, k = call.arguments, call.read("scores", scores), integer("k", k)
    out, index = _coo_for(call, min(csr_rows(matrix[0]) * k, len(matrix[1])), return_index)
    return _taken(call, out, index, _core.top_k(call.executor, matrix, ranking, k, out, index))


def sample_neighbors(
    indptr: Array,
    indices: Array,
    *payloads: Array,
    rows: Array,
    fanout: int,
    seed: int,
    return_index: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Draws distinct entries from some rows of a CSR, uniformly.

    Args:
        indptr: Where each row starts in `indices`, and then the number of entries.
        indices: The column of each entry.
        payloads: Arrays with a row for each entry, which moves with it.
        rows: The rows to draw from.
        fanout: The most entries to draw from each.
        seed: Chooses the sample, which is the same on any device.
        return_index: Append the old position of each result's edge.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, in the order of `rows`, and any index.

    >>> indptr, indices = np.array([0, 3, 4]), np.array([4, 5, 6, 7])
    >>> zs.sample_neighbors(indptr, indices, rows=np.array([1, 0]), fanout=2, seed=1)[0]
    array([1, 0, 0])
    """
    call = Call("sample_neighbors", named_csr(indptr, indices, payloads), threads, scratch_limit)
    matrix, queries = call.arguments, call.read("rows", rows)
    fanout, seed = integer("fanout", fanout), integer("seed", seed, 0, 2**64 - 1)
    csr_rows(matrix[0])
    count = _core.count_sample(call.executor, matrix, queries, fanout)
    out, index = _coo_for(call, count, return_index)
    _core.sample_neighbors(call.executor, matrix, queries, fanout, seed, out, index)
    return _taken(call, out, index, count)
