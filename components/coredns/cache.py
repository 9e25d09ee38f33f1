"""The plugin `cache`."""

from collections.abc import Sequence

from eyewall.components.coredns import syntax
from eyewall.config import ClusterConfig, reverse_zones
from eyewall.config.coredns import CACHE_DISABLE_SINCE, DEFAULT_CAPACITY, DEFAULT_PREFETCH_WINDOW_SECONDS, DnsCache


def record_ttl(config: ClusterConfig) -> int | None:
    return 0 if _skips_records_by_ttl(config) else config.coredns.record_ttl_seconds


def of_the_root(config: ClusterConfig) -> list[str]:
    """A cache that serves stale never gets the cluster's records.

    Such a cache answers first and refreshes afterwards, so a headless Service would name pods that are long gone.
    """
    cache = config.coredns.cache
    if _skips_records_by_ttl(config):
        return _plugin(cache, ".", least_ttl=0)
    zones = [config.cluster_domain_suffix] if cache.serve_stale_seconds or not cache.cluster_names else []
    if cache.serve_stale_seconds and config.pod_addresses:
        zones += sorted({reverse_zones.holding(network) for network in (*config.pod_addresses, *config.service_cidr)})
    elif cache.serve_stale_seconds:
        # Another CNI gives pods their addresses, from any range.
        zones += reverse_zones.ALL
    return _plugin(cache, ".", of_the_cluster=zones)


def of_a_stub_zone(config: ClusterConfig, zone: str) -> list[str]:
    return _plugin(config.coredns.cache, zone)


def _skips_records_by_ttl(config: ClusterConfig) -> bool:
    """Every release skips a record that lives 0 seconds, once the least time to keep one is 0 too."""
    cache, release = config.coredns.cache, config.coredns_release
    can_disable = release and release >= CACHE_DISABLE_SINCE
    return bool(cache.ttl_seconds and cache.serve_stale_seconds and cache.cluster_names and not can_disable)


def _plugin(
    cache: DnsCache, zone: str, *, of_the_cluster: Sequence[str] = (), least_ttl: int | None = None
) -> list[str]:
    if cache.ttl_seconds == 0:
        return []
    options = []
    for kind, rules in cache.by_kind.items():
        capacity = rules.capacity or cache.capacity
        least = rules.min_ttl_seconds if least_ttl is None else least_ttl
        if least is not None:
            options.append(f"{kind} {capacity or DEFAULT_CAPACITY} {rules.ttl_seconds or cache.ttl_seconds} {least}")
        elif rules.ttl_seconds:
            options.append(f"{kind} {capacity or DEFAULT_CAPACITY} {rules.ttl_seconds}")
        elif capacity:
            options.append(f"{kind} {capacity}")
    for kind, rules in cache.by_kind.items():
        # A second line for one kind would replace the first.
        own = [each for each in rules.disabled_in(zone) if each not in of_the_cluster]
        if own or of_the_cluster:
            options.append(f"disable {kind} {' '.join([*own, *of_the_cluster])}")
    return syntax.plugin(f"cache {cache.ttl_seconds}", [*options, *_for_both_kinds(cache)])


def _for_both_kinds(cache: DnsCache) -> list[str]:
    options = []
    if cache.prefetch:
        has_window = cache.prefetch_window_seconds or cache.prefetch_percent
        window = f" {cache.prefetch_window_seconds or DEFAULT_PREFETCH_WINDOW_SECONDS}s" if has_window else ""
        percent = f" {cache.prefetch_percent}%" if cache.prefetch_percent else ""
        options.append(f"prefetch {cache.prefetch}{window}{percent}")
    if cache.serve_stale_seconds:
        mode = " verify" if cache.serve_stale_mode == "verify" else ""
        options.append(f"serve_stale {cache.serve_stale_seconds}s{mode}")
    if cache.servfail_seconds is not None:
        options.append(f"servfail {cache.servfail_seconds}s")
    return [*options, "keepttl"] if cache.keep_ttl else options
