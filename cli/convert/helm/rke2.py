"""RKE2's chart rke2-cilium: Cilium's, with other defaults and version numbers, and the cluster's `global` values."""

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.helm import defaults
from eyewall.cli.convert.values import Ledger, Outcome, Value, Values, as_text
from eyewall.config import versions
from eyewall.config.chaining import PORTMAP_IMAGE, PORTMAP_INSTALLER

_CHART = "rke2-cilium"
_ETCD_NODES = {"key": "node-role.kubernetes.io/etcd", "operator": "Exists"}
# Each default with the first release of the chart that has it.
_DEFAULTS: dict[str, tuple[object, tuple[int, ...]]] = {
    "cni.chainingMode": ("portmap", ()),
    "hubble.enabled": (False, ()),
    "ipam.mode": ("kubernetes", ()),
    "operator.setNodeTaints": (False, ()),
    "envoy.enabled": (False, (1, 16, 103)),
    "hubble.relay.prometheus.enabled": (True, (1, 17)),
    "cni.exclusive": (False, (1, 18, 203)),
}
_TOLERATES_ETCD_NODES = (1, 18, 201)
# It moves with each build of the chart. This one is from August 2026.
_PORTMAP_TAG = "v1.9.1-build20260819"
_MIRRORED = {
    "image": "cilium",
    "operator.image": "operator",
    "envoy.image": "cilium-envoy",
    "hubble.relay.image": "hubble-relay",
    "hubble.ui.frontend.image": "hubble-ui",
    "hubble.ui.backend.image": "hubble-ui-backend",
}


def cilium_version(chart_version: Value) -> Value:
    """RKE2 puts two digits of its own after the patch: 1.18.203 is a build of 1.18.2."""
    release = versions.leading_version(as_text(chart_version.data))
    if release is None or len(as_text(chart_version.data).split(".")[2]) < 3:
        return chart_version
    return chart_version.standing_for(str(release._replace(patch=release.patch // 100)))


def as_upstream(stated: Values, chart_version: Value, ledger: Ledger, draft: Draft) -> Values:
    """Return the values that would make Cilium's own chart do the same."""
    # An unknown release is most likely a recent one.
    release = versions.leading_version(as_text(chart_version.data)) or versions.DEFAULT_CILIUM._replace(patch=9999)
    own = {path: data for path, (data, since) in _DEFAULTS.items() if release >= since}
    usual = defaults.of(release)["operator", "tolerations"]
    if release >= _TOLERATES_ETCD_NODES and isinstance(usual, list):
        own["operator.tolerations"] = [*usual, _ETCD_NODES]
    values = Values()
    for path, data in own.items():
        if stated.stated(path) is None:
            values.put(defaults.parted(path), ledger.record(_CHART, f"{_CHART}'s default {path}", data))
    values.update(stated)
    _mirror(values, draft)
    _cluster(values, draft)
    if values.get("cni.chainingMode").data == "portmap":
        _portmap_plugin(values, draft)
    for keys, value in values:
        if keys[0] in ("global", "portmapPlugin"):
            value.settle(Outcome.UNRELATED, "it is RKE2's own")
            values.remove(keys)
    return values


def _portmap_plugin(values: Values, draft: Draft) -> None:
    """RKE2's nodes come without it."""
    registry, tag = values.get("global.systemDefaultRegistry", "docker.io"), values.get("portmapPlugin.image.tag")
    repository = values.get("portmapPlugin.image.repository", "rancher/hardened-cni-plugins")
    name = f"{as_text(registry.data)}/{as_text(repository.data)}"
    if tag.known:
        draft.set(PORTMAP_IMAGE, f"{name}:{as_text(tag.data)}", repository, tag)
    else:
        repository.settle(Outcome.CARRIED)
        draft.guess(PORTMAP_IMAGE, f"{name}:{_PORTMAP_TAG}", f"the image of the agents' container {PORTMAP_INSTALLER}")


def _mirror(values: Values, draft: Draft) -> None:
    registry = values.get("global.systemDefaultRegistry")
    if not registry.known:
        draft.notes.append("The images are Cilium's own, in the place of Rancher's copies of them.")
        return
    for section, name in _MIRRORED.items():
        repository = values.get(f"{section}.repository", f"rancher/mirrored-cilium-{name}")
        for value in (registry, repository):
            value.settle(Outcome.CARRIED)
        mirrored = registry.standing_for(f"{as_text(registry.data)}/{as_text(repository.data)}")
        values.put(defaults.parted(f"{section}.repository"), mirrored)


def _cluster(values: Values, draft: Draft) -> None:
    """RKE2 passes these to every chart that it ships, and they decide the IP families."""
    pods = values.get("global.clusterCIDR")
    draft.likely_ranges.setdefault("podCidr", []).append("10.42.0.0/16")
    draft.likely_ranges.setdefault("serviceCidr", []).append("10.43.0.0/16")
    draft.set_ranges("serviceCidr", [values.get("global.serviceCIDR")])
    draft.carry("clusterDomainSuffix", values.get("global.clusterDomain"))
    draft.set("coredns.serviceName", "rke2-coredns-rke2-coredns", comment="RKE2's DNS Service")
    if len((address := values.get("global.clusterDNS")).words()) == 1:
        draft.carry("coredns.serviceIp", address)
    if not pods.known:
        draft.notes.append("RKE2 takes the IP families from its cluster-cidr. With IPv6, give both ranges by --set.")
        return
    if values.get("ipam.mode").data == "kubernetes":
        draft.set_ranges("podCidr", [pods])
    if any(":" in network for network in pods.words()):
        values.put(("ipv6", "enabled"), pods.standing_for(True))
    if all(":" in network for network in pods.words()):
        values.put(("ipv4", "enabled"), pods.standing_for(False))
