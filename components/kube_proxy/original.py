"""kubeadm's ConfigMap for kube-proxy, and the right of joining nodes to read it. No pod of ours reads it."""

import functools
from typing import Any

import pulumi
import yaml
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects
from eyewall.components.endpoint.build import kubeconfig_for
from eyewall.components.inputs import then
from eyewall.config import ClusterConfig, constants, kubeadm, proxy_flags, proxy_options


def config_map(config: ClusterConfig, server: pulumi.Input[str | None]) -> core.ConfigMapInitArgs:
    name = config.names.kube_proxy.name
    data = {
        kubeadm.PROXY_CONFIG_KEY: config_file(config),
        kubeadm.PROXY_KUBECONFIG_KEY: then(server, lambda url: kubeconfig_for(url or "")),
    }
    return objects.config_map(name, data, labels={"app": name})


def config_file(config: ClusterConfig) -> str:
    """The options that our pods get as flags."""
    mode, options = config.kube_proxy.mode, proxy_options.pod_traffic(config) | proxy_options.options(config)
    if mode == "ipvs" and config.kubernetes_version >= (1, 31):
        # The flag's default, which is not the file's.
        options.setdefault("ipvs-min-sync-period", "1s")
    fields: dict[str, Any] = {
        **dict(kubeadm.PROXY_CONFIG_TYPE),
        "bindAddress": proxy_options.any_address(config),
        "clientConnection": {"kubeconfig": f"{kubeadm.PROXY_CONFIG_DIR}/{kubeadm.PROXY_KUBECONFIG_KEY}"},
    }
    for name, text in options.items():
        flag = proxy_flags.FLAGS[name]
        *groups, key = flag.field_in(mode).split(".")
        functools.reduce(lambda group, step: group.setdefault(step, {}), groups, fields)[key] = flag.kind.parse(text)
    return yaml.safe_dump(fields, allow_unicode=True)


def role(config: ClusterConfig) -> rbac.RoleInitArgs:
    name = config.names.kube_proxy.name
    return objects.role(name, [objects.rule("", "configmaps", "get", [name])])


def role_binding(config: ClusterConfig) -> rbac.RoleBindingInitArgs:
    name = config.names.kube_proxy.name
    return rbac.RoleBindingInitArgs(
        metadata=objects.metadata(name),
        role_ref=rbac.RoleRefArgs(api_group=constants.RBAC_GROUP, kind="Role", name=name),
        subjects=[rbac.SubjectArgs(api_group=constants.RBAC_GROUP, kind="Group", name=kubeadm.JOINING_NODES)],
    )
