"""What differs between array libraries: exporting, allocating, streams, and what may be written.

No library but NumPy is imported here. An array of one shows that it has been.
"""

import functools
import sys
from typing import Any

import numpy as np

from ._core import Argument, is_writable

_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's numbers for device and managed memory.
_LEGACY_STREAM = 1
_NO_ORDERING = -1


def _not_exported(name: str, error: Exception) -> TypeError:
    return TypeError(f"{name} cannot be exported through DLPack: {error}")


class Library:
    """Any library with DLPack. To make results, it also needs an Array API namespace."""

    def argument(self, array: Any, name: str) -> Argument:
        """An array that the caller gave."""
        try:
            return Argument(array, self.export(array), name, False)
        except (BufferError, RuntimeError, AttributeError) as error:
            raise _not_exported(name, error) from error

    def result(self, name: str, shape: tuple[int, ...], dtype: Any, like: Any) -> Argument:
        """A new array on the device of `like`."""
        return self.argument(self.empty(shape, dtype, like), name)

    def export(self, array: Any) -> object:
        """Orders the array's pending work before that of `stream`."""
        on_gpu = array.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES
        stream = _LEGACY_STREAM if on_gpu else None
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # The protocol's way to say that the producer is older.
            return array.__dlpack__(stream=stream)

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

    def shrink(self, array: Any, count: int) -> bool:
        """Frees all but the first `count` items of a new array, if the library can."""
        return False

    def position_type(self, like: Any) -> Any:
        return self.namespace(like).int64

    def require_writable(self, array: Any, name: str) -> None:
        if not is_writable(self.export(array)):
            raise ValueError(f"{name} is read-only")

    def note_write(self, array: Any) -> None:
        pass


class NumPy(Library):
    def argument(self, array: Any, name: str) -> Argument:
        dtype = array.dtype
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray | np.matrix):
            raise TypeError(f"{name} is a {type(array).__name__}; pass a plain array")
        if dtype.char in "?bBhHiIlLqQefdFD" and dtype.isnative:
            return Argument(array, array, name, False)
        if dtype.hasobject:
            raise TypeError(f"{name} has the dtype {dtype}, whose elements are not plain data")
        # Dates, strings and records, which DLPack lacks, can still be moved.
        return Argument(array, array[..., np.newaxis].view(np.uint8), name, True)

    def allocates(self, like: Any) -> bool:
        return True

    def namespace(self, like: Any) -> Any:
        return np

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        return np.empty(shape, dtype)

    def shrink(self, array: Any, count: int) -> bool:
        array.resize((count, *array.shape[1:]), refcheck=False)
        return True

    def require_writable(self, array: Any, name: str) -> None:
        if not array.flags.writeable:
            raise ValueError(f"{name} is read-only")


class Torch(Library):
    def __init__(self, torch: Any) -> None:
        self.torch = torch

    def argument(self, array: Any, name: str) -> Argument:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError(
                f"{name} requires grad, which this call does not pass on; "
                "detach it, or use zipstride.pyg"
            )
        if array.is_conj() or array.is_neg():
            raise ValueError(
                f"{name} is a conjugated or negated view; call resolve_conj() and resolve_neg()"
            )
        try:  # Work goes to the current stream, so there is nothing to order.
            return Argument(array, self.torch.to_dlpack(array), name, False)
        except (BufferError, RuntimeError) as error:
            raise _not_exported(name, error) from error

    def result(self, name: str, shape: tuple[int, ...], dtype: Any, like: Any) -> Argument:
        tensor = like.new_empty(*shape or [()], dtype=dtype)  # Faster than passing the tuple.
        argument = Argument(tensor, self.torch.to_dlpack(tensor), name, False)
        argument.ask_for_huge_pages()  # NumPy's allocator does so itself.
        return argument

    def stream(self, like: Any) -> int:
        return int(self.torch.cuda.current_stream(like.device).cuda_stream)

    def allocates(self, like: Any) -> bool:
        return True

    def namespace(self, like: Any) -> Any:
        return self.torch

    def require_writable(self, array: Any, name: str) -> None:
        if array.requires_grad:
            raise ValueError(f"{name} requires grad, so it cannot be changed in place")

    def note_write(self, array: Any) -> None:
        self.torch.autograd.graph.increment_version(array)


class CuPy(Library):
    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def export(self, array: Any) -> object:
        with array.device:
            return array.__dlpack__(stream=_NO_ORDERING)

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

    def position_type(self, like: Any) -> Any:
        return self.jax.dtypes.canonicalize_dtype(np.int64)

    def require_writable(self, array: Any, name: str) -> None:
        raise TypeError(f"{name} is a JAX array, which cannot be changed in place")


_BY_TYPE: dict[type, Library] = {}
_STANDARD = Library()
_NUMPY = NumPy()


@functools.cache
def _one(library: Any, module: Any) -> Library:
    made: Library = library(module)
    return made


def _identify(array: object, name: str) -> Library:
    if isinstance(array, np.ndarray):
        return _NUMPY
    known = [("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy), ("jax", "Array", Jax)]
    for package, array_type, library in known:
        module = sys.modules.get(package)
        if module is not None and isinstance(array, getattr(module, array_type)):
            return _one(library, module)
    if hasattr(array, "__dlpack__"):
        return _STANDARD
    raise TypeError(f"{name} must be an array with DLPack support, not {type(array).__name__}")


def library_of(array: object, name: str) -> Library:
    library = _BY_TYPE.get(type(array))
    if library is None:
        library = _BY_TYPE[type(array)] = _identify(array, name)
    return library


def default_threads() -> int:
    """PyTorch's number where it is in use, since it may have an OpenMP of its own; else 0."""
    torch = sys.modules.get("torch")
    return 0 if torch is None else int(torch.get_num_threads())
