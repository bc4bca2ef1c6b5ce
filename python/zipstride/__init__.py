"""Stable sorts and reductions of edge lists and arrays, on the CPU and on CUDA.

Calls take NumPy, PyTorch, CuPy and JAX arrays with any strides, and return new arrays of the same
library on the same device. A trailing underscore means in place. A payload is an array of any dtype
with one row for each key or edge, which moves with it.

By default, `threads` is PyTorch's number if that is imported, and otherwise OpenMP's.
`scratch_limit` does not count the results, and by default there is none. Bad input raises
`TypeError`, `ValueError` or `IndexError`, and changes nothing. A sum or product that does not fit a
dtype of under 64 bits raises `OverflowError`.

>>> import numpy as np
>>> import zipstride as zs
>>> zs.coo_to_csr(np.array([1, 0, 1]), np.array([2, 1, 2]), np.ones(3), reduce="sum")
(array([0, 1, 2]), array([1, 2]), array([1., 2.]))
"""

from . import _core
from ._csr import coo_to_csr, coo_to_csr_, csr_to_coo, offsets_from_sorted, to_csr, transpose_csr
from ._edge_sets import difference, find_edges, merge, sample_neighbors, subgraph, top_k
from ._edges import (
    coalesce,
    coalesce_,
    degrees,
    is_coalesced,
    remove_edges,
    remove_self_loops,
    renumber,
    sort_coo,
    sort_coo_,
    symmetrize,
)
from ._graph import Batch, Graph
from ._groups import Groups
from ._reducing import reduce_by_key, scatter, scatter_, segmented_reduce, unique
from ._sorting import argsort, is_sorted, segmented_sort, segmented_sort_, sort, sort_

__version__: str = _core.version
built_with_cuda: bool = _core.built_with_cuda

__all__ = [
    "Batch",
    "Graph",
    "Groups",
    "argsort",
    "built_with_cuda",
    "coalesce",
    "coalesce_",
    "coo_to_csr",
    "coo_to_csr_",
    "csr_to_coo",
    "degrees",
    "difference",
    "find_edges",
    "is_coalesced",
    "is_sorted",
    "merge",
    "offsets_from_sorted",
    "reduce_by_key",
    "remove_edges",
    "remove_self_loops",
    "renumber",
    "sample_neighbors",
    "scatter",
    "scatter_",
    "segmented_reduce",
    "segmented_sort",
    "segmented_sort_",
    "sort",
    "sort_",
    "sort_coo",
    "sort_coo_",
    "subgraph",
    "symmetrize",
    "to_csr",
    "top_k",
    "transpose_csr",
    "unique",
]
