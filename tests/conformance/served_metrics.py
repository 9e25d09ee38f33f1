"""What the real programs serve, against the list that the alerts' and the dashboard's queries are held to."""

from prometheus_client.parser import text_string_to_metric_families

from eyewall.config import proxy_options
from eyewall.config.names import selector_of
from sandbox.api import path
from tests import exported_metrics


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
        unseen = exported_metrics.NEED_A_DATAPATH - served.keys()
        assert {name: served.get(name) for name in listed.keys() - unseen} == {
            name: listed[name] for name in listed.keys() - unseen
        }
        # Otherwise a query without a job would count the operator as an agent.
        of_the_operator = _served(installed.api, names.operator_selector, names.operator_metrics_port)
        assert of_the_operator
        assert of_the_operator.keys() & listed.keys() == set()

    def test_coredns_and_kube_proxy_serve_theirs(self, installed):
        names, (host, port) = installed.config.names, proxy_options.metrics_listener(installed.config)
        served = _served(installed.api, names.coredns.selector, names.coredns.metrics_port)
        listed = exported_metrics.OF_COREDNS
        if host in ("0.0.0.0", "::"):
            served |= _served(installed.api, names.kube_proxy.selector, port)
            listed = listed | exported_metrics.OF_KUBE_PROXY
        assert {name: served.get(name) for name in listed} == listed
