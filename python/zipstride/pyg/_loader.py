"""PyG's `NeighborLoader`, on `Graph.sample`. No other module imports PyG as it loads."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch_geometric.data import Data
from torch_geometric.loader import NodeLoader
from torch_geometric.sampler import BaseSampler, SamplerOutput

from .._graph import Graph
from .._options import integer
from ._arguments import edges


class _Sampler(BaseSampler):  # type: ignore[misc]
    def __init__(self, data: Any, fanouts: Sequence[int], replace: bool, both_ways: bool) -> None:
        source, target = edges(data.edge_index, None)[0]
        self.graph = Graph(
            target, source, shape=(data.num_nodes,) * 2
        )  # A node draws incoming edges.
        self.device, self.replace, self.both_ways = source.device, replace, both_ways
        self.fanouts = [integer(f"num_neighbors[{h}]", n, -1) for h, n in enumerate(fanouts)]

    def sample_from_edges(self, *_: object, **__: object) -> Any:
        raise NotImplementedError("zipstride's NeighborLoader makes batches of nodes, not of links")

    def sample_from_nodes(self, index: Any, **_: object) -> Any:
        # PyTorch seeds this generator afresh in each worker and epoch.
        seed = int(torch.randint(2**63 - 1, (), device="cpu"))
        batch = self.graph.sample(
            index.node.to(self.device), self.fanouts, seed=seed, replace=self.replace
        )
        out = SamplerOutput(
            node=batch.vertices,
            row=batch.col,
            col=batch.row,
            edge=batch.edges,
            num_sampled_nodes=batch.vertices_per_hop,
            num_sampled_edges=batch.edges_per_hop,
            metadata=(index.input_id, index.time),
        )
        return out.to_bidirectional() if self.both_ways else out


class NeighborLoader(NodeLoader):  # type: ignore[misc]
    """PyG's loader of mini-batches, for a homogeneous `Data` on the CPU or on a GPU.

    It needs no pyg-lib, and follows `torch.manual_seed`. Batches have PyG's fields: `n_id`, `e_id`,
    `input_id`, `batch_size`, `num_sampled_nodes` and `num_sampled_edges`. PyG's arguments for time,
    weights, disjoint or induced batches and other samplers raise `ValueError`.

    Args:
        data: A graph with an `edge_index`. Batches stay on its device.
        num_neighbors: How many incoming edges each node draws, for each hop. -1 takes all.
        input_nodes: The distinct nodes to make batches of, or a mask of them. By default, all.
        replace: Whether a node may draw an edge twice.
        subgraph_type: `"directional"`, or `"bidirectional"` to add each edge's reverse.
        transform: A function to apply to each batch.
        transform_sampler_output: A function to apply to each sample, before features are fetched.
        is_sorted: Not needed, since sorted edges are noticed.
        filter_per_worker: Whether workers fetch the features. By default, PyG decides.
        kwargs: Those of PyTorch's `DataLoader`, such as `batch_size`, `shuffle` and `num_workers`.
    """

    def __init__(
        self,
        data: Any,
        num_neighbors: Sequence[int],
        input_nodes: Any = None,
        input_time: Any = None,
        replace: bool = False,
        subgraph_type: Any = "directional",
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[..., Any] | None = None,
        transform_sampler_output: Callable[..., Any] | None = None,
        is_sorted: bool = False,
        filter_per_worker: bool | None = None,
        neighbor_sampler: Any = None,
        directed: bool = True,
        **kwargs: Any,
    ) -> None:
        kind = getattr(subgraph_type, "value", subgraph_type)
        lacking = {
            f"a heterogeneous graph or a store, such as {type(data).__name__}": not isinstance(
                data, Data
            ),
            "data without an edge_index": getattr(data, "edge_index", None) is None,
            "num_neighbors by edge type": not isinstance(num_neighbors, Sequence),
            "input_time": input_time is not None,
            f"subgraph_type={kind!r}": kind not in ("directional", "bidirectional"),
            "disjoint": disjoint,
            "temporal_strategy": temporal_strategy != "uniform",
            "time_attr": time_attr is not None,
            "weight_attr": weight_attr is not None,
            "neighbor_sampler": neighbor_sampler is not None,
            "directed=False": not directed,
        }
        for what in filter(lacking.get, lacking):
            raise ValueError(f"zipstride's NeighborLoader does not take {what}; use PyG's own")
        if data.edge_index.is_cuda and kwargs.get("num_workers", 0) > 0:
            raise ValueError("num_workers must be 0 with data on a GPU, which samples it itself")
        super().__init__(
            data,
            _Sampler(data, num_neighbors, bool(replace), kind == "bidirectional"),
            input_nodes=input_nodes,
            transform=transform,
            transform_sampler_output=transform_sampler_output,
            filter_per_worker=filter_per_worker,
            **kwargs,
        )
