import numpy as np
import pytest
import samples
from samples import one_of, order_of
from spaces import assert_same, for_examples

import zipstride as zs


def key_columns(draw, length):
    return tuple(samples.keys(draw, length) for _ in range(one_of(draw, 2, 1, 4)))


@for_examples
def test_sort_and_argsort_match_lexsort(space, draw):
    length, descending = samples.size(draw), one_of(draw, False, True)
    keys, payloads = key_columns(draw, length), samples.payloads(draw, length)
    order = order_of(*keys, descending=descending)
    ordered = tuple(key[order] for key in keys)

    assert_same(space.call(zs.argsort, keys, descending=descending), order)
    expected = (ordered, *(payload[order] for payload in payloads)) if payloads else ordered
    assert_same(space.call(zs.sort, keys, *payloads, descending=descending), expected)
    assert space.call(zs.is_sorted, ordered, descending=descending)
    in_order = bool((order == np.arange(length)).all())
    assert space.call(zs.is_sorted, keys, descending=descending) == in_order


@for_examples
def test_sort_along_an_axis(space, draw):
    shape = one_of(draw, (5, 70), (90,), (3, 4, 5), (0, 3), (1, 1))
    axis, descending = one_of(draw, *range(-len(shape), len(shape))), one_of(draw, False, True)
    keys, values = samples.keys(draw, shape), samples.keys(draw, shape)
    order = np.argsort(samples.ranks(keys, descending), axis, kind="stable")
    expected = [np.take_along_axis(array, order, axis) for array in (keys, values)]

    options = {"axis": axis, "descending": descending}
    assert_same(space.call(zs.argsort, keys, **options), order)
    assert_same(space.call(zs.sort, keys, **options), expected[0])
    assert_same(space.call(zs.sort, keys, values, **options), expected)


def segments_case(draw):
    length, descending = samples.size(draw), one_of(draw, False, True)
    keys, offsets = key_columns(draw, length), samples.offsets(draw, length)
    segment = np.searchsorted(offsets, np.arange(length), side="right")
    order = order_of(-segment if descending else segment, *keys, descending=descending)
    return keys, samples.payload(draw, length), offsets, descending, order


@for_examples
def test_segmented_sort(space, draw):
    keys, payload, offsets, descending, order = segments_case(draw)
    found = space.call(zs.segmented_sort, keys, payload, offsets=offsets, descending=descending)
    assert_same(found, ([key[order] for key in keys], payload[order]))


@pytest.mark.in_place
@for_examples
def test_sorts_in_place(space, draw):
    keys, payload, offsets, descending, order = segments_case(draw)
    *columns, moved = arrays = space.arrays(*keys, payload)
    zs.segmented_sort_(columns, moved, offsets=space.array(offsets), descending=descending)
    assert_same(space.numpy(arrays), [array[order] for array in (*keys, payload)])

    *columns, moved = arrays = space.arrays(*keys, payload)
    zs.sort_(columns, moved, descending=descending)
    order = order_of(*keys, descending=descending)
    assert_same(space.numpy(arrays), [array[order] for array in (*keys, payload)])
