"""Entries of CoreDNS's root block that would take a name from the cluster or its monitors, or that no query reaches."""

from collections.abc import Iterator

from eyewall.config import constants
from eyewall.config.checks.dns_names import own_zones
from eyewall.config.coredns import holds
from eyewall.config.dns_entries import DnsRewrite
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning

_HOSTS, _REWRITES, _EXCEPT = "coredns.hosts.entries", "coredns.rewrites", "coredns.forward.exceptZones"
_OUTSIDE_NAME = "monitors.dns.outsideName"
_RELATED = ("clusterDomainSuffix", "coredns", _OUTSIDE_NAME)
_ANSWER_OPTIONS_SINCE = (1, 8, 4)
# CoreDNS's ConfigMap holds 1 MiB, and the record of a rollout holds a copy.
_MOST_BYTES = 256 * 1024


class _Root:
    """What the root block is asked, and what it must go on answering."""

    def __init__(self, config: ClusterSettings) -> None:
        self.config, self.domain = config, config.cluster_domain_suffix
        self._zones = [zone for _, zone in own_zones(config)]
        outside = config.monitors.dns.outside_name
        self.outside_name = outside if outside and not self.zone_of(outside) else None

    def zone_of(self, name: str) -> str | None:
        """The zone of another server block, if that block gets the queries for this name."""
        return next((zone for zone in self._zones if holds(zone, name)), None)

    def needed_names(self) -> dict[str, str]:
        """Each with who needs it."""
        in_system = f"{constants.NAMESPACE}.svc.{self.domain}"
        names = {
            f"any-service.any-namespace.svc.{self.domain}": "which stands for every Service",
            f"10-0-0-1.any-namespace.pod.{self.domain}": "which stands for every pod",
            f"kubernetes.default.svc.{self.domain}": "by which pods find the API server and the DNS detector tests DNS",
            f"{self.config.coredns.service_name}.{in_system}": "the DNS Service",
        }
        if self.config.runs_hubble_relay:
            names[f"{self.config.names.hubble.peer_service}.{in_system}"] = "by which Hubble Relay finds the agents"
        if self.outside_name:
            names[self.outside_name] = f"with which {_OUTSIDE_NAME} tests the upstreams"
        return names


def check(config: ClusterSettings) -> Iterator[Problem]:
    coredns = config.coredns
    if not (coredns.declared and (coredns.hosts.model_fields_set or coredns.rewrites or coredns.forward.except_zones)):
        return
    root = _Root(config)
    problems = [*_hosts(root), *_except_zones(root)]
    for place, rule in enumerate(coredns.rewrites):
        problems += _rewrite(root, rule, place)
    yield from (problem._replace(related=(*problem.related, *_RELATED)) for problem in problems)


def _hosts(root: _Root) -> Iterator[Problem]:
    hosts = root.config.coredns.hosts
    for name in ("ttlSeconds", "reverse"):
        if not hosts.entries and not hosts.setting(name).is_default:
            yield warning(f"coredns.hosts.{name}", "has no effect, since there are no entries. Remove it.")
    size = 0
    for name, listed in hosts.entries.items():
        size += sum(len(f"        {address} {name}\n") for address in listed)
        if not listed:
            yield error(_HOSTS, f"{name} has no address, so it would not be served. Add one.")
        elif any(holds(f"{kind}.{root.domain}", name) for kind in ("svc", "pod")):
            yield error(
                _HOSTS,
                f"{name} is a name that Kubernetes serves, and this entry would hide the real one. Use a name outside "
                f"svc.{root.domain} and pod.{root.domain}.",
            )
        elif name.removesuffix(".") == root.outside_name:
            yield error(
                _HOSTS,
                f"{name} is also {_OUTSIDE_NAME}, so dead upstreams would go unseen. Give that setting another name.",
            )
        elif zone := root.zone_of(name):
            yield warning(_HOSTS, _in_another_block(name, zone))
    if size > _MOST_BYTES:
        yield error(
            _HOSTS,
            f"take {size} bytes, and above {_MOST_BYTES} an update may not fit its ConfigMaps. Serve them from a DNS "
            "server of your own, through coredns.stubZones.",
        )


def _in_another_block(name: str, zone: str) -> str:
    return f"{name} has no effect, since the zone {zone} has a server block of its own. Remove the entry or the zone."


def _except_zones(root: _Root) -> Iterator[Problem]:
    for zone in root.config.coredns.forward.except_zones:
        if root.outside_name and holds(zone, root.outside_name):
            yield error(
                _EXCEPT,
                f"{zone} holds {_OUTSIDE_NAME} {root.outside_name}, so every node would report a fault. Give that "
                "setting another name.",
            )
        elif holds(zone, "invalid") and not root.config.monitors.dns.outside_name:
            yield error(
                _EXCEPT,
                f"{zone} is the zone in which an update's probes test the upstreams, so every update would be undone. "
                f"Remove it, or set {_OUTSIDE_NAME}.",
            )


def _rewrite(root: _Root, rule: DnsRewrite, place: int) -> Iterator[Problem]:
    config, entry = root.config, show(rule.name)
    if taken := next((each for each in root.needed_names().items() if rule.applies_to(each[0])), None):
        yield error(_REWRITES, f"{entry} also matches {taken[0]}, {taken[1]}, which would break. Narrow it.")
    release = config.coredns_release
    if release and release < _ANSWER_OPTIONS_SINCE and _has_newer_options(rule):
        yield error(
            _REWRITES,
            f"{entry} rewrites its answer in a way that CoreDNS {release} lacks, so it would refuse to start. Set "
            f"images.coredns to a tag of {'.'.join(map(str, _ANSWER_OPTIONS_SINCE))} or later.",
            "images.coredns",
        )
    if rule.match == "exact" and not rule.restore_answer:
        yield warning(_REWRITES, f"{entry} is exact, so its answer is always restored. Remove restoreAnswer.")
    if rule.match == "exact":
        earlier = (each for each in config.coredns.rewrites[:place] if each.stop and each.applies_to(rule.name))
        if first := next(earlier, None):
            yield warning(_REWRITES, f"{entry} has no effect, since {show(first.name)} matches first. Move it up.")
    if rule.match in ("exact", "suffix") and (zone := root.zone_of(rule.name)):
        yield warning(_REWRITES, _in_another_block(entry, zone))
    elif rule.match != "prefix" and (zone := root.zone_of(rule.to)):
        yield warning(
            _REWRITES,
            f"{entry} leads into the zone {zone}, but a rewritten query stays in the root block, so it goes to "
            "coredns.upstreams and not to that zone's servers. Put the rule in a block of coredns.extraServerBlocks.",
        )


def _has_newer_options(rule: DnsRewrite) -> bool:
    """Before, only a regular expression could have a rule for the answer, and only for its names."""
    return bool(rule.restores_answer_by_option or rule.answer_value or (rule.answer_name and rule.match != "regex"))
