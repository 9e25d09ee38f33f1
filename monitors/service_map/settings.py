"""What the pod's environment tells the monitor."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class AgentOptions:
    """The agents' settings that decide what belongs in their service lists."""

    ipv4: bool = True
    ipv6: bool = False
    kube_proxy_replacement: bool = False
    node_port: bool = False
    external_ips: bool = False
    topology: bool = False
    internal_traffic_policy: bool = True
    terminating_endpoints: bool = True
    service_proxy_name: str = ""

    def serves(self, ip: str) -> bool:
        return self.ipv6 if ":" in ip else self.ipv4


@dataclass(frozen=True)
class Settings:
    namespace: str
    agent_selector: str
    agent_container: str
    # As namespace/name. These must exist; `all_services` adds whatever else does.
    services: list[str]
    all_services: bool
    interval_seconds: float
    confirm_seconds: float
    timeout_seconds: float
    concurrency: int
    report_labels: dict[str, str]
    report_annotation: str
    # With a socket the monitor reads only its own node's agent; without, it runs the command in every agent's pod.
    socket: str = ""
    command: list[str] = field(default_factory=list)
    # Whether the command prints the kernel's maps after the service list.
    check_kernel: bool = False
    # For an agent whose image does not tell.
    cilium_version: str = ""
    agent_options: AgentOptions = field(default_factory=AgentOptions)
    node_name: str = ""
    pod_name: str = ""
    pod_uid: str = ""
    port: int = 0

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        given = json.loads(environment["MONITOR_SETTINGS"])
        return cls(
            agent_options=AgentOptions(**given.pop("agent_options")),
            interval_seconds=float(environment["CHECK_INTERVAL_SECONDS"]),
            namespace=environment["POD_NAMESPACE"],
            node_name=environment["NODE_NAME"],
            pod_name=environment["POD_NAME"],
            pod_uid=environment["POD_UID"],
            port=int(environment["PORT"]),
            **given,
        )

    @property
    def source(self) -> str:
        return "socket" if self.socket else "exec"
