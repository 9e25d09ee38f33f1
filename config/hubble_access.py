"""The ways in which Hubble's Relay and UI can be reached from outside the cluster. Each is off unless asked for."""

from typing import TYPE_CHECKING, Annotated, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings

if TYPE_CHECKING:
    from eyewall.config import typed

ROUTE_API_VERSION = "gateway.networking.k8s.io/v1"
HostPattern = Annotated[
    str,
    values.text(
        rf"(?=.{{1,253}}$)(?![0-9.]+$)(\*\.)?{values.DNS_LABEL}(\.{values.DNS_LABEL})*",
        "a host name",
        "Write a name in lower case, such as hubble.example.com or *.example.com, and no address, scheme or port.",
    ),
]
HostPatterns = Annotated[tuple[HostPattern, ...], values.OneOrMany()]


class HubbleService(Settings):
    type: Literal["ClusterIP", "NodePort", "LoadBalancer"] = Field(
        "ClusterIP", description="`NodePort` and `LoadBalancer` open it to clients outside the cluster."
    )
    node_port: values.Port | None = Field(None, description="Its port on every node. Unset: Kubernetes picks one.")
    annotations: values.Annotations = Field({}, description="Annotations, such as a load balancer's address.")
    labels: values.Labels = Field({}, description="Further labels, such as those that an address pool selects.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleServiceDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _has_node_ports(self) -> Self:
        if self.node_port and not self.is_open_to_the_outside:
            raise ValueError(
                f"nodePort is {self.node_port}, which the API server refuses for a ClusterIP Service. Set type to "
                "NodePort, or remove it."
            )
        return self

    @property
    def is_open_to_the_outside(self) -> bool:
        return self.type != "ClusterIP"


class HubbleIngressTls(Settings):
    secret_name: values.DnsName | None = Field(
        None, description="A TLS Secret in kube-system. Unset: the controller's default certificate."
    )
    hosts: HostPatterns = Field((), description="The hosts that it is for.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleIngressTlsDict]) -> None: ...


class HubbleIngress(Settings):
    enable: bool = Field(False, description="Declare an Ingress for the UI.")
    class_name: values.DnsName | None = Field(None, description="Its IngressClass. Unset: the cluster's default.")
    hosts: HostPatterns = Field((), description="The hosts that it answers for. It needs at least one.")
    tls: tuple[HubbleIngressTls, ...] = Field((), description="Certificates for those hosts.")
    annotations: values.Annotations = Field(
        {}, description="Annotations, such as those that make a controller ask for a login."
    )
    labels: values.Labels = Field({}, description="Further labels.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleIngressDict]) -> None: ...


class HubbleRouteParent(Settings):
    name: values.DnsName = Field(description="The Gateway's name.")
    namespace: values.DnsLabel | None = Field(None, description="Its namespace. Unset: kube-system.")
    section_name: values.DnsName | None = Field(None, description="One of its listeners. Unset: all.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleRouteParentDict]) -> None: ...


class HubbleRoute(Settings):
    enable: bool = Field(False, description="Declare an HTTPRoute for the UI. Gateway API's CRDs must be installed.")
    parents: tuple[HubbleRouteParent, ...] = Field((), description="The Gateways to attach to. It needs at least one.")
    hostnames: HostPatterns = Field((), description="The hosts that it answers for. Empty: all of the Gateway's.")
    annotations: values.Annotations = Field({}, description="Annotations.")
    labels: values.Labels = Field({}, description="Further labels.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HubbleRouteDict]) -> None: ...
