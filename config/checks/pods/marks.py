"""Labels and annotations: none may be one that Eyewall or Kubernetes reads."""

import functools
import re
from collections.abc import Iterator

from eyewall.config.model import ClusterSettings
from eyewall.config.names import NAMINGS, Labels
from eyewall.config.pods.own import Pods, is_among
from eyewall.config.problems import Problem, error, warning

_READ_BY_US = "k8s-app eyewall.io/*"
_SET_BY_CONTROLLERS = "pod-template-hash controller-revision-hash pod-template-generation"
# By these, preflight finds static pods and other installers' kube-proxy.
_COMPONENTS = ("kube-proxy", "kube-apiserver", "kube-controller-manager")
_ANNOTATIONS = {
    "is Eyewall's own, and decides when pods restart or how they are updated": "eyewall.io/* pulumi.com/*",
    "is set by Eyewall, for the pod's own containers": """container.apparmor.security.beta.kubernetes.io/*
    kubectl.kubernetes.io/default-container""",
    "would make the object pass for Helm's": "meta.helm.sh/*",
    "is Kubernetes' own": """kubernetes.io/config.* deployment.kubernetes.io/* deprecated.daemonset.template.generation
    kubectl.kubernetes.io/last-applied-configuration controller.kubernetes.io/*
    scheduler.alpha.kubernetes.io/tolerations seccomp.security.alpha.kubernetes.io/*
    container.seccomp.security.alpha.kubernetes.io/*""",
}
# Half of what the API server allows, since Eyewall and others add theirs.
_MOST_BYTES = 128 * 1024


@functools.cache
def _named(*suffixes: str) -> frozenset[tuple[str, str]]:
    """The labels in every field of `config.names` that ends so, under either naming."""
    groups = [group for names in NAMINGS.values() for group in names if hasattr(group, "_asdict")]
    fields = [pair for group in groups for pair in group._asdict().items()]
    return frozenset(label for name, labels in fields if name.endswith(suffixes) for label in (labels or {}).items())


def label_fault(key: str, value: str, own: Labels) -> str | None:
    """Why pods with the labels `own` cannot also get this one."""
    if key in own:
        return None if own[key] == value else f"would change the pods' own {key}={own[key]}, by which they are found"
    if is_among(key, _SET_BY_CONTROLLERS):
        return "is set by Kubernetes, which tells a workload's old and new pods apart by it"
    if (
        is_among(key, _READ_BY_US)
        or (key, value) in _named("selector")
        or (key == "component" and value in _COMPONENTS)
    ):
        return "is how other pods are found, so a workload, Service, policy or monitor could take these for its own"
    return None


def common_label_fault(key: str, value: str) -> str | None:
    if key in dict(_named("selector", "labels")):
        return "has a key that Eyewall's objects already have, and are found by"
    if (key, value) == ("app.kubernetes.io/managed-by", "Helm"):
        return "would make the objects pass for Helm's"
    if re.match(r"(?!app\.kubernetes\.io/)([^/]*\.)?(kubernetes|k8s|cilium)\.io/", key):
        return "belongs to Kubernetes or Cilium, where labels can turn off a Service or widen a role"
    return label_fault(key, value, {})


def annotation_fault(key: str) -> str | None:
    return next((reason for reason, keys in _ANNOTATIONS.items() if is_among(key, keys)), None)


def check_common_labels(config: ClusterSettings) -> Iterator[Problem]:
    for key, value in config.common_labels.items():
        if fault := common_label_fault(key, value):
            yield error("commonLabels", f"{key}={value} {fault}. Use a key of your own, such as example.com/team.")


def check(pods: Pods) -> Iterator[Problem]:
    settings = pods.settings
    for key, value in settings.pod_labels.items():
        if fault := label_fault(key, value, pods.own_labels):
            yield error("podLabels", f"{key}={value} {fault}. Use a key of your own, such as example.com/team.")
    for name, annotations in (("annotations", settings.annotations), ("podAnnotations", settings.pod_annotations)):
        for key in annotations:
            if fault := annotation_fault(key):
                yield error(name, f"{key} {fault}. Remove it.")
        if sum(len(f"{key}{value}".encode()) for key, value in annotations.items()) > _MOST_BYTES:
            yield error(name, "are larger than 128 KiB, and the API server limits their size. Shorten them.")
    reloads = [key for key in (*settings.annotations, *settings.pod_annotations) if "reloader.stakater.com/" in key]
    if reloads and pods.others_wait_for_it:
        yield warning(
            "annotations" if reloads[0] in settings.annotations else "podAnnotations",
            f"{reloads[0]} lets Reloader restart {pods.own.title} with no proof and no undo. Eyewall restarts the "
            "pods itself when their settings change, so name only ConfigMaps and Secrets of your own there.",
        )
