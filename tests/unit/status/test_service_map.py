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
        (map_lease(format=2), 1, "problem: The service-map monitor has published no"),
        (map_lease(problems=["No agents."]), 1, "problem: No agents."),
        (map_lease(warnings=["Unused."]), 0, "warning: Unused."),
        (map_lease(kernelChecked=False), 0, "warning: The kernel is not checked"),
    ],
)
def test_what_concerns_the_whole_cluster_is_printed_below(status, report, code, line):
    found, table = status({"reports": [report]})
    assert found == code
    assert line in table


@seeded(100)
@given(st.dictionaries(st.sampled_from(["format", "time", "validSeconds", "nodes", "problems"]), json_values))
def test_a_damaged_report_is_dropped_or_whole(damage):
    for report in service_map.current_reports([map_lease(**damage)], NOW):
        assert all(entry.state in ("ok", "drift", "unknown") for entry in report.nodes.values())
