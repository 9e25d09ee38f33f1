"""The health of a cluster's network, node by node, from its pods and from what the monitors have published."""

import contextlib
import datetime

from eyewall.changes import naming, outline
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.changes.outline import Outline
from eyewall.changes.snapshot import Snapshot, SnapshotError
from eyewall.cluster import errors
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.rollout import record
from eyewall.cluster.status import clocks, reports
from eyewall.cluster.status.health import OFF, Expected, Finding, NodeStatus, Status
from eyewall.cluster.status.pods import PodsByNode, find_daemon_set, selects
from eyewall.cluster.status.second_agents import SecondAgents
from eyewall.cluster.status.service_map import ServiceMap
from eyewall.config import constants
from eyewall.config.names import NAMINGS

_DEGRADED = "ServiceDomainNameResolutionDegraded"
_CREATE_AGAIN = "`pulumi up` creates it."
_IF_NONE_RUNS = "If no `pulumi up` is running, run `pulumi cancel --yes`, then `pulumi up`"
_UNFINISHED = {
    "staged": f"A staged update has not finished. {_IF_NONE_RUNS}, which finishes or undoes it.",
    "plain": f"An update has not finished. {_IF_NONE_RUNS}.",
    "stopped": "An update was stopped, and is not undone. {failure} Mend or revert the settings, and run `pulumi up`.",
    "undone": "The last update was undone. {failure} Mend or revert the settings, and run `pulumi up`.",
}


def gather(client: Client, expected: Expected) -> Status:
    status = Status(client.context, client.server)
    agents = _Agents(client, expected, status)
    detector = _Detector(client, expected, status)
    second_agents = SecondAgents(
        client, agents.names, runs_a_cni=bool(agents.name) or expected.runs(outline.POD_NETWORK)
    )
    status.problems += second_agents.problems
    status.warnings += second_agents.warnings
    _add_missing_proxy(client, expected, status)
    is_watched = expected.runs(outline.SERVICE_MAP_REPORTS) and (expected.is_from_a_file or agents.are_as_planned)
    service_map = ServiceMap(client, expected, status, is_watched=is_watched)
    nodes, now = client.cached(path_of("v1", "Node"), labelSelector="kubernetes.io/os!=windows")
    for node in nodes:
        name = node["metadata"]["name"]
        ready = reports.condition(node, "Ready").get("status") == "True"
        agent = second_agents.on(name) or agents.on(node)
        drift = (OFF, (), False) if agent is OFF and agents.name else service_map.on(name)
        status.nodes.append(NodeStatus(name, ready, agent, detector.on(node, now), *drift))
    if not status.nodes:
        status.problems.append("The cluster has no nodes.")
    elif agents.name and all(node.agent is OFF for node in status.nodes):
        status.problems.append(f"The node selector or affinity of DaemonSet {agents.name} matches no node.")
    _add_unfinished_rollout(client, status)
    return status


def _add_missing_proxy(client: Client, expected: Expected, status: Status) -> None:
    proxy = next(part for part in expected.parts if part.provides == outline.SERVICE_PROXY)
    if proxy.runner != "ours" or find_daemon_set(client, proxy.daemon_set):
        return
    if expected.is_from_a_file or _last_ran(client, proxy):
        status.problems.append(f"{constants.NAMESPACE} has no DaemonSet named {proxy.daemon_set}. {_CREATE_AGAIN}")


def _last_ran(client: Client, part: Outline) -> bool:
    """Whether the last rollout that finished ran the part. Without a stack file, nothing else tells."""
    with contextlib.suppress(errors.ForbiddenError, SnapshotError):
        live = client.find(path_of("v1", "ConfigMap", constants.NAMESPACE, constants.ROLLOUT))
        return Snapshot.from_json(dig(live, "data", constants.ROLLOUT_KEY) or "").values.get(part.key) == "ours"
    return False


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


class _Agents:
    """The pods of the CNI."""

    def __init__(self, client: Client, expected: Expected, status: Status) -> None:
        cnis = [part for part in expected.parts if part.provides == outline.POD_NETWORK]
        planned = [part.daemon_set for part in cnis if part.runner == "ours"]
        wanted = planned if expected.is_from_a_file else [part.daemon_set for part in cnis]
        live = next(filter(None, (find_daemon_set(client, name) for name in wanted)), None)
        self._expected = bool(wanted)
        self._pods = PodsByNode(client, live, "CNI") if live else None
        self._envoys = _envoys(client, expected, status)
        self.name = live["metadata"]["name"] if live else ""
        self.are_as_planned = self.name in planned
        running = naming.of_selector(self.name, dig(live, "spec", "selector", "matchLabels") or {})
        self.names = NAMINGS[running[1]] if running else expected.names
        if self._expected and not live:
            hint = _CREATE_AGAIN if expected.is_from_a_file else "If another CNI runs, pass the stack file."
            status.problems.append(f"{constants.NAMESPACE} has no DaemonSet named {' or '.join(wanted)}. {hint}")

    def on(self, node: Json) -> Finding:
        if not self._pods:
            return Finding("missing", "no CNI pod runs here") if self._expected else OFF
        agent = self._pods.on(node)
        # A node's Envoy does half of its agent's work: without it, whatever a layer 7 policy covers is dropped.
        envoy = self._envoys.on(node) if self._envoys and agent.state == "ok" else OFF
        return envoy if envoy.cause else agent


def _envoys(client: Client, expected: Expected, status: Status) -> PodsByNode | None:
    name = expected.names.envoy.name
    if expected.is_from_a_file and not expected.runs_envoy:
        return None
    if live := find_daemon_set(client, name):
        return PodsByNode(client, live, "Envoy")
    if expected.runs_envoy:
        status.problems.append(f"{constants.NAMESPACE} has no DaemonSet named {name}. {_CREATE_AGAIN}")
    return None


class _Detector:
    def __init__(self, client: Client, expected: Expected, status: Status) -> None:
        self._daemon_set = find_daemon_set(client, expected.names.dns_detector.name)
        self._settings = reports.detector_settings(self._daemon_set) if self._daemon_set else None
        self._expected = expected.runs(outline.DNS_REPORTS)
        if self._settings:
            lease, now = client.find_dated(
                path_of("coordination.k8s.io/v1", "Lease", constants.NAMESPACE, expected.names.dns_detector.lease)
            )
            status.dns = reports.dns_verdict(lease, now)
            _add_notes(status)
        elif self._expected:
            status.problems.append(f"Eyewall's DNS detector is not installed. {expected.hint}".strip())

    def on(self, node: Json, now: datetime.datetime | None) -> Finding:
        if not self._daemon_set or not self._settings:
            return Finding("unknown", "no DNS detector runs here") if self._expected else OFF
        return dns_of(node, self._settings, now) if selects(self._daemon_set, node) else OFF


def dns_of(node: Json, settings: reports.DetectorSettings, now: datetime.datetime | None) -> Finding:
    found = reports.condition(node, settings.condition_type)
    if not found.get("lastHeartbeatTime"):
        return Finding("unknown", "the DNS detector has not reported")
    age = clocks.condition_age(node, now)
    if age > settings.stale_threshold_seconds:
        return Finding("unknown", f"the DNS detector last reported {age:.0f} s ago")
    message = found.get("message") or "the DNS detector gives no cause"
    if found.get("status") == "True":
        return Finding("degraded", message) if found.get("reason") == _DEGRADED else Finding("ok")
    return Finding("failing" if found.get("status") == "False" else "unknown", message)


def _add_notes(status: Status) -> None:
    verdict = status.dns
    if verdict is None:
        status.problems.append("No DNS detector has published a current verdict for the cluster.")
        return
    if verdict.karmada and verdict.karmada.error:
        status.problems.append(f"The verdict does not reach Karmada: {verdict.karmada.error}")
    if verdict.only_core_dns_node:
        status.warnings.append(f"Every ready CoreDNS pod runs on {verdict.only_core_dns_node}.")
