"""The ip-masq-agent's settings."""

from collections.abc import Iterator

from eyewall.config import addresses
from eyewall.config.base import camel
from eyewall.config.checks.agent_view import MASQUERADE, RAW, ROUTING, Agent
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.spans import SpanIndex

_GROUP = "cilium.ipMasqAgent"
_RANGES = f"{_GROUP}.nonMasqueradeCidrs"
_PATH_KEY = "ip-masq-agent-config-path"
# The size of the agent's BPF map for each family. It skips further ranges without a word.
_MOST_RANGES = 16384


def check(config: ClusterSettings) -> Iterator[Problem]:
    settings, agent = config.cilium.ip_masq_agent, Agent(config)
    if not settings.enable:
        for name in map(camel, type(settings).model_fields):
            if name != "enable" and not settings.setting(name).is_default:
                yield warning(
                    f"{_GROUP}.{name}", f"has no effect, since {_GROUP}.enable is not true. Remove it.", _GROUP
                )
        return
    if not agent.bpf_masquerade:
        yield error(
            f"{_GROUP}.enable",
            "is true without BPF masquerade, which stops every agent. Set cilium.masquerade to bpf.",
            *MASQUERADE,
        )
        return
    if _PATH_KEY in config.cilium.extra_config:
        yield error(
            f"{RAW}.{_PATH_KEY}", f"names a file of your own, so agents would ignore {_RANGES}. Remove it.", _GROUP
        )
    for family in (4, 6):
        yield from _of_family(config, family)


def _of_family(config: ClusterSettings, family: int) -> Iterator[Problem]:
    cilium = config.cilium
    given = addresses.of_family(cilium.ip_masq_agent.non_masquerade_cidrs or (), family)
    if not config.masquerades(family):
        idle = f"no IPv{family} traffic is masqueraded. Remove it."
        if given:
            yield warning(_RANGES, f"{given[0]} has no effect, since {idle}", *MASQUERADE)
        if family == 6 and cilium.ip_masq_agent.masquerade_link_local_ipv6:
            yield warning(f"{_GROUP}.masqueradeLinkLocalIpv6", f"has no effect, since {idle}", *MASQUERADE)
        return
    # The link-local range takes one entry.
    if len(set(given)) >= _MOST_RANGES:
        yield error(
            _RANGES,
            f"has {len(given)} IPv{family} ranges, and Cilium would masquerade traffic to those beyond "
            f"{_MOST_RANGES - 1}. Join some.",
        )
    if cilium.routing_mode == "native" and not addresses.of_family(cilium.native_routing_cidr, family):
        for pods in masqueraded_pods(config, family):
            yield error(
                _RANGES,
                f"does not cover podCidr {pods}, so with native routing traffic between pods would be masqueraded and "
                "lose its identity. Add that range, or set cilium.nativeRoutingCidr.",
                "cilium.nativeRoutingCidr",
                *ROUTING,
                *MASQUERADE,
            )


def masqueraded_pods(config: ClusterSettings, family: int) -> list[addresses.Network]:
    """The pods' ranges that neither `nativeRoutingCidr` nor the ip-masq-agent exempts."""
    cilium = config.cilium
    listed = cilium.ip_masq_agent.ranges if cilium.ip_masq_agent.enable else ()
    exempt = SpanIndex.of_ranges((*cilium.native_routing_cidr, *listed))
    ranges = () if config.follows_another_cni else addresses.of_family(config.pod_cidr, family)
    return [pods for pods in ranges if not exempt.holding(pods[0], pods[-1])]
