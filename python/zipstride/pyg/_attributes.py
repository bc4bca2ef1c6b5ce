"""Attributes travel with their edges, unless gradients must reach them. Then only positions are
computed here, and PyTorch's differentiable indexing does the rest."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from ._operators import merge_edges


def needs_grad(attrs: list[Tensor]) -> bool:
    for attr in attrs:
        if attr.requires_grad and torch.is_grad_enabled():
            return True
        if unpack_dual(attr).tangent is not None:  # type: ignore[no-untyped-call]
            return True
    return False


def positioned(
    operator: Callable[..., list[Tensor]], index: Tensor, attrs: list[Tensor], *options: Any
) -> tuple[list[Tensor], Tensor]:
    """The results of an operator that reorders or drops edges, and the edges' old positions."""
    index, kept = operator(index, [torch.arange(index.shape[1], device=index.device)], *options)
    return [index, *(attr.index_select(0, kept) for attr in attrs)], kept


def carried(
    operator: Callable[..., list[Tensor]], index: Tensor, attrs: list[Tensor], *options: Any
) -> list[Tensor]:
    """The results alone."""
    if needs_grad(attrs):
        return positioned(operator, index, attrs, *options)[0]
    return operator(index, attrs, *options)


def reduced(values: Tensor, targets: Tensor, size: int, reduce: str) -> Tensor:
    """A differentiable scatter with PyG's result types. Rows without a source are 0, or 1."""
    if values.dtype in (torch.float16, torch.bfloat16):
        return reduced(values.float(), targets, size, reduce).to(values.dtype)
    trailing = [1] * (values.dim() - 1)
    spread = targets.view(targets.shape[0], *trailing).expand_as(values)
    start = values.new_full((size, *values.shape[1:]), int(reduce == "prod"))
    if reduce == "last":
        return start.scatter(0, spread, values)
    if reduce == "prod":
        return start.scatter_reduce(0, spread, values, "prod")
    if reduce in ("min", "max"):
        if values.is_floating_point():  # A start that equals the result would share its gradient.
            start = start.index_fill(0, targets, torch.nan)
        return start.scatter_reduce(0, spread, values, "a" + reduce, include_self=False)
    sums = start.index_add(0, targets, values)
    if reduce == "sum":
        return sums
    counts = targets.new_zeros(size).index_add(0, targets, torch.ones_like(targets))
    return sums / counts.clamp(min=1).view(size, *trailing)


def _has_rule(attr: Tensor, reduce: str) -> bool:
    """Whether our reducer gives PyG's result, whose mean of integers is real."""
    if attr.is_complex():
        return reduce in ("sum", "mean", "last")
    return reduce != "mean" or attr.is_floating_point()


def merged(
    index: Tensor,
    attrs: list[Tensor],
    num_nodes: int | None,
    reduce: str,
    by_row: bool,
    mirrored: bool,
) -> list[Tensor]:
    options = (num_nodes, reduce, by_row, mirrored)
    if not needs_grad(attrs) and all([_has_rule(attr, reduce) for attr in attrs]):
        return merge_edges(index, attrs, *options, False)
    index, targets = merge_edges(index, [], *options, True)
    if not torch.compiler.is_compiling() and index.shape[1] == len(targets):
        reduce = "last"  # Without duplicates, integers stay integers.
    if mirrored:
        attrs = [attr.repeat_interleave(2, dim=0) for attr in attrs]
    return [index, *(reduced(attr, targets, index.shape[1], reduce) for attr in attrs)]
