"""A monitor's log, port and end."""

import http.client
import signal
import subprocess
import sys
import textwrap

import pytest
from prometheus_client import CollectorRegistry, Gauge

from eyewall.monitors.runtime.process import log
from eyewall.monitors.runtime.serving import Pulse, serve


def start(program):
    source = "from eyewall.monitors.runtime.process import run\n" + textwrap.dedent(program)
    return subprocess.Popen([sys.executable, "-uc", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_text_from_outside_cannot_forge_a_line(capsys):
    log("MARKER", plain="10.0.0.1:53/UDP", empty="", odd='a "b"\nFORGED')
    assert capsys.readouterr().out.split(" ", 1)[1] == 'MARKER plain=10.0.0.1:53/UDP empty= odd="a \\"b\\"\\nFORGED"\n'


def test_sigterm_ends_it_though_work_and_farewell_are_stuck():
    with start("""
        import threading
        from concurrent.futures import ThreadPoolExecutor
        def stuck(word):
            print(word)
            threading.Event().wait()
        run(lambda: ThreadPoolExecutor().submit(stuck, "working").result(), lambda: stuck("farewell"))
    """) as process:
        assert process.stdout.readline() == "working\n"
        process.send_signal(signal.SIGTERM)
        try:
            assert process.communicate(timeout=60) == ("farewell\n", "")
        finally:
            process.kill()
    assert process.returncode == 0


def test_a_crash_ends_the_process_so_that_it_is_restarted():
    with start("run(lambda: 1 / 0)") as process:
        assert "ZeroDivisionError" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_metrics_and_health_are_served_on_both_families(host):
    def get(path):
        connection = http.client.HTTPConnection(host, server.server_address[1], timeout=60)
        connection.request("GET", path)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    registry = CollectorRegistry()
    Gauge("answer", "A number.", registry=registry).set(42)
    pulses = [Pulse(3600)]
    with serve(0, registry, lambda: pulses[-1].alive()) as server:
        assert "answer 42.0" in get("/metrics")[1]
        assert get("/healthz")[0] == 200
        assert get("/other")[0] == 404
        pulses.append(Pulse(-1))
        assert get("/healthz")[0] == 503
