"""zipstride.pyg against PyG itself, on the CPU, and against plain answers where PyG is wrong."""

import inspect

import numpy as np
import pytest
import samples
from samples import one_of
from spaces import run_property

on_tensors = pytest.mark.only("torch", "torch_cuda")
REDUCERS = ["sum", "add", "mean", "min", "amin", "max", "amax", "mul", "any"]


def each_tensor(function, value):
    if isinstance(value, tuple | list):
        return type(value)(each_tensor(function, part) for part in value)
    return function(value) if hasattr(value, "device") else value


def assert_match(torch, found, expected):
    assert isinstance(expected, type(found))
    if isinstance(expected, tuple | list):
        for a, b in zip(found, expected, strict=True):
            assert_match(torch, a, b)
    elif isinstance(expected, torch.Tensor):
        assert found.is_contiguous()
        torch.testing.assert_close(found.cpu(), expected.cpu())
    else:
        assert found == expected


@pytest.fixture
def compare(space, torch, ours, theirs):
    """Runs a call on both sides, and also compares the gradients of any attribute that has them."""

    def run(module, name, device, arguments, options):
        leaves, outputs = [], []

        def send(tensor):
            sent = tensor.detach().to(device).requires_grad_(tensor.requires_grad)
            leaves.extend([sent] * sent.requires_grad)
            return sent

        result = getattr(module, name)(*each_tensor(send, arguments), **options)
        each_tensor(lambda tensor: outputs.extend([tensor] * tensor.requires_grad), result)
        if not leaves or not outputs:
            return result, []
        weights = [torch.arange(1.0, t.numel() + 1, device=device).view(t.shape) for t in outputs]
        return result, [g.contiguous() for g in torch.autograd.grad(outputs, leaves, weights)]

    def check(name, *arguments, **options):
        found = run(ours, name, space.sample.device, arguments, options)
        assert_match(torch, found, run(theirs, name, "cpu", arguments, options))

    return check


def graph(torch, draw):
    nodes, length = one_of(draw, 12, 5, 300), one_of(draw, 60, 0, 1, 7)
    index = torch.from_numpy(samples.generator(draw).integers(0, nodes, (2, length)))
    index = index.to(one_of(draw, torch.int64, torch.int32))
    return one_of(draw, index, index.t().contiguous().t()), nodes


def attribute(torch, draw, index, kinds=("grad", "float32", "float64", "int64")):
    shape, kind = (index.shape[1], *one_of(draw, (), (3,), (2, 2))), one_of(draw, *kinds)
    values = samples.generator(draw).choice([-2, -1, 1, 2], shape)
    if kind == "grad":
        return torch.from_numpy(values).float().requires_grad_()
    return torch.from_numpy(values).to(getattr(torch, kind))


def attribute_argument(torch, draw, index):
    """Nothing, None, a tensor or a list."""
    first, second = (attribute(torch, draw, index) for _ in range(2))
    return one_of(draw, (first,), (), (None,), ([first, second],), ([],))


def test_signatures_are_pygs(ours, theirs):
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    for name in set(ours.__all__) - {"install", "uninstall"}:
        assert parameters(getattr(ours, name)) == parameters(getattr(theirs, name)), name


@on_tensors
def test_sort_edge_index(torch, compare):
    def check(draw):
        index, nodes = graph(torch, draw)
        arguments = (one_of(draw, index, tuple(index)), *attribute_argument(torch, draw, index))
        options = {"num_nodes": one_of(draw, None, nodes), "sort_by_row": one_of(draw, True, False)}
        compare("sort_edge_index", *arguments, **options)

    run_property(check, 60)


@on_tensors
@pytest.mark.parametrize("reduce", REDUCERS)
def test_coalesce_and_to_undirected(torch, compare, reduce):
    def check(draw):
        index, nodes = graph(torch, draw)
        attrs = attribute_argument(torch, draw, index)
        options = {"num_nodes": one_of(draw, None, nodes), "reduce": reduce}
        given = one_of(draw, index, tuple(index))
        by_row = one_of(draw, True, False)  # PyG's coalesce fails on a pair with attributes.
        compare("coalesce", index if attrs else given, *attrs, **options, sort_by_row=by_row)
        compare("to_undirected", given, *attrs, **options)

    run_property(check, 25)


@on_tensors
@pytest.mark.parametrize("dtype", ["bool", "complex64", "bfloat16", "float16", "uint8"])
def test_sums_of_other_dtypes(torch, compare, dtype):
    index = torch.tensor([[1, 0, 1, 1], [2, 1, 2, 2]])
    compare("coalesce", index, torch.tensor([1, 0, 0, 200]).to(getattr(torch, dtype)))
    compare("to_undirected", index, 3)


@on_tensors
def test_is_undirected(torch, theirs, compare):
    def check(draw):
        index, nodes = graph(torch, draw)
        attr = attribute(torch, draw, index)
        compare("is_undirected", index, one_of(draw, None, attr))
        index, attr = theirs.to_undirected(index, attr.detach())
        compare("is_undirected", index.flip(1), [attr.flip(0)], nodes)
        compare("is_undirected", index, one_of(draw, attribute(torch, draw, index), attr * np.nan))

    run_property(check, 30)


@on_tensors
def test_self_loops(torch, compare):
    def check(draw):
        index, nodes = graph(torch, draw)
        attr = one_of(draw, attribute(torch, draw, index), None)
        compare("remove_self_loops", index, attr)
        row = torch.full((1, *([] if attr is None else attr.shape[1:])), 3.0)
        fill = one_of(draw, None, 2, row, row[0], "add", "mean", "max", "mul", "any")
        count = one_of(draw, None, nodes, (nodes + 2, nodes))
        compare("add_self_loops", index.long(), attr, fill, count)
        compare("add_self_loops", index)

    run_property(check, 60)


@on_tensors
def test_subgraph(torch, compare):
    def check(draw):
        index, nodes = graph(torch, draw)
        ids = samples.generator(draw).permutation(nodes)[: one_of(draw, nodes // 2, 1, nodes)]
        mask = np.isin(np.arange(nodes), ids)
        subset = one_of(draw, torch.from_numpy(ids), ids.tolist(), torch.from_numpy(mask))
        attr = one_of(draw, attribute(torch, draw, index), None)
        options = {
            name: one_of(draw, True, False) for name in ("relabel_nodes", "return_edge_mask")
        }
        compare("subgraph", subset, index.contiguous(), attr, num_nodes=nodes, **options)

    run_property(check, 60)


@on_tensors
def test_index_sort_and_degree(torch, compare):
    def check(draw):
        index, nodes = graph(torch, draw)
        values = one_of(draw, index[0], index[1].float().requires_grad_())
        compare("index_sort", values, one_of(draw, None, nodes), True)
        dtype = one_of(draw, None, torch.int64, torch.float64)
        compare("degree", index[0].long(), one_of(draw, None, nodes), dtype)

    run_property(check, 20)


@pytest.mark.parametrize("dtype, large", [("int32", 69_999), ("int64", 2**40)])
def test_ids_where_pygs_key_overflows(torch, ours, dtype, large):
    pairs = np.random.default_rng(1).choice([0, 1, large // 2, large - 1, large], (200, 2))
    index = torch.from_numpy(pairs.T.astype(dtype))
    assert ours.sort_edge_index(index).T.tolist() == sorted(pairs.tolist())
    distinct, counts = np.unique(pairs, axis=0, return_counts=True)
    found, sums = ours.coalesce(index, torch.ones(200))
    assert (found.T.tolist(), sums.tolist()) == (distinct.tolist(), counts.tolist())
    both = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0)
    assert ours.to_undirected(index).T.tolist() == both.tolist()
    assert ours.is_undirected(ours.to_undirected(index))


def test_a_maximum_of_zero_gets_its_whole_gradient(torch, ours):
    attr = torch.tensor([0.0, -1.0], requires_grad=True)
    ours.coalesce(torch.zeros(2, 2, dtype=torch.long), attr, reduce="max")[1].sum().backward()
    assert attr.grad.tolist() == [1, 0]


def test_forward_mode_tangents_reach_the_result(torch, ours):
    forward, index = torch.autograd.forward_ad, torch.tensor([[1, 0, 1], [2, 1, 2]])
    with forward.dual_level():
        attr = forward.make_dual(torch.ones(3), torch.tensor([1.0, 2.0, 4.0]))
        assert forward.unpack_dual(ours.coalesce(index, attr)[1]).tangent.tolist() == [2, 5]


def test_pygs_edge_index_class(torch, ours, theirs):
    from torch_geometric import EdgeIndex

    index = EdgeIndex([[1, 0, 1], [2, 1, 2]])
    assert ours.coalesce(index).tolist() == [[0, 1], [1, 2]]
    assert ours.degree(index[0]).tolist() == [1, 2]


def test_bad_arguments(torch, ours):
    index, weight = torch.tensor([[1, 0], [2, 1]]), torch.ones(3, requires_grad=True)
    for error, named, arguments in [
        (TypeError, "edge_index", (index.float(),)),
        (TypeError, "edge_index", (index.numpy(),)),
        (TypeError, "edge_index", (index.to_sparse(),)),
        (TypeError, "edge_attr", (index, [1.0, 2.0])),
        (ValueError, "edge_index", (index[0],)),
        (ValueError, "edge_index", ((index[0], index[1, :1]),)),
        (ValueError, "edge_attr", (index, weight)),
        (ValueError, "edge_attr", (index, torch.ones(2, device="meta"))),
        (ValueError, "num_nodes", (index, None, -1)),
        (IndexError, "edge_index", (index - 1,)),
        (IndexError, "edge_index", (index, None, 2)),
    ]:
        for function in (ours.sort_edge_index, ours.coalesce, ours.to_undirected):
            with pytest.raises(error, match=named):
                function(*arguments)
    with pytest.raises(ValueError, match="reduce"):
        ours.coalesce(index, reduce="median")


@on_tensors
@pytest.mark.parametrize("grad", [False, True])
def test_torch_compile_takes_whole_graphs(space, torch, ours, grad):
    def model(index, attr):
        ordered = ours.sort_edge_index(index, [attr], sort_by_row=False)
        index, attr, _ = ours.subgraph([7, 0, 1, 2, 5], index, attr, True, return_edge_mask=True)
        index, attr = ours.remove_self_loops(*ours.coalesce(index, attr, reduce="max"))
        index, attr = ours.to_undirected(index, attr, reduce="mean")
        looped = ours.add_self_loops(index, attr)
        counts = ours.degree(index[0]), ours.degree(index[1], 9)
        return ordered, looped, counts, ours.index_sort(index[1]), ours.is_undirected(index, attr)

    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    for length in (40, 25):
        random = np.random.default_rng(length)
        index, attr = space.arrays(random.integers(0, 9, (2, length)), random.random((length, 2)))
        found, expected = compiled(index, attr.requires_grad_(grad)), model(index, attr)
        assert_match(torch, found, expected)
        if grad:
            gradients = [
                torch.autograd.grad(r[1][1].square().sum(), attr) for r in (found, expected)
            ]
            assert_match(torch, *gradients)
