"""Installs that cannot be taken over in place. No entry in `allowChanges` lets these through."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from eyewall.config import names
from eyewall.config.adoption.existing import Existing, Json, dig
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show


class _Part(NamedTuple):
    """A system, the harm of replacing its workload, and how to leave it to its present owner."""

    setting: str
    outage: str
    leave: str


_CNI = _Part("networking", "every node would lose its network agent at once", "set networking to none")
_DNS = _Part("coredns", "no name would resolve until new pods are ready", "set coredns.external to true")
_PROXY = _Part("kubeProxy", "every node would stop following Services at once", "set kubeProxy.external to true")
_ENDPOINT = _Part("apiserver", "pods that start meanwhile would fail", "set apiserver.configMaps to existing")
_OTHER = _Part("", "it would be missing for a while", "turn off the setting that declares it")

# A label or annotation by which a tool claims an object, with the value that it must have, if any.
_CLAIMS = {
    ("meta.helm.sh/release-name", None): "Helm",
    ("app.kubernetes.io/managed-by", "Helm"): "Helm",
    ("argocd.argoproj.io/tracking-id", None): "Argo CD",
    ("argocd.argoproj.io/instance", None): "Argo CD",
    ("kustomize.toolkit.fluxcd.io/name", None): "Flux",
    ("objectset.rio.cattle.io/hash", None): "k3s or Rancher",
    ("addonmanager.kubernetes.io/mode", "Reconcile"): "the addon manager",
    ("cert-manager.io/certificate-name", None): "cert-manager",
}

_INSTALLERS_BY_SELECTOR = (
    ({"k8s-app": "cilium"}, "Cilium's Helm chart"),
    ({"io.cilium/app": "operator", "name": "cilium-operator"}, "Cilium's Helm chart"),
    ({"k8s-app": "kube-dns"}, "kubeadm"),
    ({"k8s-app": "kube-proxy"}, "kubeadm"),
)

_IMMUTABLE = {
    "DaemonSet": ("spec", "selector"),
    "Deployment": ("spec", "selector"),
    "ClusterRoleBinding": ("roleRef",),
    "RoleBinding": ("roleRef",),
    "Service": ("spec", "clusterIP"),
    "Secret": ("type",),
}


def obstacles(config: ClusterSettings, found: Iterable[Existing], is_ours: Callable[[Json], bool]) -> Iterator[Problem]:
    """One problem for each system that a tool still claims, and one for each other object that cannot be updated."""
    claimed: dict[tuple[_Part, str], list[str]] = {}
    for existing in found:
        part = _part_of(config, existing)
        if tool := _claimant(existing.live["metadata"]):
            claimed.setdefault((part, tool), []).append(str(existing))
        if problem := _needs_replacing(existing, part):
            yield problem
        elif not tool and not is_ours(existing.live):
            yield from _lost_tolerations(existing)
    for (part, tool), objects in claimed.items():
        yield error(
            part.setting,
            f"{tool} manages {', '.join(objects)}, and would undo Eyewall's changes or delete what it took over. "
            f"To leave that as it is, {part.leave}. Otherwise make {tool} let go without deleting anything, and "
            "remove its labels and annotations.",
        )


def _part_of(config: ClusterSettings, existing: Existing) -> _Part:
    if existing.name in (names.COREDNS, names.COREDNS_ROLE, config.coredns.service_name):
        return _DNS
    if existing.name == names.KUBE_PROXY:
        return _PROXY
    if existing.name in (names.IN_CLUSTER, names.KUBECONFIG_IN_CLUSTER):
        return _ENDPOINT
    return _CNI if existing.name.startswith((names.CILIUM, names.FLANNEL)) else _OTHER


def _claimant(metadata: Json) -> str | None:
    marks = {**(metadata.get("labels") or {}), **(metadata.get("annotations") or {})}
    for (key, value), tool in _CLAIMS.items():
        if key in marks and value in (None, marks[key]):
            return tool
    owners = metadata.get("ownerReferences")
    return f"the controller of {owners[0]['kind']} {owners[0]['name']}" if owners else None


def _needs_replacing(existing: Existing, part: _Part) -> Problem | None:
    if existing.live["metadata"].get("deletionTimestamp"):
        return error(part.setting, f"{existing} is being deleted. Run this again once it is gone.")
    if existing.live.get("immutable"):
        return error(part.setting, f"{existing} is immutable, so it could never be updated. Create it anew without.")
    keys = _IMMUTABLE.get(existing.kind)
    if not keys:
        return None
    live, wanted = dig(existing.live, *keys), dig(existing.wanted, *keys)
    if wanted is None or live == wanted:
        return None
    if existing.kind == "Service" and part is _DNS:
        return error(
            "coredns.serviceIp",
            f"gives {wanted}, but {existing} has {live}. A Service's address cannot change, and every kubelet and pod "
            f"points at this one. Set coredns.serviceIp to {live}, and check serviceCidr.",
        )
    if keys[-1] == "selector":
        labels = live.get("matchLabels") or {}
        origin = next((f" comes from {tool} and" for known, tool in _INSTALLERS_BY_SELECTOR if known == labels), "")
        return error(
            part.setting,
            f"{existing}{origin} selects {_selector(live)}, where Eyewall's selects {_selector(wanted)}. A selector "
            f"cannot change, so it would have to be deleted: {part.outage}. To leave it as it is, {part.leave}. "
            "To replace it, see docs/adoption.md.",
        )
    return error(
        part.setting,
        f"{existing} has {keys[-1]} {show(dig(live, 'name') or live)}, where Eyewall's has "
        f"{show(dig(wanted, 'name') or wanted)}, and that field cannot change. Delete the object just before "
        f"`pulumi up`, or {part.leave}.",
    )


def _lost_tolerations(existing: Existing) -> Iterator[Problem]:
    if existing.kind != "DaemonSet":
        return
    live, wanted = (
        dig(side, "spec", "template", "spec", "tolerations") or [] for side in (existing.live, existing.wanted)
    )
    lost = dict.fromkeys(old.get("key") for old in live if not any(_covers(new, old) for new in wanted))
    for key in lost:
        taints = f"the taint {key}" if key else "every taint"
        fix = "Add that key" if key else "Add `{operator: Exists}` to that workload's own `tolerations`"
        yield error(
            "daemonsetTolerations",
            f"{existing} tolerates {taints} now, and would not afterwards. The rollout would take its pod from such "
            f"a node and start no other. {fix}.",
        )


def _covers(new: Json, old: Json) -> bool:
    any_value = new.get("operator") == "Exists"
    return (
        new.get("key") in (None, old.get("key"))
        and new.get("effect") in (None, old.get("effect"))
        and (any_value or (old.get("operator") != "Exists" and new.get("value") == old.get("value")))
    )


def _selector(selector: Json) -> str:
    terms = [f"{key}={value}" for key, value in sorted((selector.get("matchLabels") or {}).items())]
    return ",".join(terms + [f"{term['key']} {term['operator']}" for term in selector.get("matchExpressions") or []])
