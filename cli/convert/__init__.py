"""`eyewall convert`: print the stack file for a running cluster, or from the files of Typhoon, Helm or kubespray."""

import argparse
import sys
from pathlib import Path

from eyewall.cli import documents
from eyewall.cli.convert import losses, output
from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.validation import validated
from eyewall.cli.convert.values import NO_SETTING, KeyPath, Ledger, Outcome, Value
from eyewall.config import ConfigError, base
from eyewall.config.problems import error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        required=True,
        choices=("cluster", "typhoon", "helm", "kubespray"),
        help="a running cluster, or files: Terraform modules or tfvars, Cilium's chart values, or group_vars",
    )
    parser.add_argument("files", metavar="FILE", nargs="*", help="read in order; a later value wins. None with cluster")
    parser.add_argument(
        "--set",
        dest="answers",
        metavar="SETTING=VALUE",
        type=_answer,
        action="append",
        default=[],
        help="give a setting that the input lacks, or overrule it, such as serviceCidr=10.96.0.0/12",
    )
    parser.add_argument(
        "--context", help="the kubeconfig context to write as kubernetes:context, and with cluster to read"
    )
    parser.add_argument("--kubeconfig", metavar="PATH", help="with cluster: the kubeconfig")
    parser.add_argument("--module", help="with typhoon: the module to convert, where the files hold several clusters")
    parser.add_argument("--verbose", action="store_true", help="list the values that the report only counts")


def _answer(argument: str) -> tuple[KeyPath, object]:
    setting, equals, text = argument.partition("=")
    if not (setting and equals and text):
        raise argparse.ArgumentTypeError(f"{argument!r} is not SETTING=VALUE, such as cilium.version=1.18.17")
    try:
        # `[::1]:6443` is an address, not the start of a list.
        data = text if "]:" in text else documents.parse_yaml(text, setting)
    except ConfigError as refusal:
        raise argparse.ArgumentTypeError(str(refusal.problems[0])) from None
    return tuple(map(base.camel, setting.removeprefix("eyewall:").split("."))), data


def run(args: argparse.Namespace) -> int:
    _check_call(args)
    ledger, draft, context = Ledger(), Draft(dict(args.answers)), args.context
    # Each source loads its own parser and tables.
    if args.source == "cluster":
        from eyewall.cli import connection
        from eyewall.cli.convert import cluster
        from eyewall.cluster import installation

        with connection.connected(args, None) as client:
            context = client.context
            cluster.convert(installation.read(client), ledger, draft)
    elif args.source == "typhoon":
        from eyewall.cli.convert import typhoon

        typhoon.convert(args.files, ledger, draft, args.module)
    elif args.source == "helm":
        from eyewall.cli.convert import helm

        helm.convert(args.files, ledger, draft)
    else:
        from eyewall.cli.convert import kubespray

        kubespray.convert(args.files, ledger, draft)
    config, entries = validated(draft)
    draft.settle_unread(entries)
    for value in ledger.values:
        _settle_unread(value)

    lost = [value for value in ledger.values if value.is_grave]
    sys.stdout.write(losses.mark(lost) + output.stack_file(config, entries, context, _kubeconfig_path(args)))
    lines = [
        *losses.summary(lost),
        *output.report(ledger.values, in_full=args.verbose),
        *(f"note: {note}" for note in draft.notes),
        *(f"warning: {warning}" for warning in config.warnings),
        *output.questions(entries, context),
        *losses.last_line(lost),
    ]
    sys.stderr.writelines(f"{output.one_line(line)}\n" for line in lines)
    return 1 if lost else 0


def _check_call(args: argparse.Namespace) -> None:
    reads_a_cluster = args.source == "cluster"
    wrong = {
        "--from cluster reads no FILE. Choose the cluster with --context.": reads_a_cluster and args.files,
        "--module picks one of Typhoon's modules, and a cluster has none.": reads_a_cluster and args.module,
        f"--from {args.source} needs a FILE.": not reads_a_cluster and not args.files,
        f"--from {args.source} reaches no cluster, so it takes no --kubeconfig.": not reads_a_cluster
        and args.kubeconfig,
    }
    if problems := [error("", message) for message, is_so in wrong.items() if is_so]:
        raise documents.UnreadableError(problems)


def _kubeconfig_path(args: argparse.Namespace) -> str | None:
    """The context is a name in that file only. A kubeconfig that is given as text holds credentials."""
    path = args.kubeconfig or ""
    is_text = "\n" in path or path.lstrip().startswith("{")
    return None if is_text or not path else str(Path(path).expanduser().absolute())


def _settle_unread(value: Value) -> None:
    """What no source has classed may matter, so its loss is grave."""
    value.settle_hidden(is_grave=True)
    if not value.known or value.data == []:
        value.settle(Outcome.FOLDED, "it is empty")
    value.settle(Outcome.UNSUPPORTED, NO_SETTING)
