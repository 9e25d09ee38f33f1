"""Cilium's typed settings. What is neither common nor dangerous is left to `extraConfig`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

import pydantic
from pydantic import Field

from eyewall.config import addresses, constants, values, versions
from eyewall.config.base import Settings, section
from eyewall.config.chaining import Chaining, defaults_under
from eyewall.config.chaining_modes import MODE_KEY
from eyewall.config.envoy import Envoy
from eyewall.config.hubble import Hubble
from eyewall.config.ip_masq import IpMasqAgent
from eyewall.config.names import Naming
from eyewall.config.problems import show
from eyewall.config.routes import EnvoyConfig, GatewayApi, Ingress, L7LoadBalancer
from eyewall.config.unmanaged_pods import UnmanagedPods
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed

Replacement = Literal["hybrid", "full", "off"]
Masquerade = Literal["bpf", "iptables", "off"]
TUNNEL_PORTS = {"vxlan": constants.VXLAN_PORT, "geneve": constants.GENEVE_PORT}

_REPLACEMENTS = {"hybrid": "hybrid", "full": "full", "off": "off", "true": "full", "false": "off"}
_RETIRED_REPLACEMENTS = {"strict": "full", "partial": "hybrid", "probe": "hybrid", "disabled": "off"}


def _parse_replacement(value: object) -> str:
    word = str(value).lower()
    if word in _RETIRED_REPLACEMENTS:
        raise ValueError(
            f"{show(value)} was removed from Cilium and stops the agent. Use {_RETIRED_REPLACEMENTS[word]}."
        )
    if word not in _REPLACEMENTS:
        raise ValueError(f"{show(value)} is not a mode. Use hybrid, full (or true) or off (or false).")
    return _REPLACEMENTS[word]


# YAML 1.1 reads an unquoted `off` as false.
_UNQUOTED_OFF = pydantic.BeforeValidator(lambda value: "off" if value is False else value)

Device = Annotated[
    str,
    values.text(
        r"!?[-A-Za-z0-9_.]{1,15}\+?", "a network device", "Write a name such as eth0, or a prefix such as eth+."
    ),
]
ConfigKey = Annotated[
    str, values.text(r"[A-Za-z0-9][-A-Za-z0-9_.]{0,252}", "a ConfigMap key", "Write Cilium's flag with no leading --.")
]


class ServiceLoadBalancer(Settings):
    mode: Literal["snat", "dsr", "hybrid"] = Field(
        "snat", description="`dsr` and `hybrid` (DSR for TCP only) need native routing or Geneve."
    )
    algorithm: Literal["random", "maglev"] = Field("random", description="How outside traffic picks a backend.")
    l7: L7LoadBalancer = section("Balancing by Envoy, request by request.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ServiceLoadBalancerDict]) -> None: ...


class IpPool(Settings):
    blocks: addresses.Blocks = Field(
        description="Ranges (`192.0.2.128/28`), spans (`192.0.2.10-192.0.2.20`) or single addresses."
    )
    service_selector: values.Labels = Field({}, description="Serve only Services with these labels.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.IpPoolDict]) -> None: ...


class L2Announcements(Settings):
    enable: bool = Field(False, description="Answer ARP for load-balancer and external addresses.")
    policy: bool = Field(True, description="Declare a policy that announces every Service. Off: bring your own.")
    interfaces: tuple[str, ...] = Field((), description="Regular expressions for the devices to use. Empty: all.")
    node_selector: values.Labels = Field({}, description="Announce only from nodes with these labels.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.L2AnnouncementsDict]) -> None: ...


class CiliumSettings(Settings):
    version: versions.CiliumVersion = Field(
        versions.DEFAULT_CILIUM,
        description="Picks the images, keys and rights. Pin it: the default moves with Eyewall.",
    )
    naming: Naming | None = Field(None, description="Cilium's own naming. Unset: `naming`.")
    kube_proxy_replacement: (
        Annotated[Replacement, values.Parsed(_parse_replacement, {"enum": [*_REPLACEMENTS, True, False]})] | None
    ) = Field(
        None, description="`true` means `full` and `false` means `off`. Unset: `hybrid` with kube-proxy, else `full`."
    )
    cluster_id: Annotated[int, values.whole_number(0, 511)] = Field(0, description="The cluster's id in a mesh.")

    routing_mode: Literal["tunnel", "native"] = Field("tunnel", description="`native` needs `nativeRoutingCidr`.")
    native_routing_cidr: addresses.Cidrs = Field(
        (), description="Per IP family, the range that the network routes without masquerading."
    )
    auto_direct_node_routes: bool = Field(
        False, description="With native routing, add a route to each node's pods. Nodes must share a layer 2 network."
    )
    tunnel_protocol: Literal["vxlan", "geneve"] = Field("vxlan", description="The encapsulation between nodes.")
    tunnel_port: values.Port = Field(constants.VXLAN_PORT, description="The tunnel's UDP port. With Geneve: 6081.")
    encryption: Annotated[Literal["off", "wireguard"], _UNQUOTED_OFF] = Field(
        "off", description="Encrypt pod traffic between nodes."
    )
    mtu: values.Mtu | None = Field(
        None, description="The MTU of the network under the tunnel; Cilium takes off its overhead. Unset: detected."
    )
    devices: Annotated[tuple[Device, ...], values.OneOrMany()] = Field(
        (), description="The devices that face the network. Empty: detected."
    )

    ipam: Literal["cluster-pool", "kubernetes"] = Field(
        "cluster-pool", description="Who gives each node its block: Cilium's operator or the controller manager."
    )
    node_mask_size: Annotated[int, values.whole_number(8, 30)] = Field(
        24, description="The prefix of each node's IPv4 block. With `ipam: kubernetes`, the controller manager's."
    )
    node_mask_size_ipv6: Annotated[int, values.whole_number(16, 126)] | None = Field(
        None,
        description="The same for IPv6. Unset: 64 in a /48 to /56, else the first range's prefix plus 16, up to 120.",
    )

    masquerade: Annotated[Masquerade, _UNQUOTED_OFF] | None = Field(
        None,
        description="How traffic out of the cluster takes the node's address. Unset: `bpf` where Cilium serves "
        "NodePorts, else `iptables`.",
    )
    masquerade_ipv6: bool = Field(False, description="Masquerade IPv6 too.")
    ip_masq_agent: IpMasqAgent = section("Destinations towards which pods keep their own address.")
    legacy_host_routing: bool = Field(False, description="Pass pod traffic through the host's own network stack.")
    load_balancer: ServiceLoadBalancer = section("How NodePort and LoadBalancer traffic is served.")
    socket_lb_host_namespace_only: bool = Field(
        False, description="Leave pods' sockets alone, as service meshes and virtual machines need."
    )
    ip_pools: dict[values.DnsName, IpPool] = Field({}, description="Addresses for LoadBalancer Services, by pool name.")
    l2_announcements: L2Announcements = section(
        "Announce Services on the nodes' own network. Needs `full` replacement."
    )
    bgp_control_plane: bool = Field(False, description="Turn BGP on. Peers are declared with Cilium's own resources.")
    hubble: Hubble = section("Flow visibility.")
    envoy: Envoy = section("The proxy for layer 7 policies.")
    gateway_api: GatewayApi = section("Cilium as a controller of Gateway API.")
    ingress: Ingress = section("Cilium as an Ingress controller.")
    envoy_config: EnvoyConfig = section("Envoy's listeners and routes, written by hand.")
    policy_secrets: bool | None = Field(
        None,
        description="Let network policies use Secrets, through the namespace `cilium-secrets`. Unset: on under "
        "`upstream` naming, from Cilium 1.17.",
    )
    node_configs: bool | None = Field(
        None,
        description="Let `CiliumNodeConfig` objects override keys on the nodes that they select. Unset: on under "
        "`upstream` naming.",
    )

    api_server_urls: tuple[addresses.ServerAddress, ...] = Field(
        (), description="API servers to fail over between, from Cilium 1.18. The certificate must cover each."
    )
    api_client_qps: Annotated[int, values.whole_number(1, 10000)] | None = Field(
        None, description="Each agent's API requests a second. L2 announcements need one for every five Services."
    )
    api_client_burst: Annotated[int, values.whole_number(1, 20000)] | None = Field(
        None, description="The burst above that rate. Unset: twice `apiClientQps`."
    )

    cni_bin_dir: values.HostPath = Field(
        constants.CNI_BIN_DIR, description="Where the container runtime looks for plugins."
    )
    cni_conf_dir: values.HostPath = Field(constants.CNI_CONF_DIR, description="Where it looks for CNI configuration.")
    cni_exclusive: bool = Field(True, description="Set other CNI configurations aside. Turn it off for Multus.")
    chaining: Chaining = section("Run Cilium together with another CNI plugin.")
    remove_aws_rules: bool = Field(
        False, description="Remove the iptables rules that the AWS CNI left on a node before Cilium replaced it."
    )
    privileged: bool = Field(True, description="Run the agent privileged. Off: with a list of capabilities.")
    load_kernel_modules: bool = Field(True, description="Let the agent load kernel modules.")
    mount_cgroup: bool = Field(True, description="Mount cgroup2 at `cgroupRoot` on each node.")
    cgroup_root: values.HostPath = Field("/run/cilium/cgroupv2", description="Where cgroup2 is mounted on the node.")
    sysctl_fix: bool = Field(
        True,
        description="Keep systemd from filtering reverse paths on Cilium's devices. Turn it off on Bottlerocket.",
    )

    operator_disruption_budget: bool = Field(False, description="Let a drain evict only one operator pod at a time.")
    agent: Workload = section("The agents. They tolerate every taint, unless `tolerations` lists some.")
    operator: Workload = section("The operator.")
    operator_replicas: values.Replicas = Field(1, description="Operator pods. Each needs a node of its own.")
    unmanaged_pods: UnmanagedPods = section("Pods that got their network before Cilium ran on their node.")
    extra_config: dict[ConfigKey, values.RawText] = Field(
        {}, description="Raw keys for Cilium's ConfigMap, checked against `version`."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.CiliumSettingsDict]) -> None: ...

    @classmethod
    def with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        port = TUNNEL_PORTS.get(str(given.get("tunnelProtocol")))
        defaults = defaults_under(given.get("chaining")) | ({"tunnelPort": port} if port else {})
        return defaults | given if defaults else given

    @property
    def chaining_mode(self) -> str:
        """From the setting or its raw key."""
        return self.extra_config.get(MODE_KEY, "").strip() or self.chaining.mode or "none"

    @property
    def failover_urls(self) -> list[str]:
        return [
            f"https://{addresses.join_host_port(server.host, server.port or constants.APISERVER_PORT)}"
            for server in self.api_server_urls
        ]

    @property
    def dsr_over_geneve(self) -> bool:
        """Whether Service traffic uses the tunnel's port, even under native routing."""
        return self.load_balancer.mode != "snat" and self.tunnel_protocol == "geneve"
