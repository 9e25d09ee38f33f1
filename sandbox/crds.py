"""Minimal CRDs, for clusters where the operator that owns the real ones does not run."""

from sandbox.api import Json, KubeApi, path
from sandbox.waiting import wait_for


def register_crd(
    api: KubeApi, api_version: str, kind: str, plural: str, *, namespaced: bool = True, annotations: Json | None = None
) -> None:
    """Make the server store this kind, with any content."""
    group, version = api_version.split("/")
    served = {
        "name": version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        "subresources": {"status": {}},
    }
    definition: Json = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": annotations or {}},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural},
            "scope": "Namespaced" if namespaced else "Cluster",
            "versions": [served],
        },
    }
    if not api.find(path("customresourcedefinitions", f"{plural}.{group}")):
        api.apply(definition)

    def discoverable() -> bool:
        resources = (api.find(f"/apis/{api_version}") or {}).get("resources", [])
        return any(resource["name"] == plural for resource in resources)

    wait_for(f"the server to serve {plural}", discoverable, interval=0.1)


def register_cilium_crds(api: KubeApi) -> None:
    register_crd(api, "cilium.io/v2", "CiliumNetworkPolicy", "ciliumnetworkpolicies")
    register_crd(api, "cilium.io/v2", "CiliumNode", "ciliumnodes", namespaced=False)


def register_prometheus_crds(api: KubeApi) -> None:
    register_crd(api, "monitoring.coreos.com/v1", "PodMonitor", "podmonitors")
    register_crd(api, "monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors")
    register_crd(api, "monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules")
