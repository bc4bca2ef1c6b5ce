"""One public call: its arrays, which share a library and a device, and its results."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from . import _core
from ._core import Argument
from ._libraries import Library, default_threads, library_of
from ._options import Shape, integer, shape_pair

_MOST_THREADS = 4096


def named(name: str, arrays: Iterable[object]) -> dict[str, object]:
    return {f"{name}[{i}]": array for i, array in enumerate(arrays)}


def named_keys(keys: object) -> dict[str, object]:
    """One array, or a tuple or list of them."""
    if not isinstance(keys, tuple | list):
        return {"keys": keys}
    if not keys:
        raise ValueError("keys is empty, but needs at least one array")
    return named("keys", keys)


def named_edges(row: object, col: object, payloads: Iterable[object]) -> dict[str, object]:
    return {"row": row, "col": col, **named("payloads", payloads)}


def _place(device: int) -> str:
    return "the CPU" if device == _core.HOST else f"GPU {device}"


def _scratch(library: Library, like: Any, size: int) -> Argument:
    return library.result("scratch", (size,), library.namespace(like).uint8, like)


class Call:
    """`arguments` are the given arrays, in order. The first decides the library and the device.

    A call whose name ends in an underscore works in place.
    """

    def __init__(
        self,
        name: str,
        arrays: Mapping[str, object],
        threads: int | None = None,
        scratch_limit: int | None = None,
        in_operator: bool = False,
    ) -> None:
        items = iter(arrays.items())
        label, first = next(items)
        self._like = first
        self._library = library = library_of(first, label)
        self._in_place = name[-1] == "_"
        self._name = name
        if not in_operator:
            library.require_eager(name)
        self.arguments = arguments = [library.argument(first, label, self._in_place)]
        self._device = device = arguments[0].device
        for label, array in items:
            arguments.append(self.read(label, array))

        stream, allocate = 0, None
        if device != _core.HOST:
            stream = library.stream(first)
            if library.allocates(first):
                allocate = functools.partial(_scratch, library, first)
        self.executor = _core.Executor(
            name,
            device,
            stream,
            default_threads() if threads is None else integer("threads", threads, 1, _MOST_THREADS),
            None if scratch_limit is None else integer("scratch_limit", scratch_limit),
            allocate,
        )
        if allocate is not None and library.frees_in_stream_order:
            self.executor.may_queue = True

    @property
    def namespace(self) -> Any:
        return self._library.namespace(self._like)

    def require_eager(self) -> None:
        self._library.require_eager(self._name)

    def read(self, name: str, array: object) -> Argument:
        library = library_of(array, name)
        argument = library.argument(array, name, self._in_place)
        if argument.device != self._device:
            raise ValueError(
                f"{name} is on {_place(argument.device)}, "
                f"but {self.arguments[0].name} is on {_place(self._device)}"
            )
        if library is not self._library:
            raise TypeError(
                f"{name} is a {type(array).__name__}, but {self.arguments[0].name} is a "
                f"{type(self._like).__name__}; use one array library in a call"
            )
        return argument

    @contextlib.contextmanager
    def writing(self, written: Sequence[Argument], read: Sequence[Argument] = ()) -> Iterator[None]:
        """Checks that these arguments may be written, and afterwards tells their library."""
        for argument in written:
            self._library.require_writable(argument)
        _core.require_separate(self.executor, read, written)
        changed = True
        try:
            yield
        except (TypeError, ValueError, IndexError, MemoryError):
            changed = False
            raise
        finally:
            for argument in written if changed else ():
                self._library.note_write(argument.owner)

    def extents(self, ids: Sequence[Argument], shape: Shape) -> list[int]:
        """`shape`, or else the least that holds the rows and columns."""
        return _core.find_extents(self.executor, ids) if shape is None else shape_pair(shape)

    def extent(self, ids: Argument, name: str, given: int | None) -> int:
        """The same for one column of ids."""
        return (
            _core.find_extents(self.executor, [ids])[0] if given is None else integer(name, given)
        )

    def empty(self, name: str, shape: tuple[int, ...], dtype: Any) -> Argument:
        return self._library.result(name, shape, dtype, self._like)

    def empty_like(self, model: Argument, length: int) -> Argument:
        return self.empty(model.name, (length, *model.shape[1:]), model.dtype)

    def positions(self, name: str, *shape: int) -> Argument:
        """An array of the library's widest integers."""
        return self.empty(name, shape, self._library.position_type(self._like))

    def least_ids(self, name: str, length: int, largest: int) -> Argument:
        """Of 32 bits, if those can hold `largest`."""
        if largest >= 2**31:
            return self.positions(name, length)
        return self.empty(name, (length,), self.namespace.int32)

    def ids_like(self, name: str, model: Argument, length: int, largest: int) -> Argument:
        """In the dtype of `model`, if that has 32 bits or more and can hold `largest`."""
        if model.largest < max(largest, 2**31 - 1):
            return self.positions(name, length)
        return self.empty(name, (length,), model.dtype)

    def blank(self, model: Argument) -> Argument:
        return self._library.result(model.name, model.shape, model.dtype, self._like)

    def blanks(self, models: Iterable[Argument]) -> list[Argument]:
        return [self.blank(model) for model in models]

    def copy(self, source: Argument) -> Argument:
        out = self.blank(source)
        _core.copy(self.executor, source, out)
        return out

    def copies(self, sources: Iterable[Argument]) -> list[Argument]:
        return [self.copy(source) for source in sources]

    def finished(self, result: Argument) -> Any:
        """The array for the caller. `result` must not be used again."""
        return self._library.finished(result)

    def results(self, results: Iterable[Argument]) -> tuple[Any, ...]:
        return tuple(map(self._library.finished, results))

    def front(self, result: Argument, count: int) -> Any:
        """The same for the first `count` items. They keep at most twice their memory alive."""
        if count == len(result) or self._library.shrink(result, count):
            return self.finished(result)
        if 2 * count >= len(result):
            return self.finished(result)[:count]
        return self.finished(self.copy(result.first(count, 0)))

    def fronts(self, results: Iterable[Argument], count: int) -> tuple[Any, ...]:
        return tuple([self.front(result, count) for result in results])
