"""What `eyewall diff` and a preview say of each change: raw keys, particular steps, and older or damaged records."""

import json

import pulumi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes import effective, effects
from eyewall.changes.announcements import EARLIER_RELEASE, announcements
from eyewall.changes.effects import kinds
from eyewall.changes.snapshot import Snapshot, SnapshotError, Written, fingerprint
from eyewall.changes.verdict import Findings
from eyewall.components.guard import GuardProvider
from eyewall.config import cilium_keys, versions
from eyewall.config.cilium_options import raw_keys
from eyewall.config.cilium_options.table import BY_KEY
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import warning
from tests.unit.support import ENDPOINT, judge, seeded

KEYS = sorted({key for series in versions.CILIUM_SERIES for key in cilium_keys.keys_of(series)})
POOL = {"blocks": "192.0.2.0/28"}
L2 = {"kubeProxyReplacement": "full", "l2Announcements": {"enable": True}}
RESTARTS_CILIUM = "It restarts Cilium's operator and Cilium's agents."


def shot(settings):
    """As the guard gets it. The model is the unchecked one, so that any key can be tried with any version."""
    return Snapshot.from_json(effective.snapshot_of(ClusterSettings(**ENDPOINT | settings)).to_json())


def lines(old, new):
    problems = judge(old, new)
    said = [f"{problem.severity}: {problem}" for problem in problems]
    return said + [f"info: {sentence}" for sentence in announcements(old, new, problems)]


def said(old, new):
    return lines(shot(old), shot(new))


def cilium(**settings):
    return {"cilium": settings}


def raw(key, value):
    return cilium(extraConfig={key: value})


@pytest.mark.parametrize(
    ("old", "new", "start", "words"),
    [
        ({}, {"apiserver": {"host": "b.example.com"}}, "warning: apiserver.host", "its certificate covers it"),
        ({}, cilium(apiServerUrls=["https://192.0.2.1:6443"]), "warning: cilium.apiServerUrls", "lose the API server"),
        ({}, {"registry": "mirror.example.com"}, "info: registry", "restarts kube-proxy, Cilium's operator"),
        ({}, cilium(cniBinDir="/srv/bin"), "warning: cilium.cniBinDir", "It restarts Cilium's agents."),
        ({}, cilium(cgroupRoot="/run/other"), "warning: cilium.cgroupRoot", "cgroup2"),
        ({}, {"coredns": {"upstreams": []}}, "warning: coredns.upstreams", "from unset to none. Names outside"),
        ({}, {"maxNodes": 10}, "info: maxNodes", "It restarts nothing, and does nothing to traffic."),
        (
            cilium(**L2),
            cilium(**L2 | {"l2Announcements": {"enable": True, "policy": False}}),
            "warning: cilium.l2Announcements.policy",
            "go unanswered",
        ),
        ({}, cilium(l2Announcements={"policy": False}), "info: cilium.l2Announcements.policy", "nothing to traffic"),
        (
            cilium(ipPools={"a": POOL}),
            cilium(ipPools={"a": POOL | {"serviceSelector": {"app": "web"}}}),
            "warning: cilium.ipPools.*.serviceSelector",
            "from none to a={app=web}. A Service that its pool no longer selects",
        ),
        ({}, {"kubeProxy": {"nodeSelector": {"a": "b"}}}, "warning: kubeProxy.nodeSelector", "loses its pod"),
        ({"kubeProxy": {"nodeSelector": {"a": "b"}}}, {}, "info: kubeProxy.nodeSelector", "restarts kube-proxy."),
        ({"coredns": {"external": True}}, {}, "info: coredns", "from external to ours"),
        ({}, raw("k8s-service-proxy-name", "x"), "warning: cilium.extraConfig.k8s-service-proxy-name", "DNS included"),
        ({}, raw("enable-host-firewall", True), "warning: cilium.extraConfig.enable-host-firewall", "lock out SSH"),
        ({}, raw("enable-policy", "never"), "warning: cilium.extraConfig.enable-policy", "from default to never."),
        (raw("bpf-lb-map-max", 99), {}, "warning: cilium.extraConfig.bpf-lb-map-max", "from 99 to 65536. Agents"),
        ({}, raw("debug", True), "info: cilium.extraConfig.debug", f"from false to true. {RESTARTS_CILIUM}"),
        ({}, raw("crd-wait-timeout", "9m"), "warning: cilium.extraConfig.crd-wait-timeout", "to 9m. Eyewall does not"),
        ({}, raw("no-such-key", "x"), "warning: cilium.extraConfig.no-such-key", "does not know"),
        ({}, raw("cni-exclusive", "0"), "warning: cilium.cniExclusive", "from true to false"),
        (raw("cni-exclusive", "0"), raw("cni-exclusive", "f"), "info: Cilium's ConfigMap", RESTARTS_CILIUM),
        (raw("datapath-mode", "netkit"), {}, "error: cilium.extraConfig.datapath-mode", "from netkit to veth"),
        ({}, raw("datapath-mode", "veth"), "info: cilium.extraConfig.datapath-mode", RESTARTS_CILIUM),
    ],
)
def test_one_change_gets_one_line(old, new, start, words):
    (line,) = said(old, new)
    assert line.startswith(f"{start}: ") and words in line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, cilium(tunnelPort=8472, extraConfig={"debug": False, "routing-mode": "tunnel"})),
        (raw("bpf-lb-sock-hostns-only", True), cilium(socketLbHostNamespaceOnly=True)),
        (raw("k8s-client-qps", 50) | {"networking": "none"}, cilium(apiClientQps=50) | {"networking": "none"}),
    ],
)
def test_another_way_to_write_the_same_is_no_change(old, new):
    assert said(old, new) == []


def test_no_raw_key_changes_in_silence():
    free = [key for key in KEYS if key not in BY_KEY or (BY_KEY[key].raw == "allowed" and not BY_KEY[key].setting)]
    unset, first, second = (
        shot(cilium(extraConfig=dict.fromkeys(keys, n))) for keys, n in (([], 0), (free, 7), (free, 8))
    )
    for old, new in ((unset, first), (first, second), (second, unset)):
        found = {line.split(": ")[1].removeprefix(kinds.RAW): line for line in lines(old, new)}
        assert found.keys() == set(free)
        unjudged = [key for key in free if effects.effect_of(kinds.RAW + key).harm is raw_keys.UNJUDGED]
        assert unjudged and all(found[key].startswith("warning") for key in unjudged)


def test_each_judgement_is_of_a_key_that_cilium_has_and_no_row_judges():
    for pattern in (*raw_keys.JUDGED, *raw_keys.MAY_HOLD_A_SECRET):
        keys = [key for key in KEYS if key == pattern or (pattern[-1] == "*" and key.startswith(pattern[:-1]))]
        assert [key for key in keys if key not in BY_KEY or not BY_KEY[key].change], pattern


@pytest.mark.parametrize(
    ("settings", "old", "new", "words"),
    [
        ({"encryption": "wireguard"}, "1.18.17", "1.19.11", "Pin cilium.mtu"),
        ({"encryption": "wireguard"}, "1.16.19", "1.17.18", "only where the kernel has it"),
        ({"bgpControlPlane": True}, "1.18.17", "1.19.11", "CiliumBGPPeeringPolicy"),
        ({"clusterId": 3}, "1.18.17", "1.19.11", "cuts traffic across a mesh"),
        ({"clusterId": 3}, "1.19.11", "1.18.17", "allows the pods of every cluster"),
        ({"socketLbHostNamespaceOnly": True}, "1.19.11", "1.20.5", "connection to a NodePort"),
        ({"extraConfig": {"enable-gateway-api": True}}, "1.19.11", "1.20.5", "TLSRoutes"),
        ({"extraConfig": {"mesh-auth-mutual-enabled": True}}, "1.19.11", "1.20.5", "mesh-auth-enabled"),
        ({"extraConfig": {"enable-local-redirect-policy": True}}, "1.17.18", "1.18.17", "Local redirect"),
    ],
)
def test_a_version_step_has_advice_only_with_its_setting(settings, old, new, words):
    def step(settings, *pair):
        return "\n".join(said(*(cilium(version=each, kubeProxyReplacement="full", **settings) for each in pair)))

    assert step(settings, old, new).startswith("warning: cilium.version")
    assert words in step(settings, old, new)
    assert words not in step({}, old, new)
    assert words not in step(settings, new, old)
    assert words not in step(settings, new.rpartition(".")[0] + ".0", new)


def test_a_pinned_mtu_needs_no_advice():
    """https://github.com/hcloud-k8s/terraform-hcloud-kubernetes/issues/450"""
    pinned = {"encryption": "wireguard", "kubeProxyReplacement": "full", "mtu": 1450}
    (line,) = said(cilium(version="1.18.17", **pinned), cilium(version="1.19.11", **pinned))
    assert "MTU" not in line


@pytest.mark.parametrize(
    ("old", "new", "loses_loopback"),
    [("iptables", "nftables", True), ("iptables", "ipvs", True), ("nftables", "iptables", False)],
)
def test_only_iptables_serves_node_ports_on_loopback(old, new, loses_loopback):
    """https://github.com/k0sproject/k0s/issues/5760"""
    (line,) = said({"kubeProxy": {"mode": old}}, {"kubeProxy": {"mode": new}})
    assert line.startswith("warning: kubeProxy.mode")
    assert ("loopback" in line) == loses_loopback


@pytest.mark.parametrize(
    "settings",
    [
        raw("kvstore-opt", '{"etcd.password": "hunter2"}'),
        raw("some-token", "hunter2"),
        raw("mesh-auth-spire-server-address", "https://user:hunter2@spire.example"),
        {"coredns": {"extraServerBlocks": "lab.example {\n  tsig {\n    secret key. hunter2\n  }\n}"}},
    ],
)
def test_text_that_may_hold_a_secret_is_judged_and_never_recorded(settings):
    other = json.loads(json.dumps(settings).replace("hunter2", "hunter3"))
    (line,) = said(settings, other)
    assert line.startswith("warning")
    assert "hunter" not in line + shot(settings).to_json()


def test_long_values_keep_the_line_and_the_record_short():
    def zones(count):
        return {"coredns": {"stubZones": {f"z{number}.example": "192.0.2.1" for number in range(count)}}}

    assert said(zones(20), zones(21)) == ["info: coredns.stubZones: gains z20.example=192.0.2.1. It restarts CoreDNS."]
    assert len(said(zones(500), zones(499))[0]) < 200
    assert len(shot(zones(500)).to_json()) < len(shot({}).to_json()) + 200


def test_what_the_first_release_did_not_record_is_not_called_a_change():
    settings = {"registry": "mirror.example.com"} | cilium(cniExclusive=False, extraConfig={"restore": False})
    values = {name: value for name, value in shot(settings).values.items() if not name.endswith(".restore")}
    old = Snapshot.from_json(json.dumps({"format": 1, "values": values, "origins": {}}))
    assert lines(old, shot(settings)) == [f"info: {EARLIER_RELEASE}"]
    mtu, _ = lines(old, shot(cilium(mtu=1400)))
    assert mtu.startswith("warning: cilium.mtu: changes from detected to 1400. Large packets")
    assert "restarts" not in mtu


def test_a_value_that_another_release_recorded_as_a_fingerprint_is_the_same_value():
    plain, hidden = Written({"a": "text"}, {}), Written({"a": fingerprint("text")}, {})
    assert plain.changes_from(hidden) == hidden.changes_from(plain) == {}


def test_a_finding_about_a_setting_does_not_hide_what_its_change_does():
    old, new = shot({}), shot({"registry": "mirror.example.com"})
    assert len(list(announcements(old, new, [warning("registry", "is slow.")]))) == 1


def test_steering_a_run_is_stated_and_updates_no_record():
    old, new = (effective.snapshot_of(ClusterSettings(rollout={"soakSeconds": seconds})) for seconds in (15, 0))
    assert old.to_json() == new.to_json()
    (line,) = lines(old, new)
    assert line.startswith("info: rollout.soakSeconds: changes from 15 to 0. It restarts nothing")


def test_the_guard_logs_each_statement_at_its_level(monkeypatch):
    logged = []
    for level in ("info", "warn"):
        monkeypatch.setattr(pulumi.log, level, lambda text, level=level: logged.append((level, text.split(":")[0])))
    new = shot({"coredns": {"replicas": 3, "upstreams": []}})
    news = {"namesACluster": True, "allowChanges": [], "parts": "[]", "findings": Findings().to_json()}
    result = GuardProvider().check({"settings": shot({}).to_json()}, news | {"settings": new.to_json()})
    assert (result.failures, sorted(logged)) == ([], [("info", "coredns.replicas"), ("warn", "coredns.upstreams")])


NAMES = st.sampled_from([*effects.EFFECTS, "values", "defaults", "kubeProxy", "cilium.ipPools", "gone"])
JUNK = st.recursive(st.none() | st.integers() | st.text(max_size=8), lambda inner: st.dictionaries(NAMES, inner))
WRITTEN = st.fixed_dictionaries({"values": st.dictionaries(NAMES, st.text(max_size=8)), "defaults": st.just({})})


@seeded(100)
@given(st.sampled_from(["written", "sources", "workloads"]), JUNK | WRITTEN)
def test_a_damaged_record_is_named_or_judged(field, value):
    new = shot({})
    try:
        old = Snapshot.from_json(json.dumps(json.loads(new.to_json()) | {field: value}))
    except SnapshotError:
        return
    assert not [line for line in lines(old, new) if line.startswith("error")]
