"""The examples in the docstrings, the README and the manual run, and print what they say."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from packages import need

import zipstride as zs

ROOT = Path(__file__).resolve().parents[2]


def blocks_of(page, language="python"):
    pattern = rf"^```{language}\n(.*?)^```"
    return re.findall(pattern, (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


BLOCKS = [
    pytest.param(block, id=f"{page}-{number}")
    for page in ("README.md", "docs/python.md", "docs/learning.md")
    for number, block in enumerate(blocks_of(page))
]
BLOCKS.append(pytest.param("".join(blocks_of("docs/tutorial.md")), id="tutorial"))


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
        if owner is not module:
            signature = inspect.signature(owner)
            explained = set(re.findall(r"^    (\w+): ", inspect.getdoc(owner), re.MULTILINE))
            assert explained == signature.parameters.keys() - {"self"}, owner.__name__
            has_result = signature.return_annotation is not None and not inspect.isclass(owner)
            assert ("Returns:" in owner.__doc__) == has_result, owner.__name__


def test_docstrings():
    check_docstrings(zs, {"np": np, "zs": zs})


def test_docstrings_of_pyg(torch, ours, theirs):
    check_docstrings(ours, {"torch": torch, "pyg": ours})


def test_the_reference_is_up_to_date(theirs):
    made = subprocess.check_output([sys.executable, ROOT / "scripts/python-reference"], text=True)
    assert made == (ROOT / "docs/python-reference.md").read_text()


@pytest.mark.parametrize("block", BLOCKS)
def test_blocks(block, tmp_path, monkeypatch, capsys):
    """A comment after a print is its output."""
    for package in re.findall(r"^(?:import|from) (\w+)", block, re.MULTILINE):
        need(package)
    monkeypatch.chdir(tmp_path)
    Path("payments.csv").write_text(*blocks_of("docs/tutorial.md", "csv"))
    exec(block, {})
    promised = re.findall(r"^print\(.*\)  # (.*)$", block, re.MULTILINE)
    assert promised and capsys.readouterr().out.splitlines() == promised
