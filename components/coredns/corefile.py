"""The Corefile. It has no `reload`: every replica would restart at once, so changes arrive by a rolling update."""

from collections.abc import Iterable

from eyewall.config import ClusterConfig, addresses, constants
from eyewall.config.coredns import DnsCache

# How long a stopping pod keeps answering, while nodes learn that it is gone. Well inside the grace period.
_LAMEDUCK = "5s"


def corefile(config: ClusterConfig) -> str:
    coredns = config.coredns
    blocks = [_block(f".:{constants.DNS_PORT}", _root(config))]
    for zone, resolvers in sorted(coredns.stub_zones.items()):
        plugins = ["errors", _metrics(config), *_forward(resolvers), *_cache(coredns.cache)]
        blocks.append(_block(f"{zone}:{constants.DNS_PORT}", plugins))
    blocks += [block.strip().splitlines() for block in coredns.extra_server_blocks]
    return "".join(f"{line}\n" for block in blocks for line in block)


def _block(head: str, lines: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


def _root(config: ClusterConfig) -> list[str]:
    upstreams = config.coredns.upstreams
    forwards = upstreams != ()
    reverse_zones = "in-addr.arpa ip6.arpa"
    cluster = ["pods insecure", f"fallthrough {reverse_zones}"] if forwards else ["pods insecure"]
    return [
        "errors",
        *_block(f"health :{config.names.coredns.health_port}", [f"lameduck {_LAMEDUCK}"]),
        f"ready :{config.names.coredns.ready_port}",
        *_block("log .", ["class error"]),
        *_block(f"kubernetes {config.cluster_domain_suffix} {reverse_zones}", cluster),
        _metrics(config),
        *(_forward(upstreams) if forwards else ()),
        *_cache(config.coredns.cache),
        "loadbalance",
    ]


def _metrics(config: ClusterConfig) -> str:
    return f"prometheus :{config.names.coredns.metrics_port}"


def _forward(resolvers: Iterable[addresses.Resolver] | None) -> list[str]:
    targets = " ".join(addresses.join_host_port(*resolver) for resolver in resolvers or ())
    return [f"forward . {targets or '/etc/resolv.conf'}", "loop"]


def _cache(cache: DnsCache) -> list[str]:
    if cache.ttl_seconds == 0:
        return []
    options = [f"{kind} {cache.capacity}" for kind in ("success", "denial") if cache.capacity]
    if cache.prefetch:
        options.append(f"prefetch {cache.prefetch}")
    if cache.serve_stale_seconds:
        options.append(f"serve_stale {cache.serve_stale_seconds}s")
    head = f"cache {cache.ttl_seconds}"
    return _block(head, options) if options else [head]
