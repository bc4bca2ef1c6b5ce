"""Reductions of the rows of an array, by segment, by run of keys, or by target."""

from typing import Any, Literal

from . import _core
from ._call import Call, named, named_keys
from ._core import Argument
from ._options import (
    ARITHMETIC,
    COMBINING,
    SEGMENTED,
    Arithmetic,
    Array,
    Keys,
    Reduce,
    choice,
    reducers,
)
from ._sorting import like_keys

Segmented = Literal[Arithmetic, "argmin", "argmax"]

_IF_EMPTY = {"prod": 1, "argmin": -1, "argmax": -1}


def _if_empty(given: float | None, reduce: str) -> float:
    return _IF_EMPTY.get(reduce, 0) if given is None else given


def _results(call: Call, values: Argument, reduce: str, length: int) -> Argument:
    if reduce in ("argmin", "argmax"):
        return call.positions("the positions", length, *values.shape[1:])
    return call.empty_like(values, length)


def segmented_reduce(
    values: Array,
    offsets: Array,
    *,
    reduce: Segmented = "sum",
    if_empty: float | None = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Array:
    """Reduces each range of rows `values[offsets[i]:offsets[i + 1]]` to one row.

    Args:
        values: Numbers, or rows of them.
        offsets: Where each range starts, and then where the last one ends.
        reduce: `"sum"`, `"prod"`, `"min"`, `"max"`, `"mean"`, or `"argmin"` or `"argmax"`, which
            give positions in the whole of `values`.
        if_empty: What an empty range gives. By default 1 for `"prod"`, -1 for a position, and
            otherwise 0.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        A row for each range.

    >>> zs.segmented_reduce(np.array([1.0, 2.0, 6.0]), np.array([0, 2, 2, 3]), reduce="mean")
    array([1.5, 0. , 6. ])
    """
    call = Call("segmented_reduce", {"values": values, "offsets": offsets}, threads, scratch_limit)
    rows, bounds = call.arguments
    reducer = choice("reduce", reduce, SEGMENTED)
    out = _results(call, rows, reduce, max(len(bounds) - 1, 0))
    _core.segmented_reduce(call.executor, rows, bounds, reducer, _if_empty(if_empty, reduce), out)
    result: Array = call.finished(out)
    return result


def reduce_by_key(
    keys: Keys,
    values: Array,
    *,
    reduce: Segmented = "sum",
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> tuple[Any, Array]:
    """Reduces the rows of each run of equal neighbouring keys.

    Args:
        keys: A column, or a tuple of up to 8.
        values: A row for each key.
        reduce: As for `segmented_reduce`.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `(keys, values)`, with a row for each run.

    >>> zs.reduce_by_key(np.array([7, 7, 3, 7]), np.array([1, 2, 3, 4]))
    (array([7, 3, 7]), array([3, 3, 4]))
    """
    call = Call("reduce_by_key", named_keys(keys) | {"values": values}, threads, scratch_limit)
    *columns, rows = call.arguments
    reducer = choice("reduce", reduce, SEGMENTED)
    keys_out = [call.empty_like(column, len(rows)) for column in columns]
    out = _results(call, rows, reduce, len(rows))
    runs = _core.reduce_by_key(call.executor, columns, rows, reducer, keys_out, out)
    heads = call.fronts(keys_out, runs)
    return heads if isinstance(keys, tuple | list) else heads[0], call.front(out, runs)


def unique(
    keys: Keys,
    *payloads: Array,
    reduce: Reduce = "sum",
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Any:
    """Finds the distinct keys, in the order of `sort`, and merges the payloads of equal ones.

    Args:
        keys: A column, or a tuple of up to 8, of any sign and type. All NaNs are one key.
        payloads: Arrays with a row for each key.
        reduce: How to merge them, as for `coalesce`.
        return_index: Append the first position of each distinct key.
        return_inverse: Append the position of each given key among the distinct ones.
        return_counts: Append how often each distinct key occurs.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        The keys in the form that they came in or, with anything else, `(keys, *payloads, ...)`.

    >>> zs.unique((np.array([1, -4, 1]), np.array([2, 0, 2])), np.array([5, 6, 7]))
    ((array([-4,  1]), array([0, 2])), array([ 6, 12]))
    """
    columns = named_keys(keys)
    call = Call("unique", columns | named("payloads", payloads), threads, scratch_limit)
    given, values = call.arguments[: len(columns)], call.arguments[len(columns) :]
    rules, size = reducers(reduce, len(values)), len(given[0])
    if return_index:
        values.append(call.positions("the index", size))
        rules.append(_core.Reducer.first)
    distinct, out = call.blanks(given), call.blanks(values)
    inverse = call.positions("the inverse", size) if return_inverse else None
    counts = call.positions("the counts", size) if return_counts else None
    kept = _core.unique(
        call.executor, given, values, rules, distinct, out, bool(return_index), counts, inverse
    )
    results = call.fronts(distinct + out, kept)
    if inverse is not None:
        results += (call.finished(inverse),)
    if counts is not None:
        results += (call.front(counts, kept),)
    return like_keys(keys, results)


def scatter(
    values: Array,
    indices: Array,
    *,
    size: int | None = None,
    reduce: Arithmetic = "sum",
    if_empty: float | None = None,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Array:
    """Reduces the rows that go to each target. Floats have the same bits on any run and device.

    Args:
        values: Numbers, or rows of them.
        indices: The target of each row.
        size: The number of targets. By default, one more than the largest index.
        reduce: `"sum"`, `"prod"`, `"min"`, `"max"` or `"mean"`.
        if_empty: What a target without rows gets. By default 1 for `"prod"`, and otherwise 0.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        `size` rows, of which row `r` is the reduction of `values[indices == r]`.

    >>> zs.scatter(np.array([1.0, 2.0, 4.0]), np.array([2, 0, 2]), reduce="max")
    array([2., 0., 4.])
    """
    call = Call("scatter", {"values": values, "indices": indices}, threads, scratch_limit)
    rows, targets = call.arguments
    reducer = choice("reduce", reduce, ARITHMETIC)
    out = call.empty_like(rows, call.extent(targets, "size", size))
    _core.scatter(call.executor, rows, targets, reducer, _if_empty(if_empty, reduce), out)
    result: Array = call.finished(out)
    return result


def scatter_(
    values: Array,
    indices: Array,
    *,
    out: Array,
    reduce: Literal["sum", "prod", "min", "max"] = "sum",
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> None:
    """Combines each row of `values` with a row of `out`, in place.

    Args:
        values: Numbers, or rows of them.
        indices: For each, the row of `out` that it goes to.
        out: The totals so far, with the dtype of `values`.
        reduce: `"sum"`, `"prod"`, `"min"` or `"max"`.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    >>> totals = np.array([10, 20])
    >>> zs.scatter_(np.array([1, 2, 4]), np.array([1, 0, 1]), out=totals)
    >>> totals
    array([12, 25])
    """
    arrays = {"values": values, "indices": indices, "out": out}
    call = Call("scatter_", arrays, threads, scratch_limit)
    rows, targets, totals = call.arguments
    reducer = choice("reduce", reduce, COMBINING)
    with call.writing([totals], [rows, targets]):
        _core.scatter(call.executor, rows, targets, reducer, None, totals)
