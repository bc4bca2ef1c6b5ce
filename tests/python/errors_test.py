"""Bad input raises an error that names the argument, and changes nothing."""

import re

import numpy as np
import pytest
import scipy.sparse
from packages import need
from spaces import assert_same

import zipstride as zs

ROW, COL, WEIGHT = np.array([2, 0, 2]), np.array([1, 1, 0]), np.array([0.5, 1.5, 2.5])
INDPTR = np.array([0, 1, 3])


def case(error, named, function, *arguments, **options):
    label = f"{function.__name__}-{named}"
    return pytest.param(error, named, function, arguments, options, id=label)


CASES = [
    case(TypeError, "row must hold integers", zs.sort_coo, WEIGHT, COL),
    case(TypeError, "col must hold integers", zs.coalesce_, ROW, WEIGHT, shape=(3, 3)),
    case(TypeError, "col must hold integers", zs.coo_to_csr_, ROW, COL > 0),
    case(TypeError, "row must be an array", zs.sort_coo, [2, 0, 2], COL),
    case(TypeError, "keys", zs.sort_, WEIGHT * 1j),
    case(TypeError, "payloads[0] is complex", zs.coalesce_, ROW, COL, WEIGHT * 1j, reduce="max"),
    case(TypeError, "payloads[0] holds bools", zs.coalesce_, ROW, COL, COL > 0, reduce="mean"),
    case(TypeError, "shape", zs.sort_coo_, ROW, COL, shape=3),
    case(TypeError, "shape[1]", zs.sort_coo_, ROW, COL, shape=(3, 2.0)),
    case(TypeError, "mask", zs.remove_edges, ROW, COL, mask=WEIGHT),
    case(TypeError, "ids[1]", zs.renumber, ROW, COL.astype(np.int32)),
    case(TypeError, "out", zs.scatter_, WEIGHT, ROW, out=WEIGHT.astype(np.float32)),
    case(TypeError, "offsets", zs.segmented_reduce, WEIGHT, INDPTR * 1.0),
    case(ValueError, "col has 2 entries", zs.sort_coo_, ROW, COL[:2]),
    case(ValueError, "payloads[1] has 2", zs.coo_to_csr_, ROW, COL, WEIGHT, WEIGHT[:2]),
    case(ValueError, "payloads[0] is a scalar", zs.sort_coo, ROW, COL, np.array(1.0)),
    case(ValueError, "row must have one axis", zs.sort_coo_, ROW[:, None], COL),
    case(ValueError, "keys is empty", zs.argsort, ()),
    case(ValueError, "keys is a scalar", zs.sort, np.array(1)),
    case(ValueError, "values is a scalar", zs.segmented_reduce, np.array(1), INDPTR),
    case(ValueError, "axis", zs.sort_, ROW, axis=1),
    case(ValueError, "payloads[0] has the shape", zs.sort_, np.eye(3), WEIGHT),
    case(ValueError, "reduce", zs.coalesce_, ROW, COL, reduce="add"),
    case(ValueError, "reduce has 2", zs.coalesce_, ROW, COL, WEIGHT, reduce=["sum", "max"]),
    case(ValueError, "order", zs.sort_coo_, ROW, COL, order="col"),
    case(ValueError, "self_loops", zs.symmetrize, ROW, COL, self_loops=True),
    case(ValueError, "shape", zs.symmetrize, ROW, COL, shape=(3, 4)),
    case(ValueError, "shape[0]", zs.sort_coo_, ROW, COL, shape=(-1, 3)),
    case(ValueError, "shape has 3 rows", zs.csr_to_coo, INDPTR, COL, shape=(3, 3)),
    case(ValueError, "indptr is empty", zs.transpose_csr, INDPTR[:0], COL),
    case(ValueError, "offsets", zs.segmented_sort_, ROW, offsets=np.array([0, 4, 3])),
    case(ValueError, "rows are not sorted", zs.offsets_from_sorted, ROW),
    case(ValueError, "if_empty", zs.scatter, ROW, COL, if_empty=0.5),
    case(ValueError, "threads", zs.sort_coo_, ROW, COL, threads=0),
    case(ValueError, "scratch_limit", zs.sort_coo_, ROW, COL, scratch_limit=-1),
    case(ValueError, "scratch limit", zs.coalesce_, ROW, COL, scratch_limit=1),
    case(TypeError, "b must be a tuple", zs.difference, (ROW, COL), ROW),
    case(TypeError, "b[2] must have the dtype", zs.merge, (ROW, COL, WEIGHT), (ROW, COL, ROW)),
    case(TypeError, "vertices", zs.subgraph, ROW, COL, vertices=WEIGHT, shape=(3, 3)),
    case(ValueError, "a has 1 payloads", zs.merge, (ROW, COL, WEIGHT), (ROW, COL)),
    case(ValueError, "a is not coalesced", zs.merge, (ROW, COL), (INDPTR, COL)),
    case(ValueError, "not sorted", zs.find_edges, ROW, COL, ROW, COL),
    case(ValueError, "v has 2", zs.find_edges, INDPTR, COL, ROW, COL[:2]),
    case(ValueError, "given twice", zs.subgraph, ROW, COL, vertices=ROW, relabel=True),
    case(ValueError, "vertices has 3", zs.subgraph, ROW, COL, vertices=ROW > 0, shape=(4, 4)),
    case(ValueError, "scores has 2", zs.top_k, INDPTR, COL, scores=WEIGHT[:2], k=1),
    case(ValueError, "k is -1", zs.top_k, INDPTR, COL, scores=WEIGHT, k=-1),
    case(ValueError, "seed", zs.sample_neighbors, INDPTR, COL, rows=COL, fanout=1, seed=-1),
    case(IndexError, "row", zs.sample_neighbors, INDPTR, COL, rows=ROW, fanout=1, seed=1),
    case(IndexError, "row id 2", zs.sort_coo_, ROW, COL, WEIGHT, shape=(2, 2)),
    case(IndexError, "col holds -1", zs.coalesce_, ROW, COL - 1),
    case(IndexError, "col holds 1844", zs.sort_coo, ROW, (-COL).astype(np.uint64)),
    case(IndexError, "indices id 2", zs.scatter_, WEIGHT, ROW, out=np.zeros(2)),
    case(IndexError, "ids id 2", zs.degrees, ROW, size=2),
]


@pytest.mark.only("numpy", "dlpack_cuda", "torch_cuda", "cupy")
@pytest.mark.parametrize("error, named, function, arguments, options", CASES)
def test_bad_arguments(space, error, named, function, arguments, options):
    def attempt(*sent, **keywords):
        with pytest.raises(error, match=re.escape(named)):
            function(*sent, **keywords)
        return ()

    space.call(attempt, *arguments, **options)


def misaligned():
    return np.zeros(25, np.uint8)[1:].view(np.int64)


@pytest.mark.parametrize(
    "error, message, payload",
    [
        (ValueError, "is read-only", np.frombuffer(bytes(3), np.uint8)),
        (ValueError, "overlap", np.lib.stride_tricks.as_strided(np.zeros(1), (3,), (0,))),
        (ValueError, "is not aligned", misaligned()),
        (TypeError, "strides", np.zeros(3, "i8,i4")["f0"]),
        (TypeError, "dtype object", np.array([None] * 3)),
        (TypeError, "MaskedArray", np.ma.array([1, 2, 3])),
    ],
)
def test_numpy_arrays_that_cannot_be_sorted_in_place(error, message, payload):
    row, col = ROW.copy(), COL.copy()
    with pytest.raises(error, match=rf"payloads\[0\].*{message}"):
        zs.sort_coo_(row, col, payload)
    assert_same((row, col), (ROW, COL))


def test_arguments_that_share_memory_are_named():
    ids = np.array([3, 2, 1, 0])
    with pytest.raises(ValueError, match="row .* and col .* overlap"):
        zs.sort_coo_(ids[1:], ids[:3])
    assert ids.tolist() == [3, 2, 1, 0]


def test_to_csr_takes_only_coo():
    with pytest.raises(TypeError, match="matrix"):
        zs.to_csr(scipy.sparse.csr_array(np.eye(2)))


def test_jax_arrays_are_never_written():
    jax = need("jax")
    keys = jax.numpy.array([2, 1])
    with pytest.raises(TypeError, match="keys is a JAX array"):
        zs.sort_(keys)
    assert keys.tolist() == [2, 1]
    with pytest.raises(TypeError, match="keys"):
        jax.jit(zs.sort)(keys)


def test_tensors_that_are_refused(torch):
    keys, numbers = torch.tensor([2, 1]), torch.tensor([1 + 2j, 3j])
    for error, message, payload in [
        (ValueError, "requires grad", torch.ones(2, requires_grad=True)),
        (ValueError, "conjugated", numbers.conj()),
        (ValueError, "negated", numbers.conj().imag),
        (TypeError, "DLPack", torch.ones(2, device="meta")),
        (TypeError, "DLPack", torch.ones(2).to_sparse()),
        (TypeError, "one array library", np.ones(2)),
    ]:
        for function in (zs.sort, zs.sort_):
            with pytest.raises(error, match=rf"payloads\[0\].*{message}"):
                function(keys, payload)
    with torch.no_grad(), pytest.raises(ValueError, match="keys requires grad"):
        zs.sort_(torch.ones(2, requires_grad=True))
    assert (keys.tolist(), keys._version) == ([2, 1], 0)
