"""`eyewall check`: real traffic from new pods, and what works, node by node."""

import argparse
import json
from collections.abc import Iterator, Mapping
from typing import Any

from eyewall.changes.details import ProbeSettings, probe_settings
from eyewall.changes.facts import listed
from eyewall.cli import connection, files, output
from eyewall.cluster import errors
from eyewall.cluster.check import Report, Result, check
from eyewall.cluster.client import Client
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout.record import finished_details

JSON_FORMAT = 1
_OUTAGE_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help=f"names the cluster, and replaces its recorded settings: {files.HELP}"
    )
    connection.add_arguments(parser)
    parser.add_argument("--node", metavar="NAME", action="append", default=[], help="check only this node; repeatable")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file) if args.file else None
    with connection.connected(args, stack) as client:
        # The first request is not repeated, so that a cluster that is down is reported at once.
        client.get("/version")
        api = PatientClient(client, _OUTAGE_SECONDS)
        report = check(api, probe_settings(stack.config) if stack else _recorded_settings(api), args.node)
    print(json.dumps(as_json(client, report), indent=2) if args.json else "\n".join(as_lines(client, report)))
    return 0 if report.passed else 1


def _recorded_settings(api: PatientClient) -> ProbeSettings:
    if details := finished_details(api):
        return details.probes
    raise errors.ClusterError(
        "the cluster has no record of its settings that this Eyewall can read. A `pulumi up` that finishes writes "
        "one. Until then, pass the stack file."
    )


def as_json(client: Client, report: Report) -> dict[str, Any]:
    nodes = [
        {
            "name": name,
            "passed": all(result.state == "ok" for result in results.values()),
            "steps": {step: result._asdict() for step, result in results.items()},
        }
        for name, results in report.nodes.items()
    ]
    where = {"context": client.context, "server": client.server}
    return {"format": JSON_FORMAT, **where, "passed": report.passed, "steps": report.steps, "nodes": nodes}


def as_lines(client: Client, report: Report) -> Iterator[str]:
    verdict = "every step passed" if report.passed else "NOT every step passed"
    yield f"Cluster {client.context} at {client.server}: {verdict}"
    yield ""
    rows = [(name, *(result.state for result in results.values())) for name, results in report.nodes.items()]
    yield from output.table([("NODE", *map(str.upper, report.steps)), *rows])
    if not report.passed:
        yield ""
    for name, results in report.nodes.items():
        yield from (f"{name}: {line}" for line in _causes(results))


def _causes(results: Mapping[str, Result]) -> Iterator[str]:
    """Steps with the same cause share a line."""
    steps: dict[str, list[str]] = {}
    for step, result in results.items():
        if result.causes:
            steps.setdefault(f"{result.state}: {listed(result.causes)}", []).append(step)
    return (f"{', '.join(names)} {outcome}" for outcome, names in steps.items())
