import numpy as np
import samples
import scipy.stats
from samples import one_of, order_of
from spaces import assert_same, for_examples

import zipstride as zs


def pairs(row, col):
    return list(zip(row.tolist(), col.tolist(), strict=True))


def small_graph(draw):
    length = samples.size(draw)
    return [samples.ids(draw, length, 15, one_of(draw, *samples.ID_TYPES)) for _ in range(2)]


@for_examples
def test_find_edges(space, draw):
    (row, col), (u, v) = small_graph(draw), small_graph(draw)
    order, u = order_of(row, col), u.astype(np.int64) - 1
    row, col = row[order], col[order]
    edges = pairs(row, col)
    found = space.call(zs.find_edges, row, col, u, v, shape=one_of(draw, None, (15, 2**40)))
    assert found.tolist() == [edges.index(e) if e in edges else -1 for e in pairs(u, v)]


@for_examples
def test_merge_and_difference(space, draw):
    a, b = (samples.coalesced(*small_graph(draw), [], []) for _ in range(2))
    values, reducers = samples.merging(draw, len(a[0]) + len(b[0]))
    ends = [np.array(x.tolist() + y.tolist(), np.int64) for x, y in zip(a, b, strict=True)]
    expected = samples.coalesced(*ends, values, reducers)
    a, b = (*a, *(v[: len(a[0])] for v in values)), (*b, *(v[len(a[0]) :] for v in values))

    found = space.call(zs.merge, a, b, reduce=reducers)
    assert pairs(*found[:2]) == pairs(*expected[:2])
    assert_same(found[2:], expected[2:])

    removed = set(pairs(*b[:2]))
    kept = np.array([edge not in removed for edge in pairs(*a[:2])], bool)
    assert_same(space.call(zs.difference, a, one_of(draw, b, b[:2])), [array[kept] for array in a])


@for_examples
def test_subgraph(space, draw):
    row, col = small_graph(draw)
    payloads, relabel = samples.payloads(draw, len(row)), one_of(draw, True, False)
    vertices = given = samples.generator(draw).permutation(300)[: one_of(draw, 200, 0, 300)]
    if one_of(draw, False, True):
        vertices, given = np.sort(vertices), np.isin(np.arange(300), vertices)
    options = {"relabel": relabel, "shape": one_of(draw, None, (300, 300)), "return_index": True}
    *found, index = space.call(zs.subgraph, row, col, *payloads, vertices=given, **options)

    assert_same(index, np.flatnonzero(np.isin(row, vertices) & np.isin(col, vertices)))
    ends = [vertices[ids] if relabel else ids for ids in found[:2]]
    assert pairs(*ends) == pairs(row[index], col[index])
    assert_same(found[2:], [payload[index] for payload in payloads])


def matrix_case(draw):
    length = samples.size(draw)
    indptr = samples.offsets(draw, length)
    indices = samples.ids(draw, length, 70_000, one_of(draw, *samples.ID_TYPES))
    row = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
    return row, (indptr, indices, *samples.payloads(draw, length))


@for_examples
def test_top_k(space, draw):
    row, matrix = matrix_case(draw)
    scores, k = samples.keys(draw, len(row)), one_of(draw, 3, 0, 1, 2**62)
    order = order_of(-row, scores, descending=True)
    expected = np.sort(order[np.arange(len(row)) - matrix[0][row].astype(np.int64) < k])
    rows, *found, index = space.call(zs.top_k, *matrix, scores=scores, k=k, return_index=True)
    assert_same(index, expected)
    assert rows.tolist() == row[index].tolist()
    assert_same(found, [array[index] for array in matrix[1:]])


@for_examples
def test_sample_neighbors(space, draw):
    row, matrix = matrix_case(draw)
    queries = samples.ids(draw, one_of(draw, 9, 0), len(matrix[0]) - 1, "int32")
    options = {"rows": queries, "fanout": one_of(draw, 3, 0, 70, 2**62), "seed": 2**64 - 1}
    result = space.call(zs.sample_neighbors, *matrix, **options, return_index=True)
    rows, *found, index = result

    counts = np.minimum(np.diff(matrix[0]).astype(np.int64)[queries], options["fanout"])
    assert rows.tolist() == row[index].tolist() == np.repeat(queries, counts).tolist()
    assert all(len(set(drawn)) == len(drawn) for drawn in np.split(index, np.cumsum(counts)))
    assert_same(found, [array[index] for array in matrix[1:]])
    assert_same(zs.sample_neighbors(*matrix, **options, threads=1), result[:-1])


def test_samples_are_uniform_and_follow_the_seed():
    matrix, rows = (np.array([0, 50]), np.arange(50)), np.zeros(2000, int)
    first, second = (zs.sample_neighbors(*matrix, rows=rows, fanout=5, seed=s)[1] for s in (1, 2))
    assert scipy.stats.chisquare(np.bincount(first, minlength=50)).pvalue > 0.001
    assert np.mean(first == second) < 0.1
