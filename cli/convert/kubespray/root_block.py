"""Turns the variables that kubespray pastes into CoreDNS's root block into settings."""

from eyewall.changes.adoption import corefile, corefile_entries
from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.values import Outcome, Value, Values, as_text
from eyewall.config.coredns import holds

# Each holds whole lines of a Corefile.
_LINES = ("coredns_additional_configs", "coredns_rewrite_block", "coredns_default_zone_cache_block")
_FORWARD_OPTIONS = "dns_upstream_forward_extra_opts"
VARIABLES = (*_LINES, _FORWARD_OPTIONS, "dns_etchosts")
_FORWARD = "forward . /etc/resolv.conf {{\n{}\n}}"


def convert(variables: Values, draft: Draft) -> None:
    for setting, data in (("preferUdp", True), ("maxConcurrent", 1000)):
        draft.set(f"coredns.forward.{setting}", data, comment="as before")
    for keys, value in variables:
        # An option with no argument has an empty value.
        if keys[0] == _FORWARD_OPTIONS and len(keys) == 2 and (value.known or value.data in (None, "")):
            _read(value, _FORWARD.format(f"{keys[1]} {as_text(value.data) if value.known else ''}"), draft)
    for value in map(variables.get, _LINES):
        if value.known:
            _read(value, as_text(value.data), draft)
    if (hosts := variables.get("dns_etchosts")).known:
        _hosts(hosts, variables.get("coredns_external_zones"), draft)


def _read(value: Value, lines: str, draft: Draft) -> None:
    carried = corefile.read_plugins(lines, as_text(draft.get("clusterDomainSuffix") or "cluster.local"))
    if carried.lost:
        value.settle(Outcome.UNSUPPORTED, f"Eyewall has no setting for {'; '.join(carried.lost)}")
    for setting, data in carried.settings.items():
        earlier = draft.entries.get(tuple(setting.split(".")))
        if (
            setting == corefile_entries.REWRITES
            and earlier
            and isinstance(earlier.data, list)
            and isinstance(data, list)
        ):
            draft.set(setting, [*earlier.data, *data], *earlier.sources, value)
        else:
            draft.set(setting, data, value)
    value.settle(Outcome.BUILT_IN, "CoreDNS does so here in any case")


def _hosts(value: Value, external: Value, draft: Draft) -> None:
    entries = corefile_entries.hosts_in(corefile_entries.lines_of(as_text(value.data)))
    blocks = [each for each in external.data if isinstance(each, dict)] if isinstance(external.data, list) else []
    zones = Value([block.get("zones", "") for block in blocks]).words()
    # kubespray gives those zones' blocks the same file.
    if hidden := [name for name in entries if any(holds(zone.partition(":")[0], name) for zone in zones)]:
        value.settle(Outcome.UNSUPPORTED, f"{hidden[0]} lies in one of coredns_external_zones, where no entry applies")
    if served := {name: listed for name, listed in entries.items() if name not in hidden}:
        draft.set(corefile_entries.HOSTS, served, value)
    value.settle(Outcome.BUILT_IN, "it holds no entry")
