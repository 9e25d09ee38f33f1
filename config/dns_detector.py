"""The DNS detector."""

from pydantic import Field

from eyewall.config.workload import Workload


class DnsDetectorSettings(Workload):
    enable: bool = Field(True, description="Resolve `kubernetes.default` on every node.")
