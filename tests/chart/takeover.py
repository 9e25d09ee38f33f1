"""The official chart beside kubeadm's add-ons on real nodes, taken over with the three commands.

Cilium's agent, operator and Relay are real. Packets cross a plain bridge, and Envoy is a stand-in.
"""

import contextlib
import dataclasses
import json
import re
import time
from pathlib import Path

import pytest
import yaml

from eyewall.cli import files
from eyewall.config import ClusterConfig
from sandbox import SandboxError, provider
from sandbox.api import path
from sandbox.cilium import images, programs
from sandbox.helm import Helm
from sandbox.nodes import images as node_images
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.node import POD_RANGE
from sandbox.stack import Stack
from sandbox.waiting import wait_for
from tests.chart import official, running
from tests.conformance.installation import complaints, container_statuses, forbidden_requests, log_of
from tests.installs import checks, kubeadm
from tests.support import is_ready

_BY_TAG = {"useDigest": False}
VALUES = {
    "image": _BY_TAG,
    # The agent's list of capabilities has SYS_RESOURCE, which some machines withhold from every container.
    "securityContext": {"privileged": True},
    "ipam": {"operator": {"clusterPoolIPv4PodCIDRList": [POD_RANGE]}},
    "envoy": {"image": _BY_TAG},
    # Pods on the plain bridge have no CiliumEndpoint, so the operator would keep deleting CoreDNS's.
    "operator": {"image": _BY_TAG, "unmanagedPodWatcher": {"restart": False}},
    "hubble": {
        # The sandbox's image has no folder that Go's debugging agent could write to.
        "relay": {"enabled": True, "image": _BY_TAG, "gops": {"enabled": False}},
        "metrics": {"enabled": ["dns", "drop"]},
    },
}
# Options whose text changes and whose effect does not, so that `adopt` leaves them out: the key, before and after.
SAME_EFFECT = {
    ("bpf-root", "/sys/fs/bpf", ""),  # where the agent looks first
    ("clustermesh-config", "/var/lib/cilium/clustermesh/", ""),  # an empty folder
    ("config-dir", "/tmp/cilium/config-map", "/first-settings/config"),  # a copy
    ("enable-health-check-nodeport", "true", "false"),  # served only with kube-proxy replacement
    ("enable-ipv6-masquerade", "true", "false"),  # IPv6 is off
    ("metrics-sampling-interval", "5m", "5m0s"),
    ("tunnel-port", "0", "8472"),  # VXLAN's default
    ("vtep-mask", "", "255.255.255.0"),  # VTEP is off
}
HUBBLES_SECRETS = ("cilium-ca", "hubble-server-certs", "hubble-relay-client-certs")


@dataclasses.dataclass
class Snapshot:
    uids: dict
    secrets: dict = dataclasses.field(repr=False)
    pod_ranges: dict
    options: dict = dataclasses.field(repr=False)
    configuration: dict = dataclasses.field(repr=False)
    pods: set


@dataclasses.dataclass
class Takeover:
    cluster: RealCluster
    helm: Helm
    stack: Stack
    stack_file: Path
    chart_objects: list = dataclasses.field(repr=False)
    shown: str = dataclasses.field(repr=False)
    """What `eyewall adopt` printed."""
    before: Snapshot
    after: Snapshot


def _snapshot(api, chart_objects):
    urls = [api.path_of(each) for each in chart_objects]
    urls += [path("deployments", "coredns"), path("services", "kube-dns"), path("daemonsets", "kube-proxy")]
    return Snapshot(
        uids={url: api.get(url)["metadata"]["uid"] for url in urls},
        secrets={name: api.get(path("secrets", name))["data"] for name in HUBBLES_SECRETS},
        pod_ranges=running.pod_ranges(api),
        options={program: running.options(api, program) for program in running.SELECTORS},
        configuration=running.ask_agents(api, "config", "--all"),
        pods=_cilium_pods(api),
    )


def _cilium_pods(api):
    return {pod["metadata"]["uid"] for program in running.SELECTORS for pod in running.pods(api, program).values()}


def _install_kubeadms_addons(cluster):
    # The sandbox's CoreDNS is older than kubeadm's, and than the options of its cache.
    tag, published = "v1.8.4", ClusterConfig(kubernetes_version=cluster.settings()["kubernetesVersion"])
    cluster.load(node_images.coredns(), f"{published.image('coredns').partition(':')[0]}:{tag}")
    cluster.load(node_images.kube_proxy(), published.image("kube_proxy"))
    kubeadm.install(cluster.plane, pod_cidr=POD_RANGE, cluster={"dns": {"imageTag": tag}})
    kubeadm.edit_corefile(cluster.api, r"cache 30 \{[^}]*\}", "cache 30")


def _install_the_chart(cluster, helm, version):
    """The sandbox's images get the names that the chart asks for, so the chart starts the guarded agent too."""
    by_workload = {
        "cilium": images.agent(version),
        "cilium-operator": images.operator(version),
        "cilium-envoy": images.envoy(),
        "hubble-relay": images.hubble_relay(version),
    }
    chart_objects = official.template(helm, cluster.plane, VALUES)
    for workload in (each for each in chart_objects if each["apiVersion"] == "apps/v1"):
        (container,) = workload["spec"]["template"]["spec"]["containers"]
        cluster.load(by_workload[workload["metadata"]["name"]], container["image"])
    helm.install(official.RELEASE, official.CHART, VALUES, "--wait", "--timeout=10m")
    running.wait_for_relay(cluster)
    return chart_objects


@contextlib.contextmanager
def _pods_logs_saved(cluster):
    """The nodes' files go when the nodes do."""
    try:
        yield
    finally:
        for node in cluster.nodes:
            node.run("cp", "-r", "/var/log/pods", node.directory / "pods")
        (cluster.directory / "pods.txt").write_text(cluster.api.kubectl("describe", "pods", "--all-namespaces"))


@pytest.fixture(scope="module")
def taken(tmp_path_factory, figures):
    directory = tmp_path_factory.mktemp("takeover")
    chart_version = official.version_of(Helm(directory / "helm"))
    version = programs.pinned(chart_version.series)
    programs.build(version)
    provider.built()

    @contextlib.contextmanager
    def timed(step):
        start = time.monotonic()
        yield
        figures(f"{step}: {time.monotonic() - start:.0f} s")

    with RealCluster(directory, bridge_cni=False, audit=True) as cluster, _pods_logs_saved(cluster):
        plane, helm = cluster.plane, official.helm_on(cluster.plane)
        with timed(f"Installing chart {chart_version} with the programs of {version}"):
            _install_kubeadms_addons(cluster)
            chart_objects = _install_the_chart(cluster, helm, version)
        before = _snapshot(cluster.api, chart_objects)
        stack, stack_file = Stack(directory / "stack", network=cluster.hub), directory / "Pulumi.converted.yaml"
        with timed("eyewall convert"):
            stack_file.write_text(official.eyewall(plane, "convert", "--from=cluster"))
        cluster.load(node_images.python(), files.load_config(stack_file).image("python"))
        stack.configure(yaml.safe_load(stack_file.read_text())["config"])
        with timed("eyewall adopt"):
            shown = official.eyewall(plane, "adopt", "--yes", stack_file)
        (directory / "adopt.log").write_text(shown)
        assert _cilium_pods(cluster.api) == before.pods
        with timed("pulumi up"):
            stack.up(preview=True)
        after = _snapshot(cluster.api, chart_objects)
        (directory / "options.json").write_text(
            json.dumps([[each.options, each.configuration] for each in (before, after)])
        )
        yield Takeover(cluster, helm, stack, stack_file, chart_objects, shown, before, after)


def test_every_object_keeps_its_uid(taken, figures):
    figures(f"{len(taken.before.uids)} objects, {len(taken.chart_objects)} of them the chart's")
    assert taken.after.uids == taken.before.uids


def test_every_object_of_the_chart_is_the_stacks_or_was_listed(taken):
    api = taken.cluster.api
    owned = {api.path_of(each) for each in checks.objects_in_state(taken.stack)}
    listed = taken.shown.partition("Left without an owner\n")[2].partition("\n\n")[0]
    others = [each for each in taken.chart_objects if api.path_of(each) not in owned]
    names = [(each["kind"], each["metadata"]["name"]) for each in others]
    assert [(kind, name) for kind, name in names if not re.search(rf"{kind} (\S+/)?{name}:", listed)] == []


def test_no_field_of_helms_stays_on_an_adopted_object(taken):
    differing = checks.differing_fields(taken.cluster.api, taken.stack)
    assert differing.keys() & taken.before.uids.keys() == set()


def test_new_pods_run_without_a_complaint(taken):
    api = taken.cluster.api
    pods = [pod for program in running.SELECTORS for pod in running.pods(api, program).values()]
    assert len(taken.after.pods) == len(taken.before.pods)
    assert taken.after.pods.isdisjoint(taken.before.pods)
    assert all(map(is_ready, pods))
    assert [status for pod in pods for status in container_statuses(pod) if status["restartCount"]] == []
    assert [line for pod in pods for line in complaints(log_of(api, pod))] == []
    assert forbidden_requests(taken.cluster) == []


def _changed_secrets(before, after):
    """Only names, so that a failure prints no key."""
    return [name for name in HUBBLES_SECRETS if after.secrets[name] != before.secrets[name]]


def test_hubble_keeps_its_ca_and_certificates_and_relay_connects(taken):
    assert _changed_secrets(taken.before, taken.after) == []
    assert running.wait_for_relay(taken.cluster)


def test_nodes_keep_their_pod_ranges(taken, figures):
    figures(f"Pod ranges: { {node: stored for node, (stored, _) in taken.after.pod_ranges.items()} }")
    assert len(taken.before.pod_ranges) == len(taken.cluster.nodes)
    assert all(stored and stored == used for stored, used in taken.before.pod_ranges.values())
    assert taken.after.pod_ranges == taken.before.pod_ranges


def _changes(before, after):
    """Both are by node, and then by key. A key on one side only is no option: a program logs any that it is given."""
    assert before.keys() == after.keys()
    return {
        (key, before[node][key], after[node][key])
        for node in before
        for key in before[node].keys() & after[node].keys()
        if before[node][key] != after[node][key]
    }


def _shown_changes(taken):
    section = taken.shown.partition("Effective settings of")[2].partition("\n\n")[0]
    return set(re.findall(r'^  ~ ([-a-z0-9]+): "(.*)" -> "(.*)"$', section, re.MULTILINE))


@pytest.mark.parametrize("program", running.SELECTORS)
def test_adopt_showed_every_option_that_changed(taken, figures, program):
    before, after = taken.before.options[program], taken.after.options[program]
    count = min(len(before[node].keys() & after[node].keys()) for node in before)
    changed = _changes(before, after)
    figures(f"The {program}'s options: {count}. With another effect: {sorted(changed - SAME_EFFECT)}")
    figures(f"  Written in another way, or idle: {sorted(key for key, *_ in changed & SAME_EFFECT)}")
    assert count > 100
    assert changed - SAME_EFFECT - _shown_changes(taken) == set()


def test_every_change_that_adopt_showed_took_place(taken):
    options = taken.before.options, taken.after.options
    changed = {each for program in running.SELECTORS for each in _changes(*(side[program] for side in options))}
    assert set() < _shown_changes(taken) <= changed


def test_what_the_agent_makes_of_its_options_stays(taken, figures):
    before, after = (
        {node: {name: json.dumps(value) for name, value in fields.items()} for node, fields in each.items()}
        for each in (taken.before.configuration, taken.after.configuration)
    )
    changed = sorted({name for name, *_ in _changes(before, after)})
    figures(f"The agent's running configuration: {min(map(len, before.values()))} fields. Changed: {changed}")
    assert changed == ["BPFRoot", "ConfigDir", "CreationTime"]


def test_helm_has_let_go(taken):
    assert taken.helm.releases() == []
    with pytest.raises(SandboxError, match="not found"):
        taken.helm("uninstall", official.RELEASE)
    assert {url: taken.cluster.api.get(url)["metadata"]["uid"] for url in taken.before.uids} == taken.before.uids


def test_a_second_up_changes_nothing_in_the_cluster(taken):
    """As the first one announced, it turns the provider's `upsertExistingObjects` off."""
    changed = [(step.op, step.type) for step in taken.stack.up().steps if step.op != "same"]
    assert changed == [("update", "pulumi:providers:kubernetes")]
    assert _cilium_pods(taken.cluster.api) == taken.after.pods


def test_the_way_back_gives_the_charts_agents_their_first_options(taken):
    cluster, helm = taken.cluster, taken.helm
    official.eyewall(cluster.plane, "adopt", "--back-to-helm", "--yes", taken.stack_file)
    helm("upgrade", official.RELEASE, official.CHART, "--reuse-values", "--server-side=true", "--wait", "--timeout=10m")
    wait_for("Eyewall's pods to end", lambda: _cilium_pods(cluster.api).isdisjoint(taken.after.pods))
    back = _snapshot(cluster.api, taken.chart_objects)

    assert helm.releases() == [official.RELEASE]
    assert (back.uids, back.pod_ranges) == (taken.before.uids, taken.before.pod_ranges)
    assert _changed_secrets(taken.before, back) == []
    for program, options in back.options.items():
        assert _changes(taken.before.options[program], options) == set()
    assert running.wait_for_relay(cluster)
