"""Where the package meets other libraries' arrays, it is right or refuses."""

import ctypes
import re

import numpy as np
import pytest
from packages import need
from spaces import assert_same

import zipstride as zs

ROW, COL = np.array([1, 0, 1, 1]), np.array([2, 1, 2, 0])
WEIGHT = np.array([1.0, 2.0, 4.0, 8.0])
INDPTR = np.array([0, 1, 4])

# Each reduces the first and the third of four values into one.
REDUCING = {
    "coalesce": lambda s, v, **o: zs.coalesce(*s.arrays(ROW, COL), v, **o)[2][2],
    "symmetrize": lambda s, v, **o: zs.symmetrize(*s.arrays(ROW, COL + 2), v, **o)[2][-1],
    "coo_to_csr": lambda s, v, **o: zs.coo_to_csr(*s.arrays(ROW, COL), v, **o)[2][2],
    "merge": lambda s, v, **o: zs.merge(
        (*s.arrays(ROW[:1], COL[:1]), v[:1]), (*s.arrays(ROW[:1], COL[:1]), v[2:3]), **o
    )[2][0],
    "scatter": lambda s, v, **o: zs.scatter(v, s.array(COL), **o)[2],
    "segmented_reduce": lambda s, v, **o: zs.segmented_reduce(
        v[::2], s.array(np.array([0, 2])), **o
    )[0],
    "reduce_by_key": lambda s, v, **o: zs.reduce_by_key(s.array(COL[::2]), v[::2], **o)[1][0],
}


@pytest.mark.only("numpy", "dlpack_cuda", "torch_cuda", "cupy")
@pytest.mark.parametrize("call", REDUCING)
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.int32, np.uint32])
def test_narrow_sums_and_products_fit_or_raise(space, call, dtype):
    def reduce(a, b, name):
        result = REDUCING[call](space, space.array(np.array([a, 1, b, 1], dtype)), reduce=name)
        return int(np.asarray(result) if np.isscalar(result) else space.download(result))

    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    assert reduce(most - 1, 1, "sum") == most
    assert reduce(least, 0, "sum") == least
    assert reduce(most // 3, 3, "prod") == most // 3 * 3
    cases = [(most, 1, "sum"), (most, most, "prod"), (most // 2 + 1, 2, "prod")]
    for a, b, name in cases + [(least, -1, "sum"), (least, -1, "prod")] * (least < 0):
        with pytest.raises(OverflowError, match=np.dtype(dtype).name):
            reduce(a, b, name)


@pytest.mark.only("numpy", "dlpack_cuda")
def test_only_the_result_must_fit(space):
    swing = np.repeat(np.array([100, -100, 1], np.int8), [700, 700, 5])
    assert space.call(zs.scatter, swing, np.zeros(len(swing), int)).tolist() == [5]
    twos, whole = np.array([2] * 700 + [0], np.int8), np.array([0, 701])
    assert space.call(zs.segmented_reduce, twos, whole, reduce="prod").tolist() == [0]
    with pytest.raises(OverflowError):  # 2**700 wraps to 0 in any integer.
        space.call(zs.segmented_reduce, twos[:-1], whole - [0, 1], reduce="prod")


@pytest.mark.only("numpy", "torch", "dlpack_cuda")
@pytest.mark.parametrize("size", [4, 60_000])
def test_an_overflow_in_place_loses_nothing(space, size):
    random = np.random.default_rng(1)
    given = [
        *random.integers(0, 2 if size == 4 else 50, (2, size)) * [[0], [1]],
        random.random(size),
    ]
    given.append(np.full(size, 100, np.int8))
    order = np.lexsort(given[1::-1])
    for function in (zs.coalesce_, zs.coo_to_csr_):
        edges = space.arrays(*given)
        with pytest.raises(OverflowError):
            function(*edges, reduce="sum")
        assert_same(space.numpy(edges), [column[order] for column in given])
    out = space.array(np.array([1, 100], np.int8))
    with pytest.raises(OverflowError):
        zs.scatter_(*space.arrays(np.array([5, 28], np.int8), np.arange(2)), out=out)
    assert space.numpy(out).tolist() == [1, 100]


@pytest.mark.only("numpy")
@pytest.mark.parametrize("call", REDUCING)
@pytest.mark.parametrize("dtype", [">f8", ">i2", ">c8", np.longdouble, np.clongdouble])
def test_numbers_that_dlpack_lacks(space, call, dtype):
    values = WEIGHT.astype(dtype)
    values[0] += np.finfo(np.longdouble).eps * 8 if values.dtype.char in "gG" else 0
    assert REDUCING[call](space, values, reduce="sum") == values[0] + values[2]
    assert REDUCING[call](space, values * 2, reduce="mean") == values[0] + values[2]


def test_arrays_as_binary_files_hold_them():
    packed = np.zeros(4, [("flag", "u1"), ("row", ">i4"), ("col", "<i8"), ("weight", "<c16")])
    packed["row"], packed["col"], packed["weight"] = ROW, COL, WEIGHT
    columns = [packed[name] for name in ("row", "col", "weight")]
    expected = zs.coalesce(ROW, COL, WEIGHT)
    assert_same(
        zs.coalesce(*columns), [e.astype(c.dtype) for e, c in zip(expected, columns, strict=True)]
    )
    assert_same(zs.sort(columns[0]), np.sort(columns[0]))
    assert zs.degrees(columns[0]).tolist() == [1, 3]
    swapped = WEIGHT.astype(">f8")
    zs.sort_(-ROW, swapped)
    assert swapped.tolist() == [1, 4, 8, 2]


def test_a_complex_payload_of_eight_axes():
    values = (np.arange(256) * (1 + 2j)).reshape((2,) * 8)
    expected, zeros = values.sum(0, keepdims=True), np.zeros(2, int)
    assert_same(zs.coalesce(zeros, zeros, values)[2], expected)
    assert_same(zs.scatter(values, zeros), expected)


@pytest.mark.parametrize(
    "first, second", [("M8[us]", "M8[ns]"), ("i4,i4", "f8,"), ("S8", "V8"), ("M8[s]", "c8")]
)
def test_dtypes_of_one_width_do_not_mix(first, second):
    a, b = ((ROW[:1], COL[:1], np.zeros(1, dtype)) for dtype in (first, second))
    with pytest.raises(TypeError, match=r"b\[2\] must have the dtype"):
        zs.merge(a, b, reduce="last")


def test_jax_cannot_cut_64_bits_short():
    jax = need("jax")
    with jax.enable_x64():
        keys = jax.numpy.array([2**32 + 1, 7])
    with jax.enable_x64(False), pytest.raises(TypeError, match="keys needs the dtype int64"):
        zs.sort(keys)


def test_arrow_is_not_changed_in_place():
    array = need("pyarrow").array([3, 1, 2])
    with pytest.raises(TypeError, match="Arrow"):
        zs.sort_(array)
    assert array.to_pylist() == [3, 1, 2] and not zs.is_sorted(array)


class Producer:
    def __init__(self, export, device_type=1):
        self.export, self.device_type = export, device_type

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self, **options):
        return self.export(**options)


def test_a_producers_copy_is_not_sorted_in_place():
    def honest(copy=None, **_):
        if copy is False:
            raise BufferError
        return ROW.__dlpack__(max_version=(1, 0), copy=True)

    for export in (honest, lambda stream: ROW.copy().__dlpack__()):
        with pytest.raises(ValueError, match="only a copy"):
            zs.sort_(Producer(export))


def test_numpy_over_managed_memory_stays_on_the_host():
    def managed(**_):
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        capsule = ROW.copy().__dlpack__()
        tensor = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + 8).value = 13
        return capsule

    assert zs.sort(np.from_dlpack(Producer(managed, 13))).tolist() == [0, 1, 1, 1]


def test_a_tangent_is_not_left_behind(torch):
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        dual = forward.make_dual(torch.tensor([3.0, 1.0]), torch.ones(2))
        for function in (zs.sort, zs.sort_):
            with pytest.raises(ValueError, match="tangent"):
                function(dual)


@pytest.mark.only("numpy", "dlpack_cuda")
def test_the_limit_that_a_sample_names_is_enough(space):
    def sample(limit):
        options = {"rows": np.ones(5000, int), "fanout": 2, "seed": 1, "scratch_limit": limit}
        return space.call(zs.sample_neighbors, INDPTR, COL, **options)

    with pytest.raises(ValueError, match="at least") as refusal:
        sample(0)
    assert_same(sample(int(re.findall(r"\d+", str(refusal.value))[-1])), sample(None))
