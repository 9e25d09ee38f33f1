"""The Kubernetes provider, with the options that keep an update from replacing the network."""

from typing import Any, NamedTuple

import pulumi
import pulumi_kubernetes
from pulumi.runtime import mocks, settings

from eyewall.cluster.survey import Survey
from eyewall.config import ConfigError
from eyewall.config.problems import error

# It comes from no setting, so no edit can change it and replace the provider.
_CLUSTER_IDENTIFIER = "eyewall"
_HARMS = {
    "cluster_identifier": "Without it, a new server address or CA in the kubeconfig replaces the provider, which "
    "deletes the network. Add it in an update of its own, and never change it.",
    "enable_config_map_mutable": "Unless it is True, a changed setting deletes a ConfigMap that pods are reading.",
    "enable_secret_mutable": "Unless it is True, a renewed certificate deletes a Secret that pods are reading.",
    "enable_server_side_apply": "While it is False, an update cannot undo an edit made by hand.",
    "delete_unreachable": "While it is True, a refresh during an outage drops the network from the stack.",
    "render_yaml_to_directory": "While it is set, nothing reaches the cluster and Secrets are written in clear.",
    "upsert_existing_objects": "It must be True for the one update after `eyewall adopt`, which fails otherwise, and "
    "False after that, or renaming a resource deletes its object.",
}


class Target(NamedTuple):
    """The cluster to use."""

    kubeconfig: pulumi.Input[str] | None
    context: pulumi.Input[str] | None


def is_mocked() -> bool:
    return isinstance(settings.get_monitor(), mocks.MockMonitor)


def choose(given: Target, passed: pulumi.ProviderResource | None) -> Target | None:
    """The cluster that a passed provider, the arguments or the stack's standard keys name, in that order."""
    if passed:
        own = pulumi.Output.all(_option(passed, "kubeconfig"), _option(passed, "context"))
        return Target(
            own.apply(lambda both: both[0] if any(both) else given.kubeconfig),
            own.apply(lambda both: both[1] if any(both) else given.context),
        )
    if given.kubeconfig is None and given.context is None:
        stack = pulumi.Config("kubernetes")
        given = Target(stack.get_secret("kubeconfig") if stack.get("kubeconfig") else None, stack.get("context"))
    # An empty value would let the provider fall back on the ambient cluster.
    return given if any(part not in (None, "") for part in given) or is_mocked() else None


def unnamed_cluster() -> ConfigError:
    message = (
        "is not set, so the network would go to whichever cluster kubectl points at. Run "
        "`pulumi config set kubernetes:context NAME`, or set kubernetes:kubeconfig."
    )
    return ConfigError([error("kubernetes:context", message)])


def provider(
    name: str, target: Target, survey: pulumi.Output[Survey], opts: pulumi.ResourceOptions
) -> pulumi_kubernetes.Provider:
    # Each option is given, because an unset one falls back on an environment variable.
    return pulumi_kubernetes.Provider(
        name,
        kubeconfig=target.kubeconfig,
        context=target.context,
        cluster_identifier=_CLUSTER_IDENTIFIER,
        enable_config_map_mutable=True,
        enable_secret_mutable=True,
        enable_server_side_apply=True,
        upsert_existing_objects=survey.apply(lambda found: found.is_adopting),
        delete_unreachable=False,
        skip_update_unreachable=False,
        opts=opts,
    )


def warn_if_unsafe(passed: pulumi.ProviderResource, survey: pulumi.Output[Survey], about: pulumi.Resource) -> None:
    def warn(known: dict[str, Any]) -> None:
        is_adopting = known.pop("is_adopting")
        options = {key: str(value or "").lower() for key, value in known.items()}
        is_safe = {
            "cluster_identifier": bool(options["cluster_identifier"]),
            "enable_config_map_mutable": options["enable_config_map_mutable"] == "true",
            "enable_secret_mutable": options["enable_secret_mutable"] == "true",
            "enable_server_side_apply": known["enable_server_side_apply"] not in (False, "false"),
            "delete_unreachable": options["delete_unreachable"] != "true",
            "render_yaml_to_directory": not options["render_yaml_to_directory"],
            "upsert_existing_objects": (options["upsert_existing_objects"] == "true") == is_adopting,
        }
        if unsafe := [f"  {key}: {harm}" for key, harm in _HARMS.items() if not is_safe[key]]:
            pulumi.log.warn("\n".join(["The provider in opts is not safe for a network. Set these:", *unsafe]), about)

    options = {key: _option(passed, key) for key in _HARMS}
    pulumi.Output.all(is_adopting=survey.apply(lambda found: found.is_adopting), **options).apply(warn)


def _option(passed: pulumi.ProviderResource, key: str) -> pulumi.Output[Any]:
    """A provider has its inputs as outputs, though the SDK declares no attribute for them."""
    return pulumi.Output.from_input(vars(passed).get(key))
