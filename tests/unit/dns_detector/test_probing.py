"""The queries against DNS servers on loopback, over IPv4 and IPv6."""

import pytest

from eyewall.monitors.dns import addresses, queries
from eyewall.monitors.dns.diagnosis import Cause, DnsService, Server
from eyewall.monitors.dns.directory import Directory
from eyewall.monitors.dns.prober import PODS_PER_HEALTHY_ROUND, Prober
from eyewall.monitors.runtime.kube import Address
from tests.unit.dns_detector.memory_api import SERVICES, MemoryApi
from tests.unit.dns_detector.support import FQDN, settings

# Long where an answer is expected, for a busy machine; short where none is.
PATIENT, BRIEF = 10, 0.6


@pytest.fixture(params=["127.0.0.1", "::1"])
def loopback(request):
    return request.param


@pytest.fixture
def resolver_of(tmp_path):
    def build(server, search="kube-system.svc.cluster.local svc.cluster.local cluster.local", timeout=PATIENT):
        file = tmp_path / "resolv.conf"
        file.write_text(f"search {search}\nnameserver {server.address}\noptions ndots:5\n")
        resolver = queries.pod_resolver(file, timeout)
        resolver.port = server.port
        return resolver

    return build


def at(server):
    return Server(server.address, server.port)


def test_the_lookup_follows_the_search_path(dns_server, resolver_of, loopback):
    server = dns_server(loopback)
    assert queries.look_up_service(resolver_of(server), PATIENT) == ""
    assert server.questions[-1] == (FQDN, "A")
    assert queries.look_up_service(resolver_of(server, "svc.other.example"), PATIENT) == "kubernetes.default: NXDOMAIN"


def test_an_ipv6_only_cluster_resolves(dns_server, resolver_of):
    server = dns_server("::1", {(FQDN, "AAAA"): "fd00:3::1"})
    assert queries.look_up_service(resolver_of(server), PATIENT) == ""
    assert queries.ask(at(server), FQDN, "AAAA", PATIENT).error == ""
    assert queries.ask(at(server), FQDN, "A", PATIENT).error == f"no A record for {FQDN}"


@pytest.mark.parametrize(
    ("mode", "timeout", "error"), [("hung", BRIEF, "no answer"), ("servfail", PATIENT, "SERVFAIL")]
)
def test_a_failed_lookup_says_why(dns_server, resolver_of, mode, timeout, error):
    resolver = resolver_of(dns_server(mode=mode), timeout=timeout)
    assert queries.look_up_service(resolver, timeout) == f"kubernetes.default: {error}"


def test_a_pod_without_a_nameserver_fails_its_lookup(tmp_path):
    (tmp_path / "resolv.conf").write_text("")
    resolver = queries.pod_resolver(tmp_path / "resolv.conf", BRIEF)
    assert queries.look_up_service(resolver, BRIEF) == "kubernetes.default: no nameserver"


@pytest.mark.parametrize(
    ("mode", "timeout", "error", "delivered"),
    [
        ("answer", PATIENT, "", True),
        ("servfail", PATIENT, f"SERVFAIL for {FQDN}", True),
        ("garbage", PATIENT, "a malformed answer (ShortHeader)", True),
        ("closed", PATIENT, "connection refused", True),
        ("hung", BRIEF, "accepts connections but does not answer", True),
        ("tcp-only", 1.5, "answers over TCP but not over UDP", False),
    ],
)
def test_a_pods_own_fault_is_told_from_the_networks(dns_server, loopback, mode, timeout, error, delivered):
    server = dns_server(loopback, mode=mode)
    if mode == "closed":
        server.close()
    reply = queries.ask_pod(at(server), FQDN, "A", timeout)
    assert (reply.error, reply.delivered) == (error, delivered)


def test_the_outside_question_is_not_repeated_while_coredns_would_have_cached_it(dns_server, resolver_of):
    server = dns_server(records={("example.org", "A"): "192.0.2.1"})
    for now in range(0, 40, 5):
        assert queries.look_up_outside(resolver_of(server), "example.org", PATIENT, now) == ""
    assert len(set(server.questions)) == 8
    assert queries.look_up_outside(resolver_of(server), "typo.example", PATIENT, 0) == "typo.example: NXDOMAIN"


class KnownDirectory:
    """Gives the next Service at each refresh, and then stays with the last."""

    def __init__(self, *services):
        self.service, *self._later = services

    def refresh_if_old(self):
        return False

    def refresh(self):
        changed = bool(self._later)
        if changed:
            self.service = self._later.pop(0)
        return changed


def service_of(vip, *pods):
    return DnsService("coredns", (at(vip),), tuple(map(at, pods)))


def test_a_pod_that_has_just_left_the_service_is_no_fault(dns_server, resolver_of):
    vip, old, new = dns_server(), dns_server(), dns_server()
    old.close()
    rollout = KnownDirectory(service_of(vip, old), service_of(vip, new))
    assert Prober(settings(), resolver_of(vip), rollout, ["10.2.0.9"]).probe().fault is None
    stuck = KnownDirectory(service_of(vip, old))
    assert Prober(settings(), resolver_of(vip), stuck, ["10.2.0.9"]).probe().fault.cause is Cause.COREDNS


def test_node_local_dns_is_probed_on_both_paths(dns_server, resolver_of):
    cache, vip, pod = dns_server("::1"), dns_server(), dns_server()
    prober = Prober(settings(), resolver_of(cache), KnownDirectory(service_of(vip, pod)), ["10.2.0.9"])
    assert prober.probe().fault is None
    cache.mode = "servfail"
    result = prober.probe()
    assert (result.resolved, result.fault.cause) == (False, Cause.RESOLVER)
    cache.mode = "answer"
    vip.close()
    result = prober.probe()
    assert (result.resolved, result.fault.cause) == (True, Cause.SERVICE_ROUTING)


def test_each_family_that_the_pod_has_is_probed(dns_server, resolver_of):
    four, six, broken = dns_server(), dns_server("::1"), dns_server("::1", mode="servfail")
    directory = KnownDirectory(DnsService("coredns", (at(four), at(broken)), (at(four), at(six))))
    assert Prober(settings(), resolver_of(four), directory, ["10.2.0.9"]).probe().fault is None
    fault = Prober(settings(), resolver_of(four), directory, ["10.2.0.9", "fd00:2::9"]).probe().fault
    assert fault.cause is Cause.SERVICE_ROUTING
    assert "::1" in fault.detail


def test_many_pods_are_asked_in_turns_until_one_fails(dns_server, resolver_of):
    vip, pods = dns_server(), [dns_server() for _ in range(2 * PODS_PER_HEALTHY_ROUND)]
    prober = Prober(settings(), resolver_of(vip), KnownDirectory(service_of(vip, *pods)), ["10.2.0.9"])
    prober.probe()
    prober.probe()
    assert [len(pod.questions) for pod in pods] == [1] * len(pods)
    pods[-1].mode = "servfail"
    assert all(prober.probe().fault for _ in range(3))


def test_the_directory_takes_the_first_service_that_exists_and_keeps_it_through_an_outage():
    api = MemoryApi()
    directory = Directory(api.client("a"), "kube-system", ["coredns", "kube-dns"], max_age=30)
    directory.refresh()
    assert directory.service == DnsService("coredns or kube-dns")
    service = {"metadata": {"name": "kube-dns"}, "spec": {"clusterIPs": ["10.3.0.10"]}}
    uid = api.store(SERVICES, service)["metadata"]["uid"]
    assert directory.refresh()
    api.down = {"a"}
    assert not directory.refresh()
    assert directory.service == DnsService("kube-dns", (Server("10.3.0.10"),), uid=uid)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost", "proxy.example"])
def test_a_loopback_endpoint_is_never_dialled_from_a_pod(dns_server, host):
    server = dns_server(records={("proxy.example", "A"): "127.0.0.1"})
    names = addresses.HostNames([queries.resolver_at(server.address, server.port)], PATIENT)
    assert addresses.direct_addresses(host, 7445, names) == []


def test_a_host_name_resolves_without_the_clusters_dns(dns_server):
    records = {("api.example", "A"): "192.0.2.1", ("api.example", "AAAA"): "2001:db8::1"}
    servers = [dns_server(mode="servfail"), dns_server("::1", records)]
    names = addresses.HostNames([queries.resolver_at(server.address, server.port) for server in servers], PATIENT)
    expected = [Address("192.0.2.1", 6443, "api.example"), Address("2001:db8::1", 6443, "api.example")]
    assert addresses.direct_addresses("api.example", 6443, names) == expected
