"""The two ConfigMaps that tell pods where the API server is before Services work."""

import json
from typing import Any

import pulumi
from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.config import ClusterConfig, ConfigError, addresses, names
from eyewall.config.apiserver import Endpoint
from eyewall.config.checks import endpoint as endpoint_checks
from eyewall.config.problems import error

_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount"
_ARGUMENT = "apiserver_host"


def resolve(config: ClusterConfig, host: pulumi.Input[str] | None) -> pulumi.Output[Any]:
    """The `Endpoint`, or None where only existing ConfigMaps know it. A `host` wins over every setting."""
    return pulumi.Output.from_input(host).apply(lambda at: config.endpoint if at is None else from_argument(config, at))


def from_argument(config: ClusterConfig, host: str) -> Endpoint:
    """Check the `apiserver_host` argument as `apiserver.host` would be."""
    try:
        endpoint = config.apiserver.endpoint_at(addresses.parse_server(host), _ARGUMENT)
        problems = list(endpoint_checks.check_host(config, endpoint.host, _ARGUMENT))
    except ValueError as refusal:
        problems = [error(_ARGUMENT, str(refusal))]
    if problems:
        # Pulumi prints this kind of error without a traceback.
        raise pulumi.RunError(str(ConfigError(problems)))
    return endpoint


def hash_of(endpoint: Endpoint | None) -> str:
    """The annotation that restarts the endpoint's readers when it changes."""
    return hash_of_url(endpoint.url if endpoint else None)


def hash_of_url(url: str | None) -> str:
    return objects.digest(url) if url else "unknown"


def in_cluster(host: pulumi.Input[str], port: pulumi.Input[str]) -> core.ConfigMapInitArgs:
    return objects.config_map(names.IN_CLUSTER, {names.IN_CLUSTER_HOST_KEY: host, names.IN_CLUSTER_PORT_KEY: port})


def kubeconfig_in_cluster(text: pulumi.Input[str]) -> core.ConfigMapInitArgs:
    return objects.config_map(names.KUBECONFIG_IN_CLUSTER, {names.KUBECONFIG_KEY: text})


def needs_kubeconfig(config: ClusterConfig) -> bool:
    # Talos creates a ConfigMap of this name for its own kube-proxy.
    return config.distribution != "talos" or config.kube_proxy.declared


def kubeconfig(endpoint: Endpoint) -> str:
    """A kubeconfig that signs in with the pod's own service account."""
    return f"""\
apiVersion: v1
kind: Config
current-context: local
clusters:
- name: local
  cluster:
    server: {json.dumps(endpoint.url)}
    certificate-authority: {_ACCOUNT_DIR}/ca.crt
users:
- name: service-account
  user:
    tokenFile: {_ACCOUNT_DIR}/token
contexts:
- name: local
  context:
    cluster: local
    user: service-account
"""
