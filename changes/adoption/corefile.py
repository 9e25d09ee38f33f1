"""Reads a running CoreDNS's Corefile into settings.

What our Corefile only adds, such as `ready` or `loop`, loses nothing. Nor does `reload`: a rollout takes its place.
"""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from eyewall.changes.adoption import containers, corefile_cache, corefile_entries, corefile_forward
from eyewall.changes.adoption.carried import Carried, checked
from eyewall.changes.adoption.corefile_files import Mounted
from eyewall.changes.adoption.corefile_reading import Reading, is_reverse, named, number, require, resolvers, zone_name
from eyewall.changes.adoption.corefile_syntax import Entry, parse
from eyewall.changes.facts import Json
from eyewall.config import constants, corefile, proxy_flags, values
from eyewall.config.coredns import LAMEDUCK_SECONDS, holds
from eyewall.config.names import UPSTREAM

_PORTS = {
    "health": UPSTREAM.coredns.health_port,
    "ready": UPSTREAM.coredns.ready_port,
    "prometheus": UPSTREAM.coredns.metrics_port,
}
# They act on the whole process, so a further block needs none.
_OF_THE_PROCESS = ("reload", "health")
_MAY_REPEAT = ("forward", "rewrite")
_WITH_CREDENTIALS = ("azure", "clouddns", "etcd", "nomad", "route53", "tsig")
_WITH_FILES = ("auto", "dnssec", "file", "geoip", "sign", "tls")


def source_of(deployment: Json) -> containers.Source | None:
    """The ConfigMap that the pods get their Corefile from."""
    file = containers.flags_of(containers.main_container(deployment)).get("conf", "/etc/coredns/Corefile")
    return containers.source_of(deployment, file)


def read(text: str, declared_blocks: Iterable[str] = (), mounted: Mounted | None = None) -> Carried:
    """`declared_blocks` are those of `coredns.extraServerBlocks`. They are not lost, whatever they hold."""
    try:
        blocks = (mounted or Mounted()).with_imports(parse(text))
    except ValueError as reason:
        return Carried({}, [f"the whole Corefile, in which {reason}"])
    reading = _Reading([entry for block in declared_blocks for entry in parse(block)], mounted)
    root = next((block for block in blocks if _zones(block) == [corefile.Zone(".")]), None)
    if root:
        reading.root(root)
    else:
        reading.lost.append("a Corefile with no server block for the root zone alone")
    for block in blocks:
        if block is not root:
            reading.further_block(block)
    return checked(reading.settings, reading.lost)


def read_plugins(text: str, domain: str) -> Carried:
    """Some lines of a root block, as a template's variable holds them."""
    try:
        plugins = parse(text)
    except ValueError as reason:
        return Carried({}, [f"lines in which {reason}"])
    reading = _Reading()
    reading.settings = {"clusterDomainSuffix": domain, "coredns.upstreams": []}
    reading.plugins(plugins)
    # Without a `forward` line, these lines say nothing of the upstreams.
    own = {key: value for key, value in reading.settings.items() if key.startswith("coredns.") and value != []}
    return checked(own, reading.lost)


def _zones(block: Entry) -> list[corefile.Zone]:
    try:
        return corefile.zones_of(Entry(block.words).lines(is_block=True)[0] + "\n}")
    except ValueError:
        return []


class _Reading(Reading):
    def __init__(self, declared: Sequence[Entry] = (), mounted: Mounted | None = None) -> None:
        super().__init__()
        self._declared, self._mounted = declared, mounted or Mounted()
        self._stub_zones: dict[str, list[str]] = {}
        self._blocks: list[str] = []

    def root(self, block: Entry) -> None:
        self.settings |= {"coredns.upstreams": [], "coredns.cache.ttlSeconds": 0, "coredns.queryLog": "none"}
        self.plugins(block.inner)
        if all(plugin.name != "kubernetes" for plugin in block.inner):
            self.lost.append("a root block without the plugin kubernetes")
        # As a stub zone it gets a block of its own, which has neither.
        for zone in (zone for zone in self._stub_zones if any(holds(zone, name) for name in self._entry_names())):
            self.lost.append(f"the forwarder for {named(zone)} beside hosts or rewrite entries in that zone")

    def _entry_names(self) -> list[str]:
        settings: Mapping[str, Any] = self.settings
        rules = settings.get(corefile_entries.REWRITES, ())
        names = [*settings.get(corefile_entries.HOSTS, ()), *(rule[key] for rule in rules for key in ("name", "to"))]
        return [name.replace("\\", "").removesuffix("$") for name in names]

    def plugins(self, plugins: Sequence[Entry]) -> None:
        readers: dict[str, Callable[[Entry], None]] = {
            **dict.fromkeys(("errors", "loop"), self._plain),
            **dict.fromkeys(_PORTS, self._listener),
            "reload": lambda _: None,
            "loadbalance": self._loadbalance,
            "log": self._log,
            "kubernetes": self._kubernetes,
            "forward": self._forward,
            "cache": self._cache,
            "hosts": lambda plugin: corefile_entries.read_hosts(self, plugin, self._mounted),
            "rewrite": lambda plugin: corefile_entries.read_rewrite(self, plugin),
        }
        seen = set()
        # The cache's options refer to the cluster's domain.
        for plugin in sorted(plugins, key=lambda plugin: plugin.name == "cache"):
            if plugin.name not in readers:
                self.lost.append(f"the plugin {named(plugin.name)}")
            elif plugin.name in seen and plugin.name not in _MAY_REPEAT:
                self.lost.append(f"a second {plugin.name} in the root block")
            else:
                try:
                    readers[plugin.name](plugin)
                except ValueError:
                    self.lost.append(f"the arguments of the plugin {plugin.name}")
            seen.add(plugin.name)

    def _cache(self, plugin: Entry) -> None:
        corefile_cache.read(self, plugin)

    def _plain(self, plugin: Entry) -> None:
        self.options(plugin)
        require(plugin.arguments in ([], ["stdout"]))

    def _loadbalance(self, plugin: Entry) -> None:
        self.options(plugin)
        require(plugin.arguments in ([], ["round_robin"]))

    def _listener(self, plugin: Entry) -> None:
        def lameduck(arguments: list[str]) -> None:
            # A longer time than the running one loses nothing.
            seconds = math.ceil(proxy_flags.seconds_in(" ".join(arguments)))
            self.settings["coredns.lameduckSeconds"] = max(seconds, LAMEDUCK_SECONDS)

        self.options(plugin, lameduck=lameduck)
        everywhere = [[f"{host}:{_PORTS[plugin.name]}"] for host in ("", "0.0.0.0", "[::]")]
        # Without an address, metrics are served on loopback only.
        require(plugin.arguments in everywhere or (not plugin.arguments and plugin.name != "prometheus"))

    def _log(self, plugin: Entry) -> None:
        def classes(arguments: list[str]) -> None:
            require(arguments in (["error"], ["all"]))
            self.settings["coredns.queryLog"] = "errors" if arguments == ["error"] else "all"

        self.settings["coredns.queryLog"] = "all"
        self.options(plugin, **{"class": classes})
        require(plugin.arguments in ([], ["."]))

    def _kubernetes(self, plugin: Entry) -> None:
        def pods(arguments: list[str]) -> None:
            (self.settings["coredns.podRecords"],) = arguments

        def ttl(arguments: list[str]) -> None:
            self.settings["coredns.recordTtlSeconds"] = number(" ".join(arguments))

        def fallthrough(arguments: list[str]) -> None:
            require(bool(arguments) and all(map(is_reverse, arguments)))

        self.settings["coredns.podRecords"] = "disabled"
        self.options(plugin, pods=pods, ttl=ttl, fallthrough=fallthrough)
        # Rancher's Corefiles name the domain twice.
        domain, *further = dict.fromkeys(zone_name(zone) for zone in plugin.arguments if not is_reverse(zone))
        require(values.is_dns_name(domain))
        self.settings["clusterDomainSuffix"] = domain
        self.lost += (f"the further cluster domain {named(zone)}" for zone in further)

    def _forward(self, plugin: Entry) -> None:
        zone, *targets = plugin.arguments
        # The first forwarder that matches gets the query, so one after the root's never does.
        require(self.settings["coredns.upstreams"] == [])
        if zone == ".":
            corefile_forward.read(self, plugin)
        else:
            self.options(plugin)
            # As a zone of its own it would come before the plugin kubernetes, and not after.
            require(not is_reverse(zone))
            self._add_stub_zone(zone_name(zone), resolvers(targets))

    def further_block(self, block: Entry) -> None:
        kept = Entry(block.words, [plugin for plugin in block.inner if plugin.name not in _OF_THE_PROCESS])
        if kept not in self._declared:
            with contextlib.suppress(ValueError):
                return self._stub_zone(kept)
            if reason := _why_not_carried(kept):
                return self.lost.append(f"the server block {named(block.name)}, which {reason}")
        for text in (block.text, "\n".join(kept.lines(is_block=True))):
            with contextlib.suppress(ValueError):
                self._blocks.append(corefile.parse_server_block(text))
                self.settings["coredns.extraServerBlocks"] = self._blocks
                return None
        return self.lost.append(f"the server block {named(block.name)}, which coredns.extraServerBlocks would refuse")

    def _stub_zone(self, block: Entry) -> None:
        """A block that only forwards one zone, through a cache like the root block's."""
        (zone,) = _zones(block)
        (forward,) = (plugin for plugin in block.inner if plugin.name == "forward")
        require(zone.port == constants.DNS_PORT and forward.arguments[:1] == ["."] and not forward.inner)
        own = _Reading()
        own.settings["coredns.cache.ttlSeconds"] = 0
        readers = {"errors": own._plain, "loop": own._plain, "prometheus": own._listener, "cache": own._cache}
        for plugin in (plugin for plugin in block.inner if plugin is not forward):
            require(plugin.name in readers)
            readers[plugin.name](plugin)
        require(not own.lost and own.settings == self._cache_for(zone.name))
        self._add_stub_zone(zone.name, resolvers(forward.arguments[1:]))

    def _cache_for(self, zone: str) -> dict[str, object]:
        """The settings of the root block's cache that a stub zone's block gets."""
        shared = {key: value for key, value in self.settings.items() if key.startswith(corefile_cache.PREFIX)}
        shared.pop("coredns.cache.clusterNames", None)
        for key, zones in list(shared.items()):
            if isinstance(zones, list):
                shared[key] = [each for each in zones if holds(zone, each) or holds(each, zone)]
        return {key: value for key, value in shared.items() if value != []}

    def _add_stub_zone(self, zone: str, targets: list[str]) -> None:
        require(zone not in self._stub_zones and values.is_dns_name(zone.replace("_", "a")))
        self._stub_zones[zone] = targets
        self.settings["coredns.stubZones"] = self._stub_zones


def _why_not_carried(block: Entry) -> str | None:
    plugins = {plugin.name for plugin in block.inner}
    if found := sorted(plugins.intersection(_WITH_CREDENTIALS)):
        return f"may hold credentials for the plugin {found[0]}"
    paths = {word for word in block.all_words() if word.startswith(("/", "./"))} - {
        corefile_forward.NODE_RESOLVERS,
        "/etc/hosts",
    }
    return "reads files that the new pods would not have" if paths or plugins.intersection(_WITH_FILES) else None
