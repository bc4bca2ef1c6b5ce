"""Puts our calls under PyG. Its modules import them by name, so each module's name is rebound."""

import functools
import importlib
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._torch import is_traced
from . import _loops, _scatter, _utils

Function = Callable[..., Any]


def _always(first: Tensor) -> bool:
    return True


def _on_cpu(first: Tensor) -> bool:
    """On a GPU, PyG's call does not wait for the host, as ours does to check the ids."""
    return bool(first.is_cpu)


def _if_deterministic(first: Tensor) -> bool:
    """Sorting for one reduction takes longer than atomic sums do."""
    return torch.are_deterministic_algorithms_enabled()


# Each of our calls, and a test of its first tensor that says where it should take over.
_CALLS: list[tuple[Function, Callable[[Tensor], bool]]] = [
    (_utils.sort_edge_index, _always),
    (_utils.coalesce, _always),
    (_utils.to_undirected, _always),
    (_utils.is_undirected, _always),
    (_loops.remove_self_loops, _always),
    (_loops.add_self_loops, _always),
    (_utils.subgraph, _always),
    (_utils.index_sort, _always),
    (_utils.degree, _on_cpu),
    (_scatter.scatter, _if_deterministic),
    (_scatter.softmax, _if_deterministic),
    (_scatter.segment, _if_deterministic),
]
# Below these sizes of its first tensor, PyG's call is as right as ours, and takes less time.
_TOO_FEW_BYTES: dict[Function, int] = {
    _loops.add_self_loops: 1 << 25,
    _utils.index_sort: 1 << 14,
    _utils.degree: 1 << 21,
}
_installed: list[tuple[Function, Function]] = []  # PyG's function, and its stand-in.


def _stand_in(theirs: Any, ours: Function, wins: Callable[[Tensor], bool]) -> Function:
    """Tracers get PyG's function, whose operators any compiler or exporter knows."""
    traced, tensor, refusals = is_traced, Tensor, (TypeError, ValueError, IndexError)
    dense = torch.strided
    leading = next(iter(inspect.signature(ours).parameters))

    too_few, compiling = _TOO_FEW_BYTES.get(ours, 0), torch.compiler.is_compiling

    def call(*args: Any, **kwargs: Any) -> Any:
        first: Any = args[0] if args else kwargs.get(leading)
        is_plain = too_few and type(first) is tensor and not compiling() and first.layout is dense
        if is_plain and first.nbytes < too_few:
            return theirs(*args, **kwargs)
        if not traced() and (not isinstance(first, tensor) or wins(first)):
            try:
                return ours(*args, **kwargs)
            except refusals:
                pass
        return theirs(*args, **kwargs)

    # TorchScript compiles the source of the wrapped function, in the globals of the wrapper.
    scriptable = types.FunctionType(call.__code__, theirs.__globals__, closure=call.__closure__)
    functools.update_wrapper(scriptable, theirs)
    scriptable.__signature__ = inspect.signature(theirs)  # type: ignore[attr-defined]
    scriptable.__prepare_scriptable__ = lambda: theirs  # type: ignore[attr-defined]
    return scriptable


def _rebind(pairs: list[tuple[Function, Function]]) -> None:
    """Replaces the first of each pair by the second, under any name in any loaded module."""
    replacements = {id(old): new for old, new in pairs}
    for module in list(sys.modules.values()):
        if not issubclass(type(module), types.ModuleType):
            continue
        names = object.__getattribute__(module, "__dict__")  # Does not wake a lazy module.
        for name, value in list(names.items()):
            if id(value) in replacements:
                names[name] = replacements[id(value)]


def install() -> None:
    """Makes PyG's layers, transforms and utilities call ours, in modules loaded before and after.

    What we do not take, such as another device or a form that we lack, goes to PyG's own function.
    So do calls under `torch.compile`, TorchScript and other tracers. A second call does nothing.

    >>> pyg.install()
    >>> pyg.uninstall()
    """
    if not _installed:
        utils = importlib.import_module("torch_geometric.utils")
        for ours, wins in _CALLS:
            theirs = getattr(utils, ours.__name__)
            _installed.append((theirs, _stand_in(theirs, ours, wins)))
        _rebind(_installed)


def uninstall() -> None:
    """Gives every module PyG's own functions back.

    >>> pyg.uninstall()
    """
    _rebind([(stand_in, theirs) for theirs, stand_in in _installed])
    _installed.clear()
