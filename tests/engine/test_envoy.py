"""Staged rollouts under upstream naming. Envoy's DaemonSet comes, changes and goes node by node, with the agents.

The tests run in order.
"""

import pytest

from eyewall.changes.facts import ObjectRef
from eyewall.cluster.client import connect
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout import workloads
from eyewall.config import constants
from sandbox.api import path
from sandbox.simulated_nodes import workload_of
from tests.rollouts import UNFINISHED, History, command, failure_of, held, is_serving
from tests.support import NO_MONITORS

AGENTS, ENVOY = "cilium", "cilium-envoy"
BROKEN = "example.com/cilium-envoy:broken"


@pytest.fixture(scope="module")
def configure(stack, base_settings):
    fixed = base_settings | NO_MONITORS | {"naming": "upstream", "kubeProxy": {"enable": False}}

    def configure(*, daemon_set, mtu=1500, **settings):
        stack.configure(fixed | settings | {"cilium": {"mtu": mtu, "envoy": {"daemonSet": daemon_set}}})

    return configure


@pytest.fixture(scope="module", autouse=True)
def installed(stack, configure):
    configure(daemon_set=False, coredns={"upstreams": ["192.0.2.1"]})
    stack.up()


def is_whole(node, pods):
    """Whether the node has a ready agent, and the Envoy that this agent counts on."""
    ready = {workload_of(pod): pod for pod in pods if pod["spec"].get("nodeName") == node and is_serving(pod)}
    if AGENTS not in ready:
        return False
    has_its_own = any(port["name"] == "envoy-metrics" for port in ready[AGENTS]["spec"]["containers"][0]["ports"])
    return has_its_own != (ENVOY in ready)


def outages(history):
    """The nodes in the order in which they stopped being whole. No two may overlap, and all must be whole at last."""
    order, before = [], []
    for pods in history:
        down = [node for node in ("node1", "node2") if not is_whole(node, pods)]
        assert len(down) <= 1
        order += [node for node in down if node not in before]
        before = down
    assert before == []
    return order


def templates(api):
    return {name: api.get(path("daemonsets", name))["spec"]["template"] for name in (AGENTS, ENVOY)}


def test_it_takes_each_nodes_port_as_the_agent_lets_go(api, stack, configure):
    history = History(api)
    configure(daemon_set=True)
    output = stack.up().output

    assert outages(history) == ["node1", "node2"]
    assert "cilium and cilium-envoy: wave 2 of 2 (node2) passed" in output
    assert "coredns: a pod on trial passed." in output and "coredns: the new pods passed." in output
    assert history.fewest_ready("kube-dns") >= 2
    assert held(api) == []


def test_check_takes_its_steps_from_the_record(capsys, plane, nodes):
    nodes.fail_step("cluster-dns", lambda node, _: node == "node2")
    status, report = command(capsys, plane, "check")
    nodes.release()

    failed = [
        (node["name"], step) for node in report["nodes"] for step, its in node["steps"].items() if its["state"] != "ok"
    ]
    assert (status, failed) == (1, [("node2", "cluster-dns")])


def test_both_restart_in_one_wave_and_a_failure_in_envoy_takes_both_back(api, nodes, stack, configure):
    before, history = templates(api), History(api)
    nodes.crash_image(BROKEN, "node2")
    configure(daemon_set=True, mtu=1400, images={"ciliumEnvoy": BROKEN})
    output = failure_of(stack)

    assert "The update of DaemonSet kube-system/cilium-envoy failed at the step pod-ready on node2" in output
    assert "It was undone on node2, node1, and traffic is back" in output
    assert outages(history) == ["node1", "node2", "node1"]
    stops = [stop for stop in history.stops() if stop[0] in (AGENTS, ENVOY)]
    pairs = [sorted(stops[start : start + 2]) for start in range(0, len(stops), 2)]
    assert pairs == [[(AGENTS, node), (ENVOY, node)] for node in ("node1", "node2", "node2", "node1")]
    # On each node, a pod that only pulls the image comes before the one that runs it.
    users = [workload_of(pod) == ENVOY for pod in history.created() if pod["spec"]["containers"][0]["image"] == BROKEN]
    assert users in ([False, True, False, True], [False, False, True, True])
    assert templates(api) == before
    assert held(api) == []


def test_it_gives_each_nodes_port_back_and_is_deleted(api, stack, configure):
    history = History(api)
    configure(daemon_set=False)
    stack.up()

    assert outages(history) == ["node1", "node2"]
    assert api.find(path("daemonsets", ENVOY)) is None and api.find(UNFINISHED) is None
    assert held(api) == []


def test_the_port_passes_both_ways_without_staging(api, stack, configure):
    for daemon_set in (True, False):
        history = History(api)
        configure(daemon_set=daemon_set, rollout={"verify": "off", "timeoutSeconds": 120})
        output = stack.up().output

        assert history.fewest_ready(AGENTS) == 1
        assert all(is_whole(node, api.items(path("pods"))) for node in ("node1", "node2"))
    assert api.find(path("daemonsets", ENVOY)) is None and "The next `pulumi up` removes an annotation" in output


@pytest.mark.parametrize(("plural", "name"), [("daemonsets", AGENTS), ("deployments", "coredns")])
def test_a_hold_that_a_second_run_takes_over_outlasts_pulumis_write(api, plane, plural, name):
    """Pulumi owns what the first run left, and its write to an adopted workload omits the hold."""
    client = PatientClient(connect(plane.kubeconfig.read_text(), None), 10)
    live = api.get(path(plural, name))
    ref = ObjectRef.of(live)
    workloads.hold(client, ref)
    workloads.pass_to_pulumi(client, ref)
    workloads.hold(client, ref)

    spec = {key: live["spec"][key] for key in ("selector", "template")}
    body = {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": {"name": name}, "spec": spec}
    client.call(lambda c: c.patch(path(plural, name), body, "apply", fieldManager=constants.FIELD_MANAGER))
    assert held(api) == [name]

    workloads.release(client, ref)
    managers = {entry["manager"] for entry in api.get(path(plural, name))["metadata"]["managedFields"]}
    assert held(api) == [] and "eyewall-rollout" not in managers
