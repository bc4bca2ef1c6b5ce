"""PyG's calls."""

from typing import Any

import torch
from torch import Tensor

from .._torch import is_traced
from . import _operators
from ._arguments import (
    MISSING,
    EdgeAttr,
    EdgeIndex,
    as_ids,
    edges,
    like_arguments,
    node_count,
    plain,
    reducer,
)
from ._attributes import carried, merged, needs_grad, positioned

# Up to these sizes PyTorch's own operators take less time than handing the tensors over does.
_FEW_TO_SORT = 500
_FEW_TO_COUNT = 20_000


def sort_edge_index(
    edge_index: EdgeIndex,
    edge_attr: EdgeAttr = MISSING,
    num_nodes: int | None = None,
    sort_by_row: bool = True,
) -> Any:
    """Sorts edges. Ties keep their order.

    Args:
        edge_index: A tensor of shape (2, edges), with the sources first.
        edge_attr: A tensor with a row for each edge, a list of those, or None.
        num_nodes: The number of nodes. By default, one more than the largest id.
        sort_by_row: Sort by (row, column), and otherwise by (column, row).

    Returns:
        `edge_index` alone or, if `edge_attr` is given, even as None, the pair.

    >>> pyg.sort_edge_index(torch.tensor([[2, 0, 0], [1, 2, 1]])).tolist()
    [[0, 0, 2], [1, 2, 1]]
    """
    index, attrs = edges(edge_index, edge_attr)
    options = (node_count(num_nodes, edge_index), bool(sort_by_row))
    results = carried(_operators.sort_edges, index, attrs, *options)
    return like_arguments(
        edge_index, edge_attr, results, sort_order="row" if sort_by_row else "col"
    )


def coalesce(
    edge_index: EdgeIndex,
    edge_attr: EdgeAttr = MISSING,
    num_nodes: int | None = None,
    reduce: str = "sum",
    is_sorted: bool = False,
    sort_by_row: bool = True,
) -> Any:
    """Sorts edges, and merges duplicates.

    Args:
        edge_index: A tensor of shape (2, edges), with the sources first.
        edge_attr: A tensor with a row for each edge, a list of those, or None.
        num_nodes: The number of nodes. By default, one more than the largest id.
        reduce: `"sum"` or `"add"`, `"mean"`, `"min"` or `"amin"`, `"max"` or `"amax"`, `"mul"`, or
            `"any"`.
        is_sorted: Is not needed: sorted input is noticed, and is not sorted again.
        sort_by_row: Sort by (row, column), and otherwise by (column, row).

    Returns:
        `edge_index` alone or, if `edge_attr` is given, even as None, the pair.

    >>> pyg.coalesce(torch.tensor([[1, 0, 1], [2, 1, 2]]), torch.tensor([4, 5, 6]), reduce="max")[1]
    tensor([5, 6])
    """
    index, attrs = edges(edge_index, edge_attr)
    options = (node_count(num_nodes, edge_index), reducer("reduce", reduce), bool(sort_by_row))
    results = merged(index, attrs, *options, mirrored=False)
    return like_arguments(
        edge_index, edge_attr, results, sort_order="row" if sort_by_row else "col"
    )


def to_undirected(
    edge_index: EdgeIndex,
    edge_attr: EdgeAttr | int = MISSING,
    num_nodes: int | None = None,
    reduce: str = "add",
) -> Any:
    """Coalesces the edges together with their reverses, so a self-loop counts twice.

    Args:
        edge_index: A tensor of shape (2, edges), with the sources first.
        edge_attr: A tensor with a row for each edge, a list of those, or None.
        num_nodes: The number of nodes. By default, one more than the largest id.
        reduce: As for `coalesce`.

    Returns:
        `edge_index` alone or, if `edge_attr` is given, even as None, the pair.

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
    """Checks whether a graph equals its transpose.

    Args:
        edge_index: A tensor of shape (2, edges), with the sources first.
        edge_attr: A tensor with a row for each edge, a list of those, or None.
        num_nodes: The number of nodes. By default, one more than the largest id.

    Returns:
        Whether each edge has a reverse of its own, with equal attributes.

    >>> pyg.is_undirected(torch.tensor([[0, 1], [1, 0]]), torch.tensor([1.0, 2.0]))
    False
    """
    index, attrs = edges(edge_index, edge_attr)
    attrs = [attr.detach() for attr in attrs]
    return bool(_operators.is_symmetric(index, attrs, node_count(num_nodes)).item())


def subgraph(
    subset: Tensor | list[int],
    edge_index: Tensor,
    edge_attr: Tensor | None = None,
    relabel_nodes: bool = False,
    num_nodes: int | None = None,
    *,
    return_edge_mask: bool = False,
) -> Any:
    """Takes the edges whose ends are both among some nodes.

    Args:
        subset: Their ids, or a bool for every node.
        edge_index: A tensor of shape (2, edges), with the sources first.
        edge_attr: A tensor with a row for each edge, or None.
        relabel_nodes: Give the i-th of `subset` the id i.
        num_nodes: The number of nodes. By default, one more than the largest id.
        return_edge_mask: Append a bool for every edge, which is true if it was taken.

    Returns:
        `(edge_index, edge_attr)`, in their order, and any mask.

    >>> pyg.subgraph([9, 5], torch.tensor([[0, 5, 9], [5, 9, 5]]), relabel_nodes=True)[0].tolist()
    [[1, 0], [0, 1]]
    """
    index, attrs = edges(edge_index, edge_attr)
    if isinstance(subset, (list, tuple)):
        subset = torch.tensor(subset, dtype=torch.int64, device=index.device)
    members = as_ids(plain("subset", subset))
    if members.dim() == 2 and members.shape[1] == 1 and members.dtype != torch.bool:
        members = members[:, 0]  # As `nonzero` gives them.
    options = (members, bool(relabel_nodes), node_count(num_nodes, edge_index))
    form = index if relabel_nodes else edge_index
    if not return_edge_mask:
        results = carried(_operators.take_edges, index, attrs, *options)
        return like_arguments(form, edge_attr, results, is_undirected=False)
    results, kept = positioned(_operators.take_edges, index, attrs, *options)
    mask = torch.zeros_like(index[0], dtype=torch.bool).index_fill(0, kept, 1)
    return *like_arguments(form, edge_attr, results, is_undirected=False), mask


def index_sort(
    inputs: Tensor, max_value: int | None = None, stable: bool = False
) -> tuple[Tensor, Tensor]:
    """Sorts a vector.

    Args:
        inputs: The values.
        max_value: Is not needed: the sort finds the range itself.
        stable: Is not needed: ties always keep their order.

    Returns:
        The sorted values, and their old positions.

    >>> pyg.index_sort(torch.tensor([5, 2, 5, 1]))
    (tensor([1, 2, 5, 5]), tensor([3, 1, 0, 2]))
    """
    if type(inputs) is not Tensor:
        inputs = plain("inputs", inputs)
    if inputs.ndim == 1 and not torch.compiler.is_compiling() and inputs.numel() <= _FEW_TO_SORT:
        values, order = inputs.sort(stable=True)
        return values, order
    if needs_grad([inputs]):
        order = _operators.sort_values(inputs.detach())[1]
        return inputs.index_select(0, order), order
    values, order = _operators.sort_values(inputs)
    return values, order


def degree(index: Tensor, num_nodes: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    """Counts the edges of each node.

    Args:
        index: One end of each edge.
        num_nodes: The number of nodes. By default, one more than the largest id.
        dtype: That of the result. By default, PyTorch's.

    Returns:
        How often each node occurs in `index`.

    >>> pyg.degree(torch.tensor([2, 0, 2]))
    tensor([1., 0., 2.])
    """
    if type(index) is not Tensor:
        index = plain("index", index)
    if dtype is None:
        dtype = torch.get_default_dtype()
    is_direct = type(num_nodes) is int and index.is_cpu and dtype.itemsize >= 4 and not is_traced()
    if is_direct and num_nodes is not None and index.numel() + num_nodes <= _FEW_TO_COUNT:
        ones = torch.ones_like(index, dtype=dtype)
        try:
            return index.new_zeros(num_nodes, dtype=dtype).scatter_add_(0, index, ones)
        except RuntimeError:
            pass  # Our own call names the cause.
    return _operators.count_ids(as_ids(index), node_count(num_nodes), dtype)
