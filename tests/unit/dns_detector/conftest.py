import pytest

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
