"""What the real programs serve, against the list that the alerts' and the dashboard's queries are held to."""

from prometheus_client.parser import text_string_to_metric_families

from eyewall.config import addresses, proxy_options
from eyewall.config.names import selector_of
from sandbox.api import path
from sandbox.waiting import wait_for
from tests import exported_metrics

# How the metrics behind each ServiceMonitor start. Envoy cannot run here.
_PREFIXES = {
    "cilium-agent": "cilium_ipam_",
    "cilium-operator": "cilium_operator_",
    "hubble": "hubble_",
    "hubble-relay": "grpc_server_",
}
MONITORS = {"prometheus": {target: {"enable": True} for target in ("agent", "operator", "hubble", "relay")}}


def check_the_service_monitors(api):
    """The API server's proxy finds a pod through the Service's endpoints, as Prometheus does."""
    for name, prefix in _PREFIXES.items():
        spec = api.get(f"/apis/monitoring.coreos.com/v1/namespaces/kube-system/servicemonitors/{name}")["spec"]
        (endpoint,), selected = (
            spec["endpoints"],
            api.items(path("services"), selector_of(spec["selector"]["matchLabels"])),
        )
        (service,) = (
            each for each in selected if endpoint["port"] in [port.get("name") for port in each["spec"]["ports"]]
        )
        text = api.get(path("services", f"{service['metadata']['name']}:{endpoint['port']}/proxy{endpoint['path']}"))
        assert f"\n{prefix}" in text, name


def _served(api, selector, port):
    """Each metric of any of the pods, with its labels."""
    found = {}
    for pod in api.items(path("pods"), selector_of(selector)):
        text = api.get(path("pods", f"{pod['metadata']['name']}:{port}/proxy/metrics"))
        found |= exported_metrics.labels_by_metric(text_string_to_metric_families(text))
    return found


class ServedMetrics:
    def test_the_agent_serves_the_metrics_that_are_queried(self, installed):
        names, listed = installed.config.names.cilium, exported_metrics.of_the_agent(installed.config.cilium.version)
        served = _served(installed.api, names.agent_selector, names.agent_metrics_port)
        expected = {name: labels for name, labels in listed.items() if name not in exported_metrics.NEED_A_DATAPATH}
        # A further label would keep two metrics from matching in a query.
        wrong = {name: served.get(name) for name, labels in expected.items() if served.get(name) != labels}
        assert not wrong, wrong
        # Otherwise a query without a job would count the operator as an agent.
        of_the_operator = _served(installed.api, names.operator_selector, names.operator_metrics_port)
        assert of_the_operator
        assert of_the_operator.keys().isdisjoint(listed), of_the_operator.keys() & listed.keys()

    def test_coredns_and_kube_proxy_serve_theirs(self, installed):
        names, (host, port) = installed.config.names, proxy_options.metrics_listener(installed.config)

        def once_it_has_answered():
            found = _served(installed.api, names.coredns.selector, names.coredns.metrics_port)
            return found if "coredns_dns_requests_total" in found else None

        served = wait_for("CoreDNS to count a query", once_it_has_answered)
        listed = exported_metrics.OF_COREDNS
        if installed.config.kube_proxy.declared and not addresses.is_loopback(host):
            served |= _served(installed.api, names.kube_proxy.selector, port)
            listed = listed | exported_metrics.OF_KUBE_PROXY
        wrong = {name: served.get(name) for name in listed if name not in served or listed[name] - served[name]}
        assert not wrong, wrong
