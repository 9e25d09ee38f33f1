"""Whole sweeps: second looks, and what reaches the log, the Events, the metrics and the report."""

import itertools
import threading
import time
from types import SimpleNamespace

import pytest

from eyewall.monitors.runtime import serving
from eyewall.monitors.runtime.kube import ApiError
from eyewall.monitors.runtime.process import timestamp
from eyewall.monitors.service_map import snapshot
from eyewall.monitors.service_map.main import Monitor
from eyewall.monitors.service_map.settings import AgentOptions
from eyewall.monitors.service_map.sources import SourceError
from tests.unit.service_map.support import (
    IP,
    A,
    B,
    C,
    agent_pod,
    alarms,
    endpoint,
    in_turn,
    kernel_rows,
    markers,
    row,
    service,
    settings,
    slice_of,
)

OK = {"state": "ok"}


def test_a_healthy_sweep_is_silent_and_cheap(cluster, start):
    sweep = start()
    assert sweep() == []
    assert len(cluster.requests) == 2 + 4
    assert cluster.events == []
    report = cluster.report
    assert (report["format"], report["kernelChecked"], report["nodes"]) == (2, True, {"node1": OK, "node2": OK})
    assert report["validSeconds"] > 2 * 30
    assert cluster.lease["metadata"]["ownerReferences"][0]["uid"] == "uid-2"
    assert sweep.metric("drift", node="node1", step="agent-to-kernel") == 0


def test_without_the_kernel_it_says_so(cluster, start):
    sweep = start(check_kernel=False)
    sweep()
    assert len(cluster.requests) == 2 + 4
    assert cluster.report["kernelChecked"] is False
    assert sweep.metric("drift", node="node1", step="agent-to-kernel") is None


def test_drift_is_told_once_per_change_with_its_evidence(cluster, start):
    sweep = start()
    cluster.set_agent("node2", A, C)
    assert sweep() == [
        (
            "DRIFT",
            {
                "pod": "cilium-node2",
                "node": "node2",
                "frontend": f"{IP}:53/UDP",
                "service": "ns/dns",
                "step": "api-to-agent",
                "expected_backends": f"{A}:1053/UDP,{B}:1053/UDP",
                "actual_backends": f"{A}:1053/UDP,{C}:1053/UDP",
                "unexpected_backends": f"{C}:1053/UDP",
                "missing_backends": f"{B}:1053/UDP",
                "cause": f"unexpected {C}:1053/UDP; missing {B}:1053/UDP",
                "agent_entry": f"{A}:1053(active),{C}:1053(active)",
                "endpointslices": f"dns-1:{A}(ready),dns-1:{B}(ready)",
            },
        )
    ]
    assert cluster.report["nodes"]["node2"]["steps"] == ["api-to-agent"]
    assert sweep.metric("drift", node="node2", step="api-to-agent") == 1
    cluster.requests.clear()
    assert sweep() == []
    assert len(cluster.requests) == 2 + 4, "known drift needs no second look"
    cluster.set_agent("node2", A)
    assert markers(sweep()) == [("DRIFT", "node2")]
    cluster.set_agent("node2", A, B)
    assert markers(sweep()) == [("RECOVERED", "node2")]
    assert sweep() == []
    assert [event[:2] for event in cluster.events] == [("ServiceMapDrift", "node2")] * 2 + [
        ("ServiceMapRecovered", "node2")
    ]
    assert sweep.metric("drift", node="node2", step="api-to-agent") == 0


def test_a_wrong_kernel_map_names_the_second_step_everywhere(cluster, start):
    sweep = start()
    cluster.output["node1", "kernel"] = kernel_rows(A, None)
    ((_, fields),) = sweep()
    assert (fields["step"], fields["kernel_slots"]) == ("agent-to-kernel", f"0=ClusterIP,1={A}:1053,2=dangling")
    assert cluster.events[0][2].startswith("agent-to-kernel: ns/dns")
    assert cluster.report["nodes"]["node1"]["steps"] == ["agent-to-kernel"]
    assert [sweep.metric("drift", node="node1", step=step) for step in ("api-to-agent", "agent-to-kernel")] == [0, 1]


@pytest.mark.parametrize("first", [[row(A)], TimeoutError(), SourceError("gone")])
def test_what_the_second_look_does_not_find_raises_no_alarm(cluster, start, first):
    cluster.output["node1", "list"] = in_turn(first, [row(A, B)])
    assert [marker for marker, _ in start()()] == ["API_REQUEST_FAILED"] * isinstance(first, Exception)
    assert cluster.events == []
    assert cluster.report["nodes"]["node1"] == OK


def test_a_backend_that_flaps_in_step_with_two_looks_is_not_drift(cluster, start):
    def lagging(*backends):
        cluster.set_slice(A, B)
        return [row(*backends)]

    turns = iter([(A,), (A,), (A, B)])
    cluster.output["node1", "list"] = lambda: lagging(*next(turns))
    assert start(check_kernel=False)() == []


def test_a_service_that_never_stops_changing_does_not_hide_drift(cluster, start):
    def stale():
        cluster.set_slice(A, B)
        return [row(A, B, C)]

    cluster.output["node1", "list"] = stale
    assert markers(start(check_kernel=False)()) == [("DRIFT", "node1")]


def test_a_hung_agent_holds_up_no_other(cluster, start):
    other_was_read = threading.Event()

    def hang():
        assert other_was_read.wait(30)
        return TimeoutError()

    cluster.output["node1", "list"] = hang
    cluster.output["node2", "list"] = lambda: other_was_read.set() or [row(A)]
    sweep = start(check_kernel=False)
    assert markers(sweep()) == [("CHECK_FAILED", "node1"), ("DRIFT", "node2")]
    assert cluster.report["nodes"]["node1"]["state"] == "unknown"
    assert sweep.metric("check_failed", node="node1") == 1
    cluster.set_agent("node1", A, B)
    assert markers(sweep()) == [("RECOVERED", "node1")]


def test_no_more_agents_are_read_at_once_than_allowed(cluster, start):
    threads = set()
    cluster.objects["pods"] = [agent_pod(f"n{index}") for index in range(40)]
    for index in range(40):
        cluster.output[f"n{index}", "list"] = lambda: (
            threads.add(threading.get_ident()) or threading.Event().wait(0.002) or [row(A, B)]
        )
    assert start(check_kernel=False, concurrency=3)() == []
    assert len(threads) == 3


def test_a_failure_is_told_again_only_when_it_is_another(cluster, start):
    sweep = start()
    attempts = itertools.count()
    cluster.output["node1", "list"] = lambda: SourceError(f"container 4f{next(attempts)}e\nis not running")
    assert markers(sweep()) == [("CHECK_FAILED", "node1")]
    assert sweep() == []
    cluster.output["node1", "list"] = b"Usage: cilium-dbg"
    ((_, fields),) = sweep()
    assert "Usage: cilium-dbg" in fields["error"]


def test_drift_stands_while_its_agent_cannot_be_read(cluster, start):
    sweep = start()
    cluster.set_agent("node1", A)
    sweep()
    cluster.output["node1", "list"] = TimeoutError()
    assert markers(sweep()) == [("CHECK_FAILED", "node1")]
    assert cluster.report["nodes"]["node1"]["state"] == "drift"
    cluster.set_agent("node1", A)
    assert [fields.get("note") for _, fields in sweep()] == ["the agent answers again"]
    assert cluster.report["nodes"]["node1"]["state"] == "drift"


def test_unreadable_kernel_maps_do_not_hide_the_first_step(cluster, start):
    cluster.set_agent("node1", A)
    cluster.output["node1", "kernel"] = SourceError("permission denied")
    lines = start()()
    assert markers(lines) == [("CHECK_FAILED", "node1"), ("DRIFT", "node1")]
    assert lines[0][1]["error"] == "cannot read the kernel's maps: permission denied"


@pytest.mark.parametrize("clock_ahead", [0, 3600, -3600])
@pytest.mark.parametrize(
    ("pod", "alarm"),
    [
        (lambda now: agent_pod("node1", created=timestamp(now), ready=False), False),
        (lambda now: agent_pod("node1", deletionTimestamp=timestamp(now + 30)), False),
        (lambda now: agent_pod("node1", created=timestamp(now - 130), ready=False), True),
        (lambda now: agent_pod("node1", deletionTimestamp=timestamp(now - 130)), True),
    ],
)
def test_an_agent_may_take_a_while_to_restart_whatever_our_own_clock_says(cluster, start, pod, alarm, clock_ahead):
    cluster.clock_ahead = clock_ahead
    cluster.objects["pods"][0] = pod(cluster.server_time())
    cluster.output["node1", "list"] = SourceError("not running")
    assert bool(start()()) == alarm
    assert cluster.report["nodes"]["node1"]["state"] == "unknown"


@pytest.mark.parametrize("created", ["2999-01-01T00:00:00Z", "yesterday"])
def test_a_stamp_that_cannot_be_right_excuses_an_agent_only_for_a_while(cluster, start, monkeypatch, created):
    cluster.objects["pods"][0] = agent_pod("node1", created=created, ready=False)
    cluster.output["node1", "list"] = SourceError("not running")
    sweep = start()
    assert sweep() == []
    monkeypatch.setattr(snapshot, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 121))
    assert markers(sweep()) == [("CHECK_FAILED", "node1")]


def test_two_agents_on_one_node_are_both_read_and_the_worse_counts(cluster, start):
    cluster.objects["pods"][1]["spec"]["nodeName"] = "node1"
    cluster.set_agent("node2", A)
    sweep = start()
    assert [fields["pod"] for _, fields in sweep()] == ["cilium-node2"]
    assert {node: verdict["state"] for node, verdict in cluster.report["nodes"].items()} == {"node1": "drift"}
    assert sweep.metric("drift", node="node1", step="api-to-agent") == 1


def test_a_node_that_leaves_takes_its_alarm_and_metrics_along(cluster, start):
    sweep = start()
    cluster.set_agent("node2", A)
    sweep()
    del cluster.objects["pods"][1]
    assert markers(sweep()) == [("RECOVERED", "node2")]
    assert list(cluster.report["nodes"]) == ["node1"]
    assert sweep.metric("drift", node="node2", step="api-to-agent") is None


@pytest.mark.parametrize(
    ("kind", "left", "reason"),
    [("pods", [], "no-agents"), ("services", [], "no-service"), ("services", [service(ip="None")], "no-service")],
)
def test_having_nothing_to_compare_is_reported(cluster, start, kind, left, reason):
    sweep = start()
    before, cluster.objects[kind] = cluster.objects[kind], left
    assert markers(sweep())[0] == ("CHECK_FAILED", reason)
    assert sweep() == []
    assert len(cluster.report["problems"]) == 1
    assert sweep.metric("blind", reason=reason) == 1
    cluster.objects[kind] = before
    assert markers(sweep())[0] == ("RECOVERED", reason)
    assert cluster.report["problems"] == []


def test_an_outage_is_one_alarm_whose_event_arrives_afterwards(cluster, start):
    sweep = start()
    sweep()
    cluster.down = True
    assert alarms(sweep()) == [("CHECK_FAILED", "api-server")]
    assert sweep() == []
    assert sweep.metric("blind", reason="api-server") == 1
    cluster.down = False
    assert markers(sweep()) == [("RECOVERED", "api-server")]
    assert [event[0] for event in cluster.events] == ["ServiceMapCheckFailed", "ServiceMapRecovered"]


def test_an_outage_that_starts_in_mid_sweep_blames_no_agent(cluster, start):
    cluster.output["node1", "list"] = lambda: setattr(cluster, "down", True) or SourceError("reset")
    assert alarms(start()()) == [("CHECK_FAILED", "api-server")]
    assert cluster.lease is None


def test_one_failed_request_is_logged_and_is_no_outage(cluster, start, monkeypatch):
    items, failures = cluster.items, [ApiError(503, "restarting")]

    def blip(path, **query):
        if failures and path.endswith("services"):
            raise failures.pop()
        return items(path, **query)

    monkeypatch.setattr(cluster, "items", blip)
    failed = {"request": "GET /api/v1/namespaces/ns/services", "error": "cannot list services: restarting"}
    assert start()() == [("API_REQUEST_FAILED", failed)]
    assert cluster.events == []


def test_slow_lists_do_not_make_the_kubelet_restart_it(cluster, monkeypatch):
    elapsed, alive, listed = [0], [], cluster._list
    monkeypatch.setattr(serving, "time", SimpleNamespace(monotonic=lambda: elapsed[0]))
    monitor = Monitor(cluster, settings())

    def slow(*arguments):
        elapsed[0] += 200
        alive.append(monitor.pulse.alive())
        return listed(*arguments)

    monkeypatch.setattr(cluster, "_list", slow)
    monitor.run_once()
    assert alive == [True] * 3


def test_an_exec_that_fails_at_every_first_look_is_logged_once(cluster, start):
    cluster.output["node1", "list"] = itertools.cycle([SourceError("HTTP 429: later"), [row(A, B)]]).__next__
    sweep = start()
    ((_, fields),) = sweep() + sweep() + sweep()
    assert fields["request"] == "GET /api/v1/namespaces/kube-system/pods/cilium-node1/exec"
    assert fields["error"].endswith("HTTP 429: later")


def test_an_unused_backend_is_told_once_for_all_nodes(cluster, start):
    sweep = start()
    cluster.objects["endpointslices"].append(slice_of(C, name="dns-2", ports=[("typo", 1053, "UDP")]))
    ((marker, fields),) = sweep()
    assert (marker, fields["backend"]) == ("UNUSED_BACKEND", C)
    assert sweep() == []
    assert cluster.report["nodes"] == {"node1": OK, "node2": OK}
    assert C in cluster.report["warnings"][0]
    assert sweep.metric("unused_backends", service="ns/dns") == 1


@pytest.mark.parametrize(
    ("changes", "drifting"),
    [({}, []), ({"services": ["ns/dns", "ns/db"]}, ["ns/db"]), ({"all_services": True}, ["ns/db", "ns/gone"])],
)
def test_only_the_watched_services_are_compared(cluster, start, changes, drifting):
    cluster.objects["pods"].pop()
    cluster.objects["services"].append(service("db", ip="10.3.0.20"))
    cluster.output["node1", "list"] += [row(C, ip="10.3.0.20", name="db"), row(C, ip="10.3.0.30", name="gone")]
    assert [fields["service"] for _, fields in start(check_kernel=False, **changes)()] == drifting
    assert len(cluster.requests) < 20


def test_each_node_is_judged_in_its_own_zone(cluster, start):
    cluster.objects["services"] = [service(trafficDistribution="PreferClose")]
    cluster.set_slice(endpoint(A, zone="a"), endpoint(B, zone="b"))
    cluster.objects["nodes"] = [
        {"metadata": {"name": node, "labels": {"topology.kubernetes.io/zone": zone}}}
        for node, zone in (("node1", "a"), ("node2", "b"))
    ]
    cluster.set_agent("node1", A)
    cluster.set_agent("node2", A)
    assert markers(start(agent_options=AgentOptions(topology=True))()) == [("DRIFT", "node2")]


def test_a_fault_on_many_nodes_is_no_flood_of_events(cluster, start):
    cluster.set_nodes([f"n{index}" for index in range(100)])
    cluster.set_slice(A)
    assert len(start()()) == 100
    assert len(cluster.events) == 20
