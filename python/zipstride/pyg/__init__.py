"""The edge utilities and reductions of `torch_geometric.utils`, with PyG's signatures and results.

It needs PyTorch, and PyG only for `NeighborLoader` and `install`. Ids of any width never overflow,
sorts are stable, gradients reach `edge_attr`, and the calls work under PyTorch's tracers and
transforms. An id that is negative, or not below `num_nodes`, raises `IndexError`. `install()` makes
PyG itself call them.

>>> import torch
>>> import zipstride.pyg
>>> zipstride.pyg.coalesce(torch.tensor([[1, 0, 1], [2, 1, 2]]), torch.ones(3))
(tensor([[0, 1],
        [1, 2]]), tensor([1., 2.]))
"""

from typing import Any

from ._install import install, uninstall
from ._loops import add_self_loops, remove_self_loops
from ._scatter import scatter, segment, softmax
from ._utils import (
    coalesce,
    degree,
    index_sort,
    is_undirected,
    sort_edge_index,
    subgraph,
    to_undirected,
)

__all__ = [
    "add_self_loops",
    "coalesce",
    "degree",
    "index_sort",
    "install",
    "is_undirected",
    "remove_self_loops",
    "scatter",
    "segment",
    "softmax",
    "sort_edge_index",
    "subgraph",
    "to_undirected",
    "uninstall",
]


def __getattr__(name: str) -> Any:
    if name != "NeighborLoader":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._loader import NeighborLoader

    return NeighborLoader
