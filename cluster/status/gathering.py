"""One look at a cluster. It makes the same few requests whatever the cluster's size."""

from eyewall.changes import outline
from eyewall.changes.adoption.existing import dig
from eyewall.cluster import errors, pod_states
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.rollout import record
from eyewall.cluster.status import skew
from eyewall.cluster.status.detector import Detector
from eyewall.cluster.status.health import OFF, Expected, NodeStatus, Status
from eyewall.cluster.status.second_agents import SecondAgents
from eyewall.cluster.status.service_map import ServiceMap
from eyewall.cluster.status.workloads import Workloads

_IF_NONE_RUNS = "If no `pulumi up` is running, run `pulumi cancel --yes`, then `pulumi up`"
_UNFINISHED = {
    "staged": f"A staged update has not finished. {_IF_NONE_RUNS}, which finishes or undoes it.",
    "plain": f"An update has not finished. {_IF_NONE_RUNS}.",
    "stopped": "An update was stopped, and is not undone. {failure} Mend or revert the settings, and run `pulumi up`.",
    "undone": "The last update was undone. {failure} Mend or revert the settings, and run `pulumi up`.",
}


def gather(client: Client, expected: Expected) -> Status:
    status = Status(client.context, client.server)
    _add_kubernetes_version(client, status)
    _add_unfinished_rollout(client, status)
    workloads = Workloads(client, expected, status)
    cni = workloads.agent
    second_agents = SecondAgents(client, workloads.names, runs_a_cni=bool(cni) or expected.runs(outline.POD_NETWORK))
    status.problems += second_agents.problems
    status.warnings += second_agents.warnings
    detector = Detector(client, expected, status)
    # The monitor can have many notes. They go last, where they push no others off the screen.
    of_the_monitor = Status(client.context, client.server)
    is_as_planned = expected.is_from_a_file or bool(cni and cni.part.runner == "ours")
    is_watched = expected.runs(outline.SERVICE_MAP_REPORTS) and is_as_planned
    service_map = ServiceMap(client, expected, of_the_monitor, is_watched=is_watched)

    kubelets = {}
    nodes, now = client.cached(path_of("v1", "Node"), labelSelector="kubernetes.io/os!=windows")
    for node in nodes:
        name = node["metadata"]["name"]
        kubelets[name] = dig(node, "status", "nodeInfo", "kubeletVersion") or ""
        ready = pod_states.condition(node, "Ready").get("status") == "True"
        agent, proxy = workloads.on(node)
        agent = second_agents.on(name) or agent
        dns, paths = detector.on(node, now)
        drift = (OFF, (), False) if agent is OFF and cni else service_map.on(name)
        follows_from = detector.paths.explaining(name, dns, workloads.dns.pods.count_on if workloads.dns else {})
        status.nodes.append(NodeStatus(name, ready, agent, proxy, paths, dns, *drift, follows_from))
    # The cache has no order.
    status.nodes.sort(key=lambda each: each.name)
    if not status.nodes:
        status.problems.append("The cluster has no nodes.")

    for running in workloads.running:
        status.components.append(running.component)
        running.judge(status)
    status.warnings += skew.of_components(status, is_from_a_file=expected.is_from_a_file)
    if workloads.proxy:
        status.warnings += skew.of_kube_proxy(
            workloads.proxy.pods.version_on, kubelets, status.kubernetes_version or ""
        )
    detector.judge(status)
    status.problems += of_the_monitor.problems
    status.warnings += of_the_monitor.warnings
    return status


def _add_kubernetes_version(client: Client, status: Status) -> None:
    try:
        status.kubernetes_version = str(client.get("/version").get("gitVersion") or "") or None
    except (errors.ForbiddenError, errors.NotFoundError):
        status.warnings.append("The API server's version is unknown, since /version cannot be read.")


def _add_unfinished_rollout(client: Client, status: Status) -> None:
    try:
        live = client.find(path_of(*record.RECORD))
        status.rollout = record.progress_in(live) if live else None
    except errors.ForbiddenError:
        status.warnings.append(f"Whether an update is unfinished is unknown, since {record.RECORD} may not be read.")
    except errors.UnreachableError:
        raise
    except errors.ClusterError as unreadable:
        status.problems.append(f"{unreadable}.")
    if status.rollout:
        text = _UNFINISHED[status.rollout.state].format(failure=status.rollout.failure)
        # Only in these states is a workload held, with nodes that differ until someone acts.
        (status.problems if status.rollout.state in ("staged", "stopped") else status.warnings).append(text)
