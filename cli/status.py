"""`eyewall status`: the network's health, node by node."""

import argparse
import datetime
import json
import sys
from collections.abc import Iterator
from typing import Any

from eyewall.cli import files, output
from eyewall.cluster.client import connect
from eyewall.cluster.errors import ClusterError
from eyewall.cluster.status import NodeStatus, Status, gather

JSON_FORMAT = 1
_HEADINGS = ("NODE", "AGENT", "DNS", "DRIFT", "CAUSE")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help=f"names the cluster and what should run there: {files.HELP}"
    )
    parser.add_argument("--context", help="the kubeconfig's context, in place of the file's")
    parser.add_argument("--kubeconfig", metavar="PATH", help="the kubeconfig, in place of the file's")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file) if args.file else None
    kubeconfig = args.kubeconfig or (stack.kubeconfig if stack else None)
    context = args.context or (stack.context if stack else None)
    if stack:
        output.report(stack.warnings)
    # The file's context is a name in its own kubeconfig, and may mean another cluster in the user's.
    if stack and stack.kubeconfig_is_encrypted and not (args.kubeconfig or args.context):
        return _fail(f"the kubeconfig in {args.file} is encrypted. Pass --kubeconfig or --context.", 2)
    if not (kubeconfig or context):
        return _fail("no cluster is chosen. Pass --context, --kubeconfig, or a stack file that sets one of them.", 2)
    try:
        with connect(kubeconfig, context) as client:
            status = gather(client, stack.config if stack else None, datetime.datetime.now(datetime.UTC))
    except ClusterError as error:
        return _fail(str(error), 1)
    print(json.dumps(as_json(status), indent=2) if args.json else "\n".join(map(_printable, as_lines(status))))
    return 0 if status.healthy else 1


def _fail(message: str, exit_status: int) -> int:
    print(f"error: {_printable(message)}", file=sys.stderr)
    return exit_status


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
        "nodes": nodes,
        "problems": status.problems,
        "warnings": status.warnings,
    }


def as_lines(status: Status) -> Iterator[str]:
    yield f"Cluster {status.context} at {status.server}: {'healthy' if status.healthy else 'NOT healthy'}"
    if status.dns:
        yield f"{status.dns.type}={status.dns.status} ({status.dns.message})"
    yield ""
    rows = [_HEADINGS, *map(_row, status.nodes)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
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
