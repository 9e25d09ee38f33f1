"""Probes and their answers as real datagrams on loopback, and the formats that detectors pass to each other."""

import contextlib
import json
import socket
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors import echo
from eyewall.monitors.dns.health import State
from eyewall.monitors.dns.heartbeat import Heartbeat
from eyewall.monitors.paths import responder
from eyewall.monitors.paths.contacts import Contacts
from eyewall.monitors.paths.groups import Peer, Roster
from eyewall.monitors.paths.report import FAMILIES, MOST_LOSSES, Loss, PathReport, Size
from sandbox.network import free_port
from tests.unit.support import seeded

PATIENT = 10


@pytest.fixture(params=["127.0.0.1", "::1"])
def host(request):
    return request.param


@pytest.fixture
def listening(host):
    port = free_port()
    with contextlib.closing(responder.Responder([host], port)) as listener:
        assert listener.listen() == ""
        yield listener, port


def test_only_our_probes_are_answered_and_never_with_more_bytes(host, listening):
    listener, port = listening
    token = listener.token.encode()
    probes = [token + bytes(length) for length in (4, 5, 1400, 60_000)]
    with socket.socket(echo.socket_family(host), socket.SOCK_DGRAM) as link:
        link.settimeout(PATIENT)
        link.connect((host, port))
        for stranger in (b"", b"x" * 100, token, token[:-1] + b"x" * 100, b"x" + token + bytes(100)):
            link.send(stranger)
        for probe in probes:
            link.send(probe)
            assert len(link.recv(65535)) == len(probe)


def test_the_responder_notes_whose_answers_are_lost_and_keeps_only_a_few(host, listening):
    listener, port = listening
    for number in range(100):
        note = responder.note(f"n{number}", "its-token", unanswered=number > 0)
        echo.Echo(host, port, listener.token.encode() + note, PATIENT, source=host).small()
    heard = listener.unanswered(within=3600)
    assert (heard[0], len(heard)) == (("n1", FAMILIES[":" in host]), MOST_LOSSES)
    assert len(listener.take_callers()) < 100


def test_a_port_that_is_taken_is_an_error_with_its_cause(host, listening):
    assert responder.Responder([host], listening[1]).listen().endswith("Address already in use")


class Narrow:
    """A socket that loses datagrams over a size."""

    def __init__(self, server, most):
        self.server, self.most, self.family = server, most, server.family
        self.fileno, self.sendto = server.fileno, server.sendto

    def recvfrom(self, length):
        packet, sender = self.server.recvfrom(length)
        return packet * (len(packet) <= self.most), sender


@pytest.mark.parametrize(("host", "header", "largest"), [("127.0.0.1", 28, 1304), ("::1", 48, 1449)])
def test_the_largest_size_that_passes_is_found_to_the_byte(host, header, largest):
    with echo.datagram_socket(echo.socket_family(host)) as server:
        server.bind((host, 0))
        threading.Thread(target=echo.answer_probes, args=(Narrow(server, largest - header), b"t"), daemon=True).start()
        asker = echo.Echo(host, server.getsockname()[1], b"t", seconds=2)
        with pytest.raises(TimeoutError):
            asker.full(other_mtu=1450)
        assert (asker.size, asker.largest()) == (1450, largest)


NAMES = st.text("abc-.0", min_size=1, max_size=253)
NUMBERS = st.integers(0, 65535)
ADDRESSES = st.lists(st.ip_addresses().map(str), max_size=2).map(tuple)
FAMILY, SIZE = st.sampled_from(FAMILIES), st.sampled_from(Size)


def few(strategy, most=MOST_LOSSES):
    return st.lists(strategy, max_size=most).map(tuple)


LOSSES = st.builds(Loss, NAMES, NAMES, FAMILY, SIZE, st.booleans(), st.booleans(), NUMBERS, NUMBERS, NUMBERS)
REPORTS = st.builds(
    PathReport,
    *(NAMES, ADDRESSES, NUMBERS, st.just("")),
    *(few(LOSSES), few(st.tuples(FAMILY, SIZE), 4), few(st.tuples(NAMES, FAMILY))),
)


@seeded(50)
@given(st.builds(Heartbeat, st.sampled_from(State), st.just(""), st.booleans(), st.booleans(), st.none() | REPORTS))
def test_a_heartbeat_reads_back(heartbeat):
    assert Heartbeat.parse(heartbeat.as_text()) == heartbeat


@seeded(50)
@given(st.text() | st.dictionaries(st.sampled_from(["format", "dns", "paths"]), st.integers(0, 2)).map(json.dumps))
def test_other_text_is_a_heartbeat_that_knows_nothing(text):
    assert Heartbeat.parse(text) == Heartbeat(State.UNKNOWN)


@seeded(30)
@given(st.builds(Roster, st.integers(1, 500), few(st.builds(Peer, NAMES, NAMES, ADDRESSES))))
def test_a_roster_reads_back(roster):
    assert Roster.parse(roster.as_text()) == roster


@seeded(20)
@given(st.integers(0, 600), st.text())
def test_contacts_read_back_and_keep_the_peer_that_goes_on_answering(visited, stored):
    contacts = Contacts(stored)
    for number in range(visited + 1):
        contacts.add("steady", "IPv4")
        contacts.add(f"n{number}", "IPv4")
    later = Contacts(contacts.as_text())
    assert [later.knows(*path) for path in (("steady", "IPv4"), ("steady", "IPv6"))] == [True, False]
    assert len(contacts.as_text()) <= 1024
