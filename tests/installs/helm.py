"""Cilium as Helm installs it, from the small chart beside this file."""

import json
from pathlib import Path

from sandbox.waiting import wait_for
from tests.installs.typhoon import POD_CIDR

CHART = Path(__file__).with_name("chart")
RELEASE = "cilium"
VERSION = "1.18.12"


def values(host, port, **more):
    """Relay, Hubble's metrics, and a dashboard that Eyewall leaves over. `more` replaces whole top-level keys."""
    return {
        "k8sServiceHost": host,
        "k8sServicePort": port,
        "ipam": {"operator": {"clusterPoolIPv4PodCIDRList": [POD_CIDR]}},
        "hubble": {"relay": {"enabled": True}, "metrics": {"enabled": ["dns", "drop"]}},
        "dashboards": {"enabled": True},
    } | more


def install(helm, plane, *flags, **more):
    """`helm` is a `sandbox.helm.Helm`. With `--server-side=false` among the flags, it writes as Helm 3 does."""
    helm.install(RELEASE, CHART, values(plane.host, plane.port, **more), *flags)


def apply_template(helm, plane, **more):
    """`helm template | kubectl apply`. Returns the objects."""
    objects = helm.template(RELEASE, CHART, values(plane.host, plane.port, **more))
    plane.api.kubectl("apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    return objects


def wait_until_ready(api, namespace="kube-system"):
    def is_ready(workload):
        status = workload["status"]
        wanted = workload["spec"].get("replicas", status.get("desiredNumberScheduled"))
        counts = (
            status.get("readyReplicas", status.get("numberReady", 0)),
            status.get("updatedReplicas", status.get("updatedNumberScheduled", 0)),
            status.get("replicas", status.get("currentNumberScheduled", 0)),
        )
        return status.get("observedGeneration") == workload["metadata"]["generation"] and set(counts) == {wanted}

    urls = [f"/apis/apps/v1/namespaces/{namespace}/{plural}" for plural in ("daemonsets", "deployments")]
    wait_for("the chart's pods", lambda: all(is_ready(each) for url in urls for each in api.items(url)))
