"""Rules for every test."""

import os

import pytest

# Whatever a test starts, it must not find the user's own cluster or download a provider.
os.environ["KUBECONFIG"] = os.devnull
os.environ["EYEWALL_PROVIDER"] = "build"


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
