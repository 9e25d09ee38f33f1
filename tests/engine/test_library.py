"""A user's own program against the real engine: transformations, and what a preview shows."""

import pytest

from sandbox.stack import Stack
from tests.engine import transformed
from tests.engine.changes import AGENTS, refusal
from tests.support import NO_MONITORS

NOT_YET_CREATED = """
import pulumi
import pulumi.dynamic
from eyewall.components import ClusterNetwork
from eyewall.config import ClusterConfig


class Cloud(pulumi.dynamic.ResourceProvider):
    pass


class Cluster(pulumi.dynamic.Resource):
    pass


cluster = Cluster(Cloud(), "cluster", {"kubeconfig": None})
cilium = {"ipPools": {"lan": {"blocks": "192.0.2.0/28"}}, "bgpControlPlane": True}
config = ClusterConfig(apiserver={"host": "api.example.com"}, wait=False, cilium=cilium)
ClusterNetwork("network", config, kubeconfig=cluster.kubeconfig)
"""


@pytest.fixture(scope="module")
def settings(base_settings):
    return base_settings | NO_MONITORS | {"cilium": {"version": "1.18.16"}}


@pytest.fixture(scope="module")
def stack(plane, nodes, settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    stack = Stack(folder, plane.kubeconfig, program=transformed.program(folder))
    stack.configure({"settings": settings})
    stack.up()
    return stack


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"cilium": {"version": "1.18.16", "mtu": 1400}}, "cilium.mtu: changes from detected to 1400"),
        ({"cilium": {"version": "1.18.17"}}, "cilium.version: changes from 1.18.16 to 1.18.17"),
        ({"kubernetesVersion": "1.34.2"}, "kubernetesVersion: changes from 1.34.3 to 1.34.2"),
    ],
)
def test_a_diff_shows_the_changed_setting_and_not_the_others(stack, settings, change, shown):
    stack.configure({"settings": settings | change})
    output = stack.preview("--diff").output
    assert shown in output
    assert "cilium.routingMode" not in output
    assert len(output.splitlines()) < 100, output


def test_a_pod_label_reaches_the_pods_and_no_selector(api, stack, settings):
    before = transformed.identities(api)
    stack.configure({"settings": settings, "podLabel": "a"})
    assert set(stack.up().changes) == {"update"}
    assert transformed.identities(api) == before
    assert api.get(AGENTS)["spec"]["template"]["metadata"]["labels"] == {"k8s-app": "cilium-agent", "team": "a"}
    assert stack.preview().changes == {}


@pytest.mark.parametrize("how", ["transformation", "transform"])
def test_a_change_to_a_live_selector_is_refused(api, stack, settings, how):
    stack.configure({"settings": settings, "podLabel": "b", "narrow": how})
    output = refusal(api, stack.up)
    assert "kube-proxy selects k8s-app=kube-proxy,tier=node, and this program would make that" in output


def test_the_preview_of_a_cluster_that_does_not_exist_yet_has_ciliums_own_objects(tmp_path):
    program = transformed.program(tmp_path)
    (program / "__main__.py").write_text(NOT_YET_CREATED)
    kinds = {step.type.rpartition(":")[2] for step in Stack(tmp_path, program=program).preview().steps}
    assert {"CiliumLoadBalancerIPPool", "CiliumNetworkPolicy"} <= kinds
