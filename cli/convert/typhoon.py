"""Converts Typhoon's cluster and addon modules, or their variables."""

import re
from typing import NamedTuple

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.terraform import Module, read_modules
from eyewall.cli.convert.values import Ledger, Outcome, Value, Values, as_text
from eyewall.config import base, versions


class _Images(NamedTuple):
    preinstalled: str
    addon: str


# The Cilium that each Typhoon release runs, up to the next row.
_CILIUM_BY_RELEASE = {
    (1, 28, 0): _Images("1.14.1", "1.14.1"),
    (1, 29, 2): _Images("1.15.1", "1.15.1"),
    (1, 30, 3): _Images("1.15.7", "1.16.0"),
    (1, 30, 4): _Images("1.16.1", "1.16.1"),
    (1, 31, 1): _Images("1.16.1", "1.16.2"),
    (1, 31, 2): _Images("1.16.3", "1.16.3"),
    (1, 31, 3): _Images("1.16.4", "1.16.4"),
    (1, 31, 4): _Images("1.16.5", "1.16.5"),
    (1, 32, 1): _Images("1.16.5", "1.16.6"),
    (1, 32, 3): _Images("1.17.2", "1.17.2"),
    (1, 33, 1): _Images("1.17.4", "1.17.4"),
    (1, 33, 2): _Images("1.17.5", "1.17.5"),
    (1, 33, 3): _Images("1.17.6", "1.17.6"),
    (1, 34, 2): _Images("1.18.4", "1.18.4"),
    (1, 36, 1): _Images("1.18.9", "1.18.4"),
}
_NEWEST_RELEASE = max(_CILIUM_BY_RELEASE)
_CILIUM_IS_DEFAULT = (1, 23, 4)
_CILIUM_REPLACES_KUBE_PROXY = (1, 31, 0)
_WIDER_POD_RANGE = (1, 32, 0)
_COMPONENTS = ("coredns", "kube_proxy", "flannel", "cilium")
_CALICO_ONLY = ("network_mtu", "network_encapsulation", "network_ip_autodetection_method", "enable_reporting")
# These give only checks, replicas, Hubble, and the endpoint that Typhoon's ConfigMaps hold anyway.
_HARMLESS = """api_servers cluster_name controller_count controllers dns_zone enable_hubble host_cidr k8s_domain_name
    network_cidr replicas"""
_NETWORK_VARIABLES = """api_servers cloud_provider cluster_dns_service_ip cluster_domain_suffix cluster_name components
    container_images controller_count controllers daemonset_tolerations dns_zone enable_hubble external_apiserver_port
    host_cidr k8s_domain_name network_cidr networking pod_cidr replicas service_cidr source"""


def convert(files: list[str], ledger: Ledger, draft: Draft, module_name: str | None) -> None:
    modules = read_modules(files, ledger, module_name, frozenset(_NETWORK_VARIABLES.split()))
    cluster = next((module for module in modules if module.addon is None), None)
    addons = {module.addon: module for module in modules if module.addon}
    # An addon's variables repeat the cluster's, and describe what runs.
    values = Values()
    for module in sorted(modules, key=lambda module: module.addon is not None):
        values.update(module.values)
    release = _release(cluster or modules[0])
    if cluster and release:
        draft.set("kubernetesVersion", str(release), cluster.source)

    _endpoint(values, draft)
    _ranges(values, draft, cluster, release)
    networking = _networking(values, draft, cluster, addons, release)
    _kube_proxy(values, draft, cluster, networking, release)
    _coredns(values, draft, cluster, "coredns" in addons)
    _images(values, draft)
    _cilium(values, draft, addons.get("cilium") or cluster)
    draft.carry("clusterDomainSuffix", values.get("cluster_domain_suffix"))
    if values.get("daemonset_tolerations").data != []:
        draft.carry("daemonsetTolerations", values.get("daemonset_tolerations"))
    _settle_rest(values, modules)


def _release(module: Module) -> versions.Version | None:
    tag = re.search(r"[?&]ref=(v[\d.]+)(&|$)", as_text(module.source.data))
    return versions.leading_version(tag[1]) if tag else None


def _endpoint(values: Values, draft: Draft) -> None:
    name, zone, servers = values.get("cluster_name"), values.get("dns_zone"), values.get("api_servers")
    if servers.words():
        draft.set("apiserver.host", servers.words()[0], servers)
    elif values.get("k8s_domain_name").file:
        draft.carry("apiserver.host", values.get("k8s_domain_name"))
    elif name.file and zone.file:
        draft.set("apiserver.host", f"{as_text(name.data)}.{as_text(zone.data)}", name, zone)
    draft.carry("apiserver.port", values.get("external_apiserver_port"))
    draft.set("apiserver.configMaps", "existing", comment="Typhoon has made them, with the endpoint")
    name.settle(Outcome.BUILT_IN, "Cilium's name for a Typhoon cluster is `default`, and a new one restarts every pod")


def _ranges(values: Values, draft: Draft, cluster: Module | None, release: versions.Version | None) -> None:
    platform = cluster.platform if cluster else ""
    defaults = {
        # Without a release, nothing says which of Typhoon's two defaults holds.
        "pod_cidr": release and ("10.20.0.0/14" if release >= _WIDER_POD_RANGE else "10.2.0.0/16"),
        "service_cidr": cluster and ("10.3.0.0/24" if platform == "bootstrap" else "10.3.0.0/16"),
    }
    for variable, default in defaults.items():
        value = values.get(variable, default)
        draft.stands_in_for(base.camel(variable), value)
        if value.known and not values.is_unreadable(variable):
            draft.set(base.camel(variable), value.words(), value)
    variables = ("host_cidr", "network_cidr.ipv4", "network_cidr.ipv6")
    if networks := [value for variable in variables if (value := values.get(variable)).words()]:
        draft.set("nodeCidrs", [word for value in networks for word in value.words()], *networks)
    elif platform in ("aws", "azure") and not any(map(values.is_unreadable, (*variables, "network_cidr"))):
        draft.set("nodeCidrs", ["10.0.0.0/16"], Value("10.0.0.0/16"))


def _installs(values: Values, component: str) -> tuple[bool, list[Value]]:
    """Say whether Typhoon pre-installs a component. A member that is null or missing means yes."""
    switches = [values.get("components.enable"), values.get(f"components.{component}.enable")]
    return False not in [switch.flag(True) for switch in switches], switches


def _networking(
    values: Values, draft: Draft, cluster: Module | None, addons: dict[str, Module], release: versions.Version | None
) -> str:
    """Write the CNI that Eyewall runs, and return the one that the cluster was made for."""
    chosen = values.get("networking", "calico" if release and release < _CILIUM_IS_DEFAULT else "cilium")
    name = as_text(chosen.data)
    draft.stands_in_for("networking", chosen)
    installed, switches = _installs(values, name)
    if addon := next((cni for cni in ("cilium", "flannel") if cni in addons), None):
        if cluster and name != addon:
            chosen.settle(Outcome.OVERRIDDEN, f"the {addon} addon is what runs")
        draft.set("networking", addon, chosen, *switches)
        return name if cluster else addon
    if name not in ("cilium", "flannel"):
        draft.leave_cni_alone(chosen, ["calico"])
    elif not (cluster and installed):
        comment = f"Typhoon does not install the CNI here; write `{name}` for Eyewall to run it"
        draft.set("networking", "none", chosen, *switches, comment=comment)
    elif values.is_unreadable("networking"):
        draft.guess("networking", name, "the CNI that runs now: cilium or flannel")
    else:
        draft.set("networking", name, chosen, *switches)
    return name


def _kube_proxy(
    values: Values, draft: Draft, cluster: Module | None, networking: str, release: versions.Version | None
) -> None:
    installed, switches = _installs(values, "kube_proxy")
    replaced = networking == "cilium" and (release or _NEWEST_RELEASE) >= _CILIUM_REPLACES_KUBE_PROXY
    if draft.get("networking") == "cilium":
        draft.set("cilium.kubeProxyReplacement", "full" if replaced else "hybrid", comment="as before")
    if replaced and (cluster or draft.get("networking") == "cilium"):
        if installed:
            switches[1].settle(Outcome.IGNORED, "Typhoon ignores it too: it never installs kube-proxy beside Cilium")
        draft.set("kubeProxy.enable", False, *switches, comment="Typhoon runs none beside Cilium")
    elif not cluster:
        draft.set("kubeProxy.external", True, comment="not in these files")
    else:
        draft.set("kubeProxy.enable", installed, *switches)
        if installed:
            draft.set("kubeProxy.mode", "ipvs", comment="as before")


def _coredns(values: Values, draft: Draft, cluster: Module | None, is_addon: bool) -> None:
    installed, switches = _installs(values, "coredns")
    draft.carry("coredns.serviceIp", values.get("cluster_dns_service_ip"))
    draft.carry("coredns.replicas", values.get("replicas"))
    if is_addon:
        draft.set("coredns.enable", True, *switches)
    elif not cluster:
        draft.set("coredns.external", True, comment="not in these files")
    elif not installed:
        comment = "Typhoon does not install it here; write `external: true` if you run your own"
        draft.set("coredns.enable", False, *switches, comment=comment)
    else:
        draft.set("coredns.enable", True, *switches)
        for variable in ("controller_count", "controllers", "etcd_servers"):
            value = values.get(variable)
            count = as_text(len(value.data) if isinstance(value.data, list) else value.data)
            if re.fullmatch(r"[0-9]{1,3}", count):
                draft.set("coredns.replicas", max(2, int(count)), value, comment="one per controller, at least two")


def _images(values: Values, draft: Draft) -> None:
    for (name, *deeper), value in values.under("container_images").items():
        if name in versions.IMAGES and not deeper:
            draft.carry(f"images.{base.camel(name)}", value)
    if release := versions.version_in_tag(as_text(values.get("container_images.kube_proxy").data)):
        draft.set("kubernetesVersion", str(release))


def _cilium(values: Values, draft: Draft, module: Module | None) -> None:
    if draft.get("networking") != "cilium" or module is None:
        draft.set("cilium.version", str(versions.DEFAULT_CILIUM))
        return
    release = _release(module)
    rows = [images for since, images in _CILIUM_BY_RELEASE.items() if release and since <= release <= _NEWEST_RELEASE]
    shipped = (rows[-1].addon if module.addon else rows[-1].preinstalled) if rows else None
    draft.pin_cilium(versions.version_in_tag(as_text(values.get("container_images.cilium_agent").data)) or shipped)
    hubble = values.get("enable_hubble")
    draft.set("cilium.hubble.enable", hubble.flag(module.addon is not None), hubble)


def _settle_rest(values: Values, modules: list[Module]) -> None:
    for module in modules:
        if module.source.known:
            module.source.settle(Outcome.CARRIED)
    for keys, value in values:
        if keys[0] in _CALICO_ONLY:
            value.settle(Outcome.IGNORED, "Typhoon gives it to Calico only; see cilium.mtu and flannel.mtu")
        elif keys[0] not in _NETWORK_VARIABLES.split():
            value.settle_slip(keys[0], _NETWORK_VARIABLES.split(), "Typhoon")
            value.settle_unrelated()
        elif keys[0] == "components" and len(keys) > 1 and keys[1] not in (*_COMPONENTS, "enable"):
            value.settle_slip(keys[1], (*_COMPONENTS, "enable"), "Typhoon")
        elif keys[0] == "components" and value.data is None:
            value.settle(Outcome.BUILT_IN, "null means Typhoon's default, which is on")
        elif keys[0] == "components" and keys[1:] in (("flannel", "enable"), ("cilium", "enable")):
            value.settle(Outcome.BUILT_IN, "Typhoon installs only the CNI that `networking` names")
        elif keys[0] == "components" and keys[-1] != "enable" and value.known:
            value.refuse("Terraform takes only `{ enable = true }`, `{ enable = false }` or null here")
        elif keys[0] in _HARMLESS.split() and value.is_hidden:
            value.settle_hidden(is_grave=False)
        elif keys == ("cloud_provider",):
            value.settle(Outcome.BUILT_IN, "the network's pods tolerate a cloud provider's taint")
        elif value.data == [] or (keys[0] in ("controller_count", "controllers", "dns_zone") and value.known):
            value.settle(Outcome.BUILT_IN, "nothing here depends on it")
