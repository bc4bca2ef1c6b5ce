"""PyTorch's own ways to do the calls. Each takes the arguments of the call that it rivals."""

from typing import Any


def _torch() -> Any:
    import torch

    return torch


def _packed(row: Any, col: Any) -> Any:
    return row.long() << 32 | col


def sort(keys: Any, *payloads: Any, **_: Any) -> Any:
    ordered, order = keys.sort(stable=True)
    return ordered, [payload[order] for payload in payloads]


def sort_coo(row: Any, col: Any, *payloads: Any, **_: Any) -> Any:
    return sort(_packed(row, col), row, col, *payloads)


def coalesce(row: Any, col: Any, weight: Any, *, shape: Any, **_: Any) -> Any:
    ids = _torch().stack([row, col])
    return _torch().sparse_coo_tensor(ids, weight, shape, check_invariants=False).coalesce()


def coo_to_csr(row: Any, col: Any, weight: Any, *, shape: Any, **_: Any) -> Any:
    return coalesce(row, col, weight, shape=shape).to_sparse_csr()


def symmetrize(row: Any, col: Any, weight: Any, *, shape: Any) -> Any:
    cat = _torch().cat
    return coalesce(cat([row, col]), cat([col, row]), cat([weight, weight]), shape=shape)


def remove_edges(*columns: Any, mask: Any) -> Any:
    kept = (~mask).nonzero().view(-1)
    return [column[kept] for column in columns]


def remove_self_loops(row: Any, col: Any, weight: Any) -> Any:
    return remove_edges(row, col, weight, mask=row == col)


def degrees(ids: Any, *, size: int) -> Any:
    return ids.bincount(minlength=size)


def renumber(*ids: Any) -> Any:
    return _torch().cat(ids).unique(return_inverse=True)


def unique(keys: Any, **options: bool) -> Any:
    return keys.unique(**options)


def find_edges(row: Any, col: Any, u: Any, v: Any, **_: Any) -> Any:
    keys, queries = _packed(row, col), _packed(u, v)
    places = _torch().searchsorted(keys, queries).clamp_(max=len(keys) - 1)
    return places.where(keys[places] == queries, -1)


def scatter(values: Any, indices: Any, *, size: int) -> Any:
    return values.new_zeros(size, *values.shape[1:]).index_add_(0, indices, values)


def reduce_groups(index: Any, values: Any, *, size: int) -> Any:
    return scatter(values, index, size=size)


def segmented_reduce(values: Any, offsets: Any) -> Any:
    return _torch().segment_reduce(values, "sum", offsets=offsets)


def aggregate(row: Any, col: Any, x: Any, *, weights: Any, shape: Any) -> Any:
    return scatter(x[col] * weights[:, None], row, size=shape[0])
