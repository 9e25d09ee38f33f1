"""The service-map monitor."""

from typing import Literal

from pydantic import Field

from eyewall.config import values
from eyewall.config.workload import Workload


class ServiceMapSettings(Workload):
    enable: bool = Field(True, description="Compare each agent's Services with the EndpointSlices. Only with Cilium.")
    source: Literal["exec", "socket"] = Field("exec", description="How the monitor reads the agents.")
    interval_seconds: values.Seconds = Field(30, description="The time between checks.")
