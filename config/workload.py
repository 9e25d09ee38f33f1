"""Settings that every workload takes: resources and placement."""

from typing import TYPE_CHECKING, Annotated, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings, section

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


class Workload(Settings):
    resources: Resources = section("CPU and memory of the main container.")
    tolerations: tuple[Toleration, ...] = Field((), description="Tolerations to add to the built-in ones.")
    node_selector: values.Labels = Field({}, description="Run only on nodes with these labels.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.WorkloadDict]) -> None: ...
