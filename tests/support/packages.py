"""Packages that a test may lack. ZIPSTRIDE_REQUIRE_PACKAGES makes that a failure."""

import importlib.util
import os

import pytest


def need(module):
    package = module.partition(".")[0]
    if "ZIPSTRIDE_REQUIRE_PACKAGES" not in os.environ and not importlib.util.find_spec(package):
        pytest.skip(f"for want of {package}", allow_module_level=True)
    return importlib.import_module(module)
