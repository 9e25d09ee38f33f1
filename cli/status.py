"""`eyewall status`: the network's health, node by node."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from eyewall.cli import connection, files, output
from eyewall.cluster.status.gathering import gather
from eyewall.cluster.status.health import Expected, NodeStatus, Status
from eyewall.components.plan import plan
from eyewall.config import ClusterConfig

JSON_FORMAT = 1
_HEADINGS = ("NODE", "AGENT", "DNS", "DRIFT", "CAUSE")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help=f"names the cluster and what should run there: {files.HELP}"
    )
    connection.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file) if args.file else None
    config = stack.config if stack else ClusterConfig()
    expected = Expected(
        plan(config).parts, config.names, is_from_a_file=stack is not None, runs_envoy=config.runs_envoy_daemon_set
    )
    with connection.connected(args, stack) as client:
        status = gather(client, expected)
    print(json.dumps(as_json(status), indent=2) if args.json else "\n".join(map(_printable, as_lines(status))))
    return 0 if status.healthy else 1


def as_json(status: Status) -> dict[str, Any]:
    nodes = [
        {
            "name": node.name,
            "healthy": not node.causes,
            "ready": node.ready,
            "agent": node.agent.state,
            "dns": node.dns.state,
            "drift": node.drift.state,
            "driftSteps": list(node.steps),
            "kernelChecked": node.kernel_checked,
            "causes": node.causes,
        }
        for node in status.nodes
    ]
    verdict = status.dns and status.dns.model_dump(mode="json", exclude={"format", "valid_seconds"})
    return {
        "format": JSON_FORMAT,
        "context": status.context,
        "server": status.server,
        "healthy": status.healthy,
        "dns": verdict,
        "unfinishedRollout": status.rollout and status.rollout.model_dump(exclude={"format"}),
        "nodes": nodes,
        "problems": status.problems,
        "warnings": status.warnings,
    }


def as_lines(status: Status) -> Iterator[str]:
    yield f"Cluster {status.context} at {status.server}: {'healthy' if status.healthy else 'NOT healthy'}"
    if status.dns:
        yield f"{status.dns.type}={status.dns.status} ({status.dns.message})"
    yield ""
    yield from output.table([_HEADINGS, *map(_row, status.nodes)])
    if status.problems or status.warnings:
        yield ""
    yield from (f"problem: {problem}" for problem in status.problems)
    yield from (f"warning: {warning}" for warning in status.warnings)


def _row(node: NodeStatus) -> tuple[str, ...]:
    drift = ",".join(node.steps) or node.drift.state
    return node.name, node.agent.state, node.dns.state, drift, "; ".join(node.causes) or "-"


def _printable(line: str) -> str:
    """Causes quote the cluster, whose text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
