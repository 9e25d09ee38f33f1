"""A cluster on which `pulumi up` has installed Cilium, and what to ask of it."""

import contextlib
import dataclasses
import os
import re

from eyewall.config import ClusterConfig, scraping
from eyewall.config.names import NAMINGS, selector_of
from sandbox import provider
from sandbox.api import KubeApi, path
from sandbox.cilium import images, programs
from sandbox.crds import register_prometheus_crds
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.images import standard
from sandbox.stack import Stack
from tests.conformance import routes

VERSIONS = programs.chosen(os.environ.get("EYEWALL_CILIUM", "").split())
# `make conformance` sets the variable, even where it names no minor.
TRIES_EVERYTHING = "EYEWALL_CILIUM" in os.environ
# The API server's warning when Cilium uses an old kind: one of its own, or a Gateway's Endpoints. No key avoids it.
_OLD_KIND = re.compile(r"Warning: (cilium\.io/)?v\w+ \w+ is deprecated|v1 Endpoints is deprecated")
# No pod here is Cilium's, and the operator deletes those with kubeadm's DNS label until they are.
_LEAVE_COREDNS_ALONE = {"pod-restart-selector": "k8s-app=none"}
# With L2 announcements off, an agent looks once for leases left from earlier, and takes a refusal to mean none.
_LEASE_PROBES = [
    (names.cilium.agent_account, "list", "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases")
    for names in NAMINGS.values()
]


@dataclasses.dataclass
class Installation:
    cluster: RealCluster
    api: KubeApi
    stack: Stack
    settings: dict
    version: str

    @property
    def config(self):
        return ClusterConfig(**self.settings)

    def agents(self):
        return self.api.items(path("pods"), selector_of(self.config.names.cilium.agent_selector))

    def operators(self):
        return self.api.items(path("pods"), selector_of(self.config.names.cilium.operator_selector))

    def load_images(self):
        images.load(self.cluster, self.version)
        if self.config.cilium.hubble.relay.enable:
            self.cluster.load(images.hubble_relay(self.version), self.config.image("hubble_relay"))

    def add_node(self):
        """Its kubelet starts last, since a pod that has missed its image waits before it looks again."""
        node = self.cluster.hub.add_node()
        for image in standard().values():
            node.load(image)
        self.load_images()
        self.cluster.start_kubelet(node)


@contextlib.contextmanager
def installation(directory, version, *, nodes=2, taint=None, cilium=None, **overrides):
    programs.build(version)  # before anything runs, since a build takes minutes
    provider.built()
    options = {"kubelet_flags": [f"--register-with-taints={taint}"]} if taint else {}
    if "serviceCidr" in overrides:
        options["service_cidrs"] = overrides["serviceCidr"]
    with RealCluster(directory, nodes=nodes, bridge_cni=False, audit=True, **options) as cluster:
        settings = cluster.settings(cilium={"version": version, **(cilium or {})}, **overrides)
        if ClusterConfig(**settings).coredns_naming == "upstream":
            settings["cilium"]["extraConfig"] = _LEAVE_COREDNS_ALONE | settings["cilium"].get("extraConfig", {})
        installed = Installation(cluster, cluster.api, cluster.stack(**settings), settings, version)
        installed.load_images()
        if installed.config.cilium.gateway_api.enable:
            routes.register_crds(cluster.api, installed.config.cilium.version)
        if scraping.needed_kinds(installed.config):
            register_prometheus_crds(cluster.api)
        installed.stack.up()
        yield installed


def container_statuses(pod):
    return pod["status"].get("initContainerStatuses", []) + pod["status"].get("containerStatuses", [])


def log_of(api, pod, container=None):
    return api.get(path("pods", f"{pod['metadata']['name']}/log") + (f"?container={container}" if container else ""))


def option_of(api, agent, key):
    """The agent logs every option as it understood it."""
    return re.search(rf"--{key}='(.*)'", log_of(api, agent))[1]


def complaints(log):
    """The lines about a forbidden request or a deprecated key."""
    lines = [line for line in log.splitlines() if re.search("forbidden|deprecated", line, re.IGNORECASE)]
    return [line for line in lines if not _OLD_KIND.search(line)]


def invalid_resources(api):
    """Return {name: status} for each policy or custom resource that Cilium has not accepted, or not yet."""
    policies = api.items(path("ciliumnetworkpolicies", namespace=None))
    pools, announcements = (_served(api, kind) for kind in ("loadbalancerippools", "l2announcementpolicies"))
    invalid = [
        *(found for found in policies if _conditions(found).get("Valid") != "True"),
        *(found for found in pools if _conditions(found).get("cilium.io/PoolConflict") != "False"),
        # Cilium gives an announcement policy a condition only for what is wrong with it.
        *(found for found in announcements if "True" in _conditions(found).values()),
    ]
    return {f"{found['kind']}/{found['metadata']['name']}": found.get("status", "no status") for found in invalid}


def _served(api, kind):
    return (api.find(f"/apis/cilium.io/v2alpha1/cilium{kind}") or api.get(f"/apis/cilium.io/v2/cilium{kind}"))["items"]


def _conditions(found):
    return {item["type"]: item["status"] for item in found.get("status", {}).get("conditions", [])}


def forbidden_requests(cluster):
    """Those that the API server refused, in order, whether or not their sender logged it."""
    refused = [
        (event["user"]["username"].rpartition(":")[2], event["verb"], event["requestURI"].partition("?")[0])
        for event in cluster.plane.audit_events()
        if event.get("responseStatus", {}).get("code") == 403
    ]
    return [request for request in refused if request not in _LEASE_PROBES]
