"""The DNS Service, at the address that every kubelet hands to its pods."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects, pods
from eyewall.components.coredns.deployment import LABELS
from eyewall.config import ClusterConfig, names


def service(config: ClusterConfig) -> core.ServiceInitArgs:
    addresses = config.dns_service_ips
    dual_stack = len(addresses) > 1
    ports = [
        core.ServicePortArgs(name="dns", port=names.DNS_PORT, protocol="UDP"),
        core.ServicePortArgs(name="dns-tcp", port=names.DNS_PORT, protocol="TCP"),
        core.ServicePortArgs(name="metrics", port=names.COREDNS_METRICS_PORT, protocol="TCP"),
    ]
    annotations = pods.scrape_annotations(names.COREDNS_METRICS_PORT)
    return core.ServiceInitArgs(
        metadata=objects.metadata(config.coredns.service_name, LABELS, annotations),
        spec=core.ServiceSpecArgs(
            selector=names.COREDNS_SERVICE_SELECTOR,
            cluster_ip=str(addresses[0]),
            cluster_ips=[str(address) for address in addresses] if dual_stack else None,
            ip_families=[f"IPv{address.version}" for address in addresses] if dual_stack else None,
            ip_family_policy="RequireDualStack" if dual_stack else None,
            ports=ports,
        ),
    )
