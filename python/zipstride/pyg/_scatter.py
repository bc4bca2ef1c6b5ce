"""PyG's reductions by index, with the same bits on every run."""

import torch
from torch import Tensor

from .. import _group_operators
from .._options import integer
from .._torch import LIBRARY
from . import _operators
from ._arguments import as_ids, node_count, plain, reducer
from ._attributes import reduced


def _rows_first(src: Tensor, dim: int) -> Tensor:
    src = plain("src", src)
    if not torch.compiler.is_compiling():
        integer("dim", dim, -src.dim(), src.dim() - 1)
    return src.movedim(dim, 0)


def _groups(rows: Tensor, index: Tensor, size: int | None) -> tuple[Tensor, Tensor, Tensor]:
    ids = as_ids(plain("index", index))
    if ids.dim() != 1 or ids.shape[0] != rows.shape[0]:
        raise ValueError(f"index has the shape {list(ids.shape)}, but src has {rows.shape[0]} rows")
    offsets, order = _operators.sort_groups(ids, node_count(size))
    return offsets, order, ids


def _segments(rows: Tensor, ptr: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    offsets = plain("ptr", ptr)
    if offsets.dim() == 0 or offsets.numel() != offsets.shape[-1]:
        raise ValueError(f"ptr has the shape {list(offsets.shape)}, but must have one long axis")
    index = _operators.ptr_to_index(offsets.flatten(), rows.detach())
    return offsets.flatten(), torch.ones_like(index).cumsum(0) - 1, index


def _suits_our_operators(rows: Tensor) -> bool:
    """Integers add up the same in any order, and `torch.func` needs PyTorch's own derivatives."""
    if torch.compiler.is_compiling():
        return rows.is_floating_point()
    return rows.is_floating_point() and LIBRARY.is_eager() and not LIBRARY.has_tangent(rows)


def _reduce(rows: Tensor, groups: tuple[Tensor, Tensor, Tensor], reduce: str) -> Tensor:
    if reduce != "last" and _suits_our_operators(rows):
        return _group_operators.collect(rows, *groups, reduce, None)
    return reduced(rows, groups[2].long(), groups[0][1:], reduce)


def scatter(
    src: Tensor, index: Tensor, dim: int = 0, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """Reduces the slices of `src` that have one index. It sorts at each call; `Groups` sorts once.

    Args:
        src: The values.
        index: A group for each slice along `dim`.
        dim: The axis to reduce along.
        dim_size: The number of groups. By default, one more than the largest index.
        reduce: As for `coalesce`.

    Returns:
        A slice for each group. That of an empty one is 0, or with `"mul"` 1.

    >>> pyg.scatter(torch.tensor([1.0, 2.0, 4.0]), torch.tensor([2, 0, 2]))
    tensor([2., 0., 5.])
    """
    rows = _rows_first(src, dim)
    result = _reduce(rows, _groups(rows, index, dim_size), reducer("reduce", reduce))
    return result.movedim(0, dim).contiguous()


def segment(src: Tensor, ptr: Tensor, reduce: str = "sum") -> Tensor:
    """Reduces each range of rows `src[ptr[i]:ptr[i + 1]]`.

    Args:
        src: The values.
        ptr: Offsets that ascend from 0 to the number of rows.
        reduce: `"sum"`, `"mean"`, `"min"` or `"max"`.

    Returns:
        A row for each range. As in PyG, an empty one and an infinite extreme give 0.

    >>> pyg.segment(torch.tensor([1.0, 2.0, 6.0]), torch.tensor([0, 2, 2, 3]), "mean")
    tensor([1.5000, 0.0000, 6.0000])
    """
    dim, name = max(plain("ptr", ptr).dim() - 1, 0), reducer("reduce", reduce)
    rows = _rows_first(src, dim)
    result = _reduce(rows, _segments(rows, ptr), name).movedim(0, dim).contiguous()
    return result.masked_fill(result.isinf(), 0) if name in ("min", "max") else result


def softmax(
    src: Tensor,
    index: Tensor | None = None,
    ptr: Tensor | None = None,
    num_nodes: int | None = None,
    dim: int = 0,
) -> Tensor:
    """Normalises the exponentials of `src` within each group.

    Args:
        src: The scores.
        index: A group for each slice along `dim`.
        ptr: In its place, the offsets of groups that follow each other.
        num_nodes: The number of groups. By default, one more than the largest index.
        dim: The axis to normalise along.

    Returns:
        A tensor like `src`, whose slices add up to 1 in each group.

    >>> pyg.softmax(torch.tensor([3.0, 9.0, 3.0]), torch.tensor([1, 0, 1]))
    tensor([0.5000, 1.0000, 0.5000])
    """
    rows = _rows_first(src, dim)
    if ptr is not None:
        groups = _segments(rows, ptr)
    elif index is not None:
        groups = _groups(rows, index, num_nodes)
    else:
        raise NotImplementedError("softmax needs index or ptr")
    if _suits_our_operators(rows):
        result = _group_operators.softmax(rows, *groups, None)
    else:
        powers = (rows - _reduce(rows.detach(), groups, "max").index_select(0, groups[2])).exp()
        result = powers / reduced(powers, groups[2].long(), groups[0][1:], "sum").index_select(
            0, groups[2]
        )
    return result.movedim(0, dim).contiguous()
