"""The stack outputs that follow from the settings alone."""

from typing import Any

from eyewall.config import ClusterConfig, firewall


def of_settings(config: ClusterConfig) -> dict[str, Any]:
    return {
        "clusterDnsIp": str(config.dns_service_ip),
        "clusterDnsIps": [str(address) for address in config.dns_service_ips],
        "clusterDomain": config.cluster_domain_suffix,
        "kubeProxyReplacement": config.kube_proxy_replacement,
        "nodeCapacity": config.node_capacity,
        "firewallPorts": [
            {key: value for key, value in port._asdict().items() if value} for port in firewall.firewall_ports(config)
        ],
    }
