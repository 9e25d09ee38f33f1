"""Cilium settings that start, but would not give the network that was asked for."""

from collections.abc import Iterator

from eyewall.config import addresses, constants
from eyewall.config.checks.ip_masq import masqueraded_pods
from eyewall.config.cilium_options.table import MODE_SETTINGS, OPTIONS
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import selection
from eyewall.config.problems import Problem, error, warning

NODE_PORTS = range(30000, 32768)
IPV6_MTU = 1280
_AGENT_MOUNTS = (
    constants.CILIUM_RUN_DIR,
    "/run/cilium",
    "/sys/fs/bpf",
    "/lib/modules",
    "/proc",
    constants.CILIUM_CONFIG_DIR,
)


def check(config: ClusterSettings) -> Iterator[Problem]:
    yield from _unknown_to_this_version(config)
    yield from _routing(config)
    yield from _tunnel(config)
    yield from _masquerade(config)
    yield from _host(config)
    yield from _placement(config)
    cilium = config.cilium
    if cilium.hubble.relay.enable and not cilium.hubble.enable:
        yield error(
            "cilium.hubble.relay.enable",
            "is true while Hubble is off, so Relay would have nothing to read. Set cilium.hubble.enable.",
            "cilium.hubble.enable",
        )
    if (1, 19, 0) <= cilium.version < (1, 19, 3):
        yield warning(
            "cilium.version",
            f"{cilium.version} can keep removed backends after an API server outage. Use 1.19.3 or later.",
        )


def _unknown_to_this_version(config: ClusterSettings) -> Iterator[Problem]:
    version = config.cilium.version
    known = {option.setting for option in OPTIONS if option.is_known_to(version)}
    for option in OPTIONS:
        if option.setting and option.setting not in known and not config.setting(option.setting).is_default:
            is_too_old = version < option.since
            fix = (
                "Use {}.{} or later".format(*option.since) if is_too_old else "Use {}.{} or older".format(*option.until)
            )
            yield error(
                option.setting,
                f"is ignored by Cilium {version.series}, which has no {option.key}. {fix}, or leave it out.",
            )


def _routing(config: ClusterSettings) -> Iterator[Problem]:
    cilium, setting = config.cilium, "cilium.nativeRoutingCidr"
    for family in (4, 6):
        routed = addresses.of_family(cilium.native_routing_cidr, family)
        if len(routed) > 1:
            yield error(
                setting, f"has {len(routed)} IPv{family} ranges, and Cilium takes one. Give one that covers them."
            )
        elif routed and family not in config.families:
            yield error(setting, f"{routed[0]} is IPv{family}, and pods have no such address. Remove it.", "podCidr")
        elif routed and config.masquerades(family):
            for pods in masqueraded_pods(config, family):
                yield error(
                    setting,
                    f"{routed[0]} does not cover podCidr {pods}, so traffic between pods would be masqueraded and "
                    "lose its identity. Widen it.",
                    "podCidr",
                    "cilium.chaining.mode",
                    "cilium.ipMasqAgent",
                )
    has_routes = cilium.auto_direct_node_routes or cilium.bgp_control_plane or config.follows_another_cni
    if cilium.routing_mode == "native" and not has_routes:
        yield warning(
            "cilium.routingMode",
            "is native, and nothing here adds routes between nodes, so your network must route each node's pod block. "
            "On one layer 2 network, set cilium.autoDirectNodeRoutes.",
            "cilium.autoDirectNodeRoutes",
            "cilium.bgpControlPlane",
        )


def _tunnel(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    tunnels, encrypts = cilium.routing_mode == "tunnel", cilium.encryption == "wireguard"
    if tunnels and encrypts and cilium.tunnel_port == constants.WIREGUARD_PORT:
        yield error(
            "cilium.tunnelPort", f"{cilium.tunnel_port} is WireGuard's port, and only one can bind it. Pick another."
        )
    if tunnels and cilium.tunnel_port in NODE_PORTS:
        yield warning(
            "cilium.tunnelPort",
            f"{cilium.tunnel_port} is in the NodePort range, where a Service could take it. Pick another.",
        )
    if tunnels and config.families == (6,) and cilium.version < (1, 18):
        yield error(
            "cilium.routingMode",
            "is tunnel with IPv6 only, and this Cilium tunnels over IPv4 alone, so pods on different nodes could not "
            "talk. Use native, or Cilium 1.18 or later.",
            "podCidr",
        )
    # This stops the agent once Cilium serves NodePorts. Refuse it now, so that turning kube-proxy off stays safe.
    returns_directly = cilium.load_balancer.mode != "snat"
    if returns_directly and tunnels and cilium.tunnel_protocol == "vxlan" and not config.cilium_serves_node_ports:
        yield error(
            "cilium.loadBalancer.mode",
            f"{cilium.load_balancer.mode} cannot work over a VXLAN tunnel. Use native routing, Geneve or snat.",
            "cilium.routingMode",
            "cilium.tunnelProtocol",
        )
    # An IPv6 underlay costs 20 bytes more for each layer.
    wider = 0 if 4 in config.families else 20
    overhead = (50 + wider if tunnels else 0) + (80 if encrypts else 0)
    if cilium.mtu and 6 in config.families and cilium.mtu - overhead < IPV6_MTU:
        yield error(
            "cilium.mtu",
            f"{cilium.mtu} leaves pods {cilium.mtu - overhead} bytes, and IPv6 needs {IPV6_MTU}. The network must "
            f"carry at least {IPV6_MTU + overhead}.",
            "podCidr",
            "cilium.routingMode",
            "cilium.encryption",
        )


def _masquerade(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    if config.families == (6,) and not config.masquerades(6) and cilium.routing_mode == "tunnel":
        yield warning(
            "cilium.masqueradeIpv6",
            "is false on an IPv6-only tunnel, so replies from outside reach pods only if your network routes "
            "podCidr. Otherwise set it to true.",
            "podCidr",
            "cilium.routingMode",
        )
    if cilium.masquerade == "bpf" and not config.cilium_serves_node_ports and cilium.version >= (1, 19):
        yield warning(
            "cilium.masquerade",
            "bpf is documented only with full kube-proxy replacement. Use iptables, or leave it out.",
            *MODE_SETTINGS,
        )
    bypasses_host = config.masquerade == "bpf" and config.kube_proxy_replacement == "full"
    if config.distribution == "talos" and bypasses_host and not cilium.legacy_host_routing:
        yield warning(
            "cilium.legacyHostRouting",
            "is false, so CoreDNS cannot reach Talos's host DNS and outside names fail. Turn it on, or turn off "
            "forwardKubeDNSToHost in Talos.",
            "cilium.masquerade",
            *MODE_SETTINGS,
        )


def _placement(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    if config.max_nodes and cilium.operator_replicas > config.max_nodes:
        yield error(
            "cilium.operatorReplicas",
            f"{cilium.operator_replicas} is above maxNodes {config.max_nodes}. Each replica needs a node's ports, so "
            "the rest would never start. Lower it.",
            "maxNodes",
        )
    chooses_nodes = cilium.agent.node_selector or selection.node_terms(cilium.agent.node_choice["affinity"])
    if chooses_nodes or (cilium.agent.tolerations and all(item.key for item in cilium.agent.tolerations)):
        yield warning(
            "cilium.agent",
            "limits where agents run, and a node without one has no pod network. Leave out nodeSelector, affinity and "
            "tolerations to run on every node.",
        )


def _host(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    root = cilium.cgroup_root.rstrip("/")
    if config.distribution == "talos" and cilium.load_kernel_modules and not cilium.privileged:
        yield error(
            "cilium.loadKernelModules",
            "is true, and Talos starts no container that asks for that capability. Leave it out.",
            "cilium.privileged",
        )
    if cilium.cni_bin_dir.rstrip("/") == cilium.cni_conf_dir.rstrip("/"):
        yield error(
            "cilium.cniConfDir",
            f"{cilium.cni_conf_dir} is also cniBinDir, and the runtime looks for each in its own folder. Copy both "
            "from the runtime's configuration.",
            "cilium.cniBinDir",
        )
    if root.startswith("/sys/fs/bpf") or any(f"{mounted}/".startswith(f"{root}/") for mounted in _AGENT_MOUNTS):
        yield error(
            "cilium.cgroupRoot", f"{root} would cover another folder that the agent needs. Give cgroup2 its own."
        )
    elif cilium.mount_cgroup and root.startswith("/sys/"):
        yield warning(
            "cilium.cgroupRoot",
            f"{root} is the node's own mount, and mountCgroup could cover it. Set cilium.mountCgroup to false.",
            "cilium.mountCgroup",
        )
    elif not cilium.mount_cgroup and root.startswith("/run/cilium/"):
        yield warning(
            "cilium.mountCgroup",
            f"is false, so unless the node mounts cgroup2 at {root}, socket load balancing misses other pods. Set "
            "cilium.cgroupRoot to the node's own mount, usually /sys/fs/cgroup.",
            "cilium.cgroupRoot",
        )
