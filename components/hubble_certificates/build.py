"""A Secret each for the agents and for Relay."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.hubble_certificates import AUTHORITY
from eyewall.components.inputs import Inputs, then
from eyewall.components.keys import pem
from eyewall.config import ClusterConfig


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names = config.names.hubble
    return [Declared(_tls_secret(name, inputs)) for name in (names.server_secret, names.relay_secret)]


def _tls_secret(name: str, inputs: Inputs) -> core.SecretInitArgs:
    authority, leaf = inputs.keys.get(AUTHORITY, ""), inputs.keys.get(name, "")
    files = {
        "ca.crt": then(authority, pem.certificate),
        "tls.crt": then(leaf, pem.certificate),
        "tls.key": then(leaf, pem.private_key),
    }
    return core.SecretInitArgs(metadata=objects.metadata(name), type="kubernetes.io/tls", string_data=files)
