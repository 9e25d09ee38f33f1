"""A monitor on a cluster in memory."""

import shlex

import pytest

from eyewall.monitors.service_map import look
from eyewall.monitors.service_map.main import Monitor
from tests.unit.service_map import support


@pytest.fixture
def cluster(monkeypatch):
    fake = support.FakeCluster()
    monkeypatch.setattr(look, "run_in_pod", fake.run_in_pod)
    monkeypatch.setattr(look, "read_socket", fake.read_socket)
    return fake


@pytest.fixture
def start(cluster, capsys):
    """Returns a function that sweeps once and gives the new log lines, each as its marker and fields."""

    def start(**changes):
        monitor = Monitor(cluster, support.settings(**changes))

        def sweep():
            monitor.run_once()
            lines = [shlex.split(line)[1:] for line in capsys.readouterr().out.splitlines()]
            return [
                (marker.removeprefix("CILIUM_SERVICE_MAP_"), dict(w.split("=", 1) for w in words))
                for marker, *words in lines
            ]

        def metric(name, **labels):
            samples = (sample for family in monitor.metrics.collect() for sample in family.samples)
            return next(
                (s.value for s in samples if (s.name, s.labels) == (f"eyewall_service_map_{name}", labels)), None
            )

        sweep.metric = metric
        return sweep

    return start
