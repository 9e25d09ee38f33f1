"""The objects that pass to someone else, or back to us, when a part turns `external` or `existing`."""

from collections.abc import Mapping, Sequence

from eyewall.config import names
from eyewall.config.changes.facts import Facts, ObjectRef
from eyewall.config.changes.snapshot import EXTERNAL, OURS, Snapshot

# Objects by the part that they belong to.
Handover = Mapping[str, Sequence[ObjectRef]]

_RBAC = names.RBAC_API_VERSION
_ENDPOINT = "apiserver.configMaps"
_KUBECONFIG = ObjectRef("v1", "ConfigMap", names.NAMESPACE, names.KUBECONFIG_IN_CLUSTER)
# The DNS Service is missing, because its name is a setting.
PARTS: Handover = {
    "coredns": (
        ObjectRef("v1", "ServiceAccount", names.NAMESPACE, names.COREDNS),
        ObjectRef(_RBAC, "ClusterRole", None, names.COREDNS_ROLE),
        ObjectRef(_RBAC, "ClusterRoleBinding", None, names.COREDNS_ROLE),
        ObjectRef("v1", "ConfigMap", names.NAMESPACE, names.COREDNS),
        ObjectRef("apps/v1", "Deployment", names.NAMESPACE, names.COREDNS),
        ObjectRef("policy/v1", "PodDisruptionBudget", names.NAMESPACE, names.COREDNS),
    ),
    "kubeProxy": (
        ObjectRef("v1", "ServiceAccount", names.NAMESPACE, names.KUBE_PROXY),
        ObjectRef(_RBAC, "ClusterRoleBinding", None, names.KUBE_PROXY),
        ObjectRef("apps/v1", "DaemonSet", names.NAMESPACE, names.KUBE_PROXY),
    ),
    _ENDPOINT: (ObjectRef("v1", "ConfigMap", names.NAMESPACE, names.IN_CLUSTER), _KUBECONFIG),
}


def candidates(new: Snapshot) -> list[ObjectRef]:
    """The objects to look for in the cluster."""
    found = [ref for part, refs in PARTS.items() if new.values[part] == EXTERNAL for ref in refs]
    # kube-proxy reads this one, and not every distribution's settings declare it once kube-proxy is external.
    return [*found, _KUBECONFIG] if new.values["kubeProxy"] == EXTERNAL else found


def leaving(new: Snapshot, facts: Facts) -> Handover:
    """The live objects that this stack may hold, and must not delete."""
    before = facts.finished.values if facts.finished else {}
    handover = {}
    for part, refs in PARTS.items():
        live = {ref: facts.undeclared[ref] for ref in refs if ref in facts.undeclared}
        if part == "coredns" and new.values[part] == EXTERNAL:
            named = before.get("coredns.serviceName")
            live |= {each.ref: each.owner for each in facts.dns_services if each.owner.ours or each.ref.name == named}
        # The new owner may have rewritten an object already, so the last rollout counts as much as our annotation.
        was_ours = before.get(part) == OURS and new.values[part] == EXTERNAL
        if held := [ref for ref, owner in live.items() if owner.ours or was_ours]:
            handover[part] = held
    return handover


def returning(facts: Facts) -> list[ObjectRef]:
    """The objects that were someone else's in the last rollout, whatever their annotations say."""
    before = facts.finished.values if facts.finished else {}
    found = [ref for part, refs in PARTS.items() if before.get(part) == EXTERNAL for ref in refs]
    return found + [each.ref for each in facts.dns_services if before.get("coredns") == EXTERNAL]
