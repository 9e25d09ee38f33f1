"""The Corefile. It has no `reload`: every replica would restart at once, so changes arrive by a rolling update."""

from eyewall.components.coredns import cache, entries, forward
from eyewall.components.coredns.syntax import block
from eyewall.config import ClusterConfig, constants, reverse_zones


def corefile(config: ClusterConfig) -> str:
    coredns = config.coredns
    blocks = [block(f".:{constants.DNS_PORT}", _root(config))]
    for zone, resolvers in sorted(coredns.stub_zones.items()):
        plugins = ["errors", _metrics(config), *forward.to_a_stub_zone(resolvers), *cache.of_a_stub_zone(config, zone)]
        blocks.append(block(f"{zone}:{constants.DNS_PORT}", plugins))
    blocks += [text.strip().splitlines() for text in coredns.extra_server_blocks]
    return "".join(f"{line}\n" for lines in blocks for line in lines)


def _root(config: ClusterConfig) -> list[str]:
    coredns = config.coredns
    reverse, record_ttl = " ".join(reverse_zones.ALL), cache.record_ttl(config)
    cluster = [f"pods {coredns.pod_records}"]
    cluster += [f"fallthrough {reverse}"] if coredns.upstreams != () else []
    cluster += [] if record_ttl is None else [f"ttl {record_ttl}"]
    return [
        "errors",
        *block(f"health :{config.names.coredns.health_port}", [f"lameduck {coredns.lameduck_seconds}s"]),
        f"ready :{config.names.coredns.ready_port}",
        *{"errors": block("log .", ["class error"]), "all": ["log"], "none": []}[coredns.query_log],
        *map(entries.rewrite, coredns.rewrites),
        *entries.hosts(coredns.hosts),
        *block(f"kubernetes {config.cluster_domain_suffix} {reverse}", cluster),
        _metrics(config),
        *forward.to_the_upstreams(coredns),
        *cache.of_the_root(config),
        "loadbalance",
    ]


def _metrics(config: ClusterConfig) -> str:
    return f"prometheus :{config.names.coredns.metrics_port}"
