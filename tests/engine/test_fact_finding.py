"""Preflight's reads and verdicts on a real API server with its controllers, mostly without Pulumi."""

import contextlib
import json

import pytest

from eyewall.changes import placement
from eyewall.changes.claim import StackName
from eyewall.changes.facts import ObjectRef
from eyewall.cli.main import main
from eyewall.cluster import errors, fact_finding, pod_states
from eyewall.cluster.client import Client, connect
from eyewall.cluster.survey import survey_cluster
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from sandbox.api import path
from sandbox.control_plane import CONTEXT
from sandbox.stack import NAME, Stack
from sandbox.waiting import wait_for
from tests.engine.changes import AGENTS, refusal
from tests.support import NO_MONITORS
from tests.unit.pods.support import need, on_nodes
from tests.unit.support import ENDPOINT, config, inventory

STACK = StackName(organization="organization", project="eyewall", stack=NAME, network="network")
SETTINGS = NO_MONITORS | {"kubernetesVersion": "1.34.3", "cilium": {"version": "1.19.11"}}

PROXY = path("daemonsets", "kube-proxy")


def pods(api, labels, namespace="kube-system"):
    return api.items(path("pods", namespace=namespace), labels)


@pytest.fixture(scope="module")
def confined(api, plane, tmp_path_factory):
    """A user who may do anything in kube-system and to roles, and may read nothing else."""
    rights = {
        "Role": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}],
        "ClusterRole": [{"apiGroups": ["rbac.authorization.k8s.io"], "resources": ["*"], "verbs": ["*"]}],
    }
    for kind, rules in rights.items():
        head = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "confined"}}
        if kind == "Role":
            head["metadata"]["namespace"] = "kube-system"
        api.apply(head | {"kind": kind, "rules": rules})
        binding = {"roleRef": {"kind": kind, "name": "confined"}, "subjects": [{"kind": "User", "name": "confined"}]}
        api.apply(head | {"kind": f"{kind}Binding", **binding})
    return plane.write_kubeconfig(tmp_path_factory.mktemp("confined") / "config", user="confined", groups=())


@pytest.fixture(scope="module", autouse=True)
def stack(confined, nodes, base_settings, tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("stack"), confined)
    stack.configure(base_settings | SETTINGS)
    stack.up()
    return stack


def survey(kubeconfig, **settings):
    chosen = SETTINGS | settings
    return survey_cluster(str(kubeconfig), CONTEXT, config(**chosen), inventory(**chosen), STACK, is_preview=False)


def said(kubeconfig, **settings):
    findings = survey(kubeconfig, **settings).findings
    refusals = [f"refused: {each.setting}={each.value}: {each.change}" for each in findings.refusals]
    return [f"{each.severity}: {each}" for each in findings.problems] + refusals


def test_an_install_of_ours_draws_no_remark(plane):
    assert said(plane.kubeconfig) == []


def test_any_one_read_may_fail_and_only_that_fact_is_lost(plane, monkeypatch):
    asked, failing, request = [], None, Client._exchange

    def flaky(self, method, url, *more, **options):
        asked.append(url)
        if url == failing:
            raise errors.ApiError(429, "Too many requests.")
        return request(self, method, url, *more, **options)

    monkeypatch.setattr(Client, "_exchange", flaky)
    chosen, planned = config(**SETTINGS), inventory(**SETTINGS)
    with connect(str(plane.kubeconfig), CONTEXT) as client:
        whole = fact_finding.gather(client, chosen, planned)
        identity, *others = dict.fromkeys(asked)
        assert whole.unread == [] and len(whole.nodes) == 2 and whole.finished
        for failing in others:
            facts = fact_finding.gather(client, chosen, planned)
            assert {each.why for each in facts.unread} == {"Too many requests."}, failing
            assert facts.cluster_id == whole.cluster_id and len(facts.objects) >= len(whole.objects) - 1
            assert bool(facts.nodes) == facts.knows("nodes") and bool(facts.finished) == facts.knows("finished")
        failing = identity
        with pytest.raises(errors.ApiError):
            fact_finding.gather(client, chosen, planned)


def test_a_user_who_is_confined_to_kube_system_is_only_warned(plane, confined):
    found = said(confined)
    assert {line.partition(" (")[0] for line in found} == {
        "warning: Preflight cannot read the nodes",
        "warning: Preflight cannot read the DaemonSets outside kube-system",
        "warning: Preflight cannot read the Pods outside kube-system",
        "warning: Preflight cannot read Service default/kubernetes",
    }
    assert survey(confined).findings.cluster_id == survey(plane.kubeconfig).findings.cluster_id
    assert survey(confined, kubeProxy={"enable": False}).facts.has_kube_proxy


def test_that_user_can_update_but_not_raise_a_request_unchecked(api, stack, base_settings):
    greedy = {"kubeProxy": {"resources": {"requests": {"cpu": "12"}}}}
    stack.configure(base_settings | SETTINGS | greedy)
    assert "the nodes cannot be read" in refusal(api, stack.up)
    before = api.get(AGENTS)["metadata"]["generation"]
    stack.configure(base_settings | SETTINGS | {"cilium": SETTINGS["cilium"] | {"mtu": 1400}})
    assert "This update is a plain rolling one" in stack.up().output
    assert api.get(AGENTS)["metadata"]["generation"] > before


def test_more_nodes_cost_no_more_requests(api, plane, monkeypatch):
    asked, request = [], Client._exchange
    monkeypatch.setattr(Client, "_exchange", lambda *more, **options: asked.append(1) or request(*more, **options))
    survey(plane.kubeconfig)
    with_two = len(asked)
    names = [f"spare{number}" for number in range(10)]
    for name in names:
        api.create(path("nodes"), {"metadata": {"name": name}})
    assert len(survey(plane.kubeconfig).facts.nodes) == 12 and len(asked) == 2 * with_two
    for name in names:
        api.delete(path("nodes", name))


@pytest.fixture
def whole_status(plane, capsys, tmp_path):
    def run(*flags, **settings):
        file = tmp_path / "stack.json"
        file.write_text(json.dumps(ENDPOINT | SETTINGS | settings))
        code = main(
            ["status", str(file), "--kubeconfig", str(plane.kubeconfig), "--context", CONTEXT, "--json", *flags]
        )
        found = json.loads(capsys.readouterr().out)
        assert code == (not found["healthy"])
        return found

    return run


@pytest.fixture
def status(whole_status):
    def run():
        found = whole_status()
        return [node["agent"] for node in found["nodes"]], found["problems"]

    return run


def test_status_shows_the_components_and_waits_for_them(api, whole_status):
    url = path("deployments", "coredns")
    replicas = api.get(url)["spec"]["replicas"]
    api.patch(url, {"spec": {"replicas": 0}})
    wait_for("CoreDNS to stop", lambda: whole_status()["problems"] == ["CoreDNS has no ready pod."])
    api.patch(url, {"spec": {"replicas": replicas}})
    found = whole_status("--wait", "120", cilium={"version": "1.19.10"})
    assert found["healthy"] and found["kubernetesVersion"] == api.get("/version")["gitVersion"]
    components = {each["name"]: each for each in found["components"]}
    assert list(components) == ["kube-proxy", "cilium", "cilium-operator", "coredns"]
    assert [components["kube-proxy"][key] for key in ("ready", "wanted", "versions")] == [2, 2, {"v1.34.3": 2}]
    assert "Cilium operator runs 1.19.11, and the stack file says 1.19.10." in found["warnings"]


def test_status_names_what_the_user_may_not_list(confined, capsys):
    assert main(["status", "--kubeconfig", str(confined), "--context", CONTEXT]) == 1
    assert 'cannot list resource "nodes"' in capsys.readouterr().err


def test_status_dates_reports_by_the_api_servers_clock(api, whole_status):
    """node1 writes only its condition, and node2 a heartbeat too. Their clocks are decades off, each way."""
    past, future, kind = "2001-01-01T00:00:00.000000Z", "2099-01-01T00:00:00Z", "NamesResolve"
    for name in ("node1", "node2"):
        condition = {"type": kind, "status": "True", "lastHeartbeatTime": future}
        manager = "eyewall-monitor" if name == "node1" else "someone-else"
        url = f"{path('nodes', name)}/status?fieldManager={manager}"
        api.patch(url, {"status": {"conditions": [condition]}}, "strategic")
    metadata = {
        "name": "beat",
        "namespace": constants.NAMESPACE,
        "labels": {constants.DNS_LEASE_LABEL: "heartbeat"},
        "annotations": {constants.DNS_HEARTBEAT_ANNOTATION: json.dumps({"format": 1, "dns": "ok"})},
    }
    spec = {"holderIdentity": "node2", "renewTime": past}
    api.apply({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": spec})

    with other_daemon_set(api, TYPHOON.dns_detector.name, "example.com/python:3", constants.NAMESPACE) as url:

        def dns_with(threshold):
            settings = json.dumps({"condition_type": kind, "stale_threshold_seconds": threshold})
            container = {"name": "main", "env": [{"name": constants.DNS_DETECTOR_SETTINGS_VARIABLE, "value": settings}]}
            api.patch(url, {"spec": {"template": {"spec": {"containers": [container]}}}}, "strategic")
            return whole_status()["nodes"]

        assert [node["dns"] for node in dns_with(600)] == ["ok", "ok"]
        wait_for("both to be old", lambda: all("last reported" in str(node["causes"]) for node in dns_with(1)))


def running(api, labels, namespace="kube-system"):
    alive = (pod for pod in pods(api, labels, namespace) if "deletionTimestamp" not in pod["metadata"])
    return {pod["spec"]["nodeName"]: pod["metadata"]["name"] for pod in alive if pod["status"]["phase"] == "Running"}


@contextlib.contextmanager
def other_daemon_set(api, name, image, namespace="default", **pod):
    labels = {"app": name}
    spec = {"containers": [{"name": "main", "image": image, "resources": pod.pop("resources", {})}], **pod}
    template = {"metadata": {"labels": labels}, "spec": spec}
    url = path("daemonsets", name, namespace)
    manifest = {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": labels}, "template": template}}
    api.create(url.rpartition("/")[0], manifest)
    wait_for(name, lambda: len(running(api, f"app={name}", namespace)) == 2)
    yield url
    if api.find(url):
        orphan(api, url)
    api.delete(f"{path('pods', namespace=namespace)}?labelSelector=app={name}", gracePeriodSeconds=0)


def orphan(api, url):
    api.delete(url, propagationPolicy="Orphan")
    wait_for("the DaemonSet to go", lambda: not api.find(url))


def create_again(api, live):
    metadata = {key: live["metadata"][key] for key in ("name", "labels", "annotations")}
    api.create(path("daemonsets"), {"metadata": metadata, "spec": live["spec"]})


@pytest.mark.parametrize(
    ("image", "remark"),
    [
        ("example.com/cilium/cilium:v1", "refused: otherCni=cilium: cilium already runs here"),
        ("example.com/calico/node:v3", "refused: otherCni=calico: calico already runs here"),
        ("example.com/kube-proxy:v1", "error: kubeProxy.external: is false, but"),
    ],
)
def test_a_second_agent_is_found_under_any_name_with_its_daemon_set_or_without(api, plane, status, image, remark):
    with other_daemon_set(api, "plumbing", image) as url:
        (found,) = said(plane.kubeconfig)
        assert found.startswith(remark) and "DaemonSet default/plumbing" in found
        assert status() == (["duplicate"] * 2, [])
        orphan(api, url)
        (found,) = said(plane.kubeconfig)
        assert (
            found.startswith(remark) and f"default/{running(api, 'app=plumbing', 'default')['node2']} on node2" in found
        )
        assert status() == (["duplicate"] * 2, [])
    assert said(plane.kubeconfig) == [] and status() == (["ok"] * 2, [])


def test_other_orphans_are_no_agents(api, plane, status):
    with other_daemon_set(api, "logs", "example.com/shipper:v1") as url:
        orphan(api, url)
        assert said(plane.kubeconfig) == [] and status() == (["ok"] * 2, [])


def test_a_pod_made_by_hand_is_a_second_agent(api, plane, status):
    spec = {"nodeName": "node1", "containers": [{"name": "main", "image": "example.com/mine:v1"}]}
    api.create(path("pods"), {"metadata": {"name": "trial", "labels": {"k8s-app": "cilium"}}, "spec": spec})
    (found,) = said(plane.kubeconfig)
    assert "kube-system/trial on node1" in found and status() == (["duplicate", "ok"], [])
    api.delete(path("pods", "trial"), gracePeriodSeconds=0)


def test_orphans_that_our_daemon_set_takes_back_are_no_second_agent(api, plane, status):
    live, before = api.get(AGENTS), running(api, "k8s-app=cilium-agent")
    orphan(api, AGENTS)
    assert said(plane.kubeconfig) == []
    assert status() == (["orphaned"] * 2, ["kube-system has no DaemonSet named cilium. `pulumi up` creates it."])
    one_node = {"agent": {"nodeSelector": {"kubernetes.io/hostname": "node1"}}}
    (found,) = said(plane.kubeconfig, cilium=SETTINGS["cilium"] | one_node)
    assert found.startswith("refused: leaveNodes=cilium:") and "off node2." in found
    assert any("cilium already runs here" in line for line in said(plane.kubeconfig, networking="flannel"))

    create_again(api, live)
    wait_for("the adoption", lambda: api.get(AGENTS)["status"]["numberReady"] == 2)
    assert running(api, "k8s-app=cilium-agent") == before and status() == (["ok"] * 2, [])


AFFINITIES = [
    on_nodes([need("cores", "In", "8", "9")]),
    on_nodes([need("disk", "NotIn", "ssd")]),
    on_nodes([need("disk", "Exists")]),
    on_nodes([need("disk", "DoesNotExist")]),
    on_nodes([need("cores", "Gt", "8")]),
    on_nodes([need("cores", "Lt", "16")]),
    on_nodes([need("rack", "Gt", "1")]),
    on_nodes([need("disk", "Lt", "1")]),
    on_nodes([need("spare", "In", "")]),
    on_nodes([need("metadata.name", "In", "node2")]),
    on_nodes([need("metadata.name", "NotIn", "node2"), need("cores", "Gt", "8")]),
    on_nodes([need("metadata.name", "In", "node2")], [need("disk", "Exists")]),
]


def test_a_node_affinity_selects_the_nodes_that_the_controller_does(api, plane):
    # Python would read 1_0 as a number, and Kubernetes does not.
    labels = {
        "node1": {"cores": "8", "disk": "ssd", "rack": "1_0"},
        "node2": {"cores": "16", "rack": "02", "spare": ""},
    }
    for name, own in labels.items():
        api.patch(path("nodes", name), {"metadata": {"labels": own}})
    nodes, url = survey(plane.kubeconfig).facts.nodes, path("daemonsets", namespace="default")
    expected = {}
    for name, affinity in ((f"trial{number}", each) for number, each in enumerate(AFFINITIES)):
        assert config(kubeProxy={"affinity": affinity})
        spec = {"affinity": affinity, "containers": [{"name": "main", "image": "example.com/app:v1"}]}
        template = {"metadata": {"labels": {"trial": name}}, "spec": spec}
        api.create(
            url,
            {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"trial": name}}, "template": template}},
        )
        expected[name] = [node.name for node in nodes if placement.admits(spec, node)]

    wait_for("the controller", lambda: all(each["status"].get("observedGeneration") for each in api.items(url)))
    placed = {name: sorted(map(pod_states.node_of, pods(api, f"trial={name}", "default"))) for name in expected}
    assert placed == expected
    api.delete(url)
    api.delete(f"{path('pods', namespace='default')}?labelSelector=trial", gracePeriodSeconds=0)


def test_what_the_pods_name_is_looked_up(api, plane):
    api.create(path("secrets"), {"metadata": {"name": "there"}})
    variables = [
        {"name": name.upper(), "valueFrom": {"secretKeyRef": {"name": name, "key": "a"}}} for name in ("there", "gone")
    ]
    (found,) = said(plane.kubeconfig, coredns={"extraEnv": variables})
    assert found.startswith("error: coredns.extraEnv: names Secret kube-system/gone, which does not exist")


def change_proxy(api, plane, change):
    """Return the nodes that preflight expects to lose kube-proxy, and make the change."""
    facts, ref = survey(plane.kubeconfig).facts, ObjectRef("apps/v1", "DaemonSet", "kube-system", "kube-proxy")
    spec = {"updateStrategy": {"rollingUpdate": {"maxUnavailable": 2}}, "template": {"spec": change}}
    wanted = api.patch(PROXY, {"spec": spec}, "strategic")
    specs = (each["spec"]["template"]["spec"] for each in (facts.workloads[ref], wanted))
    return " ".join(each.change for each in placement.lost_nodes(ref, *specs, facts.nodes))


def asking(cpu):
    return {"containers": [{"name": "kube-proxy", "resources": {"requests": {"cpu": cpu}}}]}


def proxies_settle(api, cpu, *, ready, pending=0):
    def is_settled():
        found = pods(api, "k8s-app=kube-proxy")
        reasons = [each.get("reason") for pod in found for each in pod["status"].get("conditions", ())]
        asked = [pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] for pod in found]
        is_placed = sorted(running(api, "k8s-app=kube-proxy")) == ready and reasons.count("Unschedulable") == pending
        return is_placed and asked == [cpu] * (len(ready) + pending)

    wait_for(f"kube-proxy on {ready}", is_settled)


def test_the_scheduler_evicts_ordinary_pods_for_ours_and_no_critical_one(api, plane):
    six_of_eight = {"requests": {"cpu": "6"}}
    with other_daemon_set(api, "app", "example.com/app:v1", resources=six_of_eight):
        assert change_proxy(api, plane, asking("3")) == ""
        proxies_settle(api, "3", ready=["node1", "node2"])
    critical = {"resources": {"requests": {"cpu": "4"}}, "priorityClassName": "system-node-critical"}
    with other_daemon_set(api, "disks", "example.com/disks:v1", "kube-system", **critical):
        lost = change_proxy(api, plane, asking("5"))
        assert lost.startswith("kubeProxy.resources.requests.cpu (5 for the pod") and "from node1, node2." in lost
        proxies_settle(api, "5", ready=[], pending=2)
    change_proxy(api, plane, asking("1"))
    proxies_settle(api, "1", ready=["node1", "node2"])


def test_a_restart_takes_a_pod_that_is_older_than_a_taint_but_not_one_under_a_cordon(api, plane):
    taints = {"node1": "node.kubernetes.io/unschedulable", "node2": "gpu"}
    for name, key in taints.items():
        api.patch(path("nodes", name), {"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]}})
    assert "Its pod on node2 is older than the taint" in said(plane.kubeconfig)[0]
    assert change_proxy(api, plane, asking("2")) == (
        "the lack of gpu:NoSchedule in kubeProxy.tolerations would take DaemonSet kube-system/kube-proxy from node2."
    )
    proxies_settle(api, "2", ready=["node1"])
