"""A cluster on which `pulumi up` has installed Cilium, and what to ask of it."""

import contextlib
import dataclasses
import os
import re

from sandbox import provider
from sandbox.api import KubeApi, path
from sandbox.cilium import images, programs
from sandbox.nodes.cluster import RealCluster
from sandbox.stack import Stack

VERSIONS = programs.chosen(os.environ.get("EYEWALL_CILIUM", "").split())
AGENT, OPERATOR = "k8s-app=cilium-agent", "name=cilium-operator"


@dataclasses.dataclass
class Installation:
    cluster: RealCluster
    api: KubeApi
    stack: Stack
    settings: dict
    version: str


@contextlib.contextmanager
def installation(directory, version, *, nodes=2, taint=None, cilium=None, **overrides):
    programs.build(version)  # before anything runs, since a build takes minutes
    provider.built()
    options = {"kubelet_flags": [f"--register-with-taints={taint}"]} if taint else {}
    if "serviceCidr" in overrides:
        options["service_cidrs"] = overrides["serviceCidr"]
    with RealCluster(directory, nodes=nodes, bridge_cni=False, audit=True, **options) as cluster:
        images.load(cluster, version)
        settings = cluster.settings(cilium={"version": version, **(cilium or {})}, **overrides)
        stack = cluster.stack(**settings)
        stack.up()
        yield Installation(cluster, cluster.api, stack, settings, version)


def is_ready(pod):
    return any(item["type"] == "Ready" and item["status"] == "True" for item in pod["status"].get("conditions", []))


def container_statuses(pod):
    return pod["status"].get("initContainerStatuses", []) + pod["status"].get("containerStatuses", [])


def log_of(api, pod, container=None):
    return api.get(path("pods", f"{pod['metadata']['name']}/log") + (f"?container={container}" if container else ""))


def complaints(log):
    """The lines about a forbidden request or a deprecated key."""
    return [line for line in log.splitlines() if re.search("forbidden|deprecated", line, re.IGNORECASE)]


def forbidden_requests(cluster):
    """Those that the API server refused, whether or not their sender logged it."""
    return {
        (event["user"]["username"], event["verb"], event["requestURI"].partition("?")[0])
        for event in cluster.plane.audit_events()
        if event.get("responseStatus", {}).get("code") == 403
    }
