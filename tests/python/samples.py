"""Random inputs, and plain NumPy versions of what several tests compare with.

Hypothesis draws the sizes, types and seeds, and NumPy fills the arrays.
"""

import numpy as np
from hypothesis import strategies as st

ID_TYPES = ["int32", "int64", "uint8", "int16", "uint32", "uint64"]
NUMBER_TYPES = ["float32", "float64", "float16", "int8", "uint16", *ID_TYPES]
PAYLOAD_TYPES = [*NUMBER_TYPES, "bool", "complex64", "complex128"]
ITEM_SHAPES = [(), (3,), (2, 3), (1,), (0,)]


def one_of(draw, *choices):
    return draw(st.sampled_from(choices))


def generator(draw):
    return np.random.default_rng(draw(st.integers(0, 2**32)))


def size(draw):
    return one_of(draw, 200, 33, 0, 1, 2, 7, 700)


def keys(draw, shape):
    """Ties, both ends of the type's range, and for floats NaN, infinities and both zeros."""
    dtype, random = np.dtype(one_of(draw, *NUMBER_TYPES, "bool")), generator(draw)
    if dtype.kind == "f":
        pool = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, *random.normal(size=9)]
    elif dtype.kind == "b":
        pool = [False, True]
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        pool = [low, high, 0, *random.integers(low, high, 9, dtype)]
    return random.choice(np.array(pool, dtype), shape)


def payload(draw, length, types=PAYLOAD_TYPES):
    shape, dtype = (length, *one_of(draw, *ITEM_SHAPES)), np.dtype(one_of(draw, *types))
    values = generator(draw).integers(0, 100, (2, *shape))
    if dtype.kind == "b":
        return values[0] < 50
    return (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)


def payloads(draw, length):
    return [payload(draw, length) for _ in range(one_of(draw, 1, 0, 3))]


def reducible(draw, length, reduce):
    """Values whose reduction is exact in any order, and fits their dtype."""
    if reduce in ("first", "last"):
        return payload(draw, length)
    values = payload(draw, length, PAYLOAD_TYPES if reduce == "sum" else NUMBER_TYPES)
    if values.dtype.kind == "f" and reduce == "prod":
        return np.where(values < 50, 1, -1).astype(values.dtype)
    if values.dtype.kind in "iu" and values.itemsize < 8 and reduce in ("sum", "prod"):
        values[20 if reduce == "sum" else 2 :] = reduce == "prod"
        values[:20] %= 3
        return -values if values.dtype.kind == "i" else values
    if values.dtype.kind == "i":
        return values - values.dtype.type(50)
    return values % 3 if values.dtype == np.float16 else values


def ids(draw, length, extent, dtype):
    random = generator(draw)
    pool = random.integers(0, min(extent, np.iinfo(dtype).max), one_of(draw, 12, 1, 60))
    return random.choice(pool, length).astype(dtype)


def edges(draw, extents=(20, 1, 300, 70_000), dtype=None):
    """A row, a column and a shape, with duplicates."""
    length, shape = size(draw), (one_of(draw, *extents), one_of(draw, *extents))
    row, col = (ids(draw, length, n, dtype or one_of(draw, *ID_TYPES)) for n in shape)
    return row, col, shape


def offsets(draw, length):
    cuts = generator(draw).integers(0, length + 1, one_of(draw, 5, 0, 90))
    return np.array([0, *sorted(cuts), length], one_of(draw, "int64", "int32", "uint16"))


def ranks(column, descending=False):
    """Integers in the order of the values, with NaN last in both directions."""
    numbers = np.unique(column, return_inverse=True)[1].reshape(column.shape)
    return np.where(column != column, column.size, -numbers if descending else numbers)


def order_of(*columns, descending=False):
    return np.lexsort([ranks(column, descending) for column in reversed(columns)])


def reduce_rows(rows, reduce):
    if reduce in ("first", "last"):
        return rows[0 if reduce == "first" else -1]
    if reduce in ("min", "max", "argmin", "argmax"):
        return getattr(rows, reduce)(axis=0)
    if reduce == "mean":
        return (rows.sum(axis=0, dtype=np.float64) / len(rows)).astype(rows.dtype)
    wide = np.float32 if rows.dtype == np.float16 else rows.dtype
    return getattr(rows, reduce)(axis=0, dtype=wide).astype(rows.dtype)


def reduce_groups(values, groups, reduce, if_empty=None):
    """`groups` holds the positions of each group's rows."""
    out = np.empty((len(groups), *values.shape[1:]), np.int64 if "arg" in reduce else values.dtype)
    for i, group in enumerate(groups):
        if len(group) == 0:
            out[i] = if_empty
        else:
            result = reduce_rows(values[group], reduce)
            out[i] = np.asarray(group)[result] if "arg" in reduce else result
    return out


def duplicates(row, col):
    """The positions of each distinct edge, in the order of the edges."""
    found = {}
    for position, edge in enumerate(zip(row.tolist(), col.tolist(), strict=True)):
        found.setdefault(edge, []).append(position)
    return [found[edge] for edge in sorted(found)]


def coalesced(row, col, values, reducers):
    groups = duplicates(row, col)
    columns = zip((row, col, *values), ("first", "first", *reducers), strict=True)
    return tuple(reduce_groups(column, groups, reduce) for column, reduce in columns)


def merging(draw, length):
    """Some payloads, and a reducer for each."""
    names = ("sum", "prod", "min", "max", "mean", "first", "last")
    reducers = [one_of(draw, *names) for _ in range(one_of(draw, 1, 0, 3))]
    return [reducible(draw, length, reduce) for reduce in reducers], reducers
