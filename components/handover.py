"""Lets go of objects without deleting them.

Pulumi deletes a resource that a program stops declaring. It does not if the program reads the same object under
the same name instead: that takes the object out of the stack's care, in one run.
"""

from typing import Any

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.policy import v1 as policy
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import base
from eyewall.config import names
from eyewall.config.changes.facts import ObjectRef
from eyewall.config.changes.handover import Handover

_COMPONENTS = {"coredns": "CoreDNS", "kubeProxy": "KubeProxy"}
_MODULES = {"v1": core, "apps/v1": apps, "policy/v1": policy, names.RBAC_API_VERSION: rbac}


def release(
    name: str, handover: Handover, network: pulumi.Resource, opts: pulumi.ResourceOptions
) -> list[pulumi.Resource]:
    """Read each object where `network`, or one of its components, used to declare it."""
    released = []
    for part, refs in handover.items():
        parent = network
        if kind := _COMPONENTS.get(part):
            parent = pulumi.ComponentResource(base.type_token(kind), name, None, pulumi.ResourceOptions(parent=network))
            parent.register_outputs({})
        released += [_read(name, ref, opts.merge(pulumi.ResourceOptions(parent=parent))) for ref in refs]
    return released


def _read(name: str, ref: ObjectRef, opts: pulumi.ResourceOptions) -> pulumi.Resource:
    resource_class: Any = getattr(_MODULES[ref.api_version], ref.kind)
    identifier = f"{ref.namespace}/{ref.name}" if ref.namespace else ref.name
    resource: pulumi.Resource = resource_class.get(base.resource_name(name, ref.name), identifier, opts)
    return resource
