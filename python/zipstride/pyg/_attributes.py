"""Attributes travel with their edges, unless gradients must reach them. Then only positions are
computed here, and PyTorch's differentiable indexing does the rest.

A tracer records a size as a constant, so sizes that depend on the data are taken from tensors.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._torch import LIBRARY, is_traced
from ._operators import merge_edges


def needs_grad(attrs: list[Tensor]) -> bool:
    """A trace may be run with gradients later, and a transform may hide them."""
    if not torch.compiler.is_compiling() and not LIBRARY.is_eager():
        return bool(attrs)
    for attr in attrs:
        if (attr.requires_grad and torch.is_grad_enabled()) or LIBRARY.has_tangent(attr):
            return True
    return False


def repeated(row: Tensor, ids: Tensor) -> Tensor:
    """A copy of `row`, whose first axis has length 1, for each of `ids`."""
    return row.index_select(0, torch.zeros_like(ids, dtype=torch.int64))


def positioned(
    operator: Callable[..., list[Tensor]], index: Tensor, attrs: list[Tensor], *options: Any
) -> tuple[list[Tensor], Tensor]:
    """The results of an operator that reorders or drops edges, and the edges' old positions."""
    if is_traced():
        positions = torch.ones_like(index[0], dtype=torch.int64).cumsum(0) - 1
    else:
        positions = torch.arange(index.shape[1], device=index.device)
    index, kept = operator(index, [positions], *options)
    return [index, *(attr.index_select(0, kept) for attr in attrs)], kept


def carried(
    operator: Callable[..., list[Tensor]], index: Tensor, attrs: list[Tensor], *options: Any
) -> list[Tensor]:
    """The results alone."""
    if needs_grad(attrs):
        return positioned(operator, index, attrs, *options)[0]
    return operator(index, attrs, *options)


def reduced(values: Tensor, targets: Tensor, rows: Tensor, reduce: str) -> Tensor:
    """A differentiable scatter with PyG's result types, and a row for each of `rows`. Those without
    a source are 0, or 1."""
    if values.dtype in (torch.float16, torch.bfloat16):
        return reduced(values.float(), targets, rows, reduce).to(values.dtype)
    trailing = (..., *[None] * (values.dim() - 1))
    spread = targets[trailing].expand_as(values)
    start = repeated(values.new_full((1, *values.shape[1:]), int(reduce == "prod")), rows)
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
    counts = torch.zeros_like(rows, dtype=targets.dtype).index_add(
        0, targets, torch.ones_like(targets)
    )
    return sums / counts.clamp(min=1)[trailing]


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
    if not is_traced() and index.shape[1] == len(targets):
        reduce = "last"  # Without duplicates, integers stay integers.
    if mirrored:
        attrs = [attr.repeat_interleave(2, dim=0) for attr in attrs]
    return [index, *(reduced(attr, targets, index[0], reduce) for attr in attrs)]
