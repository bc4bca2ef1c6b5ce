"""The work of `Groups` on tensors, as operators that never wait for a GPU.

Each one's gradient is made of the others. So it has a gradient in turn, and no atomic sum.
"""

from typing import Any

import torch
from torch import Tensor

from . import _prepared
from ._options import ARITHMETIC, choice
from ._torch import operator

Groups = tuple[Tensor, Tensor, Tensor]

_GROUPS = "Tensor offsets, Tensor order, Tensor index"


def _per_row(vector: Tensor, like: Tensor) -> Tensor:
    return vector.reshape(-1, *[1] * (like.dim() - 1))


def _widened(tensor: Tensor) -> Tensor:
    """16-bit floats can hold neither counts nor sums."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


def over_sizes(grad: Tensor, offsets: Tensor) -> Tensor:
    return (_widened(grad) / _per_row(offsets.diff().clamp(min=1), grad)).to(grad.dtype)


def shared_among_ties(
    grad: Tensor, values: Tensor, best: Tensor, groups: Groups, threads: int | None
) -> Tensor:
    wins = _widened((values == spread(best, *groups, threads)).to(grad.dtype))
    ties = collect(wins, *groups, "sum", threads) + _per_row(groups[0].diff() == 0, grad)
    return (spread(grad / ties, *groups, threads) * wins).to(grad.dtype)


def _product_of_others(values: Tensor, groups: Groups, threads: int | None) -> Tensor:
    def of_group(items: Tensor, reduce: str) -> Tensor:
        return spread(collect(items, *groups, reduce, threads), *groups, threads)

    is_zero = values == 0
    factors, zeros, ones = (
        values.masked_fill(is_zero, 1),
        values.masked_fill(~is_zero, 0),
        is_zero.long(),
    )
    other_zeros = of_group(ones, "sum") - ones
    # One other zero stays in the product, so that the second derivative is right too.
    rest = torch.where(other_zeros == 1, of_group(zeros, "sum") - zeros, other_zeros == 0)
    return of_group(factors, "prod") / factors * rest


class _CollectGradient:
    @staticmethod
    def keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        values, *groups, ctx.reduce, ctx.threads = inputs
        is_linear = ctx.reduce in ("sum", "mean")
        ctx.save_for_backward(*groups, *(() if is_linear else (values, output)))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        offsets, order, index, *kept = ctx.saved_tensors
        groups = (offsets, order, index)
        if ctx.reduce in ("min", "max"):
            result = shared_among_ties(grad, kept[0], kept[1].detach(), groups, ctx.threads)
        else:
            result = spread(
                over_sizes(grad, offsets) if ctx.reduce == "mean" else grad, *groups, ctx.threads
            )
        if ctx.reduce == "prod":
            result = result * _product_of_others(kept[0], groups, ctx.threads).conj()
        return result, *[None] * 5


class _SpreadGradient:
    @staticmethod
    def keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[1:4])
        ctx.threads = inputs[4]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        offsets, order, index = ctx.saved_tensors
        return collect(grad, offsets, order, index, "sum", ctx.threads), *[None] * 4


def dense_rows(tensor: Tensor) -> Tensor:
    """The gradient of a sum has no strides at all, and rows move fastest if they are dense."""
    return tensor if tensor.dim() < 2 or tensor.stride(-1) == 1 else tensor.contiguous()


@operator(
    f"(Tensor values, {_GROUPS}, str reduce, int? threads) -> Tensor",
    lambda values, offsets, *_: values.new_empty(offsets.shape[0] - 1, *values.shape[1:]),
    waits=False,
    gradient=_CollectGradient,
)
def reduce_groups(
    values: Tensor, offsets: Tensor, order: Tensor, index: Tensor, reduce: str, threads: int | None
) -> Tensor:
    result: Tensor = _prepared.collect(dense_rows(values), offsets, order, index, reduce, threads)
    return result


def require_tensor(name: str, value: object) -> None:
    if not isinstance(value, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(value).__name__}")


def collect(
    values: Tensor, offsets: Tensor, order: Tensor, index: Tensor, reduce: str, threads: int | None
) -> Tensor:
    require_tensor("values", values)
    choice("reduce", reduce, ARITHMETIC)
    return reduce_groups(values, offsets, order, index, reduce, threads)


@operator(
    f"(Tensor values, {_GROUPS}, int? threads) -> Tensor",
    lambda values, offsets, order, *_: values.new_empty(order.shape[0], *values.shape[1:]),
    waits=False,
    gradient=_SpreadGradient,
)
def spread(
    values: Tensor, offsets: Tensor, order: Tensor, index: Tensor, threads: int | None
) -> Tensor:
    result: Tensor = _prepared.spread(dense_rows(values), offsets, order, index, threads)
    return result


def softmax(
    scores: Tensor, offsets: Tensor, order: Tensor, index: Tensor, threads: int | None
) -> Tensor:
    require_tensor("scores", scores)
    if not scores.is_floating_point():
        raise TypeError(f"scores must hold floats, not {scores.dtype}")
    groups, wide = (offsets, order, index), _widened(scores)
    powers = (
        wide - spread(collect(wide.detach(), *groups, "max", threads), *groups, threads)
    ).exp()
    totals = spread(collect(powers, *groups, "sum", threads), *groups, threads)
    return (powers / totals).to(scores.dtype)
