"""Chooses the array libraries and devices to test on.

With --spaces, only the tests that take a `space` run, on those named; spaces.py lists them.
"""

import pytest
import spaces
from packages import need

HOST_SPACES = ["numpy", "torch", "jax"]


def pytest_addoption(parser):
    parser.addoption("--spaces", type=lambda names: names.split(","))
    parser.addoption("--cudart", default="libcudart.so", help="the CUDA runtime to load")


def pytest_configure(config):
    config.addinivalue_line("markers", "only(*spaces): runs on no other space")
    config.addinivalue_line("markers", "in_place: runs on the spaces whose arrays can be written")


def pytest_generate_tests(metafunc):
    if "space" in metafunc.fixturenames:
        names = metafunc.config.getoption("spaces") or HOST_SPACES
        metafunc.parametrize("space", names, indirect=True, scope="session")


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        if "space" not in item.fixturenames:
            return config.getoption("spaces") is None
        name, only = item.callspec.params["space"], item.get_closest_marker("only")
        if item.get_closest_marker("in_place") and name.startswith("jax"):
            return False
        return only is None or name in only.args

    items[:] = filter(wanted, items)


@pytest.fixture(scope="session")
def space(request):
    return spaces.make(request.param, request.config.getoption("cudart"))


@pytest.fixture(scope="session")
def torch():
    return need("torch")


@pytest.fixture(scope="session")
def ours(torch):
    return need("zipstride.pyg")


@pytest.fixture(scope="session")
def theirs(torch):
    """PyG, made to use its stable sort, since it leaves the order of ties open otherwise."""
    utils = need("torch_geometric.utils")

    def index_sort(inputs: torch.Tensor, max_value: int | None = None):
        return inputs.sort(stable=True)

    for name in ("_coalesce", "_sort_edge_index"):
        getattr(utils, name).index_sort = index_sort
    return utils
