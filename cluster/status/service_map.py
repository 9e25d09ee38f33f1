"""Reads the service-map monitor's reports, of format 1 and 2. A node is ok only if a current report says so of it."""

import base64
import datetime
import functools
import hashlib
from collections.abc import Iterable
from typing import Literal, NamedTuple

import pydantic

from eyewall.changes.facts import Json
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.status import clocks, reports
from eyewall.cluster.status.health import OFF, Expected, Finding, Status
from eyewall.config import constants
from eyewall.config.names import selector_of

_BEST_FIRST = ("ok", "unknown", "drift")
_FINGERPRINT_LENGTH = 8
# Stamps are whole seconds, so they cannot tell which of two reports that are this close is the newer.
_SAME_MOMENT_SECONDS = 2
_UNREPORTED = Finding("unknown", "the service-map monitor has no current report on this node")


class AgentReport(reports.Published):
    state: Literal["ok", "drift", "unknown"]
    steps: tuple[str, ...] = ()
    cause: str = ""


class Group(AgentReport):
    """Nodes with one verdict, which the report has no room to name."""

    fingerprints: str


class Counts(reports.Published):
    drift: int
    unknown: int
    ok: int


class ServiceMapReport(reports.Report):
    format: Literal[1, 2]  # type: ignore[assignment]
    source: str = ""
    kernel_checked: bool
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # Format 1 names every node, and has neither `others` nor `counts`.
    nodes: dict[str, AgentReport] = pydantic.Field(default_factory=dict)
    others: tuple[Group, ...] = ()
    counts: Counts | None = None

    def on(self, node: str) -> AgentReport | None:
        return self.nodes.get(node) or self._others_by_fingerprint.get(fingerprint(node))

    @functools.cached_property
    def _others_by_fingerprint(self) -> dict[str, AgentReport]:
        found: dict[str, AgentReport] = {}
        for group in sorted(self.others, key=lambda each: _BEST_FIRST.index(each.state)):
            verdict = group.model_copy(update={"cause": group.cause or "the service-map monitor's log has the cause"})
            for start in range(0, len(group.fingerprints), _FINGERPRINT_LENGTH):
                found[group.fingerprints[start : start + _FINGERPRINT_LENGTH]] = verdict
        return found


class CurrentReport(NamedTuple):
    age: float
    report: ServiceMapReport


def fingerprint(node: str) -> str:
    """As the monitor makes it."""
    return base64.b64encode(hashlib.sha256(node.encode()).digest()[:6]).decode()


def current_reports(leases: Iterable[Json], now: datetime.datetime | None) -> list[CurrentReport]:
    """The reports that still hold, oldest first."""
    current = []
    for lease in leases:
        report = reports.parse(ServiceMapReport, reports.annotation(lease, constants.SERVICE_MAP_REPORT_ANNOTATION))
        if report and report.is_fresh(lease, now):
            current.append(CurrentReport(clocks.report_age(lease, report.time, now), report))
    return sorted(current, key=lambda each: -each.age)


class ServiceMap:
    def __init__(self, client: Client, expected: Expected, status: Status, *, is_watched: bool) -> None:
        path = path_of("coordination.k8s.io/v1", "Lease", constants.NAMESPACE)
        # A cache that lags can only make a report look older.
        leases, now = client.cached(path, labelSelector=selector_of(expected.names.service_map.selector))
        current = current_reports(leases, now)
        self._runs = is_watched or bool(current)
        # A sweep by exec speaks for every node: one that it lacks is unknown, whatever an older report says.
        self._of_every_node = [each for each in current if each.report.source == "exec"]
        self._by_node: dict[str, list[CurrentReport]] = {}
        for each in current:
            for node in each.report.nodes if each.report.source != "exec" else ():
                self._by_node.setdefault(node, []).append(each)
        if is_watched and not current:
            status.problems.append(f"The service-map monitor has published no current report. {expected.hint}".strip())
        _add_notes(status, [each.report for each in current])
        if self._of_every_node:
            status.warnings += _totals(self._of_every_node[-1].report)

    def on(self, node: str) -> tuple[Finding, tuple[str, ...], bool]:
        covering = [*self._of_every_node, *self._by_node.get(node, ())]
        if not covering:
            return _UNREPORTED if self._runs else OFF, (), False
        newest = min(each.age for each in covering)
        cells = [_cell(each.report, node) for each in covering if each.age < newest + _SAME_MOMENT_SECONDS]
        return max(cells, key=lambda cell: _BEST_FIRST.index(cell[0].state))


def _cell(report: ServiceMapReport, node: str) -> tuple[Finding, tuple[str, ...], bool]:
    if not (agent := report.on(node)):
        return _UNREPORTED, (), False
    cause = "" if agent.state == "ok" else agent.cause or "the service-map monitor gives no cause"
    return Finding(agent.state, cause), agent.steps, report.kernel_checked


def _add_notes(status: Status, current: list[ServiceMapReport]) -> None:
    status.problems += dict.fromkeys(problem for report in current for problem in report.problems)
    status.warnings += dict.fromkeys(warning for report in current for warning in report.warnings)
    if not all(report.kernel_checked for report in current):
        status.warnings.append("The kernel is not checked: drift covers only the step from API server to agent.")


def _totals(report: ServiceMapReport) -> list[str]:
    """For a report with more faulty nodes than it names."""
    counts = report.counts
    if not counts or counts.drift + counts.unknown <= sum(each.state != "ok" for each in report.nodes.values()):
        return []
    return [
        f"The service-map monitor counts {counts.drift} nodes that drift, {counts.unknown} unknown and {counts.ok} ok."
    ]
