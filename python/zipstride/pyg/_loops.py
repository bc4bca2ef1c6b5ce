"""PyG's calls on self-loops, which also take sparse COO and CSR matrices."""

from typing import Any

import torch
from torch import Tensor

from .._torch import is_traced
from . import _operators
from ._arguments import edges, is_wrapped, like_arguments, node_count, reducer
from ._attributes import carried, merged, reduced, repeated

# Up to this size PyTorch's own operators take less time than handing the tensors over does.
_FEW_TO_FILTER = 2000


def _is_sparse(edge_index: object) -> bool:
    return isinstance(edge_index, Tensor) and edge_index.layout != torch.strided


def _entries(matrix: Tensor, edge_attr: object) -> tuple[Tensor, list[Tensor]]:
    if matrix.layout not in (torch.sparse_coo, torch.sparse_csr):
        raise TypeError(f"edge_index has the layout {matrix.layout}, but must be COO or CSR")
    if edge_attr is not None:
        raise ValueError("edge_attr must be None, since a sparse edge_index has its own values")
    entries = matrix.to_sparse(layout=torch.sparse_coo).coalesce()
    return entries.indices(), [entries.values()]


def _matrix_like(matrix: Tensor, index: Tensor, values: Tensor) -> Tensor:
    result = torch.sparse_coo_tensor(
        index, values, matrix.shape, is_coalesced=True, check_invariants=False
    )
    return result if matrix.layout == torch.sparse_coo else result.to_sparse_csr()


def _without_loops(index: Tensor, attrs: list[Tensor]) -> list[Tensor]:
    if is_traced() or index.shape[1] > _FEW_TO_FILTER or index.is_floating_point():
        return carried(_operators.drop_loops, index, attrs)
    row, col = index.unbind()
    (kept,) = torch.where(row != col)
    return [index.index_select(1, kept), *[attr.index_select(0, kept) for attr in attrs]]


def remove_self_loops(
    edge_index: Tensor, edge_attr: Tensor | None = None
) -> tuple[Tensor, Tensor | None]:
    """Drops the edges from a node to itself.

    Args:
        edge_index: A tensor of shape (2, edges), or a sparse COO or CSR matrix.
        edge_attr: A tensor with a row for each edge, or None.

    Returns:
        `(edge_index, edge_attr)` of the others, in their order.

    >>> pyg.remove_self_loops(torch.tensor([[2, 1, 0], [0, 1, 1]]))[0].tolist()
    [[2, 0], [0, 1]]
    """
    if _is_sparse(edge_index):
        return _matrix_like(edge_index, *_without_loops(*_entries(edge_index, edge_attr))), None
    index, attrs = edges(edge_index, edge_attr)
    form = index if isinstance(edge_index, tuple) else edge_index
    pair: tuple[Tensor, Tensor | None] = like_arguments(
        form, edge_attr, _without_loops(index, attrs)
    )
    return pair


def _loop_values(targets: Tensor, attr: Tensor, nodes: Tensor, fill_value: object) -> Tensor:
    if isinstance(fill_value, str):
        # In a bipartite graph some targets have no loop. They go to one more row, which is dropped.
        rows = torch.cat([nodes, nodes.new_zeros(1)])
        targets = targets.long().clamp(max=torch.ones_like(nodes).sum())
        return reduced(attr, targets, rows, reducer("fill_value", fill_value))[:-1]
    if isinstance(fill_value, Tensor):
        fill = fill_value.to(attr)
        if fill.dim() == attr.dim() and fill.shape[0] != 1:
            return fill.expand(nodes.shape[0], *attr.shape[1:])
        return repeated(fill.expand(1, *attr.shape[1:]), nodes)
    if fill_value is not None and not isinstance(fill_value, (int, float)):
        raise TypeError(f"fill_value must be a number, a tensor or a name, not {fill_value!r}")
    value = 1 if fill_value is None else fill_value
    if is_traced():
        return repeated(attr.new_full((1, *attr.shape[1:]), value), nodes)
    return attr.new_full((nodes.shape[0], *attr.shape[1:]), value)


def _with_loops(
    index: Tensor, attrs: list[Tensor], count: int | None, fill_value: object, side: int
) -> list[Tensor]:
    """A named `fill_value` reduces the attributes by the ids in `index[side]`."""
    if index.is_floating_point():
        raise TypeError("edge_index must hold integers")
    if count is None:
        nodes = _operators.list_nodes(index)
    else:
        nodes = torch.arange(count, device=index.device)
    return [
        _operators.joined(index, torch.stack([nodes, nodes])),
        *[torch.cat([a, _loop_values(index[side], a, nodes, fill_value)]) for a in attrs],
    ]


def add_self_loops(
    edge_index: Tensor,
    edge_attr: Tensor | None = None,
    fill_value: float | Tensor | str | None = None,
    num_nodes: int | tuple[int, int] | None = None,
) -> tuple[Tensor, Tensor | None]:
    """Appends a self-loop for every node, even if it has one.

    Args:
        edge_index: A tensor of shape (2, edges), or a sparse COO or CSR matrix.
        edge_attr: A tensor with a row for each edge, or None.
        fill_value: The loops' attributes: a number, a tensor, or the name of a reduction over each
            node's incoming edges. By default, ones.
        num_nodes: By default, one more than the largest id. A pair gives as many loops as the
            smaller.

    Returns:
        `(edge_index, edge_attr)`, with int64 ids.

    >>> pyg.add_self_loops(torch.tensor([[0], [1]]), torch.tensor([0.5]))[1]
    tensor([0.5000, 1.0000, 1.0000])
    """
    if _is_sparse(edge_index):
        shape = edge_index.shape[:2]
        index, *values = _with_loops(*_entries(edge_index, edge_attr), min(shape), fill_value, 0)
        return _matrix_like(
            edge_index, *merged(index, values, max(shape), "sum", True, False)
        ), None
    index, attrs = edges(edge_index, edge_attr)
    given = min(num_nodes) if isinstance(num_nodes, (tuple, list)) else num_nodes
    results = _with_loops(index, attrs, node_count(given, edge_index), fill_value, 1)
    changes: dict[str, Any] = {"sort_order": None}
    if is_wrapped(edge_index):
        count, sizes = results[0].shape[1] - index.shape[1], edge_index.sparse_size()  # type: ignore[attr-defined]
        changes["sparse_size"] = tuple([None if n is None else max(n, count) for n in sizes])
    form = index if isinstance(edge_index, tuple) else edge_index
    pair: tuple[Tensor, Tensor | None] = like_arguments(form, edge_attr, results, **changes)
    return pair
