"""The agent's memory against the kernel's maps."""

import pytest

from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.service_map.kernel import compare_kernel, parse_kernel_maps
from tests.unit.service_map.support import IP, A, B, C, as_chunks, entries_of, kernel_rows, row

DNS = f"{IP}:53/UDP"
NO_ENTRY = "the kernel's service map has no entry for this frontend"
DANGLING = "a slot points to a backend that the kernel's backend map lacks"


def causes(rows, maps, unordered=()):
    entries = entries_of(*rows)
    findings = compare_kernel(entries, parse_kernel_maps(JsonStream(as_chunks(maps)), entries), set(unordered))
    assert {subject.step for subject in findings} <= {"agent-to-kernel"}
    return {subject.address: finding.cause for subject, finding in findings.items()}


def test_idle_backends_have_a_late_slot_or_none():
    rows = [row(A, (B, "terminating"), (C, "maintenance"))]
    wildcard = {f"{IP}:0/ANY (0)": ["0.0.0.0:0 (0) (0) [ClusterIP, non-routable] "]}
    assert causes(rows, kernel_rows(A, B) | wildcard) == {}
    assert causes(rows, kernel_rows(A, B, C)) == {DNS: f"unexpected {C}:1053/UDP"}


def test_a_draining_backend_in_a_live_slot_is_drift():
    rows = [row(A, (B, "terminating"))]
    assert causes(rows, kernel_rows(B, A)) == {DNS: f"unexpected {B}:1053/UDP; missing {A}:1053/UDP"}
    assert causes(rows, kernel_rows(B, A), unordered=["ns/dns"]) == {}


def test_a_missing_service_entry():
    assert causes([row(A)], {}) == {DNS: f"{NO_ENTRY}; missing {A}:1053/UDP"}
    slots_only = kernel_rows(A)
    del slots_only[f"{DNS} (0)"]
    assert causes([row(A)], slots_only) == {DNS: NO_ENTRY}
    assert causes([row(id=None)], {}) == {DNS: NO_ENTRY}, "the agent never managed to write it"


def test_a_missing_backend():
    assert causes([row(A, B)], kernel_rows(A, None)) == {DNS: f"{DANGLING}; missing {B}:1053/UDP"}
    assert causes([row(A, B)], kernel_rows(A)) == {DNS: f"missing {B}:1053/UDP"}


def test_a_slot_that_points_to_a_wrong_address():
    assert causes([row(A, B)], kernel_rows(A, C)) == {DNS: f"unexpected {C}:1053/UDP; missing {B}:1053/UDP"}
    assert causes([row(A, B)], kernel_rows(A, A)) == {DNS: f"missing {B}:1053/UDP"}
    assert causes([row(A)], kernel_rows(A, C)) == {DNS: f"unexpected {C}:1053/UDP"}


def test_ipv6_and_the_internal_scope():
    rows = [row("fd00:20::1", ip="fd00:3::a", scope="internal")]
    frontend = "[fd00:3::a]:53/UDP/i"
    assert causes(rows, kernel_rows("[fd00:20::1]", frontend=frontend)) == {}
    assert list(causes(rows, kernel_rows("[fd00:20::2]", frontend=frontend))) == [frontend]


def test_a_node_port_is_checked_on_each_address_of_the_node():
    rows = [row(A, ip="0.0.0.0", port=30053, kind="NodePort")]
    shared = kernel_rows(A, frontend="0.0.0.0:30053/UDP", kind="NodePort")
    stale = kernel_rows(B, frontend="192.0.2.1:30053/UDP", kind="NodePort")
    unrelated = kernel_rows(C, frontend="10.3.9.9:30053/UDP")
    assert list(causes(rows, shared | stale | unrelated)) == ["192.0.2.1:30053/UDP"]


def test_a_load_balancer_that_the_agent_keeps_out_of_the_kernel_is_silent():
    assert causes([row(A, kind="LoadBalancer", id=None)], {}) == {}
    assert causes([row(A, kind="LoadBalancer")], {}) != {}


@pytest.mark.parametrize(
    "maps",
    [
        {f"{IP}:53 (0)": ["0.0.0.0:0 (7) (0) [ClusterIP] "], f"{IP}:53 (1)": [f"{A}:1053 (7) (1)"]},
        {f"{IP}:53": [f"{A}:1053 (7) (1)", "0.0.0.0:0 (7) (0) [ClusterIP] "]},
        {f"{IP}:53/ANY (0)": ["0.0.0.0:0 (7) (0) [ClusterIP] "], f"{IP}:53/ANY (1)": [f"{A}:1053/ANY (7) (1)"]},
    ],
)
def test_the_forms_without_a_protocol(maps):
    assert causes([row(A, protocol=None)], maps) == {}
    assert causes([row(A, B, protocol=None)], maps) == {f"{IP}:53": f"missing {B}:1053"}


@pytest.mark.parametrize("maps", [{"what": []}, {f"{DNS} (1)": ["what"]}, {f"{DNS} (1)": 3}, []])
def test_an_unknown_form_is_an_error_and_not_a_clean_bill(maps):
    with pytest.raises(ValueError, match=r"unknown form|not the expected JSON"):
        causes([row(A)], maps)
