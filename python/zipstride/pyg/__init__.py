"""The edge utilities of `torch_geometric.utils`, with the same signatures and results.

It needs PyTorch, but not PyG. Ids of any width never overflow, sorts are stable, gradients reach
`edge_attr`, and the calls work under `torch.compile`. An id that is negative, or not below
`num_nodes`, raises `IndexError`.

>>> import torch
>>> import zipstride.pyg
>>> zipstride.pyg.coalesce(torch.tensor([[1, 0, 1], [2, 1, 2]]), torch.ones(3))
(tensor([[0, 1],
        [1, 2]]), tensor([1., 2.]))
"""

from ._utils import (
    add_self_loops,
    coalesce,
    degree,
    index_sort,
    is_undirected,
    remove_self_loops,
    sort_edge_index,
    subgraph,
    to_undirected,
)

__all__ = [
    "add_self_loops",
    "coalesce",
    "degree",
    "index_sort",
    "is_undirected",
    "remove_self_loops",
    "sort_edge_index",
    "subgraph",
    "to_undirected",
]
