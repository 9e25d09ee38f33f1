"""Cilium's real agent and operator, for the minors in EYEWALL_CILIUM: the default and the newest, unless it is set."""

import pytest

from tests.conformance.installation import VERSIONS, installation


@pytest.fixture(scope="session", params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def installed_settings():
    """Override this in a test file to install with other settings than the defaults."""
    return {}


@pytest.fixture(scope="module")
def installed(tmp_path_factory, version, installed_settings):
    """Two nodes that had no CNI, after one `pulumi up`. The test process stays outside the cluster's network."""
    with installation(tmp_path_factory.mktemp("installed"), version, **installed_settings) as running:
        yield running
