"""Hubble, Cilium's flow observer, with its Relay and its UI."""

from typing import TYPE_CHECKING, Annotated, Unpack

from pydantic import Field

from eyewall.config import addresses, values
from eyewall.config.base import Settings, section
from eyewall.config.hubble_access import HostPatterns, HubbleIngress, HubbleRoute, HubbleService
from eyewall.config.workload import Resources, Workload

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
# It goes into nginx's configuration and into a page, so it may hold nothing that means something to either.
BaseUrl = Annotated[
    str,
    values.text(
        r"/([A-Za-z0-9][-A-Za-z0-9_.~]*/)*",
        "a base path",
        "Start and end with /, and use letters, digits and -_.~ between, as in /hubble/.",
    ),
]


class HubbleRelayTls(Settings):
    enable: bool = Field(False, description="Serve TLS, on Service port 443 and not 80.")
    mutual: bool = Field(False, description="Admit only clients with a certificate from Hubble's CA.")
    extra_dns_names: HostPatterns = Field((), description="Names in its certificate beside `*.hubble-relay.cilium.io`.")
    extra_ip_addresses: Annotated[tuple[addresses.IpAddress, ...], values.OneOrMany()] = Field(
        (), description="Addresses in its certificate."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleRelayTlsDict]) -> None: ...


class HubbleRelay(Workload):
    enable: bool = Field(False, description="Run Hubble Relay, with generated certificates.")
    replicas: values.Replicas = Field(1, description="Relay pods.")
    metrics: bool = Field(False, description="Serve Relay's own metrics on port 9966.")
    tls: HubbleRelayTls = section("TLS towards Relay's clients.")
    service: HubbleService = section("Relay's Service.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleRelayDict]) -> None: ...


class HubbleUiBackend(Settings):
    resources: Resources = section("CPU and memory of the backend.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleUiBackendDict]) -> None: ...


class HubbleUi(Workload):
    enable: bool = Field(False, description="Run Hubble UI. It needs Relay, and has no login.")
    replicas: values.Replicas = Field(1, description="UI pods.")
    base_url: BaseUrl = Field("/", description="The path under which it is served, such as `/hubble/`.")
    backend: HubbleUiBackend = section("The container that reads flows from Relay. The main one serves the pages.")
    service: HubbleService = section("The UI's Service.")
    ingress: HubbleIngress = section("An Ingress for the UI.")
    route: HubbleRoute = section("A Gateway API route for the UI.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleUiDict]) -> None: ...


class Hubble(Settings):
    enable: bool = Field(True, description="Observe flows in each agent.")
    metrics: tuple[HubbleMetric, ...] = Field(
        ("dns", "drop", "tcp", "flow", "port-distribution", "icmp", "httpV2"),
        description="Metrics to serve on port 9965. An empty list turns them off.",
    )
    relay: HubbleRelay = section("One API for the flows of every node.")
    ui: HubbleUi = section("A map of Services and their flows, in a browser.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleDict]) -> None: ...
