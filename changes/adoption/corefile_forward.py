"""Reads the plugin `forward`, where it serves the root zone."""

from eyewall.changes.adoption.corefile_reading import Reading, number, require, resolvers, zone_name
from eyewall.changes.adoption.corefile_syntax import Entry
from eyewall.config import addresses, constants, proxy_flags
from eyewall.config.coredns import DEFAULT_HEALTH_CHECK_INTERVAL, TLS_PORT

NODE_RESOLVERS = "/etc/resolv.conf"
_PREFIX = "coredns.forward."
_SERVER_NAME = f"{_PREFIX}tlsServerName"
_TLS = "tls://"


def read(reading: Reading, plugin: Entry) -> None:
    read_options(reading, plugin)
    targets = plugin.arguments[1:]
    # Without a TLS upstream the name means nothing to CoreDNS, while the setting would turn TLS on.
    name = reading.settings.pop(_SERVER_NAME, None)
    if not any(target.startswith(_TLS) for target in targets):
        reading.settings["coredns.upstreams"] = None if targets == [NODE_RESOLVERS] else resolvers(targets)
    elif name:
        reading.settings["coredns.upstreams"] = resolvers([_without_tls(target) for target in targets])
        reading.settings[_SERVER_NAME] = name
    else:
        reading.lost.append("TLS upstreams of the plugin forward without tls_servername")


def _without_tls(target: str) -> str:
    host, port = addresses.split_host_port(target.removeprefix(_TLS))
    require(target.startswith(_TLS) and port != constants.DNS_PORT)
    return host if port in (None, TLS_PORT) else addresses.join_host_port(host, port)


def read_options(reading: Reading, plugin: Entry) -> None:
    def except_zones(arguments: list[str]) -> None:
        require(bool(arguments))
        zones.extend(map(zone_name, arguments))
        reading.settings[f"{_PREFIX}exceptZones"] = zones

    zones: list[str] = []
    reading.options(
        plugin,
        max_concurrent=reading.one(f"{_PREFIX}maxConcurrent", lambda word: number(word) or None),
        policy=reading.one(f"{_PREFIX}policy"),
        force_tcp=reading.switch(f"{_PREFIX}forceTcp"),
        prefer_udp=reading.switch(f"{_PREFIX}preferUdp"),
        expire=reading.one(f"{_PREFIX}expire"),
        max_fails=reading.one(f"{_PREFIX}maxFails", number),
        health_check=lambda arguments: _health_check(reading, arguments),
        failfast_all_unhealthy_upstreams=reading.switch(f"{_PREFIX}failFast"),
        tls_servername=reading.one(_SERVER_NAME, zone_name),
        # With arguments it names files.
        tls=lambda arguments: require(not arguments),
        **{"except": except_zones},
    )


def _health_check(reading: Reading, arguments: list[str]) -> None:
    interval, *rest = arguments
    if proxy_flags.seconds_in(interval) != proxy_flags.seconds_in(DEFAULT_HEALTH_CHECK_INTERVAL):
        reading.settings[f"{_PREFIX}healthCheckInterval"] = interval
    words = iter(rest)
    for word in words:
        if word == "no_rec":
            reading.settings[f"{_PREFIX}healthCheckRecursion"] = False
            continue
        name = next(words, "")
        require(word == "domain" and bool(name))
        reading.settings[f"{_PREFIX}healthCheckName"] = None if name == "." else zone_name(name)
