"""The endpoint as a host and port, and as a kubeconfig."""

import json

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs, then
from eyewall.config import ClusterConfig, constants, distributions
from eyewall.config.apiserver import Endpoint

_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount"


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names = config.names.endpoint
    # There is no endpoint where the ConfigMaps are someone else's. Only their names matter then.
    endpoint = then(inputs.endpoint, lambda at: at or Endpoint("", 0, ""))
    address = {
        constants.IN_CLUSTER_HOST_KEY: then(endpoint, lambda at: at.host),
        constants.IN_CLUSTER_PORT_KEY: then(endpoint, lambda at: str(at.port)),
    }
    kubeconfig = {constants.KUBECONFIG_KEY: then(endpoint, lambda at: kubeconfig_for(at.url))}
    return [
        Declared(objects.config_map(names.address_config_map, address)),
        # If it was ours before, it is handed over and not deleted.
        Declared(
            objects.config_map(names.kubeconfig_config_map, kubeconfig),
            is_left_to_others=config.distribution in distributions.WITH_OWN_KUBECONFIG,
        ),
    ]


def kubeconfig_for(server: str) -> str:
    """A kubeconfig that signs in with the pod's own service account."""
    return f"""\
apiVersion: v1
kind: Config
current-context: local
clusters:
- name: local
  cluster:
    server: {json.dumps(server)}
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
