"""Settings against the facts of a cluster, and one run's verdict."""

import base64
import json
import pickletools
import subprocess
import sys

import pytest

from eyewall import testing
from eyewall.changes import effective, handover, neighbours
from eyewall.changes.facts import DaemonSet, DnsService, Facts, Node, ObjectRef, Owner
from eyewall.changes.preflight import check_cluster
from eyewall.changes.verdict import Findings, Run, decide
from eyewall.components import guard
from eyewall.components.building import inventory_of
from eyewall.components.plan import plan
from eyewall.components.rendering import render
from eyewall.config.names import TYPHOON
from tests.unit.support import DUAL_STACK, config, inventory

OURS = Owner(ours=True)
FLANNEL = {"networking": "flannel"}
EXISTING = {"apiserver": {"configMaps": "existing", "host": "api.example.com"}}
IN_CLUSTER = {"in-cluster": {"apiserver-host": "api.example.com", "apiserver-port": "6443"}}
BOTH_CONFIG_MAPS = IN_CLUSTER | {"kubeconfig-in-cluster": {"kubeconfig": "text"}}


def daemon_set(name, image="example.com/app:1", namespace="kube-system", **more):
    return {"daemonsets": [DaemonSet(ObjectRef("apps/v1", "DaemonSet", namespace, name), [image], **more)]}


def dns(name, address, **more):
    return {"dns_services": [DnsService(ObjectRef("v1", "Service", "kube-system", name), [address], **more)]}


def tainted(*keys):
    return [{"key": key, "effect": "NoSchedule"} for key in keys]


def node(**fields):
    return {"nodes": [Node("n1", **fields)]}


def finished(**settings):
    return {"finished": effective.snapshot_of(config(**settings))}


def facts(**fields):
    return Facts(**{"cluster_id": "uid", "server_version": "v1.33.2", "service_cidrs": ["10.3.0.0/16"]} | fields)


def found(settings, fields):
    chosen, cluster = config(**{"kubernetesVersion": "1.33.0"} | settings), facts(**fields)
    planned = inventory_of(plan(chosen))
    problems = [*check_cluster(chosen, cluster), *neighbours.check_addons(chosen, cluster)]
    problems += neighbours.check_ownership(planned, cluster)
    findings = Findings(problems=problems, refusals=list(neighbours.other_cnis(chosen, cluster)))
    verdict = decide(
        None,
        Run(effective.snapshot_of(chosen)),
        planned.parts,
        chosen.allow_changes,
        Findings.from_json(findings.to_json()),
    )
    return [f"{problem.severity}: {problem}" for problem in verdict]


PROXY = ObjectRef("apps/v1", "DaemonSet", "kube-system", "kube-proxy")
DETECTORS = ObjectRef("apps/v1", "DaemonSet", "kube-system", TYPHOON.dns_detector.name)
LEASE = ObjectRef("coordination.k8s.io/v1", "Lease", "kube-system", TYPHOON.dns_detector.lease)
NO_PROXY = {"kubeProxy": {"enable": False}}


@pytest.mark.parametrize(
    ("settings", "fields", "start"),
    [
        ({}, node(addresses=["10.21.0.4"]), "error: podCidr: 10.20.0.0/14 holds the address of n1 (10.21.0.4)"),
        ({"networking": "none"}, node(addresses=["10.21.0.4"]), "warning: podCidr: 10.20.0.0/14 holds"),
        (DUAL_STACK, {}, "error: serviceCidr: fd00:3::/112 is not the API server's range"),
        ({"serviceCidr": "10.3.0.0/17"}, {}, "error: serviceCidr: 10.3.0.0/17 is not"),
        ({}, {"service_cidrs": [], "apiserver_service_ips": ["10.96.0.1"]}, "error: serviceCidr:"),
        (FLANNEL, node(pod_cidrs=["10.244.0.0/24"]), "error: podCidr: 10.20.0.0/14 does not hold"),
        ({"cilium": {"ipam": "kubernetes"}}, node(), "warning: networking: cilium takes each node's block"),
        ({"podCidr": "10.20.0.0/23"}, {"nodes": [Node("n")] * 3}, "warning: podCidr: has blocks for 2 nodes"),
        (EXISTING, {"endpoint_config_maps": IN_CLUSTER}, "error: apiserver.configMaps: is existing, but ConfigMap"),
        (
            {"apiserver": {"configMaps": "existing", "host": "other.example.com"}},
            {"endpoint_config_maps": BOTH_CONFIG_MAPS},
            "warning: apiserver.host: gives https://other.example.com:6443, but pods use api.example.com:6443",
        ),
        ({"cilium": {"operatorReplicas": 2}}, node(), "error: cilium.operatorReplicas: is 2"),
        ({}, node(taints=tainted("gpu")), "warning: daemonsetTolerations: lacks gpu, so kube-proxy"),
        ({}, node(reachable=False), "warning: Skipping unreachable nodes: n1."),
        ({"kubernetesVersion": "1.34.0"}, {}, "warning: kubernetesVersion: gives kube-proxy 1.34.0"),
        ({"images": {"kubeProxy": "example.com/p:v1.29.1"}}, {}, "warning: images.kubeProxy: gives kube-proxy 1.29.1"),
        ({}, {"server_version": "v1.35.1+k3s1"}, "warning: cilium.version: 1.18.17 is tested with"),
        ({"monitors": {"prometheus": {"enable": True}}}, {}, "error: monitors.prometheus.enable:"),
        ({}, daemon_set("calico-node", namespace="calico-system"), "error: otherCni: calico already runs"),
        ({}, daemon_set("net", "r.example:5000/flannel/flannel:v1@sha256:0"), "error: otherCni: flannel already"),
        ({}, daemon_set("cilium", namespace="cilium"), "error: otherCni: cilium already runs"),
        ({}, daemon_set("flannel", owner=Owner(ours=True, marked=True)), "error: otherCni: flannel"),
        ({}, node(ran_flannel=True), "error: otherCni: flannel already runs here (the flannel annotations on n1)"),
        ({"allowChanges": "otherCni=weave"}, daemon_set("weave-net"), "warning: otherCni: weave already runs"),
        (NO_PROXY, daemon_set("kube-proxy"), "error: kubeProxy.external: is false, but someone else's"),
        (NO_PROXY, {"kube_proxy_is_static": True}, "error: kubeProxy.external: is false"),
        (NO_PROXY, daemon_set("kube-proxy", owner=OURS) | finished(kubeProxy={"external": True}), "error: kubeProxy."),
        ({"kubeProxy": {"external": True}}, node(), "warning: kubeProxy.external: is true, but no kube-proxy"),
        ({}, dns("kube-dns", "10.3.0.10"), "error: coredns.external: is false"),
        ({"coredns": {"enable": False}}, dns("rke2-coredns", "10.3.0.99"), "error: coredns.external: is false"),
        ({"coredns": {"external": True}}, dns("kube-dns", "10.3.0.10"), "warning: coredns.external: is true"),
        ({}, {"objects": {PROXY: Owner()}}, "error: Someone else owns DaemonSet kube-system/kube-proxy"),
        ({}, {"objects": {PROXY: OURS}} | finished(kubeProxy={"external": True}), "error: Someone else owns"),
        ({}, {"objects": {LEASE: Owner()}}, "error: Someone else owns Lease"),
    ],
)
def test_finds(settings, fields, start):
    (problem,) = found(settings, fields)
    assert problem.startswith(start)


@pytest.mark.parametrize(
    ("settings", "fields"),
    [
        ({}, {}),
        ({}, {"objects": {DETECTORS: OURS, LEASE: Owner()}}),
        (
            {},
            node(addresses=["192.0.2.4", "fd00::4"], pod_cidrs=["10.244.0.0/24"], taints=tainted("CriticalAddonsOnly")),
        ),
        ({}, {"service_cidrs": [], "apiserver_service_ips": ["10.3.0.1"]}),
        ({"daemonsetTolerations": ["gpu"]}, node(taints=tainted("gpu", "node.kubernetes.io/unreachable"))),
        (FLANNEL, node(pod_cidrs=["10.20.3.0/24"])),
        (EXISTING | NO_PROXY, {"endpoint_config_maps": IN_CLUSTER}),
        ({"cilium": {"operatorReplicas": 2}, "wait": False}, node()),
        ({}, daemon_set("aws-node", runs=False)),
        ({}, daemon_set("cilium-envoy", "quay.io/cilium/cilium-envoy:v1")),
        ({}, daemon_set("kube-multus-ds")),
        ({}, daemon_set("flannel", owner=OURS)),
        ({"networking": "none"}, daemon_set("calico-node")),
        ({"cilium": {"extraConfig": {"cni-chaining-mode": "aws-cni"}}}, daemon_set("aws-node")),
        (NO_PROXY, daemon_set("kube-proxy", owner=OURS)),
        ({"kubeProxy": {"external": True}}, daemon_set("kube-proxy") | node()),
        ({}, dns("kube-dns", "10.3.0.99", selector={"k8s-app": "coredns"})),
        ({}, dns("kube-dns-upstream", "10.3.0.99")),
        ({"coredns": {"external": True, "serviceName": "kube-dns"}}, dns("kube-dns", "10.3.0.10")),
        ({}, {"objects": {PROXY: Owner(ours=True, marked=True)}} | finished(kubeProxy={"external": True})),
    ],
)
def test_passes(settings, fields):
    assert found(settings, fields) == []


def refused(old, new, *, last=None, now=None, **findings):
    run = Run(effective.snapshot_of(config(**old)), **{"cluster_id": "uid"} | (last or {}))
    chosen = config(**new)
    problems = decide(
        run,
        Run(effective.snapshot_of(chosen), **now or {}),
        plan(chosen).parts,
        chosen.allow_changes,
        Findings(**findings),
    )
    return [problem.setting for problem in problems if problem.severity == "error"]


def test_verdicts():
    renamed = {"clusterName": "prod"}
    assert refused({}, renamed) == ["clusterName"]
    assert refused({}, renamed, cluster_id="uid", is_empty=True) == []
    assert refused({}, renamed, cluster_id="other", held_objects="all") == ["cluster"]
    assert refused({}, renamed | {"allowChanges": "cluster=other"}, cluster_id="other", is_empty=True) == []
    assert refused({}, {}, last={"cluster_id": None}, cluster_id="other") == []
    assert refused({}, {}, last={"names_a_cluster": False}, held_objects="all") == [""]
    assert refused({}, {}, now={"names_a_cluster": False}) == ["kubernetes:context"]
    assert refused({}, {"coredns": {"external": True}} | NO_PROXY, unreadable_because="down.") == [
        "kubeProxy",
        "coredns",
    ]
    assert refused({}, {"coredns": {"enable": False}}, unreadable_because="down.") == []


@pytest.mark.parametrize(
    "change",
    [
        {"coredns": {"external": True}},
        {"kubeProxy": {"external": True}},
        EXISTING,
        {"distribution": "talos", "coredns": {"enable": True, "serviceName": "coredns"}},
    ],
)
def test_a_handover_covers_every_object_that_is_no_longer_declared(change):
    before, after = ({ObjectRef.of(each) for each in render(config(**side))} for side in ({}, change))
    new = inventory(**change)
    live = {ref: OURS for ref in handover.candidates(new) if ref in before - after}
    leaving = handover.leaving(new, facts(undeclared=live, **dns("coredns", "10.3.0.10", owner=OURS)))
    assert {ref for refs in leaving.values() for ref in refs} == before - after != set()


def test_a_handover_covers_what_the_new_owner_rewrote_but_not_what_was_never_ours():
    new = inventory(kubeProxy={"external": True})
    assert handover.leaving(new, facts(undeclared={PROXY: Owner()}, **finished())) == {"kubeProxy": [PROXY]}
    assert handover.leaving(new, facts(undeclared={PROXY: Owner()})) == {}


def test_every_object_waits_for_the_guard_whose_state_holds_no_code():
    registered = testing.record_stack(config(cilium={"hubble": {"relay": {"enable": True}}})).resources
    (found,) = (each for each in registered if each.type == "pulumi-python:dynamic/eyewall:Guard")
    waiting = [each for each in registered if each.is_object or each.type == "pulumi:providers:kubernetes"]
    assert waiting and all(found.urn in each.dependencies for each in waiting)
    texts = [text for _, text, _ in pickletools.genops(base64.b64decode(found.inputs["__provider"]))]
    assert [text for text in texts if isinstance(text, str | bytes)] == ["eyewall.components.guard", "GuardProvider"]


@pytest.mark.parametrize(("stored", "fix"), [('{"format": 2}', "Upgrade Eyewall"), ("{", "earlier copy")])
def test_state_that_cannot_be_read_is_refused(stored, fix):
    news = {
        "settings": effective.snapshot_of(config()).to_json(),
        "namesACluster": True,
        "allowChanges": [],
        "parts": "[]",
    }
    result = guard.GuardProvider().check({"settings": stored}, news | {"findings": Findings().to_json()})
    assert [fix in failure.reason for failure in result.failures] == [True]


def test_the_guards_process_loads_neither_the_model_nor_the_kubernetes_sdk():
    code = "import sys, json, eyewall.components.guard; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert not {"pydantic", "pulumi_kubernetes"} & set(loaded)
