"""What every component does with its objects: parent, order, protection and waiting."""

from collections.abc import Iterable
from typing import Any, TypeVar

import pulumi
from pulumi_kubernetes.meta import v1 as meta

from eyewall.cluster.ownership import OWNER_ANNOTATION
from eyewall.components import provider
from eyewall.components.objects import CustomObject
from eyewall.components.site import SKIP_AWAIT, Site, Workload
from eyewall.config import ClusterConfig, names
from eyewall.config.changes.facts import Facts, ObjectRef

Declared = TypeVar("Declared", bound=pulumi.CustomResource)
_WORKLOADS = ("DaemonSet", "Deployment")
# The SDK names its modules after API groups, most of which end in .k8s.io.
_GROUPS = {
    "core": "",
    "rbac": f"{names.RBAC_GROUP}/",
    **{group: f"{group}/" for group in ("apps", "autoscaling", "batch", "policy")},
}


def type_token(kind: str) -> str:
    return f"eyewall:index:{kind}"


def resource_name(prefix: str, object_name: object) -> str:
    return f"{prefix}-{object_name}".replace(":", "-")


def _api_version(resource_class: type) -> str:
    _, group, version, *_ = resource_class.__module__.split(".")
    return _GROUPS.get(group, f"{group}.k8s.io/") + version


def _ref_of(custom: CustomObject) -> ObjectRef:
    metadata: Any = custom.metadata
    return ObjectRef(custom.api_version, custom.kind, metadata.namespace, metadata.name)


class Component(pulumi.ComponentResource):
    """Registers objects under fixed Pulumi names. Its `depends_on` holds for each of them."""

    _owns_provider = False

    def __init__(
        self, kind: str, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None, *, protect: bool = False
    ) -> None:
        super().__init__(type_token(kind), name, None, opts)
        opts = opts or pulumi.ResourceOptions()
        self._prefix = name
        self._config = config
        # A component that stands alone reads no cluster.
        self._site: Site = opts.parent._site if isinstance(opts.parent, Component) else Site(config)
        if not isinstance(opts.parent, Component) and not self._owns_provider:
            provider.warn_if_unsafe(self, self._site.survey)
        # Pulumi does not pass a component's dependencies on to its children.
        self._child = pulumi.ResourceOptions(parent=self, depends_on=opts.depends_on, protect=protect or None)

    def declare(
        self, resource_class: type[Declared], args: Any, *, depends_on: Iterable[pulumi.Resource] = ()
    ) -> Declared:
        """Register one object from its `InitArgs`."""
        metadata = args.metadata
        ref = ObjectRef(_api_version(resource_class), resource_class.__name__, metadata.namespace, metadata.name)
        opts = self._prepare(ref, metadata, depends_on)
        workload = Workload(ref, args.spec) if ref.kind in _WORKLOADS else None
        if workload:
            metadata.annotations = self._site.fit(workload, metadata.annotations)
        constructor: Any = resource_class
        resource: Declared = constructor(resource_name(self._prefix, ref.name), args, opts)
        self._site.add(ref, resource)
        if workload:
            self._site.watch(workload, resource, self)
        return resource

    def declare_custom(self, custom: CustomObject, *, depends_on: Iterable[pulumi.Resource] = ()) -> pulumi.Resource:
        from pulumi_kubernetes.apiextensions import CustomResource

        ref = _ref_of(custom)
        opts = self._prepare(ref, custom.metadata, depends_on)
        # These come and go with single settings, so they are never protected.
        opts.protect = None
        if custom.api_version in names.CILIUM_API_VERSIONS:
            # The API version is part of the Pulumi type. Without an alias, a Cilium upgrade would delete the object.
            others = (version for version in names.CILIUM_API_VERSIONS if version != custom.api_version)
            opts.aliases = [pulumi.Alias(type_=f"kubernetes:{version}:{custom.kind}") for version in others]
        resource = CustomResource(
            resource_name(self._prefix, ref.name),
            api_version=custom.api_version,
            kind=custom.kind,
            metadata=custom.metadata,
            spec=custom.spec,
            opts=opts,
        )
        self._site.add(ref, resource)
        return resource

    def declare_for_cilium(
        self, custom: CustomObject, *, depends_on: Iterable[pulumi.Resource] = ()
    ) -> list[pulumi.Resource]:
        """Declare an object whose CRD Cilium's operator registers, and return what others can depend on.

        With `wait: false` the operator may not have run, so the object is left to a later run unless the CRD is there.
        """
        if self._config.wait:
            return [self.declare_custom(custom, depends_on=depends_on)]

        def declare_if_served(facts: Facts | None) -> None:
            if facts is None or custom.kind in facts.custom_kinds:
                self.declare_custom(custom, depends_on=depends_on)
            else:
                pulumi.log.warn(
                    f"wait: is false, and Cilium's operator has yet to register its CRDs, so {_ref_of(custom)} is left "
                    "out. Run `pulumi up` again once the operator runs.",
                    self,
                )

        self._site.declared.append(_ref_of(custom))
        self._site.fact(declare_if_served)
        return []

    def _prepare(
        self, ref: ObjectRef, metadata: meta.ObjectMetaArgs, depends_on: Iterable[pulumi.Resource]
    ) -> pulumi.ResourceOptions:
        given: Any = metadata.annotations or {}
        # Forcing lets an update undo an edit made by hand. It takes over nothing: preflight refuses foreign objects.
        annotations = {**given, OWNER_ANNOTATION: names.FIELD_MANAGER, "pulumi.com/patchForce": "true"}
        # A Service is ready when its pods are, and those are awaited themselves.
        if ref.kind == "Service" or (ref.kind in _WORKLOADS and not self._config.wait):
            annotations[SKIP_AWAIT] = "true"
        opts = pulumi.ResourceOptions(depends_on=self._site.after(depends_on))
        if ref.kind in _WORKLOADS:
            # The default, foreground, lasts until every pod is gone, and those on an unreachable node never go.
            annotations["pulumi.com/deletionPropagationPolicy"] = "background"
            if seconds := self._config.rollout.timeout_seconds:
                opts.custom_timeouts = pulumi.CustomTimeouts(create=f"{seconds}s", update=f"{seconds}s")
        metadata.annotations = annotations
        return pulumi.ResourceOptions.merge(self._child, opts)
