"""What a detector asks of the API server at rest, with default settings, on a simulated clock."""

import collections

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.paths import groups
from tests.unit.dns_detector.memory_api import NODES
from tests.unit.support import seeded


def most_within(seconds, times):
    return max((sum(0 <= other - start <= seconds for other in times) for start in times), default=0)


@pytest.mark.parametrize("nodes", [2, 26])
def test_a_follower_at_rest_makes_four_requests_a_minute_and_writes_its_node_once_in_five(settled, nodes):
    cluster = settled(nodes)
    since = cluster.now
    cluster.run(720)
    for name in cluster.followers:
        own = [(at, method, path) for at, user, method, path, _ in cluster.api.requests if user == name and at > since]
        assert most_within(60, [at for at, *_ in own]) <= 4
        assert most_within(300, [at for at, _, path in own if path.startswith(NODES)]) == 1
    assert max(collections.Counter(each[:2] for each in cluster.probes).values()) <= 10
    assert sum(detector._election.standing_by for detector, _ in cluster.running.values()) == min(3, nodes - 1)
    assert {len(cluster.samples(name)) for name in cluster.followers} == {27}


def test_only_the_leader_lists_nodes_and_every_list_is_from_the_cache(settled):
    cluster = settled(3).run(400)
    lists = [(user, path, query) for _, user, _, path, query in cluster.api.requests if path in cluster.api.folders]
    assert [user for user, path, _ in lists if path == NODES] == [cluster.leader]
    assert {query["resourceVersion"] for *_, query in lists} == {"0"}


@seeded(30)
@given(st.integers(1, 5000), st.integers(1, 700), st.text("abc", max_size=3))
def test_every_node_has_several_watchers_and_few_peers(nodes, count_before, prefix):
    names = [f"{prefix}{number}" for number in range(nodes)]
    divided = groups.divide(names, groups.count_groups(nodes, count_before))
    watchers = collections.Counter()
    for number, (members, probed) in enumerate(divided):
        assert len(set(probed)) == len(probed) <= 48
        assert {groups.group_of(node, len(divided)) for node in members} <= {number}
        watchers.update({node: len(members) - (node in members) for node in probed})
    assert min(watchers[node] for node in names) >= min(groups.WATCHERS_AT_LEAST, nodes - 1)
    assert [len(groups.watchers_of(node, divided)) for node in names[:50]] == [watchers[node] for node in names[:50]]
