"""What a part's objects are built from, besides the settings.

Offline each value is plain. In a Pulumi program some are known only later, so they are Outputs, and may decide the
value of a field but not which objects exist. `then` works with either.
"""

import asyncio
import dataclasses
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import pulumi

from eyewall.changes.facts import Facts
from eyewall.components import objects
from eyewall.config import ClusterConfig, ConfigError, addresses, constants
from eyewall.config.apiserver import Endpoint
from eyewall.config.checks import apiserver_address, dns_names
from eyewall.config.problems import error

T = TypeVar("T")
_HOST_ARGUMENT = "apiserver_host"


def then(value: Any, compute: Callable[[Any], pulumi.Input[T]]) -> pulumi.Input[T]:
    """Compute from a value at once or, if it is an Output, when it is known."""
    return value.apply(compute) if isinstance(value, pulumi.Output) else compute(value)


@dataclasses.dataclass(frozen=True)
class Inputs:
    endpoint: pulumi.Input[Endpoint | None]
    """None where only `existing` ConfigMaps know it."""
    facts: pulumi.Input[Facts | None] = None
    """None where the cluster was not read."""
    follows_rollouts: pulumi.Input[bool] = True
    """False where Eyewall cannot wait for pods in the provider's place: alone, or on a cluster that is unreadable."""
    given_endpoint_hash: pulumi.Input[str] | None = None
    bootstrap_token: pulumi.Input[str] = ""
    karmada_files: pulumi.Input[Mapping[str, str]] | None = None
    keys: Mapping[str, pulumi.Input[str]] = dataclasses.field(default_factory=dict)
    """The PEM texts of the part's `authority` and its certificates, by name. Offline there are none."""
    adopted_keys: pulumi.Input[Mapping[str, str]] = dataclasses.field(default_factory=dict)
    """Likewise, those that an adopted install has and keeps. Empty in any later run."""
    slow_value: Callable[[Callable[[], str]], pulumi.Input[str]] = operator.call
    """Calls a function that takes a while. Under Pulumi it runs in a thread, while the run waits for the guard."""

    def endpoint_url(self, config: ClusterConfig, config_map: str) -> pulumi.Input[str | None]:
        """The URL that the readers of one endpoint ConfigMap use."""
        url: pulumi.Input[str | None] = then(self.endpoint, lambda at: at.url if at else None)
        if config.apiserver.config_maps == "managed":
            return url
        return then(self.facts, lambda facts: _live_url(config, facts, config_map) or url)

    def endpoint_hash(self, config: ClusterConfig, config_map: str) -> pulumi.Input[str]:
        """The annotation that restarts the readers of an endpoint ConfigMap when its URL changes."""
        if self.given_endpoint_hash:
            return self.given_endpoint_hash
        return then(self.endpoint_url(config, config_map), lambda url: objects.digest(url) if url else "unknown")


def _live_url(config: ClusterConfig, facts: Facts | None, config_map: str) -> str | None:
    data = facts.endpoint_config_maps.get(config_map) if facts else None
    if not data:
        return None
    if config_map == config.names.endpoint.address_config_map:
        host, port = data.get(constants.IN_CLUSTER_HOST_KEY, ""), data.get(constants.IN_CLUSTER_PORT_KEY, "")
        return f"https://{addresses.join_host_port(host, port)}"
    text = data.get(constants.KUBECONFIG_KEY, "")
    server = re.search(r"""server["']?:\s*["']?([^\s"',}]+)""", text)
    return server[1] if server else text


def in_a_thread(compute: Callable[[], str]) -> pulumi.Output[str]:
    return pulumi.Output.from_input(asyncio.to_thread(compute))


def endpoint_from(config: ClusterConfig, host: pulumi.Input[str] | None) -> pulumi.Output[Any]:
    """The `Endpoint`, or None. The argument `apiserver_host` wins over every setting, and is checked like one."""
    return pulumi.Output.from_input(host).apply(lambda at: config.endpoint if at is None else _checked(config, at))


def _checked(config: ClusterConfig, host: str) -> Endpoint:
    try:
        endpoint = config.apiserver.endpoint_at(addresses.parse_server(host), _HOST_ARGUMENT)
        problems = list(apiserver_address.check_host(config, endpoint.host, _HOST_ARGUMENT))
    except ValueError as refusal:
        problems = [error(_HOST_ARGUMENT, str(refusal))]
    if problems:
        # Pulumi prints this kind of error without a traceback.
        raise pulumi.RunError(str(ConfigError(problems)))
    for problem in dns_names.check_host(config, endpoint.host, _HOST_ARGUMENT):
        pulumi.log.warn(str(problem))
    return endpoint


def karmada_files_from(
    config: ClusterConfig, kubeconfig: pulumi.Input[str] | None
) -> pulumi.Output[dict[str, str]] | None:
    if kubeconfig is None or not config.monitors.dns.karmada.enable:
        return None
    # It loads the cryptography library, which most previews can do without.
    from eyewall.components.monitors import karmada

    return pulumi.Output.secret(kubeconfig).apply(lambda text: karmada.secret_data(config, text))
