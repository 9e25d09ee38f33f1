"""`make demo`: install an example's network on a local control plane, have a bad update undone, and clean up."""

import contextlib
import signal
import sys
import tempfile
from pathlib import Path

import yaml

from eyewall.config.names import TYPHOON, selector_of
from eyewall.config.probe_steps import SMALL_PACKETS
from sandbox import REPOSITORY, SandboxError, provider
from sandbox.api import KubeApi, path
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
        "The nodes are simulated: they report pods as ready, but run no container and carry no traffic.\n"
        "So the probes' verdicts are simulated too.\n",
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
        print("`pulumi up` did not do as expected; its output above says why.", file=sys.stderr)
        return 1
    print("Done. The nodes were simulated; README.md shows the same install on a cluster of your own.")
    return 0


def _demonstrate(cleanup: contextlib.ExitStack) -> bool:
    plugins = provider.released_or_built()
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="eyewall-demo-")))
    with progress("Starting etcd, the API server, its controllers and two simulated nodes"):
        plane = cleanup.enter_context(ControlPlane(folder / "plane"))
        nodes = cleanup.enter_context(SimulatedNodes(plane.api))
    print(plane.api.kubectl("get", "nodes"), flush=True)

    example = (REPOSITORY / EXAMPLE).read_text()
    announce(f"The stack's settings, from {EXAMPLE}; only the context is changed, to the local one")
    print(example, flush=True)
    stack = Stack(folder / "stack", plane.kubeconfig, plugins=plugins, show_output=True)
    settings = yaml.safe_load(example)["config"] | {"kubernetes:context": CONTEXT}
    stack.configure(settings)

    announce("pulumi up")
    if not stack.up(preview=True, check=False).ok:
        return False

    announce("What was installed, on the simulated nodes")
    print(plane.api.kubectl("get", INSTALLED, "--namespace=kube-system"))
    print(plane.api.kubectl("get", "nodes"), flush=True)
    return _undo_a_bad_update(plane.api, nodes, stack, settings)


def _undo_a_bad_update(api: KubeApi, nodes: SimulatedNodes, stack: Stack, settings: dict[str, object]) -> bool:
    def agents_images() -> list[str]:
        pods = api.items(path("pods"), selector_of(TYPHOON.cilium.agent_selector))
        return [pod["spec"]["containers"][0]["image"] for pod in pods]

    good = agents_images()
    bad = f"example.com/drops-the-tunnel:{good[0].rpartition(':')[2]}"
    announce(f"A bad update (simulated): the agent {bad} turns Ready, and its node reports lost packets")
    nodes.fail_step(SMALL_PACKETS, lambda _, pods: any(pod["spec"]["containers"][0]["image"] == bad for pod in pods))
    stack.configure(settings | {"eyewall:images": {"ciliumAgent": bad}})
    has_failed = not stack.up(check=False).ok

    announce("After the undo (simulated): one node was tried, and every agent has the earlier image")
    columns = (
        "--output=custom-columns=NODE:spec.nodeName,IMAGE:spec.containers[0].image,CREATED:metadata.creationTimestamp"
    )
    selector = f"--selector={selector_of(TYPHOON.cilium.agent_selector)}"
    print(api.kubectl("get", "pods", "--namespace=kube-system", selector, columns), flush=True)
    return has_failed and agents_images() == good


if __name__ == "__main__":
    sys.exit(main())
