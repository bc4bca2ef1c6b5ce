"""Stable sorts of columns, of the lanes along an axis, and of segments."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._call import Call, named, named_keys
from ._core import Argument
from ._options import Array, Keys, integer


def _lane_axis(keys: Sequence[Argument], axis: int) -> int | None:
    """The axis to sort one array of several axes along, or None for columns."""
    rank = len(keys[0].shape) if len(keys) == 1 else 1
    if rank == 0:
        raise ValueError("keys is a scalar, but must have an axis")
    axis = integer("axis", axis, -rank, rank - 1)
    return axis % rank if rank > 1 else None


def _sort(
    call: Call, arrays: Sequence[Argument], key_count: int, axis: int, descending: bool
) -> None:
    keys, payloads = arrays[:key_count], arrays[key_count:]
    lane_axis = _lane_axis(keys, axis)
    if lane_axis is None:
        _core.sort_by_key(call.executor, keys, payloads, bool(descending))
    elif len(payloads) > 1:
        raise ValueError("keys has several axes, so payloads can be only one array")
    else:
        values = payloads[0] if payloads else None
        _core.sort_lanes(call.executor, keys[0], values, lane_axis, bool(descending))


def like_keys(keys: object, results: tuple[Any, ...]) -> Any:
    """The keys in the form that they came in, followed by the payloads if there are any."""
    if isinstance(keys, tuple | list):
        results = (results[: len(keys)], *results[len(keys) :])
    return results if len(results) > 1 else results[0]


def sort(
    keys: Keys,
    *payloads: Array,
    axis: int = -1,
    descending: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Any:
    """Sorts keys, and moves payloads with them. Ties keep their order, and NaN always comes last.

    Args:
        keys: An array, or a tuple of columns with the most significant first.
        payloads: Arrays with a row for each key. Keys of several axes take at most one, which has
            their shape.
        axis: The axis to sort along, if `keys` is one array of several axes.
        descending: Put the largest key first.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        The keys in the form that they came in or, with payloads, `(keys, *payloads)`.

    >>> zs.sort(np.array([3, 1, 2]), np.array([0.3, 0.1, 0.2]))
    (array([1, 2, 3]), array([0.1, 0.2, 0.3]))
    >>> zs.sort((np.array([1, 0, 1]), np.array([5, 9, 4])))
    (array([0, 1, 1]), array([9, 4, 5]))
    """
    columns = named_keys(keys)
    call = Call("sort", columns | named("payloads", payloads), threads, scratch_limit)
    results = call.copies(call.arguments)
    _sort(call, results, len(columns), axis, descending)
    return like_keys(keys, call.results(results))


def sort_(
    keys: Keys,
    *payloads: Array,
    axis: int = -1,
    descending: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> None:
    """`sort`, in place.

    Args:
        keys: An array, or a tuple of columns with the most significant first.
        payloads: As for `sort`.
        axis: The axis to sort along, if `keys` is one array of several axes.
        descending: Put the largest key first.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    >>> keys = np.array([[3, 1, 2], [9, 8, 7]])
    >>> zs.sort_(keys, axis=1)
    >>> keys.tolist()
    [[1, 2, 3], [7, 8, 9]]
    """
    columns = named_keys(keys)
    call = Call("sort_", columns | named("payloads", payloads), threads, scratch_limit)
    with call.writing(call.arguments):
        _sort(call, call.arguments, len(columns), axis, descending)


def argsort(
    keys: Keys,
    *,
    axis: int = -1,
    descending: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Any:
    """Finds the order of `sort`. Unlike in `numpy.lexsort`, the first column counts most.

    Args:
        keys: An array, or a tuple of columns with the most significant first.
        axis: The axis to sort along, if `keys` is one array of several axes.
        descending: Put the largest key first.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        The position of the item that `sort` would put at each place.

    >>> zs.argsort((np.array([1, 0, 1]), np.array([5, 9, 4])))
    array([1, 2, 0])
    """
    call = Call("argsort", named_keys(keys), threads, scratch_limit)
    columns = call.arguments
    lane_axis = _lane_axis(columns, axis)
    order = call.positions("the order", *columns[0].shape)
    if lane_axis is None:
        _core.argsort(call.executor, columns, order, bool(descending))
    else:
        _core.argsort_lanes(call.executor, columns[0], order, lane_axis, bool(descending))
    result: Any = call.finished(order)
    return result


def is_sorted(
    keys: Keys,
    *,
    descending: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> bool:
    """Checks the order of keys.

    Args:
        keys: A column, or a tuple of them with the most significant first.
        descending: Expect the largest key first.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        Whether `sort` would leave them as they are.

    >>> zs.is_sorted(np.array([1.0, 2.0, np.nan]))
    True
    """
    call = Call("is_sorted", named_keys(keys), threads, scratch_limit)
    return _core.is_sorted(call.executor, call.arguments, bool(descending))


def segmented_sort(
    keys: Keys,
    *payloads: Array,
    offsets: Array,
    descending: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> Any:
    """`sort` within each range `offsets[i]:offsets[i + 1]`, such as the rows of a CSR.

    Args:
        keys: A column, or a tuple of them with the most significant first.
        payloads: Arrays with a row for each key, which moves with it.
        offsets: Where each range starts, and then where the last one ends.
        descending: Put the largest key first.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    Returns:
        The keys in the form that they came in or, with payloads, `(keys, *payloads)`.

    >>> zs.segmented_sort(np.array([7, 5, 3, 2, 1]), offsets=np.array([0, 2, 5]))
    array([5, 7, 1, 2, 3])
    """
    columns = named_keys(keys)
    call = Call("segmented_sort", columns | named("payloads", payloads), threads, scratch_limit)
    bounds, count = call.read("offsets", offsets), len(columns)
    results = call.copies(call.arguments)
    _core.segmented_sort(call.executor, results[:count], results[count:], bounds, bool(descending))
    return like_keys(keys, call.results(results))


def segmented_sort_(
    keys: Keys,
    *payloads: Array,
    offsets: Array,
    descending: bool = False,
    threads: int | None = None,
    scratch_limit: int | None = None,
) -> None:
    """`segmented_sort`, in place.

    Args:
        keys: A column, or a tuple of them with the most significant first.
        payloads: Arrays with a row for each key, which moves with it.
        offsets: Where each range starts, and then where the last one ends.
        descending: Put the largest key first.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    >>> indices, weight = np.array([7, 5, 3]), np.array([0.7, 0.5, 0.3])
    >>> zs.segmented_sort_(indices, weight, offsets=np.array([0, 2, 3]))
    >>> weight
    array([0.5, 0.7, 0.3])
    """
    columns = named_keys(keys)
    call = Call("segmented_sort_", columns | named("payloads", payloads), threads, scratch_limit)
    arrays, bounds, count = call.arguments, call.read("offsets", offsets), len(columns)
    with call.writing(arrays, [bounds]):
        _core.segmented_sort(
            call.executor, arrays[:count], arrays[count:], bounds, bool(descending)
        )
