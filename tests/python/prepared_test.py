"""Groups, Graph and unique, on every array library."""

import pickle

import numpy as np
import pytest
from spaces import assert_same

import zipstride as zs

RANDOM = np.random.default_rng(1)
ROW = np.concatenate([RANDOM.integers(0, 40, 600), np.full(700, 3)])  # Rows 40 to 44 are empty.
RANDOM.shuffle(ROW)
COL, WEIGHT, X = (
    RANDOM.integers(0, 45, 1300),
    RANDOM.normal(size=1300),
    RANDOM.normal(size=(45, 20)),
)
REDUCERS = {"sum": np.sum, "mean": np.mean, "min": np.min, "max": np.max}


def by_group(values, index, reduce):
    parts = [values[index == group] for group in range(45)]
    return np.array([REDUCERS[reduce](p, axis=0) if len(p) else 0 * values[0] for p in parts])


@pytest.mark.parametrize("reduce", [*REDUCERS, "prod"])
def test_groups_have_the_bits_of_scatter(space, reduce):
    groups = zs.Groups(space.array(ROW), size=45)
    for values in (WEIGHT, X[COL].astype(np.float32), COL):
        expected = zs.scatter(values, ROW, size=45, reduce=reduce)
        assert_same(space.call(groups.reduce, values, reduce=reduce), expected)


@pytest.mark.only("numpy", "torch", "jax", "torch_cuda", "cupy")
def test_softmax(space):
    powers = np.exp(X[COL])
    found = space.call(zs.Groups(space.array(ROW)).softmax, X[COL] + 900)
    np.testing.assert_allclose(found, powers / by_group(powers, ROW, "sum")[ROW])


@pytest.mark.parametrize("reduce", REDUCERS)
def test_aggregate(space, reduce):
    graph = zs.Graph(*space.arrays(ROW, COL), shape=(45, 45))
    found = space.call(graph.aggregate, X, weights=WEIGHT, reduce=reduce)
    np.testing.assert_allclose(found, by_group(X[COL] * WEIGHT[:, None], ROW, reduce), atol=1e-12)
    assert_same(found, zs.Graph(ROW, COL).aggregate(X, weights=WEIGHT, reduce=reduce, threads=1))
    found = space.call(graph.aggregate, X[:, 0], reduce=reduce)
    np.testing.assert_allclose(found, by_group(X[COL, 0], ROW, reduce), atol=1e-12)


def test_positions_count_in_the_given_order(space):
    by_row = np.argsort(ROW, kind="stable")
    indptr = np.searchsorted(ROW[by_row], np.arange(46))
    for graph, row, col in [
        (zs.Graph(*space.arrays(ROW, COL)), ROW, COL),
        (zs.Graph.from_csr(*space.arrays(indptr, COL[by_row])), ROW[by_row], COL[by_row]),
    ]:
        first = {edge: i for i, edge in reversed(list(enumerate(zip(row, col, strict=True))))}
        u, v = RANDOM.integers(-1, 47, (2, 500))
        expected = [first.get(edge, -1) for edge in zip(u, v, strict=True)]
        assert space.call(graph.find, u, v).tolist() == expected

        members = np.array([9, 3, 30])
        for batch in (
            graph.sample(space.array(members), [5, -1], seed=4),
            graph.subgraph(space.array(members)),
        ):
            vertices, *ends, edges = space.numpy(batch[:4])
            assert_same([vertices[end] for end in ends], [row[edges], col[edges]])
            assert sum(batch.vertices_per_hop) == len(vertices) and sum(batch.edges_per_hop) == len(
                edges
            )
        assert (
            sorted(edges) == np.flatnonzero(np.isin(row, members) & np.isin(col, members)).tolist()
        )


def test_a_sample_is_the_same_everywhere(space):
    seeds = np.array([3, 8])
    for replace in (False, True):
        batch = zs.Graph(*space.arrays(ROW, COL)).sample(
            space.array(seeds), [80, 3], seed=2, replace=replace
        )
        expected = zs.Graph(ROW, COL).sample(seeds, [80, 3], seed=2, replace=replace, threads=1)
        assert_same(space.numpy(batch[:4]), expected[:4])
        assert batch[4:] == expected[4:]


def test_unique(space):
    keys = (
        RANDOM.integers(-3, 3, 900).astype(np.int8),
        RANDOM.integers(0, 4, 900) / 2,
        COL[:900] - 9,
    )
    options = {"return_index": True, "return_inverse": True, "return_counts": True}
    table, *facts = np.unique(np.stack(keys, 1), axis=0, **options)
    distinct, sums, *found = space.call(zs.unique, keys, ROW[:900], **options)
    assert_same(
        distinct, [column.astype(key.dtype) for column, key in zip(table.T, keys, strict=True)]
    )
    assert_same(found, [fact.ravel() for fact in facts])
    assert sums.tolist() == np.bincount(found[1], ROW[:900]).tolist()
    assert_same(space.call(zs.unique, np.array([np.nan, 1, np.nan])), np.array([1, np.nan]))


def test_they_own_their_arrays_and_pickle():
    row, col = ROW.copy(), COL.copy()
    graph, groups = zs.Graph(row, col), zs.Groups(row)
    expected = graph.aggregate(X), groups.softmax(WEIGHT)
    row[:] = col[:] = 10**9
    graph, groups = pickle.loads(pickle.dumps((graph, groups)))
    assert_same((graph.aggregate(X), groups.softmax(WEIGHT)), expected)
    assert len(pickle.dumps(graph)) < 9 * len(ROW)


def test_nothing_at_all():
    none = np.zeros(0, int)
    assert zs.Groups(none, size=2).reduce(np.zeros((0, 3))).tolist() == [[0] * 3] * 2
    assert zs.Graph(none, none).aggregate(np.zeros(0)).shape == (0,)
    assert zs.Graph(none, none).sample(none, [2], seed=0).vertices_per_hop == [0, 0]
    assert zs.unique(none, return_index=True)[1].shape == (0,)


GRAPH = zs.Graph(ROW, COL)


@pytest.mark.parametrize(
    "error, words, call",
    [
        (IndexError, "index id 39", lambda: zs.Groups(np.array([39]), size=3)),
        (TypeError, "integers", lambda: zs.Groups(WEIGHT)),
        (ValueError, "1300 items", lambda: zs.Groups(ROW).reduce(X)),
        (TypeError, "floats", lambda: zs.Groups(ROW).softmax(COL)),
        (OverflowError, "int8", lambda: zs.Groups(ROW).reduce(COL.astype(np.int8))),
        (IndexError, "col id", lambda: zs.Graph(ROW, COL, shape=(45, 5))),
        (ValueError, "ascend", lambda: zs.Graph.from_csr(np.array([0, 2, 1]), COL[:1])),
        (ValueError, "45 columns", lambda: GRAPH.aggregate(X[1:])),
        (ValueError, "1300 edges", lambda: GRAPH.aggregate(X, weights=WEIGHT[1:])),
        (TypeError, "floats", lambda: GRAPH.aggregate(COL[:45], weights=COL)),
        (ValueError, "twice", lambda: GRAPH.sample(np.array([1, 1]), [1], seed=0)),
        (ValueError, "twice", lambda: GRAPH.subgraph(np.array([1, 1]))),
        (IndexError, "45", lambda: GRAPH.subgraph(np.array([45]))),
        (ValueError, "fanouts.1.", lambda: GRAPH.sample(COL[:1], [1, -2], seed=0)),
        (ValueError, "square", lambda: zs.Graph(ROW, COL, shape=(45, 46)).subgraph(COL[:1])),
    ],
)
def test_errors(error, words, call):
    with pytest.raises(error, match=words):
        call()
