"""The Kubernetes version, and the distribution, which no object names outright."""

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cluster import ownership
from eyewall.cluster.installation import Installation
from eyewall.config import versions
from eyewall.config.names import TYPHOON


def convert(conversion: Conversion) -> None:
    found = conversion.found
    if version := versions.leading_version(found.version):
        conversion.set("kubernetesVersion", str(version), "the API server's version")
    if conversion.record and conversion.record.written:
        distribution, sign = conversion.record.unless_default("distribution") or "typhoon", "as Eyewall recorded it"
    else:
        distribution, sign = distribution_of(found)
    conversion.set("distribution", distribution, "the distribution", sign)


def distribution_of(found: Installation) -> tuple[str, str]:
    """The preset that fits, and the sign of it."""
    address, kubeconfig = (found.find("ConfigMap", name) for name in TYPHOON.endpoint)
    if any((dig(node, "status", "nodeInfo", "osImage") or "").startswith("Talos") for node in found.nodes):
        return "talos", "the nodes run it"
    if "+k3s" in found.version:
        return "k3s", "the API server's version says so"
    if found.find("ConfigMap", "kubeadm-config"):
        return "kubeadm", "the ConfigMap kubeadm-config is there"
    if address and kubeconfig:
        maker = "Eyewall's" if ownership.is_ours(address) else "its"
        return "typhoon", f"{maker} ConfigMaps for the API server's address are there"
    if kubeconfig:
        return "talos", f"its ConfigMap {TYPHOON.endpoint.kubeconfig_config_map} is there"
    return "kubeadm", "the nearest preset: nothing in the cluster names one"
