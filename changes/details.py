"""What a finished rollout records beside the guard's snapshot: how to probe it, and a fingerprint of each setting."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Literal, Self

import pydantic

from eyewall.config import base, probe_steps
from eyewall.config.model import ClusterSettings

# These steer a run, and reach no pod.
_OF_THE_RUN = ("rollout", "wait", "protect", "allowChanges")
# A larger mapping, such as thousands of address pools, gets one fingerprint as a whole.
_MOST_KEYS = 100


class Stored(pydantic.BaseModel):
    """JSON that is kept in the cluster. Unknown fields pass, so a later release can add some within a format."""

    model_config = pydantic.ConfigDict(
        alias_generator=base.camel, defer_build=True, frozen=True, serialize_by_alias=True, validate_by_name=True
    )

    @classmethod
    def parse(cls, text: str | bytes) -> Self | None:
        """None for text that is damaged, or in another format."""
        try:
            return cls.model_validate_json(text)
        except ValueError:
            return None


class ProbeSettings(Stored):
    image: str
    pull_secrets: tuple[str, ...] = ()
    steps: tuple[str, ...]
    """Those that apply to this cluster."""
    cluster_domain: str
    outside_name: str | None = None
    stub_zones: tuple[str, ...] = ()
    uses_cilium: bool = False

    def before(self, old: "ProbeSettings | None") -> Self:
        """For the time until CoreDNS is updated, in which a new stub zone is not served yet."""
        zones = set(old.stub_zones if old else self.stub_zones)
        return self.model_copy(update={"stub_zones": tuple(zone for zone in self.stub_zones if zone in zones)})


class Details(Stored):
    format: Literal[1] = 1
    probes: ProbeSettings
    fingerprints: dict[str, str]

    def changed_from(self, old: "Details") -> list[str]:
        names = {**old.fingerprints, **self.fingerprints}
        return sorted(name for name in names if old.fingerprints.get(name) != self.fingerprints.get(name))


def details_of(config: ClusterSettings) -> Details:
    return Details(probes=probe_settings(config), fingerprints=dict(sorted(_fingerprints(config))))


def probe_settings(config: ClusterSettings) -> ProbeSettings:
    coredns = config.coredns
    # Someone else's CNI may serve Services itself.
    has_services = config.kube_proxy.runs or config.kube_proxy_replacement == "full" or config.networking == "none"
    has_dns = has_services and coredns.runs
    outside_name = config.monitors.dns.outside_name
    zones = tuple(sorted(coredns.stub_zones)) if coredns.declared else ()
    applies = {
        **dict.fromkeys((probe_steps.NEW_POD, *probe_steps.BETWEEN_NODES), True),
        probe_steps.NEW_SERVICE: has_services,
        probe_steps.APISERVER: has_services,
        probe_steps.CLUSTER_DNS: has_dns,
        probe_steps.OUTSIDE_DNS: has_dns and bool(outside_name or coredns.external or coredns.upstreams != ()),
        probe_steps.STUB_DNS: has_dns and bool(zones),
    }
    return ProbeSettings(
        image=config.image("python"),
        pull_secrets=config.image_pull_secrets,
        steps=tuple(step for step, does in applies.items() if does),
        cluster_domain=config.cluster_domain_suffix,
        outside_name=outside_name,
        stub_zones=zones,
        uses_cilium=config.uses_cilium,
    )


def _fingerprints(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    entries = _not_default(value) if isinstance(value, base.Settings) else value
    if isinstance(entries, Mapping) and 0 < len(entries) <= _MOST_KEYS:
        for key, item in entries.items():
            if path or key not in _OF_THE_RUN:
                yield from _fingerprints(item, f"{path}.{key}".removeprefix("."))
    elif path:
        text = json.dumps(entries, sort_keys=True, default=_plain)
        yield path, hashlib.sha256(text.encode()).hexdigest()[:8]


def _not_default(group: base.Settings) -> dict[str, object]:
    settings = {key: group.setting(key) for key in map(base.camel, type(group).model_fields)}
    return {key: setting.value for key, setting in settings.items() if not setting.is_default}


def _plain(value: object) -> object:
    return _not_default(value) if isinstance(value, base.Settings) else str(value)
