"""Reads what the monitors publish. Whatever is old, missing or in another format counts as unknown."""

import datetime
import json
from typing import Annotated, Literal, TypeVar

import pydantic

from eyewall.changes.facts import Json
from eyewall.cluster.status import clocks
from eyewall.config import constants
from eyewall.config.base import camel


class Published(pydantic.BaseModel):
    # Unknown fields pass, so that a later release can add some within the same format.
    model_config = pydantic.ConfigDict(alias_generator=camel, serialize_by_alias=True, frozen=True)


class Report(Published):
    format: Literal[1]
    time: pydantic.AwareDatetime
    valid_seconds: pydantic.FiniteFloat

    def is_fresh(self, lease: Json, now: datetime.datetime | None) -> bool:
        """`now` is the date of the answer that held the Lease."""
        return clocks.report_age(lease, self.time, now) <= self.valid_seconds


class KarmadaReport(Published):
    error: str | None = None


class PathFinding(Published):
    kind: str
    family: str = ""
    node: str
    peer: str = ""
    both_ways: bool = False
    size: int | None = None
    mtu: int | None = None
    partly: bool = False
    message: str


class PathsReport(Published):
    nodes: int
    error: str | None = None
    counts: dict[str, int]
    findings: tuple[PathFinding, ...]


class DnsVerdict(Report):
    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str
    nodes: int
    failing: int
    degraded: int
    unknown: int
    error: str | None = None
    only_core_dns_node: str | None = None
    karmada: KarmadaReport | None = None
    paths: PathsReport | None = None


class Probing(Published):
    error: str | None = None
    # Only whether there are any, since 5,000 heartbeats are held at once.
    losses: Annotated[bool, pydantic.BeforeValidator(bool)] = False


class Heartbeat(Published):
    format: Literal[1]
    dns: Literal["ok", "degraded", "failing", "unknown"]
    error: str | None = None
    stopping: bool = False
    paths: Probing | None = None


class DetectorSettings(pydantic.BaseModel):
    """The running detector's own settings, which may differ from a stack file's."""

    condition_type: str
    stale_threshold_seconds: pydantic.FiniteFloat
    path_port: int | None = None


Model = TypeVar("Model", bound=pydantic.BaseModel)


def parse(model: type[Model], text: str | None) -> Model | None:
    try:
        return model.model_validate(json.loads(text or ""))
    except (ValueError, RecursionError):
        return None


def annotation(lease: Json, key: str) -> str | None:
    return dict(lease["metadata"].get("annotations") or {}).get(key)


def dns_verdict(lease: Json | None, now: datetime.datetime | None) -> DnsVerdict | None:
    verdict = parse(DnsVerdict, annotation(lease, constants.DNS_VERDICT_ANNOTATION)) if lease else None
    return verdict if lease and verdict and verdict.is_fresh(lease, now) else None


def detector_settings(daemon_set: Json) -> DetectorSettings | None:
    variables = daemon_set["spec"]["template"]["spec"]["containers"][0].get("env") or ()
    values = {variable["name"]: variable.get("value") for variable in variables}
    return parse(DetectorSettings, values.get(constants.DNS_DETECTOR_SETTINGS_VARIABLE))
