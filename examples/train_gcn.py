"""Trains a two-layer GCN that keeps a `zipstride.Graph`, and times it beside PyG's `GCNConv`.

Usage: python examples/train_gcn.py [EDGE_LIST] [--epochs N]

The file has two integer ids on each line. Without one, the graph is random. Features and classes
are generated. The loss has the same bits on every run.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

import zipstride as zs

FEATURES, HIDDEN, CLASSES = 128, 64, 8


class GraphConv(nn.Module):
    def __init__(self, graph: zs.Graph, weights: Tensor, inputs: int, outputs: int) -> None:
        super().__init__()
        self.graph, self.weights = graph, weights
        self.linear, self.bias = (
            nn.Linear(inputs, outputs, bias=False),
            nn.Parameter(torch.zeros(outputs)),
        )

    def forward(self, x: Tensor) -> Tensor:
        summed: Tensor = self.graph.aggregate(self.linear(x), weights=self.weights)
        return summed + self.bias


def read_graph(path: str | None, device: str) -> tuple[Tensor, Tensor, int]:
    """Both directions of each edge, and a self-loop at each vertex."""
    pairs = (
        torch.tensor(np.loadtxt(path, np.int64, usecols=(0, 1)))
        if path
        else torch.randint(5000, (40_000, 2))
    )
    row, col, names = zs.renumber(*pairs.to(device).T)
    loops = torch.arange(len(names), device=device)
    row, col = zs.symmetrize(torch.cat([row, loops]), torch.cat([col, loops]))
    return row, col, len(names)


def train(
    name: str,
    layers: list[nn.Module],
    apply: Callable[[nn.Module, Tensor], Tensor],
    x: Tensor,
    classes: Tensor,
    epochs: int,
) -> None:
    optimizer = torch.optim.Adam(nn.ModuleList(layers).to(x.device).parameters(), lr=0.01)
    times, losses = [], []
    for _ in range(epochs):
        start = time.perf_counter()
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(apply(layers[1], apply(layers[0], x).relu()), classes)
        torch.autograd.backward(loss)
        optimizer.step()
        losses.append(loss.item())
        times.append(time.perf_counter() - start)
    print(f"{name}: first loss {losses[0]!r}")
    print(
        f"{name}: last loss {losses[-1]!r} after {epochs} epochs of {1e3 * np.median(times):.1f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("path", nargs="?")
    parser.add_argument("--epochs", type=int, default=100)
    options = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() and zs.built_with_cuda else "cpu"
    torch.manual_seed(1)

    row, col, vertices = read_graph(options.path, device)
    graph, scale = zs.Graph(row, col), zs.degrees(row).rsqrt()
    weights = scale[row] * scale[col]
    x = torch.randn(vertices, FEATURES, device=device)
    classes = graph.aggregate(x[:, :CLASSES], weights=weights).argmax(
        1
    )  # They follow the neighbours.

    sizes = [(FEATURES, HIDDEN), (HIDDEN, CLASSES)]
    ours: list[nn.Module] = [GraphConv(graph, weights, *size) for size in sizes]
    train("zipstride", ours, lambda layer, h: layer(h), x, classes, options.epochs)
    edge_index, theirs = torch.stack([col, row]), [GCNConv(*size, cached=True) for size in sizes]
    train("PyG", theirs, lambda layer, h: layer(h, edge_index), x, classes, options.epochs)


if __name__ == "__main__":
    main()
