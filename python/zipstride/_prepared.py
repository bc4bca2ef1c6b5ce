"""The work of `Groups` and `Graph`, on arrays of any library. `_group_operators` and
`_graph_operators` have the same functions for tensors, with gradients.

Groups are three arrays: `offsets` into `order`, which lists the items of each group, and `index`.
A matrix is `offsets`, `indices`, and in `order` the position at which each entry was given.
"""

import importlib
from collections.abc import Sequence
from typing import Any

from . import _core
from ._call import Call
from ._core import Argument
from ._libraries import is_tensor
from ._options import ARITHMETIC, choice


class Prepared:
    """Arrays that were checked and sorted once, and the module whose functions work on them."""

    _OPERATORS: str
    _arrays: tuple[Any, ...]
    _facts: tuple[Any, ...]
    _work: Any

    def __getstate__(self) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        return self._arrays, self._facts

    def __setstate__(self, state: tuple[tuple[Any, ...], tuple[Any, ...]]) -> None:
        self._arrays, self._facts = state
        name = self._OPERATORS if is_tensor(self._arrays[0]) else "._prepared"
        self._work = importlib.import_module(name, __package__)


def call_on(name: str, own: Sequence[Any], threads: int | None, **given: Any) -> Call:
    """A call whose first arguments are the arrays of a `Groups` or a `Graph`."""
    first, *others = own
    call = Call(name, {f"the {name.partition('.')[0]}": first}, threads, in_operator=True)
    labelled = [*(("", array) for array in others), *given.items()]
    call.arguments += [call.read(label, array) for label, array in labelled]
    return call


def require_rows(array: Argument, count: int, things: str) -> None:
    if len(array) != count:
        raise ValueError(f"{array.name} has {len(array)} rows, but there are {count} {things}")


def compress(call: Call, ids: Sequence[Argument], extents: list[int]) -> tuple[Any, ...]:
    """Checks and sorts one or two columns of ids into a matrix."""
    size = len(ids[0])
    out = [
        call.least_ids("the offsets", extents[0] + 1, size),
        call.least_ids("the indices", size, extents[-1]),
        call.least_ids("the order", size, size),
    ]
    _core.compress(call.executor, ids, extents, out)
    return call.results(out)


def collect(
    values: Any, offsets: Any, order: Any, index: Any, reduce: str, threads: int | None
) -> Any:
    """A row for each group, from a row for each item."""
    call = call_on("Groups.reduce", (offsets, order), threads, values=values)
    *groups, rows = call.arguments
    require_rows(rows, len(groups[1]), "items")
    out = call.empty_like(rows, len(groups[0]) - 1)
    _core.aggregate(call.executor, groups, None, rows, choice("reduce", reduce, ARITHMETIC), out)
    return call.finished(out)


def spread(values: Any, offsets: Any, order: Any, index: Any, threads: int | None) -> Any:
    """A row for each item, which is its group's."""
    call = call_on("Groups.softmax", (index,), threads, values=values)
    ids, rows = call.arguments
    out = call.empty_like(rows, len(ids))
    _core.gather(call.executor, rows, ids, out)
    return call.finished(out)


def softmax(scores: Any, offsets: Any, order: Any, index: Any, threads: int | None) -> Any:
    groups = (offsets, order, index)
    namespace = call_on("Groups.softmax", (index,), threads, scores=scores).namespace
    if not namespace.issubdtype(scores.dtype, namespace.floating):
        raise TypeError(f"scores must hold floats, not {scores.dtype}")
    wide = scores.astype(namespace.promote_types(scores.dtype, namespace.float32))
    powers = namespace.exp(wide - spread(collect(wide, *groups, "max", threads), *groups, threads))
    totals = spread(collect(powers, *groups, "sum", threads), *groups, threads)
    return (powers / totals).astype(scores.dtype)


def aggregate(
    x: Any,
    weights: Any,
    offsets: Any,
    indices: Any,
    order: Any,
    columns: int,
    in_order: bool,
    reduce: str,
    threads: int | None,
) -> Any:
    """`in_order` says that the entries were given sorted, so that `order` counts up."""
    call = call_on("Graph.aggregate", (offsets, indices, order), threads, x=x)
    matrix, rows = call.arguments[:3], call.arguments[3]
    require_rows(rows, columns, "columns")
    dtype, factors = rows.dtype, None
    if weights is not None:
        given = factors = call.read("weights", weights)
        require_rows(given, len(matrix[1]), "edges")
        if given.dtype != dtype:
            dtype = call.namespace.promote_types(dtype, given.dtype)
        if not in_order:
            factors = call.blank(given)
            _core.gather(call.executor, given, matrix[2], factors)
    out = call.empty("the result", (len(matrix[0]) - 1, *rows.shape[1:]), dtype)
    _core.aggregate(call.executor, matrix, factors, rows, choice("reduce", reduce, ARITHMETIC), out)
    return call.finished(out)


def find(u: Any, v: Any, offsets: Any, indices: Any, order: Any, threads: int | None) -> Any:
    call = call_on("Graph.find", (offsets, indices, order), threads, u=u, v=v)
    *matrix, tails, heads = call.arguments
    positions = call.positions("the positions", len(tails))
    _core.find(call.executor, matrix, tails, heads, positions)
    return call.finished(positions)
