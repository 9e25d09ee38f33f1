"""Every setting states what changing it does, and the pods that it names are those whose templates change."""

import fnmatch
import functools
import json
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from eyewall.changes import effective, effects, guarded
from eyewall.changes.effects import kinds
from eyewall.changes.statements import statements
from eyewall.components.rendering import render
from eyewall.config import ClusterConfig, ConfigError, base
from eyewall.config.model import ClusterSettings
from eyewall.config.names import TYPHOON
from sandbox import REPOSITORY
from tests.unit.changes import addon_samples, hubble_samples, pod_samples, prometheus_samples, route_samples
from tests.unit.support import DUAL_STACK, seeded

WORKLOADS = {
    TYPHOON.kube_proxy.name: kinds.KUBE_PROXY,
    TYPHOON.cilium.operator: kinds.OPERATOR,
    TYPHOON.cilium.daemon_set: kinds.AGENTS,
    TYPHOON.envoy.name: kinds.ENVOY,
    TYPHOON.flannel.name: kinds.FLANNEL,
    TYPHOON.coredns.name: kinds.COREDNS,
    TYPHOON.hubble.relay: kinds.RELAY,
    TYPHOON.hubble_ui.name: kinds.UI,
    TYPHOON.service_map.name: kinds.SERVICE_MAP,
    TYPHOON.dns_detector.name: kinds.DNS_DETECTOR,
}
CILIUM = {"apiserver.host": "api.example.com", "cilium.hubble.relay.enable": True, "cilium.envoy.daemonSet": True}
FLANNEL = {"apiserver.host": "api.example.com", "networking": "flannel"}
FULL = {"cilium.kubeProxyReplacement": "full"}
NATIVE = {"cilium.routingMode": "native", "cilium.nativeRoutingCidr": "10.0.0.0/8"}
L2 = FULL | {"cilium.l2Announcements.enable": True, "cilium.ipPools.lan.blocks": "192.0.2.0/28"}
BALANCER = {"apiserver.host": None, "apiserver.loadBalancer.address": "192.0.2.200"}
BOOTSTRAP = {"bootstrap.enable": True, "bootstrap.etcdServers": ["etcd.example.com"]}
KARMADA = {"monitors.dns.karmada.enable": True}
OF_EVERY_WORKLOAD = {
    "resources.requests.cpu": "123m",
    "resources.requests.memory": "77Mi",
    "resources.limits.cpu": "3",
    "resources.limits.memory": "3Gi",
    "tolerations": [{"key": "dedicated"}],
    "nodeSelector": {"pool": "a"},
}
# A new value for each setting that is no switch or number, and the other settings with which it has an effect.
SAMPLES = {
    **{f"{workload}.{name}": (value, {}) for workload in kinds.TITLES for name, value in OF_EVERY_WORKLOAD.items()},
    "clusterName": ("prod", KARMADA),
    "networking": ("none", {"cilium.hubble.relay.enable": False, "podCidr": ["10.20.0.0/14", "10.40.0.0/16"]}),
    "podCidr": ("10.40.0.0/14", {}),
    "serviceCidr": (DUAL_STACK["serviceCidr"][::-1], DUAL_STACK),
    "nodeCidrs": ("172.16.0.0/24", {}),
    "maxNodes": (10, {}),
    "clusterDomainSuffix": ("k8s.test", {}),
    "daemonsetTolerations": ("dedicated", {}),
    "kubernetesVersion": ("1.29.1", {"cilium.privileged": False, "monitors.serviceMap.source": "socket"}),
    "cilium.loadKernelModules": (False, {"cilium.privileged": False}),
    "distribution": ("talos", {}),
    "naming": ("upstream", {}),
    "cilium.naming": ("upstream", {}),
    "cilium.envoy.daemonSet": (False, {}),
    **{f"cilium.{name}": (True, {}) for name in ("policySecrets", "nodeConfigs")},
    "cilium.envoy.tolerations": ([{"operator": "Exists"}], {}),
    "cilium.envoy.nodeSelector": ({"pool": "a"}, {"cilium.agent.nodeSelector": {"pool": "a", "zone": "b"}}),
    "registry": ("mirror.example.com", {"images.coredns": "example.com/coredns:v1.13.1"}),
    "imagePullSecrets": ("pull", {}),
    "protect": ("all", {}),
    "allowChanges": ("podCidr", {}),
    **{f"images.{name}": (f"example.com/image@sha256:{'a' * 64}", {}) for name in kinds.IMAGES},
    **{
        f"images.kube{name}": ("example.com/image:v1", BOOTSTRAP)
        for name in ("Apiserver", "ControllerManager", "Scheduler")
    },
    "apiserver.host": ("other.example.com", {}),
    "apiserver.port": (443, {}),
    "apiserver.loadBalancer.domain": ("lb.example.com", BALANCER),
    "apiserver.loadBalancer.address": ("192.0.2.201", BALANCER),
    "apiserver.loadBalancer.port": (443, BALANCER),
    "apiserver.localProxy.port": (7445, {"apiserver.host": None, "apiserver.localProxy.port": 6443}),
    "apiserver.controlPlane": ("192.0.2.201", {}),
    "apiserver.configMaps": ("existing", {}),
    "cilium.version": ("1.17.18", {"images.ciliumAgent": f"example.com/image@sha256:{'a' * 64}"}),
    "cilium.kubeProxyReplacement": ("full", {}),
    "cilium.clusterId": (7, {"clusterName": "prod"}),
    "cilium.routingMode": ("tunnel", NATIVE),
    "cilium.nativeRoutingCidr": ("10.0.0.0/9", NATIVE),
    "cilium.autoDirectNodeRoutes": (True, NATIVE),
    "cilium.tunnelProtocol": ("geneve", {}),
    "cilium.encryption": ("wireguard", {}),
    "cilium.mtu": (1400, {}),
    "cilium.devices": ("eth0", {}),
    "cilium.ipam": ("kubernetes", {}),
    "cilium.nodeMaskSizeIpv6": (66, DUAL_STACK),
    "cilium.masquerade": ("iptables", {}),
    "cilium.masqueradeIpv6": (True, DUAL_STACK),
    "cilium.loadBalancer.mode": ("dsr", NATIVE),
    "cilium.loadBalancer.algorithm": ("maglev", {}),
    "cilium.ipPools.*.blocks": ("192.0.2.0/27", L2),
    "cilium.ipPools.*.serviceSelector": ({"app": "web"}, L2),
    "cilium.l2Announcements.enable": (False, L2),
    "cilium.l2Announcements.policy": (False, L2),
    "cilium.l2Announcements.interfaces": (["eth0"], L2),
    "cilium.l2Announcements.nodeSelector": ({"pool": "a"}, L2),
    "cilium.hubble.enable": (False, {"cilium.hubble.relay.enable": False}),
    "cilium.hubble.metrics": (["dns"], {}),
    "cilium.apiServerUrls": (["https://192.0.2.201:6443", "https://192.0.2.202:6443"], {}),
    "cilium.apiClientQps": (50, {}),
    "cilium.apiClientBurst": (50, {"cilium.apiClientQps": 20}),
    "cilium.cgroupRoot": ("/run/cgroup2", {}),
    **{f"{cni}.{name}": ("/srv/cni", {}) for cni in ("cilium", "flannel") for name in ("cniBinDir", "cniConfDir")},
    "cilium.chaining.mode": ("aws-cni", {}),
    "cilium.chaining.portmapImage": ("example.com/plugins:v1", {"cilium.chaining.mode": "portmap"}),
    "cilium.chaining.target": ("vpc", {"cilium.chaining.mode": "aws-cni"}),
    **{f"cilium.chaining.{name}": (True, {}) for name in ("externalRouting", "routeMtu")},
    "cilium.ipMasqAgent.enable": (True, {}),
    **{
        f"cilium.ipMasqAgent.{name}": (value, {"cilium.ipMasqAgent.enable": True})
        for name, value in (
            ("nonMasqueradeCidrs", []),
            ("masqueradeLinkLocal", True),
            ("masqueradeLinkLocalIpv6", True),
        )
    },
    "cilium.unmanagedPods.intervalSeconds": (60, {}),
    "cilium.unmanagedPods.selector": ("tier=web", {}),
    "flannel.mtu": (1400, {}),
    **addon_samples.SAMPLES,
    **route_samples.SAMPLES,
    **pod_samples.SAMPLES,
    **prometheus_samples.SAMPLES,
    **hubble_samples.SAMPLES,
    "monitors.serviceMap.source": ("socket", {}),
    "monitors.serviceMap.services": ("default/web", {}),
    "monitors.dns.conditionType": ("DnsReady", {}),
    "monitors.dns.outsideName": ("example.com", {}),
    "monitors.dns.fallbackResolvers": (["192.0.2.53"], {}),
    "monitors.dns.karmada.clusterName": ("member", KARMADA),
    "monitors.dns.karmada.context": ("karmada", KARMADA),
    **{f"monitors.prometheus.{name}": ({"team": "net"}, {}) for name in ("labels", "alertLabels")},
    **{f"bootstrap.{name}": ("b.example.com", BOOTSTRAP) for name in ("etcdServers", "extraApiserverNames")},
    "bootstrap.securePort": (8443, BOOTSTRAP | BALANCER),
    "bootstrap.serviceAccountIssuer": ("https://issuer.example.com", BOOTSTRAP),
    "rollout.timeoutSeconds": (900, {}),
    "rollout.verify": ("off", {}),
}


def leaves():
    """Every setting that holds a value. A list is one value, and each raw key has a statement of its own."""
    fields = dict(base.walk(ClusterSettings))
    fields = {
        path: field
        for path, field in fields.items()
        if not re.search(r"\.(tolerations|rewrites|tls|parents|\w+elabelings)\.\*", path)
    }
    groups = {path.rpartition(".")[0].removesuffix(".*") for path in fields}
    return {path: field for path, field in fields.items() if path not in {*groups, "cilium.extraConfig"}}


LEAVES = leaves()
CHANGEABLE = [name for name in LEAVES if name not in pod_samples.WITHOUT_A_VALUE]


def nested(flat):
    settings = {}
    for path, value in flat.items():
        *groups, last = path.replace("*", "lan").split(".")
        functools.reduce(lambda group, name: group.setdefault(name, {}), groups, settings)[last] = value
    return settings


@functools.cache
def _built(text):
    config = ClusterConfig(**json.loads(text))
    workloads = (each for each in render(config) if each["kind"] in ("DaemonSet", "Deployment"))
    templates = {WORKLOADS[each["metadata"]["name"]]: each["spec"]["template"] for each in workloads}
    return effective.snapshot_of(config), templates


def built(flat):
    return _built(json.dumps(nested(flat), sort_keys=True))


def sample(setting):
    """The settings before, and the change."""
    start = FLANNEL if setting.startswith(("flannel.", "images.flannel")) else CILIUM
    start = start | BOOTSTRAP if setting.startswith("bootstrap.") else start
    start = start | hubble_samples.UI if setting.startswith(("cilium.hubble.ui.", "images.hubbleUi")) else start
    if setting in SAMPLES:
        value, context = SAMPLES[setting]
        return start | context, {setting: value}
    value = start.get(setting, LEAVES[setting].default)
    assert isinstance(value, int), f"Add a new value for {setting} to SAMPLES."
    return start, {setting: not value if isinstance(value, bool) else value + 1}


def compare(before, after):
    """What is stated, and the workloads whose pod templates differ."""
    (old, old_pods), (new, new_pods) = built(before), built(after)
    return list(statements(old, new)), {
        name for name in old_pods if new_pods.get(name, old_pods[name]) != old_pods[name]
    }


def assert_restarts_agree(stated, restarted):
    sure = {name for each in stated for name in each.restarts}
    assert sure <= restarted <= sure | {name for each in stated for name in each.may_restart}, stated


def test_every_setting_has_a_statement():
    assert sorted(LEAVES.keys() - effects.EFFECTS.keys()) == [], "Add them to EFFECTS in changes/effects/."


def test_every_statement_is_about_a_setting():
    assert sorted(effects.EFFECTS.keys() - LEAVES.keys()) == []
    assert sorted(SAMPLES.keys() - LEAVES.keys()) == []


@pytest.mark.parametrize(
    ("heading", "settings"),
    [
        ("What gets a warning", [name for name, effect in effects.EFFECTS.items() if effect.harm]),
        ("What the guard refuses", list(guarded.RULES)),
    ],
)
def test_the_docs_list_each_harmful_change(heading, settings):
    section = (REPOSITORY / "docs/changes.md").read_text().split(f"## {heading}\n")[1].split("\n#")[0]
    patterns = re.findall(r"`([^`]+)`", section)
    assert [name for name in settings if not any(fnmatch.fnmatchcase(name, each) for each in patterns)] == []


@pytest.mark.parametrize("setting", CHANGEABLE)
def test_a_change_is_stated_with_the_pods_that_really_restart(setting):
    before, change = sample(setting)
    for old, new in ((before, before | change), (before | change, before)):
        stated, restarted = compare(old, new)
        assert_restarts_agree(stated, restarted)
        # Who runs a part, and the addresses of all pools, each go by the name of their group.
        names = (setting, setting.removesuffix(".enable").removesuffix(".external").removesuffix(".*.blocks"))
        (own,) = (each for each in stated if each.setting in names)
        assert "restart" in own.message
        assert "does not know" not in own.message
        assert not [each for each in stated if "this release" in each.message and "not pinned" not in each.message]
        if setting in guarded.RULES:
            assert "nothing to traffic" not in own.message


@pytest.mark.parametrize(
    "setting", [name for name in CHANGEABLE if name.startswith(("cilium.", "flannel.", "coredns."))][::4]
)
def test_a_setting_of_what_does_not_run_restarts_nothing_and_gets_no_warning(setting):
    before, change = sample(setting)
    idle = before | {"networking": "none", "coredns.enable": False, "cilium.hubble.relay.enable": False}
    stated, restarted = compare(idle, change | idle | {key: change[key] for key in change if "enable" not in key})
    assert_restarts_agree(stated, restarted)
    assert [each for each in stated if each.harms] == []


@seeded(60)
@given(*[st.lists(st.sampled_from(sorted(CHANGEABLE)), max_size=5)] * 2, st.sampled_from([CILIUM, FLANNEL]))
def test_restarts_agree_for_several_changes_at_once(already, changing, start):
    before = dict(start)
    for setting in already:
        before |= sample(setting)[1]
    after = before | {key: value for setting in changing for key, value in sample(setting)[1].items()}
    # Pods then follow the live ConfigMaps, which a render does not have.
    assume("apiserver.configMaps" not in before)
    try:
        stated, restarted = compare(before, after)
    except ConfigError:
        assume(False)
    assert_restarts_agree(stated, restarted)
