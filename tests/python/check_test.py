"""`python -m zipstride check` covers every call, passes, and can fail."""

import json
import subprocess
import sys

import pytest

import zipstride as zs
from zipstride import _check, _core
from zipstride._check.cases import cases
from zipstride._check.devices import Device
from zipstride._check.running import run


def test_every_public_call_has_a_case(ours):
    calls = {name for name in zs.__all__ if name.islower()} - {"built_with_cuda"}
    calls |= {f"pyg.{name}" for name in ours.__all__ if not name.endswith("install")}
    for kind in (zs.Graph, zs.Groups):
        methods = [name for name in vars(kind) if name[0] != "_" and callable(getattr(kind, name))]
        calls |= {f"{kind.__name__}.{name}" for name in methods}
    assert {case.call for case in cases(100)} == calls


def test_the_command_reports_as_json():
    command = [sys.executable, "-m", "zipstride", "check", "--json", "--edges", "1000,20000"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert report["passed"] and report["versions"]["zipstride"] == zs.__version__
    assert len(report["calls"]) == 2 * len(cases(100))
    assert all(call["seconds"] > 0 for call in report["calls"] if call["verdict"] != "skipped")
    assert f"{len(report['calls'])}/{len(report['calls'])}" in done.stderr


@pytest.mark.only("dlpack_cuda")
def test_a_gpu_agrees_with_the_host(space):
    device = Device("a GPU", "dlpack", space.array, space.download, is_gpu=True)
    # This array has no arithmetic of its own, which a softmax needs.
    outcomes = [run(c, 3000, device, timed=False) for c in cases(3000) if "softmax" not in c.call]
    assert [o for o in outcomes if o.verdict != "same" and "it takes" not in o.detail] == []


@pytest.mark.parametrize("fault", ["differs", "raises"])
def test_a_planted_fault_is_found(fault, monkeypatch, capsys):
    degrees, calls = _core.degrees, []

    def faulty(executor, ids, counts):  # The first call is the reference.
        degrees(executor, ids, counts)
        calls.append(ids)
        if len(calls) > 1 and fault == "raises":
            raise RuntimeError("no kernel image")
        counts.owner[5] += len(calls) > 1

    monkeypatch.setattr(_core, "degrees", faulty)
    options = ["--device", "cpu", "--edges", "1000", "--only", "^(degrees|unique)", "--json"]
    assert _check.main(["check", *options]) == 1
    wrong, right = json.loads(capsys.readouterr().out)["calls"]
    assert (wrong["call"], wrong["verdict"], right["verdict"]) == ("degrees", fault, "same")
    assert ("at 5" if fault == "differs" else "no kernel image") in wrong["detail"]
