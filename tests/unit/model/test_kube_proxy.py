"""kube-proxy's settings, and the flags that they give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.config import proxy_flags
from sandbox import REPOSITORY
from tests.support import NO_MONITORS
from tests.unit.support import IPV6_ONLY, errors, objects, pod, seeded, warnings


def flags(**settings):
    command = pod(objects(**settings)["DaemonSet/kube-proxy"])["containers"][0]["command"]
    return dict(word.removeprefix("--").split("=", 1) for word in command[1:])


def arp_flags(**kube_proxy):
    found = flags(networking="flannel", kubeProxy=kube_proxy)
    return [f"--{name}={text}" for name, text in found.items() if "arp" in name]


def test_strict_arp_is_a_flag_only_when_it_is_asked_for():
    """https://github.com/kubermatic/kubermatic/issues/7309"""
    assert arp_flags(mode="ipvs", strictArp=True) == ["--ipvs-strict-arp=true"]
    assert arp_flags(mode="ipvs") == []
    assert warnings(networking="flannel", kubeProxy={"mode": "ipvs", "strictArp": True}) == []


@pytest.mark.parametrize("mode", ["iptables", "nftables"])
def test_strict_arp_without_ipvs_gets_a_warning_and_no_flag(mode):
    assert arp_flags(mode=mode, strictArp=True) == []
    (line,) = warnings(kubeProxy={"mode": mode, "strictArp": True})
    assert line.startswith(f"kubeProxy.strictArp: has no effect, since mode is {mode}")


@pytest.mark.parametrize(
    ("kube_proxy", "added"),
    [
        ({"conntrackMin": 0}, {"conntrack-min": "0"}),
        ({"mode": "ipvs", "ipvsScheduler": "lc"}, {"proxy-mode": "ipvs", "ipvs-scheduler": "lc"}),
        ({"metricsAddress": "[::1]:10349"}, {"metrics-bind-address": "[::1]:10349"}),
        ({"healthAddress": "127.0.0.1"}, {"healthz-bind-address": "127.0.0.1:10256"}),
        ({"nodePortAddresses": ["192.0.2.0/24", "fd00::/64"]}, {"nodeport-addresses": "192.0.2.0/24,fd00::/64"}),
        ({"clusterCidr": "10.0.0.0/8"}, {"cluster-cidr": "10.0.0.0/8"}),
        ({"masqueradeAll": True}, {"masquerade-all": "true"}),
        ({"syncPeriod": "1m", "minSyncPeriod": "5s"}, {"iptables-sync-period": "1m", "iptables-min-sync-period": "5s"}),
        ({"mode": "ipvs", "syncPeriod": "1m"}, {"proxy-mode": "ipvs", "ipvs-sync-period": "1m"}),
        ({"featureGates": {"B": False, "A": True}}, {"feature-gates": "A=true,B=false"}),
        ({"extraFlags": {"v": 2, "profiling": True}}, {"v": "2", "profiling": "true"}),
    ],
)
def test_a_setting_changes_only_its_flag(kube_proxy, added):
    assert flags(kubeProxy=kube_proxy) == flags() | added
    assert warnings(networking="flannel", kubeProxy=kube_proxy) == []


def test_no_ranges_means_no_flag():
    assert flags().keys() - flags(kubeProxy={"clusterCidr": []}).keys() == {"cluster-cidr"}


@pytest.mark.parametrize(
    ("settings", "address", "asked_at"),
    [
        ({}, "0.0.0.0:10249", None),
        ({"naming": "upstream"}, "127.0.0.1:10249", "127.0.0.1"),
        ({"naming": "upstream", **IPV6_ONLY}, "[::1]:10249", "::1"),
        ({"naming": "upstream", "kubeProxy": {"metricsAddress": "0.0.0.0:10349"}}, "0.0.0.0:10349", None),
    ],
)
def test_the_kubelet_asks_where_metrics_are_served(settings, address, asked_at):
    probe = pod(objects(**settings)["DaemonSet/kube-proxy"])["containers"][0]["startupProbe"]["httpGet"]
    assert flags(**settings)["metrics-bind-address"] == address
    assert (probe.get("host"), probe["port"]) == (asked_at, int(address.rpartition(":")[2]))


@pytest.mark.parametrize(
    ("kube_proxy", "says"),
    [
        ({"metricsAddress": "192.0.2.1"}, "not an address that every node has"),
        ({"metricsAddress": "0.0.0.0:10256"}, "belongs to kube-proxy's health check"),
        ({"healthAddress": "0.0.0.0:10250"}, "belongs to the kubelet"),
        ({"healthAddress": "127.0.0.1:9962"}, "belongs to Cilium"),
        ({"clusterCidr": ["10.0.0.0/8", "172.16.0.0/12"]}, "two ranges of one IP family"),
        ({"nodePortAddresses": ["primary", "192.0.2.0/24"]}, "mixes primary with ranges"),
        ({"minSyncPeriod": "1m"}, "longer than syncPeriod 30s"),
        ({"syncPeriod": "0s"}, "no time at all"),
        ({"syncPeriod": 30}, "not a duration"),
        ({"featureGates": {"A=true,B": True}}, "a feature gate"),
        ({"extraFlags": {"config": "/etc/file"}}, "written by Eyewall"),
        ({"extraFlags": {"cleanup": True}}, "no flag that Eyewall can check"),
        ({"extraFlags": {"proxy-mode": "ipvs"}}, "Set kubeProxy.mode"),
        ({"extraFlags": {"pod-bridge-interface": "$(HOME)"}}, "the name of an interface"),
        ({"extraFlags": {"detect-local-mode": "BridgeInterface"}}, "needs pod-bridge-interface"),
    ],
)
def test_what_would_stop_kube_proxy_is_refused(kube_proxy, says):
    (line,) = errors(kubeProxy=kube_proxy)
    assert line.startswith(f"kubeProxy.{next(iter(kube_proxy))}") and says in line


@pytest.mark.parametrize(
    ("kube_proxy", "too_old", "first"),
    [
        ({"nodePortAddresses": "primary"}, "1.30.0", "1.31.0"),
        ({"extraFlags": {"conntrack-udp-timeout": "45s"}}, "1.28.0", "1.29.0"),
    ],
)
def test_an_option_needs_a_release_that_has_it(kube_proxy, too_old, first):
    (line,) = errors(networking="flannel", kubernetesVersion=too_old, kubeProxy=kube_proxy)
    assert f"kube-proxy {too_old} " in line and "would exit" in line
    assert warnings(networking="flannel", kubernetesVersion=first, kubeProxy=kube_proxy, **NO_MONITORS) == []


@pytest.mark.parametrize(
    ("kube_proxy", "says"),
    [
        ({"ipvsScheduler": "lc"}, "ipvsScheduler: has no effect, since mode is iptables"),
        ({"extraFlags": {"ipvs-udp-timeout": "1m"}}, "ipvs-udp-timeout: has no effect, since mode is iptables"),
        ({"extraFlags": {"pod-bridge-interface": "cni0"}}, "has no effect, since detect-local-mode is ClusterCIDR"),
        ({"clusterCidr": "10.0.0.0/8", "extraFlags": {"detect-local-mode": "NodeCIDR"}}, "clusterCidr: has no effect"),
        ({"clusterCidr": "172.16.0.0/12"}, "does not hold podCidr 10.20.0.0/14"),
    ],
)
def test_what_is_idle_or_hides_pods_addresses_gets_a_warning(kube_proxy, says):
    (line,) = warnings(kubeProxy=kube_proxy)
    assert says in line


@seeded(200)
@given(st.text("0123456789.hmsunµ-e ", max_size=12))
def test_a_duration_is_read_or_refused_in_words(text):
    try:
        assert 0 <= proxy_flags.seconds_in(text) <= 1e9
    except ValueError as refusal:
        assert "is not a duration" in str(refusal)


@seeded(50)
@given(st.integers(0, 999), st.integers(0, 59), st.integers(0, 999))
def test_the_parts_of_a_duration_add_up(hours, minutes, milliseconds):
    seconds = hours * 3600 + minutes * 60 + milliseconds / 1000
    assert proxy_flags.seconds_in(f"{hours}h{minutes}m{milliseconds}ms") == pytest.approx(seconds)


def test_the_docs_list_each_extra_flag():
    page = (REPOSITORY / "docs" / "kubeadm.md").read_text()
    assert [name for name, flag in proxy_flags.FLAGS.items() if not flag.setting and f"`{name}`" not in page] == []
