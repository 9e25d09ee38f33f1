"""Registers the control plane's keys, and makes its files from them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pulumi

from eyewall.components.bootstrap import certificates, files
from eyewall.components.inputs import endpoint_from
from eyewall.components.keys import resources as keys
from eyewall.components.updates import steps
from eyewall.config import ClusterConfig, ConfigError, allowances, constants
from eyewall.config.apiserver import Endpoint
from eyewall.config.checks import apiserver_address
from eyewall.config.cluster_config import checked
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
        config = checked(config)
        if not config.bootstrap.enable:
            message = "is false, so the control plane's settings are unchecked. Set it, or drop ControlPlaneAssets."
            raise ConfigError([error("bootstrap.enable", message)])
        if apiserver_host is None and (missing := list(apiserver_address.require(config))):
            raise ConfigError(missing)
        super().__init__(constants.CONTROL_PLANE_ASSETS_TYPE, name, None, opts)
        self._prefix, self._config = name, config

        endpoint = endpoint_from(config, apiserver_host)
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

        return steps.wait_for_apiserver(self.admin_kubeconfig, after, timeout_seconds)

    def _roots(self, supplied: Mapping[str, pulumi.Input[str]]) -> dict[str, keys.Key]:
        allowed = self._config.allow_changes
        # With bootstrap turned off this code no longer runs, so only `protect`, saved in the state, keeps the keys.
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
