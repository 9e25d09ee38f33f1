"""The DNS detector, which resolves a Service name on every node."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="monitors.dns",
        title="the DNS detector",
        runner="ours" if config.monitors.dns.enable else "off",
        builder=f"{__name__}.build",
        component="DnsDetector",
        provides=outline.DNS_REPORTS,
        after=outline.WORKING_NETWORK,
    )
