"""Under PyTorch's tracers, modes and transforms, a call is right or raises."""

import pytest

import zipstride as zs

pytestmark = pytest.mark.filterwarnings("ignore")


def graph(torch, seed, nodes):
    random = torch.Generator().manual_seed(seed)
    index = torch.randint(nodes, (2, 30), generator=random)
    return index, torch.rand(30, 2, generator=random, dtype=torch.float64)


CALLS = {
    "sort_edge_index": lambda m, e, w: m.sort_edge_index(e, w),
    "coalesce": lambda m, e, w: m.coalesce(e, w, reduce="mean"),
    "to_undirected": lambda m, e, w: m.to_undirected(e, w, reduce="max"),
    "remove_self_loops": lambda m, e, w: m.remove_self_loops(e, w),
    "add_self_loops": lambda m, e, w: m.add_self_loops(e, w),
    "add_reduced_loops": lambda m, e, w: m.add_self_loops(e, w, "mean"),
    "subgraph": lambda m, e, w: m.subgraph([3, 0, 1], e, w, True, return_edge_mask=True),
    "index_sort": lambda m, e, w: (m.index_sort(e[0])[1], m.index_sort(w[:, 0])[0]),
    "degree": lambda m, e, w: (m.degree(e[0]), w[:9] * m.degree(e[1], 9)[:, None]),
}


def traced(torch, how, function, example):
    from torch.fx.experimental.proxy_tensor import make_fx

    class Model(torch.nn.Module):
        def forward(self, index, weight):
            return function(index, weight)

    return {
        "jit": lambda: torch.jit.trace(function, example),
        "make_fx": lambda: make_fx(function)(*example),
        "symbolic": lambda: make_fx(function, tracing_mode="symbolic")(*example),
        "pre_dispatch": lambda: make_fx(function, pre_dispatch=True)(*example),
        "export": lambda: torch.export.export(Model(), example, strict=False).module(),
        "functionalize": lambda: torch.func.functionalize(function),
    }[how]()


TRACERS = ["jit", "make_fx", "symbolic", "pre_dispatch", "export", "functionalize"]


@pytest.mark.parametrize("how", TRACERS)
@pytest.mark.parametrize("name", CALLS)
def test_a_trace_is_right_on_other_data(torch, ours, how, name):
    def function(index, weight):
        return CALLS[name](ours, index, weight)

    replay = traced(torch, how, function, graph(torch, 1, 6))
    for other in (graph(torch, 2, 9), graph(torch, 3, 4)):
        torch.testing.assert_close(replay(*other), function(*other))


@pytest.mark.parametrize("name", CALLS)
def test_transforms_of_torch_func(torch, ours, name):
    index, weight = graph(torch, 1, 6)

    def values(w):
        return CALLS[name](ours, index, w)[1]

    jacobian = torch.autograd.functional.jacobian(values, weight)
    torch.testing.assert_close(torch.func.jacrev(values)(weight), jacobian)
    torch.testing.assert_close(torch.func.jacfwd(values)(weight), jacobian)
    both = torch.stack([weight, weight.flip(0)])
    torch.testing.assert_close(torch.vmap(values)(both), torch.stack([*map(values, both)]))


def test_vmap_over_graphs(torch, ours):
    def function(index):
        return ours.sort_edge_index(index), ours.degree(index[0], 9)

    graphs = torch.stack([graph(torch, seed, 9)[0] for seed in range(3)])
    expected = tuple(map(torch.stack, zip(*map(function, graphs), strict=True)))
    torch.testing.assert_close(torch.vmap(function)(graphs), expected)


def test_fake_and_meta_tensors_get_their_shapes(torch, ours):
    from torch._subclasses import FakeTensorMode

    index, weight = graph(torch, 1, 6)
    with FakeTensorMode() as mode:
        fake = mode.from_tensor(index), mode.from_tensor(weight)
        assert ours.sort_edge_index(*fake)[1].shape == (30, 2)
    for edges in (fake, (index.to("meta"), weight.to("meta"))):
        assert ours.sort_edge_index(*edges)[0].shape == (2, 30)
        assert ours.degree(edges[0][0], 9).shape == (9,)


def test_operators_that_wait_are_kept_out_of_cuda_graphs(torch, ours):
    if not hasattr(torch.Tag, "cudagraph_unsafe"):
        pytest.skip("for want of a newer PyTorch")
    assert torch.Tag.cudagraph_unsafe in torch.ops.zipstride.sort_edges.default.tags


@pytest.mark.parametrize("how", TRACERS)
def test_the_plain_calls_refuse(torch, how):
    example = graph(torch, 1, 6)
    with pytest.raises(RuntimeError, match="zipstride.sort cannot run under a tracer"):
        traced(torch, how, lambda index, weight: zs.sort(index[0]), example)(*example)


def test_a_subclass_that_wraps_its_values_is_refused(torch):
    from torch._subclasses import FakeTensorMode

    with pytest.raises(TypeError, match="FakeTensor"):
        zs.sort(FakeTensorMode().from_tensor(torch.ones(3)))
