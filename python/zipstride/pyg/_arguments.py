"""The forms that PyG's arguments come in, and that its results go back in."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._options import choice, integer
from .._torch import is_traced

MISSING = "???"

EdgeIndex = Tensor | tuple[Tensor, Tensor]
EdgeAttr = Tensor | Sequence[Tensor] | str | None

_LISTS = (list, tuple)
_REDUCERS = {
    "sum": "sum",
    "add": "sum",
    "mean": "mean",
    "min": "min",
    "amin": "min",
    "max": "max",
    "amax": "max",
    "mul": "prod",
    "any": "last",
}


def reducer(name: str, value: str) -> str:
    return choice(name, value, _REDUCERS)


def is_wrapped(edge_index: object) -> bool:
    """Whether it is PyG's `EdgeIndex`."""
    return type(edge_index) is not Tensor and hasattr(edge_index, "get_sparse_size")


def node_count(num_nodes: int | None, edge_index: Any = None) -> int | None:
    """As given, or as an `EdgeIndex` knows it."""
    if num_nodes is None:
        if not is_wrapped(edge_index) or (is_traced() and None in edge_index.sparse_size()):
            return None
        return int(max(edge_index.get_sparse_size()))
    if type(num_nodes) is not int and is_traced():  # A symbol, or a size that is being traced.
        return num_nodes
    return num_nodes if torch.compiler.is_compiling() else integer("num_nodes", num_nodes)


def plain(name: str, tensor: Any) -> Tensor:
    """A plain tensor. PyG's `EdgeIndex` and `Index` wrap one."""
    if type(tensor) is Tensor:
        return tensor
    if not isinstance(tensor, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(tensor).__name__}")
    inner: Tensor = tensor.as_tensor() if hasattr(tensor, "as_tensor") else tensor
    return inner


def as_ids(tensor: Tensor) -> Tensor:
    """`torch.tensor([])` holds floats, since it has no element to say otherwise."""
    return tensor.long() if tensor.is_floating_point() and tensor.numel() == 0 else tensor


def edges(edge_index: EdgeIndex, edge_attr: EdgeAttr) -> tuple[Tensor, list[Tensor]]:
    """A `[2, E]` tensor, and a list of attributes."""
    if isinstance(edge_index, tuple):
        parts = [plain("edge_index", part) for part in edge_index]
        if len({(part.shape, part.device) for part in parts}) != 1:
            raise ValueError("edge_index must be a pair with one shape, on one device")
        edge_index = torch.stack(parts)
    index = as_ids(plain("edge_index", edge_index))
    if index.layout != torch.strided:
        raise TypeError(f"edge_index must be a dense tensor, but its layout is {index.layout}")
    shape = index.shape
    if len(shape) != 2 or shape[0] != 2:
        raise ValueError(f"edge_index must have the shape [2, E], not {list(shape)}")

    if edge_attr is None or isinstance(edge_attr, str):
        return index, []
    attrs = []
    for given in edge_attr if isinstance(edge_attr, _LISTS) else [edge_attr]:
        attr = plain("edge_attr", given)
        if attr.ndim == 0 or attr.shape[0] != shape[1]:
            raise ValueError(
                f"edge_attr has the shape {list(attr.shape)}, but there are {shape[1]} edges"
            )
        if attr.device != index.device:
            raise ValueError(f"edge_attr is on {attr.device}, but edge_index is on {index.device}")
        attrs.append(attr)
    return index, attrs


def rewrapped(edge_index: Any, index: Tensor, **changes: Any) -> Tensor:
    """`index` in the class of `edge_index`, with what that knows of itself but for `changes`."""
    if not is_wrapped(edge_index):
        return index
    facts = {
        "sparse_size": edge_index.sparse_size(),
        "sort_order": edge_index.sort_order,
        "is_undirected": edge_index.is_undirected,
    }
    wrapped: Tensor = type(edge_index)(index, **facts | changes)
    return wrapped


def like_arguments(
    edge_index: EdgeIndex, edge_attr: EdgeAttr, results: list[Tensor], **changes: Any
) -> Any:
    """`[index, *attributes]` in the form of the arguments."""
    if isinstance(edge_index, tuple):
        index: Any = results[0].unbind()
    else:
        index = rewrapped(edge_index, results[0], **changes)
    if isinstance(edge_attr, str):
        return index
    if isinstance(edge_attr, _LISTS):
        return index, results[1:]
    return index, None if edge_attr is None else results[1]
