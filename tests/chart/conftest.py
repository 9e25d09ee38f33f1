"""Tests against Cilium's official chart, which is never committed. `make chart-takeover` names their files."""

import pytest

_FIGURES = []


@pytest.fixture(scope="session")
def figures():
    """Adds a line of results to the end of the report, whether or not the test passes."""
    return _FIGURES.append


def pytest_terminal_summary(terminalreporter):
    if _FIGURES:
        terminalreporter.section("figures")
        terminalreporter.line("\n".join(_FIGURES))
