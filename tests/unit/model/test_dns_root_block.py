"""The cache's rules, the forwarder's options, hosts and rewrites. tests/engine/test_coredns.py runs them."""

import contextlib
import copy
import functools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption.corefile_syntax import parse
from eyewall.components.coredns.corefile import corefile
from eyewall.components.monitors.dns_detector import workload
from eyewall.config import ConfigError, base, name_patterns
from eyewall.config.checks.dns_options import SINCE
from eyewall.config.coredns import CoreDnsSettings
from tests.unit.support import config, errors, seeded, warnings

UPSTREAM = {"upstreams": ["192.0.2.53"]}
# Apart from TLS, which needs another kind of upstream.
EVERY_OPTION = {
    "cache.ttlSeconds": 60,
    "cache.capacity": 2048,
    "cache.success.capacity": 4096,
    "cache.success.ttlSeconds": 90,
    "cache.success.minTtlSeconds": 0,
    "cache.success.disable": ["live.example"],
    "cache.denial.capacity": 1024,
    "cache.denial.ttlSeconds": 10,
    "cache.denial.minTtlSeconds": 0,
    "cache.denial.disable": ["."],
    "cache.servfailSeconds": 1,
    "cache.keepTtl": True,
    "cache.prefetch": 5,
    "cache.prefetchWindowSeconds": 120,
    "cache.prefetchPercent": 25,
    "cache.serveStaleSeconds": 300,
    "cache.serveStaleMode": "verify",
    "forward.maxConcurrent": 500,
    "forward.policy": "sequential",
    "forward.forceTcp": True,
    "forward.preferUdp": True,
    "forward.exceptZones": ["private.example", "lab.example"],
    "forward.expire": "1m30s",
    "forward.maxFails": 5,
    "forward.healthCheckInterval": "2s",
    "forward.healthCheckName": "alive.example",
    "forward.healthCheckRecursion": False,
    "forward.failFast": True,
    "lameduckSeconds": 10,
}
_PIECES = r"""a b0 . \. \d \w \b \z \1 \Q \p \\ ^ $ | ( ( ) ) ) (?: (?i) (?i: (?P<n> (?= (?<! (?x)
    * + ? *? {2} {2,} {0,40} {30} {3,1} {01} {,3} { }
    [a-z] [^.] [a-z0-9-] [\w-] [-_] [z-a] [a--b] [[:alpha:]] [a-c-e] [\d-z] [ ] - (a|b) (.*) (a{40})"""
PATTERNS = st.lists(st.sampled_from(_PIECES.split()), min_size=1, max_size=5).map("".join)


def with_option(settings, name, value):
    changed = copy.deepcopy(settings)
    *groups, key = name.split(".")
    functools.reduce(lambda group, step: group.setdefault(step, {}), groups, changed)[key] = value
    return changed


def regex(pattern, to="other.example", **more):
    return {"rewrites": {"match": "regex", "name": pattern, "to": to, **more}}


def test_the_real_coredns_gets_every_option():
    paths = [path for path, _ in base.walk(CoreDnsSettings) if path.startswith(("cache.", "forward."))]
    leaves = {path for path in paths if path not in ("cache.success", "cache.denial")}
    assert leaves - EVERY_OPTION.keys() == {"cache.clusterNames", "forward.tlsServerName"}


@pytest.mark.parametrize(("name", "since"), SINCE.items())
def test_an_option_is_refused_before_the_release_that_has_it(name, since):
    coredns = with_option({}, name, EVERY_OPTION[name])
    before, first = (f"example.com/coredns:v{since[0]}.{since[1]}.{patch}" for patch in (since[2] - 1, since[2]))
    assert errors(coredns=coredns, images={"coredns": before})[0].startswith(f"coredns.{name}: is an option that")
    config(coredns=coredns, images={"coredns": first})


@pytest.mark.parametrize(
    ("coredns", "words"),
    [
        ({"cache": {"success": {"minTtlSeconds": 31}}}, "above the 30 seconds"),
        ({"cache": {"denial": {"disable": "a b"}}}, "is not a zone"),
        ({"forward": {"tlsServerName": "dns.example"}}, "the node's resolvers are asked without TLS"),
        ({"forward": {"healthCheckInterval": "0s"}}, "from 1ms to 24h"),
        ({"forward": {"expire": 10}}, "is not a duration"),
        ({"forward": {"exceptZones": "example"}}, "holds monitors.dns.outsideName"),
        ({"forward": {"exceptZones": "."}}, "is not a DNS name"),
        ({"hosts": {"entries": {"a.example": []}}}, "has no address"),
        ({"hosts": {"entries": {"web.shop.svc.cluster.local.": "192.0.2.1"}}}, "a name that Kubernetes serves"),
        ({"hosts": {"entries": {"www.example": "192.0.2.1"}}}, "dead upstreams would go unseen"),
        ({"hosts": {"entries": {f"{'h' * 59}{n}.example": "192.0.2.1" for n in range(3200)}}}, "may not fit"),
        ({"rewrites": {"name": "kubernetes.default.svc.cluster.local", "to": "a"}}, "the DNS detector tests DNS"),
        ({"rewrites": {"name": "coredns.kube-system.svc.cluster.local.", "to": "a"}}, "the DNS Service"),
        ({"rewrites": {"match": "suffix", "name": ".local", "to": ".a"}}, "stands for every Service"),
        ({"rewrites": {"match": "substring", "name": ".pod", "to": ".a"}}, "stands for every pod"),
        ({"rewrites": {"match": "prefix", "name": "www", "to": "a"}}, "tests the upstreams"),
        ({"rewrites": {"name": "(.*).example", "to": "a"}}, "set match to regex"),
        ({"rewrites": {"match": "suffix", "name": ".a", "to": "{1}.b"}}, "set match to regex"),
        (regex(r"(?i)\.SVC\."), "stands for every Service"),
        (regex(r"(?=a)b\.lab"), "character 2 is out of place"),
        (regex(r"(a)\1\.lab"), "character 4 is out of place"),
        (regex(r"(a{40}){30}\.lab"), "more than 1000 times"),
        (regex(r"(a\.lab"), "a group, range or count is wrong"),
        (regex(r"a{$HOME}"), "character 2 is out of place"),
        (regex(r"(a)\.lab", "{2}.example"), "uses more groups than the 1"),
        (regex(r"(a)\.lab", "{0}{1}.example"), "uses more groups than the 1"),
        (regex(r"a\.lab", answerName={"pattern": "(", "to": "a"}), "is not a regular expression"),
    ],
)
def test_refused(coredns, words):
    found = errors(coredns=coredns, monitors={"dns": {"outsideName": "www.example"}})
    assert [line for line in found if words in line], found


def test_the_probes_own_zone_cannot_be_excepted():
    assert "every update would be undone" in errors(coredns={"forward": {"exceptZones": "invalid"}})[0]


def test_an_old_release_refuses_what_it_cannot_do_with_an_answer_or_a_stale_record():
    old = {"coredns": "example.com/coredns:v1.8.3"}
    assert "a tag of 1.8.4 or later" in errors(coredns=regex(r"a\.lab"), images=old)[0]
    config(coredns=regex(r"a\.lab", answerName={"pattern": "b", "to": "a.lab"}), images=old)
    cache = {"serveStaleSeconds": 60, "denial": {"minTtlSeconds": 5}}
    assert errors(coredns={"cache": cache}, images=old)[0].startswith("coredns.cache.denial.minTtlSeconds: is 5")


STUB = {"stubZones": {"corp.example": "192.0.2.53"}}


@pytest.mark.parametrize(
    ("coredns", "words"),
    [
        ({"cache": {"prefetchPercent": 20}}, "prefetch is not set"),
        ({"cache": {"serveStaleMode": "verify"}}, "serveStaleSeconds is not set"),
        ({"cache": {"capacity": 2048, "success": {"capacity": 1024}, "denial": {"capacity": 1024}}}, "their own"),
        ({"cache": {"ttlSeconds": 0, "success": {"ttlSeconds": 5}}}, "ttlSeconds is 0"),
        ({"cache": {"denial": {"capacity": 1_000_000}}}, "coredns.cache.denial.capacity: is 1000000"),
        ({"cache": {"ttlSeconds": 600, "success": {"minTtlSeconds": 300}}}, "name pods that are gone"),
        ({"recordTtlSeconds": 60}, "gives clients 30. Set coredns.cache.success.ttlSeconds to 60"),
        ({"recordTtlSeconds": 1}, "gives clients 5. Set coredns.cache.success.minTtlSeconds to 1"),
        ({"upstreams": [], "forward": {"policy": "sequential"}}, "upstreams is empty"),
        ({"forward": {"maxFails": 0, "failFast": True}}, "turns health checks off"),
        ({"forward": {"forceTcp": True, "preferUdp": True}}, "forceTcp is true"),
        (UPSTREAM | {"forward": {"tlsServerName": "dns.example", "forceTcp": True}}, "TLS always runs over TCP"),
        ({"hosts": {"ttlSeconds": 60}}, "there are no entries"),
        (STUB | {"hosts": {"entries": {"a.corp.example": "192.0.2.1"}}}, "has a server block of its own"),
        (STUB | {"rewrites": {"name": "a.corp.example", "to": "b"}}, "has a server block of its own"),
        (STUB | {"rewrites": {"name": "a.lab", "to": "a.corp.example"}}, "stays in the root block"),
        ({"rewrites": {"name": "a.lab", "to": "b", "restoreAnswer": False}}, "always restored"),
        (
            {"rewrites": [{"match": "suffix", "name": ".lab", "to": ".b"}, {"name": "a.lab", "to": "c"}]},
            "matches first",
        ),
    ],
)
def test_warned(coredns, words):
    (found,) = warnings(coredns=coredns, apiserver={"host": "192.0.2.200"})
    assert words in found


@pytest.mark.parametrize(
    "coredns",
    [
        {"rewrites": {"name": "old.shop.svc.cluster.local", "to": "new.shop.svc.cluster.local"}},
        {"recordTtlSeconds": 60, "cache": {"ttlSeconds": 600, "success": {"minTtlSeconds": 60}}},
        # Python's own engine would take years to see that this matches none of the cluster's names.
        regex(r"^(([a-z.-]*)*)*x0$"),
    ],
)
def test_accepted_without_a_word(coredns):
    assert warnings(coredns=coredns) == []


def test_a_hosts_entry_makes_the_api_servers_name_resolve():
    apiserver = {"host": "api.cluster.local"}
    assert "denies that name" in warnings(apiserver=apiserver)[0]
    assert warnings(apiserver=apiserver, coredns={"hosts": {"entries": {"api.cluster.local": "192.0.2.1"}}}) == []


def test_tls_upstreams_get_port_853_and_are_never_asked_in_the_clear():
    chosen = config(coredns={"upstreams": ["192.0.2.53", "192.0.2.54:8853"], "forward": {"tlsServerName": "a.example"}})
    assert "forward . tls://192.0.2.53:853 tls://192.0.2.54:8853 {" in corefile(chosen)
    assert "192.0.2.5" not in json.dumps(workload.settings(chosen))


@seeded(100)
@given(PATTERNS | st.text(max_size=8))
def test_a_pattern_is_refused_with_a_reason_or_can_be_matched(pattern):
    try:
        name_patterns.groups_in(pattern)
    except ValueError as reason:
        assert str(reason).isascii()
    else:
        assert name_patterns.matches(f"(?:{pattern})|^a", "a.example.")


TEXT = st.lists(
    st.sampled_from(["a", ".b", "{", "}", "{1}", "(c)", " ", "\n", "#", '"', "\\", "{$A}", "import"]), max_size=3
)


@seeded(100)
@given(st.sampled_from(["exact", "suffix", "regex"]), TEXT.map("".join), TEXT.map("".join))
def test_a_users_text_stays_one_word(match, name, to):
    rule = {"match": match, "name": f"zz{name}", "to": f"yy{to}", "restoreAnswer": False}
    hosts = {"entries": {f"yy{to}": "192.0.2.1"}} if match == "exact" else {}
    with contextlib.suppress(ConfigError):
        text = corefile(config(coredns={"rewrites": rule, "hosts": hosts}))
        (root,) = parse(text)
        (written,) = (plugin for plugin in root.inner if plugin.name == "rewrite")
        assert (written.words[4:], written.inner) == ([rule["name"], rule["to"]], [])
        assert "{$" not in text
