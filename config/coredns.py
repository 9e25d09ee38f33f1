"""The cluster's DNS."""

from typing import TYPE_CHECKING, Annotated, Unpack

from pydantic import Field

from eyewall.config import addresses, corefile, values
from eyewall.config.addon import Addon
from eyewall.config.base import Settings, section
from eyewall.config.names import TYPHOON

if TYPE_CHECKING:
    from eyewall.config import typed

MEMORY_LIMIT = "170Mi"

ServerBlock = Annotated[str, values.Parsed(corefile.parse_server_block, {"type": "string"})]
# Zones such as Active Directory's _msdcs have underscores, and people copy them with a final dot.
StubZone = Annotated[
    str,
    values.text(
        r"([-a-z0-9_]{1,63}\.)*[-a-z0-9_]{1,63}\.?", "a DNS name", "Use labels of a-z, 0-9, - and _, joined by dots."
    ),
]
ServiceName = Annotated[
    str,
    values.text(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?", "a Service name", "Use a-z, 0-9 and -, starting with a letter."),
]


class DnsCache(Settings):
    ttl_seconds: Annotated[int, values.whole_number(0, 86400)] = Field(
        30, description="The longest that an answer is kept. 0 turns the cache off."
    )
    capacity: Annotated[int, values.whole_number(1024, 10_000_000)] | None = Field(
        None, description="How many answers, and how many denials, are kept. Unset: CoreDNS's 9984."
    )
    prefetch: Annotated[int, values.whole_number(1, 10000)] | None = Field(
        None, description="Refresh an answer before it expires, once it was asked for this often."
    )
    serve_stale_seconds: values.Seconds | None = Field(
        None,
        description="Serve an expired answer for this long while it is refreshed. Not for the cluster's own names.",
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsCacheDict]) -> None: ...


class CoreDnsSettings(Addon):
    USED_WHILE_EXTERNAL = ("serviceName", "serviceIp")

    replicas: values.Replicas = Field(2, description="CoreDNS pods, spread over the nodes.")
    autoscaled: bool = Field(False, description="Leave the number of replicas to an autoscaler.")
    service_name: ServiceName = Field(
        TYPHOON.coredns.service,
        description="The DNS Service's name, also when it is external. Under `upstream` naming: `kube-dns`.",
    )
    service_ip: Annotated[tuple[addresses.IpAddress, ...], values.OneOrMany()] = Field(
        (), description="The DNS Service's address, one per IP family. Unset: the tenth of each Service range."
    )
    upstreams: addresses.Resolvers | None = Field(
        None, description="Resolvers for outside names, each `IP[:port]`. Unset: the node's. An empty list: none."
    )
    stub_zones: dict[StubZone, addresses.Resolvers] = Field(
        {}, description="Resolvers by zone. A resolver may be another Service's address."
    )
    cache: DnsCache = section("The cache of answers.")
    extra_server_blocks: Annotated[tuple[ServerBlock, ...], values.OneOrMany()] = Field(
        (), description="Whole server blocks to add to the Corefile, for other zones."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.CoreDnsSettingsDict]) -> None: ...
