"""Reads a running CoreDNS's Corefile into settings.

What our Corefile only adds, such as `ready` or `loop`, loses nothing. Nor does `reload`: a rollout takes its place.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from eyewall.changes.adoption import containers
from eyewall.changes.adoption.carried import Carried, checked
from eyewall.changes.adoption.corefile_syntax import Entry, parse
from eyewall.changes.facts import Json
from eyewall.config import addresses, constants, corefile, proxy_flags, values
from eyewall.config.coredns import DEFAULT_CAPACITY, LAMEDUCK_SECONDS, DnsCache
from eyewall.config.names import UPSTREAM

_NODE_RESOLVERS = "/etc/resolv.conf"
_PORTS = {
    "health": UPSTREAM.coredns.health_port,
    "ready": UPSTREAM.coredns.ready_port,
    "prometheus": UPSTREAM.coredns.metrics_port,
}
# They act on the whole process, so a further block needs none.
_OF_THE_PROCESS = ("reload", "health")
_WITH_CREDENTIALS = ("azure", "clouddns", "etcd", "nomad", "route53", "tsig")
_WITH_FILES = ("auto", "dnssec", "file", "geoip", "sign", "tls")
_CACHES = ("success", "denial")
_STALE_BY_DEFAULT = "1h"


def source_of(deployment: Json) -> containers.Source | None:
    """The ConfigMap that the pods get their Corefile from."""
    file = containers.flags_of(containers.main_container(deployment)).get("conf", "/etc/coredns/Corefile")
    return containers.source_of(deployment, file)


def read(text: str, declared_blocks: Iterable[str] = ()) -> Carried:
    """`declared_blocks` are those of `coredns.extraServerBlocks`. They are not lost, whatever they hold."""
    try:
        blocks = parse(text)
    except ValueError as reason:
        return Carried({}, [f"the whole Corefile, in which {reason}"])
    reading = _Reading([entry for block in declared_blocks for entry in parse(block)])
    root = next((block for block in blocks if _zones(block) == [corefile.Zone(".")]), None)
    if root:
        reading.root(root)
    else:
        reading.lost.append("a Corefile with no server block for the root zone alone")
    for block in blocks:
        if block is not root:
            reading.further_block(block)
    return checked(reading.settings, reading.lost)


def _zones(block: Entry) -> list[corefile.Zone]:
    try:
        return corefile.zones_of(Entry(block.words).lines(is_block=True)[0] + "\n}")
    except ValueError:
        return []


def _named(word: str) -> str:
    """Only what looks like a name is repeated: anything else may be part of a secret."""
    return word if re.fullmatch(r"[-\w.:()]{1,63}", word, re.ASCII) else "with an unusual name"


def _zone_name(word: str) -> str:
    return word.lower().removesuffix(".")


def _is_reverse(zone: str) -> bool:
    return "/" in zone or _zone_name(zone).endswith(("in-addr.arpa", "ip6.arpa"))


def _number(word: str) -> int:
    return cast(int, values.whole_number(0, 2**31 - 1).parse(word))


def _resolvers(targets: Sequence[str]) -> list[str]:
    if not targets:
        raise ValueError
    return [str(addresses.parse_resolver(target.removeprefix("dns://"))) for target in targets]


class _Reading:
    """A method for a plugin or an option raises ValueError if its arguments have no setting."""

    def __init__(self, declared: Sequence[Entry] = ()) -> None:
        self.settings: dict[str, object] = {}
        self.lost: list[str] = []
        self._declared = declared
        self._stub_zones: dict[str, list[str]] = {}
        self._blocks: list[str] = []

    def root(self, block: Entry) -> None:
        readers: dict[str, Callable[[Entry], None]] = {
            **dict.fromkeys(("errors", "loop"), self._plain),
            **dict.fromkeys(_PORTS, self._listener),
            "reload": lambda _: None,
            "loadbalance": self._loadbalance,
            "log": self._log,
            "kubernetes": self._kubernetes,
            "forward": self._forward,
            "cache": self.cache,
        }
        self.settings |= {"coredns.upstreams": [], "coredns.cache.ttlSeconds": 0, "coredns.queryLog": "none"}
        seen = set()
        # The cache's options refer to the cluster's domain.
        for plugin in sorted(block.inner, key=lambda plugin: plugin.name == "cache"):
            if plugin.name not in readers:
                self.lost.append(f"the plugin {_named(plugin.name)}")
            elif plugin.name in seen and plugin.name != "forward":
                self.lost.append(f"a second {plugin.name} in the root block")
            else:
                try:
                    readers[plugin.name](plugin)
                except ValueError:
                    self.lost.append(f"the arguments of the plugin {plugin.name}")
            seen.add(plugin.name)
        if "kubernetes" not in seen:
            self.lost.append("a root block without the plugin kubernetes")

    def _options(self, plugin: Entry, **readers: Callable[[list[str]], None]) -> None:
        for option in plugin.inner:
            with contextlib.suppress(ValueError):
                if option.name in readers and not option.inner:
                    readers[option.name](option.arguments)
                    continue
            self.lost.append(f"the option {_named(option.name)} of the plugin {plugin.name}")

    def _plain(self, plugin: Entry) -> None:
        self._options(plugin)
        _require(plugin.arguments in ([], ["stdout"]))

    def _loadbalance(self, plugin: Entry) -> None:
        self._options(plugin)
        _require(plugin.arguments in ([], ["round_robin"]))

    def _listener(self, plugin: Entry) -> None:
        def lameduck(arguments: list[str]) -> None:
            _require(proxy_flags.seconds_in(" ".join(arguments)) <= LAMEDUCK_SECONDS)

        self._options(plugin, lameduck=lameduck)
        everywhere = [[f"{host}:{_PORTS[plugin.name]}"] for host in ("", "0.0.0.0", "[::]")]
        # Without an address, metrics are served on loopback only.
        _require(plugin.arguments in everywhere or (not plugin.arguments and plugin.name != "prometheus"))

    def _log(self, plugin: Entry) -> None:
        def classes(arguments: list[str]) -> None:
            _require(arguments in (["error"], ["all"]))
            self.settings["coredns.queryLog"] = "errors" if arguments == ["error"] else "all"

        self.settings["coredns.queryLog"] = "all"
        self._options(plugin, **{"class": classes})
        _require(plugin.arguments in ([], ["."]))

    def _kubernetes(self, plugin: Entry) -> None:
        def pods(arguments: list[str]) -> None:
            (self.settings["coredns.podRecords"],) = arguments

        def ttl(arguments: list[str]) -> None:
            self.settings["coredns.recordTtlSeconds"] = _number(" ".join(arguments))

        def fallthrough(arguments: list[str]) -> None:
            _require(bool(arguments) and all(map(_is_reverse, arguments)))

        self.settings["coredns.podRecords"] = "disabled"
        self._options(plugin, pods=pods, ttl=ttl, fallthrough=fallthrough)
        domain, *further = (_zone_name(zone) for zone in plugin.arguments if not _is_reverse(zone))
        _require(values.is_dns_name(domain))
        self.settings["clusterDomainSuffix"] = domain
        self.lost += (f"the further cluster domain {_named(zone)}" for zone in further)

    def _forward(self, plugin: Entry) -> None:
        def max_concurrent(arguments: list[str]) -> None:
            if limit := _number(" ".join(arguments)):
                self.settings["coredns.forward.maxConcurrent"] = limit

        zone, *targets = plugin.arguments
        # The first forwarder that matches gets the query, so one after the root's never does.
        _require(self.settings["coredns.upstreams"] == [])
        if zone == ".":
            self._options(plugin, max_concurrent=max_concurrent)
            self.settings["coredns.upstreams"] = None if targets == [_NODE_RESOLVERS] else _resolvers(targets)
        else:
            self._options(plugin)
            # As a zone of its own it would come before the plugin kubernetes, and not after.
            _require(not _is_reverse(zone))
            self._add_stub_zone(_zone_name(zone), _resolvers(targets))

    def cache(self, plugin: Entry) -> None:
        capacities, disabled = dict.fromkeys(_CACHES, DEFAULT_CAPACITY), set()

        def size_of(kind: str) -> Callable[[list[str]], None]:
            def size(arguments: list[str]) -> None:
                capacity, *times = arguments
                # A least time of 0 is how our own Corefile keeps records that live 0 seconds out.
                least = ["0"] if self.settings.get("coredns.recordTtlSeconds") == 0 else ["5"]
                _require(times in ([], plugin.arguments[:1], [*plugin.arguments[:1], *least]))
                capacities[kind] = _number(capacity)

            return size

        def prefetch(arguments: list[str]) -> None:
            amount, *rest = arguments
            _require(rest[1:] in ([], ["10%"]) and proxy_flags.seconds_in(rest[0] if rest else "1m") == 60)
            self.settings["coredns.cache.prefetch"] = _number(amount)

        def serve_stale(arguments: list[str]) -> None:
            duration, *rest = arguments or [_STALE_BY_DEFAULT]
            _require(rest in ([], ["immediate"]))
            self.settings["coredns.cache.serveStaleSeconds"] = proxy_flags.seconds_in(duration)

        def disable(arguments: list[str]) -> None:
            kind, *zones = arguments
            # A cache that serves stale leaves out the cluster's reverse zones too.
            is_stale = any(option.name == "serve_stale" for option in plugin.inner)
            named = [_zone_name(zone) for zone in zones if not (is_stale and _is_reverse(zone))]
            _require(kind in _CACHES and named == [self.settings.get("clusterDomainSuffix")])
            disabled.add(kind)

        sizes = {kind: size_of(kind) for kind in _CACHES}
        self._options(plugin, **sizes, prefetch=prefetch, serve_stale=serve_stale, disable=disable)
        if len(set(capacities.values())) > 1:
            self.lost.append("the cache's different capacities for answers and denials")
        elif capacities["success"] != DEFAULT_CAPACITY:
            self.settings["coredns.cache.capacity"] = capacities["success"]
        if disabled == set(_CACHES):
            self.settings["coredns.cache.clusterNames"] = False
        elif disabled:
            self.lost.append("the option disable of the plugin cache, for only one of success and denial")
        self.settings["coredns.cache.ttlSeconds"] = DnsCache().ttl_seconds
        seconds, *zones = plugin.arguments
        _require(zones in ([], ["."]))
        self.settings["coredns.cache.ttlSeconds"] = _number(seconds)

    def further_block(self, block: Entry) -> None:
        kept = Entry(block.words, [plugin for plugin in block.inner if plugin.name not in _OF_THE_PROCESS])
        if kept not in self._declared:
            with contextlib.suppress(ValueError):
                return self._stub_zone(kept)
            if reason := _why_not_carried(kept):
                return self.lost.append(f"the server block {_named(block.name)}, which {reason}")
        for text in (block.text, "\n".join(kept.lines(is_block=True))):
            with contextlib.suppress(ValueError):
                self._blocks.append(corefile.parse_server_block(text))
                self.settings["coredns.extraServerBlocks"] = self._blocks
                return None
        return self.lost.append(f"the server block {_named(block.name)}, which coredns.extraServerBlocks would refuse")

    def _stub_zone(self, block: Entry) -> None:
        """A block that only forwards one zone, through a cache like the root block's."""
        (zone,) = _zones(block)
        (forward,) = (plugin for plugin in block.inner if plugin.name == "forward")
        _require(zone.port == constants.DNS_PORT and forward.arguments[:1] == ["."] and not forward.inner)
        own = _Reading()
        own.settings["coredns.cache.ttlSeconds"] = 0
        readers = {"errors": own._plain, "loop": own._plain, "prometheus": own._listener, "cache": own.cache}
        for plugin in (plugin for plugin in block.inner if plugin is not forward):
            _require(plugin.name in readers)
            readers[plugin.name](plugin)
        shared = {key: value for key, value in self.settings.items() if key.startswith("coredns.cache.")}
        shared.pop("coredns.cache.clusterNames", None)
        _require(not own.lost and own.settings == shared)
        self._add_stub_zone(zone.name, _resolvers(forward.arguments[1:]))

    def _add_stub_zone(self, zone: str, resolvers: list[str]) -> None:
        _require(zone not in self._stub_zones and values.is_dns_name(zone.replace("_", "a")))
        self._stub_zones[zone] = resolvers
        self.settings["coredns.stubZones"] = self._stub_zones


def _why_not_carried(block: Entry) -> str | None:
    plugins = {plugin.name for plugin in block.inner}
    if found := sorted(plugins.intersection(_WITH_CREDENTIALS)):
        return f"may hold credentials for the plugin {found[0]}"
    paths = {word for word in block.all_words() if word.startswith(("/", "./"))} - {_NODE_RESOLVERS, "/etc/hosts"}
    return "reads files that the new pods would not have" if paths or plugins.intersection(_WITH_FILES) else None


def _require(has_a_setting: bool) -> None:
    if not has_a_setting:
        raise ValueError
