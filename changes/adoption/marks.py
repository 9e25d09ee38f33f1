"""The labels and annotations by which Helm, Flux, Argo CD and k3s know an object for theirs."""

from collections.abc import Mapping

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json

MANAGED_BY = "app.kubernetes.io/managed-by"
RELEASE_NAME = "meta.helm.sh/release-name"
RELEASE_NAMESPACE = "meta.helm.sh/release-namespace"
ARGO_TRACKING = "argocd.argoproj.io/tracking-id"
ARGO_INSTANCE = "argocd.argoproj.io/instance"
ARGO_OPTIONS = "argocd.argoproj.io/sync-options"
# Argo CD's default label, which charts set too.
INSTANCE = "app.kubernetes.io/instance"
WRANGLER = "objectset.rio.cattle.io/"
_ARGO_MANAGERS = ("argocd-controller", "argocd-application-controller")
_OF_TOOLS = ("kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/", "argocd.argoproj.io/")
_OF_HELM = ("meta.helm.sh/", "helm.sh/")


def of(live: Json) -> Mapping[str, str]:
    return {**(dig(live, "metadata", "labels") or {}), **(dig(live, "metadata", "annotations") or {})}


def release_on(live: Json | None) -> tuple[str, str] | None:
    """The namespace and name of the Helm release that the object names."""
    annotations = dig(live, "metadata", "annotations") or {}
    name = annotations.get(RELEASE_NAME)
    return (annotations.get(RELEASE_NAMESPACE) or dig(live, "metadata", "namespace") or "", name) if name else None


def addon_on(live: Json) -> str | None:
    """The name of the k3s Addon that applied the object. Rancher's other tools use the same keys."""
    found = of(live)
    return found.get(f"{WRANGLER}owner-name") if found.get(f"{WRANGLER}owner-gvk", "").endswith("Kind=Addon") else None


def is_applied_by_argo(live: Json) -> bool:
    managers = {entry.get("manager") for entry in dig(live, "metadata", "managedFields") or ()}
    return bool({ARGO_TRACKING, ARGO_INSTANCE} & of(live).keys() or managers.intersection(_ARGO_MANAGERS))


def removal(live: Json, *, of_helm: bool) -> Json:
    """The part of a merge patch of `metadata` that takes them away."""
    prefixes = (*_OF_TOOLS, *(_OF_HELM if of_helm else ()), *([WRANGLER] if addon_on(live) else ()))
    has_argos = is_applied_by_argo(live)

    def goes(key: str, value: str) -> bool:
        # It may be all that stops a pruning, where Argo CD tracks objects by a label that we do not know.
        if key == ARGO_OPTIONS:
            return False
        is_helms = of_helm and (key, value) == (MANAGED_BY, "Helm")
        return key.startswith(prefixes) or is_helms or (key == INSTANCE and has_argos)

    return {
        field: {key: None for key, value in (dig(live, "metadata", field) or {}).items() if goes(key, value)}
        for field in ("labels", "annotations")
    }


def without(live: Json, *, of_helm: bool) -> Json:
    kept = {
        field: {key: value for key, value in (live["metadata"].get(field) or {}).items() if key not in gone}
        for field, gone in removal(live, of_helm=of_helm).items()
    }
    return live | {"metadata": live["metadata"] | kept}
