"""The status as JSON. Fields may be added within a format, and none changes its meaning."""

from eyewall.changes.facts import Json
from eyewall.cluster.status.health import Component, NodeStatus, Status

JSON_FORMAT = 1


def as_json(status: Status) -> Json:
    verdict = status.dns
    return {
        "format": JSON_FORMAT,
        "context": status.context,
        "server": status.server,
        "healthy": status.healthy,
        "kubernetesVersion": status.kubernetes_version,
        "components": list(map(_component, status.components)),
        "dns": verdict and verdict.model_dump(mode="json", exclude={"format", "valid_seconds", "paths"}),
        "paths": verdict and verdict.paths and verdict.paths.model_dump(mode="json"),
        "unfinishedRollout": status.rollout and status.rollout.model_dump(exclude={"format"}),
        "nodes": list(map(_node, status.nodes)),
        "problems": status.problems,
        "warnings": status.warnings,
    }


def _component(component: Component) -> Json:
    return {
        "name": component.workload.name,
        "kind": component.workload.kind,
        "external": not component.is_ours,
        "ready": component.ready,
        "wanted": component.wanted,
        "versions": component.versions,
    }


def _node(node: NodeStatus) -> Json:
    return {
        "name": node.name,
        "healthy": not node.causes,
        "ready": node.ready,
        "agent": node.agent.state,
        "proxy": node.proxy.state,
        "paths": node.paths[0].state,
        "dns": node.dns.state,
        "drift": node.drift.state,
        "driftSteps": list(node.steps),
        "kernelChecked": node.kernel_checked,
        "causes": node.causes,
        "followsFrom": list(node.follows_from),
    }
