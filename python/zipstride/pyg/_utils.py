"""PyG's calls."""

from typing import Any

import torch
from torch import Tensor

from . import _operators
from ._arguments import (
    MISSING,
    EdgeAttr,
    EdgeIndex,
    edges,
    like_arguments,
    node_count,
    plain,
    reducer,
)
from ._attributes import carried, merged, needs_grad, positioned, reduced


def sort_edge_index(
    edge_index: EdgeIndex,
    edge_attr: EdgeAttr = MISSING,
    num_nodes: int | None = None,
    sort_by_row: bool = True,
) -> Any:
    """Sorts edges by (row, column), or by (column, row). Ties keep their order.

    Returns `edge_index` alone or, if `edge_attr` is given (a tensor, a list or None), a pair.

    >>> pyg.sort_edge_index(torch.tensor([[2, 0, 0], [1, 2, 1]])).tolist()
    [[0, 0, 2], [1, 2, 1]]
    """
    index, attrs = edges(edge_index, edge_attr)
    results = carried(_operators.sort_edges, index, attrs, node_count(num_nodes), bool(sort_by_row))
    return like_arguments(edge_index, edge_attr, results)


def coalesce(
    edge_index: EdgeIndex,
    edge_attr: EdgeAttr = MISSING,
    num_nodes: int | None = None,
    reduce: str = "sum",
    is_sorted: bool = False,
    sort_by_row: bool = True,
) -> Any:
    """Sorts edges as `sort_edge_index` does, and merges duplicates.

    `reduce` is `"sum"` or `"add"`, `"mean"`, `"min"` or `"amin"`, `"max"` or `"amax"`, `"mul"`, or
    `"any"`. `is_sorted` is not needed: sorted input is noticed, and is not sorted again.

    >>> pyg.coalesce(torch.tensor([[1, 0, 1], [2, 1, 2]]), torch.tensor([4, 5, 6]), reduce="max")[1]
    tensor([5, 6])
    """
    index, attrs = edges(edge_index, edge_attr)
    options = (node_count(num_nodes), reducer("reduce", reduce), bool(sort_by_row))
    return like_arguments(edge_index, edge_attr, merged(index, attrs, *options, mirrored=False))


def to_undirected(
    edge_index: EdgeIndex,
    edge_attr: EdgeAttr | int = MISSING,
    num_nodes: int | None = None,
    reduce: str = "add",
) -> Any:
    """Coalesces the edges together with their reverses, so a self-loop counts twice.

    >>> pyg.to_undirected(torch.tensor([[0, 1], [1, 2]])).tolist()
    [[0, 1, 1, 2], [1, 0, 2, 1]]
    """
    if isinstance(edge_attr, int):
        return to_undirected(edge_index, MISSING, edge_attr, reduce)
    index, attrs = edges(edge_index, edge_attr)
    name = reducer("reduce", reduce)
    mirrored = name != "last"
    if not mirrored:  # PyG's choice among duplicates puts all reverses after all edges.
        index = torch.cat([index, index.flip(0)], dim=1)
        attrs = [torch.cat([attr, attr]) for attr in attrs]
    results = merged(index, attrs, node_count(num_nodes), name, True, mirrored)
    return like_arguments(index, edge_attr, results)


def is_undirected(
    edge_index: EdgeIndex, edge_attr: EdgeAttr = None, num_nodes: int | None = None
) -> bool:
    """Whether each edge has a reverse of its own, with equal attributes.

    >>> pyg.is_undirected(torch.tensor([[0, 1], [1, 0]]), torch.tensor([1.0, 2.0]))
    False
    """
    index, attrs = edges(edge_index, edge_attr)
    attrs = [attr.detach() for attr in attrs]
    return bool(_operators.is_symmetric(index, attrs, node_count(num_nodes)).item())


def remove_self_loops(
    edge_index: Tensor, edge_attr: Tensor | None = None
) -> tuple[Tensor, Tensor | None]:
    """Returns the edges that are not self-loops, in their order, and their attributes.

    >>> pyg.remove_self_loops(torch.tensor([[2, 1, 0], [0, 1, 1]]))[0].tolist()
    [[2, 0], [0, 1]]
    """
    index, attrs = edges(edge_index, edge_attr)
    pair: tuple[Tensor, Tensor | None] = like_arguments(
        index, edge_attr, carried(_operators.drop_loops, index, attrs)
    )
    return pair


def _loop_values(index: Tensor, attr: Tensor, count: int, fill_value: object) -> Tensor:
    shape = (count, *attr.shape[1:])
    if isinstance(fill_value, str):
        return reduced(attr, index[1].long(), count, reducer("fill_value", fill_value))
    if isinstance(fill_value, Tensor):
        return fill_value.to(attr).expand(shape)
    if fill_value is None or isinstance(fill_value, int | float):
        return attr.new_full(shape, 1 if fill_value is None else fill_value)
    raise TypeError(f"fill_value must be a number, a tensor or a name, not {fill_value!r}")


def add_self_loops(
    edge_index: Tensor,
    edge_attr: Tensor | None = None,
    fill_value: float | Tensor | str | None = None,
    num_nodes: int | tuple[int, int] | None = None,
) -> tuple[Tensor, Tensor | None]:
    """Appends a self-loop for every node, even if it has one. The ids become int64.

    The new attributes are ones, or `fill_value`: a number, a tensor, or the name of a reduction
    over each node's incoming edges. A pair of `num_nodes` gives as many loops as the smaller.

    >>> pyg.add_self_loops(torch.tensor([[0], [1]]), torch.tensor([0.5]))[1]
    tensor([0.5000, 1.0000, 1.0000])
    """
    index, attrs = edges(edge_index, edge_attr)
    if index.is_floating_point():
        raise TypeError("edge_index must hold integers")
    count = node_count(min(num_nodes) if isinstance(num_nodes, tuple | list) else num_nodes)
    if count is None:
        count = _operators.count_nodes(index).shape[0]
    loops = torch.arange(count, device=index.device).expand(2, count)
    values = [torch.cat([attr, _loop_values(index, attr, count, fill_value)]) for attr in attrs]
    pair: tuple[Tensor, Tensor | None] = like_arguments(
        index, edge_attr, [torch.cat([index, loops], dim=1), *values]
    )
    return pair


def subgraph(
    subset: Tensor | list[int],
    edge_index: Tensor,
    edge_attr: Tensor | None = None,
    relabel_nodes: bool = False,
    num_nodes: int | None = None,
    *,
    return_edge_mask: bool = False,
) -> Any:
    """Returns the edges whose ends are both in `subset`, in their order, and their attributes.

    `subset` holds ids, or a bool for every node. With `relabel_nodes`, the i-th of them becomes i.
    `return_edge_mask` appends a bool for every edge.

    >>> pyg.subgraph([9, 5], torch.tensor([[0, 5, 9], [5, 9, 5]]), relabel_nodes=True)[0].tolist()
    [[1, 0], [0, 1]]
    """
    index, attrs = edges(edge_index, edge_attr)
    if isinstance(subset, list | tuple):
        subset = torch.tensor(subset, dtype=torch.int64, device=index.device)
    options = (plain("subset", subset), bool(relabel_nodes), node_count(num_nodes))
    if not return_edge_mask:
        results = carried(_operators.take_edges, index, attrs, *options)
        return like_arguments(index, edge_attr, results)
    results, kept = positioned(_operators.take_edges, index, attrs, *options)
    mask = index.new_zeros(index.shape[1], dtype=torch.bool).index_fill_(0, kept, True)
    return *like_arguments(index, edge_attr, results), mask


def index_sort(
    inputs: Tensor, max_value: int | None = None, stable: bool = False
) -> tuple[Tensor, Tensor]:
    """Returns a vector's sorted values and their old positions.

    The sort is always stable, and finds the values' range itself.

    >>> pyg.index_sort(torch.tensor([5, 2, 5, 1]))
    (tensor([1, 2, 5, 5]), tensor([3, 1, 0, 2]))
    """
    inputs = plain("inputs", inputs)
    if needs_grad([inputs]):
        order = _operators.sort_values(inputs.detach())[1]
        return inputs.index_select(0, order), order
    values, order = _operators.sort_values(inputs)
    return values, order


def degree(index: Tensor, num_nodes: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    """Returns how often each node occurs in `index`, in PyTorch's default dtype or in `dtype`.

    >>> pyg.degree(torch.tensor([2, 0, 2]))
    tensor([1., 0., 2.])
    """
    counts = _operators.count_ids(plain("index", index), node_count(num_nodes))
    return counts.to(torch.get_default_dtype() if dtype is None else dtype)
