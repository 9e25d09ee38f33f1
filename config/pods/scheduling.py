"""Affinity and topology spread."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Shape
from eyewall.config.pods import rules

if TYPE_CHECKING:
    from eyewall.config import typed

Weight = Annotated[int, values.whole_number(1, 100)]
Count = Annotated[int, values.whole_number(1, 2**31 - 1)]
NODE_NAME = "metadata.name"
NodeValue = Annotated[
    str,
    values.text(
        r"([A-Za-z0-9]([-A-Za-z0-9_.]{0,251}[A-Za-z0-9])?)?",
        "a label's value or a node's name",
        "Use letters, digits and -_.",
    ),
    pydantic.BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value),
]
_LONGEST_LABEL = 63
# The field `values` hides the module inside a class.
_LabelValue = values.LabelValue


def _fits_its_operator(operator: str, given: tuple[str, ...]) -> None:
    if operator in ("In", "NotIn") and not given:
        raise ValueError(f"`{operator}` needs values. Add one, or use `Exists` or `DoesNotExist`.")
    if operator in ("Exists", "DoesNotExist") and given:
        raise ValueError(f"`{operator}` takes no values. Drop them, or use `In` or `NotIn`.")
    if operator in ("Gt", "Lt") and not (len(given) == 1 and re.fullmatch("[0-9]{1,18}", given[0])):
        raise ValueError(f"`{operator}` needs one value, a whole number from 0. Any other matches no node.")


class NodeSelectorRequirement(Shape):
    key: values.LabelKey = Field(description="A node's label or, in `matchFields`, `metadata.name`.")
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"] = Field(description="The comparison.")
    values: tuple[NodeValue, ...] = Field((), description="What it is compared with.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.NodeSelectorRequirementDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        _fits_its_operator(self.operator, self.values)
        return self


class NodeSelectorTerm(Shape):
    match_expressions: tuple[NodeSelectorRequirement, ...] = Field((), description="On labels. All must hold.")
    match_fields: tuple[NodeSelectorRequirement, ...] = Field((), description="On the node's name. All must hold.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.NodeSelectorTermDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        if not self.match_expressions and not self.match_fields:
            raise ValueError("an empty term matches no node. Add matchExpressions or matchFields, or remove the term.")
        for each in self.match_expressions:
            if any(len(value) > _LONGEST_LABEL for value in each.values):
                raise ValueError(f"a value for {each.key} is longer than the {_LONGEST_LABEL} characters of a label.")
        for each in self.match_fields:
            names_one = len(each.values) == 1 and values.is_dns_name(each.values[0])
            if each.key != NODE_NAME or each.operator not in ("In", "NotIn") or not names_one:
                raise ValueError(
                    f"matchFields takes only {NODE_NAME}, with `In` or `NotIn` and one node's name. Write a "
                    "requirement, or a term, for each node."
                )
        return self


class NodeSelector(Shape):
    node_selector_terms: Annotated[tuple[NodeSelectorTerm, ...], rules.NOT_EMPTY] = Field(
        description="A node must match one."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.NodeSelectorDict]) -> None: ...


class PreferredSchedulingTerm(Shape):
    weight: Weight = Field(description="From 1 to 100.")
    preference: NodeSelectorTerm = Field(description="The nodes to prefer.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PreferredSchedulingTermDict]) -> None: ...


class NodeAffinity(Shape):
    required_during_scheduling_ignored_during_execution: NodeSelector | None = Field(
        None, description="The only nodes to run on."
    )
    preferred_during_scheduling_ignored_during_execution: tuple[PreferredSchedulingTerm, ...] = Field(
        (), description="Nodes to prefer."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.NodeAffinityDict]) -> None: ...


class LabelSelectorRequirement(Shape):
    key: values.LabelKey = Field(description="A label.")
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"] = Field(description="The comparison.")
    values: tuple[_LabelValue, ...] = Field((), description="What it is compared with.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.LabelSelectorRequirementDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        _fits_its_operator(self.operator, self.values)
        return self


class LabelSelector(Shape):
    match_labels: values.Labels = Field({}, description="Labels that must all be there.")
    match_expressions: tuple[LabelSelectorRequirement, ...] = Field((), description="All must hold.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.LabelSelectorDict]) -> None: ...


def _adds_to(selector: LabelSelector | None, keys: tuple[str, ...]) -> None:
    named = [*selector.match_labels, *(each.key for each in selector.match_expressions)] if selector else []
    for key in keys:
        if key in named or keys.count(key) > 1:
            raise ValueError(f"{key} is named twice among the label keys and the labelSelector. Keep one.")


class PodAffinityTerm(Shape):
    topology_key: values.LabelKey = Field(description="The nodes' label whose value must be the same, or differ.")
    label_selector: LabelSelector = Field(description="The pods that count.")
    namespaces: tuple[values.DnsLabel, ...] = Field((), description="Their namespaces. Unset: kube-system.")
    namespace_selector: LabelSelector | None = Field(None, description="Further namespaces, by their labels.")
    match_label_keys: tuple[values.LabelKey, ...] = Field((), description="Count only pods that share these labels.")
    mismatch_label_keys: tuple[values.LabelKey, ...] = Field((), description="Count only pods that differ in these.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PodAffinityTermDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        _adds_to(self.label_selector, self.match_label_keys + self.mismatch_label_keys)
        return self


class WeightedPodAffinityTerm(Shape):
    weight: Weight = Field(description="From 1 to 100.")
    pod_affinity_term: PodAffinityTerm = Field(description="The pods to be near to, or away from.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.WeightedPodAffinityTermDict]) -> None: ...


class PodAffinity(Shape):
    """Also for anti-affinity, which has the same fields."""

    required_during_scheduling_ignored_during_execution: tuple[PodAffinityTerm, ...] = Field(
        (), description="All must hold."
    )
    preferred_during_scheduling_ignored_during_execution: tuple[WeightedPodAffinityTerm, ...] = Field(
        (), description="Wishes."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.PodAffinityDict]) -> None: ...


class Affinity(Shape):
    node_affinity: NodeAffinity | None = Field(None, description="Nodes to run on.")
    pod_affinity: PodAffinity | None = Field(None, description="Pods to run near.")
    pod_anti_affinity: PodAffinity | None = Field(None, description="Pods to keep away from.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.AffinityDict]) -> None: ...


class TopologySpreadConstraint(Shape):
    max_skew: Count = Field(description="How many pods one domain may have more than another.")
    topology_key: values.LabelKey = Field(description="The nodes' label whose values are the domains.")
    when_unsatisfiable: Literal["DoNotSchedule", "ScheduleAnyway"] = Field(description="Whether it is required.")
    label_selector: LabelSelector | None = Field(None, description="The pods that count. Unset: the workload's own.")
    match_label_keys: tuple[values.LabelKey, ...] = Field((), description="Count only pods that share these labels.")
    min_domains: Count | None = Field(None, description="With fewer domains, the missing ones count as empty.")
    node_affinity_policy: Literal["Honor", "Ignore"] | None = Field(
        None, description="Whether only selected nodes count."
    )
    node_taints_policy: Literal["Honor", "Ignore"] | None = Field(
        None, description="Whether only tolerated nodes count."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.TopologySpreadConstraintDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        _adds_to(self.label_selector, self.match_label_keys)
        if self.min_domains and self.when_unsatisfiable != "DoNotSchedule":
            raise ValueError("minDomains works only with `whenUnsatisfiable: DoNotSchedule`. Use that, or drop it.")
        return self
