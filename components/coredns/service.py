"""The DNS Service, at the address that every kubelet hands to its pods."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig, constants


def service(config: ClusterConfig) -> core.ServiceInitArgs:
    addresses = config.dns_service_ips
    dual_stack = len(addresses) > 1
    ports = [
        core.ServicePortArgs(name="dns", port=constants.DNS_PORT, protocol="UDP"),
        core.ServicePortArgs(name="dns-tcp", port=constants.DNS_PORT, protocol="TCP"),
        core.ServicePortArgs(name="metrics", port=config.names.coredns.metrics_port, protocol="TCP"),
    ]
    annotations = unless_monitored(config, "coredns", config.names.coredns.metrics_port)
    return core.ServiceInitArgs(
        metadata=objects.metadata(config.coredns.service_name, config.names.coredns.service_labels, annotations),
        spec=core.ServiceSpecArgs(
            selector=config.names.coredns.service_selector,
            cluster_ip=str(addresses[0]),
            cluster_ips=[str(address) for address in addresses] if dual_stack else None,
            ip_families=[f"IPv{address.version}" for address in addresses] if dual_stack else None,
            # Left out, it would keep a second address after the cluster has given up that family.
            ip_family_policy="RequireDualStack" if dual_stack else "SingleStack",
            ports=ports,
        ),
    )
