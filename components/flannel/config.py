"""flannel's two configuration files."""

import json
from typing import Any

from eyewall.config import ClusterConfig

CNI_CONF = "cni-conf.json"
NET_CONF = "net-conf.json"


def files(config: ClusterConfig) -> dict[str, str]:
    plugins = [
        {"type": "flannel", "delegate": {"hairpinMode": True, "isDefaultGateway": True}},
        {"type": "portmap", "capabilities": {"portMappings": True}},
    ]
    documents = {
        CNI_CONF: {"name": "cbr0", "cniVersion": "0.3.1", "plugins": plugins},
        NET_CONF: _network(config),
    }
    return {name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()}


def _network(config: ClusterConfig) -> dict[str, Any]:
    network: dict[str, Any] = {} if 4 in config.families else {"EnableIPv4": False}
    for pods in config.pod_cidr:
        network |= {"Network": str(pods)} if pods.version == 4 else {"EnableIPv6": True, "IPv6Network": str(pods)}
    backend = {"Type": "vxlan", "Port": config.flannel.tunnel_port}
    if config.flannel.mtu:
        backend["MTU"] = config.flannel.mtu
    return {**network, "Backend": backend}
