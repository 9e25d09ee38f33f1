"""`eyewall validate`: every problem at once, with no cluster."""

import argparse

from eyewall.cli import files, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=files.HELP)


def run(args: argparse.Namespace) -> int:
    stack = files.load(args.file)
    output.report(stack.warnings)
    config = stack.config
    cni = f"Cilium {config.cilium.version}" if config.uses_cilium else config.networking.replace("none", "no CNI")
    endpoint = config.endpoint.url if config.endpoint else "the existing ConfigMaps"
    print(f"Valid: {cni}, room for {config.node_capacity} nodes, DNS at {config.dns_service_ip}, API at {endpoint}.")
    return 0
