"""`eyewall adopt`: prepare a running install, so that the next `pulumi up` updates it in place."""

import argparse
import sys
from collections.abc import Iterable

from eyewall.changes.adoption.letting_go import RELEASED_BY
from eyewall.cli import connection, files, output
from eyewall.cli.adopt import back_to_helm, report
from eyewall.cluster import claims
from eyewall.cluster.adoption import way_back
from eyewall.cluster.adoption.comparison import compare
from eyewall.cluster.adoption.takeover import take_over
from eyewall.cluster.client import Client
from eyewall.cluster.errors import ClusterError
from eyewall.config.problems import ConfigError, error, errors_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=files.HELP)
    connection.add_arguments(parser)
    answer = parser.add_mutually_exclusive_group()
    answer.add_argument("--yes", "-y", action="store_true", help="write without asking")
    answer.add_argument("--dry-run", action="store_true", help="show the differences and problems, and stop")
    parser.add_argument("--full", action="store_true", help="show every field that differs, with nothing summed up")
    parser.add_argument(
        "--released-by",
        action="append",
        choices=RELEASED_BY,
        default=[],
        help="this tool has let go, and cannot be checked from here, as when it runs in another cluster",
    )
    parser.add_argument("--back-to-helm", action="store_true", help="hand an adopted release back to Helm")


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file)
    with connection.connected(args, stack) as client:
        (_hand_back if args.back_to_helm else _adopt)(args, stack, client)
    return 0


def _adopt(args: argparse.Namespace, stack: files.StackFile, client: Client) -> None:
    # Pulumi is slow to load, and a refused file does not need it.
    from eyewall.components.building import inventory_of
    from eyewall.components.keys import live
    from eyewall.components.plan import plan
    from eyewall.components.rendering import render

    config, parts = stack.config, plan(stack.config)
    found = compare(client, config, inventory_of(parts), render(config), args.released_by)
    has_secrets = any(each.existing.kind == "Secret" for each in found.updates)
    keys = [live.read(client, each, config.allow_changes) for each in live.authorities_of(parts) if has_secrets]
    kept_secrets = {name for each in keys for name in each.kept_secrets}
    print(f"Cluster {client.context}, at {client.server}")
    _show(report.changes(found, config, kept_secrets, in_full=args.full))
    problems = [*found.problems, *(problem for each in keys for problem in each.problems), *stack.warnings]
    if errors_in(problems):
        raise ConfigError(problems)
    output.report(problems)
    if not found.existing:
        print("Nothing to adopt: none of the declared objects exists. Run `pulumi up`.")
        return
    claim = claims.read(client)
    _show(["", *report.summary(found, config, claim)])
    if _may_write(args, "Adopt them?"):
        take_over(client, found)
        if claim:
            claims.release(client, claim)
        print(f"Prepared {len(found.existing)} objects. Now run `pulumi up`.")


def _hand_back(args: argparse.Namespace, stack: files.StackFile, client: Client) -> None:
    from eyewall.components.building import inventory_of
    from eyewall.components.plan import plan

    inventory = inventory_of(plan(stack.config))
    way = way_back.find(client, inventory.part_that_declares())
    if not way:
        message = "No Helm release is saved in this cluster: none was adopted, or it has gone back already."
        raise ConfigError([error("", message)])
    print(f"Cluster {client.context}, at {client.server}")
    _show(back_to_helm.describe(way, inventory))
    if _may_write(args, "Hand them back?"):
        try:
            way_back.take(client, way)
        except ClusterError as failure:
            cause = str(failure).removesuffix(".")
            raise ClusterError(f"stopped: {cause}. The network runs as before. Run this command again.") from None
        print(f"{way.history.release} is Helm's again. Now take the steps above.")


def _show(lines: Iterable[str]) -> None:
    print("".join(f"{line}\n" for line in lines), end="", flush=True)


def _may_write(args: argparse.Namespace, question: str) -> bool:
    if args.dry_run or args.yes:
        return bool(args.yes)
    print(f"{question} Type yes: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer.endswith("\n") and sys.stdin.isatty()):
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise ConfigError([error("", "not confirmed, so nothing was written. Answer yes, or pass --yes.")])
    return True
