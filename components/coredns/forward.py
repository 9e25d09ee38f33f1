"""The plugin `forward`, with `loop` to guard it."""

from collections.abc import Iterable

from eyewall.components.coredns import syntax
from eyewall.config import addresses, constants
from eyewall.config.coredns import DEFAULT_HEALTH_CHECK_INTERVAL, TLS_PORT, CoreDnsSettings, DnsForwarder


def to_the_upstreams(coredns: CoreDnsSettings) -> list[str]:
    if coredns.upstreams == ():
        return []
    targets = _targets(coredns.upstreams or (), over_tls=bool(coredns.forward.tls_server_name))
    return [*syntax.plugin(f"forward . {targets or '/etc/resolv.conf'}", _options(coredns.forward)), "loop"]


def to_a_stub_zone(resolvers: Iterable[addresses.Resolver]) -> list[str]:
    return [f"forward . {_targets(resolvers)}", "loop"]


def _targets(resolvers: Iterable[addresses.Resolver], *, over_tls: bool = False) -> str:
    def target(address: addresses.Address, port: int) -> str:
        if over_tls:
            return "tls://" + addresses.join_host_port(address, TLS_PORT if port == constants.DNS_PORT else port)
        return addresses.join_host_port(address, port)

    return " ".join(target(*resolver) for resolver in resolvers)


def _options(forward: DnsForwarder) -> list[str]:
    checks = "" if forward.health_check_recursion else " no_rec"
    checks += f" domain {forward.health_check_name}" if forward.health_check_name else ""
    interval = forward.health_check_interval
    wanted = {
        f"max_concurrent {forward.max_concurrent}": forward.max_concurrent,
        f"except {' '.join(forward.except_zones)}": forward.except_zones,
        f"policy {forward.policy}": forward.policy != "random",
        "force_tcp": forward.force_tcp,
        "prefer_udp": forward.prefer_udp,
        f"expire {forward.expire}": forward.expire,
        f"max_fails {forward.max_fails}": forward.max_fails is not None,
        f"health_check {interval or DEFAULT_HEALTH_CHECK_INTERVAL}{checks}": interval or checks,
        "failfast_all_unhealthy_upstreams": forward.fail_fast,
        f"tls_servername {forward.tls_server_name}": forward.tls_server_name,
    }
    return [option for option, is_wanted in wanted.items() if is_wanted]
