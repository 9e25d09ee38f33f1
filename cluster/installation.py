"""Reads what a cluster's network is made of, for `eyewall convert`. Nothing here stores anything."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from eyewall.changes.adoption.install import Install
from eyewall.changes.adoption.release import Release
from eyewall.changes.facts import Json
from eyewall.cluster import errors
from eyewall.cluster.adoption.installs import read_install
from eyewall.cluster.adoption.releases import release_of
from eyewall.cluster.client import Client, path_of
from eyewall.config import cilium_keys, constants, gateway_crds
from eyewall.config.hubble_access import ROUTE_API_VERSION
from eyewall.config.names import NAMINGS, UPSTREAM

T = TypeVar("T")

_KINDS = {"DaemonSet": "apps/v1", "Deployment": "apps/v1", "ConfigMap": "v1", "Service": "v1"}
# kube-proxy is left out of the second, since every pod of its DaemonSet has that label.
_STATIC_PODS = (
    "component in (kube-apiserver,kube-controller-manager,kube-proxy)",
    "k8s-app in (kube-apiserver,kube-controller-manager)",
)
_MONITORS = [(constants.PROMETHEUS_API_VERSION, kind) for kind in ("ServiceMonitor", "PodMonitor")]
# Addresses for documentation, which no cluster's Service range holds.
_OUTSIDE_EVERY_RANGE = {"IPv4": "192.0.2.1", "IPv6": "2001:db8::1"}


@dataclasses.dataclass
class Installation:
    """A list is empty where the cluster has none, or may not be asked. `unread` names the latter."""

    context: str = ""
    server: str = ""
    version: str = ""
    objects: Sequence[Json] = ()
    """The workloads, ConfigMaps, Services and autoscalers of kube-system, and of Cilium's namespace."""
    other_daemon_sets: Sequence[Json] = ()
    cilium_namespace: str = constants.NAMESPACE
    release: Release | None = None
    install: Install | None = None
    """Cilium's objects as `eyewall adopt` reads them, with the metadata of its Secrets."""
    nodes: Sequence[Json] = ()
    static_pods: Sequence[Json] = ()
    cluster_info: Json | None = None
    apiserver_slices: Sequence[Json] = ()
    service_cidrs: Sequence[str] = ()
    """From ServiceCIDR objects."""
    refused_service_cidrs: Callable[[], Sequence[str]] = tuple
    """From a dry run, which is made only if this is called."""
    custom_objects: Mapping[str, Sequence[Json] | None] = dataclasses.field(default_factory=dict)
    """By kind. None: they may not be read."""
    unread: list[str] = dataclasses.field(default_factory=list)

    def every(self, kind: str, namespace: str = constants.NAMESPACE) -> list[Json]:
        return [each for each in self.objects if (each["kind"], each["metadata"]["namespace"]) == (kind, namespace)]

    def find(self, kind: str, name: str, namespace: str = constants.NAMESPACE) -> Json | None:
        return next((each for each in self.every(kind, namespace) if each["metadata"]["name"] == name), None)

    def data(self, config_map: str, namespace: str = constants.NAMESPACE) -> dict[str, str]:
        return dict((self.find("ConfigMap", config_map, namespace) or {}).get("data") or {})

    def of_cilium(self, kind: str, name: str) -> Json | None:
        return self.find(kind, name, self.cilium_namespace)


def read(client: Client) -> Installation:
    """It needs the right to list kube-system's workloads, ConfigMaps and Services, and does without the rest."""
    found = Installation(client.context, client.server, client.get("/version")["gitVersion"])

    def if_allowed(what: str, ask: Callable[[], T]) -> T | None:
        try:
            return ask()
        except errors.ForbiddenError:
            found.unread.append(what)
            return None

    def listed(what: str, api_version: str, kind: str, namespace: str | None = None, **query: str) -> list[Json] | None:
        return if_allowed(what, lambda: _list(client, api_version, kind, namespace, **query))

    found.objects = list(_objects(client, constants.NAMESPACE))
    found.objects += listed("autoscalers", "autoscaling/v2", "HorizontalPodAutoscaler", constants.NAMESPACE) or ()
    everywhere = listed(f"DaemonSets outside {constants.NAMESPACE}", "apps/v1", "DaemonSet") or []
    found.other_daemon_sets = [each for each in everywhere if each["metadata"]["namespace"] != constants.NAMESPACE]
    name = UPSTREAM.cilium.daemon_set
    elsewhere = [each["metadata"]["namespace"] for each in found.other_daemon_sets if each["metadata"]["name"] == name]
    if elsewhere and not found.find("DaemonSet", name):
        found.cilium_namespace = elsewhere[0]
        found.objects += _objects(client, elsewhere[0])
    if agents := found.of_cilium("DaemonSet", name):
        found.release = if_allowed("Helm's record of the release", lambda: release_of(client, agents))
        within = found.cilium_namespace
        found.install = if_allowed("Cilium's Secrets or rights", lambda: read_install(client, within))
    if found.of_cilium("Deployment", ui := UPSTREAM.hubble_ui.name):
        for version, kind in (("networking.k8s.io/v1", "Ingress"), (ROUTE_API_VERSION, "HTTPRoute")):
            by_name = f"metadata.name={ui}"
            found.objects += (
                listed(f"Hubble UI's {kind}", version, kind, found.cilium_namespace, fieldSelector=by_name) or ()
            )
    found.nodes = listed("nodes", "v1", "Node") or ()
    for selector in _STATIC_PODS:
        pods = listed("the control plane's pods", "v1", "Pod", constants.NAMESPACE, labelSelector=selector)
        found.static_pods = [*found.static_pods, *(pods or ())]
    public = path_of("v1", "ConfigMap", "kube-public", "cluster-info")
    found.cluster_info = if_allowed("the ConfigMap cluster-info", lambda: client.find(public))
    selector = "kubernetes.io/service-name=kubernetes"
    slices = listed("EndpointSlices", "discovery.k8s.io/v1", "EndpointSlice", "default", labelSelector=selector)
    found.apiserver_slices = slices or ()
    # The others add to the API server's own range, and the DNS address lies in that.
    ranges = listed("ServiceCIDRs", "networking.k8s.io/v1", "ServiceCIDR", fieldSelector="metadata.name=kubernetes")
    found.service_cidrs = [cidr for each in ranges or () for cidr in each["spec"]["cidrs"]]
    # Credentials that may not even read the range are not tried on a dry run.
    if ranges is not None:
        found.refused_service_cidrs = lambda: list(_ranges_in_refusals(client))
    found.custom_objects = {
        kind: listed(f"objects of kind {kind}", api_version, kind)
        for api_version, kind in (*_custom_kinds(uses_cilium=bool(agents)), *_MONITORS, *_route_classes(found))
    }
    return found


def _custom_kinds(*, uses_cilium: bool) -> list[tuple[str, str]]:
    if not uses_cilium:
        return [("crd.projectcalico.org/v1", "IPPool")]
    alpha, stable = constants.CILIUM_API_VERSIONS
    return [(stable, "CiliumNode"), (alpha, "CiliumLoadBalancerIPPool"), (alpha, "CiliumL2AnnouncementPolicy")]


def _route_classes(found: Installation) -> Iterator[tuple[str, str]]:
    for names in NAMINGS.values():
        keys = found.data(names.cilium.config_map, found.cilium_namespace)
        if keys.get("enable-gateway-api") in cilium_keys.TRUE_WORDS:
            yield gateway_crds.API_VERSION, "GatewayClass"
        if keys.get("enable-ingress-controller") in cilium_keys.TRUE_WORDS:
            yield "networking.k8s.io/v1", "IngressClass"


def _objects(client: Client, namespace: str) -> Iterator[Json]:
    for kind, api_version in _KINDS.items():
        yield from _list(client, api_version, kind, namespace)


def _list(client: Client, api_version: str, kind: str, namespace: str | None, **query: str) -> list[Json]:
    """Empty for a kind that is not served."""
    with contextlib.suppress(errors.NotFoundError):
        items = client.items(path_of(api_version, kind, namespace), metadata_only=False, **query)
        return [{"apiVersion": api_version, "kind": kind, **each} for each in items]
    return []


def _ranges_in_refusals(client: Client) -> Iterator[str]:
    """An API server without ServiceCIDR objects names its range when it refuses an address outside it."""
    for family, address in _OUTSIDE_EVERY_RANGE.items():
        spec = {"clusterIP": address, "ipFamilies": [family], "ports": [{"port": 1}]}
        service = {"metadata": {"generateName": "eyewall-"}, "spec": spec}
        try:
            client.request("POST", path_of("v1", "Service", constants.NAMESPACE), service, query={"dryRun": "All"})
        except errors.ApiError as refusal:
            yield from re.findall(r"range of valid IPs is ([0-9a-f.:]+/[0-9]+)", str(refusal))
