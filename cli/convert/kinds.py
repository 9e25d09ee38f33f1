"""Guesses what a file is, so that one of another kind is refused by name and not converted into nothing."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from eyewall.changes.adoption.existing import dig
from eyewall.cli.documents import refusal
from eyewall.config import ConfigError


class Kind(NamedTuple):
    name: str
    advice: str
    # The `--from` that reads it, if there is one.
    source: str = ""


_FROM_CLUSTER = "To convert what runs, use --from cluster."
_EXPECTED = {
    "helm": "values of Cilium's chart",
    "kubespray": "kubespray's group_vars",
    "typhoon": "a Typhoon module or its variables",
}
OTHER_CHART = Kind("the values of another chart", "Give those of Cilium's chart.")
_CHART_VALUES = Kind("values of Cilium's chart", "Use --from helm.", "helm")
_WRAPPER = Kind("a deployment tool's description of a Helm release", "Use --from helm.", "helm")
_GROUP_VARS = Kind("kubespray's group_vars", "Use --from kubespray.", "kubespray")
_TYPHOON = Kind("Typhoon's Terraform", "Use --from typhoon.", "typhoon")
_TERRAFORM = Kind(
    "Terraform", "Use --from typhoon for Typhoon's modules; pass a helm_release's values as YAML.", "typhoon"
)
HELM_IN_TERRAFORM = Kind("Terraform that installs a Helm chart", "Pass the output of `helm get values` to --from helm.")
INVENTORY = Kind("an Ansible inventory", "Give kubespray's group_vars folder to --from kubespray.")
_PLAYBOOK = Kind("an Ansible playbook or its tasks", "Give kubespray's group_vars folder to --from kubespray.")
_TALOS = Kind("a Talos machine configuration or a patch for one", _FROM_CLUSTER)
_KUBEADM = Kind("a kubeadm configuration", _FROM_CLUSTER)
MANIFESTS = Kind("rendered Kubernetes manifests", _FROM_CLUSTER)
_STACK_FILE = Kind("a stack file of Eyewall", "It needs no converting; check it with `eyewall validate`.")
_KUBECONFIG = Kind("a kubeconfig", "Pass it as --kubeconfig, with --from cluster.")
_DISTRIBUTION = Kind("the configuration of a distribution such as k3s, RKE2, k0s or kind", _FROM_CLUSTER)
_SCRIPT = Kind("a shell script", "If it installs Cilium, pass the output of `helm get values` to --from helm.")
_COREFILE = Kind("a Corefile", _FROM_CLUSTER)

# For text that is no YAML mapping. The first sign that is found decides.
_SIGNS = {
    r'^\s*source\s*=\s*".*(typhoon|render-bootstrap)': _TYPHOON,
    r'^(module|resource|variable|provider|data) "|^(terraform|locals) \{': _TERRAFORM,
    r"^\[(all|etcd|kube[-_]\w+|k8s[-_]cluster)[\w:-]*\]|\bansible_host=": INVENTORY,
    r"^#!|^\s*(helm|cilium) (install|upgrade)": _SCRIPT,
    r"^\S*:\d+ \{": _COREFILE,
    r"^- (hosts|name):": _PLAYBOOK,
    r"^- op: .*\s+path: /(machine|cluster)": _TALOS,
    r'^\w+\s*=\s*["\[{]': _TERRAFORM,
}
_TALOS_SECTIONS = ("network", "proxy", "apiServer", "controlPlane", "inlineManifests", "extraManifests", "etcd")
_CHART_ONLY = ("kubeProxyReplacement", "k8sServiceHost", "hubble", "ipam", "routingMode", "bpf", "l2announcements")
_WRAPPER_KINDS = ("Application", "ApplicationSet", "HelmChart", "HelmChartConfig", "HelmRelease", "Kustomization")
_K3S_FLAGS = ("cluster-cidr", "flannel-backend", "disable-kube-proxy", "tls-san", "write-kubeconfig-mode")


def refusal_of(file: str, source: str, kind: Kind | None) -> ConfigError:
    if kind is None:
        return refusal(file, f"does not hold {_EXPECTED[source]}. Check that it is the right file.")
    return refusal(file, f"looks like {kind.name}, not {_EXPECTED[source]}. {kind.advice}")


def require(source: str, file: str, documents: Iterable[Mapping[Any, Any]]) -> None:
    for document in documents:
        if (kind := of_document(document)) and kind.source != source:
            raise refusal_of(file, source, kind)


def require_text(source: str, file: str, content: bytes) -> None:
    """For a file that could not be parsed."""
    text = content.decode(errors="replace")
    kind = next((kind for sign, kind in _SIGNS.items() if re.search(sign, text[:20_000], re.MULTILINE)), None)
    if kind and kind.source != source:
        raise refusal_of(file, source, kind)


def of_document(document: Mapping[Any, Any]) -> Kind | None:
    if "apiVersion" in document and "kind" in document:
        return _of_object(document)
    config, names = document.get("config"), [key for key in document if isinstance(key, str)]
    settings = [*names, *(map(str, config) if isinstance(config, dict) else ())]
    has_chart_values = any(name in document or dig(document, "cilium", name) is not None for name in _CHART_ONLY)
    is_talos = "machine" in document or any(dig(document, "cluster", name) for name in _TALOS_SECTIONS)
    candidates = {
        _STACK_FILE: any(name.startswith("eyewall:") for name in settings)
        or (isinstance(document.get("apiserver"), dict) and not has_chart_values),
        # Before the others, since group_vars may hold variables of any name.
        _GROUP_VARS: any(
            name.startswith(("kube_network_", "kube_pods_", "kube_service_", "cilium_")) for name in names
        ),
        _TALOS: (is_talos or "talosVersion" in document) and not has_chart_values,
        INVENTORY: any(
            dig(group, "hosts") or dig(group, "children") for group in map(document.get, ("all", "k8s_cluster"))
        ),
        _DISTRIBUTION: any(name in document for name in _K3S_FLAGS),
        _WRAPPER: "releases" in document or "helmCharts" in document,
        _CHART_VALUES: has_chart_values,
        _TERRAFORM: "module" in document or "resource" in document,
    }
    return next((kind for kind, fits in candidates.items() if fits), None)


def _of_object(document: Mapping[Any, Any]) -> Kind | None:
    group, kind = str(document["apiVersion"]).partition("/")[0], document["kind"]
    if group.startswith(("kubeadm.", "kubeproxy.config.", "kubelet.config.")):
        return _KUBEADM
    if group == "v1alpha1":
        return _TALOS
    if group.startswith(("kind.", "k3d.", "k0s.", "k0sctl.", "eksctl.", "kops.")):
        return _DISTRIBUTION
    if kind == "Config" and "clusters" in document:
        return _KUBECONFIG
    if kind in _WRAPPER_KINDS:
        return _WRAPPER
    name = dig(document, "metadata", "name")
    is_rendered = kind in ("ConfigMap", "DaemonSet", "Deployment") and name in (
        "cilium",
        "cilium-config",
        "cilium-operator",
    )
    return MANIFESTS if is_rendered and not dig(document, "data", "values.yaml") else None


def of_unused(documents: Iterable[Mapping[Any, Any]]) -> Kind | None:
    """For files that held nothing to convert, where a weaker sign will do."""
    for document in documents:
        if "kind" in document and document["kind"] not in (*_WRAPPER_KINDS, "OCIRepository"):
            return MANIFESTS
        if any(name in document for name in ("replicaCount", "image", "serviceAccount", "nameOverride")):
            return OTHER_CHART
    return None
