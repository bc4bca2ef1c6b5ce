"""Makes our functions into PyTorch operators, which every tracer and transform can see."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from ._libraries import Torch, one

LEAST_TORCH = (2, 5)
if tuple(map(int, torch.__version__.split(".")[:2])) < LEAST_TORCH:
    raise ImportError(f"zipstride needs PyTorch 2.5 or later for this, not {torch.__version__}")

_P = ParamSpec("_P")
_R = TypeVar("_R")
LIBRARY: Torch = one(Torch, torch)

# Inductor must not capture an operator that waits for the host in a CUDA graph.
_WAITS: dict[str, Any] = {}
if "tags" in inspect.signature(torch.library.custom_op).parameters:
    _WAITS["tags"] = (torch.Tag.cudagraph_unsafe,)


def is_traced() -> bool:
    """Whether PyTorch may be recording or transforming operations, and not only running them."""
    return torch.compiler.is_compiling() or not LIBRARY.is_eager()


def _in_turn(op: Callable[..., Any], info: Any, axes: Any, *arguments: Any) -> tuple[Any, Any]:
    """The rule for `torch.vmap`. It fails if the results' shapes differ."""

    def part(i: int, argument: Any, axis: Any) -> Any:
        if isinstance(argument, list):
            return [part(i, *pair) for pair in zip(argument, axis, strict=True)]
        return argument if axis is None else argument.select(axis, i)

    results = [op(*part(i, list(arguments), axes)) for i in range(info.batch_size)]
    stacked = tree_map(lambda *tensors: torch.stack(tensors), *results)
    return stacked, tree_map(lambda _: 0, stacked)


def _wants_gradient(name: str, arguments: tuple[object, ...]) -> bool:
    tensors = [argument for argument in arguments if isinstance(argument, Tensor)]
    if not torch.compiler.is_compiling() and any(map(LIBRARY.has_tangent, tensors)):
        raise RuntimeError(f"{name} has no forward-mode derivative")
    return torch.is_grad_enabled() and any([tensor.requires_grad for tensor in tensors])


def operator(
    schema: str, fake: Callable[..., object], waits: bool = True, gradient: Any = None
) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """In eager code on plain tensors the function is called directly, which costs far less.

    `gradient` is a class with the static methods `keep` and `backward`.
    """

    def register(function: Callable[_P, _R]) -> Callable[_P, _R]:
        name, options = f"zipstride::{function.__name__}", _WAITS if waits else {}
        op = torch.library.custom_op(name, function, mutates_args=(), schema=schema, **options)
        op.register_fake(fake)
        op.register_vmap(functools.partial(_in_turn, op))
        if gradient is not None:
            op.register_autograd(gradient.backward, setup_context=gradient.keep)

        @functools.wraps(function)
        def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            direct = not is_traced() and type(args[0]) is Tensor and not args[0].is_meta
            if gradient is not None and _wants_gradient(name, args):
                direct = False
            chosen: Callable[_P, _R] = function if direct else op
            return chosen(*args, **kwargs)

        return call

    return register
