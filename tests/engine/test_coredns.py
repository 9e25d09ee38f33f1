"""The real CoreDNS starts on each setting of the root block, and answers as the setting says."""

import contextlib
import itertools
import ssl
import time

import pytest
from hypothesis import given

from eyewall.config import ConfigError, name_patterns, versions
from eyewall.config.checks.dns_options import SINCE
from sandbox import SandboxError, coredns, toolchain
from sandbox.certificates import Authority
from sandbox.control_plane import ControlPlane
from sandbox.processes import run
from sandbox.waiting import wait_for
from tests.engine.dns_servers import OUTSIDE, CoreDns, Resolver
from tests.unit.model.test_dns_root_block import EVERY_OPTION, PATTERNS, with_option
from tests.unit.support import config, seeded

FIRST, SECOND = "192.0.2.53", "192.0.2.54"
API_NAME, API_ADDRESS = "kubernetes.default.svc.cluster.local", "10.3.0.1"


@pytest.fixture(scope="module")
def programs():
    return {"default": coredns.built(), "old": toolchain.program("coredns")}


@pytest.fixture(scope="module")
def plane(programs, tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane")) as plane:
        yield plane


def release_of(program):
    return run([program, "-version"]).split()[0].removeprefix("CoreDNS-")


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def upstream(cleanup):
    return Resolver(cleanup)


@pytest.fixture
def start(programs, plane, upstream, cleanup, tmp_path):
    def started(settings, *, release="default", tag=None, resolvers=None, **environment):
        program = programs[release]
        image = f"example.com/coredns:v{tag or release_of(program)}"
        chosen = config(coredns={"upstreams": [FIRST], **settings}, images={"coredns": image})
        return CoreDns(
            program, chosen, resolvers or {FIRST: upstream}, plane.kubeconfig, tmp_path, cleanup, **environment
        )

    return started


def test_the_build_is_the_default_release(programs):
    assert versions.IMAGES["coredns"].endswith(f":v{release_of(programs['default'])}")


@pytest.mark.parametrize("release", ["default", "old"])
def test_it_starts_on_every_option_that_is_accepted_for_its_release_and_on_no_other(start, programs, release):
    running = versions.parse_version(release_of(programs[release]))
    settings = {}
    for name, value in EVERY_OPTION.items():
        if running >= SINCE.get(name, ()):
            settings = with_option(settings, name, value)
            continue
        alone = with_option({"cache": {"serveStaleSeconds": 60}}, name, value)
        with pytest.raises(ConfigError, match=name):
            start(alone, release=release)
        # An image with no version in its tag is trusted, so the same option then reaches CoreDNS.
        with pytest.raises(SandboxError, match="exited"):
            start(alone, release=release, tag="custom")
    assert start(settings, release=release).addresses("www.example") == [OUTSIDE]


def test_answers_denials_and_records_live_as_long_as_their_rules_say(start):
    rules = {"success": {"ttlSeconds": 100, "minTtlSeconds": 50}, "denial": {"ttlSeconds": 20}, "clusterNames": False}
    server = start({"cache": rules, "recordTtlSeconds": 7})
    assert [server.ttl(name) for name in ("www.example", "brief.example", "missing.example")] == [100, 50, 20]
    # The limits hold even for names that the cache leaves out, which is why that gets a warning.
    assert (server.ttl(API_NAME), start({"recordTtlSeconds": 7}).ttl(API_NAME)) == (50, 7)


def test_what_the_cache_leaves_out_is_asked_for_again(start, upstream):
    rules = {"success": {"disable": "live.example"}, "denial": {"disable": "."}, "servfailSeconds": 0}
    server = start({"cache": {"ttlSeconds": 600, **rules}, "stubZones": {"b.live.example": FIRST}})
    usual = start({"cache": {"ttlSeconds": 600, "servfailSeconds": 300}})
    names = ("www.example", "a.live.example", "a.b.live.example", "missing.example", "broken.example")
    for each, counts in ((server, [1, 2, 2, 2, 2]), (usual, [1, 1, 1, 1, 1])):
        upstream.queries.clear()
        for name in names * 2:
            each.ask(name)
        assert [len(upstream.asked(name)) for name in names] == counts


def test_time_passes_for_a_cached_answer_as_its_settings_say(start, upstream):
    stale = {"serveStaleSeconds": 600, "success": {"minTtlSeconds": 0}}
    immediate, verifying = (start({"cache": stale | {"serveStaleMode": mode}}) for mode in ("immediate", "verify"))
    keeping = start({"cache": {"ttlSeconds": 600, "keepTtl": True}})
    eager = start({"cache": {"ttlSeconds": 20, "prefetch": 1, "prefetchWindowSeconds": 600, "prefetchPercent": 90}})
    for server in (immediate, verifying):
        server.ask("brief.example")
    keeping.ask("www.example")
    eager.ask("www.example")
    upstream.address = "198.51.100.2"
    # Past the brief answer's second, and past a tenth of the prefetched one's time.
    time.sleep(3.1)
    assert (immediate.addresses("brief.example"), verifying.addresses("brief.example")) == ([OUTSIDE], ["198.51.100.2"])
    assert keeping.ttl("www.example") == 600
    assert eager.addresses("www.example") == [OUTSIDE]
    wait_for("the prefetch", lambda: len(upstream.asked("www.example")) == 3)


@pytest.mark.parametrize(
    ("forward", "transports"),
    [({}, ["udp", "tcp"]), ({"forceTcp": True}, ["tcp"] * 2), ({"preferUdp": True}, ["udp"] * 2)],
)
def test_the_transport_to_the_upstream(start, upstream, forward, transports):
    server = start({"forward": forward, "cache": {"ttlSeconds": 0}})
    for tcp in (False, True):
        server.ask("www.example", tcp=tcp)
    assert [query.transport for query in upstream.asked("www.example")] == transports


@pytest.mark.parametrize(("policy", "shares"), [("sequential", [8, 0]), ("round_robin", [4, 4])])
def test_the_policy_shares_out_the_queries(start, upstream, cleanup, policy, shares):
    resolvers = {FIRST: upstream, SECOND: Resolver(cleanup)}
    settings = {"upstreams": list(resolvers), "forward": {"policy": policy}, "cache": {"ttlSeconds": 0}}
    server = start(settings, resolvers=resolvers)
    # The plugin `loop` sends one query of its own, which takes a turn.
    wait_for("the test for a loop", lambda: any(each.queries for each in resolvers.values()))
    for _ in range(8):
        server.ask("www.example")
    assert [len(each.asked("www.example")) for each in resolvers.values()] == shares


def test_an_upstream_that_stalls_is_checked_and_limited_and_an_excepted_zone_never_reaches_it(start, upstream):
    checks = {"healthCheckName": "alive.example", "healthCheckRecursion": False, "healthCheckInterval": "100ms"}
    server = start({"forward": {"maxConcurrent": 2, "exceptZones": "private.example", **checks}})
    assert server.status("a.private.example") == "SERVFAIL"
    assert upstream.asked("a.private.example") == []

    numbers = itertools.count()

    def is_full():
        server.send(f"silent{next(numbers)}.example")
        return server.status(f"www{next(numbers)}.example") == "REFUSED"

    wait_for("the limit", is_full)
    check, *_ = wait_for("a health check", lambda: upstream.asked("alive.example"))
    assert (check.type, check.recursive) == ("NS", False)


def test_tls_upstreams_must_have_the_server_name(start, cleanup, tmp_path):
    authority, tls = Authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*authority.server(["dns.example"]).write(tmp_path / "server"))
    (tmp_path / "ca.crt").write_bytes(authority.certificate)
    private = Resolver(cleanup, tls)
    options = {"resolvers": {FIRST: private}, "SSL_CERT_FILE": str(tmp_path / "ca.crt")}
    assert start({"forward": {"tlsServerName": "dns.example"}}, **options).addresses("www.example") == [OUTSIDE]
    wrong = {"tlsServerName": "other.example", "maxFails": 1, "healthCheckInterval": "10ms", "failFast": True}
    assert start({"forward": wrong}, **options).status("other.example") == "SERVFAIL"
    assert [query.transport for query in private.queries if query.type == "A"] == ["tls"]


@pytest.mark.parametrize("release", ["default", "old"])
def test_hosts_and_rewrites(start, upstream, release):
    entries = {"registry.example": ["192.0.2.10", "192.0.2.11", "2001:db8::10"], "node1.cluster.local": "192.0.2.1"}
    own_answer = {"pattern": r"(.*)\.svc\.cluster\.local", "to": "{1}.own.example"}
    rewrites = [
        {"name": "api.example", "to": API_NAME},
        {"match": "suffix", "name": ".mesh.example", "to": ".svc.cluster.local"},
        {"match": "prefix", "name": "old", "to": "registry"},
        {"match": "substring", "name": ".dev", "to": ".prod"},
        {"match": "regex", "name": r"^([a-z]+)-(\w+)\.apps\.example\.$", "to": "{1}.{2}.svc.cluster.local"},
        {"match": "regex", "name": r"(.*)\.own\.example", "to": "{1}.svc.cluster.local", "answerName": own_answer},
        {"match": "suffix", "name": ".raw.example", "to": ".svc.cluster.local", "restoreAnswer": False},
        {"name": "first.example", "to": "second.example", "stop": False},
        {"name": "second.example", "to": "third.example"},
    ]
    server = start({"hosts": {"entries": entries, "ttlSeconds": 17}, "rewrites": rewrites}, release=release)
    assert server.ttl("registry.example") == 17
    assert server.addresses("registry.example") == server.addresses("old.example") == ["192.0.2.10", "192.0.2.11"]
    assert server.addresses("registry.example", "AAAA") == ["2001:db8::10"]
    assert server.addresses("10.2.0.192.in-addr.arpa", "PTR") == ["registry.example."]
    assert server.addresses("node1.cluster.local") == ["192.0.2.1"]
    for name in ("api", "kubernetes.default.mesh", "kubernetes-default.apps", "kubernetes.default.own"):
        assert server.addresses(f"{name}.example") == [API_ADDRESS], name
    if release == "default":  # the old one changes the question too, so that no client takes the answer
        assert [str(each.name) for each in server.ask("kubernetes.default.raw.example").answer] == [f"{API_NAME}."]
    # The pod's own /etc/hosts is not served.
    for name in ("a.dev.example", "first.example", "localhost"):
        server.ask(name)
    assert [each.name for each in upstream.queries if each.type == "A"] == [
        "a.prod.example",
        "third.example",
        "localhost",
    ]

    forward_only = start({"hosts": {"entries": entries, "reverse": False}}, release=release)
    assert forward_only.addresses("10.2.0.192.in-addr.arpa", "PTR") == []


def test_a_rewrite_reaches_the_names_inside_records(start):
    back = {"pattern": r"(.*)\.svc\.cluster\.local", "to": "{1}.own.example"}
    rule = {"match": "regex", "name": r"(.*)\.own\.example", "to": "{1}.svc.cluster.local"}
    server = start({"rewrites": [rule | {"answerName": back, "answerValue": back}]})
    (record,) = server.addresses("_https._tcp.kubernetes.default.own.example", "SRV")
    assert record.split()[-1] == "kubernetes.default.own.example."


def test_go_compiles_every_pattern_that_is_accepted(start):
    accepted = set()

    @seeded(600)
    @given(PATTERNS)
    def collect(pattern):
        with contextlib.suppress(ValueError):
            # The name before it keeps it from matching the cluster's own.
            whole = f"^only-this-name(?:{pattern})"
            name_patterns.groups_in(pattern)
            accepted.add((whole, name_patterns.groups_in(whole)))

    collect()
    assert len(accepted) > 50
    rules = [{"match": "regex", "name": name, "to": f"a{{{groups}}}" if groups else "a"} for name, groups in accepted]
    assert start({"rewrites": rules}).addresses("www.example") == [OUTSIDE]
