"""Reads the plugin `cache`."""

from eyewall.changes.adoption.corefile_reading import OptionReader, Reading, is_reverse, number, require, zone_name
from eyewall.changes.adoption.corefile_syntax import Entry
from eyewall.config import proxy_flags
from eyewall.config.coredns import DEFAULT_CAPACITY, DEFAULT_MIN_TTL_SECONDS, DEFAULT_PREFETCH_WINDOW_SECONDS, DnsCache

PREFIX = "coredns.cache."
# Each kind, and the longest that CoreDNS keeps one where the plugin is given no time.
_KINDS = {"success": 3600, "denial": 1800}
# CoreDNS rounds a smaller capacity up to this.
_LEAST_CAPACITY = 1024
_PREFETCH_PERCENT = 10
_STALE_BY_DEFAULT = "1h"


def read(reading: Reading, plugin: Entry) -> None:
    """The cluster's domain and the records' TTL must have been read."""
    has_time = bool(plugin.arguments) and plugin.arguments[0].isdigit()
    reading.settings[f"{PREFIX}ttlSeconds"] = DnsCache().ttl_seconds
    longest = number(plugin.arguments[0]) if has_time else _KINDS["success"]
    sizes = {
        kind: [DEFAULT_CAPACITY, longest if has_time else own, DEFAULT_MIN_TTL_SECONDS] for kind, own in _KINDS.items()
    }
    disabled: dict[str, list[str]] = {}

    def size_of(kind: str) -> OptionReader:
        def size(arguments: list[str]) -> None:
            require(0 < len(arguments) <= 3)
            sizes[kind][: len(arguments)] = list(map(number, arguments))

        return size

    def disable(arguments: list[str]) -> None:
        kind, *zones = arguments
        require(kind in _KINDS)
        disabled[kind] = list(map(zone_name, zones or ["."]))

    reading.options(
        plugin,
        **{kind: size_of(kind) for kind in _KINDS},
        disable=disable,
        prefetch=lambda arguments: _prefetch(reading, arguments),
        serve_stale=lambda arguments: _serve_stale(reading, arguments),
        servfail=reading.one(f"{PREFIX}servfailSeconds", proxy_flags.seconds_in),
        keepttl=reading.switch(f"{PREFIX}keepTtl"),
    )
    is_stale = bool(reading.settings.get(f"{PREFIX}serveStaleSeconds"))
    # On an older release, this is how our own Corefile keeps the cluster's names from being served stale.
    is_our_way = is_stale and not disabled and reading.settings.get("coredns.recordTtlSeconds") == 0
    _sizes(
        reading,
        sizes,
        longest,
        unwritten_least=(DEFAULT_MIN_TTL_SECONDS, 0) if is_our_way else (DEFAULT_MIN_TTL_SECONDS,),
    )
    _disabled(reading, disabled, is_stale=is_stale)
    require(plugin.arguments[has_time:] in ([], ["."]))
    reading.settings[f"{PREFIX}ttlSeconds"] = longest


def _prefetch(reading: Reading, arguments: list[str]) -> None:
    amount, window, share = [*arguments, *("", "1m", f"{_PREFETCH_PERCENT}%")[len(arguments) :]]
    require(share.endswith("%"))
    hits, seconds, percent = number(amount), proxy_flags.seconds_in(window), number(share[:-1])
    if hits:
        reading.settings[f"{PREFIX}prefetch"] = hits
    if hits and seconds != DEFAULT_PREFETCH_WINDOW_SECONDS:
        reading.settings[f"{PREFIX}prefetchWindowSeconds"] = seconds
    if hits and percent != _PREFETCH_PERCENT:
        reading.settings[f"{PREFIX}prefetchPercent"] = percent


def _serve_stale(reading: Reading, arguments: list[str]) -> None:
    duration, mode = [*arguments, *(_STALE_BY_DEFAULT, "immediate")[len(arguments) :]]
    if seconds := proxy_flags.seconds_in(duration):
        reading.settings[f"{PREFIX}serveStaleSeconds"] = seconds
        reading.settings |= {} if mode.lower() == "immediate" else {f"{PREFIX}serveStaleMode": mode.lower()}


def _sizes(reading: Reading, sizes: dict[str, list[int]], longest: int, unwritten_least: tuple[int, ...]) -> None:
    is_shared = len({capacity for capacity, _, _ in sizes.values()}) == 1
    for kind, (capacity, most, least) in sizes.items():
        if capacity != DEFAULT_CAPACITY:
            name = "capacity" if is_shared else f"{kind}.capacity"
            reading.settings[PREFIX + name] = max(capacity, _LEAST_CAPACITY)
        if most != longest:
            reading.settings[f"{PREFIX}{kind}.ttlSeconds"] = most
        if least not in unwritten_least:
            # The longest time wins where the two cross.
            reading.settings[f"{PREFIX}{kind}.minTtlSeconds"] = min(least, most)


def _disabled(reading: Reading, disabled: dict[str, list[str]], *, is_stale: bool) -> None:
    domain = str(reading.settings.get("clusterDomainSuffix"))
    skips_the_cluster = all(domain in disabled.get(kind, ()) for kind in _KINDS)
    if skips_the_cluster:
        reading.settings[f"{PREFIX}clusterNames"] = False
    for kind, zones in disabled.items():
        own = zones
        if skips_the_cluster:
            # A cache that serves stale leaves out the cluster's reverse zones too, and lists them after its domain.
            place = zones.index(domain)
            own = [*zones[:place], *(zone for zone in zones[place + 1 :] if not (is_stale and is_reverse(zone)))]
        if own:
            reading.settings[f"{PREFIX}{kind}.disable"] = own
