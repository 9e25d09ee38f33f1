"""Names that CoreDNS would deny, its plugins, and what its cache may keep."""

import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.components.coredns.corefile import corefile
from eyewall.config import reverse_zones
from eyewall.config.checks.dns_names import check_host, zones_above
from tests.unit.support import DUAL_STACK, config, errors, seeded, warnings

DOMAIN = {"clusterDomainSuffix": "k8s.corp"}
INSIDE = {**DOMAIN, "apiserver": {"host": "api.k8s.corp"}}
STALE = {"cache": {"serveStaleSeconds": 600}}


def block(zone, *plugins):
    return {"coredns": {"extraServerBlocks": ["\n".join([f"{zone} {{", *plugins, "}"])]}}


def on(release):
    return {"images": {"coredns": f"example.com/coredns{release}"}}


@pytest.mark.parametrize(
    ("apiserver", "setting"),
    [
        ({"host": "api.k8s.corp"}, "apiserver.host"),
        ({"host": "https://k8s.corp:6443"}, "apiserver.host"),
        ({"loadBalancer": {"domain": "lb.a.k8s.corp"}}, "apiserver.loadBalancer.domain"),
        ({"localProxy": {}, "controlPlane": ["one.k8s.corp"]}, "apiserver.controlPlane"),
    ],
)
@pytest.mark.parametrize("external", [False, True])
def test_an_api_server_in_the_clusters_domain_gets_a_warning(apiserver, setting, external):
    (line,) = warnings(**DOMAIN, apiserver=apiserver, coredns={"external": external})
    assert line.startswith(setting)
    assert "denies that name to every pod" in line


@pytest.mark.parametrize(
    "settings",
    [
        {**DOMAIN, "apiserver": {"host": "api.notk8s.corp"}},
        {**INSIDE, "coredns": {"stubZones": {"api.k8s.corp.": "192.0.2.53"}}},
        {**INSIDE, **block("api.k8s.corp", "hosts {", "192.0.2.10 api.k8s.corp", "}")},
        {"apiserver": {"host": "192.0.2.10"}, "coredns": {"upstreams": []}},
        {"coredns": {"upstreams": []}, "monitors": {"dns": {"fallbackResolvers": ["192.0.2.53"]}}},
        {**DOMAIN, **block("corp", "kubernetes k8s.corp", "forward . 192.0.2.53")},
        {"coredns": {"stubZones": {"9.10.in-addr.arpa": "192.0.2.53"}}},
        {
            "coredns": {"upstreams": [], "stubZones": {"example.com.": "192.0.2.53"}},
            "monitors": {"dns": {"outsideName": "example.com"}},
        },
    ],
)
def test_names_that_resolve_pass_in_silence(settings):
    assert warnings(**settings) == []


@pytest.mark.parametrize(
    ("coredns", "words"),
    [
        ({"upstreams": []}, "api.example.com does not resolve in pods"),
        ({"stubZones": {"10.in-addr.arpa": "192.0.2.53"}}, "reverse lookups"),
        ({"cache": {"capacity": 1_000_000}}, "may not fit the memory limit of 170Mi"),
        ({**STALE, "upstreams": []}, "serveStaleSeconds: has no effect"),
    ],
)
def test_doubtful_dns_gets_a_warning(coredns, words):
    assert any(words in line for line in warnings(coredns=coredns))


@pytest.mark.parametrize("settings", [{"coredns": {"stubZones": {"corp": "192.0.2.53"}}}, block("corp.:53", "whoami")])
def test_a_zone_above_the_clusters_domain_is_refused(settings):
    (line,) = errors(**DOMAIN, **settings)
    assert "the zone corp holds clusterDomainSuffix k8s.corp" in line


def test_a_host_that_a_program_passes_is_judged_like_a_setting():
    (problem,) = check_host(config(**DOMAIN), "api.k8s.corp", "apiserver_host")
    assert (problem.setting, problem.severity) == ("apiserver_host", "warning")


def test_every_plugin_of_the_default_release_is_known():
    """The names in plugin.cfg of CoreDNS 1.13.1, but for `reload` and `health`, which are refused for a reason."""
    names = """root metadata geoip cancel tls quic timeouts multisocket nsid bufsize bind debug trace ready pprof
        prometheus errors log dnstap local dns64 acl any chaos loadbalance tsig cache rewrite header dnssec autopath
        minimal template transfer hosts route53 azure clouddns k8s_external kubernetes file auto secondary etcd loop
        forward grpc erratic whoami on sign view nomad"""
    assert config().coredns_release == (1, 13, 1)
    assert warnings(**block("a.example", *(f"{name} . 192.0.2.1" for name in names.split()))) == []


def test_a_plugin_must_be_in_the_release_that_runs():
    assert "CoreDNS 1.13.1 has no plugin proxyproto" in errors(**block("a.example", "proxyproto"))[0]
    assert "1.12.2 or later" in errors(**block("a.example", "quic {", "max_streams 9", "}"), **on(":v1.11.3"))[0]
    assert warnings(**block("a.example", "proxyproto"), **on(":v1.14.3")) == []
    assert warnings(**block("a.example", "quic"), **on(":v0.1.0")) == []
    assert warnings(**block("a.example", "hosts {", "shed", "}")) == []


def lines_of(**settings):
    return [line.strip() for line in corefile(config(**settings)).splitlines()]


@pytest.mark.parametrize("image", [{}, on(":v1.9.4")])
def test_the_clusters_zones_stay_out_of_a_cache_that_serves_stale(image):
    """https://github.com/coredns/coredns/issues/5296"""
    lines = lines_of(coredns={**STALE, "stubZones": {"corp": "192.0.2.53"}}, **DUAL_STACK, **image)
    root, stub = lines[: lines.index("corp:53 {")], lines[lines.index("corp:53 {") :]
    addresses = ["10.20.0.1", "10.23.255.1", "10.3.0.10", "fd00:20:0:ff::1", "fd00:3::a"]
    for kind in ("success", "denial"):
        (zones,) = [set(line.split()[2:]) for line in root if line.startswith(f"disable {kind} ")]
        assert "cluster.local" in zones
        assert all(zones & zones_above(ipaddress.ip_address(each).reverse_pointer) for each in addresses)
        assert not zones & zones_above("1.2.0.192.in-addr.arpa")
    assert "serve_stale 600s" in root
    assert stub[-4:] == ["cache 30 {", "serve_stale 600s", "}", "}"]


@pytest.mark.parametrize("release", [":v1.9.3", ":custom", "@sha256:" + "a" * 64])
def test_a_release_that_may_be_old_gets_options_that_every_release_knows(release):
    lines = lines_of(coredns=STALE, **on(release))
    assert {"ttl 0", "success 9984 30 0", "denial 9984 30 0", "serve_stale 600s"} <= set(lines)
    assert not any(line.startswith("disable") for line in lines)


def test_without_stale_answers_the_clusters_names_are_cached():
    assert not any(line.startswith(("disable", "ttl")) for line in lines_of(coredns={"cache": {"prefetch": 5}}))


@seeded(200)
@given(st.ip_addresses(), st.integers(0, 128))
def test_a_reverse_zone_is_the_narrowest_that_holds_its_range(address, bits):
    network = ipaddress.ip_network((address, bits % (address.max_prefixlen + 1)), strict=False)
    shared = zones_above(network[0].reverse_pointer) & zones_above(network[-1].reverse_pointer)
    assert reverse_zones.holding(network) == max(shared, key=len)


@pytest.mark.parametrize(
    ("coredns", "added", "removed"),
    [
        ({"forward": {"maxConcurrent": 1000}}, {"max_concurrent 1000"}, set()),
        ({"recordTtlSeconds": 30}, {"ttl 30"}, set()),
        ({"podRecords": "verified"}, {"pods verified"}, {"pods insecure"}),
        ({"queryLog": "all"}, {"log"}, {"log .", "class error"}),
        ({"queryLog": "none"}, set(), {"log .", "class error"}),
        ({"cache": {"clusterNames": False}}, {"disable success cluster.local", "disable denial cluster.local"}, set()),
    ],
)
def test_a_setting_changes_only_its_lines(coredns, added, removed):
    before, after = ({line.removesuffix(" {") for line in lines} for lines in (lines_of(), lines_of(coredns=coredns)))
    assert (after - before, before - after) == (added, removed)
    assert warnings(coredns=coredns) == []


@pytest.mark.parametrize(
    ("coredns", "setting"),
    [
        ({"cache": {"clusterNames": False}}, "cache.clusterNames"),
        (STALE | {"recordTtlSeconds": 30}, "recordTtlSeconds"),
    ],
)
def test_leaving_the_cluster_out_of_the_cache_needs_a_release_that_can(coredns, setting):
    (line,) = errors(coredns=coredns, **on(":v1.9.3"))
    assert line.startswith(f"coredns.{setting}: ") and "1.9.4 or later" in line
    assert warnings(coredns=coredns, **on(":v1.9.4")) == []


def test_a_limit_on_forwarding_without_upstreams_gets_a_warning():
    found = warnings(coredns={"upstreams": [], "forward": {"maxConcurrent": 10}})
    assert "coredns.forward.maxConcurrent: has no effect, since upstreams is empty. Remove it." in found
