"""CNI chaining. What only a raw `cni-chaining-mode` runs into is a warning, unless it stops the agent."""

from collections.abc import Iterator

from eyewall.config import chaining_modes
from eyewall.config.chaining import PORTMAP_IMAGE
from eyewall.config.chaining_modes import MODE
from eyewall.config.checks.agent_view import RAW, Agent
from eyewall.config.cilium_options.table import MODE_SETTINGS
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.spans import SpanIndex

_TARGET = "cilium.chaining.target"
# The AWS CNI marks packets with this bit, and Cilium puts the cluster's id in the same place.
_AWS_MARK = 0x80


def check(config: ClusterSettings) -> Iterator[Problem]:
    agent, mode = Agent(config), config.cilium.chaining_mode
    problems = [*_target(agent, mode), *_without_effect(agent, mode)]
    if chaining_modes.is_chained(mode):
        problems += _host_stack(agent, mode)
    if chaining_modes.follows_another_cni(mode):
        problems += (*_beside_another_cni(agent, mode), *_pool(config, mode))
    if mode == "aws-cni":
        problems += _beside_aws(agent)
    return (problem._replace(related=(*problem.related, MODE, RAW)) for problem in problems)


def _target(agent: Agent, mode: str) -> Iterator[Problem]:
    settings = agent.cilium.chaining
    if settings.target and not chaining_modes.follows_another_cni(mode):
        yield error(
            _TARGET,
            f"is {settings.target} while the mode is {mode}, so Cilium would set up each pod a second time. Set {MODE} "
            "to generic-veth, or remove it.",
        )
    has_own_file = agent.text("read-cni-conf") or agent.on("custom-cni-conf")
    writes_a_file = agent.text("write-cni-conf-when-ready") and not has_own_file
    if settings.mode == "generic-veth" and writes_a_file and not agent.text("cni-chaining-target"):
        yield error(
            MODE,
            f"is generic-veth with no network to join, so agents would write no CNI configuration. Set {_TARGET}.",
            _TARGET,
        )


def _without_effect(agent: Agent, mode: str) -> Iterator[Problem]:
    settings = agent.cilium.chaining
    switches = {"externalRouting": settings.external_routing, "routeMtu": settings.route_mtu}
    for name in (name for name, is_on in switches.items() if is_on and not chaining_modes.is_chained(mode)):
        yield warning(f"cilium.chaining.{name}", f"has no effect, since {MODE} is none. Remove it.")
    if settings.portmap_image and mode != "portmap":
        yield warning(PORTMAP_IMAGE, f"has no effect, since {MODE} is {mode}. Remove it.")
    if mode == "aws-cni" and settings.external_routing is False and not agent.text("cni-chaining-target"):
        yield warning(
            "cilium.chaining.externalRouting", "has no effect, since aws-cni without a target turns it on. Remove it."
        )


def _host_stack(agent: Agent, mode: str) -> Iterator[Problem]:
    """The other plugin works through iptables and connection tracking on the node."""
    if agent.on("install-no-conntrack-iptables-rules"):
        yield (error if agent.cilium.chaining.mode else warning)(
            f"{RAW}.install-no-conntrack-iptables-rules",
            f"is true while Cilium is chained with {mode}, whose address translation needs tracked connections. "
            "Remove it.",
        )
    if agent.bpf_host_routing:
        yield warning(
            "cilium.legacyHostRouting",
            f"is false while Cilium is chained with {mode}, so pods' packets can skip that plugin's iptables rules. "
            "Set it to true.",
            "cilium.masquerade",
            *MODE_SETTINGS,
        )
    if mode == "portmap" and agent.full:
        yield warning(
            MODE,
            "is portmap, while full kube-proxy replacement serves host ports too, and ahead of the plugin. Remove it, "
            "unless pods need what only the plugin does, such as a host port on 127.0.0.1.",
            *MODE_SETTINGS,
        )


def _beside_another_cni(agent: Agent, mode: str) -> Iterator[Problem]:
    config, is_typed = agent.config, bool(agent.cilium.chaining.mode)
    if agent.on("cni-exclusive"):
        yield (error if is_typed else warning)(
            "cilium.cniExclusive",
            f"is true while Cilium is chained with {mode}, so agents would set that CNI's file aside, and a node would "
            "have no pod network once Cilium's file is gone. Set it to false.",
        )
    if config.routed_pod_cidr:
        setting, value = ("routingMode", "tunnel") if agent.tunnels else ("autoDirectNodeRoutes", "true")
        yield warning(
            f"cilium.{setting}",
            f"is {value} while {mode} routes the pods, so nodes get routes to podCidr, in which no pod has its "
            "address. Use native routing without autoDirectNodeRoutes.",
            "cilium.routingMode",
        )
    if agent.cilium.encryption == "wireguard" and not agent.on("enable-route-mtu-for-cni-chaining"):
        yield warning(
            "cilium.encryption",
            f"is wireguard while {mode} sets the pods' MTU, so their large packets are fragmented. Set "
            "cilium.chaining.routeMtu.",
            "cilium.chaining.routeMtu",
        )
    if not is_typed:
        yield from _raw_mode(agent, mode)


def _raw_mode(agent: Agent, mode: str) -> Iterator[Problem]:
    if left_on := [key for key in ("enable-local-node-route", "enable-endpoint-health-checking") if not agent.off(key)]:
        yield warning(
            f"{RAW}.{chaining_modes.MODE_KEY}",
            f"is {mode}, and as a raw key it does not turn off {' and '.join(left_on)}, which take podCidr for the "
            f"pods' range. Set {MODE} instead.",
        )
    proxy = agent.config.kube_proxy
    if proxy.declared and proxy.cluster_cidr is None and not proxy.masquerade_all:
        yield warning(
            "kubeProxy.clusterCidr",
            f"follows podCidr, while {mode} gives pods other addresses, so kube-proxy masquerades them and a Service's "
            f"backends see the node's address. Give the pods' real range, or set {MODE}.",
            "kubeProxy",
        )


def _pool(config: ClusterSettings, mode: str) -> Iterator[Problem]:
    """No pod uses the pool, but each node still takes one address from it, for the device `cilium_host`."""
    if config.routed_pod_cidr or config.cilium.ipam != "cluster-pool":
        return
    pool = SpanIndex.of_ranges(config.pod_cidr)
    for setting, networks in (("serviceCidr", config.service_cidr), ("nodeCidrs", config.node_cidrs)):
        if shared := next((each for each in networks if pool.overlapping(each[0], each[-1])), None):
            yield warning(
                "podCidr",
                f"overlaps {setting} {shared}. Under {mode} no pod uses it, but each node takes one address from it, "
                "and cannot reach that address's real owner. On a new cluster, pick a range that is unused.",
                setting,
            )


def _beside_aws(agent: Agent) -> Iterator[Problem]:
    cilium = agent.cilium
    if cilium.cluster_id & _AWS_MARK and not agent.on("allow-unsafe-policy-skb-usage"):
        yield error(
            "cilium.clusterId",
            f"is {cilium.cluster_id} under aws-cni, whose packet mark it clashes with, which stops every agent. Use an "
            "id outside 128 to 255 and 384 to 511.",
        )
    if cilium.remove_aws_rules:
        yield error(
            "cilium.removeAwsRules",
            "is true under aws-cni, whose rules take pods' traffic out of the VPC. Remove it.",
        )
    if cilium.chaining.target and agent.on("enable-endpoint-routes") and not agent.on("cni-external-routing"):
        yield warning(
            _TARGET,
            "keeps aws-cni from turning on external routing, so Cilium and the AWS CNI both write each pod's route. "
            "Set cilium.chaining.externalRouting.",
            "cilium.chaining.externalRouting",
        )
