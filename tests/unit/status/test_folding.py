"""A large cluster fits on a screen, and costs `eyewall status` no more requests than a small one."""

import json

import pytest

from tests.unit.status.support import Server, finding, healthy, map_lease, node, probing

NAMES = [f"node{number:04}" for number in range(5000)]


def failing(*causes):
    names = NAMES[: len(causes)]
    return healthy(names) | {
        "nodes": [node(name, "False", message=cause) for name, cause in zip(names, causes, strict=True)]
    }


@pytest.mark.parametrize(
    ("one", "other", "lines"),
    [
        ("cilium-x7k2p is not ready", "cilium-bq9zz is not ready", 1),
        ("coredns-5d78c9869d-x7k2p (10.2.0.4): lost", "coredns-66bff467f8-zzzzz (10.2.13.200): lost", 1),
        ("[fd00::a]:53 and fd00:1:2::ff fail", "[fd00::1:b]:53 and fd00::1 fail", 1),
        ("last reported 61 s ago", "last reported 4000 s ago", 1),
        ("kube-system/kube-proxy-node0000, on node0000", "kube-system/kube-proxy-node0001, on node0001", 1),
        ("cilium-x7k2p is not ready (ErrImagePull)", "cilium-x7k2p is not ready (CrashLoopBackOff)", 2),
        ("HTTP 403", "HTTP 500", 2),
    ],
)
def test_causes_that_differ_only_in_particulars_are_one(status, one, other, lines):
    table = status(failing(one, other))[1]
    assert table.count("  failing  ") == lines
    assert (f"{one} (as on node0000)" in table) == (lines == 1)


def test_pairs_are_not_folded_even_where_nodes_are_named_by_address(status):
    names = [f"10.0.0.{number}" for number in range(3)]
    pairs = [finding("Pair", names[0], f"packets from {names[0]} do not reach {peer}", peer) for peer in names[1:]]
    assert status(probing(*pairs, names=names))[1].count("  broken  ") == 2


def test_nodes_with_one_cause_share_a_line_and_the_worst_comes_first(status):
    changes = failing(*["CoreDNS: down"] * 9)
    changes["nodes"][-2:] = [node(NAMES[7]), node(NAMES[8], ready="False")]
    assert status(changes)[1].splitlines()[-4:] == [
        "Nodes: 1 healthy, 8 not healthy",
        "NODES                                    CHECK  STATE      CAUSE",
        "node0008                                 node   not-ready  the node is not Ready",
        "node0000, node0001, node0002 and 4 more  dns    failing    CoreDNS: down",
    ]


def test_5000_nodes_fit_on_a_screen_even_if_each_has_another_cause(status):
    changes = failing(*(f"fault {number} {'x' * 300}" for number in range(5000)))
    changes["nodes"][-1] = node(NAMES[-1], None)
    notes = [f"Note {number}." for number in range(100)]
    changes["reports"] = [map_lease(nodes={name: {"state": "ok"} for name in NAMES}, problems=notes, warnings=notes)]
    large, small = Server(changes), Server({})
    lines = status(large)[1].splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) < 300
    assert any(line.startswith("Causes not shown: 4988, on node0011, ") for line in lines)
    assert any(line.startswith("node4999 ") and " unknown " in line for line in lines)
    assert "problem: and 95 more. --all shows everything." in lines

    status(small)
    assert large.asked == small.asked
    assert all("resourceVersion=0" in url for url in large.asked if "labelSelector" in url)


def test_all_and_json_leave_nothing_out(status):
    changes = failing(*(f"fault {number}" for number in range(30)))
    assert status(changes, "--all")[1].count(" fault ") == len(json.loads(status(changes, "--json")[1])["nodes"]) == 30
