"""What differs between array libraries: exporting, allocating, streams, and what may be written.

No library but NumPy is imported here. An array of one shows that it has been.
"""

import functools
import sys
from typing import Any

import numpy as np

from ._core import HOST, Argument, is_writable

_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's numbers for device and managed memory.
_LEGACY_STREAM = 1
_NO_ORDERING = -1


def _not_exported(name: str, error: Exception) -> TypeError:
    return TypeError(f"{name} cannot be exported through DLPack: {error}")


class Library:
    """Any library with DLPack. To make results, it also needs an Array API namespace."""

    frees_in_stream_order = False  # So a call may return while work on its arrays is queued.

    def argument(self, array: Any, name: str, in_place: bool) -> Argument:
        """An array that the caller gave. Unless the call works in place, it may be a copy."""
        try:
            return Argument(array, self.export(array), name, self.device(array))
        except (BufferError, RuntimeError, AttributeError) as error:
            raise _not_exported(name, error) from error

    def result(self, name: str, shape: tuple[int, ...], dtype: Any, like: Any) -> Argument:
        """A new array on the device of `like`."""
        array = self.empty(shape, dtype, like)
        if array.dtype != dtype:  # As JAX does with 64 bits, outside jax.enable_x64.
            raise TypeError(f"{name} needs the dtype {dtype}, but its library makes {array.dtype}")
        return self.argument(array, name, True)

    def finished(self, result: Argument) -> Any:
        """The array that the caller gets, once it has been written."""
        return result.owner

    def require_eager(self, call: str) -> None:
        """Raises if the library is recording its operations, since it would miss ours."""

    def export(self, array: Any, **options: bool) -> object:
        """Orders the array's pending work before that of `stream`."""
        on_gpu = array.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES
        stream = _LEGACY_STREAM if on_gpu else None
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0), **options)
        except TypeError:  # The protocol's way to say that the producer is older.
            return array.__dlpack__(stream=stream)

    def device(self, array: Any) -> int | None:
        """The GPU's number, or None to take it from the export."""
        return None

    def stream(self, like: Any) -> int:
        return 0

    def allocates(self, like: Any) -> bool:
        return hasattr(like, "__array_namespace__")

    def namespace(self, like: Any) -> Any:
        if not self.allocates(like):
            raise TypeError(
                f"results cannot be made for a {type(like).__name__}, "
                "which has no __array_namespace__"
            )
        return like.__array_namespace__()

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        return self.namespace(like).empty(shape, dtype=dtype, device=like.device)

    def shrink(self, result: Argument, count: int) -> bool:
        """Frees all but the first `count` items of a new array, if the library can."""
        return False

    def position_type(self, like: Any) -> Any:
        return self.namespace(like).int64

    def require_writable(self, argument: Argument) -> None:
        array, name = argument.owner, argument.name
        if hasattr(array, "__arrow_c_array__") or type(array).__module__.startswith("pyarrow"):
            raise TypeError(f"{name} is Arrow data, which cannot be changed in place")
        try:
            writable = is_writable(argument, self.export(array, copy=False))
        except BufferError:
            writable = False
        if not writable:
            raise ValueError(f"{name} is read-only, or its library exports only a copy of it")

    def note_write(self, array: Any) -> None:
        pass


class NumPy(Library):
    """Its arrays are on the host, even in managed memory. Numbers in the other byte order are
    worked on in this machine's, and results that take their dtype are swapped back."""

    _NUMBERS = "?bBhHiIlLqQefdFDgG"

    def argument(self, array: Any, name: str, in_place: bool) -> Argument:
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray | np.matrix):
            raise TypeError(f"{name} is a {type(array).__name__}; pass a plain array")
        dtype = array.dtype
        if dtype.char not in self._NUMBERS or in_place:
            return self._describe(array, array, name)
        # DLPack counts strides in elements, which those of a field of a packed record are not.
        usable = dtype.isnative and array.flags.aligned
        if usable and (dtype.alignment == dtype.itemsize or array.flags.forc):
            return self._describe(array, array, name)
        if usable and not any(stride % dtype.itemsize for stride in array.strides):
            return self._describe(array, array, name)
        return self._describe(array, array.astype(dtype.newbyteorder("=")), name)

    def _describe(self, array: Any, memory: Any, name: str) -> Argument:
        dtype = memory.dtype
        if dtype.char in self._NUMBERS[:-2] and dtype.isnative:
            return Argument(array, memory, name, HOST)
        if dtype.hasobject:
            raise TypeError(f"{name} has the dtype {dtype}, whose elements are not plain data")
        # Dates, strings, records and longdouble, which DLPack lacks, go as their bytes.
        code = dtype.char if dtype.isnative else "V"
        return Argument(array, memory[..., np.newaxis].view(np.uint8), name, HOST, code)

    def _is_swapped(self, dtype: Any) -> bool:
        return not dtype.isnative and dtype.char in self._NUMBERS

    def result(self, name: str, shape: tuple[int, ...], dtype: Any, like: Any) -> Argument:
        array = np.empty(shape, dtype)
        if self._is_swapped(array.dtype):
            return self._describe(array, array.view(dtype.newbyteorder("=")), name)
        return self._describe(array, array, name)

    def finished(self, result: Argument) -> Any:
        array = result.owner
        return array.byteswap(inplace=True) if self._is_swapped(array.dtype) else array

    def allocates(self, like: Any) -> bool:
        return True

    def namespace(self, like: Any) -> Any:
        return np

    def shrink(self, result: Argument, count: int) -> bool:
        result.owner.resize((count, *result.shape[1:]), refcheck=False)
        return True

    def require_writable(self, argument: Argument) -> None:
        if not argument.owner.flags.writeable:
            raise ValueError(f"{argument.name} is read-only")


class Torch(Library):
    frees_in_stream_order = True

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self._forward_ad = torch.autograd.forward_ad
        self._active_keys = torch._C._dispatch_tls_local_include_set
        keys, key = torch._C.DispatchKeySet, torch._C.DispatchKey
        usual = (keys(key.BackendSelect) | keys(key.ADInplaceOrView)).raw_repr()
        devices = keys(key.Dense).raw_repr() - 1  # The bits below this key name devices.
        self._unusual_keys = ~(usual | devices)

    def is_eager(self) -> bool:
        """Every tracer, mode and transform adds a key to the thread's dispatcher."""
        return not self._active_keys().raw_repr() & self._unusual_keys

    def has_tangent(self, tensor: Any) -> bool:
        forward = self._forward_ad
        return forward._current_level >= 0 and forward.unpack_dual(tensor).tangent is not None

    def require_eager(self, call: str) -> None:
        if not self.is_eager():
            raise RuntimeError(
                f"zipstride.{call} cannot run under a tracer, a dispatch mode or a torch.func "
                "transform, which would miss its writes; use zipstride.pyg there"
            )

    def argument(self, array: Any, name: str, in_place: bool) -> Argument:
        if (array.requires_grad and self.torch.is_grad_enabled()) or self.has_tangent(array):
            what = "requires grad" if array.requires_grad else "has a forward-mode tangent"
            raise ValueError(
                f"{name} {what}, which this call does not pass on; detach it, or use zipstride.pyg"
            )
        if array.is_conj() or array.is_neg():
            raise ValueError(
                f"{name} is a conjugated or negated view; call resolve_conj() and resolve_neg()"
            )
        kind = type(array)
        if kind is not self.torch.Tensor and self.torch._C._dispatch_keys(array).has(
            self.torch._C.DispatchKey.Python
        ):
            raise TypeError(f"{name} is a {kind.__name__}, whose memory need not hold its values")
        try:  # Work goes to the current stream, so there is nothing to order.
            return Argument(array, self.torch.to_dlpack(array), name)
        except (BufferError, RuntimeError) as error:
            raise _not_exported(name, error) from error

    def result(self, name: str, shape: tuple[int, ...], dtype: Any, like: Any) -> Argument:
        tensor = like.new_empty(*shape or [()], dtype=dtype)  # Faster than passing the tuple.
        argument = Argument(tensor, self.torch.to_dlpack(tensor), name)
        argument.ask_for_huge_pages()  # NumPy's allocator does so itself.
        return argument

    def stream(self, like: Any) -> int:
        return int(self.torch.cuda.current_stream(like.device).cuda_stream)

    def allocates(self, like: Any) -> bool:
        return True

    def namespace(self, like: Any) -> Any:
        return self.torch

    def require_writable(self, argument: Argument) -> None:
        if argument.owner.requires_grad:
            raise ValueError(f"{argument.name} requires grad, so it cannot be changed in place")

    def note_write(self, array: Any) -> None:
        self.torch.autograd.graph.increment_version(array)


class CuPy(Library):
    frees_in_stream_order = True

    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def export(self, array: Any, **options: bool) -> object:
        with array.device:
            return array.__dlpack__(stream=_NO_ORDERING)

    def device(self, array: Any) -> int | None:
        return int(array.device.id)

    def stream(self, like: Any) -> int:
        with like.device:
            return int(self.cupy.cuda.get_current_stream().ptr)

    def allocates(self, like: Any) -> bool:
        return True

    def namespace(self, like: Any) -> Any:
        return self.cupy

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        with like.device:
            return self.cupy.empty(shape, dtype)


class Jax(Library):
    def __init__(self, jax: Any) -> None:
        self.jax = jax

    def allocates(self, like: Any) -> bool:
        return True

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        with self.jax.ensure_compile_time_eval():  # Under jit, the arguments may be constants.
            return super().empty(shape, self.jax.dtypes.canonicalize_dtype(dtype), like)

    def position_type(self, like: Any) -> Any:
        return self.jax.dtypes.canonicalize_dtype(np.int64)

    def require_writable(self, argument: Argument) -> None:
        raise TypeError(f"{argument.name} is a JAX array, which cannot be changed in place")


_BY_TYPE: dict[type, Library] = {}
_STANDARD = Library()
_NUMPY = NumPy()


@functools.cache
def one(library: Any, module: Any) -> Any:
    return library(module)


def _identify(array: object, name: str) -> Library:
    if isinstance(array, np.ndarray):
        return _NUMPY
    known = [("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy), ("jax", "Array", Jax)]
    for package, array_type, library in known:
        module = sys.modules.get(package)
        if module is not None and isinstance(array, getattr(module, array_type)):
            found: Library = one(library, module)
            return found
    if hasattr(array, "__dlpack__"):
        return _STANDARD
    raise TypeError(f"{name} must be an array with DLPack support, not {type(array).__name__}")


def library_of(array: object, name: str) -> Library:
    library = _BY_TYPE.get(type(array))
    if library is None:
        library = _BY_TYPE[type(array)] = _identify(array, name)
    return library


def is_tensor(array: object) -> bool:
    return isinstance(library_of(array, "the array"), Torch)


def default_threads() -> int:
    """PyTorch's number where it is in use, since it may have an OpenMP of its own; else 0."""
    torch = sys.modules.get("torch")
    return 0 if torch is None else int(torch.get_num_threads())
