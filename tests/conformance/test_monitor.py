"""The service-map monitor, as a real pod under its own rights, against Cilium's real agent and the real kernel.

The last chosen version runs under upstream naming. Checks that need an install on two nodes share these clusters.
"""

import re
from urllib.parse import urlencode

import pytest
import yaml

from eyewall.config.names import selector_of
from sandbox.api import ApiError, KubeApi, path
from sandbox.cilium.kernel_maps import BACKENDS, SERVICES, KernelMap, backend_id, pointing_to, slot_key
from sandbox.nodes.node import POD_RANGE
from sandbox.waiting import wait_for
from tests.conformance import chart_features
from tests.conformance.healthy_install import HealthyInstall
from tests.conformance.installation import VERSIONS, container_statuses, option_of
from tests.conformance.monitor_watch import NAME, Watch, agent_cut_off, agent_frozen
from tests.conformance.service_changes import ZONES, Changes, awkward_cases, endpoint_slice, service
from tests.rollouts import restart_container
from tests.support import is_ready

MONITOR = {"services": "all", "intervalSeconds": 2, "confirmSeconds": 3, "timeoutSeconds": 10}
# What does not depend on Cilium's version runs on one.
on_one_version = pytest.mark.parametrize("version", VERSIONS[:1], indirect=True, scope="session")
under_upstream_naming = pytest.mark.parametrize("version", VERSIONS[-1:], indirect=True, scope="session")
under_typhoon_naming = pytest.mark.parametrize("version", VERSIONS[:-1], indirect=True, scope="session")


@pytest.fixture(scope="module")
def installed_settings(version):
    return {
        "naming": "upstream" if version == VERSIONS[-1] else "typhoon",
        "podCidr": [POD_RANGE, "fd00:20::/104"],
        "serviceCidr": ["10.3.0.0/16", "fd00:3::/112"],
        "cilium": {"extraConfig": {"enable-service-topology": True}},
        "monitors": {"serviceMap": MONITOR},
    }


@pytest.fixture
def watch(installed):
    Watch(installed).await_healthy()
    return Watch(installed)


def serve(installed, watch, name, *backends):
    """Makes a Service that both agents have caught up with, and returns its address."""
    made = installed.api.apply(service(name))
    installed.api.apply(endpoint_slice(f"{name}-1", *backends))
    watch.await_whole_sweep()
    return made["spec"]["clusterIP"]


class TestInstall(HealthyInstall):
    pass


@under_upstream_naming
def test_a_secret_that_a_policy_names_is_copied_for_the_agents(installed):
    chart_features.check_that_a_policys_secret_is_copied(installed)


def test_no_false_alarm_over_240_seeded_changes(installed, watch):
    api = installed.api
    for node, zone in ZONES.items():
        api.patch(path("nodes", node), {"metadata": {"labels": {"topology.kubernetes.io/zone": zone}}})
    for manifest in awkward_cases():
        api.apply(manifest)
    # Cilium 1.17 ignores what happens to a Service that has lost its last slice. That drift is real, and is reported.
    changes = Changes(api, seed=1, keeps_a_slice=installed.version.startswith("1.17."))
    for _ in range(8):
        for _ in range(30):
            changes.make_one()
        watch.await_whole_sweep()
        assert watch.states() == {"node1": "ok", "node2": "ok"}, watch.logged()

    assert [line for line in watch.logged() if line["marker"] != "UNUSED_BACKEND"] == []
    unused = [(line["service"].removeprefix("default/"), line["cause"]) for line in watch.logged()]
    causes = dict(unused)
    assert len(causes) == len(unused), "each is reported once"
    assert "no port of slice misnamed-1" in causes.pop("misnamed")
    if installed.version.startswith("1.17."):
        assert sorted(causes) == ["unnamed-in-service", "unnamed-in-slice"]
    else:
        assert "both ready and not" in causes.pop("listed-twice")
        assert causes == {}
    watch.await_event("ServiceMapUnusedBackend", NAME, "10.22.0.27")


def test_an_agent_that_is_cut_off_has_a_stale_and_a_missing_backend(installed, watch):
    api, node = installed.api, installed.cluster.nodes[1]
    shrinking = serve(installed, watch, "shrinking", "10.22.2.1", "10.22.2.2")
    growing = serve(installed, watch, "growing", "10.22.2.3")
    with agent_cut_off(node, installed.cluster.plane.port):
        api.apply(endpoint_slice("shrinking-1", "10.22.2.1"))
        api.apply(endpoint_slice("growing-1", "10.22.2.3", "10.22.2.4"))
        stale = watch.await_line("DRIFT", frontend=f"{shrinking}:80/TCP")
        missing = watch.await_line("DRIFT", frontend=f"{growing}:80/TCP")
        assert (stale["unexpected_backends"], stale["missing_backends"]) == ("10.22.2.2:8080/TCP", "")
        assert (missing["unexpected_backends"], missing["missing_backends"]) == ("", "10.22.2.4:8080/TCP")
        watch.await_event("ServiceMapDrift", "node2", "api-to-agent")
        assert watch.metric("drift", node="node2", step="api-to-agent") == 2
        assert watch.metric("drift", node="node2", step="agent-to-kernel") == 0
        failed, output = watch.status()
        assert failed and re.search(r"^node2 .*api-to-agent", output, re.MULTILINE), output
    watch.await_healthy()
    told = [(line["marker"], line["node"], line["step"]) for line in watch.logged()]
    assert told == [("DRIFT", "node2", "api-to-agent")] * 2 + [("RECOVERED", "node2", "api-to-agent")] * 2
    watch.await_event("ServiceMapRecovered", "node2", "default/")


def test_wrong_kernel_maps_are_found_though_the_agent_is_right(installed, watch):
    node = installed.cluster.nodes[0]
    installed.api.apply(endpoint_slice("lost-1", "10.22.3.1"))
    installed.api.apply(endpoint_slice("hollow-1", "10.22.3.2", "10.22.3.3"))
    lost, hollow = (installed.api.apply(service(name))["spec"]["clusterIP"] for name in ("lost", "hollow"))
    misled = serve(installed, watch, "misled", "10.22.3.4")
    services, backends = KernelMap(node, SERVICES), KernelMap(node, BACKENDS)

    def slot(ip, number):
        return services.get(slot_key(ip, 80, number))

    misleading = pointing_to(backend_id(slot(lost, 1)), slot(misled, 1))
    with (
        services.changed(slot_key(lost, 80, 0), None),
        backends.changed(backend_id(slot(hollow, 2)), None),
        services.changed(slot_key(misled, 80, 1), misleading),
    ):
        found = {name: watch.await_line("DRIFT", service=f"default/{name}") for name in ("lost", "hollow", "misled")}
        assert "service map has no entry" in found["lost"]["cause"]
        assert "backend map lacks" in found["hollow"]["cause"]
        assert found["hollow"]["missing_backends"] in ("10.22.3.2:8080/TCP", "10.22.3.3:8080/TCP")
        assert found["misled"]["cause"] == "unexpected 10.22.3.1:8080/TCP; missing 10.22.3.4:8080/TCP"
        watch.await_event("ServiceMapDrift", "node1", "agent-to-kernel")
        assert watch.metric("drift", node="node1", step="agent-to-kernel") == 3
        assert watch.metric("drift", node="node1", step="api-to-agent") == 0
        failed, output = watch.status()
        assert failed and re.search(r"^node1 .*agent-to-kernel", output, re.MULTILINE), output
    watch.await_healthy()
    told = [(line["marker"], line["node"], line["step"]) for line in watch.logged()]
    assert told == [("DRIFT", "node1", "agent-to-kernel")] * 3 + [("RECOVERED", "node1", "agent-to-kernel")] * 3


def test_its_account_can_run_the_listings_and_nothing_else(installed, watch, tmp_path):
    api, plane = installed.api, installed.cluster.plane
    account = KubeApi(plane.token_kubeconfig(tmp_path / "kubeconfig", "kube-system", NAME), installed.cluster.hub)
    agent, operator = (pods[0]["metadata"]["name"] for pods in (installed.agents(), installed.operators()))
    listing = "command=cilium-dbg&command=service&command=list&command=-o&command=json"

    def refusal(pod, query, method="GET"):
        with pytest.raises(ApiError) as caught:
            account.request(method, path("pods", f"{pod}/exec?stdout=true&{query}"))
        return caught.value.message

    # Past admission, a request that is no WebSocket gets this far.
    assert "Upgrade request required" in refusal(agent, f"container=cilium-agent&{listing}")
    for method in ("GET", "POST"):
        assert "only its listing commands" in refusal(agent, "container=cilium-agent&command=true", method)
    assert "only its listing commands" in refusal(agent, f"container=cilium-agent&{listing}&command=--help")
    assert "only its listing commands" in refusal(agent, "container=cilium-agent")
    for script in ("true", "cilium-dbg service list -o json && cilium-dbg bpf lb list -o json; true"):
        through_a_shell = urlencode({"container": "cilium-agent", "command": ["sh", "-c", script]}, doseq=True)
        assert "only its listing commands" in refusal(agent, through_a_shell)
    assert "standard input" in refusal(agent, f"container=cilium-agent&{listing}&stdin=true")
    assert "only the Cilium agents" in refusal(agent, listing)
    assert "only the Cilium agents" in refusal(operator, f"container=cilium-agent&{listing}")
    for envoy in api.items(path("pods"), selector_of(installed.config.names.envoy.selector)):
        assert "only the Cilium agents" in refusal(envoy["metadata"]["name"], f"container=cilium-envoy&{listing}")
    assert api.kubectl("exec", "--namespace=kube-system", agent, "--", "echo", "free").strip() == "free"

    (monitor,) = (pod["metadata"]["name"] for pod in watch.pods())
    for name in ("cilium-operator-resource-lock", monitor):
        # This token belongs to no pod, so even the monitor's Lease is not its own.
        with pytest.raises(ApiError, match="only the Lease of its own pod"):
            account.patch(path("leases", name) + "?dryRun=All", {"spec": {"holderIdentity": "other"}})
    bound = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": monitor}}}
    token = api.create(path("serviceaccounts", f"{NAME}/token"), bound)["status"]["token"]
    kubeconfig = yaml.safe_load(account.kubeconfig.read_text())
    kubeconfig["users"][0]["user"] = {"token": token}
    account.kubeconfig.write_text(yaml.safe_dump(kubeconfig))
    pod = KubeApi(account.kubeconfig, installed.cluster.hub)
    pod.patch(path("leases", monitor) + "?dryRun=All", {"spec": {"holderIdentity": "itself"}})
    with pytest.raises(ApiError, match="only the Lease of its own pod"):
        pod.create(path("leases"), {"metadata": {"name": "other"}})


@on_one_version
def test_a_coredns_rollout_raises_nothing(installed, watch):
    api, coredns = installed.api, selector_of(installed.config.names.coredns.selector)
    before = {pod["metadata"]["name"] for pod in api.items(path("pods"), coredns)}
    api.kubectl("--namespace=kube-system", "rollout", "restart", "deployment/coredns")

    def replaced():
        pods = api.items(path("pods"), coredns)
        return len(pods) == len(before) and all(is_ready(pod) and pod["metadata"]["name"] not in before for pod in pods)

    wait_for("CoreDNS to roll", replaced, timeout=300)
    watch.await_whole_sweep()
    assert watch.logged() == []


@on_one_version
def test_a_hung_agent_is_reported_and_the_other_still_checked(installed, watch):
    with agent_frozen(installed.cluster.nodes[1], installed.cluster.plane.port):
        assert "no answer within 10 s" in watch.await_line("CHECK_FAILED", node="node2")["error"]
        wait_for("the report", lambda: watch.states() == {"node1": "ok", "node2": "unknown"})
        assert watch.metric("check_failed", node="node2") == 1
        watch.await_event("ServiceMapCheckFailed", "node2", "no answer")
    watch.await_healthy()
    assert [(line["marker"], line["node"]) for line in watch.logged()] == [
        ("CHECK_FAILED", "node2"),
        ("RECOVERED", "node2"),
    ]


@on_one_version
def test_it_reports_and_outlives_an_api_server_outage(installed, watch):
    cluster = installed.cluster
    (pod,) = watch.pods()
    node = next(node for node in cluster.nodes if node.name == pod["spec"]["nodeName"])
    read_log = f"cat /var/log/pods/kube-system_{pod['metadata']['name']}_*/monitor/*.log"
    cluster.plane.stop_apiserver()
    try:
        wait_for("the alarm", lambda: "CHECK_FAILED reason=api-server" in node.run("sh", "-c", read_log))
    finally:
        cluster.plane.start_apiserver()
    watch.await_line("RECOVERED", reason="api-server")
    watch.await_healthy()
    watch.await_event("ServiceMapCheckFailed", NAME, "API server")
    assert watch.logged("DRIFT") == []
    (same,) = watch.pods()
    assert same["metadata"]["uid"] == pod["metadata"]["uid"]
    assert [status["restartCount"] for status in container_statuses(same)] == [0]


@under_upstream_naming
def test_the_socket_source_finds_drift_without_exec(installed, watch, tmp_path):
    api, cluster = installed.api, installed.cluster
    installed.stack.configure(installed.settings | {"monitors": {"serviceMap": MONITOR | {"source": "socket"}}})
    installed.stack.up()
    wait_for("a report from each node", lambda: [each["source"] for each in watch.reports()] == ["socket"] * 2)
    watch.await_healthy()
    assert [(len(each["nodes"]), each["kernelChecked"]) for each in watch.reports()] == [(1, False)] * 2
    assert re.search("kernel.*not checked", watch.status()[1])
    account = KubeApi(cluster.plane.token_kubeconfig(tmp_path / "kubeconfig", "kube-system", NAME), cluster.hub)
    with pytest.raises(ApiError, match='cannot get resource "pods/exec"'):
        account.get(path("pods", f"{installed.agents()[0]['metadata']['name']}/exec"))

    with agent_cut_off(cluster.nodes[0], cluster.plane.port):
        api.apply(service("unheard"))
        api.apply(endpoint_slice("unheard-1", "10.22.4.1"))
        assert watch.await_line("DRIFT", missing_backends="10.22.4.1:8080/TCP")["node"] == "node1"
    watch.await_line("RECOVERED", service="default/unheard")
    wait_for(
        "the old pod's report to go with it",
        lambda: len(api.items(path("leases"), f"app.kubernetes.io/name={NAME}")) == 2,
    )


@under_typhoon_naming
def test_an_agent_that_restarts_keeps_the_settings_that_its_pod_began_with(installed):
    """It comes after the monitor's tests, since it restarts an agent."""
    api = installed.api
    api.patch(path("configmaps", installed.config.names.cilium.config_map), {"data": {"mtu": "1400"}})
    restart_container(api, "cilium-agent", "node2", "/tmp/cilium/config-map/mtu", "1400")
    assert [option_of(api, pod, "mtu") for pod in installed.agents()] == ["0", "0"]


@under_upstream_naming
def test_an_override_reaches_the_node_that_it_selects_and_outlasts_a_reboot(installed):
    """It comes last, since it restarts the agents."""
    chart_features.check_that_an_override_reaches_one_node_and_stays(installed)
