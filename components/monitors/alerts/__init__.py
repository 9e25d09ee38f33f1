"""What the Prometheus operator needs to scrape both monitors and alert on them."""

from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="monitors.prometheus",
        title="the monitors' alerts",
        runner="ours" if config.monitors.prometheus.enable else "off",
        builder=f"{__name__}.build",
        component="MonitorAlerts",
    )
