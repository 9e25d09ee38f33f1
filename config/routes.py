"""Gateway API, Ingress and the other ways in which Cilium routes requests through Envoy."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from pydantic import Field

from eyewall.config import addresses, values
from eyewall.config.base import Settings, section
from eyewall.config.names import UPSTREAM

if TYPE_CHECKING:
    from eyewall.config import typed

TrafficPolicy = Literal["Cluster", "Local"]
TrustedHops = Annotated[int, values.whole_number(0, 255)]
ServiceName = Annotated[
    str,
    values.text(
        r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?", "a Service's name", "Use up to 63 of a-z, 0-9 and -, with a letter first."
    ),
]
AnnotationPrefix = Annotated[
    str,
    values.text(r"[A-Za-z0-9][-A-Za-z0-9_./]*", "the start of an annotation's key", "Write one such as example.com."),
]

_SECRETS = UPSTREAM.policy_secrets.namespace
_SECRETS_NAMESPACE = "Where the agents read TLS Secrets. Eyewall makes only the default one."
_SECRET_SYNC = "Have the operator copy each TLS Secret that is in use to `secretsNamespace`."
_PROXY_PROTOCOL = "Expect the PROXY protocol from a load balancer in front. Plain connections then fail."
_TRUSTED_HOPS = "How many proxies in front may name the client in `X-Forwarded-For`."


class HostNetwork(Settings):
    enable: bool = Field(False, description="Listen on the nodes' own addresses, with no load balancer.")
    node_selector: values.Labels = Field({}, description="Listen only on nodes with these labels.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.HostNetworkDict]) -> None: ...


class GatewayApi(Settings):
    enable: bool = Field(False, description="Serve Gateways and their routes. Install Gateway API's CRDs first.")
    gateway_class: bool = Field(True, description="Declare the GatewayClass `cilium`. Off: bring your own.")
    external_traffic_policy: TrafficPolicy = Field("Cluster", description="Of each Gateway's Service.")
    host_network: HostNetwork = section("Gateways on the nodes' own ports, which their listeners name.")
    alpn: bool = Field(False, description="Offer HTTP/2 to TLS clients. It turns `appProtocol` on too.")
    app_protocol: bool = Field(False, description="Talk to each backend as its Service port's `appProtocol` says.")
    proxy_protocol: bool = Field(False, description=_PROXY_PROTOCOL)
    trusted_hops: TrustedHops = Field(0, description=_TRUSTED_HOPS)
    secret_sync: bool = Field(True, description=_SECRET_SYNC)
    secrets_namespace: values.DnsLabel = Field(_SECRETS, description=_SECRETS_NAMESPACE)

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.GatewayApiDict]) -> None: ...


class IngressHostNetwork(HostNetwork):
    port: values.Port = Field(8080, description="The shared listener's port, for HTTP, HTTPS and TLS passthrough.")
    http_port: values.Port | None = Field(None, description="From Cilium 1.20, HTTP's own port. Unset: `port`.")
    https_port: values.Port | None = Field(None, description="The same for HTTPS.")
    tls_passthrough_port: values.Port | None = Field(None, description="The same for TLS passthrough.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.IngressHostNetworkDict]) -> None: ...

    @property
    def ports(self) -> dict[str, int]:
        """The ports that Envoy listens on, by the setting that names each."""
        own = {
            "httpPort": self.http_port,
            "httpsPort": self.https_port,
            "tlsPassthroughPort": self.tls_passthrough_port,
        }
        named = {name: port for name, port in own.items() if port}
        return named if len(named) == len(own) else {"port": self.port, **named}


class SharedService(Settings):
    name: ServiceName = Field("cilium-ingress", description="Its name in kube-system.")
    type: Literal["LoadBalancer", "NodePort", "ClusterIP"] = Field(
        "LoadBalancer", description="In host-network mode it is always `ClusterIP`."
    )
    address: addresses.IpAddress | None = Field(None, description="The load-balancer address to ask for.")
    load_balancer_class: values.LabelKey | None = Field(None, description="Which load balancer serves it.")
    external_traffic_policy: TrafficPolicy = Field("Cluster", description="`Local` keeps clients' addresses.")
    http_node_port: values.Port | None = Field(None, description="The NodePort of port 80. Unset: any.")
    https_node_port: values.Port | None = Field(None, description="The NodePort of port 443. Unset: any.")
    allocate_node_ports: bool = Field(True, description="Give a LoadBalancer Service NodePorts.")
    labels: values.Labels = Field({}, description="Further labels, such as those that a pool selects.")
    annotations: values.Annotations = Field({}, description="Such as a load balancer's options.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.SharedServiceDict]) -> None: ...


class DefaultSecret(Settings):
    namespace: values.DnsLabel | None = Field(None, description="The Secret's namespace.")
    name: values.DnsName | None = Field(None, description="The Secret's name.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DefaultSecretDict]) -> None: ...


class Ingress(Settings):
    enable: bool = Field(False, description="Serve Ingresses of the class `cilium`.")
    default_class: bool = Field(False, description="Also serve the Ingresses that name no class.")
    mode: Literal["dedicated", "shared"] = Field(
        "dedicated", description="A Service for each Ingress, or one for all. An Ingress's annotation wins."
    )
    service: SharedService = section("The Service that Ingresses share. It exists in either mode.")
    host_network: IngressHostNetwork = section("Ingresses on the nodes' own ports.")
    enforce_https: bool = Field(True, description="Redirect HTTP to HTTPS for each host that has a certificate.")
    default_secret: DefaultSecret = section("The certificate for a TLS host that names no Secret.")
    annotation_prefixes: tuple[AnnotationPrefix, ...] = Field(
        (
            "lbipam.cilium.io",
            "nodeipam.cilium.io",
            "service.beta.kubernetes.io",
            "service.kubernetes.io",
            "cloud.google.com",
        ),
        description="The annotations and labels that an Ingress passes on to its dedicated Service.",
    )
    proxy_protocol: bool = Field(False, description=_PROXY_PROTOCOL)
    trusted_hops: TrustedHops = Field(0, description=_TRUSTED_HOPS)
    secret_sync: bool = Field(True, description=_SECRET_SYNC)
    secrets_namespace: values.DnsLabel = Field(_SECRETS, description=_SECRETS_NAMESPACE)

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.IngressDict]) -> None: ...

    @property
    def service_type(self) -> str:
        return "ClusterIP" if self.host_network.enable else self.service.type


class EnvoyConfig(Settings):
    enable: bool = Field(False, description="Serve `CiliumEnvoyConfig` objects of your own.")
    secrets_namespace: values.DnsLabel = Field(_SECRETS, description=_SECRETS_NAMESPACE)

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvoyConfigDict]) -> None: ...


class L7LoadBalancer(Settings):
    enable: bool = Field(False, description="Balance requests, not connections, for Services that ask for it.")
    algorithm: Literal["round_robin", "least_request", "random"] = Field(
        "round_robin", description="How a request picks a backend, unless its Service says."
    )
    ports: tuple[values.Port, ...] = Field((), description="Do so for every Service with one of these ports.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.L7LoadBalancerDict]) -> None: ...
