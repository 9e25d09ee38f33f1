import functools

import pytest

from tests.unit.dns_detector.simulation import Simulation
from tests.unit.dns_detector.support import DnsServer


@pytest.fixture
def dns_server():
    started = []

    def start(*arguments, **options):
        started.append(DnsServer(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def simulate(monkeypatch, tmp_path):
    (tmp_path / "none").touch()
    return functools.partial(Simulation, monkeypatch, tmp_path)


@pytest.fixture
def settled(simulate):
    """A cluster whose detectors have met each other."""
    return lambda *arguments, **options: simulate(*arguments, **options).start().run(70)
