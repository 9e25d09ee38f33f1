"""Hubble, Cilium's flow observer, and its Relay."""

from typing import TYPE_CHECKING, Annotated, Unpack

from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings, section
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed

HubbleMetric = Annotated[
    str,
    values.text(
        r"(dns|drop|flow|flows-to-world|http|httpV2|icmp|kafka|policy|port-distribution|sctp|tcp)"
        r"(:[-A-Za-z0-9_=;,|.]+)?",
        "a Hubble metric",
        "Use dns, drop, flow, flows-to-world, httpV2, icmp, policy, port-distribution or tcp, "
        "with any options after a colon.",
    ),
]


class HubbleRelay(Workload):
    enable: bool = Field(False, description="Run Hubble Relay, with generated certificates.")
    replicas: values.Replicas = Field(1, description="Relay pods.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleRelayDict]) -> None: ...


class Hubble(Settings):
    enable: bool = Field(True, description="Observe flows in each agent.")
    metrics: tuple[HubbleMetric, ...] = Field(
        ("dns", "drop", "tcp", "flow", "port-distribution", "icmp", "httpV2"),
        description="Metrics to serve on port 9965. An empty list turns them off.",
    )
    relay: HubbleRelay = section("One API for the flows of every node.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleDict]) -> None: ...
