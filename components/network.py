"""A cluster's whole network layer."""

from typing import Any

import pulumi
from pulumi_kubernetes.core import v1 as core

from eyewall.components import endpoint, outputs, provider
from eyewall.components.base import Component
from eyewall.components.cilium.component import Cilium
from eyewall.components.coredns.component import CoreDNS
from eyewall.components.flannel.component import Flannel
from eyewall.components.kube_proxy.component import KubeProxy
from eyewall.config import ClusterConfig, ConfigError
from eyewall.config.apiserver import Endpoint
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
        protect = config.protect != "none"
        super().__init__("ClusterNetwork", name, config, opts, protect=protect)
        for warning in config.warnings:
            pulumi.log.warn(str(warning), self)
        self.provider = provider.provider(
            name, kubeconfig, context, pulumi.ResourceOptions(parent=self, protect=protect)
        )
        self._child.provider = self.provider

        found: pulumi.Output[Any] = pulumi.Output.from_input(apiserver_host).apply(
            lambda host: config.endpoint if host is None else endpoint.from_argument(config, host)
        )
        after: list[pulumi.Resource] = []
        if config.apiserver.config_maps == "managed":
            after += self._endpoint_config_maps(found)
        endpoint_hash = found.apply(endpoint.hash_of)

        def child(*needs: pulumi.Resource) -> pulumi.ResourceOptions:
            return pulumi.ResourceOptions(parent=self, providers=[self.provider], depends_on=[*after, *needs])

        serving: list[pulumi.Resource] = []
        if config.kube_proxy.declared:
            serving.append(KubeProxy(name, config, child(), endpoint_hash=endpoint_hash).daemon_set)
        if config.networking == "cilium":
            serving.append(Cilium(name, config, child(), endpoint_hash=endpoint_hash).agent)
        elif config.networking == "flannel":
            serving.append(Flannel(name, config, child(), endpoint_hash=endpoint_hash).daemon_set)
        if config.coredns.declared:
            CoreDNS(name, config, child(*serving))

        self.outputs: dict[str, Any] = {
            **outputs.of_settings(config),
            "apiserverEndpoint": found.apply(lambda at: at.url if at else None),
            "apiserverEndpointSource": found.apply(lambda at: at.source if at else "apiserver.configMaps"),
        }
        self.register_outputs(self.outputs)

    def _endpoint_config_maps(self, found: pulumi.Output[Endpoint]) -> list[pulumi.Resource]:
        host, port = found.apply(lambda at: at.host), found.apply(lambda at: str(at.port))
        config_maps = [endpoint.in_cluster(host, port)]
        if endpoint.needs_kubeconfig(self._config):
            config_maps.append(endpoint.kubeconfig_in_cluster(found.apply(endpoint.kubeconfig)))
        return [self.declare(core.ConfigMap, args) for args in config_maps]
