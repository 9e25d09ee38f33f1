"""Hands parts to Pulumi: the one place that turns an object into a resource, with its name, order and protection."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Self

import pulumi

from eyewall.changes.facts import ObjectRef
from eyewall.changes.handover import Handover
from eyewall.components.building import objects_of
from eyewall.components.declared import Declared, sdk_class
from eyewall.components.inputs import Inputs, then
from eyewall.components.objects import CustomObject
from eyewall.components.part import Authority, Part
from eyewall.components.updates.originals import Originals
from eyewall.components.updates.steps import Steps
from eyewall.config import ClusterConfig, constants

Resources = Mapping[ObjectRef, pulumi.CustomResource]


def type_token(kind: str) -> str:
    return f"eyewall:index:{kind}"


def awaited(resources: Resources) -> list[pulumi.Resource]:
    """What a later part waits for: a part's workloads or, where it has none, all its objects."""
    workloads: list[pulumi.Resource] = [resource for ref, resource in resources.items() if ref.is_workload]
    return workloads or list(resources.values())


@dataclasses.dataclass(frozen=True)
class Registrar:
    name: str
    """The start of every resource's Pulumi name."""
    config: ClusterConfig
    inputs: Inputs
    steps: Steps
    originals: Originals = dataclasses.field(default_factory=Originals)

    def register(self, part: Part, opts: pulumi.ResourceOptions) -> Resources:
        """Register a part's objects. `opts` holds their parent, and what each of them comes after."""
        inputs = self.inputs
        if part.authority:
            inputs = dataclasses.replace(inputs, keys=self._keys(part.authority, opts))
        objects = objects_of(part, self.config, inputs)
        if opts.parent and any(each.ref.is_workload for each in objects):
            self.steps.workloads.watch(opts.parent, self.steps.facts_so_far)
        resources: dict[ObjectRef, pulumi.CustomResource] = {}
        for each in objects:
            needs = self.steps.after(resources[need.ref] for need in each.after if need.ref in resources)
            register = functools.partial(self._object, part, each, opts.merge(pulumi.ResourceOptions(depends_on=needs)))
            if each.ref.api_version in constants.CILIUM_API_VERSIONS and not self.config.wait:
                self.steps.wait_for_crd(each.ref, register, opts.parent)
            else:
                resources[each.ref] = register()
        return resources

    def release(self, parts: Sequence[Part], opts: pulumi.ResourceOptions, handover: Handover) -> list[pulumi.Resource]:
        """Let go of objects without deleting them.

        Pulumi deletes a resource that a program stops declaring. It does not if the program reads the same object
        under the same name and parent instead: that takes the object out of the stack's care, in one run.
        """
        released = []
        for part in (part for part in parts if part.key in handover):
            parent = opts.parent
            if part.component:
                under_network = pulumi.ResourceOptions(parent=parent)
                parent = pulumi.ComponentResource(type_token(part.component), self.name, None, under_network)
                parent.register_outputs({})
            released += [
                self._read(ref, opts.merge(pulumi.ResourceOptions(parent=parent))) for ref in handover[part.key]
            ]
        return released

    def _resource_name(self, ref: ObjectRef) -> str:
        """An object in a namespace of the user's choice is named after that too.

        Under one name, a moved object would pass for a missing one: it would be made again, and the old one would stay.
        """
        policy_secrets = self.config.names.policy_secrets
        never_moves = ref.name in (policy_secrets.agent_role, policy_secrets.operator_role)
        place = "" if never_moves or ref.namespace in (None, constants.NAMESPACE) else f"{ref.namespace}/"
        return f"{self.name}-{place}{ref.name}".replace(":", "-")

    def _object(self, part: Part, each: Declared, opts: pulumi.ResourceOptions) -> pulumi.CustomResource:
        opts = opts.merge(self.originals.options_for(each, self.steps, self.config.rollout.timeout))
        name = self._resource_name(each.ref)
        final = None
        if self.steps.is_of_a_network and opts.parent:
            self.steps.rewriting.expect(name, each.ref, opts.parent, self.steps.facts_so_far)
            final = self.steps.settling.objects.expect(name, part, each, opts.parent)
        if isinstance(each.args, CustomObject):
            # These come and go with single settings, so they are never protected.
            resource = _custom_resource(name, each.args, opts)
        else:
            opts.protect = (each.is_protected and part.is_protected_at(self.config.protect)) or None
            # Deleting a namespace deletes what users keep in it, and `pulumi destroy` runs no check of ours.
            opts.retain_on_delete = each.ref.kind == "Namespace" or None
            if each.ref.is_workload:
                is_staged = self.steps.is_of_a_network and self.config.stages_updates and part.carries_traffic
                self.steps.workloads.expect(name, each, carries_traffic=part.carries_traffic, is_staged=is_staged)
                if seconds := self.config.rollout.timeout_seconds:
                    opts.custom_timeouts = pulumi.CustomTimeouts(create=f"{seconds}s", update=f"{seconds}s")
            if each.is_hidden_in_diffs:
                # Pulumi has no other way to keep a value out of a diff. The option also covers what is already stored.
                each.args.data = {key: pulumi.Output.secret(text) for key, text in each.args.data.items()}
                opts.additional_secret_outputs = ["data"]
            resource = sdk_class(each.ref)(name, each.args, opts)
        self.originals.follow(part, each, resource)
        self.steps.follow(part, each, final, resource)
        return resource

    def _read(self, ref: ObjectRef, opts: pulumi.ResourceOptions) -> pulumi.Resource:
        name, identifier = self._resource_name(ref), f"{ref.namespace}/{ref.name}" if ref.namespace else ref.name
        resource: pulumi.Resource
        if built_in := sdk_class(ref):
            resource = built_in.get(name, identifier, opts)
        else:
            from pulumi_kubernetes.apiextensions import CustomResource

            resource = CustomResource.get(name, ref.api_version, ref.kind, identifier, opts)
        return resource

    def _keys(self, authority: Authority, opts: pulumi.ResourceOptions) -> dict[str, pulumi.Input[str]]:
        from eyewall.components.keys import resources as keys

        def adopted(name: str) -> pulumi.Input[str]:
            return then(self.inputs.adopted_keys, lambda texts: texts.get(name, ""))

        resource, spec = f"{self.name}-{authority.name}", keys.Root(authority.setting, authority.common_name)
        root = keys.root(resource, spec, opts, adopted=adopted(authority.name))
        root.warn_before_expiry(authority.title, authority.how_to_replace.format(resource=resource))
        texts: dict[str, pulumi.Input[str]] = {authority.name: root.text}
        for each in authority.certificates:
            texts[each.name] = keys.certificate(
                f"{self.name}-{each.name}",
                keys.Leaf(each.host, [each.usage], hosts=each.hosts),
                root,
                opts,
                days=authority.days,
                renew_before_days=authority.renew_before_days,
                adopted=adopted(each.name),
            ).text
        return texts


def _custom_resource(name: str, custom: CustomObject, opts: pulumi.ResourceOptions) -> pulumi.CustomResource:
    from pulumi_kubernetes.apiextensions import CustomResource

    if custom.api_version in constants.CILIUM_API_VERSIONS:
        # The API version is part of the Pulumi type. Without an alias, a Cilium upgrade would delete the object.
        others = (version for version in constants.CILIUM_API_VERSIONS if version != custom.api_version)
        opts.aliases = [pulumi.Alias(type_=f"kubernetes:{version}:{custom.kind}") for version in others]
    return CustomResource(name, custom.api_version, custom.kind, metadata=custom.metadata, spec=custom.spec, opts=opts)


class PartComponent(pulumi.ComponentResource):
    """One part's objects, under one parent."""

    resources: Resources
    """Each object's resource, by its API version, kind, namespace and name."""
    ready: pulumi.Input[list[pulumi.Resource]]
    """For `depends_on`: it lasts until the part's pods are ready."""

    @classmethod
    def of(cls, part: Part, registrar: Registrar, opts: pulumi.ResourceOptions) -> Self:
        """Make one for a network, which brings its own registrar. A subclass's `__init__` is for use alone."""
        component = cls.__new__(cls)
        component._register(part, registrar, opts)
        return component

    def _register(self, part: Part, registrar: Registrar, opts: pulumi.ResourceOptions | None) -> None:
        assert part.component
        super().__init__(type_token(part.component), registrar.name, None, opts)
        # Pulumi does not pass a component's dependencies on to its children.
        children = pulumi.ResourceOptions(parent=self, depends_on=opts.depends_on if opts else None)
        self.resources = registrar.register(part, children)
        self.ready = registrar.steps.after(self.resources.values())
        self.register_outputs({})
