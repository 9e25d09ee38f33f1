"""Shorthand for tests that change a live stack."""

import re

from sandbox.api import path

AGENTS, OPERATOR = path("daemonsets", "cilium"), path("deployments", "cilium-operator")
KUBE_PROXY, COREDNS = path("daemonsets", "kube-proxy"), path("deployments", "coredns")
# For a rollout that is meant to fail.
IMPATIENT = {"rollout": {"timeoutSeconds": 3, "soakSeconds": 0}}

_PLURALS = (
    "clusterrolebindings clusterroles configmaps daemonsets deployments rolebindings roles serviceaccounts services"
)


def objects(api):
    """What changes when an object is written or replaced, but not when a controller reports on it."""
    found = {}
    for plural in _PLURALS.split():
        for metadata in (item["metadata"] for item in api.items(path(plural))):
            # A young control plane is still writing objects of its own.
            if not re.search("cilium|dns|eyewall|flannel|in-cluster|kube-proxy", metadata["name"]):
                continue
            found[plural, metadata["name"]] = metadata["uid"], metadata.get("generation") or metadata["resourceVersion"]
    return found


def cilium_options(api):
    return api.get(path("configmaps", "cilium"))["data"]


def refusal(api, run):
    """The output of a Pulumi command that must fail cleanly, with nothing written."""
    before = objects(api)
    result = run(check=False)
    assert not result.ok, result.output
    assert "Traceback" not in result.output, result.output
    assert [step for step in result.steps if step.op != "same" and not step.type.startswith(_NO_OBJECT)] == []
    assert objects(api) == before
    return result.output


_NO_OBJECT = ("eyewall:", "pulumi:pulumi:", "pulumi:providers:pulumi-python")
