"""What the Prometheus operator makes of rendered monitors: the ports that they reach, and each target's labels."""

import re
from typing import NamedTuple

NODE = "node1"


class Target(NamedTuple):
    workload: str
    port: int
    labels: dict


def targets(manifests):
    """By the monitor's name."""
    monitors = [each for each in manifests if each["kind"] in ("ServiceMonitor", "PodMonitor")]
    return {each["metadata"]["name"]: list(_targets(each, manifests)) for each in monitors}


def _targets(monitor, manifests):
    spec = monitor["spec"]
    (endpoint,) = spec.get("endpoints") or spec["podMetricsEndpoints"]
    (namespace,) = spec.get("namespaceSelector", {}).get("matchNames", [monitor["metadata"]["namespace"]])
    there = [each for each in manifests if each["metadata"].get("namespace") == namespace]
    find = _through_services if monitor["kind"] == "ServiceMonitor" else _through_pods
    for workload, port, labels in find(monitor, endpoint["port"], there):
        labels |= {"namespace": namespace, "endpoint": endpoint["port"], "pod": "p", "container": "c", "instance": "i"}
        for rule in endpoint.get("relabelings", ()):
            is_of_the_node = rule.get("sourceLabels") == ["__meta_kubernetes_pod_node_name"]
            labels[rule["targetLabel"]] = NODE if is_of_the_node else rule["replacement"]
        yield Target(workload, port, labels)


def _through_pods(monitor, port_name, manifests):
    job = f"{monitor['metadata']['namespace']}/{monitor['metadata']['name']}"
    for workload, port in _ports(monitor["spec"]["selector"]["matchLabels"], port_name, manifests):
        yield workload, port, {"job": job}


def _through_services(monitor, port_name, manifests):
    for service in (each for each in manifests if each["kind"] == "Service"):
        name, labels = service["metadata"]["name"], service["metadata"].get("labels", {})
        ports = (port for port in service["spec"]["ports"] if port.get("name") == port_name)
        wanted = [port.get("targetPort", port["port"]) for port in ports]
        if wanted and monitor["spec"]["selector"]["matchLabels"].items() <= labels.items():
            copied = {re.sub(r"\W", "_", key): labels[key] for key in monitor["spec"].get("targetLabels", ())}
            for workload, port in _ports(service["spec"]["selector"], wanted[0], manifests):
                yield workload, port, {"job": name, "service": name, **copied}


def _ports(selector, wanted, manifests):
    for workload in (each for each in manifests if each["kind"] in ("DaemonSet", "Deployment")):
        template = workload["spec"]["template"]
        if selector.items() <= template["metadata"]["labels"].items():
            for port in template["spec"]["containers"][0].get("ports", ()):
                if wanted in (port["name"], port["containerPort"]):
                    yield workload["metadata"]["name"], port["containerPort"]
