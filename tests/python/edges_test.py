import numpy as np
import pytest
import samples
from samples import one_of, order_of
from spaces import assert_same, for_examples

import zipstride as zs

EXTENTS = (20, 1, 70_000, 2**40, 2**63 - 1)


def sort_case(draw):
    row, col, shape = samples.edges(draw, EXTENTS)
    name = one_of(draw, "row_col", "col_row", "row")
    order = order_of(*{"row_col": (row, col), "col_row": (col, row), "row": (row,)}[name])
    arrays = (row, col, *samples.payloads(draw, len(row)))
    return arrays, {"shape": one_of(draw, None, shape), "order": name}, [a[order] for a in arrays]


@for_examples
def test_sort_coo(space, draw):
    arrays, options, expected = sort_case(draw)
    assert_same(space.call(zs.sort_coo, *arrays, **options), expected)


@pytest.mark.in_place
@for_examples
def test_sort_coo_in_place(space, draw):
    arrays, options, expected = sort_case(draw)
    arrays = space.arrays(*arrays)
    assert zs.sort_coo_(*arrays, **options) is None
    assert_same(space.numpy(arrays), expected)


@for_examples
def test_coalesce(space, draw):
    row, col, shape = samples.edges(draw, EXTENTS)
    values, reducers = samples.merging(draw, len(row))
    options = {"reduce": reducers, "shape": one_of(draw, None, shape)}
    *found, inverse, counts = space.call(
        zs.coalesce, row, col, *values, **options, return_inverse=True, return_counts=True
    )
    assert_same(found, samples.coalesced(row, col, values, reducers))
    assert_same((found[0][inverse], found[1][inverse]), (row, col))
    assert counts.tolist() == [len(group) for group in samples.duplicates(row, col)]
    assert space.call(zs.is_coalesced, *found[:2])
    unchanged = np.array_equal(found[0], row) and np.array_equal(found[1], col)
    assert space.call(zs.is_coalesced, row, col) == unchanged


@pytest.mark.in_place
@for_examples
def test_coalesce_in_place(space, draw):
    row, col, _ = samples.edges(draw)
    values, reducers = samples.merging(draw, len(row))
    arrays = space.arrays(row, col, *values)
    expected = samples.coalesced(row, col, values, reducers)
    assert_same(space.numpy(zs.coalesce_(*arrays, reduce=reducers)), expected)
    assert_same([array[: len(expected[0])] for array in space.numpy(arrays)], expected)


@for_examples
def test_symmetrize(space, draw):
    row, col, _ = samples.edges(draw, (9, 300), one_of(draw, *samples.ID_TYPES))
    values, reducers = samples.merging(draw, len(row))
    loops = one_of(draw, "keep", "mirror", "remove")
    copies = np.where(row == col, {"keep": 1, "mirror": 2, "remove": 0}[loops], 2)
    source = np.repeat(np.arange(len(row)), copies)
    mirrored = np.diff(source, prepend=-1) == 0
    ends = np.where(mirrored, [col[source], row[source]], [row[source], col[source]])
    assert_same(
        space.call(zs.symmetrize, row, col, *values, reduce=reducers, self_loops=loops),
        samples.coalesced(*ends, [array[source] for array in values], reducers),
    )


def test_symmetrize_widens_the_narrower_ids(space):
    found = space.call(zs.symmetrize, np.array([1], np.int8), np.array([1000], np.int32))
    assert_same(found, tuple(np.array([[1, 1000], [1000, 1]], np.int32)))


@for_examples
def test_filters(space, draw):
    row, col, _ = samples.edges(draw, (5, 20))
    arrays = (row, col, *samples.payloads(draw, len(row)))
    assert_same(space.call(zs.remove_self_loops, *arrays), [a[row != col] for a in arrays])
    mask = samples.generator(draw).random(len(row)) < one_of(draw, 0.3, 0.9, 0, 1)
    given = mask.astype(one_of(draw, "bool", "int32"))
    assert_same(space.call(zs.remove_edges, *arrays, mask=given), [a[~mask] for a in arrays])


@for_examples
def test_degrees(space, draw):
    row, _, shape = samples.edges(draw)
    size = one_of(draw, None, shape[0])
    expected = np.bincount(row.astype(np.int64), minlength=size or 0)
    assert_same(space.call(zs.degrees, row, size=size), expected)


@for_examples
def test_renumber(space, draw):
    dtype, shape = one_of(draw, *samples.ID_TYPES), (one_of(draw, 2, 1, 3), samples.size(draw))
    random, limits = samples.generator(draw), np.iinfo(dtype)
    ids = random.choice(random.integers(limits.min, limits.max, 150, dtype), shape)
    *new_ids, original = space.call(zs.renumber, *ids)
    assert_same(original, np.unique(ids))
    assert_same([original[column] for column in new_ids], list(ids))


def test_int32_ids_do_not_overflow(space):
    row, col = np.array([[69_999, 40_000, 2, 40_000], [0, 1, 3, 1]], np.int32)
    found = space.call(zs.coalesce, row, col, np.ones(4), shape=(70_000, 70_000))
    assert [array.tolist() for array in found] == [[2, 40_000, 69_999], [3, 1, 0], [1, 2, 1]]


@pytest.mark.only("numpy", "torch_cuda", "cupy")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("divisor", [None, 8])
def test_a_large_graph_with_threads_and_limits(space, threads, divisor):
    random = np.random.default_rng(1)
    row, col = random.integers(0, 3000, (2, 1 << 20), np.int32)
    keys, counts = np.unique(row * 3000 + col, return_counts=True)
    options = {"threads": threads, "scratch_limit": divisor and 3 * row.nbytes // divisor}
    found = space.call(zs.coalesce, row, col, np.ones(len(row), np.float32), **options)
    assert_same(found, (keys // 3000, keys % 3000, counts.astype(np.float32)))
