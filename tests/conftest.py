"""Closes each run of pytest with a count. ZIPSTRIDE_REQUIRE_GPU makes any skip a failure."""

import collections
import os

import pytest


def skips(config):
    """How many tests were skipped for each reason."""
    reports = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    return collections.Counter(report.longrepr[2].removeprefix("Skipped: ") for report in reports)


def pytest_sessionfinish(session):
    if "ZIPSTRIDE_REQUIRE_GPU" in os.environ and skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    elif session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and skips(session.config):
        session.exitstatus = pytest.ExitCode.OK  # A whole file was skipped.


def pytest_terminal_summary(terminalreporter, config):
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    for reason, number in skips(config).items():
        terminalreporter.write_line(f"{number} tests were skipped {reason}.")
    terminalreporter.write_line(
        f"{count('passed')} passed, {count('failed', 'error')} failed, {count('skipped')} skipped"
    )
