"""Eyewall's Grafana dashboard."""

from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="monitors.dashboard",
        title="the Grafana dashboard",
        runner="ours" if config.monitors.dashboard.enable else "off",
        builder=f"{__name__}.build",
        component="Dashboard",
    )
