"""zipstride.pyg.install(), and the forms of PyG's that it must take."""

import importlib
import sys

import pytest

from zipstride import _core

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def installed(ours, theirs):
    ours.install()
    yield theirs
    ours.uninstall()


@pytest.fixture
def calls(monkeypatch):
    """The names of the calls that reach the extension."""
    names, executor = [], _core.Executor
    monkeypatch.setattr(_core, "Executor", lambda *a: names.append(a[0]) or executor(*a))
    return names


def test_modules_before_and_after_are_rebound_and_restored(
    torch, ours, theirs, tmp_path, monkeypatch
):
    for name in ("early", "late"):
        (tmp_path / f"{name}.py").write_text("from torch_geometric.utils import coalesce as c\n")
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    original, early = theirs.coalesce, importlib.import_module("early")
    ours.install()
    ours.install()
    late = importlib.import_module("late")
    assert early.c is late.c is theirs.coalesce and early.c.__wrapped__ is original
    ours.uninstall()
    assert early.c is late.c is theirs.coalesce is original


@pytest.mark.parametrize("layer", ["GCNConv", "GATConv", "SAGEConv"])
def test_layers_give_the_same_outputs_and_gradients(torch, ours, theirs, calls, layer):
    from torch_geometric import nn, transforms
    from torch_geometric.data import Data

    def run():
        torch.manual_seed(1)
        index = torch.randint(300, (2, 30_000))
        x, weight = torch.randn(300, 4, requires_grad=True), torch.rand(30_000, requires_grad=True)
        data = transforms.ToUndirected()(Data(x, index, edge_weight=weight))
        conv = getattr(nn, layer)(4, 3)
        out = conv(x, data.edge_index, *[data.edge_weight] * (layer == "GCNConv"))
        loss = out.square().sum() + data.edge_weight.square().sum()
        return out, data.edge_index, torch.autograd.grad(loss, [x, weight, *conv.parameters()])

    expected = run()
    assert not calls
    ours.install()
    try:
        torch.testing.assert_close(run(), expected)
    finally:
        ours.uninstall()
    assert "to_undirected" in calls and (layer != "GATConv" or "remove_self_loops" in calls)


def test_what_we_refuse_goes_to_pyg(torch, installed):
    index = torch.tensor([[1, 0, 1], [2, 1, 2]])
    assert installed.sort_edge_index(index.float()).tolist() == [[0, 1, 1], [1, 2, 2]]
    assert installed.subgraph([1, 2, 2], index, relabel_nodes=True)[0].shape == (2, 2)
    assert installed.degree(index[0].to("meta"), 3).shape == (3,)


def test_torchscript_and_compile_get_pygs_functions(torch, installed):
    from torch_geometric.nn import GCNConv

    def looped(index: torch.Tensor) -> torch.Tensor:
        return add_self_loops(index)[0]

    add_self_loops = installed.add_self_loops
    index, x = torch.tensor([[1, 0, 1], [2, 1, 1]]), torch.randn(3, 4)
    assert torch.jit.script(installed.degree)(index[0], 3).tolist() == [1, 2, 0]
    assert torch.jit.script(looped)(index).shape == (2, 6)
    conv = GCNConv(4, 2)
    torch.testing.assert_close(torch.jit.script(conv)(x, index), conv(x, index))
    compiled = torch.compile(lambda i: installed.degree(i, 3), fullgraph=True, backend="eager")
    assert compiled(index[0]).tolist() == [1, 2, 0]


@pytest.mark.parametrize("length", [5, 5000])
@pytest.mark.parametrize(
    "facts", [{}, {"sparse_size": (60, 70)}, {"is_undirected": True}, {"sort_order": "col"}]
)
def test_an_edge_index_keeps_what_pyg_keeps(torch, ours, theirs, facts, length):
    from torch_geometric import EdgeIndex

    def described(result):
        index = result[0] if isinstance(result, tuple) else result
        known = isinstance(index, EdgeIndex)
        return index.tolist(), known and (
            index.get_sparse_size(),
            index.sort_order,
            index.is_undirected,
        )

    pairs = torch.randint(50, (2, length), generator=torch.Generator().manual_seed(1))
    pairs = theirs.sort_edge_index(torch.cat([pairs, pairs.flip(0)], 1), sort_by_row=False)
    sorted_by_row = theirs.sort_edge_index(pairs)
    for call in (
        lambda m, e: m.to_undirected(e),
        lambda m, e: m.remove_self_loops(e),
        lambda m, e: m.add_self_loops(e),
        lambda m, e: m.add_self_loops(e, num_nodes=80),
        lambda m, e: m.subgraph(pairs[0, :9].unique(), e),
        lambda m, e: m.subgraph(pairs[0, :9].unique(), e, relabel_nodes=True),
    ):
        found, expected = (described(call(m, EdgeIndex(pairs, **facts))) for m in (ours, theirs))
        assert found == expected
    given = EdgeIndex(pairs, **facts)  # PyG's own sort and coalesce fail on it.
    expected = given.get_sparse_size(), "row", given.is_undirected
    assert described(ours.sort_edge_index(given)) == (sorted_by_row.tolist(), expected)
    assert described(ours.coalesce(given)) == (theirs.coalesce(pairs).tolist(), expected)


@pytest.mark.parametrize("layout", ["sparse_coo", "sparse_csr"])
def test_loops_of_sparse_matrices(torch, ours, theirs, layout):
    dense = torch.tensor([[1.0, 2, 0, 0], [0, 0, 3, 0], [4, 0, 5, 6]])
    matrix = dense.to_sparse(layout=getattr(torch, layout))
    for call in (
        lambda m: m.remove_self_loops(matrix),
        lambda m: m.add_self_loops(matrix),
        lambda m: m.add_self_loops(matrix, fill_value="max"),
    ):
        torch.testing.assert_close(call(ours), call(theirs))


def test_a_named_fill_in_a_bipartite_graph(torch, ours):
    index, attr = torch.tensor([[0, 1, 0], [0, 0, 4]]), torch.tensor([1.0, 3.0, 9.0])
    assert ours.add_self_loops(index, attr, "mean", (2, 5))[1][3:].tolist() == [2, 0]


def test_forms_without_a_dtype_or_with_an_axis_more(torch, ours):
    nothing, index = torch.tensor([[], []]), torch.tensor([[0, 1, 2], [1, 2, 0]])
    assert ours.to_undirected(nothing).shape == (2, 0)
    assert ours.degree(nothing[0], 2).tolist() == [0, 0]
    assert ours.subgraph(torch.tensor([1, 1, 0]).nonzero(), index)[0].tolist() == [[0], [1]]


def test_an_older_pytorch_is_named(torch, ours, monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.4.1")
    monkeypatch.delitem(sys.modules, "zipstride._torch")
    with pytest.raises(ImportError, match=r"PyTorch 2.5 or later.*2\.4\.1"):
        importlib.import_module("zipstride._torch")
