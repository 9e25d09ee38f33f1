"""A running kube-proxy's file or flags, read into settings."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import containers
from eyewall.changes.adoption.carried import nested
from eyewall.changes.adoption.proxy_config import pod_ranges, read, server_of
from eyewall.components.declared import plain
from eyewall.components.kube_proxy.daemon_set import daemon_set
from eyewall.components.kube_proxy.original import config_file
from eyewall.config.model import ClusterSettings
from eyewall.config.proxy_flags import FLAGS
from tests.installs.kubeadm import POD_CIDR
from tests.unit.adoption.addons import PROXY_SETTINGS, proxy_file, proxy_with_file, proxy_with_flags
from tests.unit.support import ALIAS_BOMB, DUAL_STACK, IPV6_ONLY, config, objects, seeded

LOOPBACK = {"kubeProxy.metricsAddress": "127.0.0.1"}


def of_file(fields, *flags):
    return read(*proxy_with_file(proxy_file(**fields), *flags), [POD_CIDR])


def under_kube_proxy(settings):
    return LOOPBACK | {f"kubeProxy.{key}": value for key, value in settings.items()}


@pytest.mark.parametrize(
    ("fields", "settings"),
    [
        ({}, {}),
        ({"clusterCIDR": ""}, {"clusterCidr": []}),
        ({"clusterCIDR": "10.0.0.0/8, fd00::/48"}, {"clusterCidr": ["10.0.0.0/8", "fd00::/48"]}),
        ({"bindAddress": "::"}, {"metricsAddress": "::1"}),
        ({"metricsBindAddress": "0.0.0.0:10249"}, {"metricsAddress": "0.0.0.0"}),
        ({"healthzBindAddress": "127.0.0.1:10356"}, {"healthAddress": "127.0.0.1:10356"}),
        ({"nodePortAddresses": ["192.0.2.0/24"]}, {"nodePortAddresses": ["192.0.2.0/24"]}),
        ({"featureGates": {"ContextualLogging": False}}, {"featureGates": {"ContextualLogging": False}}),
        ({"iptables": {"masqueradeAll": True, "syncPeriod": "1m0s"}}, {"masqueradeAll": True, "syncPeriod": "1m0s"}),
        ({"conntrack": {"maxPerCore": 0, "min": 0}}, {"conntrackMaxPerCore": 0, "conntrackMin": 0}),
        ({"conntrack": {"tcpEstablishedTimeout": "0s"}}, {"extraFlags": {"conntrack-tcp-timeout-established": "0s"}}),
        ({"iptables": {"localhostNodePorts": False}}, {"extraFlags": {"iptables-localhost-nodeports": "false"}}),
        (
            {"logging": {"flushFrequency": 10**9, "verbosity": 2}},
            {"extraFlags": {"v": "2", "log-flush-frequency": "1s"}},
        ),
        ({"detectLocalMode": "NodeCIDR", "clusterCIDR": ""}, {"extraFlags": {"detect-local-mode": "NodeCIDR"}}),
        (
            {"mode": "ipvs", "ipvs": {"strictARP": True, "scheduler": "lc"}},
            {"mode": "ipvs", "strictArp": True, "ipvsScheduler": "lc", "minSyncPeriod": "0s"},
        ),
        (
            {"mode": "nftables", "nftables": {"minSyncPeriod": "2s"}, "iptables": {"masqueradeAll": True}},
            {"mode": "nftables", "minSyncPeriod": "2s"},
        ),
        pytest.param({"ipvs": {"strictARP": True}, "portRange": "1-2"}, {}, id="without effect"),
        pytest.param(
            {
                "clientConnection": {"burst": 10, "qps": 5, "contentType": "application/vnd.kubernetes.protobuf"},
                "configSyncPeriod": "15m0s",
                "conntrack": {"maxPerCore": 32768, "min": 131072, "tcpCloseWaitTimeout": "1h0m0s"},
                "healthzBindAddress": "0.0.0.0:10256",
                "hostnameOverride": "node1",
                "metricsBindAddress": "127.0.0.1:10249",
                "mode": "ipvs",
                "ipvs": {"excludeCIDRs": [], "scheduler": "rr", "syncPeriod": "30s", "minSyncPeriod": "0s"},
                "nodePortAddresses": [],
                "oomScoreAdj": -999,
            },
            {"mode": "ipvs", "minSyncPeriod": "0s"},
            id="every default written out, as by kubespray",
        ),
    ],
)
def test_a_file_is_carried(fields, settings):
    carried = of_file(fields)
    assert carried == (under_kube_proxy(settings), [])
    config(**nested(carried.settings))


def test_beside_a_file_only_the_logging_flags_count():
    carried = of_file({"logging": {"verbosity": 1}}, "-v", "4", "--proxy-mode=ipvs", "--masquerade-all")
    assert carried == (under_kube_proxy({"extraFlags": {"v": "4"}}), [])


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        pytest.param(
            "--kubeconfig=/k --metrics-bind-address=0.0.0.0 --hostname-override=$(NODE_NAME) --proxy-mode=ipvs",
            {"mode": "ipvs", "metricsAddress": "0.0.0.0"},
            id="Typhoon",
        ),
        pytest.param(
            "--conntrack-max-per-core=0 --hostname-override=$(NODE_NAME) --kubeconfig=/k --proxy-mode=nftables",
            {"mode": "nftables", "conntrackMaxPerCore": 0},
            id="Talos",
        ),
        ("--oom-score-adj -998 --masquerade-all", {"masqueradeAll": True, "extraFlags": {"oom-score-adj": "-998"}}),
    ],
)
def test_flags_are_carried(flags, settings):
    running = proxy_with_flags(f"--cluster-cidr={POD_CIDR}", *flags.split())
    assert read(running, None, [POD_CIDR]) == (under_kube_proxy(settings), [])
    assert pod_ranges(running, None) == [POD_CIDR]


@pytest.mark.parametrize(
    ("carried", "named"),
    [
        (of_file({"futureField": {"on": True}}), "the field futureField.on"),
        (of_file({"logging": {"vmodule": [{"filePattern": "a", "verbosity": 4}]}}), "logging.vmodule"),
        (of_file({"mode": "nftables", "nftables": {"masqueradeBit": 12}}), "nftables.masqueradeBit"),
        (of_file({"winkernel": {"enableDSR": True}}), "winkernel.enableDSR"),
        (of_file({"apiVersion": "kubeproxy.config.k8s.io/v1alpha2"}), "apiVersion"),
        (of_file({"bindAddress": "192.0.2.1"}), "bindAddress"),
        (of_file({"metricsBindAddress": "192.0.2.1:10249"}), "kubeProxy.metricsAddress"),
        (of_file({"mode": "kernelspace"}), "kubeProxy.mode"),
        (of_file({"configSyncPeriod": "soon"}), "configSyncPeriod"),
        (read(proxy_with_flags("--token=hunter2"), None), "the flag --token"),
        (read(proxy_with_flags("--metrics-bind-address="), None), "an empty --metrics-bind-address"),
        (read(proxy_with_flags("--metrics-bind-address=$(HOST_IP)"), None), "kubeProxy.metricsAddress"),
        (read(proxy_with_flags("--hostname-override=node1"), None), "hostnameOverride"),
        (read(proxy_with_flags("-c", "kube-proxy --v=2", program="sh"), None), "another program"),
        (read(proxy_with_flags("--config=/etc/on-the-host.yaml"), None), "configuration file"),
        (read(*proxy_with_file(ALIAS_BOMB)), "configuration file"),
        (read(*proxy_with_file("[" * 100_000)), "configuration file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_setting_is_lost_by_name(carried, named):
    assert [each for each in carried.lost if named in each], carried.lost
    assert "hunter2" not in str(carried)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff# edited by hand\n---\n{text}".replace("ipvs\n", '"ipvs"  # for MetalLB\n'),
        lambda text: yaml.safe_dump(yaml.safe_load(text), default_flow_style=True, default_style=None),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(saved):
    text = proxy_file(mode="ipvs", ipvs={"strictARP": True})
    assert read(*proxy_with_file(saved(text))) == read(*proxy_with_file(text))


def test_the_file_is_found_through_items_and_sub_paths():
    running, _ = proxy_with_file("")
    spec = running["spec"]["template"]["spec"]
    spec["volumes"][0]["configMap"]["items"] = [{"key": "settings", "path": "inner"}]
    spec["containers"][0]["volumeMounts"][0] |= {"mountPath": "/etc/proxy.yaml", "subPath": "inner"}
    assert containers.source_of(running, "/etc/proxy.yaml") == ("kube-proxy", "settings")
    assert containers.source_of(running, "/etc/proxy.yaml.old") is None


def test_the_server_is_read_from_the_kubeconfig():
    assert server_of(objects(naming="upstream")["ConfigMap/kube-proxy"]) == "https://api.example.com:6443"
    assert server_of({"data": {"kubeconfig.conf": "clusters: 1"}}) is server_of(None) is None


CLUSTERS = st.sampled_from([{}, DUAL_STACK, IPV6_ONLY, {"podCidr": ["10.20.0.0/14", "10.40.0.0/16"]}])


@seeded(150)
@given(PROXY_SETTINGS, CLUSTERS, st.sampled_from(["typhoon", "upstream"]))
def test_reading_our_flags_or_our_file_gives_the_same_again(proxy, cluster, naming):
    ours = config(kubeProxy=proxy, naming=naming, **cluster)
    pod_cidr = list(map(str, ours.pod_cidr))

    def read_back(*running):
        carried = read(*running, pod_cidr)
        assert carried.lost == []
        return config(**nested(carried.settings), naming=naming, **cluster)

    rendered = plain(daemon_set(ours, ""))
    assert plain(daemon_set(read_back(rendered, None), "")) == rendered
    assert config_file(read_back(*proxy_with_file(config_file(ours)))) == config_file(ours)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.sampled_from(["ipvs", "5s"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=2),
    max_leaves=3,
)
FIELDS = st.sampled_from(sorted({flag.field for flag in FLAGS.values()} | {"bindAddress", "hostnameOverride"}))


@seeded(300)
@given(st.dictionaries(FIELDS, VALUES, max_size=4).map(lambda fields: proxy_file(**nested(fields))) | st.text())
def test_any_file_gives_valid_settings_or_names(text):
    carried = read(*proxy_with_file(text))
    ClusterSettings.model_validate(nested(carried.settings))
    assert all(each.isprintable() and len(each) < 200 for each in carried.lost)
