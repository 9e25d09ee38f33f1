"""Every setting of a cluster, and the values that follow from them."""

import ipaddress
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from pydantic import Field

from eyewall.config import addresses, chaining_modes, distributions, values, versions
from eyewall.config.apiserver import ApiServer, Endpoint
from eyewall.config.base import Settings, section
from eyewall.config.bootstrap import Bootstrap
from eyewall.config.cilium import CiliumSettings, Masquerade, Replacement
from eyewall.config.coredns import CoreDnsSettings
from eyewall.config.flannel import FlannelSettings
from eyewall.config.images import Images
from eyewall.config.kube_proxy import KubeProxySettings
from eyewall.config.monitors import Monitors
from eyewall.config.names import UPSTREAM, Names, Naming, mixed
from eyewall.config.rollout import Rollout

if TYPE_CHECKING:
    from eyewall.config import typed

DNS_ADDRESS_INDEX = 10

ClusterName = Annotated[
    str,
    values.text(
        r"[a-z0-9]([-a-z0-9]{0,30}[a-z0-9])?",
        "a cluster name that Cilium starts with",
        "Use up to 32 of a-z, 0-9 and -, with a letter or digit at each end.",
    ),
]


class ClusterSettings(Settings):
    """The settings, each valid alone. `ClusterConfig` also checks them against each other."""

    cluster_name: ClusterName = Field(
        "default", description="Cilium's name for the cluster, and the default for Karmada's."
    )
    apiserver: ApiServer = section("Where pods reach the API server before Services work. The first source given wins.")
    networking: Literal["cilium", "flannel", "none"] = Field(
        "cilium", description="The CNI to run. `none` leaves that to you."
    )
    pod_cidr: addresses.Cidrs = Field(
        (ipaddress.ip_network("10.20.0.0/14"),),
        description="Pod ranges: one or a list. Their IP families make the cluster IPv4, IPv6 or dual stack.",
    )
    service_cidr: addresses.Cidrs = Field(
        (ipaddress.ip_network("10.3.0.0/16"),), description="The API server's Service range, one per IP family."
    )
    node_cidrs: addresses.Cidrs = Field((), description="The nodes' own networks, to check that nothing overlaps them.")
    max_nodes: Annotated[int, values.whole_number(1, 1_000_000)] | None = Field(
        None, description="The most nodes that you expect, to check that the pod ranges are large enough."
    )
    cluster_domain_suffix: values.DnsName = Field("cluster.local", description="The cluster's DNS domain.")
    daemonset_tolerations: Annotated[tuple[values.LabelKey, ...], values.OneOrMany()] = Field(
        (), description="Further taint keys that the network's DaemonSets and Cilium's operator tolerate."
    )
    kubernetes_version: versions.KubernetesVersion = Field(
        versions.DEFAULT_KUBERNETES, description="Picks kube-proxy's image. Pin it: the default moves with Eyewall."
    )
    distribution: distributions.Distribution = Field(
        "typhoon", description="Defaults for paths, privileges, endpoint, ranges and what is `external`."
    )
    naming: Naming = Field(
        "typhoon",
        description="Whose names, selectors, labels and ports to use. `upstream`: those of Cilium's chart, and "
        "kubeadm's for CoreDNS and kube-proxy. It cannot change on a live cluster.",
    )
    registry: values.Registry | None = Field(
        None, description="A mirror that takes the place of every default image's host."
    )
    images: Images = section("Single images, used exactly as written. A digest is allowed.")
    image_pull_secrets: Annotated[tuple[values.DnsName, ...], values.OneOrMany()] = Field(
        (), description="Names of Secrets in kube-system that every pod pulls with."
    )
    common_labels: values.Labels = Field(
        {}, description="Labels for every object and pod. They never reach a selector."
    )
    cilium: CiliumSettings = section("Cilium.")
    flannel: FlannelSettings = section("flannel.")
    coredns: CoreDnsSettings = section("CoreDNS.")
    kube_proxy: KubeProxySettings = section("kube-proxy.")
    monitors: Monitors = section("The monitors.")
    bootstrap: Bootstrap = section("The files that start a control plane.")
    wait: bool = Field(True, description="Wait for workloads to be ready. Turn it off for a cluster with no nodes yet.")
    rollout: Rollout = section("The pace of updates, and their proof.")
    protect: Literal["none", "cni", "all"] = Field(
        "none",
        description="What Pulumi refuses to delete. `cni`: the CNI, the provider and the endpoint ConfigMaps. "
        "`all`: CoreDNS and kube-proxy too.",
    )
    allow_changes: Annotated[tuple[str, ...], values.OneOrMany()] = Field(
        (), description="Guarded settings that may change: `name=value`, or the bare name for any value."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ClusterConfigDict]) -> None: ...

    @classmethod
    def with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        filled = distributions.with_preset(given)
        coredns = CoreDnsSettings.given(filled.get("coredns", {}))
        if isinstance(coredns, dict) and coredns.get("naming", filled.get("naming")) == "upstream":
            return {**filled, "coredns": {"serviceName": UPSTREAM.coredns.service, **coredns}}
        return filled

    @property
    def cilium_naming(self) -> Naming:
        return self.cilium.naming or self.naming

    @property
    def coredns_naming(self) -> Naming:
        return self.coredns.naming or self.naming

    @property
    def kube_proxy_naming(self) -> Naming:
        return self.kube_proxy.naming or self.naming

    @property
    def names(self) -> Names:
        return mixed(cilium=self.cilium_naming, coredns=self.coredns_naming, kube_proxy=self.kube_proxy_naming)

    @property
    def endpoint(self) -> Endpoint | None:
        return self.apiserver.endpoint

    @property
    def uses_cilium(self) -> bool:
        return self.networking == "cilium"

    @property
    def runs_hubble_relay(self) -> bool:
        return self.uses_cilium and self.cilium.hubble.relay.enable

    @property
    def runs_hubble_ui(self) -> bool:
        return self.uses_cilium and self.cilium.hubble.ui.enable

    @property
    def serves_hubble_peers(self) -> bool:
        """Whether agents have a certificate for Hubble's listener. The chart gives them one even without Relay."""
        return self.runs_hubble_relay or (self.cilium.hubble.enable and self._as_in_the_chart(None))

    @property
    def runs_envoy_daemon_set(self) -> bool:
        return self._as_in_the_chart(self.cilium.envoy.daemon_set)

    @property
    def syncs_policy_secrets(self) -> bool:
        # In 1.16 every agent would have to read every Secret, which the chart too allows only on request.
        is_opt_in = self.cilium.version < (1, 17)
        return self._as_in_the_chart(bool(self.cilium.policy_secrets) if is_opt_in else self.cilium.policy_secrets)

    @property
    def reads_node_configs(self) -> bool:
        return self._as_in_the_chart(self.cilium.node_configs)

    def _as_in_the_chart(self, chosen: bool | None) -> bool:
        """For a feature of Cilium that the chart has by default, and Typhoon has not."""
        return self.uses_cilium and (self.cilium_naming == "upstream" if chosen is None else chosen)

    @property
    def runs_service_map_monitor(self) -> bool:
        return self.uses_cilium and self.monitors.service_map.enable

    def declares(self, workload: str) -> bool:
        """Whether Eyewall runs the pods of a section of the settings, such as `cilium.operator`."""
        return {
            "cilium.agent": self.uses_cilium,
            "cilium.operator": self.uses_cilium,
            "cilium.envoy": self.runs_envoy_daemon_set,
            "cilium.hubble.relay": self.runs_hubble_relay,
            "cilium.hubble.ui": self.runs_hubble_ui,
            "flannel": self.networking == "flannel",
            "kubeProxy": self.kube_proxy.declared,
            "coredns": self.coredns.declared,
            "monitors.dns": self.monitors.dns.enable,
            "monitors.serviceMap": self.runs_service_map_monitor,
        }[workload]

    @property
    def coredns_release(self) -> versions.Version | None:
        """None where the image's tag names no release of CoreDNS, as with a digest or a numbering of your own."""
        tagged = versions.version_in_tag(self.image("coredns"))
        return tagged if tagged and (1, 6) <= tagged < (2,) else None

    @property
    def stages_updates(self) -> bool:
        return self.wait and self.rollout.verify != "off"

    @property
    def families(self) -> tuple[int, ...]:
        """The IP families of pods, as 4 and 6, in the order of `podCidr`."""
        return tuple(dict.fromkeys(network.version for network in self.pod_cidr))

    @property
    def follows_another_cni(self) -> bool:
        """Whether Cilium is chained to a CNI that gives pods their addresses, which are then not from `podCidr`."""
        return self.uses_cilium and chaining_modes.follows_another_cni(self.cilium.chaining_mode)

    @property
    def routed_pod_cidr(self) -> tuple[addresses.Network, ...]:
        """`podCidr`, where nodes have routes to it. Nothing else can then have an address inside it."""
        adds_routes = self.cilium.routing_mode == "tunnel" or self.cilium.auto_direct_node_routes
        return self.pod_cidr if adds_routes or not self.follows_another_cni else ()

    @property
    def pod_addresses(self) -> tuple[addresses.Network, ...]:
        """The ranges that objects take for the pods'. Empty: unknown. A raw chaining mode changes no other object."""
        return () if self.follows_another_cni and self.cilium.chaining.mode else self.pod_cidr

    @property
    def loopback(self) -> str:
        """The address on which host-network pods answer their probes."""
        return "127.0.0.1" if 4 in self.families else "::1"

    @property
    def dns_service_ips(self) -> tuple[addresses.Address, ...]:
        """The DNS Service's addresses, in the order of `serviceCidr`."""
        chosen = {address.version: address for address in self.coredns.service_ip}
        tenth = {
            net.version: net[DNS_ADDRESS_INDEX]
            for net in self.service_cidr
            if net.num_addresses > DNS_ADDRESS_INDEX + 1
        }
        found = (chosen.get(network.version) or tenth.get(network.version) for network in self.service_cidr)
        return tuple(address for address in found if address)

    @property
    def dns_service_ip(self) -> addresses.Address:
        """The address for the kubelet's `clusterDNS`."""
        return self.dns_service_ips[0]

    @property
    def kube_proxy_replacement(self) -> Replacement:
        if not self.uses_cilium:
            return "off"
        return self.cilium.kube_proxy_replacement or ("hybrid" if self.kube_proxy.runs else "full")

    @property
    def cilium_serves_node_ports(self) -> bool:
        """Cilium 1.19 removed the single features that hybrid mode turns on."""
        mode = self.kube_proxy_replacement
        return mode == "full" or (mode == "hybrid" and self.cilium.version < (1, 19))

    @property
    def cilium_serves_node_health(self) -> bool:
        """Whether port 10256 and the Services' health ports are Cilium's, rather than kube-proxy's."""
        return self.kube_proxy_replacement == "full" and not self.kube_proxy.runs

    @property
    def masquerade(self) -> Masquerade:
        return self.cilium.masquerade or ("bpf" if self.cilium_serves_node_ports else "iptables")

    def masquerades(self, family: int) -> bool:
        return family in self.families and self.masquerade != "off" and (family == 4 or self.cilium.masquerade_ipv6)

    def node_mask_size(self, family: int) -> int:
        """The prefix of each node's block of pod addresses."""
        if family == 4:
            return self.cilium.node_mask_size if self.uses_cilium else 24
        if self.uses_cilium and self.cilium.node_mask_size_ipv6:
            return self.cilium.node_mask_size_ipv6
        prefix = addresses.of_family(self.pod_cidr, 6)[0].prefixlen
        # Neither allocator splits a range into more than 2^16 blocks.
        return 64 if 48 <= prefix <= 56 else min(prefix + 16, 120)

    @property
    def node_capacity(self) -> int:
        """How many nodes can get a block of every IP family."""
        masks = {family: self.node_mask_size(family) for family in self.families}
        blocks = dict.fromkeys(masks, 0)
        for network in self.pod_cidr:
            spare_bits = masks[network.version] - network.prefixlen
            blocks[network.version] += 1 << spare_bits if spare_bits >= 0 else 0
        return min(blocks.values(), default=0)

    def image(self, name: versions.ImageName) -> str:
        override: str | None = getattr(self.images, name)
        default = versions.default_image(name, self.cilium.version, self.kubernetes_version)
        return override or self.mirrored(default)

    def mirrored(self, image: str) -> str:
        """A default image, on `registry` if that is set."""
        return f"{self.registry}/{image.partition('/')[2]}" if self.registry else image
