"""A Secret for each certificate and, as in the chart, one for the CA."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.core import v1 as core

from eyewall.components import hubble_certificates, objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs, then
from eyewall.components.keys import pem
from eyewall.config import ClusterConfig


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    authority = hubble_certificates.authority(config)
    root = inputs.keys.get(authority.name, "")
    leaves = [_tls_secret(each.name, root, inputs.keys.get(each.name, "")) for each in authority.certificates]
    return list(map(Declared, [*leaves, _authority_secret(authority.secret, root)] if authority.secret else leaves))


def certificate_volume(name: str, secrets: Mapping[str, Mapping[str, str]]) -> core.VolumeArgs:
    """`secrets` gives, for each Secret, a file name for each of its keys. The pod's `fsGroup` can read the files."""
    sources = []
    for secret, files in secrets.items():
        items = [core.KeyToPathArgs(key=key, path=path) for key, path in files.items()]
        sources.append(core.VolumeProjectionArgs(secret=core.SecretProjectionArgs(name=secret, items=items)))
    return core.VolumeArgs(name=name, projected=core.ProjectedVolumeSourceArgs(default_mode=0o400, sources=sources))


def _tls_secret(name: str, root: pulumi.Input[str], leaf: pulumi.Input[str]) -> core.SecretInitArgs:
    files = {
        "ca.crt": then(root, pem.certificate_file),
        "tls.crt": then(leaf, pem.certificate_file),
        "tls.key": then(leaf, pem.key_file),
    }
    return core.SecretInitArgs(metadata=objects.metadata(name), type="kubernetes.io/tls", string_data=files)


def _authority_secret(name: str, root: pulumi.Input[str]) -> core.SecretInitArgs:
    files = {"ca.crt": then(root, pem.certificate_file), "ca.key": then(root, pem.key_file)}
    return core.SecretInitArgs(metadata=objects.metadata(name), type="Opaque", string_data=files)
