"""Follows what the detector says about paths during one test, and holds every channel to the same story."""

import json
from typing import NamedTuple

from sandbox.waiting import wait_for
from tests.nodes.detector.installed import samples

REASONS = {
    "CutOff": "NodeCutOff",
    "MTU": "PodPathLosesLargePackets",
    "Pair": "PodPathBroken",
    "NeverInTouch": "PodPathNeverInTouch",
}
RECOVERED = "PodPathRecovered"


class Finding(NamedTuple):
    kind: str
    family: str
    node: str
    peer: str = ""
    both_ways: bool = False
    size: int | None = None

    @classmethod
    def of(cls, published):
        return cls(*(published[key] for key in ("kind", "family", "node", "peer", "bothWays", "size")))

    def labels(self):
        direction = ("both-ways" if self.both_ways else "one-way") if self.kind == "Pair" else ""
        return {"kind": self.kind, "family": self.family, "node": self.node, "peer": self.peer, "direction": direction}


class PathWatch:
    def __init__(self, installed, since=None):
        self._installed = installed
        self._since = len(installed.events()) if since is None else since
        self._expected = set()

    def events(self):
        reasons = {*REASONS.values(), RECOVERED}
        return [event for event in self._installed.events()[self._since :] if event[1] in reasons]

    def findings(self):
        """Each finding of the verdict with its message. One that the test has not expected fails it at once."""
        paths = self._installed.verdict().get("paths") or {"findings": []}
        found = {Finding.of(each): each["message"] for each in paths["findings"]}
        assert found.keys() <= self._expected
        assert len(found) == len(paths["findings"])
        return found

    def expect(self, *findings):
        """Wait for them in the verdict, and check the Events and metrics. Returns their messages."""
        self._expected |= set(findings)
        wait_for(f"the findings {findings}", lambda: self.findings().keys() == set(findings))
        published = self.findings()
        assert self._installed.verdict()["paths"]["counts"] == _counts(findings)
        self._await_events(self._raised())
        self._await_metrics(findings)
        return [published[finding] for finding in findings]

    def blamed(self):
        """The nodes that an unhealthy `status` blames, each with the state of its paths."""
        report = json.loads(self._installed.await_status(1, "--json"))
        unhealthy = (node for node in report["nodes"] if not node["healthy"])
        return {node["name"]: node["paths"] for node in unhealthy if node["paths"] != "ok" or not node["followsFrom"]}

    def expect_recovery(self):
        """Each finding ends, and has had one Event at its start and one at its end."""
        wait_for("the findings to end", lambda: not self.findings())
        self._installed.await_health()
        events = self._raised() + [(finding.node, RECOVERED) for finding in self._expected]
        self._await_events(events)
        self._await_metrics(())
        self._installed.await_status(0)
        assert sorted(self.events()) == sorted(events)

    def expect_nothing(self, *nodes):
        """Nothing was raised, and nothing is about to be by these nodes, or by any."""
        self._installed.outlast_the_threshold(*nodes)
        assert (self.findings(), self.events()) == ({}, [])

    def _raised(self):
        return [(finding.node, REASONS[finding.kind]) for finding in self._expected]

    def _await_events(self, wanted):
        wait_for(f"the Events {wanted}", lambda: len(self.events()) >= len(wanted))
        assert sorted(self.events()) == sorted(wanted)

    def _await_metrics(self, findings):
        """A leader that is blamed hands over, so they may be missing for a moment."""
        too_large = (each for each in findings if each.kind == "MTU")
        wanted = {
            "faults": [({"kind": kind}, count) for kind, count in _counts(findings).items()],
            "fault": [(each.labels(), 1) for each in findings],
            "largest_packet_bytes": [({"family": f.family, "node": f.node, "peer": f.peer}, f.size) for f in too_large],
        }

        def exported():
            address = self._installed.address(wait_for("a leader", self._installed.leader))
            return {name: _unordered(samples(address, f"eyewall_path_{name}")) for name in wanted}

        unordered = {name: _unordered(series) for name, series in wanted.items()}
        wait_for(f"the metrics {wanted}", lambda: exported() == unordered)


def _counts(findings):
    return {kind: sum(finding.kind == kind for finding in findings) for kind in REASONS}


def _unordered(series):
    return {frozenset(labels.items()): value for labels, value in series}
