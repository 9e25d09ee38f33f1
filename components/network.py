"""A cluster's whole network layer."""

from typing import TYPE_CHECKING, Any

import pulumi
from pulumi_kubernetes.core import v1 as core

from eyewall.cluster import survey
from eyewall.components import endpoint, handover, objects, outputs, provider
from eyewall.components.base import Component
from eyewall.components.cilium.component import Cilium
from eyewall.components.coredns.component import CoreDNS
from eyewall.components.flannel.component import Flannel
from eyewall.components.guard import Guard
from eyewall.components.kube_proxy.component import KubeProxy
from eyewall.config import ClusterConfig, ConfigError, names
from eyewall.config.changes import effective
from eyewall.config.checks import endpoint as endpoint_checks
from eyewall.config.problems import error

if TYPE_CHECKING:
    from eyewall.components.bootstrap.component import ControlPlaneAssets


class ClusterNetwork(Component):
    """The CNI, kube-proxy, CoreDNS and the monitors that `config` asks for. `outputs` holds the stack outputs."""

    _owns_provider = True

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
        if apiserver_host is None and (missing := list(endpoint_checks.require(config))):
            raise ConfigError(missing)
        if config.bootstrap.enable and assets is None:
            fix = "Pass assets=ControlPlaneAssets(name, config)."
            raise ConfigError([error("bootstrap.enable", f"is true with no assets, so no kubelet could join. {fix}")])
        super().__init__("ClusterNetwork", name, config, opts, protect=config.protect != "none")
        for warning in config.warnings:
            pulumi.log.warn(str(warning), self)
        self._settings = effective.take(config)
        self._endpoint = endpoint.resolve(config, apiserver_host)
        self._assets, self._karmada_kubeconfig = assets, karmada_kubeconfig
        passed = provider.in_use(self)
        if target := provider.choose(provider.Target(kubeconfig, context), passed):
            self._connect(target, passed)
            self._declare_network()
        elif config.bootstrap.enable:
            pulumi.log.info("No cluster is named, so only the control plane assets are declared.", self)
            self._guard(names_a_cluster=False)
        else:
            raise provider.unnamed_cluster()

        url, source = self._endpoint_url(names.IN_CLUSTER), self._endpoint.apply(lambda at: at.source if at else None)
        self.outputs: dict[str, Any] = {
            **outputs.of_settings(config),
            "apiserverEndpoint": url,
            "apiserverEndpointSource": source if config.apiserver.config_maps == "managed" else "apiserver.configMaps",
        }
        self.register_outputs(self.outputs)

    def _guard(self, *, names_a_cluster: bool) -> Guard:
        findings = self._site.survey.apply(lambda found: found.findings) if names_a_cluster else None
        # These are checked when they become known, and a refusal must come before the first write too.
        checked: list[Any] = [self._endpoint]
        if self._config.monitors.dns.karmada.enable and self._karmada_kubeconfig is not None:
            from eyewall.components.monitors import karmada

            checked.append(karmada.secret(self._config, self._karmada_kubeconfig).data)
        opts = pulumi.ResourceOptions(parent=self, depends_on=pulumi.Output.all(*checked).apply(lambda _: []))
        return Guard(self._prefix, self._settings, self._config.allow_changes, findings, opts)

    def _connect(self, target: provider.Target, passed: pulumi.ProviderResource | None) -> None:
        """Set up preflight, the guard and the provider, in the order in which they run."""
        site, is_preview = self._site, pulumi.runtime.is_dry_run()

        def take(kubeconfig: str | None, context: str | None, _urn: object) -> survey.Survey:
            return survey.take(kubeconfig, context, self._config, site.declared, is_preview=is_preview)

        if not provider.is_mocked():
            # Our URN is known once our own `depends_on` is done, which may be what creates the cluster.
            # As an Output, it would make every object depend on this component, and so on itself.
            site.start(take, target.kubeconfig, target.context, self.urn.future())
        guard = self._guard(names_a_cluster=True)
        # The provider waits too, or a refused run would still save the kubeconfig that `destroy` then uses.
        self._child.depends_on = [guard]
        self._before: list[pulumi.Resource] = [guard]
        self.provider = passed or provider.provider(self._prefix, target, site.survey, self._child)
        self._child = self._child.merge(pulumi.ResourceOptions(provider=self.provider))
        if passed:
            provider.warn_if_unsafe(self, site.survey)

    def _after(self, *needs: pulumi.Resource) -> pulumi.ResourceOptions:
        depends_on = self._site.after([*self._before, *needs])
        return pulumi.ResourceOptions(parent=self, providers=[self.provider], depends_on=depends_on)

    def _declare_network(self) -> None:
        name, config = self._prefix, self._config
        if config.bootstrap.enable and self._assets:
            from eyewall.components.bootstrap.component import BootstrapObjects

            # No node joins without these, so they come ahead of anything that waits for one.
            self._before += BootstrapObjects(name, config, self._assets, self._after()).objects
        if config.apiserver.config_maps == "managed":
            self._before += self._endpoint_config_maps()

        serving: list[pulumi.Resource] = []
        if config.kube_proxy.declared:
            restart_on = self._endpoint_hash(names.KUBECONFIG_IN_CLUSTER)
            serving.append(KubeProxy(name, config, self._after(), endpoint_hash=restart_on).daemon_set)
        restart_on = self._endpoint_hash(names.IN_CLUSTER)
        if config.networking == "cilium":
            # kube-proxy comes first, so it serves before Cilium stops. It goes last, since Pulumi deletes last.
            opts = self._after(*serving, *self._hubble_certificates())
            serving.append(Cilium(name, config, opts, endpoint_hash=restart_on).agent)
        elif config.networking == "flannel":
            serving.append(Flannel(name, config, self._after(), endpoint_hash=restart_on).daemon_set)
        if config.coredns.declared:
            serving.append(CoreDNS(name, config, self._after(*serving)).deployment)
        self._declare_observers(serving)
        self._record_rollout(serving)
        if not pulumi.runtime.is_dry_run():
            pulumi.Output.all(self._site.survey, self._site.applied()).apply(lambda done: survey.clear_marks(done[0]))

    def _hubble_certificates(self) -> list[pulumi.Resource]:
        if not self._config.cilium.hubble.relay.enable:
            return []
        from eyewall.components.hubble.component import HubbleCertificates

        return list(HubbleCertificates(self._prefix, self._config, self._after()).secrets)

    def _declare_observers(self, serving: list[pulumi.Resource]) -> None:
        """Declare what needs a working network. Each loads only when it is on."""
        name, config = self._prefix, self._config
        if config.uses_cilium and config.cilium.hubble.relay.enable:
            from eyewall.components.hubble.component import HubbleRelay

            HubbleRelay(name, config, self._after(*serving))
        if config.runs_service_map_monitor:
            from eyewall.components.monitors.service_map.component import ServiceMapMonitor

            ServiceMapMonitor(name, config, self._after(*serving))
        if config.monitors.dns.enable:
            from eyewall.components.monitors.dns_detector import DnsDetector

            restart_on = self._endpoint_hash(names.IN_CLUSTER)
            DnsDetector(
                name,
                config,
                self._after(*serving),
                karmada_kubeconfig=self._karmada_kubeconfig,
                endpoint_hash=restart_on,
            )
        if config.monitors.prometheus.enable:
            from eyewall.components.monitors.alerts import MonitorAlerts

            MonitorAlerts(name, config, self._after())

    def _endpoint_config_maps(self) -> list[pulumi.Resource]:
        found = self._endpoint
        config_maps = [endpoint.in_cluster(found.apply(lambda at: at.host), found.apply(lambda at: str(at.port)))]
        if endpoint.needs_kubeconfig(self._config):
            config_maps.append(endpoint.kubeconfig_in_cluster(found.apply(endpoint.kubeconfig)))
        return [self.declare(core.ConfigMap, args) for args in config_maps]

    def _endpoint_url(self, config_map: str) -> pulumi.Output[str | None]:
        """The URL that the readers of one endpoint ConfigMap use."""
        url = self._endpoint.apply(lambda at: at.url if at else None)
        if self._config.apiserver.config_maps == "managed":
            return url
        live = self._site.survey.apply(lambda found: found.existing_urls.get(config_map))
        return pulumi.Output.all(live, url).apply(lambda both: both[0] or both[1])

    def _endpoint_hash(self, config_map: str) -> pulumi.Output[str]:
        return self._endpoint_url(config_map).apply(endpoint.hash_of_url)

    def _record_rollout(self, workloads: list[pulumi.Resource]) -> None:
        """Write the settings to the cluster once they run. The next change is judged against them."""
        reading = pulumi.ResourceOptions(provider=self.provider, depends_on=self._before[:1])
        # Only a cluster that can be read has anything to hand over, so a preview shows these reads too.
        released = self._site.survey.apply(lambda found: handover.release(self._prefix, found.leaving, self, reading))
        self._child = self._child.merge(pulumi.ResourceOptions(depends_on=released, protect=False))
        record = objects.config_map(names.ROLLOUT, {names.ROLLOUT_KEY: self._settings.to_json()})
        self.declare(core.ConfigMap, record, depends_on=[*self._before, *workloads])
