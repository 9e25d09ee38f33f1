"""The plan: every system as a part, for one set of settings. Whatever needs a list of add-ons reads this one."""

import importlib
from collections.abc import Sequence
from typing import NamedTuple

from eyewall.changes.outline import POD_NETWORK
from eyewall.changes.snapshot import OFF
from eyewall.components.part import OpenPort, Part
from eyewall.config import ClusterConfig

# Each is a folder here with a function `part(config)`. A system comes after those that it needs.
SYSTEMS = (
    "bootstrap",
    "endpoint",
    "kube_proxy",
    "hubble_certificates",
    "hubble_services",
    "cilium",
    "flannel",
    "coredns",
    "hubble_relay",
    "hubble_ui",
    "monitors.service_map",
    "monitors.dns_detector",
    "monitors.alerts",
    "monitors.scraping",
    "monitors.dashboard",
    "record",
)


class Plan(NamedTuple):
    config: ClusterConfig
    parts: Sequence[Part]

    @property
    def firewall_ports(self) -> list[OpenPort]:
        cni_first = sorted(self.parts, key=lambda part: part.provides != POD_NETWORK)
        return [port for part in cni_first if part.runner != OFF for port in part.ports]


def plan(config: ClusterConfig) -> Plan:
    return Plan(config, [part_of(system, config) for system in SYSTEMS])


def part_of(system: str, config: ClusterConfig) -> Part:
    part: Part = importlib.import_module(f"eyewall.components.{system}").part(config)
    return part
