"""The three commands take over what the real kubeadm installs, while a pod on each node uses DNS and a Service.

The tests are the steps of one takeover, in order.
"""

import itertools
from pathlib import Path

import pytest
import yaml

from eyewall.changes.adoption import corefile
from eyewall.cli.main import main
from eyewall.config import ClusterConfig
from eyewall.config.names import TYPHOON
from sandbox.api import path
from sandbox.control_plane import CONTEXT
from sandbox.detectors import published_verdict
from sandbox.nodes import images
from sandbox.nodes.hub import OUTSIDE_ADDRESS, OUTSIDE_NAME
from sandbox.nodes.node import POD_RANGE
from sandbox.waiting import wait_for
from tests.installs import checks, kubeadm
from tests.nodes.detector.installed import samples
from tests.rollouts import command, failure_of, held, kill_when, leftovers, pods_by_node, restarted
from tests.support import NO_SOAK, is_ready

DNS, WEB = "10.3.0.10", "10.3.0.80"
ORIGINALS = ("coredns", "kube-proxy")
WORKLOADS = (path("deployments", "coredns"), path("daemonsets", "kube-proxy"))
KEPT = (*WORKLOADS, path("services", "kube-dns"))
PROXY = {"iptables": {"minSyncPeriod": "500ms"}, "nodePortAddresses": ["primary"], "clientConnection": {"qps": 20}}
OWN_ZONE = "lab.example:53 {\n    hosts {\n        192.0.2.77 printer.lab.example\n    }\n}\n"
RECORDS = {"web.default.svc.cluster.local": WEB, OUTSIDE_NAME: OUTSIDE_ADDRESS, "printer.lab.example": "192.0.2.77"}
# One of our own nodes, where nothing listens on port 53.
DEAD_RESOLVER = "10.99.0.12"
NO_PATH_PROBES = {"monitors": {"dns": {"paths": {"enable": False}}}}


@pytest.fixture(scope="module")
def cluster_options():
    whole_history = ["--watch-cache=false", "--etcd-compaction-interval=0"]
    return {"apiserver_flags": ["--enable-bootstrap-token-auth", *whole_history]}


@pytest.fixture(scope="module")
def installed(cluster, api):
    """kubeadm's objects, as they are before the takeover."""
    tag = "v1.8.4"
    published = ClusterConfig(kubernetes_version=cluster.settings()["kubernetesVersion"])
    cluster.load(images.coredns(), f"{published.image('coredns').partition(':')[0]}:{tag}")
    cluster.load(images.kube_proxy(), published.image("kube_proxy"))
    cluster.load(images.python(), published.image("python"))
    for node in cluster.nodes:
        api.kubectl("cordon", node.name)
    kubeadm.install(cluster.plane, pod_cidr=POD_RANGE, cluster={"dns": {"imageTag": tag}}, proxy=PROXY)
    assert corefile.read(kubeadm.corefile(api)).lost == []
    # The toolchain's CoreDNS is older than that option.
    kubeadm.edit_corefile(api, r"cache 30 \{[^}]*\}", "cache 30")
    kubeadm.edit_corefile(api, r"\Z", OWN_ZONE)
    for node in cluster.nodes:
        api.kubectl("uncordon", node.name)
    for app in ("kube-proxy", "kube-dns"):
        wait_for(app, lambda app=app: sum(map(is_ready, api.items(path("pods"), f"k8s-app={app}"))) == 2)
    return {url: api.get(url) for url in (*KEPT, *(path("configmaps", name) for name in ORIGINALS))}


def start_pod(api, name, node, *arguments):
    container = {"name": name, "image": images.python().reference, "args": ["python", *arguments]}
    spec = {"nodeName": node.name, "containers": [container], "restartPolicy": "Never"}
    api.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": name}}, "spec": spec})
    wait_for(name, lambda: is_ready(api.get(path("pods", name, "default"))))


class Clients:
    def __init__(self, api, nodes):
        self._api, self._seen = api, {f"client-{node.name}": 0 for node in nodes}
        script = Path(__file__).with_name("steady_client.py").read_text()
        for name, node in zip(self._seen, nodes, strict=True):
            start_pod(api, name, node, "-c", script, DNS, WEB, *map("=".join, RECORDS.items()))
        for name in self._seen:
            wait_for(f"{name}'s first good round", lambda name=name: "ok" in self._rounds(name))
            self._seen[name] = self._rounds(name).index("ok")

    def failures(self):
        """Since the last call, and up to a round that began after this one."""
        start, self._seen = self._seen, {name: len(self._rounds(name)) + 2 for name in self._seen}
        wait_for("two more rounds", lambda: all(len(self._rounds(name)) >= end for name, end in self._seen.items()))
        rounds = {name: self._rounds(name)[start[name] : end] for name, end in self._seen.items()}
        return [f"{name}: {line}" for name, lines in rounds.items() for line in lines if line != "ok"]

    def _rounds(self, name):
        return self._api.get(path("pods", f"{name}/log", "default")).splitlines()


@pytest.fixture(scope="module")
def clients(cluster, api, installed):
    spec = {"clusterIP": WEB, "selector": {"app": "web"}, "ports": [{"port": 80}]}
    api.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec})
    start_pod(api, "web", cluster.nodes[0], "-m", "http.server", "80")
    return Clients(api, cluster.nodes)


@pytest.fixture(scope="module")
def stack(cluster):
    return cluster.stack()


@pytest.fixture(scope="module")
def start(api):
    """The API server's count of writes when the takeover starts."""
    return api.get(path("pods"))["metadata"]["resourceVersion"]


@pytest.fixture(autouse=True)
def _no_gap(clients):
    yield
    assert clients.failures() == []


@pytest.fixture
def eyewall(capsys):
    def eyewall(*words):
        capsys.readouterr()
        return main(list(map(str, words))), *capsys.readouterr()

    return eyewall


def settings_in(stack):
    return yaml.safe_load(stack.file.read_text())["config"]


def originals(objects):
    return {name: objects(path("configmaps", name))["data"] for name in ORIGINALS}


def names_of(objects):
    """What other tools find the add-ons by."""
    deployment, daemon_set, service = (objects(url)["spec"] for url in KEPT)
    return (
        [objects(url)["metadata"]["labels"] for url in KEPT],
        [(each["selector"], each["template"]["metadata"]["labels"]) for each in (deployment, daemon_set)],
        deployment["template"]["spec"]["containers"][0]["ports"],
        service,
    )


def versions(api):
    kinds = ("configmaps", "services", "serviceaccounts", "roles", "rolebindings", "clusterrolebindings", "secrets")
    found = (each["metadata"] for kind in kinds for each in api.items(path(kind)))
    return {each["uid"]: each["resourceVersion"] for each in found}


def history(api, kind, start):
    """Each event since `start`, up to a write that marks the present."""
    marked = path(kind, api.items(path(kind))[-1]["metadata"]["name"])
    end = api.patch(marked, {"metadata": {"annotations": {"end-of-history": "true"}}})["metadata"]["resourceVersion"]
    events = ((event["type"], event["object"]) for event in api.watch(path(kind), start, seconds=180))
    return list(itertools.takewhile(lambda event: event[1]["metadata"]["resourceVersion"] != end, events))


def test_convert_carries_the_corefile_and_the_proxys_file(cluster, stack, eyewall):
    status, text, problems = eyewall(
        "convert", "--from", "cluster", "--kubeconfig", cluster.plane.kubeconfig, "--context", CONTEXT
    )
    assert status == 0 and "SET THIS" not in text, text + problems
    stack.configure(yaml.safe_load(text)["config"] | NO_SOAK | NO_PATH_PROBES)

    settings = settings_in(stack)
    assert (settings["eyewall:naming"], settings["eyewall:distribution"]) == ("upstream", "kubeadm")
    assert settings["eyewall:coredns"]["forward"] == {"maxConcurrent": 1000}
    assert settings["eyewall:kubeProxy"]["extraFlags"] == {"kube-api-qps": "20"}


def test_a_plugin_without_a_setting_stops_adopt_before_any_write(api, stack, eyewall):
    kubeadm.edit_corefile(api, r"    loop\n", "    loop\n    whoami\n")
    before = versions(api)
    status, _, problems = eyewall("adopt", stack.file, "--yes")
    after = versions(api)
    kubeadm.edit_corefile(api, r"    whoami\n", "")

    assert status == 1 and "no setting carries the plugin whoami" in problems, problems
    assert after == before


def test_adopt_restarts_nothing_and_says_how_to_keep_kubeadm_away(api, stack, eyewall, installed, start):
    status, text, problems = eyewall("adopt", stack.file, "--yes")

    assert status == 0 and "differs from what" not in problems, problems
    assert "dns: {disabled: true}" in text and "proxy: {disabled: true}" in text
    assert [api.get(url)["spec"] for url in KEPT] == [installed[url]["spec"] for url in KEPT]


def test_a_first_up_that_fails_brings_kubeadms_pods_back(api, stack, installed):
    good, resolvers = settings_in(stack), pods_by_node(api, "kube-dns")
    proxies = pods_by_node(api, "kube-proxy")
    stack.configure(good | {"eyewall:coredns": good["eyewall:coredns"] | {"stubZones": {}, "upstreams": DEAD_RESOLVER}})
    output = failure_of(stack)
    stack.configure(good)

    assert "step outside-dns" in output and "traffic is back" in output, output
    assert restarted(api, "kube-proxy", proxies) == ["node1", "node2"] and pods_by_node(api, "kube-dns") == resolvers
    assert [api.get(url)["spec"] for url in KEPT] == [installed[url]["spec"] for url in KEPT]
    assert originals(api.get) == originals(installed.get)


def test_an_up_that_is_killed_midway_leaves_the_originals(api, stack, installed):
    before = pods_by_node(api, "kube-proxy")
    kill_when(stack, "the first new kube-proxy", lambda _: restarted(api, "kube-proxy", before))

    assert len(restarted(api, "kube-proxy", before)) == 1
    assert originals(api.get) == originals(installed.get)


def test_up_takes_over_in_place(api, stack, installed):
    of_killed_runs = set(leftovers(api))
    stack.up(preview=True)

    assert {url: api.get(url)["metadata"]["uid"] for url in installed} == {
        url: each["metadata"]["uid"] for url, each in installed.items()
    }
    assert names_of(api.get) == names_of(installed.get)
    # The detector keeps its verdict in its Lease.
    assert [url for url in checks.differing_fields(api, stack) if "/leases/" not in url] == []
    assert held(api) == [] and set(leftovers(api)) <= of_killed_runs
    assert [step.name for step in stack.up().steps if step.op != "same" and step.type.startswith("kubernetes:")] == []


def test_each_original_changed_only_after_the_last_pod_that_mounted_it(api, start, installed):
    def mounts(pod, name):
        return any(volume.get("configMap", {}).get("name") == name for volume in pod["spec"].get("volumes", ()))

    pods, config_maps = history(api, "pods", start), history(api, "configmaps", start)
    for name, data in originals(installed.get).items():
        written = next(each for _, each in config_maps if each["metadata"]["name"] == name and each["data"] != data)
        old = [(kind, pod) for kind, pod in pods if mounts(pod, name)]
        # A pod whose containers have ended for good watches nothing, though it is deleted a moment later.
        ends = [pod for kind, pod in old if kind == "DELETED" or pod["status"]["phase"] in ("Succeeded", "Failed")]
        gone = {pod["metadata"]["uid"]: int(pod["metadata"]["resourceVersion"]) for pod in reversed(ends)}
        assert gone.keys() == {pod["metadata"]["uid"] for _, pod in old}
        assert max(gone.values()) < int(written["metadata"]["resourceVersion"])
        assert not any(each["restartCount"] for _, pod in old for each in pod["status"].get("containerStatuses", ()))


def test_the_new_kube_proxy_runs_with_the_carried_settings(cluster):
    running = yaml.safe_load(cluster.nodes[0].run("busybox", "wget", "-qO-", "http://127.0.0.1:10249/configz"))
    (config,) = running.values()

    assert config["MinSyncPeriod"] == "500ms"
    assert (config["NodePortAddresses"], config["ClientConnection"]["QPS"]) == ([f"{cluster.nodes[0].address}/32"], 20)


def test_check_and_status_work(cluster, stack, capsys):
    status, report = command(capsys, cluster.plane, "check")
    assert status == 0 and {"cluster-dns", "outside-dns", "new-service"} <= set(report["steps"]), report
    wait_for("a healthy status", lambda: command(capsys, cluster.plane, "status", str(stack.file))[0] == 0)
    _, report = command(capsys, cluster.plane, "status", str(stack.file))
    assert {node["name"]: node["dns"] for node in report["nodes"]} == {"node1": "ok", "node2": "ok"}


def test_with_path_probes_off_the_detectors_neither_send_nor_answer_any(api):
    assert published_verdict(api)["paths"] is None
    pods = api.items(path("pods"), f"app={TYPHOON.dns_detector.name}")
    assert len(pods) == 2
    for pod in pods:
        name = pod["metadata"]["name"]
        sockets = api.kubectl("exec", "-n", "kube-system", name, "--", "sh", "-c", "cat /proc/net/udp*")
        assert "local_address" in sockets and f":{TYPHOON.dns_detector.path_port:04X} " not in sockets
        assert samples(pod["status"]["podIP"], "eyewall_dns_lookups_total")
        assert not any(count for _, count in samples(pod["status"]["podIP"], "eyewall_path_probes_total"))


def test_kubeadm_join_still_reads_the_proxys_file(cluster):
    output = kubeadm.join_preflight(cluster.plane, cluster.nodes[1])

    assert 'KubeProxyConfiguration from ConfigMap "kube-proxy"' in output
    assert "kubeproxy.config.k8s.io" not in output, "kubeadm warns of a file that it cannot get or decode"


def test_kubeadm_upgrade_leaves_disabled_addons_alone(cluster, api):
    def content():
        return [api.get(url)["spec"] for url in KEPT], originals(api.get)

    before = content()
    kubeadm.disable_addons(api)
    output = kubeadm.upgrade_addons(cluster.plane, cluster.nodes[1])

    assert output.count("The addon is disabled") == 2, output
    assert content() == before


def test_the_clients_would_have_seen_a_gap(api, clients):
    for port, is_open in ((81, False), (80, True)):
        api.patch(path("services", "web", "default"), {"spec": {"ports": [{"port": 80, "targetPort": port}]}})
        wait_for(f"the clients to notice port {port}", lambda is_open=is_open: is_open == (not clients.failures()))
