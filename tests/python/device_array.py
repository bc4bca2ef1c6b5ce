"""Small CUDA arrays that need only the CUDA runtime, so that they also run on a simulator.

They live on the last GPU while the first stays current, and their contents arrive on a stream of
their own. So a call on the wrong device or stream fails, or reads stale data. NumPy keeps the
layout, as a view of the device's addresses that is never read.
"""

import contextlib
import ctypes
import types
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy as np

runtime = types.SimpleNamespace(library=None, device=0, stream=c_void_p(), allocated=0)
DEFAULT_COPY, NON_BLOCKING, DL_CUDA = 4, 1, 2

capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def cuda(name, *arguments):
    status = getattr(runtime.library, name)(*arguments)
    assert status == 0, f"{name} returned {status}"


def current_device():
    device = c_int()
    cuda("cudaGetDevice", byref(device))
    return device.value


class Device(contextlib.AbstractContextManager):
    def __init__(self):
        self.previous = []

    @property
    def id(self):
        return runtime.device

    def __enter__(self):
        self.previous.append(current_device())
        cuda("cudaSetDevice", runtime.device)

    def __exit__(self, *error):
        cuda("cudaSetDevice", self.previous.pop())


DEVICE = Device()
INTEGERS = {"int32": np.int32, "int64": np.int64, "uint8": np.uint8}


def start(cudart):
    """Whether there is a GPU."""
    if runtime.library is None:
        library, count = ctypes.CDLL(cudart), c_int()
        if library.cudaGetDeviceCount(byref(count)) != 0 or count.value == 0:
            return False
        runtime.library, runtime.device = library, count.value - 1
        with DEVICE:
            cuda("cudaStreamCreateWithFlags", byref(runtime.stream), NON_BLOCKING)
    return True


class Allocation:
    """Never freed: cudaFree waits for every stream, and would hide work on the wrong one."""

    def __init__(self, size):
        self.size, self.pointer = max(size, 1), c_void_p()
        with DEVICE:
            cuda("cudaMalloc", byref(self.pointer), c_size_t(self.size))
        self.__array_interface__ = {
            "version": 3,
            "shape": (self.size,),
            "typestr": "|u1",
            "data": (self.pointer.value, False),
        }


class BareArray:
    """DLPack alone."""

    device = DEVICE

    def __init__(self, allocation, view):
        self.allocation, self.view, self.dtype = allocation, view, view.dtype

    def __repr__(self):
        return f"{type(self).__name__}({self.view.shape}, {self.dtype})"

    def __getitem__(self, slices):
        # An item stays an array, since NumPy would read a scalar from the device's memory.
        index = (slices, ...) if isinstance(slices, int) else slices
        return type(self)(self.allocation, self.view[index])

    @classmethod
    def empty(cls, shape, dtype, device=DEVICE):
        assert device is DEVICE
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        runtime.allocated += size
        allocation = Allocation(size)
        return cls(allocation, np.asarray(allocation)[:size].view(dtype).reshape(shape))

    @classmethod
    def upload(cls, array):
        result, size = cls.empty(array.shape, array.dtype), c_size_t(array.nbytes)
        staged = result.allocation.staged = Allocation(array.nbytes)
        with DEVICE:
            cuda("cudaMemcpy", staged.pointer, array.tobytes(), size, DEFAULT_COPY)
            cuda("cudaStreamSynchronize", None)
            target = result.allocation.pointer
            cuda("cudaMemcpyAsync", target, staged.pointer, size, DEFAULT_COPY, runtime.stream)
        return result

    def download(self):
        if self.view.size == 0:
            return np.empty(self.view.shape, self.dtype)
        whole = np.empty(self.allocation.size, np.uint8)
        with DEVICE:
            cuda("cudaStreamSynchronize", runtime.stream)
            target, size = c_void_p(whole.ctypes.data), c_size_t(whole.size)
            cuda("cudaMemcpy", target, self.allocation.pointer, size, DEFAULT_COPY)
        offset = self.view.ctypes.data - self.allocation.pointer.value
        return np.ndarray(self.view.shape, self.dtype, whole, offset, self.view.strides).copy()

    def __dlpack_device__(self):
        return DL_CUDA, runtime.device

    def __dlpack__(self, *, stream):
        assert stream in (1, -1)
        if stream == 1:
            with DEVICE:
                cuda("cudaStreamSynchronize", runtime.stream)
        capsule = self.view.__dlpack__()
        # A DLTensor starts with its data pointer, followed by the device's type and number.
        address = capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(c_void_p)
        (c_int * 2).from_address(address)[:] = self.__dlpack_device__()
        return capsule


class StandardArray(BareArray):
    """With as much of an Array API namespace as making results takes."""

    def __array_namespace__(self):
        return types.SimpleNamespace(empty=self.empty, **INTEGERS)


class CuPyStandIn(BareArray):
    """Behaves as CuPy documents: allocation and the current stream follow the current device."""

    @classmethod
    def module(cls):
        def empty(shape, dtype):
            assert current_device() == runtime.device
            return cls.empty(shape, dtype)

        def get_current_stream():
            assert current_device() == runtime.device
            return types.SimpleNamespace(ptr=runtime.stream.value)

        module = types.ModuleType("cupy")
        vars(module).update(INTEGERS, ndarray=cls, empty=empty)
        module.cuda = types.SimpleNamespace(get_current_stream=get_current_stream)
        return module
