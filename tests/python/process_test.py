"""How the package lives in a process: imports, threads, forks and autograd's version counters."""

import subprocess
import sys
import threading

import numpy as np
import pytest

import zipstride as zs


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, text=True, timeout=300
    ).stdout.strip()


def test_only_numpy_is_imported():
    code = "import sys, zipstride; print({'torch', 'scipy', 'jax', 'cupy'} & set(sys.modules))"
    assert run_python(code) == "set()"


def test_the_gil_is_released():
    keys, started, seen = np.random.default_rng(1).random(1 << 20), threading.Event(), []
    other = threading.Thread(target=lambda: (started.wait(), seen.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now this thread keeps the GIL until a call gives it up.
    try:
        started.set()
        for _ in range(1000):
            if not seen:
                zs.sort_(keys, descending=True, threads=1)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


WORKERS = """
import os, sys, {}, {}

def count_threads():
    return len(os.listdir("/proc/self/task"))

ids = torch.randint(1000, (2, 200_000), generator=torch.Generator().manual_seed(1))
torch.set_num_threads(1)
before = count_threads()
zipstride.coalesce(*ids)
assert count_threads() == before
torch.set_num_threads(3)
before = count_threads()
expected = len(zipstride.coalesce(*ids)[0])
assert count_threads() == before + 2
ids.double().sum()

def count_edges(batch):
    return len(zipstride.coalesce(*ids, threads=batch[0])[0])

loader = torch.utils.data.DataLoader(
    [None, 2], collate_fn=count_edges, num_workers=2, multiprocessing_context="fork", timeout=120
)
assert list(loader) == [expected] * 2
import zipstride.pyg
print("torch_geometric" in sys.modules)
"""


@pytest.mark.parametrize("imports", [("torch", "zipstride"), ("zipstride", "torch")])
def test_threads_follow_pytorch_and_forked_workers_do_not_hang(torch, imports):
    assert run_python(WORKERS.format(*imports)) == "False"


@pytest.mark.parametrize(
    "write",
    [
        lambda ids: zs.sort_(ids[0]),
        lambda ids: zs.sort_coo_(*ids),
        lambda ids: zs.coalesce_(*ids),
        lambda ids: zs.coo_to_csr_(*ids),
        lambda ids: zs.segmented_sort_(ids[0], offsets=ids.new_tensor([0, 3])),
        lambda ids: zs.scatter_(ids.new_tensor([1]), ids.new_tensor([1]), out=ids[0]),
    ],
)
def test_autograd_notices_a_write_to_a_saved_tensor(torch, write):
    ids = torch.tensor([[2, 0, 1], [0, 1, 2]])
    loss = torch.ones(3, requires_grad=True)[ids[0]].sum()
    write(ids)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_tensors_can_be_written(torch):
    with torch.inference_mode():
        keys = torch.tensor([2, 0, 1])
        zs.sort_(keys)
    assert keys.tolist() == [0, 1, 2]
