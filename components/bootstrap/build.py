"""The token and rights without which no kubelet joins."""

from eyewall.components.bootstrap import node_access
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    token = node_access.token_secret(config, inputs.bootstrap_token)
    return [Declared(args) for args in (token, node_access.kubelet_delete_role(), *node_access.bindings())]
