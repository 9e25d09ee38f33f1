"""The Corefile. It has no `reload`: every replica would restart at once, so changes arrive by a rolling update."""

from collections.abc import Iterable, Sequence

from eyewall.config import ClusterConfig, addresses, constants, reverse_zones
from eyewall.config.coredns import CACHE_DISABLE_SINCE, DEFAULT_CAPACITY, LAMEDUCK_SECONDS, DnsCache

_CACHES = ("success", "denial")


def corefile(config: ClusterConfig) -> str:
    coredns = config.coredns
    blocks = [_block(f".:{constants.DNS_PORT}", _root(config))]
    for zone, resolvers in sorted(coredns.stub_zones.items()):
        plugins = ["errors", _metrics(config), *_forward(resolvers), *_cache(coredns.cache, _capacities(coredns.cache))]
        blocks.append(_block(f"{zone}:{constants.DNS_PORT}", plugins))
    blocks += [block.strip().splitlines() for block in coredns.extra_server_blocks]
    return "".join(f"{line}\n" for block in blocks for line in block)


def _block(head: str, lines: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def _root(config: ClusterConfig) -> list[str]:
    coredns = config.coredns
    forwards = coredns.upstreams != ()
    reverse = "in-addr.arpa ip6.arpa"
    record_ttl, cache_options = _cluster_names_in_the_cache(config)
    cluster = [f"pods {coredns.pod_records}"]
    cluster += [f"fallthrough {reverse}"] if forwards else []
    cluster += [] if record_ttl is None else [f"ttl {record_ttl}"]
    forwarder = [f"max_concurrent {coredns.forward.max_concurrent}"] if coredns.forward.max_concurrent else []
    return [
        "errors",
        *_block(f"health :{config.names.coredns.health_port}", [f"lameduck {LAMEDUCK_SECONDS}s"]),
        f"ready :{config.names.coredns.ready_port}",
        *{"errors": _block("log .", ["class error"]), "all": ["log"], "none": []}[coredns.query_log],
        *_block(f"kubernetes {config.cluster_domain_suffix} {reverse}", cluster),
        _metrics(config),
        *(_forward(coredns.upstreams, forwarder) if forwards else ()),
        *_cache(coredns.cache, cache_options),
        "loadbalance",
    ]


def _metrics(config: ClusterConfig) -> str:
    return f"prometheus :{config.names.coredns.metrics_port}"


def _forward(resolvers: Iterable[addresses.Resolver] | None, options: Sequence[str] = ()) -> list[str]:
    targets = " ".join(addresses.join_host_port(*resolver) for resolver in resolvers or ())
    head = f"forward . {targets or '/etc/resolv.conf'}"
    return [*(_block(head, options) if options else [head]), "loop"]


def _cluster_names_in_the_cache(config: ClusterConfig) -> tuple[int | None, list[str]]:
    """The records' TTL and the cache's options. A cache that serves stale never gets the cluster's records.

    Such a cache answers first and refreshes afterwards, so a headless Service would name pods that are long gone.
    """
    cache, release, record_ttl = config.coredns.cache, config.coredns_release, config.coredns.record_ttl_seconds
    zones = [config.cluster_domain_suffix]
    if not cache.ttl_seconds or (cache.cluster_names and not cache.serve_stale_seconds):
        return record_ttl, _capacities(cache)
    if cache.cluster_names and not (release and release >= CACHE_DISABLE_SINCE):
        # Every release skips a record that lives 0 seconds, once the least time to keep one, the last number, is 0.
        return 0, [f"{kind} {cache.capacity or DEFAULT_CAPACITY} {cache.ttl_seconds} 0" for kind in _CACHES]
    if cache.serve_stale_seconds:
        zones += sorted({reverse_zones.holding(network) for network in (*config.pod_cidr, *config.service_cidr)})
    return record_ttl, [*_capacities(cache), *(f"disable {kind} {' '.join(zones)}" for kind in _CACHES)]


def _capacities(cache: DnsCache) -> list[str]:
    return [f"{kind} {cache.capacity}" for kind in _CACHES if cache.capacity]


def _cache(cache: DnsCache, first_options: list[str]) -> list[str]:
    if cache.ttl_seconds == 0:
        return []
    options = list(first_options)
    if cache.prefetch:
        options.append(f"prefetch {cache.prefetch}")
    if cache.serve_stale_seconds:
        options.append(f"serve_stale {cache.serve_stale_seconds}s")
    head = f"cache {cache.ttl_seconds}"
    return _block(head, options) if options else [head]
