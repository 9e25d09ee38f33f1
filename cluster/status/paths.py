"""The paths between pods, node by node, from the leader's findings and each detector's heartbeat."""

import collections
import re
from collections.abc import Mapping

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, listed
from eyewall.cluster.status import reports
from eyewall.cluster.status.health import OFF, OK, Finding, Status

_STATES = {"CutOff": "cut-off", "MTU": "mtu", "Pair": "broken"}
_ONLY_WARNS = "NeverInTouch"
# In the cause of a node's DNS fault: "POD (ADDRESS) on NODE: error; ...; and 2 more".
_LOST_QUERIES = "PodNetwork: "
_HOST = re.compile(r" on ([^\s:;]+): ")
_UNNAMED = re.compile(r"and ([0-9]{1,9}) more$")


class Paths:
    def __init__(self, verdict: reports.DnsVerdict | None, *, are_probed: bool) -> None:
        self._are_probed = are_probed
        self._report = verdict.paths if verdict else None
        # While a rollout brings the probes, the leader may be one of the old pods.
        self._leader_probes_nothing = bool(verdict and not verdict.paths)
        self._faults: dict[str, list[Finding]] = {}
        self._cut_off: set[str] = set()
        self._parted: dict[str, set[str]] = {}
        self._without_heartbeat: list[str] = []
        self._findings = self._report.findings if self._report else ()
        counts = collections.Counter(self._report.counts if self._report else {})
        self._unlisted = counts - collections.Counter(each.kind for each in self._findings)
        self._unlisted_faults = self._unlisted.total() - self._unlisted[_ONLY_WARNS]
        for finding in self._findings:
            if finding.kind != _ONLY_WARNS:
                self._add(finding)

    def _add(self, finding: reports.PathFinding) -> None:
        fault = Finding(_STATES.get(finding.kind, "broken"), finding.message or finding.kind)
        for node in filter(None, (finding.node, finding.peer)):
            self._faults.setdefault(node, []).append(fault)
        if finding.kind == "CutOff":
            self._cut_off.add(finding.node)
        elif finding.kind == "Pair":
            self._parted.setdefault(finding.node, set()).add(finding.peer)
            self._parted.setdefault(finding.peer, set()).add(finding.node)

    def on(self, node: Json, heartbeat: reports.Heartbeat) -> list[Finding]:
        return self._faults.get(node["metadata"]["name"]) or [self._by_heartbeat(node, heartbeat)]

    def _by_heartbeat(self, node: Json, heartbeat: reports.Heartbeat) -> Finding:
        if not self._takes_part(node) or heartbeat.stopping or not heartbeat.paths or self._leader_probes_nothing:
            return OFF
        if heartbeat.paths.error:
            return Finding("unknown", f"the detector cannot probe its peers: {heartbeat.paths.error}")
        if not self._report or self._report.error:
            return Finding("unknown", "there is no current verdict on the paths")
        # Where every fault is listed, this node's losses are a listed node's fault, or too young to count.
        if heartbeat.paths.losses and self._unlisted_faults:
            return Finding("unknown", "it loses probes, and the verdict has more faults than it lists")
        return OK

    def without_heartbeat(self, node: Json) -> list[Finding]:
        """For a node whose detector lives, and is of a release that probes no paths."""
        name = node["metadata"]["name"]
        if name in self._faults:
            return self._faults[name]
        if not self._takes_part(node):
            return [OFF]
        if self._unlisted_faults:
            return [Finding("unknown", "it has no heartbeat, and the verdict has more faults than it lists")]
        self._without_heartbeat.append(name)
        return [OFF]

    def in_silence(self, node: Json) -> list[Finding]:
        """The node's DNS is unknown too, and has the cause."""
        return self._faults.get(node["metadata"]["name"]) or [Finding("unknown") if self._takes_part(node) else OFF]

    def _takes_part(self, node: Json) -> bool:
        return self._are_probed and not dig(node, "spec", "unschedulable")

    def explaining(self, node: str, dns: Finding, dns_pods_on: Mapping[str, int]) -> list[str]:
        """The nodes whose path faults account for all of this node's DNS fault."""
        if not dns.cause.startswith(_LOST_QUERIES):
            return []
        if node in self._cut_off:
            return [node]
        out_of_reach = self._cut_off | self._parted.get(node, set())
        hosts = _HOST.findall(dns.cause)
        if unnamed := _UNNAMED.search(dns.cause):
            # A pod has an address in each family that is cut.
            addresses = sum(dns_pods_on.get(each, 0) * len(self._faults[each]) for each in out_of_reach)
            if addresses < len(hosts) + int(unnamed[1]):
                return []
        return sorted(set(hosts)) if out_of_reach.issuperset(hosts) else []

    def add_notes(self, status: Status) -> None:
        """After every node has been seen."""
        if self._report and self._report.error:
            status.problems.append(f"The paths between pods are not watched: {self._report.error}")
        if self._are_probed and self._leader_probes_nothing:
            status.warnings.append(
                "Paths are not watched yet: the detectors' leader is an old pod, without the probes."
            )
        if self._unlisted_faults:
            kinds = ", ".join(f"{count} {kind}" for kind, count in self._unlisted.items() if kind != _ONLY_WARNS)
            status.problems.append(f"The verdict lists only the worst path faults. There are more: {kinds}.")
        if self._without_heartbeat:
            nodes = listed(sorted(self._without_heartbeat))
            status.warnings.append(f"Paths are not probed on {nodes}: the detector there is old, or has no heartbeat.")
        if unlisted := self._unlisted[_ONLY_WARNS]:
            status.warnings.append(f"{unlisted} more paths than the verdict lists have never been in touch.")
        nodes_by_message: dict[str, list[str]] = {}
        for finding in self._findings:
            if finding.kind == _ONLY_WARNS:
                nodes_by_message.setdefault(finding.message, []).extend(() if finding.peer else [finding.node])
        status.warnings += (f"{listed(alone)}: {text}" if alone else text for text, alone in nodes_by_message.items())
