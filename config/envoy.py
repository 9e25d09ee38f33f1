"""Envoy, Cilium's proxy for layer 7 policies."""

from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed


class Envoy(Workload):
    daemon_set: bool | None = Field(
        None, description="Run Envoy in pods of its own, and not inside the agent. Unset: on under `upstream` naming."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvoyDict]) -> None: ...

    def beside(self, agents: Workload) -> Workload:
        """With the agents' placement, where it has none of its own."""
        tolerations, selector = self.tolerations or agents.tolerations, self.node_selector or agents.node_selector
        return self.model_copy(update={"tolerations": tolerations, "node_selector": selector})
