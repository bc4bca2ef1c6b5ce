"""The work on tensors, as functions that `torch.compile` sees as operators with known shapes.

None is differentiable. Those on edges return `[edge_index, *attributes]`.
"""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import torch
from torch import Tensor

from .. import _core
from .._call import Call, named, owners
from .._core import Argument
from .._edge_sets import subgraph_extents
from .._options import MERGING

_P = ParamSpec("_P")
_R = TypeVar("_R")
_BY_BOTH = _core.CooOrder.row_col


def _operator(fake: Callable[..., object]) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Outside compiled code the function is called directly, which costs less than a small sort."""

    def register(function: Callable[_P, _R]) -> Callable[_P, _R]:
        operator = torch.library.custom_op(
            f"zipstride::{function.__name__}", function, mutates_args=()
        )
        operator.register_fake(fake)

        @functools.wraps(function)
        def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            chosen: Callable[_P, _R] = operator if torch.compiler.is_compiling() else function
            return chosen(*args, **kwargs)

        return call

    return register


def _fake_edges(edge_index: Tensor, attrs: list[Tensor], count: int) -> list[Tensor]:
    return [edge_index.new_empty(2, count), *(a.new_empty(count, *a.shape[1:]) for a in attrs)]


def _dynamic_size() -> int:
    return torch.library.get_ctx().new_dynamic_size()  # type: ignore[return-value]


def _fake_same_edges(edge_index: Tensor, attrs: list[Tensor], *_: object) -> list[Tensor]:
    return _fake_edges(edge_index, attrs, edge_index.shape[1])


def _fake_some_edges(edge_index: Tensor, attrs: list[Tensor], *_: object) -> list[Tensor]:
    return _fake_edges(edge_index, attrs, _dynamic_size())


def _fake_merged(
    edge_index: Tensor,
    attrs: list[Tensor],
    num_nodes: int | None,
    reduce: str,
    by_row: bool,
    mirrored: bool,
    maps: bool,
) -> list[Tensor]:
    entry_map = edge_index.new_empty(edge_index.shape[1] * (1 + mirrored), dtype=torch.int64)
    return _fake_some_edges(edge_index, attrs) + [entry_map] * maps


def _call(name: str, edge_index: Tensor, attrs: list[Tensor]) -> Call:
    labelled = {"edge_attr": attrs[0]} if len(attrs) == 1 else named("edge_attr", attrs)
    return Call(name, {"edge_index": edge_index, **labelled})


def _ids(index: Argument, by_row: bool = True) -> list[Argument]:
    return [index.select(0 if by_row else 1), index.select(1 if by_row else 0)]


def _extents(call: Call, ids: list[Argument], num_nodes: int | None) -> list[int]:
    return _core.find_extents(call.executor, ids) if num_nodes is None else [num_nodes] * 2


def _fronts(call: Call, index: Argument, attrs: list[Argument], count: int) -> list[Tensor]:
    """The first `count` edges, with a contiguous `edge_index`."""
    if count != index.shape[1]:
        index = call.copy(index.first(count, 1))
    return [index.owner, *call.fronts(attrs, count)]


@_operator(_fake_same_edges)
def sort_edges(
    edge_index: Tensor, attrs: list[Tensor], num_nodes: int | None, by_row: bool
) -> list[Tensor]:
    call = _call("sort_edge_index", edge_index, attrs)
    (source, *given), (index, *values) = call.arguments, call.blanks(call.arguments)
    ids, out = _ids(source, by_row), _ids(index, by_row) + values
    _core.sort_coo(call.executor, ids + given, _extents(call, ids, num_nodes), _BY_BOTH, out)
    return [index.owner, *owners(values)]


@_operator(lambda *_: torch.empty((), dtype=torch.bool, device="cpu"))
def is_symmetric(edge_index: Tensor, attrs: list[Tensor], num_nodes: int | None) -> Tensor:
    call = _call("is_undirected", edge_index, attrs)
    source, *given = call.arguments
    extents = [max(_extents(call, _ids(source), num_nodes))] * 2
    sides = []
    for by_row in (True, False):
        edges = _ids(source, by_row) + given
        out = call.blanks(edges)
        _core.sort_coo(call.executor, edges, extents, _BY_BOTH, out)
        sides.append(owners(out))
    return torch.scalar_tensor(all(map(torch.equal, *sides)), dtype=torch.bool, device="cpu")


@_operator(_fake_merged)
def merge_edges(
    edge_index: Tensor,
    attrs: list[Tensor],
    num_nodes: int | None,
    reduce: str,
    by_row: bool,
    mirrored: bool,
    maps: bool,
) -> list[Tensor]:
    """With `maps`, also the new position of each edge and, if `mirrored`, then of its image."""
    call = _call("to_undirected" if mirrored else "coalesce", edge_index, attrs)
    source, *given = call.arguments
    count, rules = source.shape[1] * (1 + mirrored), [MERGING[reduce]] * len(attrs)
    extents = _extents(call, _ids(source, by_row), num_nodes)
    entry_map = call.positions("the map", count) if maps else None
    index = call.empty(source.name, (2, count), edge_index.dtype)
    values = [call.empty_like(attr, count) for attr in given]
    edges, out = _ids(source, by_row) + given, _ids(index, by_row) + values
    if mirrored:
        loops = _core.SelfLoops.mirror
        kept = _core.symmetrize(call.executor, edges, max(extents), rules, loops, out, entry_map)
    else:
        kept = _core.coalesce(call.executor, edges, extents, rules, out, None, entry_map)
    return _fronts(call, index, values, kept) + ([] if entry_map is None else [entry_map.owner])


@_operator(_fake_some_edges)
def drop_loops(edge_index: Tensor, attrs: list[Tensor]) -> list[Tensor]:
    call = _call("remove_self_loops", edge_index, attrs)
    index, *values = call.copies(call.arguments)
    return _fronts(
        call, index, values, _core.remove_edges(call.executor, _ids(index) + values, None)
    )


@_operator(_fake_some_edges)
def take_edges(
    edge_index: Tensor, attrs: list[Tensor], subset: Tensor, relabel: bool, num_nodes: int | None
) -> list[Tensor]:
    call = _call("subgraph", edge_index, attrs)
    (source, *given), members = call.arguments, call.read("subset", subset)
    ids, room = _ids(source), source.shape[1]
    shape = None if num_nodes is None or members.holds_bools else (num_nodes, num_nodes)
    extents = subgraph_extents(call, ids, members, shape)
    index = call.empty_like(source, 2)
    values = [call.empty_like(attr, room) for attr in given]
    out = _ids(index) + values
    kept = _core.subgraph(call.executor, ids + given, extents, members, relabel, out, None)
    return _fronts(call, index, values, kept)


@_operator(lambda inputs: [inputs.new_empty(inputs.shape, dtype=t) for t in (None, torch.int64)])
def sort_values(inputs: Tensor) -> list[Tensor]:
    call = Call("index_sort", {"inputs": inputs})
    values = call.blank(call.arguments[0])
    order = call.positions("the order", len(values))
    _core.sort_with_positions(call.executor, call.arguments[0], values, order)
    return [values.owner, order.owner]


@_operator(lambda ids, n: ids.new_empty(_dynamic_size() if n is None else n, dtype=torch.int64))
def count_ids(index: Tensor, num_nodes: int | None) -> Tensor:
    call = Call("degree", {"index": index})
    counts = call.positions("the degrees", call.extent(call.arguments[0], "num_nodes", num_nodes))
    _core.degrees(call.executor, call.arguments[0], counts)
    result: Tensor = counts.owner
    return result


@_operator(lambda edge_index: edge_index.new_empty(_dynamic_size(), 0))
def count_nodes(edge_index: Tensor) -> Tensor:
    """A tensor without elements, whose length is one more than the largest id."""
    call = _call("add_self_loops", edge_index, [])
    return edge_index.new_empty(max(_extents(call, _ids(call.arguments[0]), None)), 0)
