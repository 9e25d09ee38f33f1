"""The probe's own program, as the pod runs it, against servers on loopback."""

import contextlib
import json
import socket
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.details import probe_settings
from eyewall.cluster.probes import manifests
from eyewall.cluster.probes.verdicts import Check, Target, Verdict, faults_in
from eyewall.monitors import probe
from sandbox.network import free_port
from tests.unit.support import config, seeded


def command_of(task):
    (container,) = manifests.probe_spec(probe_settings(config()), task)["containers"]
    return [sys.executable, *container["command"][1:], *container["args"]]


@pytest.fixture
def run(tmp_path):
    """Runs a prober that is its own peer, and returns its faults."""

    def run(checks, port=None, listens=True):
        steps = {
            step: {"check": kind, "targets": [each.address for each in targets]}
            for step, (kind, targets) in checks.items()
        }
        task = {"token": "secret", "port": port or free_port(), "listens": listens, "patience": 1.5, "steps": steps}
        # A namespace is not to be had without root, so the prober is told to bind loopback alone.
        command = command_of(task | {"verdict": str(tmp_path / "verdict")})
        command[3] = command[3].replace('bind(("", ', 'bind(("::1" if family == socket.AF_INET6 else "127.0.0.1", ')
        assert "127.0.0.1" in command[3]
        subprocess.run(command, check=True, timeout=60)
        return list(faults_in(Verdict.parse((tmp_path / "verdict").read_text()), "here", checks))

    return run


def towards(host):
    targets = [Target(host, "peer", "peer")]
    return {
        "small-packets": Check("small", targets),
        "large-packets": Check("large", targets),
        "new-service": Check("service", targets),
    }


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_peer_that_answers_passes(run, host):
    assert run(towards(host)) == []


def test_large_packets_and_the_service_are_not_judged_where_small_ones_fail(run):
    found = [(fault.step, fault.cause, fault.was_tried) for fault in run(towards("127.0.0.1"), listens=False)]
    assert found == [
        ("small-packets", "peer: connection refused", True),
        ("large-packets", "peer: small packets fail", False),
        ("new-service", "peer: small packets fail", False),
    ]


@pytest.mark.parametrize(("cut_off", "judged"), [("1", ["v4", "v6"]), ("3", ["v6"]), ("4", ["v4"])])
def test_a_service_is_judged_while_a_backend_of_its_family_is_in_reach(cut_off, judged):
    peers = [Target(address, "peer", address) for address in ("192.0.2.1", "192.0.2.2", "2001:db8::1")]
    service = [Target("192.0.2.9", "", "v4"), Target("2001:db8::9", "", "v6")]
    steps = {"small-packets": {"failed": cut_off, "causes": []}, "new-service": {"failed": "3", "causes": []}}
    checks = {"small-packets": Check("small", peers), "new-service": Check("service", service)}
    faults = faults_in(Verdict.parse(json.dumps({"seconds": 0, "steps": steps})), "n", checks)
    assert [fault.subject for fault in faults if fault.step == "new-service" and fault.was_tried] == judged


def test_after_a_lost_query_several_are_asked_at_once(monkeypatch):
    lost, together = ["the first"], threading.Barrier(6)

    def resolve(_, **__):
        if lost:
            raise probe.CheckError(lost.pop())
        together.wait(60)

    monkeypatch.setattr(probe, "resolve", resolve)
    task = {"patience": 30, "steps": {"cluster-dns": {"check": "name", "targets": ["a."]}}}
    assert probe.run_checks(task, probe.Peer("token", 1))["steps"] == {"cluster-dns": {"failed": "0", "causes": []}}


def test_another_server_at_the_address_is_no_pass(run):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def greet():
            with contextlib.suppress(OSError):
                while True:
                    with server.accept()[0] as link:
                        link.recv(1000)
                        link.sendall(b"HTTP/1.1 400 Bad Request")

        threading.Thread(target=greet, daemon=True).start()
        port = server.getsockname()[1]
        checks = {
            "new-service": Check("service", [Target("127.0.0.1", "it")]),
            "apiserver": Check("apiserver", [Target(f"127.0.0.1:{port}", "it")]),
        }
        faults = run(checks, port, listens=False)
        server.shutdown(socket.SHUT_RDWR)
    assert [fault.step for fault in faults] == list(checks)
    assert faults[0].cause == "it: something else answers"


@pytest.mark.parametrize(
    ("code", "known_name", "fresh_name"),
    [(socket.EAI_NONAME, "NXDOMAIN", None), (socket.EAI_AGAIN, "SERVFAIL or no answer", "SERVFAIL or no answer")],
)
def test_nxdomain_passes_only_for_a_fresh_name(monkeypatch, code, known_name, fresh_name):
    def refuse(*_, **__):
        raise socket.gaierror(code, "")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)

    def cause(ask):
        try:
            ask("fresh.corp.example.")
        except probe.CheckError as failure:
            return str(failure)

    assert (cause(probe.resolve), cause(probe.ask_zone)) == (known_name, fresh_name)


def test_the_kubelet_expands_nothing_and_linux_takes_every_argument():
    zones = [f"$(ZONE){number}.{'x' * 60}" for number in range(5000)]
    command = command_of({"zones": zones})
    assert not any("$" in word or len(word) >= 128 * 1024 for word in command)
    assert json.loads("".join(command[4:])) == {"zones": zones}


@seeded(100)
@given(
    st.integers(0, 5000).flatmap(lambda size: st.tuples(st.just(size), st.sets(st.integers(0, size)))), st.booleans()
)
def test_a_verdict_names_exactly_the_failed_targets_in_what_a_kubelet_reports(drawn, inverted):
    size, chosen = drawn
    failed = [index for index in range(size) if (index in chosen) != inverted]
    causes = dict.fromkeys(failed, "x" * 500)
    text = json.dumps({"seconds": 0, "steps": {"stub-dns": probe._brief([causes.get(index) for index in range(size)])}})
    check = Check("zone", [Target("", "zone", str(index)) for index in range(size)])

    assert len(text) < 2000
    assert [int(fault.subject) for fault in faults_in(Verdict.parse(text), "n", {"stub-dns": check})] == failed


JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("seconds steps a failed causes".split()), inner)
    ),
)


@seeded(200)
@given(JSON.map(json.dumps) | st.text())
def test_other_text_is_never_a_pass(text):
    verdict = Verdict.parse(text)
    assert verdict is None or list(faults_in(verdict, "n", {"apiserver": Check("apiserver", [Target("a", "a")])}))
