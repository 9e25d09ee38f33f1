import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.diagnosis import Cause, DnsService, Fault, Server
from eyewall.monitors.dns.health import REASON_DEGRADED, Health, State, Tracker
from tests.unit.support import seeded

ROUTING, COREDNS, UPSTREAM = (Fault(c, "detail") for c in (Cause.SERVICE_ROUTING, Cause.COREDNS, Cause.UPSTREAM))
# One letter is one round of five seconds.
ROUNDS = {".": (True, None), "r": (False, ROUTING), "c": (False, COREDNS), "u": (True, UPSTREAM)}
OK, UNKNOWN = Health(State.OK), Health(State.UNKNOWN)


def play(rounds, start=OK, failure=30, success=30):
    tracker = Tracker(failure, success, start)
    return [tracker.observe(*ROUNDS[letter], 5 * index) for index, letter in enumerate(rounds)]


def states(*arguments, **options):
    return "".join(health.state[0] for health in play(*arguments, **options))


def test_each_direction_has_its_own_threshold():
    assert states("rrrrrrr....", failure=30, success=10) == "oooooofffoo"


def test_one_success_restarts_the_clock_of_the_condition():
    assert "f" not in states("rrrrrr.rrrrrr.")


def test_one_failure_restarts_the_recovery():
    assert states("......r.......", start=Health(State.FAILING, ROUTING)) == "f" * 13 + "o"


def test_a_service_that_loses_some_queries_is_degraded():
    assert play("r..r.r.r")[-1] == Health(State.DEGRADED, ROUTING)


def test_separate_blips_do_not_add_up():
    assert set(states("rr..." * 20)) == {"o"}


def test_an_upstream_fault_leaves_the_condition_true():
    assert play("u" * 7)[-1].condition() == {"status": "True", "reason": REASON_DEGRADED, "message": "Upstream: detail"}


def test_a_new_node_reports_success_at_once_and_failure_only_when_it_lasts():
    assert states(".", start=UNKNOWN) == "o"
    assert states("r" * 7, start=UNKNOWN) == "uuuuuuf"


def test_a_restart_during_a_blip_flips_nothing():
    assert states("r.") == "oo"
    assert states(".r", start=Health(State.FAILING, ROUTING)) == "ff"


def test_the_cause_changes_only_when_the_new_one_lasts():
    causes = [health.fault for health in play("rrcrrr", start=Health(State.FAILING, COREDNS))]
    assert causes == [COREDNS] * 5 + [ROUTING]


@seeded(300)
@given(st.lists(st.tuples(st.sampled_from(list(ROUNDS)), st.integers(1, 9)), max_size=12))
def test_the_condition_follows_karmadas_rule_whatever_else_is_wrong(runs):
    rounds = "".join(letter * count for letter, count in runs)
    failing = False
    for index, health in enumerate(play(rounds)):
        window = [letter in "rc" for letter in rounds[max(0, index - 6) : index + 1]]
        if window == [not failing] * 7:
            failing = not failing
        assert (health.state is State.FAILING) == failing
        assert (health.fault is None) == (health.state is State.OK)
        assert Health.from_condition(health.condition()) == health


@pytest.mark.parametrize("states", list(itertools.product(State, repeat=2)))
def test_the_cluster_fails_only_when_every_ready_node_is_known_to(states):
    if State.UNKNOWN in states:
        assert verdict.judge(states).status == "Unknown"
    else:
        assert verdict.judge(states).status == ("False" if set(states) == {State.FAILING} else "True")


def test_no_ready_node_gives_no_judgement():
    assert verdict.judge([]).status == "Unknown"


def test_the_message_counts_what_the_status_hides():
    assert verdict.judge(State).condition()["message"] == "Ready nodes: 4, failing: 1, degraded: 1, unknown: 1"


@pytest.mark.parametrize(
    ("hosts", "ready_nodes", "expected"), [("aa", 2, "a"), ("a", 2, "a"), ("ab", 2, ""), ("aa", 1, ""), ("", 2, "")]
)
def test_coredns_on_one_node_of_several(hosts, ready_nodes, expected):
    service = DnsService("coredns", pods=tuple(Server("10.2.0.1", node=host) for host in hosts))
    assert verdict.only_node(service, ready_nodes) == expected
