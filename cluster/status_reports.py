"""Reads what the monitors publish. Whatever is old, missing or in another format counts as unknown."""

import datetime
import json
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeVar

import pydantic

from eyewall.changes.facts import Json
from eyewall.config import constants
from eyewall.config.base import camel

_DEGRADED = "ServiceDomainNameResolutionDegraded"


class Finding(NamedTuple):
    """One cell of the table. It has a cause exactly when it is not healthy."""

    state: str
    cause: str = ""


class _Published(pydantic.BaseModel):
    # Unknown fields pass, so that a later release can add some within the same format.
    model_config = pydantic.ConfigDict(alias_generator=camel, serialize_by_alias=True, frozen=True)


class _Report(_Published):
    format: Literal[1]
    time: pydantic.AwareDatetime
    valid_seconds: float

    def is_fresh(self, now: datetime.datetime) -> bool:
        return (now - self.time).total_seconds() <= self.valid_seconds


class KarmadaReport(_Published):
    error: str | None = None


class DnsVerdict(_Report):
    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str
    nodes: int
    failing: int
    degraded: int
    unknown: int
    only_core_dns_node: str | None = None
    karmada: KarmadaReport | None = None


class AgentReport(_Published):
    state: Literal["ok", "drift", "unknown"]
    steps: tuple[str, ...] = ()
    cause: str = ""


class ServiceMapReport(_Report):
    kernel_checked: bool
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    nodes: dict[str, AgentReport] = {}


class DetectorSettings(pydantic.BaseModel):
    """The running detector's own settings, which may differ from a stack file's."""

    condition_type: str
    stale_threshold_seconds: float


Model = TypeVar("Model", bound=pydantic.BaseModel)


def _parse(model: type[Model], text: str | None) -> Model | None:
    try:
        return model.model_validate(json.loads(text or ""))
    except (ValueError, RecursionError):
        return None


def _annotation(lease: Json, key: str) -> str | None:
    return dict(lease["metadata"].get("annotations") or {}).get(key)


def dns_verdict(lease: Json | None, now: datetime.datetime) -> DnsVerdict | None:
    verdict = _parse(DnsVerdict, _annotation(lease, constants.DNS_VERDICT_ANNOTATION)) if lease else None
    return verdict if verdict and verdict.is_fresh(now) else None


def service_map_reports(leases: Iterable[Json], now: datetime.datetime) -> list[ServiceMapReport]:
    """The reports that still hold, oldest first."""
    reports = (
        _parse(ServiceMapReport, _annotation(lease, constants.SERVICE_MAP_REPORT_ANNOTATION)) for lease in leases
    )
    return sorted((report for report in reports if report and report.is_fresh(now)), key=lambda report: report.time)


def detector_settings(daemon_set: Json) -> DetectorSettings | None:
    variables = daemon_set["spec"]["template"]["spec"]["containers"][0].get("env") or ()
    values = {variable["name"]: variable.get("value") for variable in variables}
    return _parse(DetectorSettings, values.get(constants.DNS_DETECTOR_SETTINGS_VARIABLE))


def condition(owner: Json, condition_type: str) -> Json:
    conditions = (owner.get("status") or {}).get("conditions") or ()
    return next((one for one in conditions if one.get("type") == condition_type), {})


def dns_of(node: Json, settings: DetectorSettings, now: datetime.datetime) -> Finding:
    found = condition(node, settings.condition_type)
    if not found.get("lastHeartbeatTime"):
        return Finding("unknown", "the DNS detector has not reported")
    age = (now - datetime.datetime.fromisoformat(found["lastHeartbeatTime"])).total_seconds()
    if age > settings.stale_threshold_seconds:
        return Finding("unknown", f"the DNS detector last reported {age:.0f} s ago")
    message = found.get("message") or "the DNS detector gives no cause"
    if found.get("status") == "True":
        return Finding("degraded", message) if found.get("reason") == _DEGRADED else Finding("ok")
    return Finding("failing" if found.get("status") == "False" else "unknown", message)
