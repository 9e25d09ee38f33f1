"""A cluster that is a list of objects, behind the real client. The engine tests use a real API server."""

import base64
import gzip
import json
import re
import urllib.parse
from types import SimpleNamespace

import yaml

from eyewall.cluster.client import Client, path_of
from eyewall.cluster.session import Answer

SERVICE_CIDR = "10.3.0.0/16"


class StoredCluster(Client):
    def __init__(self, objects, *, version="v1.34.3", forbidden=(), service_cidr=SERVICE_CIDR):
        """`forbidden` holds plurals. `service_cidr` is named only when a dry run is refused."""
        access = SimpleNamespace(context="prod", server="https://outside.example.com:6443", unsupported_login=None)
        super().__init__(SimpleNamespace(access=access, close=lambda: None), None, timeout=1)
        self.objects, self.version, self.forbidden, self.service_cidr = objects, version, forbidden, service_cidr
        self.other_than_reads = []
        for spec in (each["spec"] for each in objects if each["kind"] == "Service" and "clusterIP" in each["spec"]):
            spec.setdefault("clusterIPs", [spec["clusterIP"]])

    def _send(self, method, url, headers, body, *, stream):
        parts = urllib.parse.urlsplit(url)
        status, answer = self._answer(method, parts.path, dict(urllib.parse.parse_qsl(parts.query)), body)
        return Answer(status, json.dumps(answer), 0)

    def _answer(self, method, path, query, body):
        if method != "GET":
            self.other_than_reads.append((method, query))
            is_served = body["spec"]["ipFamilies"] == ["IPv4"] and self.service_cidr
            return 422, {"message": f"The range of valid IPs is {self.service_cidr}" if is_served else "no such family"}
        if path == "/version":
            return 200, {"gitVersion": self.version}
        _, plural, name = re.fullmatch(r"/(?:api|apis/[^/]+)/[^/]+(/namespaces/[^/]+)?/([^/]+)(/.+)?", path).groups()
        if plural in self.forbidden:
            return 403, {"message": f"{plural} is forbidden"}
        found = [each for each in self.objects if path in _paths(each) and _is_selected(each, query)]
        if name:
            return (200, found[0]) if found else (404, {})
        return 200, {"items": found}


def _paths(live):
    kind, namespace = (live["apiVersion"], live["kind"]), live["metadata"].get("namespace")
    return path_of(*kind), path_of(*kind, namespace), path_of(*kind, namespace, live["metadata"]["name"])


def _is_selected(live, query):
    labels, name = live["metadata"].get("labels") or {}, live["metadata"]["name"]
    terms = re.findall(r"([-\w./]+)(?:=([-\w.]+)| in \(([^)]*)\))?", query.get("labelSelector", ""))
    is_named = query.get("fieldSelector") in (None, f"metadata.name={name}")
    wanted = {key: (one or several or labels.get(key, "")).split(",") for key, one, several in terms}
    return is_named and all(labels.get(key) in values for key, values in wanted.items())


def cluster_wide(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def service_range(*cidrs):
    return cluster_wide("networking.k8s.io/v1", "ServiceCIDR", "kubernetes", spec={"cidrs": list(cidrs)})


def node(name, address, *blocks, system="Debian", annotations=None):
    status = {"addresses": [{"type": "InternalIP", "address": address}], "nodeInfo": {"osImage": system}}
    live = cluster_wide("v1", "Node", name, spec={"podCIDRs": list(blocks)}, status=status)
    live["metadata"] |= {"labels": {"kubernetes.io/os": "linux"}, "annotations": annotations or {}}
    return live


def cilium_node(name, *blocks):
    return cluster_wide("cilium.io/v2", "CiliumNode", name, spec={"ipam": {"podCIDRs": list(blocks)}})


def released(objects, values, version):
    """The objects with Helm's marks, and its record of them as they are now."""
    stored = {
        "name": "cilium",
        "namespace": "kube-system",
        "version": 1,
        "info": {"status": "deployed"},
        "chart": {"metadata": {"name": "cilium", "version": version}},
        "config": values,
        "manifest": yaml.safe_dump_all(objects),
    }
    for each in objects:
        marks = {"meta.helm.sh/release-name": "cilium", "meta.helm.sh/release-namespace": "kube-system"}
        each["metadata"]["annotations"] = (each["metadata"].get("annotations") or {}) | marks
    text = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(stored).encode()))).decode()
    labels = {"owner": "helm", "name": "cilium", "version": "1", "status": "deployed"}
    metadata = {
        "name": "sh.helm.release.v1.cilium.v1",
        "namespace": "kube-system",
        "labels": labels,
        "resourceVersion": "1",
    }
    return [*objects, {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"release": text}}]
