"""Trains GraphSAGE in mini-batches, on a generated graph.

Usage: python examples/train_sage.py [--epochs N]

For PyG's own sampler, import `NeighborLoader` from `torch_geometric.loader`. Nothing else differs.
"""

import argparse

import torch
from torch_geometric.data import Data
from torch_geometric.nn import GraphSAGE
from tqdm import tqdm

from zipstride.pyg import NeighborLoader

VERTICES, EDGES, FEATURES, CLASSES = 10_000, 100_000, 32, 8


def communities() -> Data:
    """Most edges join vertices of one class, and features hint at it."""
    classes = torch.arange(VERTICES) % CLASSES
    source = torch.randint(VERTICES, (EDGES,))
    step = CLASSES * torch.randint(VERTICES, (EDGES,)) + (torch.rand(EDGES) < 0.2)
    x = torch.randn(VERTICES, FEATURES) + torch.nn.functional.one_hot(classes, FEATURES)
    return Data(x, torch.stack([source, (source + step) % VERTICES]), y=classes)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    epochs = parser.parse_args().epochs
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(1)

    loader = NeighborLoader(communities().to(device), [10, 5], batch_size=512, shuffle=True)
    model = GraphSAGE(FEATURES, 64, num_layers=2, out_channels=CLASSES).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for epoch in range(1, epochs + 1):
        total = right = 0.0
        for batch in tqdm(loader, desc=f"epoch {epoch}", leave=False):
            optimizer.zero_grad()
            scores, classes = (
                model(batch.x, batch.edge_index)[: batch.batch_size],
                batch.y[: batch.batch_size],
            )
            loss = torch.nn.functional.cross_entropy(scores, classes)
            torch.autograd.backward(loss)
            optimizer.step()
            total += loss.item() * batch.batch_size
            right += (scores.argmax(1) == classes).sum().item()
        print(f"epoch {epoch}: loss {total / VERTICES:.4f} and accuracy {right / VERTICES:.3f}")


if __name__ == "__main__":
    main()
