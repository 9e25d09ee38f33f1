"""`make demo`: install an example's network on a local control plane, show it, and clean up."""

import contextlib
import signal
import sys
import tempfile
from pathlib import Path

import yaml

from sandbox import REPOSITORY, SandboxError, provider
from sandbox.control_plane import CONTEXT, ControlPlane
from sandbox.progress import announce, progress
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Stack

EXAMPLE = Path("examples/minimal.yaml")
INSTALLED = "daemonsets,deployments,services,configmaps,ciliumnetworkpolicies"
_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> int:
    # SIGINT too: a shell starts a background job with it ignored.
    for ending in _ENDINGS:
        signal.signal(ending, signal.default_int_handler)
    print(
        "Pulumi, its Kubernetes provider and the control plane in this demo are real.\n"
        "The nodes are simulated: they report pods as ready, but run no container and carry no traffic.\n",
        flush=True,
    )
    try:
        with contextlib.ExitStack() as cleanup:
            try:
                installed = _demonstrate(cleanup)
            finally:
                for ending in _ENDINGS:
                    signal.signal(ending, signal.SIG_IGN)  # A second Ctrl-C would leave processes behind.
                announce("Cleaning up")
    except KeyboardInterrupt:
        print("Interrupted. Only the downloaded programs remain, for the next run.", file=sys.stderr)
        return 130
    except SandboxError as error:
        print(f"The demo could not run. {error}", file=sys.stderr)
        return 1
    if not installed:
        print("`pulumi up` did not finish; its output above says why.", file=sys.stderr)
        return 1
    print("Done. The nodes were simulated; README.md shows the same install on a cluster of your own.")
    return 0


def _demonstrate(cleanup: contextlib.ExitStack) -> bool:
    plugins = provider.released_or_built()
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="eyewall-demo-")))
    with progress("Starting etcd, the API server, its controllers and two simulated nodes"):
        plane = cleanup.enter_context(ControlPlane(folder / "plane"))
        cleanup.enter_context(SimulatedNodes(plane.api))
    print(plane.api.kubectl("get", "nodes"), flush=True)

    example = (REPOSITORY / EXAMPLE).read_text()
    announce(f"The stack's settings, from {EXAMPLE}; only the context is changed, to the local one")
    print(example, flush=True)
    stack = Stack(folder / "stack", plane.kubeconfig, plugins=plugins, show_output=True)
    stack.configure(yaml.safe_load(example)["config"] | {"kubernetes:context": CONTEXT})

    announce("pulumi up")
    if not stack.up(preview=True, check=False).ok:
        return False

    announce("What was installed, on the simulated nodes")
    print(plane.api.kubectl("get", INSTALLED, "--namespace=kube-system"))
    print(plane.api.kubectl("get", "nodes"), flush=True)
    return True


if __name__ == "__main__":
    sys.exit(main())
