"""The options of CoreDNS's cache and forwarder: against each other, and against the release that runs."""

from collections.abc import Iterator

from eyewall.config import values
from eyewall.config.base import camel
from eyewall.config.coredns import (
    CACHE_DISABLE_SINCE,
    DEFAULT_CAPACITY,
    DEFAULT_MIN_TTL_SECONDS,
    MEMORY_LIMIT,
    DnsForwarder,
)
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

# About what one answer or one denial takes.
_BYTES_PER_ENTRY = 500
# What kubeadm lets a Service's record live.
_USUAL_RECORD_SECONDS = 30
# The release that added each option. An older one does not start on it.
SINCE = {
    "cache.serveStaleSeconds": (1, 6, 6),
    "cache.serveStaleMode": (1, 9, 2),
    "cache.success.disable": CACHE_DISABLE_SINCE,
    "cache.denial.disable": CACHE_DISABLE_SINCE,
    "cache.servfailSeconds": (1, 9, 4),
    "cache.keepTtl": (1, 10, 1),
    "forward.maxConcurrent": (1, 6, 9),
    "forward.healthCheckRecursion": (1, 6, 9),
    "forward.healthCheckName": (1, 9, 2),
    "forward.failFast": (1, 12, 1),
}
_HEALTH_CHECKS = ("healthCheckInterval", "healthCheckName", "healthCheckRecursion", "failFast")


def check(config: ClusterSettings) -> Iterator[Problem]:
    coredns = config.coredns
    if not coredns.declared:
        return
    idle = dict(_without_effect(config))
    for name, reason in idle.items():
        yield warning(f"coredns.{name}", f"has no effect, since {reason}. Remove it.", "coredns")
    written = {"cache": bool(coredns.cache.ttl_seconds), "forward": coredns.upstreams != ()}
    release = config.coredns_release
    for name, since in SINCE.items():
        is_written = written[name.partition(".")[0]] and not coredns.setting(name).is_default
        if is_written and release and release < since:
            yield error(
                f"coredns.{name}",
                f"is an option that CoreDNS {release} lacks, so it would refuse to start. Remove it, or "
                f"{_newer(since)}.",
                "images.coredns",
            )
    if written["cache"]:
        yield from (*_memory(config), *_times(config), *_record_ttl(config), *_cluster_names_in_the_cache(config))
    if coredns.forward.tls_server_name and coredns.upstreams is None:
        yield error(
            "coredns.forward.tlsServerName",
            f"is {coredns.forward.tls_server_name}, and the node's resolvers are asked without TLS. List the servers "
            "that have this name in coredns.upstreams.",
            "coredns.upstreams",
        )


def _newer(since: tuple[int, int, int]) -> str:
    return f"set images.coredns to a tag of {'.'.join(map(str, since))} or later"


def _without_effect(config: ClusterSettings) -> Iterator[tuple[str, str]]:
    coredns = config.coredns
    cache, forward = coredns.cache, coredns.forward
    # The group, its keys, whether they are idle, and why. A cache that is off has a warning of its own.
    rules = [
        ("forward", _HEALTH_CHECKS, forward.max_fails == 0, "maxFails is 0, which turns health checks off"),
        ("forward", ("preferUdp",), forward.force_tcp, "forceTcp is true"),
        ("forward", ("preferUdp", "forceTcp"), bool(forward.tls_server_name), "TLS always runs over TCP"),
        ("forward", tuple(map(camel, DnsForwarder.model_fields)), coredns.upstreams == (), "upstreams is empty"),
    ]
    if cache.ttl_seconds:
        is_overruled = bool(cache.success.capacity and cache.denial.capacity)
        has_no_resolver = coredns.upstreams == () and not coredns.stub_zones
        rules += [
            ("cache", ("prefetchWindowSeconds", "prefetchPercent"), not cache.prefetch, "prefetch is not set"),
            ("cache", ("serveStaleMode",), not cache.serve_stale_seconds, "serveStaleSeconds is not set"),
            ("cache", ("capacity",), is_overruled, "success and denial each have their own"),
            (
                "cache",
                ("serveStaleSeconds",),
                has_no_resolver,
                "it is for answers from other resolvers and there is none",
            ),
        ]
    for group, keys, is_idle, reason in rules:
        names = (f"{group}.{key}" for key in keys if is_idle)
        yield from ((name, reason) for name in names if not coredns.setting(name).is_default)


def _memory(config: ClusterSettings) -> Iterator[Problem]:
    cache, resources = config.coredns.cache, config.coredns.resources
    limit = resources.limits.memory or max(MEMORY_LIMIT, resources.requests.memory or "0", key=values.amount_of)
    given = [
        (rules.capacity, f"{kind}.capacity") if rules.capacity else (cache.capacity or 0, "capacity")
        for kind, rules in cache.by_kind.items()
    ]
    largest, name = max(given)
    if largest and sum(size or DEFAULT_CAPACITY for size, _ in given) * _BYTES_PER_ENTRY > values.amount_of(limit):
        yield warning(
            f"coredns.cache.{name}",
            f"is {largest}, and so many entries may not fit the memory limit of {limit}, so CoreDNS would be "
            "killed as its cache fills. Lower it, or raise coredns.resources.limits.memory.",
            "coredns.resources",
        )


def _times(config: ClusterSettings) -> Iterator[Problem]:
    cache = config.coredns.cache
    harms = {"success": "name pods that are gone", "denial": "be told that a new Service does not exist"}
    for kind, rules in cache.by_kind.items():
        setting, least = f"coredns.cache.{kind}.minTtlSeconds", rules.min_ttl_seconds or 0
        if least > (most := rules.ttl_seconds or cache.ttl_seconds):
            yield error(
                setting,
                f"is {least}, above the {most} seconds that an answer is kept at most, so it would never hold. Lower "
                f"it, or raise {kind}.ttlSeconds.",
                "coredns.cache",
            )
        elif least > max(_USUAL_RECORD_SECONDS, config.coredns.record_ttl_seconds or 0):
            yield warning(
                setting,
                f"is {least}, and CoreDNS gives that TTL to the cluster's own names too, even where it does not keep "
                f"them. So for that long clients can {harms[kind]}. Use {_USUAL_RECORD_SECONDS} or less.",
                "coredns.recordTtlSeconds",
            )


def _record_ttl(config: ClusterSettings) -> Iterator[Problem]:
    """The cache holds the TTL of every answer between its two limits, also in a zone that it leaves out."""
    cache, wanted = config.coredns.cache, config.coredns.record_ttl_seconds
    # With an older release, 0 is how a cache that serves stale leaves the cluster's names out.
    if wanted is None or (wanted == 0 and cache.serve_stale_seconds):
        return
    least = DEFAULT_MIN_TTL_SECONDS if cache.success.min_ttl_seconds is None else cache.success.min_ttl_seconds
    if (given := min(max(wanted, least), cache.success.ttl_seconds or cache.ttl_seconds)) != wanted:
        limit = "minTtlSeconds" if given > wanted else "ttlSeconds"
        yield warning(
            "coredns.recordTtlSeconds",
            f"is {wanted}, but the cache gives clients {given}. Set coredns.cache.success.{limit} to {wanted}.",
            "coredns.cache",
        )


def _cluster_names_in_the_cache(config: ClusterSettings) -> Iterator[Problem]:
    coredns, release = config.coredns, config.coredns_release
    if release and release >= CACHE_DISABLE_SINCE:
        return
    newer = _newer(CACHE_DISABLE_SINCE)
    if release and not coredns.cache.cluster_names:
        yield error(
            "coredns.cache.clusterNames",
            f"is false, but CoreDNS {release} cannot leave a zone out of its cache, and would refuse to start. "
            f"Remove it, or {newer}.",
            "images.coredns",
        )
    elif coredns.cache.cluster_names and coredns.cache.serve_stale_seconds:
        for name in ("recordTtlSeconds", "cache.success.minTtlSeconds", "cache.denial.minTtlSeconds"):
            if seconds := coredns.setting(name).value:
                yield error(
                    f"coredns.{name}",
                    f"is {seconds}, but with this image only 0 is known to keep the cluster's names from being served "
                    f"stale. Remove it or cache.serveStaleSeconds, or {newer}.",
                    "coredns.cache",
                    "images.coredns",
                )
