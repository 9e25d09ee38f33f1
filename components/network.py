"""A cluster's whole network layer."""

import collections
import functools
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict, TypeVar

import pulumi

from eyewall.changes import effective
from eyewall.changes.outline import HANDOVERS
from eyewall.changes.snapshot import OURS
from eyewall.components import provider, standalone
from eyewall.components.building import inventory_of
from eyewall.components.guard import Guard
from eyewall.components.inputs import Inputs, endpoint_from, in_a_thread, karmada_files_from, then
from eyewall.components.keys.live import adopted_keys
from eyewall.components.plan import Plan, plan
from eyewall.components.registrar import PartComponent, Registrar, awaited, type_token
from eyewall.components.updates.steps import Steps
from eyewall.config import ClusterConfig, ConfigError
from eyewall.config.checks import apiserver_address
from eyewall.config.cluster_config import checked
from eyewall.config.problems import error

if TYPE_CHECKING:
    from eyewall.components.bootstrap.assets import ControlPlaneAssets

Component = TypeVar("Component", bound=PartComponent)


class FirewallPort(TypedDict):
    protocol: Literal["TCP", "UDP", "ICMP"]
    port: NotRequired[int]
    purpose: str


class ClusterNetwork(pulumi.ComponentResource):
    """The CNI, kube-proxy, CoreDNS and the monitors that `config` asks for."""

    cluster_dns_ip: str
    """For the kubelet's `clusterDNS`."""
    cluster_dns_ips: list[str]
    """The DNS Service's address in each IP family."""
    cluster_domain: str
    """For the kubelet's `clusterDomain`."""
    apiserver_endpoint: pulumi.Output[str | None]
    """The URL that the network's pods use. None where only ConfigMaps that could not be read know it."""
    apiserver_endpoint_source: pulumi.Output[str | None]
    """The setting that the URL came from."""
    kube_proxy_replacement: Literal["hybrid", "full", "off"]
    node_capacity: int
    """How many nodes can get a block of pod addresses."""
    firewall_ports: list[FirewallPort]
    """What to open between nodes."""
    outputs: dict[str, Any]
    """All of the above, under their names as stack outputs."""

    parts: dict[str, PartComponent]
    """Each part that this network runs, by its key. The next six are None where it does not run that part."""
    cilium: standalone.Cilium | None
    flannel: standalone.Flannel | None
    kube_proxy: standalone.KubeProxy | None
    coredns: standalone.CoreDNS | None
    service_map_monitor: standalone.ServiceMapMonitor | None
    dns_detector: standalone.DnsDetector | None

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        *,
        kubeconfig: pulumi.Input[str] | None = None,
        context: pulumi.Input[str] | None = None,
        apiserver_host: pulumi.Input[str] | None = None,
        karmada_kubeconfig: pulumi.Input[str] | None = None,
        assets: "ControlPlaneAssets | None" = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        config = checked(config)
        if apiserver_host is None and (missing := list(apiserver_address.require(config))):
            raise ConfigError(missing)
        if config.bootstrap.enable and assets is None:
            fix = "Pass assets=ControlPlaneAssets(name, config)."
            raise ConfigError([error("bootstrap.enable", f"is true with no assets, so no kubelet could join. {fix}")])
        super().__init__(type_token("ClusterNetwork"), name, None, opts)
        for warning in config.warnings:
            pulumi.log.warn(str(warning), self)

        planned, steps, passed = plan(config), Steps(config), provider.in_use(self)
        if target := provider.choose(provider.Target(kubeconfig, context), passed):
            for warning in (
                standalone.karmada_warnings(config, karmada_kubeconfig) if config.monitors.dns.enable else ()
            ):
                pulumi.log.warn(str(warning), self)
            steps.read_cluster(target, inventory_of(planned), self)
        elif config.bootstrap.enable:
            pulumi.log.info("No cluster is named, so only the control plane assets are declared.", self)
        else:
            raise provider.unnamed_cluster()

        inputs = Inputs(
            endpoint=endpoint_from(config, apiserver_host),
            facts=steps.facts,
            follows_rollouts=steps.follows_rollouts(),
            slow_value=in_a_thread,
            bootstrap_token=assets.token_secret if assets else "",
            karmada_files=karmada_files_from(config, karmada_kubeconfig),
            adopted_keys=adopted_keys(planned, steps.survey_so_far, self),
        )
        guard = Guard(
            name,
            effective.snapshot_of(config),
            planned.parts,
            config.allow_changes,
            steps.findings() if target else None,
            pulumi.ResourceOptions(
                parent=self,
                depends_on=steps.wait_for_checks(inputs.endpoint, inputs.karmada_files, inputs.adopted_keys),
            ),
            steps.cluster_as_planned() if target else None,
        )
        self.parts = {}
        if target:
            # The provider waits too, or a refused run would still save the kubeconfig that `destroy` then uses.
            guarded = pulumi.ResourceOptions(parent=self, depends_on=[guard], protect=config.protect != "none" or None)
            upserts = steps.reading.takes_objects_over(guard)
            self.provider = passed or provider.provider(name, target, guarded, upserts=upserts)
            self._once_ours = pulumi.ResourceOptions(depends_on=steps.reading.write_through(self.provider))
            if passed:
                provider.warn_if_unsafe(self, steps.survey_so_far, upserts)
            steps.begin_update(guard, inputs.endpoint)
            self._register(planned, Registrar(name, config, inputs, steps), guard)
        self._name_parts()
        self._export(planned, inputs)

    def _register(self, planned: Plan, registrar: Registrar, guard: Guard) -> None:
        steps = registrar.steps
        own = pulumi.ResourceOptions(parent=self, provider=self.provider, depends_on=[guard])
        released = steps.hand_over(functools.partial(registrar.release, planned.parts, own))
        provided: dict[str, list[pulumi.Resource]] = collections.defaultdict(list)
        for part in (part for part in planned.parts if part.runner == OURS):
            needs = steps.after([guard, *(resource for need in part.after for resource in provided[need])])
            if part.component:
                opts = pulumi.ResourceOptions(parent=self, providers=[self.provider], depends_on=needs)
            else:
                opts = pulumi.ResourceOptions(parent=self, provider=self.provider, depends_on=needs)
            opts = opts.merge(self._once_ours)
            if HANDOVERS in part.after:
                opts = opts.merge(pulumi.ResourceOptions(depends_on=released))
            if part.component:
                self.parts[part.key] = standalone.class_for(part).of(part, registrar, opts)
                provided[part.provides] += awaited(self.parts[part.key].resources)
            else:
                provided[part.provides] += awaited(registrar.register(part, opts))
        steps.finish()

    def _name_parts(self) -> None:
        def find(kind: type[Component]) -> Component | None:
            return next((part for part in self.parts.values() if isinstance(part, kind)), None)

        self.cilium, self.flannel = find(standalone.Cilium), find(standalone.Flannel)
        self.kube_proxy, self.coredns = find(standalone.KubeProxy), find(standalone.CoreDNS)
        self.service_map_monitor, self.dns_detector = find(standalone.ServiceMapMonitor), find(standalone.DnsDetector)

    def _export(self, planned: Plan, inputs: Inputs) -> None:
        config = planned.config
        source: pulumi.Input[str | None] = "apiserver.configMaps"
        if config.apiserver.config_maps == "managed":
            source = then(inputs.endpoint, lambda at: at.source if at else None)
        self.cluster_dns_ip = str(config.dns_service_ip)
        self.cluster_dns_ips = [str(address) for address in config.dns_service_ips]
        self.cluster_domain = config.cluster_domain_suffix
        self.apiserver_endpoint = pulumi.Output.from_input(
            inputs.endpoint_url(config, config.names.endpoint.address_config_map)
        )
        self.apiserver_endpoint_source = pulumi.Output.from_input(source)
        self.kube_proxy_replacement = config.kube_proxy_replacement
        self.node_capacity = config.node_capacity
        self.firewall_ports = [
            {"protocol": protocol, "port": port, "purpose": purpose}
            if port
            else {"protocol": protocol, "purpose": purpose}
            for protocol, port, purpose in planned.firewall_ports
        ]
        self.outputs = {
            "clusterDnsIp": self.cluster_dns_ip,
            "clusterDnsIps": self.cluster_dns_ips,
            "clusterDomain": self.cluster_domain,
            "kubeProxyReplacement": self.kube_proxy_replacement,
            "nodeCapacity": self.node_capacity,
            "firewallPorts": self.firewall_ports,
            "apiserverEndpoint": self.apiserver_endpoint,
            "apiserverEndpointSource": source,
        }
        self.register_outputs(self.outputs)
