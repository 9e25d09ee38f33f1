"""Reads the service-map monitor's reports."""

import datetime
from collections.abc import Iterable
from typing import Literal

import pydantic

from eyewall.changes.facts import Json
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.status import clocks, reports
from eyewall.cluster.status.health import OFF, Expected, Finding, Status
from eyewall.config import constants
from eyewall.config.names import selector_of


class AgentReport(reports.Published):
    state: Literal["ok", "drift", "unknown"]
    steps: tuple[str, ...] = ()
    cause: str = ""


class ServiceMapReport(reports.Report):
    kernel_checked: bool
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    nodes: dict[str, AgentReport] = pydantic.Field(default_factory=dict)


def current_reports(leases: Iterable[Json], now: datetime.datetime | None) -> list[ServiceMapReport]:
    """The reports that still hold, oldest first."""
    aged = []
    for lease in leases:
        report = reports.parse(ServiceMapReport, reports.annotation(lease, constants.SERVICE_MAP_REPORT_ANNOTATION))
        if report and report.is_fresh(lease, now):
            aged.append((clocks.report_age(lease, report.time, now), report))
    return [report for _, report in sorted(aged, key=lambda each: -each[0])]


class ServiceMap:
    def __init__(self, client: Client, expected: Expected, status: Status, *, is_watched: bool) -> None:
        path = path_of("coordination.k8s.io/v1", "Lease", constants.NAMESPACE)
        # A cache that lags can only make a report look older.
        leases, now = client.cached(path, labelSelector=selector_of(expected.names.service_map.selector))
        current = current_reports(leases, now)
        self._runs = is_watched or bool(current)
        self._newest = {node: report for report in current for node in report.nodes}
        if is_watched and not current:
            status.problems.append(f"The service-map monitor has published no current report. {expected.hint}".strip())
        status.problems += dict.fromkeys(problem for report in current for problem in report.problems)
        status.warnings += dict.fromkeys(warning for report in current for warning in report.warnings)
        if not all(report.kernel_checked for report in current):
            status.warnings.append("The kernel is not checked: drift covers only the step from API server to agent.")

    def on(self, node: str) -> tuple[Finding, tuple[str, ...], bool]:
        if not (report := self._newest.get(node)):
            unknown = Finding("unknown", "the service-map monitor has no current report on this node")
            return unknown if self._runs else OFF, (), False
        agent = report.nodes[node]
        cause = "" if agent.state == "ok" else agent.cause or "the service-map monitor gives no cause"
        return Finding(agent.state, cause), agent.steps, report.kernel_checked
