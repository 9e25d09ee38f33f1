"""The cluster's DNS."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from pydantic import Field

from eyewall.config import addresses, corefile, proxy_flags, values
from eyewall.config.addon import Addon
from eyewall.config.base import Settings, section
from eyewall.config.dns_entries import NAME, NAME_HINT, DnsHosts, DnsRewrite
from eyewall.config.names import TYPHOON
from eyewall.config.problems import show

if TYPE_CHECKING:
    from eyewall.config import typed

MEMORY_LIMIT = "170Mi"
LAMEDUCK_SECONDS = 5
TLS_PORT = 853
# CoreDNS's own defaults.
DEFAULT_CAPACITY = 9984
DEFAULT_MIN_TTL_SECONDS = 5
DEFAULT_PREFETCH_WINDOW_SECONDS = 60
DEFAULT_HEALTH_CHECK_INTERVAL = "500ms"
# The release whose cache learnt to leave zones out. An older one does not start on that option.
CACHE_DISABLE_SINCE = (1, 9, 4)

ServerBlock = Annotated[str, values.Parsed(corefile.parse_server_block, {"type": "string"})]
StubZone = Annotated[str, values.text(NAME, "a DNS name", NAME_HINT)]
AnyZone = Annotated[str, values.text(rf"\.|{NAME}", "a zone", f"{NAME_HINT} A dot alone is every zone.")]
Capacity = Annotated[int, values.whole_number(1024, 10_000_000)]
ServiceName = Annotated[
    str,
    values.text(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?", "a Service name", "Use a-z, 0-9 and -, starting with a letter."),
]


def _parse_interval(value: object) -> str:
    # Below this, CoreDNS's timers keep a core busy.
    if not 0.001 <= proxy_flags.seconds_in(str(value)) <= 86400:
        raise ValueError(f"{show(value)} is not a time from 1ms to 24h. Write one such as 500ms or 10s.")
    return str(value)


Interval = Annotated[str, values.Parsed(_parse_interval, {"type": "string"})]


def holds(zone: str, name: str) -> bool:
    """Whether a name is a zone's own, or lies inside it."""
    return zone == "." or f".{name.removesuffix('.')}".endswith(f".{zone.removesuffix('.')}")


class DnsCacheRules(Settings):
    capacity: Capacity | None = Field(None, description="How many are kept. Unset: the cache's `capacity`.")
    ttl_seconds: values.Seconds | None = Field(
        None, description="The longest that one is kept. Unset: the cache's `ttlSeconds`."
    )
    min_ttl_seconds: Annotated[int, values.whole_number(0, 86400)] | None = Field(
        None, description="The shortest, even where the record asks for less. Unset: CoreDNS's 5."
    )
    disable: Annotated[tuple[AnyZone, ...], values.OneOrMany()] = Field(
        (), description="Zones for which none is kept, or `.` for all. Needs CoreDNS 1.9.4 or later."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsCacheRulesDict]) -> None: ...

    def disabled_in(self, zone: str) -> list[str]:
        """Those of `disable` that matter to the server block of a zone."""
        return [each for each in self.disable if holds(zone, each) or holds(each, zone)]


class DnsCache(Settings):
    ttl_seconds: Annotated[int, values.whole_number(0, 86400)] = Field(
        30, description="The longest that an answer is kept. 0 turns the cache off."
    )
    capacity: Capacity | None = Field(
        None, description="How many answers, and how many denials, are kept. Unset: CoreDNS's 9984."
    )
    success: DnsCacheRules = section("Rules for answers alone.")
    denial: DnsCacheRules = section("Rules for denials alone: a name that does not exist, or has no such record.")
    servfail_seconds: Annotated[int, values.whole_number(0, 300)] | None = Field(
        None, description="How long a resolver's failure is kept. Unset: CoreDNS's 5. Needs CoreDNS 1.9.4 or later."
    )
    keep_ttl: bool = Field(
        False, description="Answer with a record's first TTL, not with what is left. Needs CoreDNS 1.10.1 or later."
    )
    prefetch: Annotated[int, values.whole_number(1, 10000)] | None = Field(
        None, description="Refresh an answer before it expires, once it was asked for this often."
    )
    prefetch_window_seconds: values.Seconds | None = Field(
        None, description="The longest gap between two of those queries. Unset: CoreDNS's 60."
    )
    prefetch_percent: Annotated[int, values.whole_number(10, 90)] | None = Field(
        None, description="The share of its time that an answer has left when it is refreshed. Unset: CoreDNS's 10."
    )
    serve_stale_seconds: values.Seconds | None = Field(
        None,
        description="Serve an expired answer for this long while it is refreshed. Not for the cluster's own names.",
    )
    serve_stale_mode: Literal["immediate", "verify"] = Field(
        "immediate",
        description="`verify` asks the resolver first, and serves stale only if that fails. Needs CoreDNS 1.9.2 or "
        "later.",
    )
    cluster_names: bool = Field(
        True, description="Keep answers from the cluster's domain too. False needs CoreDNS 1.9.4 or later."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.DnsCacheDict]) -> None: ...

    @property
    def by_kind(self) -> dict[str, DnsCacheRules]:
        return {"success": self.success, "denial": self.denial}


class DnsForwarder(Settings):
    max_concurrent: Annotated[int, values.whole_number(1, 2**31 - 1)] | None = Field(
        None, description="The most queries that a pod has open with them. Further ones are refused. Unset: no limit."
    )
    policy: Literal["random", "round_robin", "sequential"] = Field(
        "random", description="Which upstream is asked first. `sequential`: always the first that is healthy."
    )
    force_tcp: bool = Field(False, description="Ask over TCP, also for a query that came over UDP.")
    prefer_udp: bool = Field(False, description="Ask over UDP first, also for a query that came over TCP.")
    tls_server_name: values.DnsName | None = Field(
        None,
        description="Ask over TLS, and require a certificate for this name from a public authority. An upstream on "
        "port 53, or with none, is then asked on 853.",
    )
    except_zones: Annotated[tuple[StubZone, ...], values.OneOrMany()] = Field(
        (), description="Zones that are never sent there. Their queries fail, unless `hosts` has the name."
    )
    expire: Interval | None = Field(None, description="How long an idle connection is kept. Unset: CoreDNS's `10s`.")
    max_fails: Annotated[int, values.whole_number(0, 1000)] | None = Field(
        None, description="How many failed health checks an upstream may have. 0: no checks. Unset: CoreDNS's 2."
    )
    health_check_interval: Interval | None = Field(
        None, description="How often an upstream is checked once it has failed. Unset: CoreDNS's `500ms`."
    )
    health_check_name: StubZone | None = Field(
        None, description="The name whose NS record a check asks for. Unset: the root. Needs CoreDNS 1.9.2 or later."
    )
    health_check_recursion: bool = Field(True, description="Ask for recursion in a check.")
    fail_fast: bool = Field(
        False, description="Fail at once while every upstream is unhealthy. Needs CoreDNS 1.12.1 or later."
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
    hosts: DnsHosts = section("Names that CoreDNS answers itself.")
    rewrites: Annotated[tuple[DnsRewrite, ...], values.OneOrMany()] = Field(
        (), description="Names that are looked up under another name. The first entry that matches wins."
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
    # The pod's grace period is 30 seconds.
    lameduck_seconds: Annotated[int, values.whole_number(1, 25)] = Field(
        LAMEDUCK_SECONDS,
        description="How long a stopping pod keeps answering, while nodes learn that it is gone.",
    )
    extra_server_blocks: Annotated[tuple[ServerBlock, ...], values.OneOrMany()] = Field(
        (), description="Whole server blocks to add to the Corefile, for other zones."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.CoreDnsSettingsDict]) -> None: ...
