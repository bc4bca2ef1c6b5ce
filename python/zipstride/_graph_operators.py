"""The work of `Graph` on tensors, as operators that never wait for a GPU.

Each one's gradient is made of the others. So it has a gradient in turn, and no atomic sum.
"""

from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakTensorKeyDictionary

from . import _core, _prepared
from ._group_operators import (
    collect,
    dense_rows,
    over_sizes,
    require_tensor,
    shared_among_ties,
    spread,
)
from ._torch import operator

Matrix = tuple[Tensor, Tensor, Tensor]

_MATRIX = "Tensor offsets, Tensor indices, Tensor order, SymInt columns, bool in_order"
_FEATURES_AT_ONCE = 16  # The gradient of a maximum takes a few arrays of edges x this.

_transposes: Any = WeakTensorKeyDictionary()  # By a matrix's indices, with their version.


def _transposed(matrix: Matrix, columns: int, threads: int | None) -> Matrix:
    """Made when a gradient first needs it, and kept as long as the matrix."""
    indices = matrix[1]
    version = 0 if indices.is_inference() else indices._version
    known: tuple[int, Matrix] | None = _transposes.get(indices)
    if known is not None and known[0] == version:
        return known[1]
    call = _prepared.call_on("Graph.aggregate", matrix, threads)
    size, rows = len(indices), len(matrix[0])
    out = [call.least_ids("the transpose", *shape) for shape in [(columns + 1, size), (size, rows)]]
    out.append(call.blank(call.arguments[2]))
    _core.transpose_matrix(call.executor, call.arguments, out)
    result: Any = call.results(out)
    # What a capture makes is not there until the graph is replayed.
    if not indices.is_cuda or not torch.cuda.is_current_stream_capturing():
        _transposes[indices] = (version, result)
    transposed: Matrix = result
    return transposed


def _fake_ends(
    offsets: Tensor, indices: Tensor, order: Tensor, columns: int, *_: object
) -> list[Tensor]:
    lengths = [order.shape[0], columns + 1, order.shape[0], order.shape[0]]
    return [order.new_empty(length, dtype=torch.int64) for length in lengths]


@operator(f"({_MATRIX}, int? threads) -> Tensor[]", _fake_ends, waits=False)
def edge_ends(
    offsets: Tensor,
    indices: Tensor,
    order: Tensor,
    columns: int,
    in_order: bool,
    threads: int | None,
) -> list[Tensor]:
    """Each edge's row, and then the edges as groups by their column."""
    by_column = _transposed((offsets, indices, order), columns, threads)
    rows = torch.repeat_interleave(offsets.diff(), output_size=len(order))
    places = order.long()
    row, col = (torch.empty_like(places).scatter_(0, places, ids.long()) for ids in (rows, indices))
    return [row, *(by_column[i].to(torch.int64, copy=True) for i in (0, 2)), col]


def _gradients_of_extremes(
    grad: Tensor, x: Tensor, weights: Tensor | None, best: Tensor, graph: Any, threads: int | None
) -> tuple[Tensor, Tensor | None]:
    offsets, indices, order, width, in_order = graph
    row, *by_column = edge_ends(offsets, indices, order, width, in_order, threads)
    by_row, columns = (offsets, order, row), (by_column[0], by_column[1], by_column[2])
    tables = [
        torch.split(t.reshape(t.shape[0], x.shape[1:].numel()), _FEATURES_AT_ONCE, 1)
        for t in (grad, x, best)
    ]
    factors = 1 if weights is None else weights[:, None]
    for_x = []
    for_weights = None if weights is None else torch.zeros_like(weights, dtype=grad.dtype)
    for grad_part, x_part, best_part in zip(*tables, strict=True):
        sources = spread(x_part, *columns, threads)
        shares = shared_among_ties(
            grad_part, (sources * factors).detach(), best_part, by_row, threads
        )
        for_x.append(collect(shares * factors, *columns, "sum", threads))
        if for_weights is not None:
            for_weights = for_weights + (shares * sources).sum(1)
    return torch.cat(for_x, 1).reshape(x.shape), for_weights


class _AggregateGradient:
    @staticmethod
    def keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        x, weights, *matrix, columns, in_order, ctx.transposed, ctx.reduce, ctx.threads = inputs
        ctx.facts, ctx.dtype = (columns, in_order), x.dtype
        is_linear = ctx.reduce in ("sum", "mean")
        needs_x = not is_linear or (weights is not None and weights.requires_grad)
        ctx.save_for_backward(
            x if needs_x else None, weights, None if is_linear else output, *matrix
        )

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weights, best, *matrix = ctx.saved_tensors
        graph: Any = (*matrix, *ctx.facts)
        for_x = for_weights = None
        if best is not None:
            for_x, for_weights = _gradients_of_extremes(
                grad, x, weights, best.detach(), graph, ctx.threads
            )
        else:
            grad = over_sizes(grad, matrix[0]) if ctx.reduce == "mean" else grad
            if ctx.needs_input_grad[0]:
                for_x = _sum_along(grad, weights, graph, not ctx.transposed, ctx.threads)
            if x is not None:
                left, right = (x, grad) if ctx.transposed else (grad, x)
                for_weights = _dots(left, right, graph, ctx.threads)
        return (
            for_x.to(ctx.dtype) if for_x is not None and ctx.needs_input_grad[0] else None,
            for_weights.to(weights.dtype)
            if for_weights is not None and weights.requires_grad
            else None,
            *[None] * 8,
        )


class _DotsGradient:
    @staticmethod
    def keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[:5])
        ctx.facts, ctx.threads = inputs[5:7], inputs[7]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        left, right, *matrix = ctx.saved_tensors
        graph = (*matrix, *ctx.facts)
        return (
            _sum_along(right, grad, graph, False, ctx.threads),
            _sum_along(left, grad, graph, True, ctx.threads),
            *[None] * 6,
        )


def _fake_aggregate(
    x: Tensor,
    weights: Tensor | None,
    offsets: Tensor,
    indices: Tensor,
    order: Tensor,
    columns: int,
    in_order: bool,
    transposed: bool,
    *_: object,
) -> Tensor:
    dtype = x.dtype if weights is None else torch.promote_types(x.dtype, weights.dtype)
    return x.new_empty(columns if transposed else offsets.shape[0] - 1, *x.shape[1:], dtype=dtype)


@operator(
    f"(Tensor x, Tensor? weights, {_MATRIX}, bool transposed, str reduce, int? threads) -> Tensor",
    _fake_aggregate,
    waits=False,
    gradient=_AggregateGradient,
)
def reduce_rows(
    x: Tensor,
    weights: Tensor | None,
    offsets: Tensor,
    indices: Tensor,
    order: Tensor,
    columns: int,
    in_order: bool,
    transposed: bool,
    reduce: str,
    threads: int | None,
) -> Tensor:
    matrix = (offsets, indices, order)
    if transposed:
        matrix, columns, in_order = _transposed(matrix, columns, threads), len(offsets) - 1, False
    result: Tensor = _prepared.aggregate(
        dense_rows(x), weights, *matrix, columns, in_order, reduce, threads
    )
    return result


def _sum_along(
    x: Tensor, weights: Tensor | None, graph: Any, transposed: bool, threads: int | None
) -> Tensor:
    offsets, indices, order, columns, in_order = graph
    return reduce_rows(
        x, weights, offsets, indices, order, columns, in_order, transposed, "sum", threads
    )


def aggregate(
    x: Tensor,
    weights: Tensor | None,
    offsets: Tensor,
    indices: Tensor,
    order: Tensor,
    columns: int,
    in_order: bool,
    reduce: str,
    threads: int | None,
) -> Tensor:
    require_tensor("x", x)
    if weights is not None:
        require_tensor("weights", weights)
    return reduce_rows(
        x, weights, offsets, indices, order, columns, in_order, False, reduce, threads
    )


@operator(
    f"(Tensor left, Tensor right, {_MATRIX}, int? threads) -> Tensor",
    lambda left, right, offsets, indices, *_: left.new_empty(indices.shape[0]),
    waits=False,
    gradient=_DotsGradient,
)
def edge_dots(
    left: Tensor,
    right: Tensor,
    offsets: Tensor,
    indices: Tensor,
    order: Tensor,
    columns: int,
    in_order: bool,
    threads: int | None,
) -> Tensor:
    """For each edge, the dot product of its row in `left` and its column in `right`."""
    rows = {"left": dense_rows(left), "right": dense_rows(right)}
    call = _prepared.call_on("Graph.aggregate", (offsets, indices, order), threads, **rows)
    *matrix, first, second = call.arguments
    out = call.empty("the gradient", (len(indices),), left.dtype)
    _core.edge_dots(call.executor, matrix, first, second, out)
    result: Tensor = out.owner
    return result


def _dots(left: Tensor, right: Tensor, graph: Any, threads: int | None) -> Tensor:
    dtype = torch.promote_types(torch.promote_types(left.dtype, right.dtype), torch.float32)
    left, right = (t.reshape(t.shape[0], t.shape[1:].numel()).to(dtype) for t in (left, right))
    offsets, indices, order, columns, in_order = graph
    return edge_dots(left, right, offsets, indices, order, columns, in_order, threads)


@operator(
    "(Tensor u, Tensor v, Tensor offsets, Tensor indices, Tensor order, int? threads) -> Tensor",
    lambda u, *_: u.new_empty(u.shape[0], dtype=torch.int64),
    waits=False,
)
def find(
    u: Tensor, v: Tensor, offsets: Tensor, indices: Tensor, order: Tensor, threads: int | None
) -> Tensor:
    result: Tensor = _prepared.find(u, v, offsets, indices, order, threads)
    return result
