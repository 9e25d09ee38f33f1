"""CNI chaining: its keys, its rules, and what no longer rests on `podCidr` under another CNI."""

import itertools

import pytest

from eyewall.changes.effective import snapshot_of
from eyewall.changes.snapshot import Snapshot
from eyewall.components.coredns.corefile import corefile
from eyewall.config import proxy_options, versions
from eyewall.config.cilium_options.config_map import cilium_options
from sandbox.processes import run
from tests.unit.changes.test_preflight import daemon_set, finished, found, node
from tests.unit.support import config, containers, errors, judge, objects, pod, warnings

RAW = {"extraConfig": {"cni-chaining-mode": "aws-cni"}}
PLUGINS = {"portmapImage": "example.com/plugins:v1"}
OF_A_CHAIN = {"enable-host-legacy-routing": "true", "dnsproxy-enable-transparent-mode": None}
OF_ANOTHER_CNI = OF_A_CHAIN | {
    "enable-local-node-route": "false",
    "enable-endpoint-health-checking": "false",
    "cni-exclusive": "false",
    "routing-mode": "native",
    "enable-ipv4-masquerade": "false",
}


def chained(mode="aws-cni", chaining=(), **cilium):
    return {"cilium": {"chaining": {"mode": mode, **dict(chaining)}, **cilium}}


def changed_keys(before, after):
    old, new = cilium_options(config(**before)), cilium_options(config(**after))
    return {key: new.get(key) for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


@pytest.mark.parametrize("version", [str(series.newest) for series in versions.CILIUM_SERIES.values()])
def test_the_keys_that_follow_from_each_mode(version):
    shared = {"version": version, "naming": "upstream", "kubeProxyReplacement": "off"}
    for mode, keys in (("portmap", OF_A_CHAIN), ("aws-cni", OF_ANOTHER_CNI), ("flannel", OF_ANOTHER_CNI)):
        assert changed_keys({"cilium": shared}, chained(mode, **shared)) == keys | {"cni-chaining-mode": mode}


def test_the_modes_defaults_give_way_and_do_not_outlast_it():
    chosen = config(**chained(masquerade="iptables", nativeRoutingCidr="100.64.0.0/18"))
    assert (chosen.masquerade, chosen.cilium.routing_mode) == ("iptables", "native")
    plain = config(**chained()).derive(cilium={"chaining": {"mode": None}})
    assert cilium_options(plain) == cilium_options(config())


def test_a_raw_mode_changes_its_own_key_and_no_other_object():
    assert changed_keys({}, {"cilium": RAW}) == {"cni-chaining-mode": "aws-cni"}
    coredns = {"cache": {"serveStaleSeconds": 60}}
    plain, raw = objects(coredns=coredns), objects(coredns=coredns, cilium=RAW)
    assert [plain[name] == raw[name] for name in ("DaemonSet/kube-proxy", "ConfigMap/coredns")] == [True, True]
    advised = {line.partition(":")[0] for line in warnings(cilium=RAW)}
    assert {"cilium.cniExclusive", "cilium.extraConfig.cni-chaining-mode", "kubeProxy.clusterCidr"} <= advised


# Each has an address inside the default pool, as a VPC often does.
INSIDE_THE_POOL = [
    {"nodeCidrs": "10.20.0.0/16"},
    {"serviceCidr": "10.21.0.0/16"},
    {"apiserver": {"host": "10.20.0.5"}},
    {"coredns": {"upstreams": "10.20.0.2"}},
    {"bootstrap": {"enable": True, "etcdServers": "10.20.0.7"}},
    {"cilium": {"ipPools": {"lan": {"blocks": "10.20.1.0/28"}}}},
]


@pytest.mark.parametrize("settings", INSIDE_THE_POOL, ids=lambda settings: next(iter(settings)))
def test_the_pool_may_overlap_others_only_while_no_node_routes_to_it(settings):
    own = settings.get("cilium", {})
    config(**settings | chained(**own))
    config(**settings | {"cilium": RAW | own | {"routingMode": "native", "masquerade": "off"}})
    for routed in (
        chained("portmap", **own),
        chained(routingMode="tunnel", **own),
        chained(autoDirectNodeRoutes=True, **own),
    ):
        assert "10.20.0.0/14" in (line := errors(**settings | routed)[0]) or "inside the cluster" in line


def test_the_native_range_and_kube_proxys_need_not_hold_the_pool():
    routed = {"masquerade": "iptables", "routingMode": "native", "nativeRoutingCidr": "100.64.0.0/18"}
    assert warnings(**chained(**routed), kubeProxy={"clusterCidr": "100.64.0.0/18"}) == []
    config(cilium=RAW | routed)
    assert "does not cover podCidr" in errors(**chained("portmap", **routed))[0]


def test_kube_proxy_and_coredns_do_not_take_the_pool_for_the_pods_range():
    for pool in ("10.20.0.0/14", ["10.20.0.0/14", "10.40.0.0/16"]):
        assert proxy_options.pod_traffic(config(**chained(), podCidr=pool)) == {}
    stale = config(**chained(), coredns={"cache": {"serveStaleSeconds": 60}})
    assert "disable success cluster.local in-addr.arpa ip6.arpa\n" in corefile(stale)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (chained(cniExclusive=True), "would set that CNI's file aside"),
        (chained(extraConfig={"cni-exclusive": True}), "would set that CNI's file aside"),
        (chained(removeAwsRules=True), "take pods' traffic out of the VPC"),
        (chained(clusterId=130) | {"clusterName": "east"}, "whose packet mark it clashes with"),
        (chained("generic-veth"), "no network to join"),
        (chained("portmap", {"target": "cbr0"}), "set up each pod a second time"),
        (chained("generic-veth", {"target": 'a"b'}), "is not the name of a CNI network"),
        (chained(extraConfig={"install-no-conntrack-iptables-rules": True}), "needs tracked connections"),
        (chained(extraConfig={"cni-chaining-mode": "portmap"}), "Keep cilium.chaining.mode alone"),
    ],
)
def test_refused(settings, words):
    assert [line for line in errors(**settings) if words in line]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (chained("portmap", kubeProxyReplacement="full"), "serves host ports too"),
        (chained(kubeProxyReplacement="full", legacyHostRouting=False), "skip that plugin's iptables rules"),
        (chained(routingMode="tunnel"), "in which no pod has its address"),
        (chained(encryption="wireguard"), "cilium.chaining.routeMtu"),
        (chained() | {"nodeCidrs": "10.20.0.0/16"}, "each node takes one address from it"),
        (chained(chaining={"externalRouting": False}), "aws-cni without a target turns it on"),
        (chained(chaining={"target": "vpc"}, extraConfig={"enable-endpoint-routes": True}), "both write each pod's"),
        (chained(chaining=PLUGINS), "has no effect"),
        (chained(None, {"routeMtu": True}), "has no effect"),
    ],
)
def test_warned(settings, words):
    (line,) = warnings(**settings, kubeProxy={"enable": "kubeProxyReplacement" not in settings["cilium"]})
    assert words in line


def test_preflight_needs_aws_node_and_bears_no_third_cni():
    (line,) = found(chained(), daemon_set("aws-node") | node(addresses=["n1", "10.20.0.9"]))
    assert line.startswith("warning: podCidr: holds the address of n1. Under aws-cni no pod uses it")
    in_the_vpc = node(addresses=["10.0.0.9"])
    assert found(chained(), daemon_set("aws-node") | in_the_vpc) == []
    for without in ({}, daemon_set("aws-node", runs=False)):
        (line,) = found(chained(), without | in_the_vpc)
        assert line.startswith("error: cilium.chaining.mode: is aws-cni, but")
    assert [line.partition(":")[0] for line in found(chained(), {})] == ["warning"]
    both = {"daemonsets": [*daemon_set("aws-node")["daemonsets"], *daemon_set("calico-node")["daemonsets"]]}
    assert "calico already runs" in "".join(found(chained(), both))
    assert found(chained("generic-veth", {"target": "*"}), both) == []


def test_preflight_asks_for_the_portmap_plugin_until_it_has_run():
    settings = chained("portmap", cniBinDir="/var/lib/cni/")
    assert "a node that lacks /var/lib/cni/portmap" in found(settings, {})[0]
    assert found(settings, finished(kubernetesVersion="1.33.0", **settings)) == []
    assert found(chained("portmap", PLUGINS), {}) == []


def test_the_portmap_plugin_takes_the_place_of_the_nodes_own(tmp_path):
    installer = containers(pod(objects(**chained("portmap", PLUGINS))["DaemonSet/cilium"]))[
        "install-portmap-cni-plugin"
    ]
    for folder, text in (("opt/cni/bin", "new"), ("host/opt/cni/bin", "old")):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "portmap").write_text(text)
    run([word.replace(" /", f" {tmp_path}/") for word in installer["command"]])
    assert {file.name: file.read_text() for file in (tmp_path / "host/opt/cni/bin").iterdir()} == {"portmap": "new"}
    assert installer["image"] == PLUGINS["portmapImage"]


def refused(before, after, *allowed):
    old = Snapshot.from_json(snapshot_of(config(**before)).to_json())
    return [each.setting for each in judge(old, snapshot_of(config(**after)), allowed) if each.severity == "error"]


@pytest.mark.parametrize(("before", "after"), list(itertools.permutations(["none", "portmap", "aws-cni"], 2)))
def test_every_change_of_mode_is_guarded(before, after):
    assert "cilium.chaining.mode" in refused(chained(before), chained(after))
    assert refused(chained(before), chained(after), f"cilium.chaining.mode={after}") == []


def test_moving_a_raw_mode_to_its_setting_is_no_change():
    same = {"routingMode": "native", "masquerade": "off"}
    assert refused({"cilium": RAW | same}, chained(**same)) == []


def test_portmap_keeps_host_ports_through_the_upgrade_that_drops_them():
    assert refused(chained("none", version="1.18.17"), chained("none", version="1.19.11")) == ["cilium.version"]
    assert refused(chained("portmap", version="1.18.17"), chained("portmap", version="1.19.11")) == []


@pytest.mark.parametrize("theirs", [":AWS-SNAT-CHAIN-0 - [0:0]\n-A PREROUTING -j AWS-CONNMARK-CHAIN-0\n", ""])
def test_the_hook_removes_only_the_aws_cnis_rules(tmp_path, theirs):
    agent = containers(pod(objects(cilium={"removeAwsRules": True})["DaemonSet/cilium"]))["cilium-agent"]
    kept = '*nat\n-A POSTROUTING -m comment --comment "a \\"b\\" \\n" -j KUBE-POSTROUTING\n'
    (tmp_path / "rules").write_text(f"{kept}{theirs}COMMIT\n")
    for name, script in (("iptables-save", "cat rules"), ("iptables-restore", "cat >restored")):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    run(agent["lifecycle"]["postStart"]["exec"]["command"], cwd=tmp_path, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    restored = [file.read_text() for file in tmp_path.glob("restored")]
    assert restored == ([f"{kept}COMMIT\n"] if theirs else [])
