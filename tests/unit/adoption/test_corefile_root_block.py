"""A running root block's cache rules, forwarder, hosts and rewrites, read into settings."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from eyewall.changes.adoption import addons
from eyewall.changes.adoption.carried import nested
from eyewall.changes.adoption.corefile import read
from eyewall.changes.adoption.corefile_files import Mounted, mounted_in
from eyewall.changes.adoption.live_settings import Running
from eyewall.components.coredns.corefile import corefile
from eyewall.config import ConfigError
from eyewall.config.model import ClusterSettings
from tests.unit.adoption.test_corefile import CLUSTER, DOMAIN, FORWARD, root
from tests.unit.model.test_dns_root_block import EVERY_OPTION, with_option
from tests.unit.support import config, seeded

NODE_HOSTS = "hosts /etc/coredns/NodeHosts {\nttl 60\nreload 15s\nfallthrough\n}"
LIKE_K3S = root(NODE_HOSTS, "import /etc/coredns/custom/*.override") + "import /etc/coredns/custom/*.server\n"
NODES = {"Corefile": LIKE_K3S, "NodeHosts": "192.0.2.1 node1\n2001:db8::1 Node1 # its other address\n\nnonsense\n"}
OF_THE_NODES = {"coredns.hosts.entries": {"node1": ["192.0.2.1", "2001:db8::1"]}, "coredns.hosts.ttlSeconds": 60}


def deployment():
    mounts = [{"name": "own", "mountPath": "/etc/coredns"}, {"name": "custom", "mountPath": "/etc/coredns/custom"}]
    volumes = [
        {"name": "own", "configMap": {"name": "coredns", "items": [{"key": key, "path": key} for key in NODES]}},
        {"name": "custom", "configMap": {"name": "coredns-custom", "optional": True}},
    ]
    return {"spec": {"template": {"spec": {"containers": [{"volumeMounts": mounts}], "volumes": volumes}}}}


def mounted(**custom):
    return mounted_in(deployment(), {"coredns": NODES, "coredns-custom": custom}.__getitem__)


def test_a_corefile_like_k3ss_is_read_with_its_files():
    assert read(LIKE_K3S, mounted=mounted()) == (DOMAIN | OF_THE_NODES, [])
    custom = {"a.override": "rewrite name a.lab b.lab", "b.server": "corp.example {\ncache 30\nforward . 192.0.2.53\n}"}
    more = {
        "coredns.rewrites": [{"name": "a.lab", "to": "b.lab"}],
        "coredns.stubZones": {"corp.example": ["192.0.2.53"]},
    }
    assert read(LIKE_K3S, mounted=mounted(**custom)) == (DOMAIN | OF_THE_NODES | more, [])
    assert read(LIKE_K3S, mounted=mounted(**{"a.override": "import a.override"})).lost == ["the plugin import"]
    assert "the file of the plugin hosts, which comes from no ConfigMap" in read(LIKE_K3S).lost


def test_a_corefile_like_ranchers():
    cluster = (CLUSTER % "ttl 30").replace("cluster.local", "cluster.local cluster.local")
    text = root(cluster=cluster, health="lameduck 10s", forward='forward . "/etc/resolv.conf" {\npolicy random\n}')
    assert read(text) == (DOMAIN | {"coredns.recordTtlSeconds": 30, "coredns.lameduckSeconds": 10}, [])


def test_a_takeover_says_which_entries_would_change():
    running = Running(dns=deployment(), dns_config={"data": NODES}, dns_files=mounted())
    same = config(naming="upstream", **nested(OF_THE_NODES))
    assert list(addons.check(running, same)) == []
    other = config(naming="upstream", coredns={"rewrites": {"name": "a.lab", "to": "b.lab"}})
    changed = {problem.setting for problem in addons.check(running, other)}
    assert changed == {*OF_THE_NODES, "coredns.rewrites"}


BLOCK_RULE = (
    "rewrite stop {\nname regex (.*)\\.lab {1}.svc.cluster.local\nanswer name (.*)\\.svc\\.cluster\\.local {1}.lab\n}"
)
ANSWER = {"pattern": r"(.*)\.svc\.cluster\.local", "to": "{1}.lab"}


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (root(cache="cache"), {"cache.ttlSeconds": 3600, "cache.denial.ttlSeconds": 1800}),
        (
            root(cache="cache 30 {\nsuccess 100\ndenial 9984 5 1\ndisable denial\nprefetch 0\n}"),
            {
                "cache.success.capacity": 1024,
                "cache.denial.ttlSeconds": 5,
                "cache.denial.minTtlSeconds": 1,
                "cache.denial.disable": ["."],
            },
        ),
        (
            root(cache="cache 30 {\ndisable success cluster.local a.lab\ndisable denial Cluster.Local.\n}"),
            {"cache.clusterNames": False, "cache.success.disable": ["a.lab"]},
        ),
        (
            root(forward="forward . tls://192.0.2.1 tls://192.0.2.2:8853 {\ntls\ntls_servername dns.example\n}"),
            {"upstreams": ["192.0.2.1", "192.0.2.2:8853"], "forward.tlsServerName": "dns.example"},
        ),
        (root(forward=FORWARD + " {\ntls_servername dns.example\nhealth_check 0.5s domain .\n}"), {}),
        (
            root("hosts /etc/hosts lab {\n192.0.2.1 a.lab b.example\nno_reverse\nfallthrough\n}"),
            {"hosts.entries": {"a.lab": ["192.0.2.1"]}, "hosts.reverse": False},
        ),
        (root("hosts {\nttl 60\nfallthrough\n}"), {}),
        (
            root(BLOCK_RULE, "rewrite continue name SUFFIX .A.example .b.example"),
            {
                "rewrites": [
                    {"match": "regex", "name": r"(.*)\.lab", "to": "{1}.svc.cluster.local", "answerName": ANSWER},
                    {
                        "match": "suffix",
                        "name": ".a.example",
                        "to": ".b.example",
                        "restoreAnswer": False,
                        "stop": False,
                    },
                ]
            },
        ),
    ],
)
def test_carried(text, settings):
    carried = read(text)
    assert carried == (DOMAIN | {f"coredns.{key}": value for key, value in settings.items()}, [])
    config(**nested(carried.settings))


IN_A_ZONE = "forward corp.example 192.0.2.53"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (root("rewrite type ANY HINFO"), "a rule type of the plugin rewrite"),
        (root("rewrite name regex (?=a) b"), "a rule name of the plugin rewrite"),
        (root("rewrite"), "the arguments of the plugin rewrite"),
        (root("hosts {\n192.0.2.1 a.lab\nfallthrough lab\n}"), "the option fallthrough"),
        (root(IN_A_ZONE, "hosts {\n192.0.2.1 a.corp.example\nfallthrough\n}"), "the forwarder for corp.example"),
        (root(IN_A_ZONE, "rewrite name a.lab a.corp.example"), "the forwarder for corp.example"),
        (root(forward="forward . tls://192.0.2.1 192.0.2.2 {\ntls_servername a.lab\n}"), "the plugin forward"),
        (root(forward=FORWARD + " {\ntls /etc/ca.crt\n}"), "the option tls"),
        (root(forward=FORWARD + " {\nnext NXDOMAIN\n}"), "the option next"),
        (root(cache="cache 30 {\nservfail 500ms\n}"), "coredns.cache.servfailSeconds"),
    ],
)
def test_lost_by_name(text, named):
    assert [each for each in read(text).lost if named in each], read(text).lost


RULES = [
    {"name": "a.lab", "to": "b.lab", "stop": False},
    {"match": "prefix", "name": "old", "to": "new", "restoreAnswer": False},
    {"match": "suffix", "name": ".lab", "to": ".svc.cluster.local", "answerValue": ANSWER},
    {"match": "regex", "name": r"^(\w+)\.apps\.$", "to": "{1}.lab", "answerName": ANSWER, "answerValue": ANSWER},
]
OPTIONS = EVERY_OPTION | {
    "cache.clusterNames": False,
    "forward.tlsServerName": "dns.example",
    "upstreams": ["192.0.2.53", "192.0.2.54:5353"],
    "stubZones": {"a.live.example": "192.0.2.55", "corp.example": "192.0.2.56"},
    "hosts.entries": {"a.example": ["192.0.2.1", "2001:db8::1"], "b.example": "192.0.2.1"},
    "hosts.ttlSeconds": 60,
    "hosts.reverse": False,
    "rewrites": RULES,
}


@seeded(40)
@given(st.lists(st.booleans(), min_size=len(OPTIONS), max_size=len(OPTIONS)))
def test_reading_our_corefile_gives_the_same_corefile(chosen):
    coredns = {}
    for (name, value), is_chosen in zip(OPTIONS.items(), chosen, strict=True):
        coredns = with_option(coredns, name, value) if is_chosen else coredns
    try:
        text = corefile(config(coredns=coredns))
    except ConfigError:
        assume(False)
    carried = read(text)
    assert carried.lost == []
    assert corefile(config(**nested(carried.settings))) == text


WHOLE = corefile(config(coredns=nested(OPTIONS))).replace("\n", " \n ").split(" ")
WORDS = [word for word in WHOLE if word]


@seeded(60)
@given(st.lists(st.tuples(st.integers(0, len(WORDS) - 1), st.sampled_from([*sorted(set(WORDS)), "", "²"])), max_size=6))
def test_any_damage_gives_valid_settings_or_names(edits):
    words = list(WORDS)
    for place, word in edits:
        words[place] = word
    carried = read(" ".join(words), mounted=Mounted())
    ClusterSettings.model_validate(nested(carried.settings))
    assert all(each.isprintable() and len(each) < 200 for each in carried.lost)
