"""Installs that cannot be taken over in place. No entry in `allowChanges` lets these through."""

from collections.abc import Callable, Iterable, Iterator

from eyewall.changes import naming, selectors
from eyewall.changes.adoption.existing import Existing, dig
from eyewall.changes.facts import Json, ObjectRef
from eyewall.changes.outline import DNS, POD_NETWORK, Inventory, Outline
from eyewall.config.problems import Problem, error, show

# A label or annotation by which a tool claims an object, with the value that it must have, if any. Those of Flux,
# Argo CD and k3s are judged by the tool's own resources, in `holders.py`.
_CLAIMS = {
    ("meta.helm.sh/release-name", None): "Helm",
    ("app.kubernetes.io/managed-by", "Helm"): "Helm",
    ("objectset.rio.cattle.io/hash", None): "Rancher",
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


def wrong_namings(inventory: Inventory, found: Iterable[Existing]) -> Iterator[Problem]:
    """Every other comparison of such a system would be with the wrong objects."""
    parts = inventory.part_that_declares()
    for each in (each for each in found if ObjectRef.of(each.wanted).is_workload):
        live, wanted = (
            naming.of_selector(each.name, dig(side, "spec", "selector", "matchLabels") or {})
            for side in (each.live, each.wanted)
        )
        if live and wanted and live != wanted:
            setting, fitting = live
            selector = each.live["spec"]["selector"]
            origin, part = _origin(selector["matchLabels"]), parts[ObjectRef.of(each.wanted)]
            yield error(
                setting,
                f"is {wanted[1]}, but {each}{origin} selects {selectors.describe(selector)}, and a selector cannot "
                f"change. Set {setting} to {fitting}. To leave it as it is, {part.how_to_leave}.",
            )


def _origin(labels: Json) -> str:
    return next((f" comes from {tool} and" for known, tool in _INSTALLERS_BY_SELECTOR if known == labels), "")


def obstacles(inventory: Inventory, found: Iterable[Existing], is_ours: Callable[[Json], bool]) -> Iterator[Problem]:
    """One problem for each system that a tool still claims, and one for each other object that cannot be updated."""
    parts = inventory.part_that_declares()
    claimed: dict[tuple[Outline, str], list[str]] = {}
    for existing in found:
        part = parts[ObjectRef.of(existing.wanted)]
        if tool := _claimant(existing.live["metadata"]):
            claimed.setdefault((part, tool), []).append(str(existing))
        if problem := _needs_replacing(existing, part):
            yield problem
        elif not tool and not is_ours(existing.live):
            yield from _lost_tolerations(existing)
    for (part, tool), objects in claimed.items():
        yield error(
            _setting_of(part),
            f"{tool} manages {', '.join(objects)}, and would undo Eyewall's changes or delete what it took over. "
            f"To leave that as it is, {part.how_to_leave}. Otherwise make {tool} let go without deleting anything, and "
            "remove its labels and annotations.",
        )


def _setting_of(part: Outline) -> str:
    return "networking" if part.provides == POD_NETWORK else part.key


def _claimant(metadata: Json) -> str | None:
    marks = {**(metadata.get("labels") or {}), **(metadata.get("annotations") or {})}
    for (key, value), tool in _CLAIMS.items():
        if key in marks and value in (None, marks[key]):
            return tool
    owners = metadata.get("ownerReferences")
    return f"the controller of {owners[0]['kind']} {owners[0]['name']}" if owners else None


def _needs_replacing(existing: Existing, part: Outline) -> Problem | None:
    if existing.live["metadata"].get("deletionTimestamp"):
        return error(_setting_of(part), f"{existing} is being deleted. Run this again once it is gone.")
    if existing.live.get("immutable"):
        return error(
            _setting_of(part), f"{existing} is immutable, so it could never be updated. Create it anew without."
        )
    keys = _IMMUTABLE.get(existing.kind)
    if not keys:
        return None
    live, wanted = dig(existing.live, *keys), dig(existing.wanted, *keys)
    if wanted is None or live == wanted:
        return None
    if existing.kind == "Service" and part.provides == DNS:
        return error(
            "coredns.serviceIp",
            f"gives {wanted}, but {existing} has {live}. A Service's address cannot change, and every kubelet and pod "
            f"points at this one. Set coredns.serviceIp to {live}, and check serviceCidr.",
        )
    if keys[-1] == "selector":
        origin = _origin(live.get("matchLabels") or {})
        return error(
            _setting_of(part),
            f"{existing}{origin} selects {selectors.describe(live)}, where Eyewall's selects "
            f"{selectors.describe(wanted)}. A selector cannot change, so it would have to be deleted: {part.outage}. "
            f"To leave it as it is, {part.how_to_leave}. To replace it, see docs/adoption.md.",
        )
    return error(
        _setting_of(part),
        f"{existing} has {keys[-1]} {show(dig(live, 'name') or live)}, where Eyewall's has "
        f"{show(dig(wanted, 'name') or wanted)}, and that field cannot change. Delete the object just before "
        f"`pulumi up`, or {part.how_to_leave}.",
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
