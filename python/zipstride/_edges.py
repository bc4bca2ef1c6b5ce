"""Operations on edge lists: a row, a column and any payloads for each edge."""

from collections.abc import Sequence
from typing import Literal

from . import _core
from ._call import Call, named, named_edges
from ._core import Argument
from ._options import Array, Reduce, Shape, choice, reducers

Order = Literal["row_col", "col_row", "row"]

_ORDERS = _core.CooOrder.__members__


def _sort_coo(call: Call, shape: Shape, order: Order, out: Sequence[Argument] | None) -> None:
    edges, by = call.arguments, choice("order", order, _ORDERS)
    _core.sort_coo(call.executor, edges, call.extents(edges[:2], shape), by, out)


def sort_coo(
    row: Array,
    col: Array,
    *payloads: Array,
    shape: Shape = None,
    order: Order = "row_col",
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Sorts edges. Ties keep their order.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        order: `"row_col"`, `"col_row"`, or `"row"`, which ignores the columns.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, sorted.

    >>> zs.sort_coo(np.array([1, 0, 0]), np.array([0, 2, 1]), np.array([0.5, 1.5, 2.5]))
    (array([0, 0, 1]), array([1, 2, 0]), array([2.5, 1.5, 0.5]))
    """
    call = Call("sort_coo", named_edges(row, col, payloads), threads, scratch_limit)
    edges = call.blanks(call.arguments)
    _sort_coo(call, shape, order, edges)
    return call.results(edges)


def sort_coo_(
    row: Array,
    col: Array,
    *payloads: Array,
    shape: Shape = None,
    order: Order = "row_col",
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> None:
    """`sort_coo`, in place.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        order: `"row_col"`, `"col_row"`, or `"row"`, which ignores the columns.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    >>> pairs = np.array([[1, 0], [0, 2], [0, 1]])
    >>> zs.sort_coo_(pairs[:, 0], pairs[:, 1])
    >>> pairs.tolist()
    [[0, 1], [0, 2], [1, 0]]
    """
    call = Call("sort_coo_", named_edges(row, col, payloads), threads, scratch_limit)
    with call.writing(call.arguments):
        _sort_coo(call, shape, order, None)


def coalesce(
    row: Array,
    col: Array,
    *payloads: Array,
    reduce: Reduce = "sum",
    shape: Shape = None,
    return_inverse: bool = False,
    return_counts: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Sorts edges by row and column, and merges each run of duplicates into one edge.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        reduce: How duplicates merge: `"sum"`, `"prod"`, `"min"`, `"max"`, `"mean"`, `"first"` or
            `"last"`. A list has one for each payload.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        return_inverse: Append the new position of each old edge.
        return_counts: Append how many old edges went into each new one.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, and then any inverse and counts.

    >>> zs.coalesce(np.array([1, 0, 1]), np.array([2, 1, 2]), np.array([0.5, 1.5, 2.5]))
    (array([0, 1]), array([1, 2]), array([1.5, 3. ]))
    """
    call = Call("coalesce", named_edges(row, col, payloads), threads, scratch_limit)
    rules, extents = reducers(reduce, len(payloads)), call.extents(call.arguments[:2], shape)
    edges = call.blanks(call.arguments)
    inverse = call.positions("the inverse", len(edges[0])) if return_inverse else None
    counts = call.positions("the counts", len(edges[0])) if return_counts else None
    kept = _core.coalesce(call.executor, call.arguments, extents, rules, edges, counts, inverse)
    results = call.fronts(edges, kept)
    if inverse is not None:
        results += (call.finished(inverse),)
    if counts is not None:
        results += (call.front(counts, kept),)
    return results


def coalesce_(
    row: Array,
    col: Array,
    *payloads: Array,
    reduce: Reduce = "sum",
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """`coalesce`, in place.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        reduce: How duplicates merge: `"sum"`, `"prod"`, `"min"`, `"max"`, `"mean"`, `"first"` or
            `"last"`. A list has one for each payload.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)` as views of the arguments' fronts. What follows those is
        unspecified.

    >>> zs.coalesce_(np.array([1, 0, 1]), np.array([2, 1, 2]), np.array([5, 6, 7]), reduce="max")
    (array([0, 1]), array([1, 2]), array([6, 7]))
    """
    call = Call("coalesce_", named_edges(row, col, payloads), threads, scratch_limit)
    edges = call.arguments
    with call.writing(edges):
        rules, extents = reducers(reduce, len(payloads)), call.extents(edges[:2], shape)
        kept = _core.coalesce_in_place(call.executor, edges, extents, rules)
    return tuple(edge.owner[:kept] for edge in edges)


def symmetrize(
    row: Array,
    col: Array,
    *payloads: Array,
    reduce: Reduce = "sum",
    self_loops: Literal["keep", "mirror", "remove"] = "keep",
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Adds the mirror image of each edge, and coalesces. Both directions get the same bits.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        reduce: How duplicates merge, as for `coalesce`.
        self_loops: A loop counts once with `"keep"`, twice with `"mirror"`, as in `A + A.T`, and
            not at all with `"remove"`.
        shape: The number of vertices, twice. By default, one more than the largest id.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`. Ids have the wider of the two dtypes.

    >>> zs.symmetrize(np.array([0, 1]), np.array([1, 1]), np.array([0.5, 2.0]))
    (array([0, 1, 1]), array([1, 0, 1]), array([0.5, 0.5, 2. ]))
    """
    call = Call("symmetrize", named_edges(row, col, payloads), threads, scratch_limit)
    ids, values = call.arguments[:2], call.arguments[2:]
    rules = reducers(reduce, len(payloads))
    loops = choice("self_loops", self_loops, _core.SelfLoops.__members__)
    extents = call.extents(ids, shape)
    if shape is not None and extents[0] != extents[1]:
        raise ValueError(f"shape is {shape}, but must be square")
    wider = max(ids, key=lambda column: column.largest)
    out = [call.empty_like(model, 2 * len(wider)) for model in (wider, wider, *values)]
    kept = _core.symmetrize(call.executor, call.arguments, max(extents), rules, loops, out, None)
    return call.fronts(out, kept)


def remove_self_loops(
    row: Array,
    col: Array,
    *payloads: Array,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Drops the edges whose row equals their column.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)` of the others, in their order.

    >>> zs.remove_self_loops(np.array([2, 1, 0]), np.array([0, 1, 1]))
    (array([2, 0]), array([0, 1]))
    """
    call = Call("remove_self_loops", named_edges(row, col, payloads), threads, scratch_limit)
    edges = call.copies(call.arguments)
    return call.fronts(edges, _core.remove_edges(call.executor, edges, None))


def remove_edges(
    row: Array,
    col: Array,
    *payloads: Array,
    mask: Array,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Drops the edges that a mask marks. Ids may be negative.

    Args:
        row: The row of each edge.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        mask: A bool for each edge, which is true to drop it.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)` of the others, in their order.

    >>> row, col = np.array([2, -1, 0]), np.array([0, 1, 1])
    >>> zs.remove_edges(row, col, mask=row < 0)
    (array([2, 0]), array([0, 1]))
    """
    call = Call("remove_edges", named_edges(row, col, payloads), threads, scratch_limit)
    removed, edges = call.read("mask", mask), call.copies(call.arguments)
    return call.fronts(edges, _core.remove_edges(call.executor, edges, removed))


def is_coalesced(
    row: Array,
    col: Array,
    *,
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> bool:
    """Checks whether `coalesce` would leave the edges as they are.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        Whether they are sorted by row and column, and have no duplicates.

    >>> zs.is_coalesced(np.array([0, 0]), np.array([1, 1]))
    False
    """
    call = Call("is_coalesced", named_edges(row, col, ()), threads, scratch_limit)
    return _core.is_coalesced(call.executor, call.arguments, call.extents(call.arguments, shape))


def degrees(
    ids: Array,
    *,
    size: int | None = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Array:
    """Counts ids.

    Args:
        ids: Integers from 0, such as the rows of edges.
        size: The number of vertices. By default, one more than the largest id.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        How often each number below `size` occurs.

    >>> zs.degrees(np.array([2, 0, 2]), size=4)
    array([1, 0, 2, 0])
    """
    call = Call("degrees", {"ids": ids}, threads, scratch_limit)
    counts = call.positions("the degrees", call.extent(call.arguments[0], "size", size))
    _core.degrees(call.executor, call.arguments[0], counts)
    result: Array = call.finished(counts)
    return result


def renumber(
    *ids: Array, threads: int | None = None, scratch_limit: int | None = None
) -> tuple[Array, ...]:
    """Numbers the distinct values of some columns from 0, in ascending order.

    Args:
        ids: Columns of any integers, which have one length and dtype.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(*new_ids, original)`, where `original[new_ids[i]]` is `ids[i]`.

    >>> zs.renumber(np.array([70, -5]), np.array([900, 70]))
    (array([1, 0]), array([2, 1]), array([ -5,  70, 900]))
    """
    if not ids:
        raise TypeError("ids is empty, but needs at least one array")
    call = Call("renumber", named("ids", ids), threads, scratch_limit)
    first = call.arguments[0]
    total = len(first) * len(ids)
    new_ids = [call.ids_like("the new ids", first, len(first), total - 1) for _ in ids]
    original = call.empty("the original ids", (total,), first.dtype)
    count = _core.renumber(call.executor, call.arguments, new_ids, original)
    return (*call.results(new_ids), call.front(original, count))
