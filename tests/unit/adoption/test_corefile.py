"""A running Corefile, read into settings."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from eyewall.changes.adoption.carried import nested
from eyewall.changes.adoption.corefile import read
from eyewall.changes.adoption.corefile_syntax import Entry, parse
from eyewall.components.coredns.corefile import corefile
from eyewall.config import ConfigError
from eyewall.config.model import ClusterSettings
from tests.unit.support import config, seeded

CLUSTER = "kubernetes cluster.local in-addr.arpa ip6.arpa {\npods insecure\nfallthrough in-addr.arpa ip6.arpa\n%s\n}"
ERROR_LOG = "log . {\nclass error\n}"
FORWARD = "forward . /etc/resolv.conf"
LIMITED = FORWARD + " {\nmax_concurrent 1000\n}"
UNCACHED = "cache 30 {\ndisable success cluster.local\ndisable denial cluster.local\n}"
DOMAIN = {"clusterDomainSuffix": "cluster.local"}
OF_KUBEADM = {"coredns.queryLog": "none", "coredns.recordTtlSeconds": 30, "coredns.forward.maxConcurrent": 1000}


def root(*more, cluster=CLUSTER % "", log=ERROR_LOG, forward=FORWARD, cache="cache 30", health="lameduck 5s"):
    """By default, the plugins of Typhoon's."""
    plugins = ["errors", f"health {{\n{health}\n}}", "ready", log, cluster, "prometheus :9153", *more, forward, cache]
    return "\n".join([".:53 {", *plugins, "loop", "reload", "loadbalance", "}", ""])


KUBEADM = root(cluster=CLUSTER % "ttl 30", log="", forward=LIMITED, cache=UNCACHED)


@pytest.mark.parametrize(
    ("text", "settings", "lost"),
    [
        pytest.param(root(), {}, [], id="Typhoon"),
        pytest.param(KUBEADM, OF_KUBEADM | {"coredns.cache.clusterNames": False}, [], id="kubeadm"),
        pytest.param(root(cluster=CLUSTER % "ttl 30", log="", forward=LIMITED), OF_KUBEADM, [], id="older kubeadm"),
        pytest.param(
            root(cluster=CLUSTER % "ttl 30", forward=LIMITED, cache=UNCACHED),
            {
                "coredns.recordTtlSeconds": 30,
                "coredns.forward.maxConcurrent": 1000,
                "coredns.cache.clusterNames": False,
            },
            [],
            id="Talos",
        ),
        pytest.param(
            root(log="", forward=FORWARD + " {\nprefer_udp\nmax_concurrent 1000\n}").replace("errors", "errors {\n}"),
            {"coredns.queryLog": "none", "coredns.forward.maxConcurrent": 1000, "coredns.forward.preferUdp": True},
            [],
            id="kubespray",
        ),
    ],
)
def test_the_stock_corefiles(text, settings, lost):
    assert read(text) == (DOMAIN | settings, lost)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (root(forward="forward . 192.0.2.1 dns://192.0.2.2:5353"), {"upstreams": ["192.0.2.1", "192.0.2.2:5353"]}),
        (root(forward=""), {"upstreams": []}),
        (root(cache=""), {"cache.ttlSeconds": 0}),
        (root(log="log"), {"queryLog": "all"}),
        (root().replace("insecure", "verified"), {"podRecords": "verified"}),
        (root().replace("pods insecure", ""), {"podRecords": "disabled"}),
        (root("forward Corp.Example. 192.0.2.1"), {"stubZones": {"corp.example": ["192.0.2.1"]}}),
        (
            root() + "corp.example:53 {\nerrors\ncache 30\nforward . 192.0.2.1\nreload\n}",
            {"stubZones": {"corp.example": ["192.0.2.1"]}},
        ),
        (
            "corp.example {\n  cache 5\n  forward . 192.0.2.1\n}\n" + root(),
            {"extraServerBlocks": ["corp.example {\n  cache 5\n  forward . 192.0.2.1\n}"]},
        ),
        (
            root() + "a.example,\nb.example {\nwhoami\nreload\n}",
            {"extraServerBlocks": ["a.example, b.example {\n    whoami\n}"]},
        ),
        (
            root(cache="cache 60 {\nsuccess 2048\ndenial 2048 60\nprefetch 10 1m 10%\nserve_stale\n}"),
            {"cache.ttlSeconds": 60, "cache.capacity": 2048, "cache.prefetch": 10, "cache.serveStaleSeconds": 3600},
        ),
    ],
)
def test_common_edits_are_carried(text, settings):
    carried = read(text)
    assert carried == (DOMAIN | {f"coredns.{key}": value for key, value in settings.items()}, [])
    config(**nested(carried.settings))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (root("hosts {\n192.0.2.1 a.example\n}"), "the plugin hosts"),
        (root("import /etc/coredns/custom/*.override"), "the plugin import"),
        (root("log"), "a second log"),
        (root(health="lameduck 40s"), "coredns.lameduckSeconds"),
        (root(cluster=CLUSTER % "endpoint_pod_names"), "the option endpoint_pod_names"),
        (root(cluster=CLUSTER % "fallthrough"), "the option fallthrough"),
        (root(cluster=CLUSTER % "ttl 99999"), "coredns.recordTtlSeconds"),
        (root(cluster=""), "without the plugin kubernetes"),
        (root().replace("cluster.local", "cluster.local old.local"), "domain old.local"),
        (root().replace(":9153", ":9253"), "the plugin prometheus"),
        (root().replace(" :9153", ""), "the plugin prometheus"),
        (root(forward="forward . tls://192.0.2.1"), "the plugin forward"),
        (root(forward="forward . {$UPSTREAM}"), "the plugin forward"),
        (root(forward=FORWARD + "\nforward corp.example 192.0.2.1"), "the plugin forward"),
        (root("forward 10.in-addr.arpa 192.0.2.1"), "the plugin forward"),
        (root(cache="cache 30 corp.example"), "the plugin cache"),
        (root() + "a.example {\nfile /etc/coredns/a.db\n}", "a.example, which reads files"),
        (root() + "a.example {\ntsig {\nsecret k. hunter2\n}\n}", "a.example, which may hold credentials"),
        (root() + "(shared) {\nerrors\n}", "(shared)"),
        (root().replace(".:53", ".:1053"), "no server block for the root zone"),
        (root() + "}", "a brace closes nothing"),
        (root('log . "{remote}'), "a quote is not closed"),
        ("a {\n" * 100_000, "a brace opens nothing"),
    ],
    ids=lambda value: value[-30:] if "\n" not in value else "",
)
def test_what_has_no_setting_is_lost_by_name(text, named):
    carried = read(text)
    assert [each for each in carried.lost if named in each], carried.lost
    assert "hunter2" not in str(carried)


def test_a_block_that_the_settings_hold_already_is_not_lost():
    block = "a.example {\n  tsig {\n    secret k. hunter2\n  }\n}"
    assert read(root() + block, [block.replace("  ", "\t")]).lost == []


@seeded(60)
@given(st.data())
def test_the_way_a_file_is_saved_changes_nothing(data):
    def saved(line):
        words = [data.draw(st.sampled_from([word, f'"{word}"'])) if word not in "{}" else word for word in line.split()]
        gap, end = data.draw(st.sampled_from([" ", "\t", "  "])), data.draw(st.sampled_from(["", " ", ' # a } "b']))
        return gap + gap.join(words) + end + data.draw(st.sampled_from(["\n", "\r\n", "\n\n", "\n#log\n"]))

    text = KUBEADM + "corp.example:53 {\nerrors\ncache 30\nforward . 192.0.2.1\n}"
    assert read(data.draw(st.sampled_from(["", "\ufeff"])) + "".join(map(saved, text.split("\n")))) == read(text)


RESOLVERS = st.sampled_from([[], ["192.0.2.1"], ["192.0.2.2:5353", "198.51.100.7"]])
BLOCKS = [
    "lab.example {\n  whoami # a note\n}",
    'x.example:53 y.example {\n\ttemplate IN A {\n\t\tanswer "a 1 A"\n\t}\n}',
]
CACHE = {
    "ttlSeconds": st.sampled_from([0, 1, 30, 600]),
    "capacity": st.sampled_from([1024, 20000]),
    "prefetch": st.integers(1, 10000),
    "serveStaleSeconds": st.integers(1, 86400),
    "clusterNames": st.booleans(),
}
COREDNS = {
    "upstreams": RESOLVERS,
    "forward": st.fixed_dictionaries({"maxConcurrent": st.integers(1, 5000)}),
    "stubZones": st.fixed_dictionaries(
        {}, optional=dict.fromkeys(["corp.example", "_msdcs.ad"], RESOLVERS.filter(bool))
    ),
    "recordTtlSeconds": st.sampled_from([0, 5, 30]),
    "podRecords": st.sampled_from(["insecure", "verified", "disabled"]),
    "queryLog": st.sampled_from(["errors", "all", "none"]),
    "cache": st.fixed_dictionaries({}, optional=CACHE),
    "extraServerBlocks": st.sampled_from([BLOCKS, BLOCKS[:1], BLOCKS[::-1]]),
}


@seeded(200)
@given(
    st.fixed_dictionaries({}, optional=COREDNS),
    st.sampled_from(["cluster.local", "k8s.test"]),
    st.sampled_from(["v1.8.4", "v1.13.1", "custom"]),
)
def test_reading_our_corefile_gives_the_same_corefile(coredns, domain, tag):
    images = {"coredns": f"example.com/coredns:{tag}"}
    try:
        text = corefile(config(coredns=coredns, clusterDomainSuffix=domain, images=images))
    except ConfigError:
        assume(False)
    carried = read(text)
    assert carried.lost == []
    assert corefile(config(**nested(carried.settings), images=images)) == text


WORDS = sorted({*KUBEADM.split(), "log", "class", "success", "serve_stale", "prefetch", '"', '""', "#", "0", "-1", ","})


@seeded(300)
@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from([*WORDS, "\n", ""]) | st.text(max_size=4)), max_size=5))
def test_any_damage_gives_valid_settings_or_names(edits):
    words = (KUBEADM + "corp.example {\nerrors\ncache 30\nforward . 192.0.2.1\n}").replace("\n", " \n ").split(" ")
    for place, word in edits:
        words[place % len(words)] = word
    carried = read(" ".join(words))
    ClusterSettings.model_validate(nested(carried.settings))
    assert all(each.isprintable() and len(each) < 200 for each in carried.lost)


WORD = st.text('ab {}#"\t.', max_size=5).filter(lambda word: word not in ("{", "}"))
ENTRIES = st.recursive(
    st.builds(Entry, st.lists(WORD, min_size=1, max_size=3)),
    lambda inner: st.builds(Entry, st.lists(WORD, min_size=1, max_size=3), st.lists(inner, max_size=3)),
    max_leaves=6,
)


@seeded(100)
@given(st.lists(ENTRIES, max_size=3))
def test_entries_survive_being_written(entries):
    assert parse("\n".join(line for entry in entries for line in entry.lines())) == entries
