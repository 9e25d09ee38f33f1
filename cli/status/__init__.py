"""`eyewall status`: the network's health, node by node."""

import argparse
import json
import math

from eyewall.cli import connection, files
from eyewall.cli.status.document import as_json
from eyewall.cli.status.text import as_lines
from eyewall.cluster.status.health import Expected
from eyewall.cluster.status.waiting import until_healthy
from eyewall.components.plan import plan
from eyewall.config import ClusterConfig


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help=f"names the cluster and what should run there: {files.HELP}"
    )
    connection.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--all", action="store_true", help="show every node, problem and warning")
    parser.add_argument("--wait", metavar="SECONDS", type=_seconds, default=0, help="wait up to this long for health")


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds. Write 0 or more, such as 300.")
    return seconds


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file) if args.file else None
    config = stack.config if stack else ClusterConfig()
    parts = plan(config).parts
    expected = Expected(parts, {part.key: part.workloads for part in parts}, config.names, stack is not None)
    with connection.connected(args, stack) as client:
        status = until_healthy(client, expected, args.wait)
    print(json.dumps(as_json(status), indent=2) if args.json else "\n".join(as_lines(status, in_full=args.all)))
    return 0 if status.healthy else 1
