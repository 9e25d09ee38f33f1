"""Rules for every test."""

import os
import threading

import pytest

# Whatever a test starts, it must not find the user's own cluster or download a provider.
os.environ["KUBECONFIG"] = os.devnull
os.environ["EYEWALL_PROVIDER"] = "build"


@pytest.fixture(scope="module", autouse=True)
def _no_server_outlives_its_file():
    """A server that is closed without `shutdown()` spins on its socket, and takes a core for the rest of the run."""
    earlier = set(threading.enumerate())
    yield
    servers = [thread for thread in set(threading.enumerate()) - earlier if "serve_forever" in thread.name]
    for thread in servers:
        thread.join(timeout=10)
    assert [thread.name for thread in servers if thread.is_alive()] == []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI runs every test, and this one was skipped: {report.longrepr}"
    return report
