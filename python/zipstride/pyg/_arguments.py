"""The forms that PyG's arguments come in, and that its results go back in."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._options import choice, integer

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


def node_count(num_nodes: int | None) -> int | None:
    if num_nodes is None or torch.compiler.is_compiling():  # There it may be a symbol.
        return num_nodes
    return integer("num_nodes", num_nodes)


def plain(name: str, tensor: Any) -> Tensor:
    """A plain tensor. PyG's `EdgeIndex` and `Index` wrap one."""
    if type(tensor) is Tensor:
        return tensor
    if not isinstance(tensor, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(tensor).__name__}")
    inner: Tensor = tensor.as_tensor() if hasattr(tensor, "as_tensor") else tensor
    return inner


def edges(edge_index: EdgeIndex, edge_attr: EdgeAttr) -> tuple[Tensor, list[Tensor]]:
    """A `[2, E]` tensor, and a list of attributes."""
    if isinstance(edge_index, tuple):
        parts = [plain("edge_index", part) for part in edge_index]
        if len({(part.shape, part.device) for part in parts}) != 1:
            raise ValueError("edge_index must be a pair with one shape, on one device")
        edge_index = torch.stack(parts)
    index = plain("edge_index", edge_index)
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


def like_arguments(edge_index: EdgeIndex, edge_attr: EdgeAttr, results: list[Tensor]) -> Any:
    """`[index, *attributes]` in the form of the arguments."""
    index = results[0].unbind() if isinstance(edge_index, tuple) else results[0]
    if isinstance(edge_attr, str):
        return index
    if isinstance(edge_attr, _LISTS):
        return index, results[1:]
    return index, None if edge_attr is None else results[1]
