"""A space is an array library on a device. Tests move NumPy arrays there and back."""

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass

import device_array
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packages import need

import zipstride as zs


@dataclass
class Space:
    array: Callable  # A copy of a NumPy array.
    download: Callable
    examples: int  # For each property.
    negative_strides: bool = True

    def numpy(self, result):
        """Also checks that the result is of this library, on this device."""
        if isinstance(result, tuple | list):
            return tuple(map(self.numpy, result))
        assert type(result) is type(self.sample)
        assert result.device == self.sample.device
        return self.download(result)

    @functools.cached_property
    def sample(self):
        return self.array(np.zeros(1))

    def arrays(self, *arrays):
        return tuple(map(self.array, arrays))

    def call(self, function, *arguments, **options):
        """Calls with copies of the NumPy arrays, and checks that they are unchanged."""
        sent = []

        def send(value):
            if isinstance(value, tuple):
                return tuple(map(send, value))
            if not isinstance(value, np.ndarray):
                return value
            sent.append((self.array(value), value))
            return sent[-1][0]

        result = function(*send(arguments), **{name: send(v) for name, v in options.items()})
        for array, original in sent:
            assert_same(self.numpy(array), original)
        return result if isinstance(result, bool) else self.numpy(result)


def torch_space(device):
    torch = need("torch")
    return Space(
        lambda a: torch.from_numpy(a.copy()).to(device), lambda t: t.cpu().numpy(), 15, False
    )


def jax_space(platform):
    jax = need("jax")
    jax.config.update("jax_enable_x64", True)
    device = jax.devices(platform)[0]
    return Space(lambda a: jax.device_put(a.copy(), device), np.asarray, 3)


def cupy_space():
    cupy = need("cupy")
    return Space(cupy.array, cupy.asnumpy, 15)


def own_space(cudart, like_cupy):
    if not zs.built_with_cuda or not device_array.start(cudart):
        pytest.skip("for want of a GPU")
    kind = device_array.CuPyStandIn if like_cupy else device_array.StandardArray
    if like_cupy:
        sys.modules["cupy"] = kind.module()
    return Space(kind.upload, kind.download, 4 if like_cupy else 15)


@functools.cache
def make(name, cudart):
    return {
        "numpy": lambda: Space(np.copy, np.asarray, 60),
        "torch": lambda: torch_space("cpu"),
        "jax": lambda: jax_space("cpu"),
        "dlpack_cuda": lambda: own_space(cudart, False),
        "cupy_stand_in": lambda: own_space(cudart, True),
        "torch_cuda": lambda: torch_space("cuda"),
        "jax_cuda": lambda: jax_space("cuda"),
        "cupy": cupy_space,
    }[name]()


def run_property(check, examples):
    """Calls check(draw) on the same examples in every run."""

    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def run(data):
        check(data.draw)

    run()


def for_examples(test):
    """Makes a test of `space` from a function of `space` and Hypothesis's `draw`."""

    def run(space):
        run_property(functools.partial(test, space), space.examples)

    return run


def assert_same(found, expected):
    """The same shapes, dtypes and bits."""
    if isinstance(expected, tuple | list):
        assert len(found) == len(expected)
        for a, b in zip(found, expected, strict=True):
            assert_same(a, b)
        return
    np.testing.assert_array_equal(found, expected, strict=True)
    assert found.tobytes() == expected.tobytes()
