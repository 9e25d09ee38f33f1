"""Shorthand for tests of staged rollouts, on real nodes and on simulated ones."""

import json

from eyewall.cli.main import main
from eyewall.config import constants
from sandbox.api import path
from sandbox.waiting import wait_for

UNFINISHED = path("configmaps", constants.UNFINISHED_ROLLOUT)


def pods_by_node(api, app):
    """The UID of each node's pod with this `k8s-app` label. Pods on trial are left out."""
    pods = api.items(path("pods"), f"k8s-app={app},!{constants.PROBE_LABEL}")
    return {pod["spec"].get("nodeName"): pod["metadata"]["uid"] for pod in pods}


def restarted(api, app, before):
    return sorted(node for node, uid in pods_by_node(api, app).items() if before.get(node) != uid)


def leftovers(api):
    kinds = ("pods", "services", "jobs", "networkpolicies", "ciliumnetworkpolicies")
    found = (api.find(f"{path(kind)}?labelSelector={constants.PROBE_LABEL}") or {"items": []} for kind in kinds)
    return [item["metadata"]["name"] for listing in found for item in listing["items"]]


def held(api):
    specs = {
        each["metadata"]["name"]: each["spec"]
        for kind in ("daemonsets", "deployments")
        for each in api.items(path(kind))
    }
    return [
        name
        for name, spec in specs.items()
        if spec.get("paused") or spec.get("updateStrategy", {}).get("type") == "OnDelete"
    ]


def failure_of(stack):
    """The output of a `pulumi up` that must fail cleanly."""
    result = stack.up(check=False)
    assert not result.ok and "Traceback" not in result.output, result.output
    return result.output


def kill_when(stack, what, probe):
    run = stack.start("up")
    try:
        wait_for(what, lambda: run.process.require_running() or probe(run), timeout=600, interval=0.05)
    finally:
        run.kill()
    stack.pulumi("cancel", "--yes")


def command(capsys, plane, *words):
    """The exit status and the JSON of an `eyewall` command."""
    capsys.readouterr()
    status = main([*words, "--kubeconfig", str(plane.kubeconfig), "--json"])
    return status, json.loads(capsys.readouterr().out)
