"""What only a GPU has: its allocator, and a current device."""

import device_array
import numpy as np
import pytest
from spaces import assert_same

import zipstride as zs

own_arrays = pytest.mark.only("dlpack_cuda", "cupy_stand_in")
KEYS = np.random.default_rng(1).integers(0, 2**40, 20_000)


@own_arrays
@pytest.mark.parametrize("limit", [None, 120_000])
def test_scratch_comes_from_the_arrays_library(space, limit):
    keys = space.array(KEYS)
    before = device_array.runtime.allocated
    zs.sort_(keys, scratch_limit=limit)
    taken = device_array.runtime.allocated - before
    assert taken >= KEYS.nbytes if limit is None else 0 < taken < KEYS.nbytes
    assert device_array.current_device() == 0
    assert_same(space.numpy(keys), np.sort(KEYS))


@own_arrays
def test_an_allocators_error_reaches_the_caller(space, monkeypatch):
    def refuse(*arguments, **options):
        raise MemoryError("the pool is full")

    keys = space.array(KEYS)
    with monkeypatch.context() as patch, pytest.raises(MemoryError, match="the pool is full"):
        patch.setattr(type(keys), "empty", refuse)
        zs.sort_(keys)
    assert device_array.current_device() == 0
    assert_same(space.numpy(keys), KEYS)


@pytest.mark.only("dlpack_cuda")
def test_dlpack_alone_is_enough_in_place(space):
    keys = device_array.BareArray.upload(KEYS[:500])
    with pytest.raises(TypeError, match="__array_namespace__"):
        zs.sort(keys)
    zs.sort_(keys)
    assert_same(keys.download(), np.sort(KEYS[:500]))


@pytest.mark.only("dlpack_cuda", "torch_cuda", "cupy")
def test_devices_do_not_mix(space):
    with pytest.raises(ValueError, match="col is on the CPU, but row is on GPU"):
        zs.sort_coo(space.array(KEYS), KEYS)


@pytest.mark.only("dlpack_cuda", "torch_cuda", "cupy", "jax_cuda")
def test_floats_have_the_bits_of_the_host(space):
    random = np.random.default_rng(2)
    (row, col), values = random.integers(0, 3, (2, 4000)), random.normal(size=(4000, 2))
    assert_same(space.call(zs.coalesce, row, col, values), zs.coalesce(row, col, values))
    assert_same(space.call(zs.scatter, values, row), zs.scatter(values, row))


@pytest.mark.only("torch_cuda")
def test_work_follows_pytorchs_stream_and_allocator(space, torch):
    source, keys = space.array(KEYS), space.array(np.zeros_like(KEYS))
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        zs.sort_(keys.copy_(source))
    assert torch.cuda.max_memory_allocated() >= torch.cuda.memory_allocated() + KEYS.nbytes
    assert_same(space.numpy(keys), np.sort(KEYS))
