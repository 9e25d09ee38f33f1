"""Chooses the cluster for a command: the stack file's, unless a flag names another."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path

from eyewall.cli import documents, files
from eyewall.cluster.client import Client, connect
from eyewall.cluster.errors import ClusterError
from eyewall.config.problems import ConfigError, error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--context", help="the kubeconfig's context, in place of the file's")
    parser.add_argument("--kubeconfig", metavar="PATH", help="the kubeconfig, in place of the file's")


@contextlib.contextmanager
def connected(args: argparse.Namespace, stack: files.StackFile | None) -> Iterator[Client]:
    """Naming no cluster is a wrong call. Any failure to use the cluster is reported as a refusal."""
    kubeconfig = args.kubeconfig or (_kubeconfig_of(stack, Path(args.file)) if stack else None)
    context = args.context or (stack.context if stack else None)
    # The file's context is a name in its own kubeconfig, and may mean another cluster in the user's.
    if stack and stack.kubeconfig_is_encrypted and not (args.kubeconfig or args.context):
        message = "is encrypted, and only Pulumi can read it. Pass --kubeconfig or --context."
        raise documents.UnreadableError([error("kubernetes:kubeconfig", message)])
    if not (kubeconfig or context):
        message = "no cluster is chosen. Pass --context, --kubeconfig, or a stack file that sets one of them."
        raise documents.UnreadableError([error("", message)])
    try:
        with connect(kubeconfig, context) as client:
            yield client
    except ClusterError as failure:
        raise ConfigError([error("", str(failure))]) from None


def _kubeconfig_of(stack: files.StackFile, file: Path) -> str | None:
    """Pulumi runs in the project's folder, so a relative path starts beside the stack file."""
    given = stack.kubeconfig
    if not given or "\n" in given or given.lstrip().startswith(("{", "~")):
        return given
    return str(file.parent / given)
