"""`eyewall check` and staged rollouts against real packets: flanneld, kube-proxy and CoreDNS on three nodes.

The tests share one stack, and each leaves a working network.
"""

import contextlib

import pytest

from sandbox import flannel
from sandbox.api import path
from sandbox.network import free_port
from sandbox.nodes.hub import HUB_ADDRESS, OUTSIDE_NAME
from sandbox.waiting import wait_for
from tests.rollouts import (
    UNFINISHED,
    command,
    failure_of,
    held,
    kill_when,
    leftovers,
    pods_by_node,
    restart_container,
    restarted,
)
from tests.support import NO_MONITORS, NO_SOAK, load_balancer

APPS = ("flannel", "kube-proxy", "coredns")
STEPS = "new-pod small-packets large-packets new-service apiserver cluster-dns outside-dns stub-dns".split()
ZONES = {"stubZones": {OUTSIDE_NAME: [HUB_ADDRESS], "corp.example": [HUB_ADDRESS]}}
# One of our own nodes, where nothing listens on port 53.
DEAD_RESOLVER = "10.99.0.13"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with flannel.cluster(tmp_path_factory.mktemp("cluster")) as running:
        running.load(flannel.release_that_drops_the_tunnel())
        running.load(flannel.release_that_drops_large_packets())
        running.load(flannel.release_that_crashes_once_ready())
        with running.hub.inhabited():
            yield running


@pytest.fixture(scope="module")
def settings(cluster):
    fixed = NO_MONITORS | NO_SOAK | {"coredns": ZONES}
    return lambda image=None, **changes: flannel.settings(cluster, image, **(fixed | changes))


@pytest.fixture(scope="module", autouse=True)
def stack(cluster, settings):
    stack = cluster.stack(**settings())
    stack.up()
    return stack


@pytest.fixture
def check(cluster, capsys):
    """The exit status of `eyewall check`, and each step that did not pass, with its state, by node."""

    def check(*words):
        status, report = command(capsys, cluster.plane, "check", *words)
        assert report["steps"] == STEPS
        states = {
            node["name"]: {step: each["state"] for step, each in node["steps"].items()} for node in report["nodes"]
        }
        return status, {node: {step: s for step, s in steps.items() if s != "ok"} for node, steps in states.items()}

    return check


WHOLE = (0, {"node1": {}, "node2": {}, "node3": {}})


@contextlib.contextmanager
def dropping(node, *match):
    rule = ("PREROUTING", *match, "-j", "DROP")
    # flanneld's launcher clears the raw table.
    node.run("iptables", "-t", "mangle", "-A", *rule)
    try:
        yield
    finally:
        node.run("iptables", "-t", "mangle", "-D", *rule)


def test_after_one_up_pods_talk_over_vxlan_and_check_leaves_nothing(cluster, api, check):
    def received():
        return [int(node.run("cat", "/sys/class/net/flannel.1/statistics/rx_packets")) for node in cluster.nodes]

    assert "dstport 8472" in cluster.nodes[0].run("ip", "-details", "link", "show", "flannel.1")
    before = received()
    assert check() == WHOLE
    assert all(now > then for now, then in zip(received(), before, strict=True))
    assert leftovers(api) == []


def test_check_tells_large_packets_from_small_ones_and_names_the_node(cluster, check):
    with dropping(cluster.nodes[2], "-p", "udp", "--dport", "8472", "-m", "length", "--length", "1500"):
        assert check("--node", "node3") == (1, {"node3": {"large-packets": "failed"}})


def test_check_sees_stale_service_rules_that_still_pass_old_services(cluster, check):
    # kube-proxy there hears of nothing new, and the kubelet, which asks on other connections, goes on.
    node = cluster.nodes[2]
    (line,) = (
        each
        for each in node.run("ss", "-Htnp", "state", "established").splitlines()
        if "kube-proxy" in each and f":{cluster.plane.port}" in each
    )
    own_port = line.split()[2].rpartition(":")[2]
    with dropping(node, "-p", "tcp", "--dport", own_port):
        assert check("--node", "node3") == (1, {"node3": {"new-service": "failed"}})


@pytest.mark.parametrize(
    ("change", "says", "stops"),
    [
        pytest.param(
            lambda: {"image": flannel.release_that_drops_large_packets().reference},
            [
                "step large-packets on node1",
                "Changed settings: images.flannel.",
                "undone on node1, and traffic is back",
            ],
            "flannel",
            id="a release that drops only large packets",
        ),
        pytest.param(
            lambda: {"image": flannel.release_that_crashes_once_ready().reference, "rollout": {"soakSeconds": 15}},
            ["step pod-ready on node1", "traffic is back"],
            "flannel",
            id="a release that crashes while the old routes still work",
        ),
        pytest.param(
            lambda: {"image": "localhost/flanel:sandbox"},
            ["step image on node1 (cannot pull localhost/flanel:sandbox", "before it stopped any node's pod"],
            None,
            id="an image that does not exist",
        ),
        pytest.param(
            lambda: {"coredns": ZONES | {"upstreams": [DEAD_RESOLVER]}},
            ["step outside-dns on", "Changed settings: coredns.upstreams.", "traffic flows"],
            None,
            id="a dead upstream",
        ),
        pytest.param(
            lambda: {"apiserver": {"host": HUB_ADDRESS, "port": free_port()}},
            ["step endpoint on node1, node2, node3", "connection refused", "apiserver.port", "Nothing was written"],
            None,
            id="a wrong port",
        ),
        pytest.param(
            lambda: {"kubeProxy": {"mode": "ipvs"}},
            ["step pod-ready on node1 (kube-proxy keeps crashing", "kubeProxy.mode", "traffic is back"],
            "kube-proxy",
            id="ipvs on a kernel without it",
        ),
        pytest.param(
            lambda: {"flannel": {"nodeSelector": {"pool": "typo"}}},
            ["take DaemonSet kube-system/flannel from node1, node2, node3", "`leaveNodes=flannel`"],
            None,
            id="a typo in a node selector",
        ),
    ],
)
def test_a_bad_update_fails_and_leaves_the_network_whole(api, stack, settings, check, change, says, stops):
    before = {app: pods_by_node(api, app) for app in APPS}
    config_maps = {each["metadata"]["name"]: each.get("data") for each in api.items(path("configmaps"))}
    stack.configure(settings(**change()))

    output = failure_of(stack)

    assert [text for text in says if text not in output] == [], output
    assert {app: restarted(api, app, before[app]) for app in APPS} == {app: ["node1"] * (app == stops) for app in APPS}
    for name in ("coredns", "flannel-config", "in-cluster", "kubeconfig-in-cluster"):
        assert api.get(path("configmaps", name))["data"] == config_maps[name]
    assert (held(api), leftovers(api)) == ([], [])
    assert check() == WHOLE


def test_a_release_that_drops_the_tunnel_fails_each_time_until_it_is_reverted(api, stack, settings, check):
    stack.configure(settings(flannel.release_that_drops_the_tunnel().reference))
    for _ in range(2):
        before = pods_by_node(api, "flannel")
        output = failure_of(stack)
        assert "step small-packets on node1" in output and "undone on node1, and traffic is back" in output
        assert restarted(api, "flannel", before) == ["node1"]
    assert check() == WHOLE

    before = pods_by_node(api, "flannel")
    stack.configure(settings())
    stack.up()
    assert restarted(api, "flannel", before) == [] and not api.find(UNFINISHED)
    assert stack.up().changes == {}


def test_a_node_that_was_cut_off_before_does_not_fail_a_good_update(cluster, api, stack, settings):
    before = pods_by_node(api, "flannel")
    stack.configure(settings(flannel={"resources": {"requests": {"memory": "60Mi"}}}))
    with dropping(cluster.nodes[2], "-p", "udp", "--dport", "8472"):
        output = stack.up().output
    assert "Unproven, since it fails or cannot run before this update: small-packets" in output
    assert restarted(api, "flannel", before) == ["node1", "node2", "node3"]


def apiserver_ports(node, program):
    lines = (line.split() for line in node.run("ss", "-Htnp", "state", "established").splitlines() if program in line)
    return {int(words[3].rpartition(":")[2]) for words in lines if words[3].startswith(HUB_ADDRESS)}


def test_a_killed_update_keeps_old_settings_on_other_nodes_and_the_next_up_finishes(
    cluster, api, stack, settings, check
):
    last = cluster.nodes[2]
    with load_balancer(HUB_ADDRESS, cluster.plane.port) as (port, _):
        changed = {"apiserver": {"host": HUB_ADDRESS, "port": port}, "flannel": {"mtu": 1400}}
        stack.configure(settings(**changed, rollout={"soakSeconds": 600}))
        kill_when(stack, "the first wave", lambda run: "kube-proxy: wave 1 of 3: restarting" in run.process.output())
        assert api.get(path("configmaps", "in-cluster"))["data"]["apiserver-port"] == str(port)
        # The run had yet to write this, as it does before flannel's first wave.
        network = api.get(path("configmaps", "flannel-config"))["data"]["net-conf.json"].replace(
            "8472", '8472, "MTU": 1400'
        )
        api.patch(path("configmaps", "flannel-config"), {"data": {"net-conf.json": network}})
        assert sorted(held(api)) == ["flannel", "kube-proxy"]

        restart_container(api, "flannel", last.name, "/etc/kube-flannel/net-conf.json", "1400")
        restart_container(api, "kube-proxy", last.name, "/etc/kubernetes/kubeconfig", str(port))
        for program in ("flanneld", "kube-proxy"):
            assert wait_for(program, lambda program=program: apiserver_ports(last, program)) == {cluster.plane.port}
        assert "FLANNEL_MTU=1450" in last.run("cat", "/run/flannel/subnet.env")
        assert check() == WHOLE

        stack.configure(settings(**changed))
        output = stack.up().output
        assert "unproven" not in output.lower() and "flannel: wave 3 of 3 (node3) passed." in output
        assert "FLANNEL_MTU=1350" in last.run("cat", "/run/flannel/subnet.env")
        assert apiserver_ports(last, "flanneld") == apiserver_ports(last, "kube-proxy") == {port}
        assert held(api) == [] and check() == WHOLE
        wait_for("the killed run's probes to go", lambda: not leftovers(api))
