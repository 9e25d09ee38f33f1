"""Where pods find the API server before Services work."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Unpack

from pydantic import Field

from eyewall.config import addresses, constants, values
from eyewall.config.base import Settings

if TYPE_CHECKING:
    from eyewall.config import typed

LOOPBACK = addresses.Server("127.0.0.1")


class Endpoint(NamedTuple):
    """A bare host, a port, and the setting that they came from."""

    host: str
    port: int
    source: str

    @property
    def url(self) -> str:
        return f"https://{addresses.join_host_port(self.host, self.port)}"

    @property
    def is_loopback(self) -> bool:
        return addresses.is_loopback(self.host)


class LoadBalancer(Settings):
    domain: addresses.ServerAddress | None = Field(None, description="The load balancer's name. Wins over `address`.")
    address: addresses.ServerAddress | None = Field(None, description="The load balancer's IP address.")
    port: values.Port | None = Field(None, description="The load balancer's port. Unset: 6443.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.LoadBalancerDict]) -> None: ...


class LocalProxy(Settings):
    port: values.Port = Field(constants.APISERVER_PORT, description="The proxy's port on 127.0.0.1.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.LocalProxyDict]) -> None: ...


class ApiServer(Settings):
    host: addresses.ServerAddress | None = Field(None, description="First choice: a name, an address or an https URL.")
    port: values.Port | None = Field(
        None, description="Overrides the port of any source. Unset: the source's, or 6443."
    )
    load_balancer: LoadBalancer | None = Field(None, description="Second choice: a load balancer for the API servers.")
    local_proxy: LocalProxy | None = Field(None, description="Third choice: a proxy on every node's loopback address.")
    control_plane: Annotated[tuple[addresses.ServerAddress, ...], values.OneOrMany()] = Field(
        (), description="Last choice: the first of these control-plane nodes."
    )
    config_maps: Literal["managed", "existing"] = Field(
        "managed",
        description="`existing`: the ConfigMaps `in-cluster` and `kubeconfig-in-cluster` are already there, as on "
        "Typhoon, and pods use the endpoint in them.",
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ApiServerDict]) -> None: ...

    def candidates(self) -> Iterator[Endpoint]:
        """Yield every endpoint that the settings name, best first."""
        if self.host:
            yield self.endpoint_at(self.host, "apiserver.host")
        if balancer := self.load_balancer:
            for name, server in (("domain", balancer.domain), ("address", balancer.address)):
                if server:
                    yield self.endpoint_at(server, f"apiserver.loadBalancer.{name}", balancer.port)
        if self.local_proxy:
            yield self.endpoint_at(LOOPBACK, "apiserver.localProxy", self.local_proxy.port)
        for server in self.control_plane:
            yield self.endpoint_at(server, "apiserver.controlPlane")

    def endpoint_at(self, server: addresses.Server, source: str, port: int | None = None) -> Endpoint:
        return Endpoint(server.host, self.port or port or server.port or constants.APISERVER_PORT, source)

    @property
    def config_maps_runner(self) -> Literal["ours", "external"]:
        return "ours" if self.config_maps == "managed" else "external"

    @property
    def endpoint(self) -> Endpoint | None:
        return next(self.candidates(), None)
