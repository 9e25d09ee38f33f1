"""`eyewall render`: the objects that `pulumi up` ends with."""

import argparse

from eyewall.cli import files, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=files.HELP)


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file)
    output.report(stack.warnings)
    # Pulumi is slow to load, and a refused file does not need it.
    from eyewall.components.rendering import render

    print(output.as_yaml(render(stack.config)), end="")
    return 0
