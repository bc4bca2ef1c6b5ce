"""Conversions to and from compressed sparse rows: `(indptr, indices, *payloads)`."""

import sys
from collections.abc import Iterable
from typing import Any

from . import _core
from ._call import Call, named, named_edges
from ._core import Argument
from ._options import Array, Reduce, Shape, reducers, shape_pair


def named_csr(indptr: object, indices: object, payloads: Iterable[object]) -> dict[str, object]:
    return {"indptr": indptr, "indices": indices, **named("payloads", payloads)}


def csr_rows(indptr: Argument) -> int:
    if len(indptr) == 0:
        raise ValueError("indptr is empty, but even no rows need one offset")
    return len(indptr) - 1


def csr_extents(call: Call, indptr: Argument, indices: Argument, shape: Shape) -> list[int]:
    rows = csr_rows(indptr)
    if shape is None:
        return [rows, *_core.find_extents(call.executor, [indices])]
    extents = shape_pair(shape)
    if extents[0] != rows:
        raise ValueError(f"shape has {extents[0]} rows, but indptr has {rows}")
    return extents


def _compress(call: Call, shape: Shape, reduce: Reduce | None) -> tuple[Any, ...]:
    edges = call.arguments
    extents = call.extents(edges[:2], shape)
    rules = None if reduce is None else reducers(reduce, len(edges) - 2)
    indptr = call.ids_like("indptr", edges[1], extents[0] + 1, len(edges[1]))
    out = call.blanks(edges[1:])
    kept = _core.coo_to_csr(call.executor, edges, extents, rules, [indptr, *out])
    return (call.finished(indptr), *call.fronts(out, kept))


def coo_to_csr(
    row: Array,
    col: Array,
    *payloads: Array,
    shape: Shape = None,
    reduce: Reduce | None = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Sorts edges into compressed sparse rows. Exchanging `row` and `col` gives a CSC.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        reduce: How duplicates merge, as for `coalesce`. With None they stay, in their order.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(indptr, indices, *payloads)`, with ascending indices in each row.

    >>> zs.coo_to_csr(np.array([2, 0, 0]), np.array([0, 2, 1]), np.array([5, 6, 7]), shape=(3, 3))
    (array([0, 2, 2, 3]), array([1, 2, 0]), array([7, 6, 5]))
    """
    call = Call("coo_to_csr", named_edges(row, col, payloads), threads, scratch_limit)
    return _compress(call, shape, reduce)


def coo_to_csr_(
    row: Array,
    col: Array,
    *payloads: Array,
    shape: Shape = None,
    reduce: Reduce | None = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """`coo_to_csr`, in place. `row` ends up sorted, and is no longer needed.

    Args:
        row: The row, or source, of each edge: integers from 0.
        col: The column, or target, of each edge.
        payloads: Arrays with a row for each edge, which moves with it.
        shape: The numbers of rows and columns, which bound the ids. By default, one more than the
            largest of each.
        reduce: How duplicates merge, as for `coalesce`. With None they stay, in their order.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory. From 2**20 edges, it can be as low as an
            eighth of the arguments' bytes.

    Returns:
        `(indptr, indices, *payloads)`. Only `indptr` is new: the others are views of the arguments.

    >>> row, col = np.array([2, 0, 0]), np.array([0, 2, 1])
    >>> indptr, indices = zs.coo_to_csr_(row, col)
    >>> indptr, col
    (array([0, 2, 2, 3]), array([1, 2, 0]))
    """
    call = Call("coo_to_csr_", named_edges(row, col, payloads), threads, scratch_limit)
    edges = call.arguments
    with call.writing(edges):
        extents, kept = call.extents(edges[:2], shape), len(edges[0])
        indptr = call.ids_like("indptr", edges[1], extents[0] + 1, kept)
        if reduce is None:
            _core.sort_coo(call.executor, edges, extents, _core.CooOrder.row_col, None)
        else:
            rules = reducers(reduce, len(payloads))
            kept = _core.coalesce_in_place(call.executor, edges, extents, rules)
    _core.offsets_from_sorted(call.executor, edges[0].first(kept, 0), indptr)
    return (call.finished(indptr), *(edge.owner[:kept] for edge in edges[1:]))


def csr_to_coo(
    indptr: Array,
    indices: Array,
    *payloads: Array,
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Turns compressed sparse rows into a list of edges.

    Args:
        indptr: Where each row starts in `indices`, and then the number of entries.
        indices: The column of each entry.
        payloads: Arrays with a row for each entry, which moves with it.
        shape: The numbers of rows and columns. By default, the least that hold the entries.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(row, col, *payloads)`, in the order of the CSR.

    >>> zs.csr_to_coo(np.array([0, 2, 2, 3]), np.array([1, 2, 0]))
    (array([0, 0, 2]), array([1, 2, 0]))
    """
    call = Call("csr_to_coo", named_csr(indptr, indices, payloads), threads, scratch_limit)
    offsets, cols, *values = call.arguments
    extents = csr_extents(call, offsets, cols, shape)
    out = [call.ids_like("row", cols, len(cols), extents[0] - 1), *call.blanks([cols, *values])]
    _core.csr_to_coo(call.executor, call.arguments, extents, out)
    return call.results(out)


def transpose_csr(
    indptr: Array,
    indices: Array,
    *payloads: Array,
    shape: Shape = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Array, ...]:
    """Transposes compressed sparse rows, which also turns a CSR into a CSC.

    Args:
        indptr: Where each row starts in `indices`, and then the number of entries.
        indices: The column of each entry.
        payloads: Arrays with a row for each entry, which moves with it.
        shape: The numbers of rows and columns of the input. By default, the least that hold the
            entries.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(indptr, indices, *payloads)`, with a row for each column of the input.

    >>> zs.transpose_csr(np.array([0, 2, 3]), np.array([0, 1, 0]), np.array([5, 6, 7]))
    (array([0, 2, 3]), array([0, 1, 0]), array([5, 7, 6]))
    """
    call = Call("transpose_csr", named_csr(indptr, indices, payloads), threads, scratch_limit)
    source, cols, *values = call.arguments
    rows, columns = csr_extents(call, source, cols, shape)
    offsets = call.ids_like("the result's indptr", cols, columns + 1, len(cols))
    ids = call.ids_like("the result's indices", cols, len(cols), rows - 1)
    out = [offsets, ids, *call.blanks(values)]
    _core.transpose(call.executor, call.arguments, out)
    return call.results(out)


def offsets_from_sorted(
    row: Array,
    *,
    size: int | None = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Array:
    """Finds where each row starts, for rows that already ascend.

    Args:
        row: The row of each edge, in ascending order.
        size: The number of rows. By default, one more than the last.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        An `indptr` of `size + 1` offsets.

    >>> zs.offsets_from_sorted(np.array([0, 0, 2]), size=4)
    array([0, 2, 2, 3, 3])
    """
    call = Call("offsets_from_sorted", {"row": row}, threads, scratch_limit)
    (rows,) = call.arguments
    indptr = call.ids_like("indptr", rows, call.extent(rows, "size", size) + 1, len(rows))
    _core.offsets_from_sorted(call.executor, rows, indptr)
    result: Array = call.finished(indptr)
    return result


def _sparse_module(matrix: Any) -> Any:
    for name in ("scipy.sparse", "cupyx.scipy.sparse"):
        module = sys.modules.get(name)
        if module is not None and module.issparse(matrix) and matrix.format == "coo":
            return module
    raise TypeError(f"matrix must be a SciPy or CuPy COO matrix, not {type(matrix).__name__}")


def to_csr(matrix: Any, *, threads: int | None = None, scratch_limit: int | None = None) -> Any:
    """Converts a sparse matrix from COO to canonical CSR.

    Args:
        matrix: A `coo_matrix` or `coo_array` of SciPy or CuPy. It is unchanged.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        A matrix of the same library. Indices ascend, duplicates are added, and explicit zeros stay.

    >>> from scipy.sparse import coo_array
    >>> zs.to_csr(coo_array(([1, 2, 3], ([1, 0, 1], [0, 1, 0])))).toarray().tolist()
    [[0, 2], [4, 0]]
    """
    module = _sparse_module(matrix)
    if len(matrix.shape) != 2:
        raise ValueError(f"matrix must have two axes, but its shape is {matrix.shape}")
    arrays = {"matrix.row": matrix.row, "matrix.col": matrix.col, "matrix.data": matrix.data}
    call = Call("to_csr", arrays, threads, scratch_limit)
    indptr, indices, data = _compress(call, matrix.shape, "sum")
    kind = module.csr_matrix if isinstance(matrix, module.spmatrix) else module.csr_array
    result = kind((data, indices, indptr), shape=matrix.shape)
    result.has_canonical_format = True
    return result
