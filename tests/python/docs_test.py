"""The examples in the docstrings, the README and the manual run, and print what they say."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest
from packages import need

import zipstride as zs

ROOT = Path(__file__).resolve().parents[2]
BLOCKS = [
    pytest.param(block, id=f"{page}-{number}")
    for page in ("README.md", "docs/python.md")
    for number, block in enumerate(
        re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    )
]


def check_docstrings(module, names):
    functions = [getattr(module, name) for name in module.__all__]
    functions += [
        getattr(kind, name)
        for kind in (zs.Groups, zs.Graph)
        for name, member in vars(kind).items()
        if kind in functions and name[0] != "_" and not isinstance(member, property)
    ]
    for owner in [module, *filter(callable, functions)]:
        test = doctest.DocTestParser().get_doctest(owner.__doc__, names, owner.__name__, None, 0)
        failed, attempted = doctest.DocTestRunner().run(test)
        assert attempted > 0 and failed == 0, owner.__name__


def test_docstrings():
    check_docstrings(zs, {"np": np, "zs": zs})


def test_docstrings_of_pyg(torch, ours, theirs):
    check_docstrings(ours, {"torch": torch, "pyg": ours})


@pytest.mark.parametrize("block", BLOCKS)
def test_blocks(block, tmp_path, monkeypatch, capsys):
    """A comment after a print is its output."""
    for package in re.findall(r"^(?:import|from) (\w+)", block, re.MULTILINE):
        need(package)
    monkeypatch.chdir(tmp_path)
    exec(block, {})
    promised = re.findall(r"^print\(.*\)  # (.*)$", block, re.MULTILINE)
    assert promised and capsys.readouterr().out.splitlines() == promised
