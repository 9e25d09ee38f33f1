"""Registers the control plane's keys, and the objects that let kubelets join."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import endpoint as endpoints
from eyewall.components import provider
from eyewall.components.base import Component
from eyewall.components.bootstrap import certificates, files, node_access
from eyewall.components.keys import resources as keys
from eyewall.config import ClusterConfig, ConfigError, names
from eyewall.config.apiserver import Endpoint
from eyewall.config.changes import allowances
from eyewall.config.checks import endpoint as endpoint_checks
from eyewall.config.problems import error

Written = TypeVar("Written")


class ControlPlaneAssets(pulumi.ComponentResource):
    """The keys, kubeconfigs and static pods that start a control plane. It needs no cluster and no provider.

    Each `*_ca` is an existing CA as one PEM text, certificate and key. `service_account_key` is a PEM private key.
    """

    assets: pulumi.Output[dict[str, str]]
    """Every file, by path. Secret."""
    admin_kubeconfig: pulumi.Output[str]
    kubelet_kubeconfig: pulumi.Output[str]
    """For the kubelet's `--bootstrap-kubeconfig`."""
    cluster_dns_ip: str
    """For the kubelet's `clusterDNS`."""

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        *,
        apiserver_host: pulumi.Input[str] | None = None,
        kubernetes_ca: pulumi.Input[str] | None = None,
        etcd_ca: pulumi.Input[str] | None = None,
        aggregation_ca: pulumi.Input[str] | None = None,
        service_account_key: pulumi.Input[str] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        if not config.bootstrap.enable:
            message = "is false, so the control plane's settings are unchecked. Set it, or drop ControlPlaneAssets."
            raise ConfigError([error("bootstrap.enable", message)])
        if apiserver_host is None and (missing := list(endpoint_checks.require(config))):
            raise ConfigError(missing)
        super().__init__(names.CONTROL_PLANE_ASSETS_TYPE, name, None, opts)
        self._prefix, self._config = name, config

        endpoint = endpoints.resolve(config, apiserver_host)
        given = {
            "kubernetesCa": kubernetes_ca,
            "etcdCa": etcd_ca,
            "aggregationCa": aggregation_ca,
            "serviceAccountKey": service_account_key,
        }
        roots = self._roots({setting: text for setting, text in given.items() if text is not None})
        token = keys.token(f"{name}-token", config.bootstrap.key_generations.token, pulumi.ResourceOptions(parent=self))
        texts = {key: found.text for key, found in {**roots, **self._leaves(roots, endpoint), "token": token}.items()}

        def written(write: Callable[..., Written], *parts: pulumi.Input[Any]) -> pulumi.Output[Written]:
            # `Output.all` turns a named tuple into a plain one.
            return pulumi.Output.all(endpoint, *parts).apply(lambda got: write(config, Endpoint(*got[0]), *got[1:]))

        self.token_secret = token.text
        self.cluster_dns_ip = str(config.dns_service_ip)
        # Each kubeconfig rests only on its own keys, so that it stays known in a preview that renews another.
        self.admin_kubeconfig = written(files.admin_kubeconfig, texts["ca"], texts["admin"])
        self.kubelet_kubeconfig = written(files.kubelet_kubeconfig, texts["ca"], token.text)
        self.assets = written(files.assets, texts)
        self.outputs: dict[str, Any] = {
            "assets": self.assets,
            "adminKubeconfig": self.admin_kubeconfig,
            "kubeletKubeconfig": self.kubelet_kubeconfig,
            "clusterDnsIp": self.cluster_dns_ip,
        }
        self.register_outputs(self.outputs)

    def kubeconfig_when_ready(
        self, *, after: Sequence[pulumi.Input[Any]] = (), timeout_seconds: float = 600
    ) -> pulumi.Output[str]:
        """The admin's kubeconfig, once the outputs in `after` are known and the API server answers."""

        async def wait(parts: Sequence[Any]) -> str:
            kubeconfig: str = parts[0]
            if not pulumi.runtime.is_dry_run() and not provider.is_mocked():
                from eyewall.components.bootstrap import readiness

                await asyncio.to_thread(readiness.await_apiserver, kubeconfig, timeout_seconds)
            return kubeconfig

        return pulumi.Output.all(self.admin_kubeconfig, *after).apply(wait)

    def _roots(self, supplied: Mapping[str, pulumi.Input[str]]) -> dict[str, keys.Key]:
        allowed = self._config.allow_changes
        # A program that no longer declares the keys cannot refuse their loss, but an option saved in state can.
        protect = not allowances.allows(allowed, "bootstrap.enable", "false")
        if not protect:
            pulumi.log.warn(
                "allowChanges: bootstrap.enable leaves the cluster's keys unprotected. The next update may drop them, "
                "and `pulumi destroy` will. Remove the entry unless that is the plan.",
                self,
            )
        generations = self._config.bootstrap.key_generations.model_dump()
        roots = {}
        for key, spec in certificates.ROOTS.items():
            roots[key] = keys.root(
                f"{self._prefix}-{key}",
                spec,
                pulumi.ResourceOptions(parent=self, protect=protect),
                generation=generations[spec.setting],
                supplied=supplied,
                allow_changes=allowed,
            )
            roots[key].warn_before_expiry(
                f"{spec.setting}: the CA",
                "Supply a later certificate for the same key and name, which breaks no trust, or replace the CA by "
                f"raising bootstrap.keyGenerations.{spec.setting}.",
            )
            if allowances.allows(allowed, spec.setting, "any"):
                pulumi.log.warn(
                    f"allowChanges: {spec.setting} lets any supplied key replace the one in use. Remove the entry.",
                    self,
                )
        return roots

    def _leaves(self, roots: Mapping[str, keys.Key], endpoint: pulumi.Output[Endpoint]) -> dict[str, keys.Key]:
        return {
            key: keys.certificate(
                f"{self._prefix}-{key}",
                signed.leaf,
                roots[signed.by],
                pulumi.ResourceOptions(parent=self),
                days=self._config.bootstrap.certificate_days,
                renew_before_days=self._config.bootstrap.renew_before_days,
            )
            for key, signed in certificates.leaves(self._config, endpoint).items()
        }


class BootstrapObjects(Component):
    """The token and rights without which no kubelet joins. Whatever waits for a node must depend on `objects`."""

    def __init__(
        self, name: str, config: ClusterConfig, assets: ControlPlaneAssets, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("BootstrapObjects", name, config, opts)
        self.objects: list[pulumi.Resource] = [
            self.declare(core.Secret, node_access.token_secret(config, assets.token_secret)),
            self.declare(rbac.ClusterRole, node_access.kubelet_delete_role()),
            *(self.declare(rbac.ClusterRoleBinding, binding) for binding in node_access.bindings()),
        ]
        self.register_outputs({})
