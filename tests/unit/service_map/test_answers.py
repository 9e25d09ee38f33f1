"""The monitor with its real client, against a server whose answers fail or make no sense."""

import copy
import json
import socket
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.service_map import look
from eyewall.monitors.service_map.main import Monitor
from eyewall.monitors.service_map.settings import AgentOptions
from tests.unit.monitor_runtime import conftest as servers
from tests.unit.monitor_runtime.test_exec import sending
from tests.unit.service_map import support
from tests.unit.service_map.support import A, B, C, agent_pod, endpoint, kernel_rows, row, service, slice_of
from tests.unit.support import seeded

authority, start_server, client_of = servers.authority, servers.start_server, servers.client_of

SETTINGS = support.settings(agent_options=AgentOptions(topology=True), timeout_seconds=60)
LISTS = ["pods", "services", "endpointslices", "nodes"]
ABSENT = object()
ODD_VALUES = [ABSENT, None, {}, [], [None], [[]], {"a": {}}, "", "x", "\ud800", 0, -1, 1.5, float("inf"), True]


def objects():
    """One of each kind, with every field that the monitor reads."""
    ports = [{"name": "dns", "port": 53, "nodePort": 30053, "protocol": "UDP"}]
    policies = {"internalTrafficPolicy": "Cluster", "externalTrafficPolicy": "Cluster", "trafficDistribution": "Other"}
    addresses = {"type": "LoadBalancer", "clusterIPs": [support.IP], "externalIPs": ["192.0.2.1"]}
    status = {"loadBalancer": {"ingress": [{"ip": "192.0.2.2", "ipMode": "VIP"}]}}
    found = {
        "pods": agent_pod("node1", deletionTimestamp="2020-01-02T00:00:00Z"),
        "services": service("dns", support.IP, {"a": "b"}, {"a": "b"}, status, ports=ports, **policies, **addresses),
        "endpointslices": slice_of(endpoint(A, zone="a"), B, resourceVersion="1", annotations={"a": "b"}),
        "nodes": {"metadata": {"name": "node1", "labels": {"topology.kubernetes.io/zone": "a"}}},
    }
    return json.loads(json.dumps(found))


def answers(*backends):
    """Every answer of one sweep, by the last part of its path. An exec has three parts."""
    lists = {kind: {"metadata": {"resourceVersion": "1"}, "items": [item]} for kind, item in objects().items()}
    return lists | {
        "kubernetes": {"metadata": {}, "endpoints": [], "ports": [{"port": 6443}]},
        "events": {"metadata": {"name": "a"}},
        "monitor-1": {"metadata": {"name": "monitor-1"}},
        "list": [row(*backends)],
        "kernel": kernel_rows(*backends),
        "status": {"status": "Success", "message": ""},
    }


def places(value, path=()):
    """The path of every part of a document, and that part."""
    yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, key))


def mutated(document, path, value):
    if not path:
        return b"" if value is ABSENT else copy.deepcopy(value)
    changed = copy.copy(document)
    if path[1:] or value is not ABSENT:
        changed[path[0]] = mutated(document[path[0]], path[1:], value)
    else:
        del changed[path[0]]
    return changed


def encoded(document):
    return document if isinstance(document, bytes) else json.dumps(document).encode()


class Api:
    """Gives `answers`, each with the status in `statuses`."""

    def __init__(self, server, client_of):
        self.answers, self.statuses = answers(A, B), {}
        self.server, self._client_of = server, client_of
        server.answer = self._answer
        self.restart_the_monitor()

    def restart_the_monitor(self, **changes):
        self.monitor = Monitor(self._client_of(self.server), support.settings(**vars(SETTINGS) | changes))

    def sweep(self):
        """Returns the last report that the monitor tried to write."""
        self.server.seen.clear()
        self.monitor.run_once()
        return json.loads(self.requests_for("monitor-1")[-1]["body"]["metadata"]["annotations"]["report"])

    def requests_for(self, name):
        return [each for each in self.server.seen if urlsplit(each["path"]).path.endswith(f"/{name}")]

    def _answer(self, request):
        request.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = urlsplit(request.path).path.rpartition("/")[2]
        if name in self.statuses:
            return self.statuses[name], self.answers.get("refusal", {"message": "not today"})
        if name != "exec":
            return 200, self.answers[name]
        streams = {"list": b"\x01", "kernel": b"\x01", "status": b"\x03"}
        return sending(*(stream + encoded(self.answers[part]) for part, stream in streams.items()))(request)


@pytest.fixture
def api(start_server, client_of):
    return Api(start_server(), client_of)


def state_in(report):
    return report["nodes"].get("node1", {"state": "unknown"})["state"]


def test_lists_reach_the_server_as_cached_or_exact(api):
    assert state_in(api.sweep()) == "ok"
    cached = [kind for kind in LISTS if "resourceVersion=0" in api.requests_for(kind)[0]["path"]]
    assert cached == ["pods", "nodes"]


@pytest.mark.parametrize("status", [200, 403, 500])
@pytest.mark.parametrize("name", [*LISTS, "exec", "monitor-1", "kubernetes"])
def test_a_request_that_keeps_failing_is_logged_once_with_its_cause(api, capsys, name, status):
    api.statuses[name] = status
    for _ in range(3):
        report = api.sweep()
        assert (state_in(report) == "ok") == (name == "kubernetes")
    (line,) = capsys.readouterr().out.splitlines()
    assert "_FAILED" in line
    assert status == 200 or f"HTTP {status}: not today" in line
    api.statuses.clear()
    assert state_in(api.sweep()) == "ok"
    assert "RECOVERED" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["pods", "exec", "monitor-1"])
def test_another_cause_is_logged_too(api, capsys, name):
    for api.statuses[name] in (403, 403, 500, 500):
        api.sweep()
    assert ["HTTP 403" in line for line in capsys.readouterr().out.splitlines()] == [True, False]


def test_a_refused_event_is_logged_once(api, capsys):
    api.answers, api.statuses = answers(A), {"events": 403}
    assert [state_in(api.sweep()) for _ in range(3)] == ["drift"] * 3
    assert capsys.readouterr().out.count("HTTP 403") == 1


@pytest.mark.parametrize("name", [*LISTS, "list", "kernel", "status"])
@pytest.mark.parametrize("answer", [b"", b"<html>", b"\xff", b"7", b'[{"a":' * 5000], ids=lambda text: str(text[:6]))
def test_after_an_answer_that_is_no_object_a_healthy_node_is_unknown(api, name, answer):
    assert state_in(api.sweep()) == "ok"
    api.answers[name] = answer
    assert state_in(api.sweep()) == "unknown"


@pytest.mark.parametrize("status", [{}, [], None, "Success", {"status": None}, {"status": "Failure", "message": [1]}])
def test_an_exec_counts_only_if_its_status_says_success(api, status):
    api.answers["status"] = status
    assert state_in(api.sweep()) == "unknown"


def test_no_mutation_of_any_answer_crashes_it_or_makes_a_drifting_node_ok(api):
    # The agent is wrong in more ways than one mutation could put right.
    right = answers(C) | {"refusal": {"message": "not today"}}

    @seeded(120)
    @given(st.sampled_from(sorted(right)), st.sampled_from(ODD_VALUES), st.booleans(), st.data())
    def sweep(name, value, is_audit, data):
        path = data.draw(st.sampled_from([path for path, _ in places(right[name])]))
        api.answers = right | {name: mutated(right[name], path, value)}
        refusable = st.sampled_from([*LISTS, "exec", "events", "monitor-1"])
        api.statuses = {data.draw(refusable): 500} if name == "refusal" else {}
        api.restart_the_monitor(pod_uid="uid-1" if is_audit else "uid-2")
        assert state_in(api.sweep()) != "ok"

    sweep()


@pytest.mark.parametrize("kind", LISTS)
def test_every_field_of_the_wrong_type_makes_the_node_unknown(cluster, monkeypatch, kind):
    # Selectors are the server's job, and would trip over the mutations first.
    monkeypatch.setattr(cluster, "_list", lambda found, path, *_: copy.deepcopy(found[path.rpartition("/")[2]]))
    monkeypatch.setattr(look, "run_in_pod", lambda *_: (encoded(each) for each in ([row(A, B)], kernel_rows(A, B))))

    def state_with(item):
        cluster.objects = {name: [each] for name, each in (objects() | {kind: item}).items()}
        Monitor(cluster, SETTINGS).run_once()
        return state_in(cluster.report)

    right = objects()[kind]
    assert state_with(right) == "ok"
    for path, original in places(right):
        for value in ODD_VALUES:
            state = state_with(mutated(right, path, value))
            # A field that is absent, null or of the right type makes another valid object, which must not crash it.
            if value not in (ABSENT, None) and type(value) is not type(original):
                assert state == "unknown", (path, value)
