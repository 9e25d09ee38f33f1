"""Envoy, Cilium's proxy for layer 7 policies."""

from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config.base import Settings

if TYPE_CHECKING:
    from eyewall.config import typed


class Envoy(Settings):
    daemon_set: bool | None = Field(
        None, description="Run Envoy in pods of its own, and not inside the agent. Unset: on under `upstream` naming."
    )

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvoyDict]) -> None: ...
