"""Envoy, Cilium's proxy for layer 7 policies."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self, Unpack

import pydantic
from pydantic import Field

from eyewall.config import values
from eyewall.config.base import Settings, section
from eyewall.config.pods import selection
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed

LogLevel = Literal["trace", "debug", "info", "warning", "warn", "error", "critical", "off"]
_MOST = 2**32 - 1
_Amount = Annotated[int, values.whole_number(0, _MOST)]
_LogPattern = Annotated[
    str, values.text(r"[ -~]+", "a log format", "Write one line of ASCII with Envoy's flags, such as [%l] %v.")
]
_Capability = Annotated[
    str, values.text(r"(?!CAP_)[A-Z][A-Z_]*", "a capability", "Write it in capitals and without CAP_, as in NET_ADMIN.")
]
# Only the starter keeps these. It drops them for Envoy, and makes those calls on its behalf.
CAPABILITIES = (
    "NET_ADMIN",  # marks on sockets, and transparent ones
    "SYS_ADMIN",  # the agent's BPF maps
)
# As for an Envoy that the agent starts.
LOG_FORMAT = "[%Y-%m-%d %T.%e][%t][%l][%n] [%g:%#] %v"


def capabilities_in(granted: Iterable[str]) -> list[str]:
    """The setting for a container's list. Empty if that is the default. `NET_BIND_SERVICE` has its own setting."""
    own = dict.fromkeys(name.upper().removeprefix("CAP_") for name in granted)
    own.pop("NET_BIND_SERVICE", None)
    return [] if own.keys() == set(CAPABILITIES) else list(own)


class EnvoyMetrics(Settings):
    enable: bool = Field(True, description="Serve Envoy's metrics on each node.")
    port: values.Port = Field(9964, description="Their port.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvoyMetricsDict]) -> None: ...

    @property
    def open_port(self) -> int | None:
        return self.port if self.enable else None


class Envoy(Workload):
    # The settings that also reach an Envoy inside the agent.
    USED_INSIDE_THE_AGENT: ClassVar[tuple[str, ...]] = (
        "daemonSet",
        "connectTimeoutSeconds",
        "initialFetchTimeoutSeconds",
        "idleTimeoutSeconds",
        "streamIdleTimeoutSeconds",
        "maxConnectionDurationSeconds",
        "maxRequestsPerConnection",
        "maxConcurrentRetries",
        "logLevel",
        "metrics",
        "keepNetBindService",
    )

    daemon_set: bool | None = Field(
        None, description="Run Envoy in pods of its own, and not inside the agent. Unset: on under `upstream` naming."
    )
    connect_timeout_seconds: Annotated[int, values.whole_number(1, _MOST)] | None = Field(
        None, description="How long an attempt to connect may take. Unset: 2."
    )
    initial_fetch_timeout_seconds: _Amount | None = Field(
        None, description="How long a starting Envoy waits for its agent. 0: for ever. Unset: 30."
    )
    idle_timeout_seconds: _Amount | None = Field(
        None, description="When an idle connection to a backend is closed. 0: never. Unset: 60."
    )
    stream_idle_timeout_seconds: _Amount | None = Field(
        None, description="When an idle request is reset, from Cilium 1.18. 0: never. Unset: 300."
    )
    max_connection_duration_seconds: _Amount | None = Field(
        None, description="The age at which a connection to a backend is closed. 0 or unset: none."
    )
    max_requests_per_connection: _Amount | None = Field(
        None, description="The most requests on one connection to a backend. 0 or unset: no limit."
    )
    max_concurrent_retries: _Amount | None = Field(
        None, description="The most retries under way at once, from Cilium 1.17. Unset: 128."
    )
    log_level: Annotated[LogLevel, pydantic.BeforeValidator(lambda word: "off" if word is False else word)] | None = (
        Field(None, description="How much Envoy logs, from Cilium 1.17. Unset: `info`.")
    )
    log_format: _LogPattern = Field(LOG_FORMAT, description="The format of a log line in Envoy's own pods.")
    log_format_json: dict[_LogPattern, _LogPattern] = Field(
        {}, description="Log JSON instead: each field's name and format, such as `message: '%j'`."
    )
    metrics: EnvoyMetrics = section("Envoy's metrics.")
    keep_net_bind_service: bool | None = Field(
        None, description="Give Envoy `NET_BIND_SERVICE`, so that it can listen on a node's ports below 1024."
    )
    capabilities: tuple[_Capability, ...] = Field(
        CAPABILITIES, description="Those of Envoy's own pods. `BPF` and `PERFMON` can stand for `SYS_ADMIN`."
    )
    privileged: bool = Field(False, description="Run Envoy's own pods privileged, and not with `capabilities`.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.EnvoyDict]) -> None: ...

    @pydantic.model_validator(mode="after")
    def _logs_in_one_format(self) -> Self:
        if self.log_format_json and self.log_format != LOG_FORMAT:
            raise ValueError("logFormat and logFormatJson are both set, and Envoy takes only one. Remove the other.")
        for name, pattern in self.log_format_json.items():
            if "%v" in pattern or "%_" in pattern:
                raise ValueError(
                    f"logFormatJson.{name} is {pattern}, and Envoy does not start with %v or %_ in JSON. Use %j."
                )
        return self

    def beside(self, agents: Workload) -> Workload:
        """With the agents' placement, where it has none of its own."""
        tolerations, selector = self.tolerations or agents.tolerations, self.node_selector or agents.node_selector
        affinity, theirs = self.node_choice["affinity"], selection.node_terms(agents.node_choice["affinity"])
        if theirs and not selection.node_terms(affinity):
            required = {selection.REQUIRED: {"nodeSelectorTerms": theirs}}
            affinity = {**affinity, "nodeAffinity": {**affinity.get("nodeAffinity", {}), **required}}
        placed = {"tolerations": tolerations, "node_selector": selector, "affinity": affinity or None}
        return self.model_copy(update=placed)
