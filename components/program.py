"""The stock Pulumi program: read a stack's settings, and declare what they ask for."""

from collections.abc import Mapping
from typing import Any

import pulumi
from pulumi.runtime import config as stack_config

from eyewall.components.network import ClusterNetwork
from eyewall.config import ClusterConfig, ConfigError, stack
from eyewall.config.base import camel
from eyewall.config.checks import apiserver_address

# Part of every resource's Pulumi name, so they never change.
NAME = "network"
ASSETS_NAME = "control-plane"


def declare_stack() -> None:
    """Declare what the running stack's `eyewall:` keys ask for, and export the outputs."""
    try:
        for name, value in declare(*read_stack()).items():
            pulumi.export(name, value)
    except ConfigError as refusal:
        # Pulumi prints this kind of error without a traceback.
        raise pulumi.RunError(f"The settings were refused.\n{refusal}") from None


def read_stack(namespace: str = stack.PROJECT) -> tuple[ClusterConfig, dict[str, pulumi.Output[str]]]:
    """Return the running stack's settings, and its secrets by the keyword that takes each."""
    prefix = f"{namespace}:"
    everything = {**stack_config.get_config_env(), **stack_config.CONFIG.get()}
    own = {key.removeprefix(prefix): value for key, value in everything.items() if key.startswith(prefix)}
    for problem in stack.misplaced_keys(key for key in everything if not key.startswith(prefix)):
        pulumi.log.warn(str(problem))
    secret_keys = stack_config.get_config_secret_keys_env()
    found = stack.read_stack(own, [key for key in own if prefix + key in secret_keys])
    secrets = {keyword: pulumi.Output.secret(own[key]) for keyword, key in found.secrets.items()}
    config = ClusterConfig.from_stack(found)
    if unset := [problem._replace(severity="error") for problem in apiserver_address.placeholder(config)]:
        raise ConfigError(unset)
    return config, secrets


def declare(config: ClusterConfig, secrets: Mapping[str, pulumi.Input[str]]) -> dict[str, Any]:
    """Declare one cluster's network and, if asked for, its control plane's assets. Return the stack outputs."""
    karmada_kubeconfig = secrets.get("karmada_kubeconfig")
    keys = {keyword: secret for keyword, secret in secrets.items() if keyword != "karmada_kubeconfig"}
    if not config.bootstrap.enable:
        for keyword in keys:
            pulumi.log.warn(f"{camel(keyword)}: is set while bootstrap.enable is false, so nothing uses it.")
        return ClusterNetwork(NAME, config, karmada_kubeconfig=karmada_kubeconfig).outputs

    from eyewall.components.bootstrap.assets import ControlPlaneAssets

    assets = ControlPlaneAssets(ASSETS_NAME, config, opts=None, **keys)
    # A cluster whose certificates have expired can fail the run, so the renewed ones must be saved first.
    after_keys = pulumi.ResourceOptions(depends_on=[assets])
    network = ClusterNetwork(NAME, config, assets=assets, karmada_kubeconfig=karmada_kubeconfig, opts=after_keys)
    return {**network.outputs, **assets.outputs}
