"""The cluster's DNS."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from pydantic import Field

from eyewall.config import addresses, corefile, values
from eyewall.config.addon import Addon
from eyewall.config.base import Settings, section
from eyewall.config.names import TYPHOON

if TYPE_CHECKING:
    from eyewall.config import typed

MEMORY_LIMIT = "170Mi"
# How long a stopping pod keeps answering, while nodes learn that it is gone. Well inside the grace period.
LAMEDUCK_SECONDS = 5
DEFAULT_CAPACITY = 9984
# The release whose cache learnt to leave zones out. An older one does not start on that option.
CACHE_DISABLE_SINCE = (1, 9, 4)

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
    cluster_names: bool = Field(
        True, description="Keep answers from the cluster's domain too. False needs CoreDNS 1.9.4 or later."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsCacheDict]) -> None: ...


class DnsForwarder(Settings):
    max_concurrent: Annotated[int, values.whole_number(1, 2**31 - 1)] | None = Field(
        None, description="The most queries that a pod has open with them. Further ones are refused. Unset: no limit."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsForwarderDict]) -> None: ...


class CoreDnsSettings(Addon):
    USED_WHILE_EXTERNAL = ("serviceName", "serviceIp", "naming")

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
    forward: DnsForwarder = section("How queries are sent to `upstreams`.")
    stub_zones: dict[StubZone, addresses.Resolvers] = Field(
        {}, description="Resolvers by zone. A resolver may be another Service's address."
    )
    record_ttl_seconds: Annotated[int, values.whole_number(0, 3600)] | None = Field(
        None, description="How long a client may keep a Service's or pod's record. Unset: CoreDNS's 5."
    )
    pod_records: Literal["insecure", "verified", "disabled"] = Field(
        "insecure",
        description="Names such as `10-0-0-1.default.pod.cluster.local`: for any address, only for a pod of that "
        "namespace, or not at all. `verified` makes CoreDNS watch every pod, which takes memory.",
    )
    query_log: Literal["errors", "all", "none"] = Field(
        "errors", description="Which queries are logged, apart from those for zones of your own."
    )
    cache: DnsCache = section("The cache of answers.")
    extra_server_blocks: Annotated[tuple[ServerBlock, ...], values.OneOrMany()] = Field(
        (), description="Whole server blocks to add to the Corefile, for other zones."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.CoreDnsSettingsDict]) -> None: ...
