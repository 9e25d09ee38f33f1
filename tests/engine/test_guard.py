"""The guard under the real engine. The tests run in order, on one stack."""

import base64
import functools
import json
import pickle

import pytest

from eyewall.components.guard import GuardProvider
from sandbox.api import path
from sandbox.control_plane import ControlPlane
from sandbox.waiting import wait_for
from tests.engine.changes import AGENTS, IMPATIENT, cilium_options, objects, refusal
from tests.support import NO_MONITORS
from tests.unit.pods.support import need, on_nodes

FIRST, SECOND = "10.20.0.0/14", "10.40.0.0/16"


@pytest.fixture(scope="module")
def configure(stack, base_settings):
    # With no kube-proxy to wait for, Cilium's ConfigMap is written before any wait can time out.
    fixed = base_settings | NO_MONITORS | {"kubeProxy": {"external": True}}
    return lambda **settings: stack.configure(fixed | settings)


@pytest.fixture(scope="module", autouse=True)
def installed(stack, configure):
    configure()
    stack.up()


def saved(stack, type_):
    (resource,) = (each for each in stack.state()["resources"] if each["type"].endswith(type_))
    return resource


def test_preview_up_and_a_repeat_all_refuse(api, stack, configure):
    configure(
        podCidr=SECOND,
        clusterName="prod",
        clusterDomainSuffix="k8s.test",
        coredns={"serviceIp": "10.3.0.53"},
        cilium={
            "version": "1.16.19",
            "clusterId": 7,
            "nodeMaskSize": 25,
            "tunnelProtocol": "geneve",
            "extraConfig": {"max-connected-clusters": 511},
        },
    )
    lines = [
        f"podCidr={SECOND}",
        "clusterName=prod",
        "clusterDomainSuffix=k8s.test",
        "coredns.serviceIp=10.3.0.53",
        "cilium.version=1.16.19",
        "cilium.clusterId=7",
        "cilium.nodeMaskSize=25",
        "cilium.tunnelProtocol=geneve",
        "cilium.extraConfig.max-connected-clusters=511",
    ]
    for run in (stack.preview, functools.partial(stack.up, preview=True), stack.up, stack.up):
        output = refusal(api, run)
        assert [line for line in lines if f"add `{line}` to allowChanges" not in output] == []


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"networking": "flannel", "serviceCidr": "10.4.0.0/16"}, ["networking=flannel", "serviceCidr=10.4.0.0/16"]),
        (
            {"cilium": {"version": "1.19.11", "ipam": "kubernetes", "routingMode": "native", "masquerade": "off"}},
            ["cilium.version=1.19.11", "cilium.ipam=kubernetes", "cilium.routingMode=native"],
        ),
    ],
)
def test_the_other_unsafe_changes_are_refused(api, stack, configure, settings, names):
    configure(**settings)
    output = refusal(api, stack.up)
    assert [name for name in names if f"`{name}`" not in output] == []


def test_an_affinity_that_leaves_a_node_and_a_missing_priority_class_are_refused(api, stack, configure):
    agent = {"affinity": on_nodes([need("metadata.name", "NotIn", "node2")])}
    configure(cilium={"agent": agent}, coredns={"priorityClassName": "missing"})
    output = refusal(api, stack.up)
    assert "cilium.agent.affinity would take DaemonSet kube-system/cilium from node2." in output
    assert "`leaveNodes=cilium`" in output and "PriorityClass missing, which does not exist" in output


def test_another_cluster_is_refused_and_not_remembered(stack, configure, tmp_path):
    provider = saved(stack, "providers:kubernetes")
    with ControlPlane(tmp_path, controllers=False) as other:
        uid = wait_for("kube-system", lambda: other.api.find(path("namespaces", "kube-system")))["metadata"]["uid"]
        configure(**{"kubernetes:kubeconfig": str(other.kubeconfig)})
        result = stack.up(check=False)
        assert not result.ok and f"`cluster={uid}`" in result.output
        assert not other.api.find(path("configmaps", "in-cluster"))
    assert saved(stack, "providers:kubernetes")["modified"] == provider["modified"]


def test_an_unfinished_rollout_is_not_what_runs(api, nodes, stack, configure):
    full, left = {"kubeProxyReplacement": "full"}, IMPATIENT["rollout"] | {"rollback": False}
    nodes.hold("cilium")
    configure(podCidr=[FIRST, SECOND], cilium=full | {"version": "1.19.11", "tunnelPort": 4789}, rollout=left)
    stack.config_set("allowChanges[0]", "cilium.tunnelPort=4789")
    failed = stack.up(check=False)
    nodes.release()
    assert not failed.ok and "allowChanges lets it through" in failed.output
    assert cilium_options(api)["tunnel-port"] == "4789"

    # Only one step from the attempt, but two from the agents that still run. And a node took a block of the new range.
    block = {"apiVersion": "cilium.io/v2", "kind": "CiliumNode", "metadata": {"name": "node1"}}
    api.create(path("ciliumnodes"), block | {"spec": {"ipam": {"podCIDRs": ["10.40.0.0/24"]}}})
    configure(cilium=full | {"version": "1.20.5"})
    output = refusal(api, stack.up)
    assert "from 1.18.17 to 1.20.5" in output and f"`podCidr={FIRST}`" in output
    assert "`cilium.tunnelPort=" not in output

    api.delete(path("ciliumnodes", "node1"))
    configure()
    stack.up()
    assert (cilium_options(api)["tunnel-port"], cilium_options(api)["cluster-pool-ipv4-cidr"]) == ("8472", FIRST)


def test_a_finished_change_is_the_new_past(api, stack, configure):
    uid = api.get(AGENTS)["metadata"]["uid"]
    changed = {"podCidr": [FIRST, SECOND], "clusterName": "prod", "allowChanges": ["clusterName"], "protect": "all"}
    configure(**changed)
    output = stack.up().output
    assert "is not needed" not in output
    assert f"podCidr: changes from {FIRST} to {FIRST},{SECOND}. It restarts Cilium's operator" in output
    assert "protect: changes from none to all. It restarts nothing" in output
    assert (cilium_options(api)["cluster-name"], api.get(AGENTS)["metadata"]["uid"]) == ("prod", uid)

    again = stack.up("--expect-no-changes")
    assert '"clusterName" is not needed for this update' in again.output

    configure(coredns={"enable": False})
    output = refusal(api, stack.up)
    assert "`clusterName=default`" in output and f"`podCidr={FIRST}`" in output
    assert "`protect: all` keeps Pulumi from deleting" in output


def test_protect_all_covers_the_network_and_its_provider(stack):
    resources = [each for each in stack.state()["resources"] if each.get("custom") and "kubernetes" in each["type"]]
    assert [each["id"] for each in resources if not each.get("protect")] == ["kube-system/eyewall-rollout"]


def test_state_from_another_python_and_an_older_release_previews_and_destroys(api, stack, configure):
    configure(podCidr=[FIRST, SECOND], clusterName="prod")
    state = json.loads(stack.pulumi("stack", "export"))
    for resource in state["deployment"]["resources"]:
        resource.pop("protect", None)
        for side in ("inputs", "outputs") if resource["type"].endswith(":Guard") else ():
            # Python 3.14 pickles with protocol 5, and an older release knew fewer settings.
            resource[side]["__provider"] = base64.b64encode(pickle.dumps(GuardProvider(), protocol=5)).decode()
            resource[side]["settings"] = json.dumps({"format": 1, "values": {"podCidr": f"{FIRST},{SECOND}"}})
    stack.pulumi("stack", "import", stdin=json.dumps(state))

    previewed = stack.preview()
    assert set(previewed.changes) == {"update"}
    assert "recorded only some settings" in previewed.output
    assert "clusterName: changes" not in previewed.output
    stack.destroy()
    assert [key for key in objects(api) if key[1].startswith(("cilium", "eyewall"))] == []
