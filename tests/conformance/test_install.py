"""One tainted node, with the custom resources. The monitor's tests install on two nodes."""

import pytest

from tests.conformance.chart_features import check_that_a_policys_secret_is_copied
from tests.conformance.healthy_install import HealthyInstall
from tests.conformance.installation import VERSIONS, installation

# Not the one that the monitor's tests give this version.
NAMING = "upstream" if len(VERSIONS) > 1 else "typhoon"
CILIUM = {
    "policySecrets": True,
    # The custom resources need it.
    "kubeProxyReplacement": "full",
    "ipPools": {"public": {"blocks": "192.0.2.16/28"}},
    "l2Announcements": {"enable": True},
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    layout = {"nodes": 1, "taint": "node-role.kubernetes.io/controller=:NoSchedule"}
    directory = tmp_path_factory.mktemp("installed")
    with installation(directory, VERSIONS[0], naming=NAMING, cilium=CILIUM, **layout) as running:
        yield running


class TestInstall(HealthyInstall):
    pass


def test_a_secret_that_a_policy_names_is_copied_for_the_agents(installed):
    check_that_a_policys_secret_is_copied(installed)
