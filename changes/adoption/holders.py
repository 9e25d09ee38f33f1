"""Which custom resource of Flux, Argo CD or k3s still holds an object. A mark can outlive the one that set it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from eyewall.changes.adoption import marks
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json


class Kind(NamedTuple):
    tool: str
    group: str
    plural: str
    can_be_remote: bool = True


KINDS = {
    "HelmRelease": Kind("Flux", "helm.toolkit.fluxcd.io", "helmreleases"),
    "Kustomization": Kind("Flux", "kustomize.toolkit.fluxcd.io", "kustomizations"),
    "Application": Kind("Argo CD", "argoproj.io", "applications"),
    "HelmChart": Kind("The Helm controller of k3s or RKE2", "helm.cattle.io", "helmcharts", can_be_remote=False),
    "Addon": Kind("The manifests folder of k3s or RKE2", "k3s.cattle.io", "addons", can_be_remote=False),
}


class Resources(NamedTuple):
    by_kind: Mapping[str, Sequence[Json]]
    """A kind is missing if the cluster does not serve it, or it may not be listed."""
    forbidden: Sequence[str] = ()


def of(live: Json, resources: Resources) -> list[Json]:
    """`live` can itself be one of the tools' resources."""
    return [each for kind, holds in _HOLDS.items() for each in resources.by_kind.get(kind, ()) if holds(each, live)]


def marked_on(live: Json) -> list[str]:
    """The kinds that have left a mark on the object. A HelmChart leaves only Helm's."""
    found = marks.of(live)
    has_marks = {
        "HelmRelease": f"{KINDS['HelmRelease'].group}/name" in found,
        "Kustomization": f"{KINDS['Kustomization'].group}/name" in found,
        "Application": marks.is_applied_by_argo(live),
        "Addon": marks.addon_on(live),
    }
    return [kind for kind, is_there in has_marks.items() if is_there]


def out_of_sight(live: Json, resources: Resources) -> list[str]:
    """The kinds that may hold the object and cannot be looked at, as where the tool runs in another cluster."""
    hidden = ["HelmChart"] if "HelmChart" in resources.forbidden and marks.release_on(live) else []
    return [kind for kind in (*marked_on(live), *hidden) if kind not in resources.by_kind]


def application_on(live: Json) -> str | None:
    """As Argo CD writes it: the name, after the namespace and `_` unless that is Argo CD's own."""
    found = marks.of(live)
    tracked = found.get(marks.ARGO_TRACKING, "").partition(":")[0]
    return tracked or found.get(marks.ARGO_INSTANCE) or found.get(marks.INSTANCE)


def _identity(resource: Json) -> tuple[str, str]:
    return resource["metadata"]["namespace"], resource["metadata"]["name"]


def _is_named_by_flux(resource: Json, live: Json) -> bool:
    group, found = KINDS[resource["kind"]].group, marks.of(live)
    return (found.get(f"{group}/namespace"), found.get(f"{group}/name")) == _identity(resource)


def _helm_release_holds(resource: Json, live: Json) -> bool:
    (namespace, name), target = _identity(resource), dig(resource, "spec", "targetNamespace")
    installs = (target or namespace, dig(resource, "spec", "releaseName") or (f"{target}-{name}" if target else name))
    is_for_here = not dig(resource, "spec", "kubeConfig")
    return _is_named_by_flux(resource, live) or (is_for_here and installs == marks.release_on(live))


def _group_of(live: Json) -> str:
    return str(live["apiVersion"].rpartition("/")[0])


def _kustomization_holds(resource: Json, live: Json) -> bool:
    entries, is_named = dig(resource, "status", "inventory", "entries"), _is_named_by_flux(resource, live)
    if dig(resource, "status", "inventory") is None:
        return is_named
    metadata = live["metadata"]
    wanted = f"{metadata.get('namespace', '')}_{metadata['name'].replace(':', '__')}_{_group_of(live)}_{live['kind']}"
    is_for_here = is_named or not dig(resource, "spec", "kubeConfig")
    return is_for_here and any(entry.get("id") == wanted for entry in entries or ())


def _application_holds(resource: Json, live: Json) -> bool:
    (namespace, name), destination = _identity(resource), dig(resource, "spec", "destination") or {}
    is_named = application_on(live) in (name, f"{namespace}_{name}")
    is_for_here = destination.get("name") == "in-cluster" or "//kubernetes.default" in destination.get("server", "")
    wanted = (_group_of(live), live["kind"], live["metadata"].get("namespace", ""), live["metadata"]["name"])
    for entry in dig(resource, "status", "resources") or ():
        if tuple(entry.get(key, "") for key in ("group", "kind", "namespace", "name")) == wanted:
            # Out of its source, and still listed for as long as it has the mark.
            options = {each.strip() for each in marks.of(live).get(marks.ARGO_OPTIONS, "").split(",")}
            has_let_go = entry.get("requiresPruning") and {"Prune=false", "Delete=false"} <= options
            return (is_named or is_for_here) and not has_let_go
    return is_named and marks.is_applied_by_argo(live)


def _helm_chart_holds(resource: Json, live: Json) -> bool:
    namespace, name = _identity(resource)
    return (dig(resource, "spec", "targetNamespace") or namespace, name) == marks.release_on(live)


def _addon_holds(resource: Json, live: Json) -> bool:
    return bool(resource["metadata"]["name"] == marks.addon_on(live))


_HOLDS: Mapping[str, Callable[[Json, Json], bool]] = {
    "HelmRelease": _helm_release_holds,
    "Kustomization": _kustomization_holds,
    "Application": _application_holds,
    "HelmChart": _helm_chart_holds,
    "Addon": _addon_holds,
}
