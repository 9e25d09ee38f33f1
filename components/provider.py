"""The Kubernetes provider, with the options that keep an update from replacing the network."""

import pulumi
import pulumi_kubernetes
from pulumi.runtime import mocks, settings

from eyewall.config import ConfigError
from eyewall.config.problems import error


def is_mocked() -> bool:
    return isinstance(settings.get_monitor(), mocks.MockMonitor)


def provider(
    name: str, kubeconfig: pulumi.Input[str] | None, context: pulumi.Input[str] | None, opts: pulumi.ResourceOptions
) -> pulumi_kubernetes.Provider:
    if kubeconfig is None and context is None:
        stack = pulumi.Config("kubernetes")
        kubeconfig, context = stack.get_secret("kubeconfig"), stack.get("context")
    if kubeconfig is None and context is None and not is_mocked():
        message = (
            "is not set, so the network would go to whichever cluster kubectl points at. Run "
            "`pulumi config set kubernetes:context NAME`, or set kubernetes:kubeconfig."
        )
        raise ConfigError([error("kubernetes:context", message)])
    return pulumi_kubernetes.Provider(
        name,
        kubeconfig=kubeconfig,
        context=context,
        cluster_identifier="eyewall",
        enable_config_map_mutable=True,
        enable_secret_mutable=True,
        enable_server_side_apply=True,
        upsert_existing_objects=False,
        delete_unreachable=False,
        opts=opts,
    )
