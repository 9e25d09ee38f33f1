"""The `eyewall` command. Only the chosen subcommand's module is loaded, so the offline ones start quickly."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence

_COMMANDS = {
    "validate": "Report every problem in a stack file.",
    "render": "Print the objects that `pulumi up` ends with.",
    "schema": "Print the JSON Schema of the settings, for editors.",
    "diff": "Say what changes and what restarts between two stack files.",
    "convert": "Print a stack file for a running cluster, or from Typhoon, Helm or kubespray files.",
    "adopt": "Take over a running install.",
    "status": "Show the health of a cluster's network, node by node.",
    "check": "Send real traffic from new pods, and say what works, node by node.",
    "assets": "Write a stack's control-plane files to a folder.",
}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 if all is well or there are only warnings, 1 if refused or unhealthy, and 2 for a wrong call."""
    if argv is None:
        # Start-up makes many objects and almost no garbage, and we have no use for pydantic's search for plugins.
        gc.set_threshold(100_000)
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="eyewall", description="A Kubernetes cluster's network, from one typed model."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = importlib.import_module(f"eyewall.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    status = _run(parser.parse_args(words))
    if argv is None:
        # Spares the collector from going through every loaded module on exit.
        gc.freeze()
    return status


def _run(args: argparse.Namespace) -> int:
    from eyewall.cli import documents, output
    from eyewall.config import ConfigError

    try:
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except documents.UnreadableError as failure:
        output.report(failure.problems)
        return 2
    except ConfigError as refusal:
        output.report(refusal.problems)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


if __name__ == "__main__":
    sys.exit(main())
