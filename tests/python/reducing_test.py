import itertools

import numpy as np
import pytest
import samples
from samples import one_of, reduce_groups
from spaces import assert_same, for_examples

import zipstride as zs

ARITHMETIC = ("sum", "prod", "min", "max", "mean")


def empty_value(draw, values, reduce):
    """What to pass, and what to expect."""
    if values.dtype.kind in "fiu" and one_of(draw, False, True):
        return 7, 7
    return None, {"prod": 1, "argmin": -1, "argmax": -1}.get(reduce, 0)


@for_examples
def test_segmented_reduce(space, draw):
    length, reduce = samples.size(draw), one_of(draw, *ARITHMETIC, "argmin", "argmax")
    values, offsets = samples.reducible(draw, length, reduce), samples.offsets(draw, length)
    given, if_empty = empty_value(draw, values, reduce)
    groups = [list(range(*bounds)) for bounds in itertools.pairwise(offsets.tolist())]
    found = space.call(zs.segmented_reduce, values, offsets, reduce=reduce, if_empty=given)
    assert_same(found, reduce_groups(values, groups, reduce, if_empty))


@for_examples
def test_reduce_by_key(space, draw):
    length, reduce = samples.size(draw), one_of(draw, *ARITHMETIC, "argmax")
    values = samples.reducible(draw, length, reduce)
    keys = tuple(samples.ids(draw, length, 2, dtype) for dtype in ("int8", "int64"))
    runs = itertools.groupby(range(length), lambda i: (keys[0][i], keys[1][i]))
    groups = [list(positions) for _, positions in runs]
    heads = [reduce_groups(key, groups, "first") for key in keys]
    found = space.call(zs.reduce_by_key, keys, values, reduce=reduce)
    assert_same(found, (heads, reduce_groups(values, groups, reduce)))


def scatter_case(draw, reducers):
    length, size, reduce = samples.size(draw), one_of(draw, 20, 1, 300), one_of(draw, *reducers)
    indices = samples.ids(draw, length, size, one_of(draw, *samples.ID_TYPES))
    return indices, size, reduce


@for_examples
def test_scatter(space, draw):
    indices, size, reduce = scatter_case(draw, ARITHMETIC)
    values = samples.reducible(draw, len(indices), reduce)
    given, if_empty = empty_value(draw, values, reduce)
    groups = [np.flatnonzero(indices == np.int64(target)) for target in range(size)]
    found = space.call(zs.scatter, values, indices, size=size, reduce=reduce, if_empty=given)
    assert_same(found, reduce_groups(values, groups, reduce, if_empty))


@pytest.mark.in_place
@for_examples
def test_scatter_in_place_matches_ufunc_at(space, draw):
    ufuncs = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
    indices, size, reduce = scatter_case(draw, ufuncs)
    expected, values = np.split(samples.reducible(draw, size + len(indices), reduce), [size])
    out = space.array(expected)
    zs.scatter_(*space.arrays(values, indices), out=out, reduce=reduce)
    ufuncs[reduce].at(expected, indices.astype(np.int64), values)
    assert_same(space.numpy(out), expected)


def test_extremes_of_unsigned_integers_and_nan(space):
    offsets = np.array([0, 3])
    for dtype in (np.uint32, np.uint64):
        values = np.array([1, np.iinfo(dtype).max, 5], dtype)
        assert space.call(zs.segmented_reduce, values, offsets, reduce="max") == values[1]
        assert space.call(zs.scatter, values, np.zeros(3, int), reduce="min") == 1
    values = np.array([1, np.nan, 5])
    assert np.isnan(space.call(zs.segmented_reduce, values, offsets, reduce="min"))
