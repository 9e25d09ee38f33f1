"""What `eyewall adopt` and the guard say about a running CoreDNS and kube-proxy of kubeadm's."""

import pytest
import yaml

from eyewall.changes import effective
from eyewall.changes.adoption import addons
from eyewall.changes.adoption.live_settings import Running, snapshot_of
from eyewall.config.problems import errors_in
from tests.unit.adoption.addons import proxy_file, proxy_with_file
from tests.unit.adoption.test_corefile import KUBEADM
from tests.unit.support import config, judge, objects, pod

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
COREDNS = {
    "queryLog": "none",
    "recordTtlSeconds": 30,
    "forward": {"maxConcurrent": 1000},
    "cache": {"clusterNames": False},
}


def settings(coredns=COREDNS, kube_proxy=None, **more):
    own = {"coredns": {"enable": True, **coredns}, "kubeProxy": {"enable": True, **(kube_proxy or {})}}
    return config(**{"naming": "upstream", "distribution": "kubeadm", "networking": "none", **own, **more})


def running(corefile=KUBEADM, cluster=None, **proxy):
    container = {
        "args": ["-conf", "/etc/coredns/Corefile"],
        "volumeMounts": [{"name": "c", "mountPath": "/etc/coredns"}],
    }
    volume = {"name": "c", "configMap": {"name": "coredns"}}
    daemon_set, config_map = proxy_with_file(proxy_file(**proxy))
    pod(daemon_set)["containers"][0]["env"] = [{"name": "NODE_NAME"}]
    return Running(
        dns={"spec": {"template": {"spec": {"containers": [container], "volumes": [volume]}}}},
        dns_config={"data": {"Corefile": corefile}},
        dns_service={"metadata": {"name": "kube-dns"}, "spec": {"clusterIPs": ["10.96.0.10"]}},
        kube_proxy=daemon_set,
        kube_proxy_config=config_map,
        kubeadm_config=cluster and {"data": {"ClusterConfiguration": yaml.safe_dump(cluster)}},
    )


def said(live, wanted):
    return [(problem.severity, str(problem)) for problem in addons.check(live, wanted)]


def test_carried_settings_raise_nothing():
    live, wanted = running(mode="nftables"), settings(kube_proxy={"mode": "nftables"})
    assert said(live, wanted) == []
    assert judge(snapshot_of(live, wanted), effective.snapshot_of(wanted)) == []


@pytest.mark.parametrize(
    ("live", "wanted", "setting", "fix"),
    [
        (running(), settings(COREDNS | {"recordTtlSeconds": 5}), "coredns.recordTtlSeconds", "set it to 30."),
        (running(), settings(COREDNS | {"upstreams": "192.0.2.53"}), "coredns.upstreams", "leave it out."),
        (running(iptables={"masqueradeAll": True}), settings(), "kubeProxy.masqueradeAll", "set it to true."),
        (running(), settings(kube_proxy={"metricsAddress": "0.0.0.0"}), "kubeProxy.metricsAddress", "127.0.0.1"),
    ],
)
def test_a_setting_that_would_change_is_named_with_its_running_value(live, wanted, setting, fix):
    ((severity, line),) = said(live, wanted)
    assert severity == "warning" and line.startswith(f"{setting}: differs") and fix in line


def test_what_would_be_lost_stops_only_its_own_takeover():
    live = running(KUBEADM.replace("loop", "autopath @kubernetes"), winkernel={"enableDSR": True})
    (_, dns), (_, proxy) = found = said(live, settings())
    assert {severity for severity, _ in found} == {"error"}
    assert dns.startswith("coredns: no setting carries the plugin autopath")
    assert proxy.startswith("kubeProxy: no setting carries the field winkernel.enableDSR")
    assert said(live, settings(kubeProxy={"external": True})) == [("error", dns)]


@pytest.mark.parametrize(
    ("workload", "in_pod", "in_container", "named"),
    [
        ("kube_proxy", {}, {"env": [{"name": "HTTPS_PROXY", "value": "u:hunter2@p"}]}, "the variable HTTPS_PROXY"),
        ("kube_proxy", {"initContainers": [{"name": "tuner"}]}, {}, "the container tuner"),
        ("kube_proxy", {"hostAliases": [{"ip": "192.0.2.1", "hostnames": ["api"]}]}, {}, "hostAliases"),
        ("kube_proxy", {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": []}}}}, {}, "nodeAffinity"),
        ("dns", {}, {"envFrom": [{"secretRef": {"name": "keys"}}]}, "envFrom"),
        ("dns", {}, {"args": ["-conf", "/etc/coredns/Corefile", "-dns.port=1053"]}, "the flag -dns.port"),
        ("dns", {"hostNetwork": True}, {}, "the node's own address"),
        ("dns", {}, {"ports": [{"hostPort": 53}]}, "the node's own address"),
        ("dns", {"dnsConfig": {"nameservers": ["192.0.2.53"]}}, {}, "/etc/resolv.conf"),
    ],
)
def test_what_was_added_to_the_pods_stops_it_by_name(workload, in_pod, in_container, named):
    live = running()
    spec = pod(getattr(live, workload))
    spec |= in_pod
    spec["containers"][0] |= in_container
    ((severity, line),) = said(live, settings())
    assert severity == "error" and named in line and "hunter2" not in line


def test_our_own_install_can_be_adopted_again():
    given = {"naming": "upstream", "coredns": COREDNS, "kubeProxy": {"mode": "ipvs", "extraFlags": {"v": 2}}}
    ours = objects(**given)
    pod(ours["Deployment/coredns"])["containers"].append({"name": "from-a-transformation"})
    live = Running(
        dns=ours["Deployment/coredns"],
        dns_config=ours["ConfigMap/eyewall-coredns"],
        kube_proxy=ours["DaemonSet/kube-proxy"],
    )
    assert said(live, config(**given)) == []


@pytest.mark.parametrize(
    ("live", "setting"),
    [
        (running(clusterCIDR="10.32.0.0/16"), "podCidr"),
        (running(KUBEADM.replace("cluster.local", "k8s.test")), "clusterDomainSuffix"),
    ],
)
def test_the_guard_judges_the_files_that_the_pods_mount(live, setting):
    wanted = settings()
    assert [each.setting for each in errors_in(judge(snapshot_of(live, wanted), effective.snapshot_of(wanted)))] == [
        setting
    ]


def test_the_guard_announces_another_mode_than_the_files():
    wanted = settings()
    (problem,) = judge(snapshot_of(running(mode="ipvs"), wanted), effective.snapshot_of(wanted))
    assert problem.setting == "kubeProxy.mode"


def test_upgrade_steps_name_only_what_kubeadm_would_still_write():
    def steps(wanted, version="v1beta4", **cluster):
        live = running(cluster={"apiVersion": f"kubeadm.k8s.io/{version}", **cluster})
        return "\n".join(addons.upgrade_steps(live, wanted))

    off = {"disabled": True}
    assert "over CoreDNS and kube-proxy" in steps(settings(), dns={})
    assert steps(settings(), dns=off).endswith("set:\n  proxy: {disabled: true}")
    assert steps(settings(), dns=off, proxy=dict(off)) == steps(settings(kubeProxy={"external": True}), dns=off) == ""
    assert "docs/kubeadm.md" in steps(settings(), "v1beta3")
    assert "earlier ignore that" in steps(settings(kubernetesVersion="1.31.4"))
    assert addons.upgrade_steps(running(), settings()) == []
