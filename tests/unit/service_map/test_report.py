"""The report's size, and what `eyewall status` makes of one that is large or could not be written."""

import itertools
import json
import types

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cluster.status.health import Status
from eyewall.cluster.status.service_map import ServiceMap
from eyewall.config.names import TYPHOON
from eyewall.monitors.runtime.kube import ApiError
from eyewall.monitors.service_map.report import build_report
from tests.unit.service_map.large_reports import alarms_of, long_names
from tests.unit.service_map.support import A, markers, settings
from tests.unit.status.support import NOW, map_lease
from tests.unit.support import seeded

BOUND = 128 * 1024


def size(report):
    return len(json.dumps(report, separators=(",", ":")))


def read(report, age=0):
    """Returns the cell of any node, and what is said of the whole cluster."""
    lease = map_lease(age=age, **{field: value for field, value in report.items() if field != "time"})
    client = types.SimpleNamespace(cached=lambda *_, **__: ([lease], NOW))
    status = Status("prod", "")
    reader = ServiceMap(client, types.SimpleNamespace(names=TYPHOON, hint=""), status, is_watched=True)
    return lambda node: reader.on(node)[0], status


@pytest.mark.parametrize("pattern", [["ok"], ["ok", "drift"], ["drift"], ["ok", "drift", "unknown"]], ids="-".join)
def test_status_knows_the_state_of_each_of_5000_nodes_and_of_no_other(pattern):
    *nodes, unseen = long_names(5001)
    states = dict(zip(nodes, itertools.cycle(pattern)))
    report = build_report(alarms_of(states), settings(), 1)
    cell, status = read(report)
    assert size(report) < BOUND / 2
    assert {node: cell(node).state for node in nodes} == states
    assert cell(unseen).state == "unknown"
    drift, unknown, ok = (list(states.values()).count(state) for state in ("drift", "unknown", "ok"))
    assert report["counts"] == {"drift": drift, "unknown": unknown, "ok": ok}
    totals = f"The service-map monitor counts {drift} nodes that drift, {unknown} unknown and {ok} ok."
    assert status.warnings == [totals] * bool(drift)


def test_beyond_its_bound_it_leaves_out_healthy_nodes_and_they_are_unknown():
    nodes = long_names(11_000)
    states = dict(zip(nodes, itertools.cycle(["ok", "drift", "unknown"])))
    report = build_report(alarms_of(states, notes=1000), settings(), 1)
    cell, status = read(report)
    assert size(report) < BOUND
    wrong = [(states[node], cell(node).state) for node in nodes if cell(node).state != states[node]]
    assert wrong == [("ok", "unknown")] * 980
    assert status.problems[-1] == "the service-map monitor's log has 980 more problems"


def test_the_worst_and_rarest_cases_are_named_and_a_common_cause_is_told_once():
    states = {f"n{index:03}": "drift" if 400 <= index < 500 else "ok" for index in range(600)} | {"a": "unknown"}
    report = build_report(alarms_of(states, lambda node: "rare" if node == "n499" else "common"), settings(), 1)
    assert list(report["nodes"]) == ["n499", *(f"n{index}" for index in range(400, 419))]
    assert [group["state"] for group in report["others"]] == ["drift", "unknown", "ok"]
    cell, _ = read(report)
    assert cell("n498") == cell("n400")
    assert "common" in cell("n498").cause


@seeded(40)
@given(
    st.dictionaries(st.text(min_size=1), st.sampled_from(["ok", "drift", "unknown"]), max_size=30),
    st.text(min_size=1),
    st.integers(1, 400),
)
def test_any_names_and_causes_come_back_as_the_same_states(states, text, times):
    states = {node * times: state for node, state in states.items()}
    report = build_report(alarms_of(states, lambda _: text * times), settings(), 1)
    cell, _ = read(report)
    assert size(report) < 20_000
    assert {node: cell(node).state for node in states} == states
    assert cell("").state == "unknown"


@pytest.mark.parametrize("source", [{}, {"socket": "cilium.sock", "check_kernel": False}], ids=["exec", "socket"])
@pytest.mark.parametrize("status", [0, 413, 422, 500])
def test_a_notice_takes_the_place_of_a_report_that_was_refused(cluster, start, monkeypatch, source, status):
    sweep, patch = start(**source), cluster.patch
    sweep()
    assert read(cluster.report)[0]("node1").state == "ok"

    def refuse_a_report(path, body, kind, **query):
        if "could not write" not in json.dumps(body):
            raise ApiError(status, "too long")
        patch(path, body, kind)

    with monkeypatch.context() as patched:
        patched.setattr(cluster, "patch", refuse_a_report)
        assert markers(sweep() + sweep()) == [("CHECK_FAILED", "report")]
    cell, found = read(cluster.report)
    assert cell("node1").state == "unknown"
    assert found.problems == ["the service-map monitor could not write its report: too long"]
    assert sweep.metric("blind", reason="report") == 1
    assert markers(sweep()) == [("RECOVERED", "report")]
    assert (read(cluster.report)[0]("node1").state, cluster.report["problems"]) == ("ok", [])
    assert sweep.metric("blind", reason="report") == 0
    assert [event[0] for event in cluster.events] == ["ServiceMapCheckFailed", "ServiceMapRecovered"]


def test_when_nothing_can_be_written_the_last_report_holds_only_until_the_next_is_overdue(cluster, start, monkeypatch):
    def refuse(*_, **__):
        raise ApiError(403, "forbidden")

    sweep = start(confirm_seconds=0)
    sweep()
    cluster.set_agent("node1", A)
    monkeypatch.setattr(cluster, "patch", refuse)
    assert markers(sweep() + sweep()) == [("DRIFT", "node1"), ("CHECK_FAILED", "report")]
    assert sweep.metric("blind", reason="report") == 1
    valid = build_report(alarms_of({}), settings(confirm_seconds=5), 0)["validSeconds"]
    assert valid == 30 + 4 * 10 + 3 * 5
    cell, status = read(cluster.report | {"validSeconds": valid}, age=valid + 1)
    assert cell("node1").state == "unknown"
    assert "no current report" in status.problems[0]
