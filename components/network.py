"""A cluster's whole network layer."""

from typing import Any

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
from eyewall.config.apiserver import Endpoint
from eyewall.config.changes import effective
from eyewall.config.checks import endpoint as endpoint_checks


class ClusterNetwork(Component):
    """The CNI, kube-proxy, CoreDNS and the monitors that `config` asks for. `outputs` holds the stack outputs."""

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        *,
        kubeconfig: pulumi.Input[str] | None = None,
        context: pulumi.Input[str] | None = None,
        apiserver_host: pulumi.Input[str] | None = None,
        karmada_kubeconfig: pulumi.Input[str] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        if apiserver_host is None and (missing := list(endpoint_checks.require(config))):
            raise ConfigError(missing)
        super().__init__("ClusterNetwork", name, config, opts, protect=config.protect != "none")
        for warning in config.warnings:
            pulumi.log.warn(str(warning), self)
        self._settings = effective.take(config)
        self._endpoint: pulumi.Output[Any] = pulumi.Output.from_input(apiserver_host).apply(self._resolve_endpoint)
        passed = self.get_provider("kubernetes:core/v1:ConfigMap")
        if target := provider.choose(provider.Target(kubeconfig, context), passed):
            self._connect(target, passed)
            self._declare_network(karmada_kubeconfig)
        elif config.bootstrap.enable:
            pulumi.log.info("No cluster is named, so only the control plane assets are declared.", self)
            self._guard(names_a_cluster=False)
        else:
            raise provider.unnamed_cluster()

        self.outputs: dict[str, Any] = {
            **outputs.of_settings(config),
            "apiserverEndpoint": self._endpoint.apply(lambda at: at.url if at else None),
            "apiserverEndpointSource": self._endpoint.apply(lambda at: at.source if at else "apiserver.configMaps"),
        }
        self.register_outputs(self.outputs)

    def _resolve_endpoint(self, host: str | None) -> Endpoint | None:
        try:
            return self._config.endpoint if host is None else endpoint.from_argument(self._config, host)
        except ConfigError as refusal:
            # Pulumi prints this kind of error without a traceback.
            raise pulumi.RunError(str(refusal)) from None

    def _guard(self, *, names_a_cluster: bool) -> Guard:
        findings = self._site.survey.apply(lambda found: found.findings) if names_a_cluster else None
        # A refused endpoint must stop the run before the first write too.
        opts = pulumi.ResourceOptions(parent=self, depends_on=self._endpoint.apply(lambda _: []))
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
            provider.warn_if_unsafe(passed, site.survey, self)

    def _after(self, *needs: pulumi.Resource) -> pulumi.ResourceOptions:
        depends_on = self._site.after([*self._before, *needs])
        return pulumi.ResourceOptions(parent=self, providers=[self.provider], depends_on=depends_on)

    def _declare_network(self, karmada_kubeconfig: pulumi.Input[str] | None) -> None:
        name, config = self._prefix, self._config
        if config.apiserver.config_maps == "managed":
            self._before += self._endpoint_config_maps()

        serving: list[pulumi.Resource] = []
        if config.kube_proxy.declared:
            restart_on = self._endpoint_hash(names.KUBECONFIG_IN_CLUSTER)
            serving.append(KubeProxy(name, config, self._after(), endpoint_hash=restart_on).daemon_set)
        restart_on = self._endpoint_hash(names.IN_CLUSTER)
        if config.networking == "cilium":
            # kube-proxy comes first, so it serves before Cilium stops. It goes last, since Pulumi deletes last.
            serving.append(Cilium(name, config, self._after(*serving), endpoint_hash=restart_on).agent)
        elif config.networking == "flannel":
            serving.append(Flannel(name, config, self._after(), endpoint_hash=restart_on).daemon_set)
        if config.coredns.declared:
            serving.append(CoreDNS(name, config, self._after(*serving)).deployment)
        self._declare_observers(serving, karmada_kubeconfig)
        self._record_rollout(serving)
        if not pulumi.runtime.is_dry_run():
            pulumi.Output.all(self._site.survey, self._site.applied()).apply(lambda done: survey.clear_marks(done[0]))

    def _declare_observers(self, serving: list[pulumi.Resource], karmada_kubeconfig: pulumi.Input[str] | None) -> None:
        """Declare what needs a working network. Each loads only when it is on."""
        name, config = self._prefix, self._config
        if config.uses_cilium and config.monitors.service_map.enable:
            from eyewall.components.monitors.service_map.component import ServiceMapMonitor

            ServiceMapMonitor(name, config, self._after(*serving))
        if config.monitors.dns.enable:
            from eyewall.components.monitors.dns_detector import DnsDetector

            restart_on = self._endpoint_hash(names.IN_CLUSTER)
            DnsDetector(
                name, config, self._after(*serving), karmada_kubeconfig=karmada_kubeconfig, endpoint_hash=restart_on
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

    def _endpoint_hash(self, config_map: str) -> pulumi.Output[str]:
        """The annotation that restarts the readers of one endpoint ConfigMap."""
        from_settings = self._endpoint.apply(endpoint.hash_of)
        live_url = self._site.survey.apply(lambda found: found.existing_urls.get(config_map))
        return live_url.apply(lambda url: pulumi.Output.from_input(objects.digest(url)) if url else from_settings)

    def _record_rollout(self, workloads: list[pulumi.Resource]) -> None:
        """Write the settings to the cluster once they run. The next change is judged against them."""
        reading = pulumi.ResourceOptions(provider=self.provider, depends_on=self._before[:1])
        # Only a cluster that can be read has anything to hand over, so a preview shows these reads too.
        released = self._site.survey.apply(lambda found: handover.release(self._prefix, found.leaving, self, reading))
        self._child = self._child.merge(pulumi.ResourceOptions(depends_on=released, protect=False))
        record = objects.config_map(names.ROLLOUT, {names.ROLLOUT_KEY: self._settings.to_json()})
        self.declare(core.ConfigMap, record, depends_on=[*self._before, *workloads])
