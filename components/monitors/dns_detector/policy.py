"""The network policy that lets the path probes through a default deny."""

from eyewall.components import objects
from eyewall.config import ClusterConfig


def network_policy(config: ClusterConfig) -> objects.CustomObject:
    """It allows no DNS, so a policy that keeps pods from CoreDNS still shows. Answers pass as part of their flow."""
    names = config.names.dns_detector
    detectors = {"matchLabels": names.selector}
    # The probes are UDP. After a lost one, a refused TCP connection tells a hung detector from a broken path.
    ports = [{"ports": [{"port": str(names.path_port), "protocol": each} for each in ("UDP", "TCP")]}]
    spec = {
        "endpointSelector": detectors,
        # Otherwise Cilium would deny the detectors all that this policy does not name.
        "enableDefaultDeny": {"ingress": False, "egress": False},
        "ingress": [{"fromEndpoints": [detectors], "toPorts": ports}],
        "egress": [{"toEndpoints": [detectors], "toPorts": ports}],
    }
    return objects.CustomObject("cilium.io/v2", "CiliumNetworkPolicy", objects.metadata(names.name), spec)
