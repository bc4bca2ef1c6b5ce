import numpy as np
import pytest
import samples
import scipy.sparse
from samples import one_of, order_of
from spaces import assert_same, for_examples, run_property

import zipstride as zs


def assert_offsets(found, row, rows):
    assert found.tolist() == np.searchsorted(row.astype(np.int64), np.arange(rows + 1)).tolist()
    assert found.itemsize >= 4


def compress_case(draw):
    row, col, shape = samples.edges(draw, (20, 1, 300))
    values, reducers = samples.merging(draw, len(row))
    arrays, options = (row, col, *values), {"shape": shape}
    if one_of(draw, False, True):
        return arrays, options | {"reduce": reducers}, samples.coalesced(row, col, values, reducers)
    return arrays, options, [array[order_of(row, col)] for array in arrays]


@for_examples
def test_coo_to_csr(space, draw):
    arrays, options, (row, *expected) = compress_case(draw)
    indptr, *found = space.call(zs.coo_to_csr, *arrays, **options)
    assert_same(found, expected)
    assert_offsets(indptr, row, options["shape"][0])
    assert_offsets(space.call(zs.offsets_from_sorted, row), row, max(row.tolist(), default=-1) + 1)


@pytest.mark.in_place
@for_examples
def test_coo_to_csr_in_place(space, draw):
    arrays, options, (row, *expected) = compress_case(draw)
    arrays = space.arrays(*arrays)
    indptr, *found = space.numpy(zs.coo_to_csr_(*arrays, **options))
    assert_same(found, expected)
    assert_offsets(indptr, row, options["shape"][0])
    assert_same([array[: len(row)] for array in space.numpy(arrays)], [row, *expected])


@for_examples
def test_expanding_and_transposing_a_csr(space, draw):
    length, columns = samples.size(draw), one_of(draw, 20, 300)
    indptr, payloads = samples.offsets(draw, length), samples.payloads(draw, length)
    col = samples.ids(draw, length, columns, one_of(draw, *samples.ID_TYPES))
    row = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
    shape = (len(indptr) - 1, columns)

    found = space.call(zs.csr_to_coo, indptr, col, *payloads, shape=one_of(draw, None, shape))
    assert found[0].tolist() == row.tolist()
    assert_same(found[1:], [col, *payloads])

    order = order_of(col)
    found = space.call(zs.transpose_csr, indptr, col, *payloads, shape=shape)
    assert_offsets(found[0], col[order], columns)
    assert found[1].tolist() == row[order].tolist()
    assert_same(found[2:], [payload[order] for payload in payloads])


@pytest.mark.parametrize("kind", [scipy.sparse.coo_array, scipy.sparse.coo_matrix])
def test_to_csr_matches_scipy(kind):
    def check(draw):
        row, col, shape = samples.edges(draw, dtype=one_of(draw, "int32", "int64"))
        dtype = one_of(draw, "float32", "int16", "bool", "complex128", "uint64")
        data = samples.generator(draw).integers(0, 3, len(row)).astype(dtype)
        matrix = kind((data, (row, col)), shape=shape, copy=True)
        found, expected = zs.to_csr(matrix), matrix.tocsr()

        assert (type(found), found.shape) == (type(expected), shape)
        assert found.has_canonical_format
        found.check_format(full_check=True)
        assert np.array_equal(found.indptr, expected.indptr)
        assert np.array_equal(found.indices, expected.indices)
        assert_same(found.data, expected.data)
        assert matrix.row.tolist() == row.tolist()

    run_property(check, 40)


@pytest.mark.only("cupy")
def test_to_csr_of_a_cupy_matrix(space):
    import cupyx.scipy.sparse

    row, col = np.random.default_rng(1).integers(0, 30, (2, 500), np.int32)
    expected = scipy.sparse.coo_matrix((np.ones(500), (row, col)), shape=(30, 31))
    found = zs.to_csr(cupyx.scipy.sparse.coo_matrix(expected)).get()
    for part in ("indptr", "indices", "data"):
        assert_same(getattr(found, part), getattr(expected.tocsr(), part))
