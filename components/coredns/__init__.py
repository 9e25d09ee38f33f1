"""CoreDNS."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig
from eyewall.config.names import selector_in_any_naming


def part(config: ClusterConfig) -> Part:
    address = ",".join(map(str, config.dns_service_ips))
    return Part(
        key="coredns",
        title="CoreDNS",
        runner=config.coredns.runner,
        builder=f"{__name__}.build",
        component="CoreDNS",
        provides=outline.DNS,
        after=(*outline.HOST_NETWORK, outline.SERVICE_PROXY, outline.POD_NETWORK),
        protected_from="all",
        workloads=[
            outline.Workload(
                "CoreDNS",
                "Deployment",
                config.names.coredns.name,
                config.image("coredns"),
                selector_in_any_naming(lambda names: names.coredns.selector),
            )
        ],
        outage="no name would resolve until new pods are ready",
        how_to_leave="set coredns.external to true",
        when_turned_off="No pod resolves a name until something else serves DNS.",
        when_turned_on=f"Pods use it only if their kubelet's clusterDNS is {address}.",
    )
