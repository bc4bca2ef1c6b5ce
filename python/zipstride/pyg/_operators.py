"""The work on tensors, as functions that PyTorch's tracers see as operators with known shapes.

None is differentiable. Those on edges return `[edge_index, *attributes]`.
"""

import torch
from torch import Tensor

from .. import _core
from .._call import Call, named
from .._core import Argument, Reducer
from .._csr import csr_rows
from .._edge_sets import subgraph_extents
from .._options import MERGING
from .._prepared import compress
from .._torch import is_traced, operator

_BY_BOTH = _core.CooOrder.row_col
REDUCERS = MERGING | {"sum": Reducer.wrapping_sum, "prod": Reducer.wrapping_prod}  # As in PyG.
_EDGES = "(Tensor edge_index, Tensor[] attrs{}) -> Tensor[]"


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
    return Call(name, {"edge_index": edge_index, **labelled}, in_operator=True)


def _ids(index: Argument, by_row: bool = True) -> list[Argument]:
    return [index.select(0 if by_row else 1), index.select(1 if by_row else 0)]


def _extents(call: Call, ids: list[Argument], num_nodes: int | None) -> list[int]:
    return _core.find_extents(call.executor, ids) if num_nodes is None else [num_nodes] * 2


def _fronts(call: Call, index: Argument, attrs: list[Argument], count: int) -> list[Tensor]:
    """The first `count` edges, with a contiguous `edge_index`."""
    if count != index.shape[1]:
        index = call.copy(index.first(count, 1))
    return [index.owner, *call.fronts(attrs, count)]


@operator(_EDGES.format(", SymInt? num_nodes, bool by_row"), _fake_same_edges)
def sort_edges(
    edge_index: Tensor, attrs: list[Tensor], num_nodes: int | None, by_row: bool
) -> list[Tensor]:
    call = _call("sort_edge_index", edge_index, attrs)
    (source, *given), (index, *values) = call.arguments, call.blanks(call.arguments)
    ids, out = _ids(source, by_row), _ids(index, by_row) + values
    _core.sort_coo(call.executor, ids + given, _extents(call, ids, num_nodes), _BY_BOTH, out)
    return [index.owner, *call.results(values)]


@operator(
    "(Tensor edge_index, Tensor[] attrs, SymInt? num_nodes) -> Tensor",
    lambda *_: torch.empty((), dtype=torch.bool, device="cpu"),
)
def is_symmetric(edge_index: Tensor, attrs: list[Tensor], num_nodes: int | None) -> Tensor:
    call = _call("is_undirected", edge_index, attrs)
    source, *given = call.arguments
    extents = [max(_extents(call, _ids(source), num_nodes))] * 2
    sides = []
    for by_row in (True, False):
        edges = _ids(source, by_row) + given
        out = call.blanks(edges)
        _core.sort_coo(call.executor, edges, extents, _BY_BOTH, out)
        sides.append(call.results(out))
    return torch.scalar_tensor(all(map(torch.equal, *sides)), dtype=torch.bool, device="cpu")


@operator(
    _EDGES.format(", SymInt? num_nodes, str reduce, bool by_row, bool mirrored, bool maps"),
    _fake_merged,
)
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
    count, rules = source.shape[1] * (1 + mirrored), [REDUCERS[reduce]] * len(attrs)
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


@operator(_EDGES.format(""), _fake_some_edges)
def drop_loops(edge_index: Tensor, attrs: list[Tensor]) -> list[Tensor]:
    call = _call("remove_self_loops", edge_index, attrs)
    index, *values = call.copies(call.arguments)
    return _fronts(
        call, index, values, _core.remove_edges(call.executor, _ids(index) + values, None)
    )


@operator(_EDGES.format(", Tensor subset, bool relabel, SymInt? num_nodes"), _fake_some_edges)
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


@operator(
    "(Tensor inputs) -> Tensor[]",
    lambda inputs: [inputs.new_empty(inputs.shape, dtype=t) for t in (None, torch.int64)],
)
def sort_values(inputs: Tensor) -> list[Tensor]:
    call = Call("index_sort", {"inputs": inputs}, in_operator=True)
    values = call.blank(call.arguments[0])
    order = call.positions("the order", len(values))
    _core.sort_with_positions(call.executor, call.arguments[0], values, order)
    return [values.owner, order.owner]


def _fake_counts(index: Tensor, num_nodes: int | None, dtype: torch.dtype) -> Tensor:
    return index.new_empty(_dynamic_size() if num_nodes is None else num_nodes, dtype=dtype)


@operator("(Tensor index, SymInt? num_nodes, ScalarType dtype) -> Tensor", _fake_counts)
def count_ids(index: Tensor, num_nodes: int | None, dtype: torch.dtype) -> Tensor:
    call = Call("degree", {"index": index}, in_operator=True)
    (ids,) = call.arguments
    counter = torch.int32 if len(ids) < 2**31 else torch.int64  # More of these stay in the cache.
    counts = call.empty("the degrees", (call.extent(ids, "num_nodes", num_nodes),), counter)
    _core.degrees(call.executor, ids, counts)
    result: Tensor = counts.owner.to(dtype)
    return result


@operator(
    "(Tensor edge_index) -> Tensor",
    lambda edge_index: edge_index.new_empty(_dynamic_size(), dtype=torch.int64),
)
def list_nodes(edge_index: Tensor) -> Tensor:
    """The numbers from 0 to the largest id."""
    call = _call("add_self_loops", edge_index, [])
    count = max(_extents(call, _ids(call.arguments[0]), None))
    return torch.arange(count, device=edge_index.device)


def joined(edge_index: Tensor, loops: Tensor) -> Tensor:
    """A large result goes into an array of ours, whose huge pages take less time to touch."""
    if (
        is_traced()
        or type(edge_index) is not Tensor
        or not edge_index.is_cpu
        or edge_index.numel() < 1 << 22
    ):
        return torch.cat([edge_index, loops], dim=1)
    shape = (2, edge_index.shape[1] + loops.shape[1])
    out = _call("add_self_loops", edge_index, []).empty("edge_index", shape, loops.dtype)
    return torch.cat([edge_index, loops], dim=1, out=out.owner)


def _fake_groups(index: Tensor, size: int | None) -> list[Tensor]:
    lengths = [(_dynamic_size() if size is None else size) + 1, index.shape[0]]
    return [index.new_empty(length, dtype=torch.int64) for length in lengths]


@operator("(Tensor index, SymInt? size) -> Tensor[]", _fake_groups)
def sort_groups(index: Tensor, size: int | None) -> list[Tensor]:
    """The offsets and the order of `Groups`."""
    call = Call("scatter", {"index": index}, in_operator=True)
    offsets, _, order = compress(
        call, call.arguments, [call.extent(call.arguments[0], "dim_size", size)]
    )
    return [offsets.long(), order.long()]


@operator(
    "(Tensor ptr, Tensor src) -> Tensor",
    lambda ptr, src: ptr.new_empty(src.shape[0], dtype=torch.int64),
)
def ptr_to_index(ptr: Tensor, src: Tensor) -> Tensor:
    """The segment of each row of `src`."""
    call = Call("segment", {"ptr": ptr, "src": ptr.new_zeros(1).expand(len(src))}, in_operator=True)
    out = [call.positions("the index", len(src)), call.blank(call.arguments[1])]
    _core.csr_to_coo(call.executor, call.arguments, [csr_rows(call.arguments[0]), 1], out)
    index: Tensor = out[0].owner
    return index
