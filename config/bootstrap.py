"""The files that start a control plane."""

from typing import TYPE_CHECKING, Annotated, Unpack

from pydantic import Field

from eyewall.config import addresses, constants, values
from eyewall.config.apiserver import ApiServer, Endpoint
from eyewall.config.base import Settings, section

if TYPE_CHECKING:
    from eyewall.config import typed

Days = Annotated[int, values.whole_number(1, 3650, "a number of days")]
# Four digits, because the token's generation is part of its six-character ID.
Generation = Annotated[int, values.whole_number(1, 9999)]
Servers = Annotated[tuple[addresses.ServerAddress, ...], values.OneOrMany()]
Issuer = Annotated[
    str,
    values.text(
        r"https://[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:[0-9]{1,5})?(/[-A-Za-z0-9._~]+)*/?",
        "an OIDC issuer",
        "Write an https URL with no query, such as https://oidc.example.com/prod.",
    ),
]


class KeyGenerations(Settings):
    kubernetes_ca: Generation = Field(1, description="Raise it to replace the Kubernetes CA. Guarded.")
    etcd_ca: Generation = Field(1, description="Raise it to replace etcd's CA. Guarded.")
    aggregation_ca: Generation = Field(1, description="Raise it to replace the aggregation CA. Guarded.")
    service_account_key: Generation = Field(1, description="Raise it to replace the service-account key. Guarded.")
    token: Generation = Field(1, description="Raise it to replace the bootstrap token. Joined nodes do not use it.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.KeyGenerationsDict]) -> None: ...


class Bootstrap(Settings):
    enable: bool = Field(False, description="Generate the control plane's keys and static pods.")
    etcd_servers: Servers = Field(
        (), description="The etcd members: names or addresses, with a port unless it is 2379."
    )
    extra_apiserver_names: Servers = Field(
        (), description="Names and addresses for the API server's certificate, besides those under `apiserver`."
    )
    secure_port: values.Port | None = Field(
        None,
        description="The port that the API server listens on. Unset: the endpoint's, or 6443 behind "
        "`apiserver.loadBalancer` or `apiserver.localProxy`.",
    )
    service_account_issuer: Annotated[tuple[Issuer, ...], values.OneOrMany()] = Field(
        (),
        description="The issuer of service-account tokens, then any earlier ones that stay valid. "
        "Unset: the `kubernetes` Service's full name.",
    )
    certificate_days: Days = Field(365, description="How long a newly issued certificate lasts. A CA lasts ten years.")
    renew_before_days: Days = Field(120, description="`pulumi up` renews a certificate with fewer days left than this.")
    key_generations: KeyGenerations = section("Counters that ask for new keys.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.BootstrapDict]) -> None: ...

    def listen_port(self, endpoint: Endpoint) -> int:
        is_proxied = endpoint.source.startswith(("apiserver.loadBalancer", "apiserver.localProxy"))
        return self.secure_port or (constants.APISERVER_PORT if is_proxied else endpoint.port)

    def admin_endpoint(self, apiserver: ApiServer, endpoint: Endpoint) -> Endpoint:
        """A proxy on every node's loopback address is of no use to a workstation, so prefer a node itself."""
        if endpoint.is_loopback and apiserver.control_plane:
            return Endpoint(apiserver.control_plane[0].host, self.listen_port(endpoint), "apiserver.controlPlane")
        return endpoint
