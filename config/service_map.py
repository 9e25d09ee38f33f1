"""The service-map monitor."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from pydantic import Field

from eyewall.config import values
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed

ALL_SERVICES = "all"
ADMISSION_POLICIES_SINCE = (1, 30)

WatchedService = Annotated[
    str,
    values.text(
        f"{ALL_SERVICES}|{values.DNS_LABEL}/{values.DNS_LABEL}",
        "a Service",
        f"Write namespace/name, such as default/postgres, or {ALL_SERVICES}.",
    ),
]


class ServiceMapSettings(Workload):
    enable: bool = Field(True, description="Compare each agent's Services with the EndpointSlices. Only with Cilium.")
    source: Literal["exec", "socket"] = Field(
        "exec",
        description="`exec`: one pod runs two listing commands in every agent. `socket`: a pod on each node reads "
        "its agent's socket, needs no exec, and does not see the kernel's maps.",
    )
    services: Annotated[tuple[WatchedService, ...], values.OneOrMany()] = Field(
        (), description="Services to watch besides the DNS Service, each as `namespace/name`, or `all`."
    )
    interval_seconds: values.Seconds = Field(30, description="The time from the start of one sweep to the next.")
    confirm_seconds: Annotated[int, values.whole_number(1, 60, "a number of seconds")] = Field(
        5, description="The wait before the second look that must confirm a difference."
    )
    timeout_seconds: Annotated[int, values.whole_number(1, 300, "a number of seconds")] = Field(
        10, description="How long one agent may take to give its listings."
    )
    concurrency: Annotated[int, values.whole_number(1, 64)] = Field(
        16, description="With `exec`: how many agents are read at once."
    )
    check_kernel: bool = Field(True, description="With `exec`: also compare the kernel's service and backend maps.")
    network_policy: bool = Field(
        True, description="Confine the pod to the API server and metrics scraping with a CiliumNetworkPolicy."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.ServiceMapSettingsDict]) -> None: ...

    @property
    def watches_all(self) -> bool:
        return ALL_SERVICES in self.services

    @property
    def reads_kernel(self) -> bool:
        return self.source == "exec" and self.check_kernel
