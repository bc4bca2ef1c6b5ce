"""Strides, ranks and dtypes that a job's columns do not have themselves."""

import numpy as np
import pytest
import samples
from packages import need
from samples import one_of, order_of
from spaces import assert_same, for_examples, run_property

import zipstride as zs


def view_of(draw, space, values):
    """A larger array, and the slices of it that hold `values`."""
    steps = [one_of(draw, 2, 1, -1 if space.negative_strides else 3) for _ in values.shape]
    shape = [2 + n * abs(step) for n, step in zip(values.shape, steps, strict=True)]
    slices = tuple(slice(1, -1, step) if step > 0 else slice(-2, 0, step) for step in steps)
    whole = np.ones(shape, values.dtype)
    whole[slices] = values
    return whole, slices


@pytest.mark.in_place
@for_examples
def test_strided_views_are_read_and_written_where_they_lie(space, draw):
    row, col, _ = samples.edges(draw, (9, 300))
    values, reducers = samples.merging(draw, len(row))
    layouts = [view_of(draw, space, array) for array in (row, col, *values)]
    wholes = [space.array(whole) for whole, _ in layouts]
    views = [whole[slices] for whole, (_, slices) in zip(wholes, layouts, strict=True)]
    ordered = [array[order_of(row, col)] for array in (row, col, *values)]
    merged = samples.coalesced(row, col, values, reducers)

    assert_same(space.numpy(zs.coo_to_csr(*views))[1:], ordered[1:])
    assert_same(space.numpy(zs.coalesce(*views, reduce=reducers)), merged)
    zs.sort_coo_(*views)
    for found, (whole, slices), expected in zip(wholes, layouts, ordered, strict=True):
        whole[slices] = expected
        assert_same(space.numpy(found), whole)
    assert_same(space.numpy(zs.coalesce_(*views, reduce=reducers)), merged)


def test_payloads_with_axes_in_any_order():
    def check(draw):
        row, col, _ = samples.edges(draw, (9,), "int32")
        axes = samples.generator(draw).permutation(4)
        values = samples.generator(draw).integers(0, 9, (len(row), 2, 3, 4)) * one_of(draw, 1, 1j)
        turned = values.transpose(axes).copy().transpose(np.argsort(axes))
        assert_same(zs.symmetrize(row, col, turned), zs.symmetrize(row, col, values))
        expected = samples.coalesced(row, col, [values], ["sum"])
        assert_same(zs.coalesce_(row, col, turned), expected)

    run_property(check, 30)


def test_read_only_and_broadcast_inputs():
    row, col = np.frombuffer(bytes([2, 0, 2]), np.uint8), np.broadcast_to(np.int64(5), 3)
    found = zs.coalesce(row, col, np.broadcast_to([1.0, 2.0], (3, 2)))
    assert [array.tolist() for array in found] == [[0, 2], [5, 5], [[1, 2], [2, 4]]]


@pytest.mark.parametrize("dtype", ["datetime64[s]", "U3", "S5", "i1,f8"])
def test_numpy_dtypes_that_dlpack_lacks_are_moved(dtype):
    keys, values = np.array([2, 0, 2, 1]), np.arange(8).astype(dtype)[::2]
    assert np.array_equal(zs.sort(keys, values)[1], values[[1, 3, 0, 2]])
    found = zs.coalesce(keys, keys, values, reduce="last")[2]
    assert found.dtype == values.dtype and np.array_equal(found, values[[1, 3, 2]])
    with pytest.raises(TypeError, match=r"payloads\[0\]"):
        zs.coalesce(keys, keys, values)
    with pytest.raises(TypeError, match="keys"):
        zs.argsort(values)


def test_bfloat16_sorts_and_adds_in_float32_and_float8_moves(torch):
    keys = torch.tensor([2.5, -1, torch.nan, 0], dtype=torch.bfloat16)
    found = zs.sort(keys, torch.arange(4.0).to(torch.float8_e4m3fn))
    assert (found[0][:3].tolist(), found[1].float().tolist()) == ([-1, 0, 2.5], [1, 3, 0, 2])
    zeros = torch.zeros(1000, dtype=torch.int32)
    assert zs.coalesce(zeros, zeros, torch.ones(1000, dtype=torch.bfloat16))[2].tolist() == [1000]


def test_jax_without_64_bit_types():
    jax = need("jax")
    with jax.enable_x64(False):
        row, col = jax.numpy.array([2, 0, 2]), jax.numpy.array([1, 1, 0])
        order, (indptr, indices) = zs.argsort((row, col)), zs.coo_to_csr(row, col)
        assert (order.dtype, order.tolist()) == (np.int32, [1, 2, 0])
        assert (indptr.tolist(), indices.tolist()) == ([0, 1, 1, 3], [1, 0, 1])


def test_a_short_result_does_not_keep_a_long_buffer():
    zeros = np.zeros(1000, np.int32)
    assert all(array.base is None for array in zs.coalesce(zeros, zeros))
