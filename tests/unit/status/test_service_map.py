"""How `eyewall status` reads the service-map monitor's reports."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cluster.status import service_map
from tests.unit.status.support import NOW, json_values, map_lease
from tests.unit.support import seeded

KERNEL_DRIFT = {"state": "drift", "steps": ["agent-to-kernel"], "cause": "10.3.0.10:53 lacks a backend"}


@pytest.mark.parametrize(
    ("reports", "drift", "steps", "cause"),
    [
        ([map_lease(KERNEL_DRIFT)], "drift", ["agent-to-kernel"], "10.3.0.10:53 lacks a backend"),
        ([map_lease({"state": "unknown"})], "unknown", [], "the service-map monitor gives no cause"),
        ([map_lease(KERNEL_DRIFT), map_lease(age=50, ahead=3600)], "drift", ["agent-to-kernel"], "10.3.0.10:53"),
        ([map_lease(nodes={"a": {"state": "ok"}}), map_lease(age=200)], "unknown", [], "no current report"),
    ],
)
def test_a_node_that_drifts_or_is_unknown_fails_with_its_cause(status, reports, drift, steps, cause):
    code, printed = status({"reports": reports}, "--json")
    a, b = json.loads(printed)["nodes"]
    assert (code, a["drift"], b["drift"], b["driftSteps"]) == (1, "ok", drift, steps)
    assert cause in b["causes"][0]


@pytest.mark.parametrize(
    ("report", "code", "line"),
    [
        (map_lease(format=3), 1, "problem: The service-map monitor has published no"),
        (map_lease(problems=["No agents."]), 1, "problem: No agents."),
        (map_lease(warnings=["Unused."]), 0, "warning: Unused."),
        (map_lease(kernelChecked=False), 0, "warning: The kernel is not checked"),
    ],
)
def test_what_concerns_the_whole_cluster_is_printed_below(status, report, code, line):
    found, table = status({"reports": [report]})
    assert found == code
    assert line in table


def sweep_by_exec(b="ok", **fields):
    """Of format 2, with node b among those that it does not name."""
    others = [{"state": b, "fingerprints": service_map.fingerprint("c") + service_map.fingerprint("b")}] if b else []
    return map_lease(format=2, source="exec", nodes={"a": {"state": "ok"}}, others=others, **fields)


def by_socket(node, state, **fields):
    return map_lease(source="socket", nodes={node: {"state": state}}, **fields)


@pytest.mark.parametrize(
    ("reports", "drift"),
    [
        ([sweep_by_exec()], "ok"),
        ([sweep_by_exec("drift")], "drift"),
        ([sweep_by_exec(None)], "unknown"),
        # An old pod and a new one.
        ([sweep_by_exec(), map_lease(KERNEL_DRIFT, source="exec", age=20)], "ok"),
        ([sweep_by_exec(age=20), map_lease(KERNEL_DRIFT, source="exec")], "drift"),
        ([sweep_by_exec(None), map_lease(source="exec", age=20)], "unknown"),
        ([sweep_by_exec(), map_lease(KERNEL_DRIFT, source="exec", age=1)], "drift"),
        ([by_socket("a", "ok", format=2), by_socket("b", "ok", age=20)], "ok"),
        ([by_socket("a", "ok", format=2)], "unknown"),
        ([by_socket("a", "ok"), by_socket("b", "unknown", format=2), by_socket("b", "ok", age=20)], "unknown"),
        # The source changes.
        ([sweep_by_exec(age=20), by_socket("b", "drift", format=2)], "drift"),
        ([sweep_by_exec("drift"), by_socket("b", "ok", age=20)], "drift"),
        # The writers' clocks are wrong.
        ([sweep_by_exec(ahead=-3600)], "ok"),
        ([sweep_by_exec("drift", ahead=-3600), sweep_by_exec(age=20, ahead=3600)], "drift"),
        ([by_socket("a", "ok"), sweep_by_exec(age=101, ahead=3600)], "unknown"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_report_that_covers_a_node_counts(status, reports, order, drift):
    _, printed = status({"reports": reports[::order]}, "--json")
    assert [node["drift"] for node in json.loads(printed)["nodes"]] == ["ok", drift]


FIELDS = ["format", "time", "validSeconds", "source", "nodes", "others", "counts", "problems"]


@seeded(100)
@given(st.dictionaries(st.sampled_from(FIELDS), json_values, max_size=2))
def test_a_damaged_report_is_dropped_or_calls_no_other_node_ok(damage):
    others = [{"state": "drift", "fingerprints": service_map.fingerprint("c")}]
    for _, report in service_map.current_reports([map_lease(**{"format": 2, "others": others} | damage)], NOW):
        assert report.on("d") is None
        assert report.on("c") is None or report.on("c").state == "drift"
