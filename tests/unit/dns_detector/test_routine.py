"""Seeded mixes of everyday events, which overlap in time, raise no path alarm and hide no later fault."""

import random

import pytest

from tests.unit.dns_detector.memory_api import NODES
from tests.unit.dns_detector.simulation import MTU


class Routine:
    """Each event is a generator that acts on one node, and yields the seconds to its next step."""

    def __init__(self, cluster, seed):
        self.cluster, self.random, self.cut = cluster, random.Random(seed), set()
        cluster.limit = lambda sender, receiver, _: 0 if self.cut & {sender, receiver} else MTU

    def replaced(self, node):
        self.cluster.stop(node)
        yield self.random.randint(1, 90)
        self.cluster.start(node)

    def crashed(self, node):
        self.cluster.kill(node)
        yield self.random.randint(1, 90)
        self.cluster.start(node)

    def without_api_server(self, node):
        self.cluster.api.down.add(node)
        yield self.random.randint(1, 90)
        self.cluster.api.down.remove(node)

    def drained_and_rewired(self, node):
        self._cordon(node, is_cordoned=True)
        yield self.random.randint(1, 20)
        self.cut.add(node)
        yield self.random.randint(1, 120)
        self.cut.remove(node)
        yield self.random.randint(0, 10)
        self._cordon(node, is_cordoned=False)

    def drained_and_rebooted(self, node):
        self._cordon(node, is_cordoned=True)
        yield self.random.randint(1, 20)
        self.cut.add(node)
        self.cluster.kill(node)
        yield self.random.randint(1, 120)
        self.cut.remove(node)
        self._cordon(node, is_cordoned=False)
        yield self.random.randint(1, 30)
        self.cluster.start(node)

    def play(self, events):
        kinds = (
            self.replaced,
            self.crashed,
            self.without_api_server,
            self.drained_and_rewired,
            self.drained_and_rebooted,
        )
        under_way = {}
        while events or under_way:
            node = self.random.choice(self.cluster.names)
            if events and node not in under_way and self.random.random() < 1 / 20:
                under_way[node], events = (self.cluster.now, self.random.choice(kinds)(node)), events - 1
            for node, (due, steps) in list(under_way.items()):
                if due <= self.cluster.now:
                    del under_way[node]
                    if (pause := next(steps, None)) is not None:
                        under_way[node] = self.cluster.now + pause, steps
            self.cluster.run(1)

    def _cordon(self, node, *, is_cordoned):
        self.cluster.api.edit(NODES, node, lambda found: found.update(spec={"unschedulable": is_cordoned}))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("nodes", [3, 6])
def test_everyday_events_raise_nothing_and_hide_no_later_fault(settled, nodes, seed):
    cluster = settled(nodes)
    routine = Routine(cluster, seed)
    routine.play(events=12)
    assert cluster.run(40).reasons == []

    routine.cut.add("n1")
    assert cluster.run(55).reasons == [("n1", "NodeCutOff")]
