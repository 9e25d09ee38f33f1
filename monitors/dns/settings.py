"""What the DaemonSet tells the detector. The component has checked every value."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from eyewall.monitors.paths.timing import Timing


@dataclasses.dataclass(frozen=True)
class Settings:
    period_seconds: float
    timeout_seconds: float
    success_threshold_seconds: float
    failure_threshold_seconds: float
    stale_threshold_seconds: float
    condition_type: str
    cluster_domain: str
    # The type of the API server's own record: that of the first Service range.
    record_type: str
    # The DNS Service is the first of these that exists.
    service_names: list[str]
    outside_name: str | None
    fallback_resolvers: list[tuple[str, int]]
    # Further ways to the API server, as host and port.
    control_plane: list[tuple[str, int]]
    # The nodes that run a detector, as a label selector.
    node_selector: str
    lease: str
    verdict_annotation: str
    karmada_cluster: str | None
    # None when the paths are not probed.
    path_port: int | None
    # For the Leases that the detectors make.
    heartbeat_prefix: str
    roster_prefix: str
    lease_label: str
    heartbeat_annotation: str

    @property
    def timing(self) -> Timing:
        thresholds = self.failure_threshold_seconds, self.success_threshold_seconds
        return Timing(self.period_seconds, self.timeout_seconds, *thresholds)

    @property
    def heartbeat_seconds(self) -> float:
        """Just over half, which is under two writes a minute by default and leaves several rounds to try again."""
        return 0.52 * self.stale_threshold_seconds

    def silent_after_seconds(self, nodes: int) -> float:
        """A little short of the threshold, so that the verdict is out by then. A large cluster's takes longer."""
        return (0.92 - 0.08 * min(1, nodes / 5000)) * self.stale_threshold_seconds


@dataclasses.dataclass(frozen=True)
class Pod:
    """Where this detector runs."""

    node: str
    namespace: str
    addresses: list[str]
    port: int
    # The API server as the nodes reach it, without a Service.
    api_host: str
    api_port: int
    resolv_conf: Path
    memory_dir: Path
    karmada_dir: Path

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        return cls(
            node=environment["NODE_NAME"],
            namespace=environment["POD_NAMESPACE"],
            addresses=environment["POD_IPS"].split(","),
            port=int(environment["PORT"]),
            api_host=environment["APISERVER_HOST"].strip("[]"),
            api_port=int(environment["APISERVER_PORT"]),
            resolv_conf=Path(environment.get("RESOLV_CONF", "/etc/resolv.conf")),
            memory_dir=Path(environment["MEMORY_DIR"]),
            karmada_dir=Path(environment.get("KARMADA_DIR", "")),
        )


def load(environment: Mapping[str, str]) -> tuple[Settings, Pod]:
    return Settings(**json.loads(environment["SETTINGS"])), Pod.from_environment(environment)
