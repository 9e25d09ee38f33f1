"""The namespace of policies' Secrets, and preflight on CiliumNodeConfigs. No pod runs here, so nothing is awaited."""

import pytest

from eyewall.changes.claim import StackName
from eyewall.cluster.survey import survey_cluster
from sandbox.api import path
from sandbox.control_plane import CONTEXT
from sandbox.crds import register_crd
from sandbox.stack import NAME
from sandbox.waiting import wait_for
from tests.support import NO_MONITORS
from tests.unit.support import config, inventory

STACK = StackName(organization="organization", project="eyewall", stack=NAME, network="network")
SETTINGS = NO_MONITORS | {
    "naming": "upstream",
    "wait": False,
    "coredns": {"enable": False},
    "kubeProxy": {"enable": False},
}
NAMESPACE = path("namespaces", "cilium-secrets")
ROLES = path("roles", namespace="cilium-secrets")
USERS_SECRET = path("secrets", "mine", "cilium-secrets")


@pytest.fixture(scope="module")
def nodes():
    return None


@pytest.fixture(scope="module", autouse=True)
def installed(api, stack, base_settings):
    stack.configure(base_settings | SETTINGS)
    stack.up()


def said(kubeconfig, about, **cilium):
    chosen = SETTINGS | {"cilium": cilium}
    survey = survey_cluster(str(kubeconfig), CONTEXT, config(**chosen), inventory(**chosen), STACK, is_preview=False)
    return [f"{each.severity}: {each}" for each in survey.findings.problems if about in each.message]


@pytest.mark.parametrize("version", ["v2alpha1", "v2"])
def test_preflight_reads_the_overrides_that_can_select_a_node(api, plane, version):
    assert said(plane.kubeconfig, "CiliumNodeConfig") == []
    register_crd(api, f"cilium.io/{version}", "CiliumNodeConfig", "ciliumnodeconfigs")
    head, keys = {"apiVersion": f"cilium.io/{version}", "kind": "CiliumNodeConfig"}, {"tunnel-port": "4789"}
    for name, namespace, spec in (
        ("every-node", "kube-system", {"nodeSelector": {}, "defaults": keys}),
        ("no-node", "kube-system", {"defaults": keys}),
        ("no-key", "kube-system", {"nodeSelector": {}}),
        ("elsewhere", "default", {"nodeSelector": {}, "defaults": keys}),
    ):
        api.apply(head | {"metadata": {"name": name, "namespace": namespace}, "spec": spec})
    (named,) = said(plane.kubeconfig, "CiliumNodeConfig")
    assert named.startswith("warning: CiliumNodeConfig kube-system/every-node overrides tunnel-port,")
    (refused,) = said(plane.kubeconfig, "CiliumNodeConfig", nodeConfigs=False)
    assert refused.startswith("error: cilium.nodeConfigs:") and "kube-system/every-node." in refused
    definition = path("customresourcedefinitions", "ciliumnodeconfigs.cilium.io")
    api.delete(definition)
    wait_for("the kind to go", lambda: not api.find(definition))


def test_a_users_secret_outlasts_the_stack_and_a_new_one_takes_the_namespace_back(api, stack):
    assert len(api.items(ROLES)) == 2
    api.create(USERS_SECRET.rpartition("/")[0], {"metadata": {"name": "mine"}})
    uid = api.get(NAMESPACE)["metadata"]["uid"]
    stack.destroy()
    assert api.items(ROLES) == [] and api.get(NAMESPACE)["status"]["phase"] == "Active"

    assert "takes back Namespace cilium-secrets" in stack.up().output
    assert len(api.items(ROLES)) == 2 and api.get(NAMESPACE)["metadata"]["uid"] == uid
    assert api.find(USERS_SECRET)
