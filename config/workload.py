"""Settings that every workload takes: resources, placement, and what is added to its pods."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings, section
from eyewall.config.pods import environment, rules
from eyewall.config.pods.environment import EnvVar
from eyewall.config.pods.scheduling import Affinity, TopologySpreadConstraint
from eyewall.config.pods.volumes import HostPathMount, Volume, VolumeMount

if TYPE_CHECKING:
    from eyewall.config import typed


class Amounts(Settings):
    cpu: values.Quantity | None = Field(None, description="Cores, such as `100m`.")
    memory: values.Quantity | None = Field(None, description="Bytes, such as `256Mi`.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.AmountsDict]) -> None: ...

    @pydantic.field_validator("cpu")
    @classmethod
    def _counted_in_cores(cls, cpu: str | None) -> str | None:
        if cpu is not None and cpu[-1] in "ikMGT":
            raise ValueError(f"{cpu} is more cores than any node has, so the pod would never start. Write 100m or 0.1.")
        return cpu

    @pydantic.field_validator("memory")
    @classmethod
    def _enough_to_start(cls, memory: str | None) -> str | None:
        if memory is not None and 0 < values.amount_of(memory) < values.amount_of("4Mi"):
            raise ValueError(f"{memory} is too little for any container to start. Check the unit: mebibytes are Mi.")
        return memory


class Resources(Settings):
    requests: Amounts = section("What the scheduler reserves. Each amount replaces the workload's default.")
    limits: Amounts = section("The most that the container may use.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ResourcesDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _requests_within_limits(self) -> Self:
        for name in Amounts.model_fields:
            request, limit = getattr(self.requests, name), getattr(self.limits, name)
            if limit and not values.amount_of(limit):
                raise ValueError(f"the {name} limit is {limit}. For no limit, leave it out.")
            if request and limit and values.amount_of(request) > values.amount_of(limit):
                raise ValueError(
                    f"the {name} request {request} is above its limit {limit}, which the API server refuses. "
                    "Lower the request or raise the limit."
                )
        return self


class Toleration(Settings):
    key: values.LabelKey | None = Field(None, description="The taint's key. Unset, with `Exists`: every taint.")
    operator: Literal["Exists", "Equal"] | None = Field(
        None, description="Unset: `Equal` with a value, `Exists` without."
    )
    value: values.LabelValue | None = Field(None, description="The taint's value.")
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = Field(
        None, description="Unset: every effect."
    )
    toleration_seconds: Annotated[int, values.whole_number(0, 2**31)] | None = Field(
        None, description="How long the pod stays under a `NoExecute` taint."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.TolerationDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _api_server_accepts(self) -> Self:
        if self.key is None and self.operator != "Exists":
            raise ValueError("a toleration with no key needs `operator: Exists`. Add that, or name the taint's key.")
        if self.operator == "Exists" and self.value:
            raise ValueError(f"`Exists` takes no value, and {self.value} is given. Drop it, or use `Equal`.")
        if self.toleration_seconds is not None and self.effect != "NoExecute":
            raise ValueError("tolerationSeconds works only with `effect: NoExecute`. Add that, or drop it.")
        return self


def _secret_name(given: object) -> str:
    name = given["name"] if isinstance(given, dict) and given.keys() == {"name"} else given
    if not isinstance(name, str) or not values.is_dns_name(name):
        raise ValueError("is not the name of a Secret. Write the name alone, or as {name: ...}.")
    return name


_NAMED = {"type": "object", "properties": {"name": {"type": "string"}}, "additionalProperties": False}
PullSecret = Annotated[str, values.Parsed(_secret_name, {"anyOf": [{"type": "string"}, _NAMED]})]
Annotations = dict[values.LabelKey, rules.Text]


class Workload(Settings):
    resources: Resources = section("CPU and memory of the main container.")
    tolerations: tuple[Toleration, ...] = Field((), description="Tolerations to add to the built-in ones.")
    node_selector: values.Labels = Field({}, description="Run only on nodes with these labels.")
    affinity: Affinity | None = Field(
        None, description="Node affinity, pod affinity and anti-affinity, as in a pod. See [pods](pods.md)."
    )
    topology_spread_constraints: tuple[TopologySpreadConstraint, ...] = Field(
        (), description="How a Deployment's pods spread over nodes or zones, as in a pod."
    )
    priority_class_name: values.DnsName | None = Field(None, description="In place of the workload's own class.")
    dns_policy: Literal["ClusterFirst", "ClusterFirstWithHostNet", "Default"] | None = Field(
        None, description="Whose resolvers the pods ask. Unset: the workload's own choice."
    )
    annotations: Annotations = Field({}, description="Annotations of the DaemonSet or Deployment itself.")
    pod_labels: values.Labels = Field({}, description="Labels to add to the pods. They never reach a selector.")
    pod_annotations: Annotations = Field({}, description="Annotations to add to the pods.")
    image_pull_secrets: Annotated[tuple[PullSecret, ...], values.OneOrMany()] = Field(
        (), description="Secrets in kube-system to pull with, beside the top-level `imagePullSecrets`."
    )
    extra_env: Annotated[tuple[EnvVar, ...], pydantic.BeforeValidator(environment.as_a_list)] = Field(
        (), description="Variables to add, as in a container. One that sets what a setting decides is refused."
    )
    extra_args: tuple[rules.Text, ...] = Field(
        (), description="Flags to add, from the [list for each program](pods.md#arguments)."
    )
    extra_volumes: tuple[Volume, ...] = Field((), description="Volumes to add, as in a pod.")
    extra_volume_mounts: tuple[VolumeMount, ...] = Field((), description="Where to mount them, as in a container.")
    extra_host_path_mounts: tuple[HostPathMount, ...] = Field(
        (), description="Paths of the node to mount, each a volume and its mount in one, as in Cilium's chart."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.WorkloadDict]) -> None: ...

    @property
    def node_choice(self) -> dict[str, Any]:
        """The fields of a pod spec that choose nodes by their labels and names."""
        return {"nodeSelector": dict(self.node_selector), "affinity": self.affinity.data if self.affinity else {}}

    @property
    def volumes(self) -> tuple[Volume, ...]:
        return (*self.extra_volumes, *(each.volume for each in self.extra_host_path_mounts))

    @property
    def mounts(self) -> tuple[VolumeMount, ...]:
        return (*self.extra_volume_mounts, *(each.mount for each in self.extra_host_path_mounts))

    @pydantic.field_validator("extra_env")
    @classmethod
    def _each_variable_once(cls, variables: tuple[EnvVar, ...]) -> tuple[EnvVar, ...]:
        rules.no_repeats("the variable", (each.name for each in variables))
        return variables

    @pydantic.field_validator("topology_spread_constraints")
    @classmethod
    def _each_spread_once(cls, spreads: tuple[TopologySpreadConstraint, ...]) -> tuple[TopologySpreadConstraint, ...]:
        rules.no_repeats("the spread over", (f"{each.topology_key} with {each.when_unsatisfiable}" for each in spreads))
        return spreads
