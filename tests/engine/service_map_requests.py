"""The service-map monitor's requests and its largest reports, against the real API server."""

import dataclasses
import itertools
import ssl
import types

import pytest

from eyewall.cluster.client import connect
from eyewall.cluster.status.health import Status
from eyewall.cluster.status.service_map import ServiceMap
from eyewall.components.monitors.service_map import program
from eyewall.config import ClusterConfig
from eyewall.config.names import TYPHOON
from eyewall.monitors.runtime.kube import Address, Client
from eyewall.monitors.service_map.lists import Lists
from eyewall.monitors.service_map.publisher import publish
from eyewall.monitors.service_map.report import build_report
from eyewall.monitors.service_map.services import HEADLESS_LABEL, SERVICE_NAME_LABEL
from eyewall.monitors.service_map.settings import Settings
from sandbox.waiting import wait_for
from tests.unit.service_map.large_reports import alarms_of, long_names

POD = {"POD_NAMESPACE": "kube-system", "NODE_NAME": "node1", "POD_NAME": "monitor", "POD_UID": "uid", "PORT": "0"}
SETTINGS = Settings.from_environment(POD | program.environment(ClusterConfig()))


def read(plane, nodes):
    status = Status("", "")
    with connect(str(plane.kubeconfig), None) as client:
        reader = ServiceMap(client, types.SimpleNamespace(names=TYPHOON, hint=""), status, is_watched=True)
    return {node: reader.on(node)[0].state for node in nodes}, status.problems


class ServiceMapRequests:
    """For a test file whose cluster runs no monitor and no agent."""

    @pytest.fixture
    def monitor(self, plane, tmp_path):
        tls = ssl.create_default_context(cafile=plane.ca_file)
        tls.load_cert_chain(*plane.authority.client("admin", ["system:masters"]).write(tmp_path / "client"))
        return Client([Address(plane.host, plane.port)], tls, str)

    @pytest.mark.parametrize("pattern", [["ok"], ["ok", "drift"], ["drift"]], ids="-".join)
    def test_the_report_of_5000_nodes_is_accepted_and_read_back(self, plane, monitor, pattern):
        states = dict(zip(long_names(5000), itertools.cycle(pattern)))
        assert publish(monitor, SETTINGS, build_report(alarms_of(states, notes=1000), SETTINGS, 1)) == []
        wait_for("the cache to have it", lambda: read(plane, states)[0] == states)

    def test_a_report_that_is_refused_does_not_leave_the_healthy_one_standing(self, plane, monitor):
        report = build_report(alarms_of({"node1": "ok"}), SETTINGS, 1)
        assert publish(monitor, SETTINGS, report) == []
        wait_for("a healthy report", lambda: read(plane, ["node1"]) == ({"node1": "ok"}, []))
        (refusal,) = publish(monitor, SETTINGS, report | {"warnings": ["x" * 256 * 1024]})
        assert refusal.error.startswith("HTTP 422")
        wait_for("the notice", lambda: read(plane, ["node1"])[0] == {"node1": "unknown"})
        assert "could not write its report: HTTP 422" in read(plane, [])[1][0]

    @pytest.mark.parametrize(
        "changes", [{}, {"socket": "cilium.sock"}, {"socket": "cilium.sock", "all_services": True}]
    )
    def test_cached_and_exact_lists_agree(self, api, monitor, changes):
        api.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node1"}})
        api.apply(
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": "kube-system"}}
        )
        metadata = {"name": "cilium-a", "namespace": "kube-system", "labels": dict(TYPHOON.cilium.agent_selector)}
        spec = {"nodeName": "node1", "containers": [{"name": "cilium-agent", "image": "cilium"}]}
        api.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
        for name, more in (("web", {}), ("headless", {HEADLESS_LABEL: ""})):
            metadata = {"name": name, "labels": {SERVICE_NAME_LABEL: "kubernetes", **more}}
            kind = {"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice"}
            api.apply(kind | {"metadata": metadata, "addressType": "IPv4", "endpoints": [{"addresses": ["10.20.0.1"]}]})
        lists = Lists(monitor, dataclasses.replace(SETTINGS, services=["default/kubernetes"], **changes))

        def names(exact):
            found = itertools.chain(
                lists.agent_pods(exact), lists.nodes(exact), lists.services(exact), lists.slices(exact)
            )
            return [each["metadata"]["name"] for each in found]

        expected = {"cilium-a", "node1", "kubernetes", "web"} | (set() if "all_services" in changes else {"headless"})
        wait_for("the cache", lambda: expected <= set(names(exact=False)), 30)
        assert names(exact=True) == names(exact=False)
        assert ("headless" in names(exact=True)) == ("headless" in expected)
