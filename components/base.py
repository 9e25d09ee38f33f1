"""What every component does with its objects: parent, order, protection and waiting."""

from collections.abc import Iterable
from typing import Any, TypeVar

import pulumi
from pulumi_kubernetes.meta import v1 as meta

from eyewall.components.objects import CustomObject
from eyewall.config import ClusterConfig, names

Declared = TypeVar("Declared", bound=pulumi.CustomResource)
_WORKLOADS = ("DaemonSet", "Deployment")


class Component(pulumi.ComponentResource):
    """Registers objects under fixed Pulumi names. Its `depends_on` holds for each of them."""

    def __init__(
        self, kind: str, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None, *, protect: bool = False
    ) -> None:
        super().__init__(f"eyewall:index:{kind}", name, None, opts)
        self._prefix = name
        self._config = config
        # Pulumi does not pass a component's dependencies on to its children.
        self._child = pulumi.ResourceOptions(
            parent=self, depends_on=opts.depends_on if opts else None, protect=protect or None
        )

    def declare(
        self, resource_class: type[Declared], args: Any, *, depends_on: Iterable[pulumi.Resource] = ()
    ) -> Declared:
        """Register one object from its `InitArgs`."""
        name, opts = self._prepare(resource_class.__name__, args.metadata, depends_on)
        constructor: Any = resource_class
        resource: Declared = constructor(name, args, opts)
        return resource

    def declare_custom(self, custom: CustomObject, *, depends_on: Iterable[pulumi.Resource] = ()) -> pulumi.Resource:
        from pulumi_kubernetes.apiextensions import CustomResource

        name, opts = self._prepare(custom.kind, custom.metadata, depends_on)
        return CustomResource(
            name,
            api_version=custom.api_version,
            kind=custom.kind,
            metadata=custom.metadata,
            spec=custom.spec,
            opts=opts,
        )

    def _prepare(
        self, kind: str, metadata: meta.ObjectMetaArgs, depends_on: Iterable[pulumi.Resource]
    ) -> tuple[str, pulumi.ResourceOptions]:
        given: Any = metadata.annotations or {}
        annotations = {**given, "pulumi.com/patchFieldManager": names.FIELD_MANAGER, "pulumi.com/patchForce": "true"}
        # A Service is ready when its pods are, and those are awaited themselves.
        if kind == "Service" or (kind in _WORKLOADS and not self._config.wait):
            annotations["pulumi.com/skipAwait"] = "true"
        metadata.annotations = annotations
        opts = pulumi.ResourceOptions(depends_on=list(depends_on))
        if kind in _WORKLOADS and (seconds := self._config.rollout.timeout_seconds):
            opts.custom_timeouts = pulumi.CustomTimeouts(create=f"{seconds}s", update=f"{seconds}s")
        return f"{self._prefix}-{metadata.name}".replace(":", "-"), pulumi.ResourceOptions.merge(self._child, opts)
