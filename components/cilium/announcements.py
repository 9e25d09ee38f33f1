"""Cilium's custom resources for LoadBalancer Services: address pools, and the policy that announces them."""

from typing import Any

from eyewall.components import objects
from eyewall.config import ClusterConfig, addresses

_POLICY = "eyewall"


def custom_objects(config: ClusterConfig) -> list[objects.CustomObject]:
    cilium = config.cilium
    pool_version = "cilium.io/v2" if cilium.version >= (1, 18) else "cilium.io/v2alpha1"
    found = []
    for name, pool in cilium.ip_pools.items():
        spec: dict[str, Any] = {"blocks": [_block(block) for block in pool.blocks]}
        if pool.service_selector:
            spec["serviceSelector"] = {"matchLabels": pool.service_selector}
        metadata = objects.metadata(name, namespaced=False)
        found.append(objects.CustomObject(pool_version, "CiliumLoadBalancerIPPool", metadata, spec))
    announcements = cilium.l2_announcements
    if announcements.enable and announcements.policy:
        spec = {"loadBalancerIPs": True, "externalIPs": True}
        if announcements.interfaces:
            spec["interfaces"] = list(announcements.interfaces)
        if announcements.node_selector:
            spec["nodeSelector"] = {"matchLabels": announcements.node_selector}
        metadata = objects.metadata(_POLICY, namespaced=False)
        found.append(objects.CustomObject("cilium.io/v2alpha1", "CiliumL2AnnouncementPolicy", metadata, spec))
    return found


def _block(block: addresses.Block) -> dict[str, str]:
    return {"cidr": str(block.network)} if block.network else {"start": str(block.first), "stop": str(block.last)}
