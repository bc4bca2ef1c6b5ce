"""Gradients of Groups and Graph, PyG's reductions, and the loader."""

import subprocess
import sys
from pathlib import Path

import pytest

import zipstride as zs

pytestmark = pytest.mark.filterwarnings("ignore")
REDUCERS = ["sum", "mean", "min", "max"]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def edges(torch):
    """Row 2 is a hub, and rows 8 and 9 are empty."""
    torch.manual_seed(1)
    row = torch.cat([torch.randint(8, (60,)), torch.full((300,), 2)])[torch.randperm(360)]
    return row, torch.randint(7, (360,))


def reference(torch, values, index, reduce):
    """It starts from NaN, since a start that equals the result would share its gradient."""
    start = values.new_full((10, *values.shape[1:]), float(reduce == "prod"))
    name = {"min": "amin", "max": "amax"}.get(reduce, reduce)
    start = start.index_fill(0, index, torch.nan) if name != reduce else start
    places = index.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    return start.scatter_reduce(0, places, values, name, include_self=reduce == "prod")


def with_gradients(torch, function, *inputs):
    inputs = [tensor.detach().requires_grad_() for tensor in inputs]
    out = function(*inputs)
    return out, torch.autograd.grad(
        out, inputs, torch.arange(1.0, out.numel() + 1).view(out.shape).to(out)
    )


@pytest.mark.parametrize("reduce", REDUCERS)
@pytest.mark.parametrize("has_nan", [False, True])
def test_values_and_gradients_with_ties(torch, edges, reduce, has_nan):
    row, col = edges
    x, weights = torch.randint(-2, 3, (7, 37)).double(), torch.randint(-1, 3, (360,)).double()
    x[3, 1] = torch.nan if has_nan else 0
    graph, groups = zs.Graph(row, col, shape=(10, 7)), zs.Groups(row, size=10)
    expected = with_gradients(
        torch, lambda x, w: reference(torch, x[col] * w[:, None], row, reduce), x, weights
    )
    for ours in (
        lambda x, w: graph.aggregate(x, weights=w, reduce=reduce),
        lambda x, w: groups.reduce(x[col] * w[:, None], reduce=reduce),
    ):
        torch.testing.assert_close(
            with_gradients(torch, ours, x, weights), expected, equal_nan=True
        )


@pytest.mark.parametrize("reduce", [*REDUCERS, "prod", "softmax"])
def test_second_derivatives(torch, reduce):
    torch.manual_seed(2)
    row, col = torch.tensor([2, 0, 2, 2, 0, 3, 3]), torch.tensor([1, 0, 2, 0, 1, 1, 2])
    graph, groups = zs.Graph(row, col, shape=(4, 3)), zs.Groups(row)
    x, values = torch.randn(3, 2).double(), torch.randn(7).double()
    if reduce == "prod":
        values[[0, 2, 5]] = 0
    cases = [
        (
            groups.softmax if reduce == "softmax" else lambda v: groups.reduce(v, reduce=reduce),
            [values],
        )
    ]
    if reduce in REDUCERS:
        cases.append((lambda x, w: graph.aggregate(x, weights=w, reduce=reduce), [x, values]))
    for function, inputs in cases:
        inputs = [tensor.requires_grad_() for tensor in inputs]
        assert torch.autograd.gradcheck(function, inputs)
        assert torch.autograd.gradgradcheck(function, inputs)


def layer(graph, groups, threads=None):
    def run(x, scores):
        weights = groups.softmax(scores, threads=threads)
        mean = graph.aggregate(x, weights=weights, reduce="mean", threads=threads)
        return (
            mean
            + graph.aggregate(x, reduce="max", threads=threads)
            + groups.reduce(scores)[:, None]
        )

    return run


def test_the_same_bits_on_any_number_of_threads(torch):
    row, col = torch.randint(500, (2, 100_001)) // torch.randint(1, 99, (100_001,))
    graph, groups = zs.Graph(row, col, shape=(500, 500)), zs.Groups(row, size=500)
    x, scores, before, runs = (
        torch.randn(500, 20),
        torch.randn(100_001),
        torch.get_num_threads(),
        [],
    )
    for threads in (1, 3):
        torch.set_num_threads(threads)
        runs.append(with_gradients(torch, layer(graph, groups), x, scores))
    torch.set_num_threads(before)
    torch.testing.assert_close(*runs, rtol=0, atol=0)


@pytest.mark.only("torch", "torch_cuda")
def test_compile_and_autocast(space, torch, edges):
    device = space.sample.device
    row, col = (ids.to(device) for ids in edges)
    graph, groups = zs.Graph(row, col, shape=(10, 7)), zs.Groups(row, size=10)
    x, scores, run = (
        torch.randn(7, 5, device=device),
        torch.randn(360, device=device),
        layer(graph, groups),
    )
    compiled = torch.compile(run, fullgraph=True, backend="aot_eager")
    found, expected = (with_gradients(torch, f, x, scores) for f in (compiled, run))
    torch.testing.assert_close(found, expected)
    assert torch.compile(graph.find, fullgraph=True, backend="eager")(row, col).equal(
        graph.find(row, col)
    )
    with torch.autocast(device.type, torch.bfloat16):
        out, gradients = with_gradients(
            torch, lambda x, s: run(x @ torch.eye(5, device=device), s), x, scores
        )
    torch.testing.assert_close(out, expected[0], rtol=0.05, atol=0.05)
    assert [gradient.dtype for gradient in gradients] == [torch.float32] * 2


@pytest.mark.only("torch_cuda")
def test_capture(space, torch, edges):
    row, col = (ids.cuda() for ids in edges)
    run = layer(zs.Graph(row, col, shape=(10, 7)), zs.Groups(row, size=10))
    inputs = torch.randn(7, 5).cuda().requires_grad_(), torch.randn(360).cuda().requires_grad_()
    replayed, fresh = (
        torch.cuda.make_graphed_callables(run, inputs),
        [torch.randn_like(t) for t in inputs],
    )
    torch.testing.assert_close(
        with_gradients(torch, replayed, *fresh), with_gradients(torch, run, *fresh)
    )


def test_forward_mode_is_refused(torch, edges):
    groups, values = zs.Groups(edges[0]), torch.randn(360)
    with pytest.raises(RuntimeError, match="forward-mode"):
        torch.func.jvp(groups.reduce, (values,), (values,))


@pytest.mark.parametrize("reduce", [*REDUCERS, "mul", "any", "softmax"])
def test_reductions_are_pygs(torch, ours, theirs, edges, reduce):
    index = edges[0]
    ptr = torch.searchsorted(index.sort()[0], torch.arange(11))
    if reduce == "softmax":
        calls = [lambda m, v: m.softmax(v, index), lambda m, v: m.softmax(v, ptr=ptr)]
        calls.append(lambda m, v: m.softmax(v.T, index, None, 10, dim=-1))
    else:
        calls = [lambda m, v: m.scatter(v, index, reduce=reduce)]
        calls.append(lambda m, v: m.scatter(v.T, index, -1, 10, reduce))
        calls += [lambda m, v: m.segment(v, ptr, reduce)] * (reduce in REDUCERS)
    values = torch.rand(360, 3).double() + 0.6
    for call in calls:
        found, expected = (
            with_gradients(torch, lambda v, m=m, f=call: f(m, v), values) for m in (ours, theirs)
        )
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(
            torch.func.grad(lambda v, f=call: f(ours, v).square().sum())(values),
            torch.autograd.grad(call(theirs, values.requires_grad_()).square().sum(), values)[0],
        )
    if reduce != "softmax":
        torch.testing.assert_close(calls[0](ours, edges[1] % 2), calls[0](theirs, edges[1] % 2))
    compiled = torch.compile(lambda v: calls[1](ours, v), fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(values), calls[1](theirs, values))


@pytest.fixture
def data(torch, theirs):
    from torch_geometric.data import Data

    torch.manual_seed(3)
    return Data(torch.randn(200, 4), torch.randint(200, (2, 1500)), torch.randn(1500, 2))


def test_whole_neighbourhoods_are_pygs(torch, ours, theirs, data):
    (batch,) = ours.NeighborLoader(data, [-1, -1], torch.tensor([7, 3]), batch_size=2)
    nodes, _, _, mask = theirs.k_hop_subgraph([7, 3], 2, data.edge_index, directed=True)
    assert batch.n_id[:2].tolist() == [7, 3] and batch.n_id.sort()[0].equal(nodes)
    assert batch.e_id.sort()[0].equal(mask.nonzero()[:, 0])
    assert batch.n_id[batch.edge_index].equal(data.edge_index[:, batch.e_id])
    assert batch.x.equal(data.x[batch.n_id]) and batch.edge_attr.equal(data.edge_attr[batch.e_id])
    counts = batch.batch_size, sum(batch.num_sampled_nodes), sum(batch.num_sampled_edges)
    assert counts == (2, len(nodes), int(mask.sum()))


@pytest.mark.parametrize("context", [None, "fork", "spawn"])
def test_epochs_and_workers_draw_afresh_and_follow_the_seed(torch, ours, data, context):
    options = {"num_workers": 2, "multiprocessing_context": context} if context else {}
    loader = ours.NeighborLoader(data, [2, 2, 2], torch.tensor([5, 5]), **options)

    def epoch():
        return [tuple(batch.e_id.tolist()) for batch in loader]

    torch.manual_seed(1)
    first = epoch()
    assert len(set(first + ([] if context == "spawn" else epoch()))) == (
        2 if context == "spawn" else 4
    )
    if context != "spawn":  # Each worker takes seconds to start.
        torch.manual_seed(1)
        assert epoch() == first


@pytest.mark.parametrize(
    "option",
    [{"disjoint": True}, {"time_attr": "t"}, {"weight_attr": "w"}, {"subgraph_type": "induced"}],
)
def test_the_loader_names_what_it_lacks(ours, data, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        ours.NeighborLoader(data, [2], **option)


@pytest.mark.parametrize("name", ["train_gcn.py", "train_sage.py"])
def test_examples_learn(theirs, name):
    command = [sys.executable, EXAMPLES / name, "--epochs", "4"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    losses = [
        float(line.split("loss ")[1].split()[0]) for line in output.splitlines() if "loss " in line
    ]
    assert losses[-1] < losses[0]
