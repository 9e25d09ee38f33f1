"""Adds a workload's pod settings to the pod that its builder made. The model's checks have ruled out every clash."""

import copy
from collections.abc import Mapping
from typing import Any

from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta

from eyewall.config.base import Shape
from eyewall.config.workload import Workload

# The model has one class where Kubernetes has two with the same fields. By that class, and the field that holds it.
_TWINS = {
    ("PodAffinity", "pod_anti_affinity"): "PodAntiAffinity",
    ("ConfigMapKeySelector", "secret_key_ref"): "SecretKeySelector",
    ("ConfigMapProjection", "secret"): "SecretProjection",
}


def applied(spec: core.PodSpecArgs, settings: Workload, selector: Mapping[str, str]) -> core.PodSpecArgs:
    """A copy of `spec` with the settings in it. `selector` finds the workload's own pods."""
    pod: Any = copy.copy(spec)
    pod.containers = [_container(each, settings, is_main=not index) for index, each in enumerate(pod.containers)]
    pod.volumes = _joined(pod.volumes, _args(settings.volumes))
    pod.affinity = _merged(
        pod.affinity, _args(settings.affinity) if settings.affinity and settings.affinity.data else None
    )
    pod.topology_spread_constraints = _spread(pod.topology_spread_constraints, settings, selector)
    pod.priority_class_name = settings.priority_class_name or pod.priority_class_name
    pod.dns_policy = settings.dns_policy or pod.dns_policy
    shared = [each.name for each in pod.image_pull_secrets or ()]
    own = [
        core.LocalObjectReferenceArgs(name=name)
        for name in dict.fromkeys(settings.image_pull_secrets)
        if name not in shared
    ]
    pod.image_pull_secrets = _joined(pod.image_pull_secrets, own)
    result: core.PodSpecArgs = pod
    return result


def _container(original: Any, settings: Workload, *, is_main: bool) -> Any:
    container, variables = copy.copy(original), _args(settings.extra_env) or []
    for variable in (each for each in variables if each.value):
        variable.value = _as_text(variable.value)
    container.env = _joined(container.env, variables)
    container.volume_mounts = _joined(container.volume_mounts, _args(settings.mounts))
    if is_main:
        container.args = _joined(container.args, list(map(_as_text, settings.extra_args)))
    return container


def _as_text(text: str) -> str:
    """The kubelet would expand $(NAME). It turns $$ back into $."""
    return text.replace("$", "$$")


def _spread(ours: Any, settings: Workload, selector: Mapping[str, str]) -> Any:
    """The API server takes one constraint for each key and strictness, so the user's takes the place of ours."""
    theirs = _args(settings.topology_spread_constraints) or []
    for each in theirs:
        each.label_selector = each.label_selector or meta.LabelSelectorArgs(match_labels=dict(selector))
    taken = {(each.topology_key, each.when_unsatisfiable) for each in theirs}
    kept = [each for each in ours or () if (each.topology_key, each.when_unsatisfiable) not in taken]
    return [*kept, *theirs] or None


def _joined(ours: Any, theirs: Any) -> Any:
    return [*(ours or ()), *theirs] if theirs else ours


def _merged(ours: Any, theirs: Any) -> Any:
    if ours is None or theirs is None:
        return theirs if ours is None else ours
    if isinstance(ours, list):
        return [*ours, *theirs]
    names = {*vars(ours), *vars(theirs)}
    return type(ours)(**{name: _merged(getattr(ours, name), getattr(theirs, name)) for name in names})


def _args(value: object, field: str = "") -> Any:
    """The SDK's typed `Args`, since that is what a transformation expects."""
    if isinstance(value, Shape):
        name = _TWINS.get((type(value).__name__, field), type(value).__name__)
        kind = getattr(meta if name.startswith("LabelSelector") else core, f"{name}Args")
        return kind(**{inner: _args(item, inner) for inner, item in value})
    if isinstance(value, tuple):
        return [_args(item, field) for item in value] or None
    return (dict(value) or None) if isinstance(value, dict) else value
