"""A naming is chosen for each system, and a system that runs keeps it."""

import itertools

import pytest

from eyewall.changes import selectors
from eyewall.changes.effective import snapshot_of
from eyewall.changes.facts import ObjectRef
from eyewall.changes.snapshot import Snapshot
from eyewall.changes.verdict import Findings, Run, decide
from eyewall.components.plan import plan
from eyewall.config.problems import error, errors_in
from tests.unit.support import config, judge, objects, warnings

UPSTREAM = {"naming": "upstream"}
# As the chart and kubeadm install them.
THEIR_SELECTORS = {
    "cilium": {
        "DaemonSet/cilium": {"k8s-app": "cilium"},
        "Deployment/cilium-operator": {"io.cilium/app": "operator", "name": "cilium-operator"},
    },
    "coredns": {"Deployment/coredns": {"k8s-app": "kube-dns"}},
    "kubeProxy": {"DaemonSet/kube-proxy": {"k8s-app": "kube-proxy"}},
}


def refused(old, new, *allowed):
    return errors_in(judge(snapshot_of(config(**old)), snapshot_of(config(**new)), allowed))


@pytest.mark.parametrize("chosen", list(itertools.product(("typhoon", "upstream"), repeat=3)), ids="-".join)
def test_each_system_follows_its_own_naming_and_every_selector_finds_its_pods(chosen):
    namings = dict(zip(THEIR_SELECTORS, chosen, strict=True))
    settings = {system: {"naming": naming} for system, naming in namings.items()}
    settings["cilium"]["hubble"] = {"relay": {"enable": True}}
    rendered = objects(**settings)
    for system, workloads in THEIR_SELECTORS.items():
        for name, theirs in workloads.items():
            assert (rendered[name]["spec"]["selector"]["matchLabels"] == theirs) == (namings[system] == "upstream")
    specs = {name: found.get("spec", {}) for name, found in rendered.items()}
    pods = [spec["template"]["metadata"]["labels"].items() for spec in specs.values() if "template" in spec]
    for name, selector in ((name, spec["selector"]) for name, spec in specs.items() if "selector" in spec):
        assert sum(selector.get("matchLabels", selector).items() <= labels for labels in pods) == 1, name


def test_the_dns_service_follows_the_naming_unless_it_is_named():
    assert config(**UPSTREAM).coredns.service_name == "kube-dns"
    assert config(**UPSTREAM, coredns={"naming": "typhoon"}).coredns.service_name == "coredns"
    assert config(**UPSTREAM, coredns={"service_name": "dns"}).coredns.service_name == "dns"
    assert config(**UPSTREAM).derive(naming="typhoon").coredns.service_name == "coredns"


@pytest.mark.parametrize(("old", "new", "before"), [({}, UPSTREAM, "typhoon"), (UPSTREAM, {}, "upstream")])
def test_a_new_naming_is_refused_for_each_system_and_nothing_else_is_said(old, new, before):
    problems = judge(snapshot_of(config(**old)), snapshot_of(config(**new)))
    assert [problem.setting for problem in errors_in(problems)] == [f"{each}.naming" for each in THEIR_SELECTORS]
    assert all(f"Set {problem.setting} to {before}." in problem.message for problem in problems)


def test_a_handover_under_another_naming_is_refused_since_it_would_delete_the_old_names():
    (problem,) = refused({"kubeProxy": UPSTREAM}, {"kubeProxy": {"external": True}})
    assert problem.setting == "kubeProxy.naming"
    assert not refused({"kubeProxy": UPSTREAM}, {"kubeProxy": UPSTREAM | {"external": True}})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"coredns": {"enable": False}}, {"coredns": UPSTREAM}),
        ({"coredns": UPSTREAM}, {"coredns": {"enable": False}}),
        ({"kubeProxy": {"external": True}}, {"kubeProxy": UPSTREAM}),
        ({"networking": "flannel"}, {"networking": "flannel", "cilium": UPSTREAM}),
        (UPSTREAM, dict.fromkeys(THEIR_SELECTORS, UPSTREAM)),
    ],
)
def test_a_naming_may_change_where_no_running_system_is_renamed(old, new):
    assert not refused(old, new)


def test_a_snapshot_of_live_objects_has_no_naming_to_compare():
    assert not errors_in(judge(Snapshot({"networking": "cilium"}), snapshot_of(config(**UPSTREAM))))


def test_what_preflight_found_under_the_new_names_is_left_out():
    old, new = (Run(snapshot_of(config(**each))) for each in ({}, {"coredns": UPSTREAM}))
    findings = Findings(finished=old.settings.to_json(), problems=[error("", "Someone else owns something.")])
    assert [problem.setting for problem in decide(old, new, plan(config()).parts, (), findings)] == ["coredns.naming"]


@pytest.mark.parametrize("system", THEIR_SELECTORS)
def test_a_live_selector_of_the_other_naming_names_the_setting(system):
    """One selector can hold the other, which must not pass for a label that a transformation added."""
    rendered = {"typhoon": objects(), "upstream": objects(**UPSTREAM)}
    name = next(iter(THEIR_SELECTORS[system]))
    for running, wanted in itertools.permutations(rendered):
        live, planned = (rendered[each][name]["spec"]["selector"] for each in (running, wanted))
        selection = selectors.Selection(ObjectRef.of(rendered[wanted][name]), planned, planned, planned["matchLabels"])
        (problem,) = errors_in(selectors.check(selection, live))
        assert problem.message.endswith(f"Set {system}.naming to {running}.")


@pytest.mark.parametrize(
    ("settings", "is_warned"),
    [
        ({"distribution": "kubeadm", "coredns": {"enable": True}}, True),
        ({"coredns": {"serviceName": "kube-dns"}}, True),
        ({"distribution": "kubeadm", "coredns": {"enable": True}, **UPSTREAM}, False),
        ({"distribution": "kubeadm", "coredns": {"enable": True, "naming": "typhoon"}}, False),
        ({"distribution": "kubeadm"}, False),
        ({}, False),
    ],
)
def test_dns_pods_that_a_policy_for_kube_dns_would_miss_get_a_warning(settings, is_warned):
    assert any("allows DNS to k8s-app=kube-dns" in line for line in warnings(**settings)) == is_warned


def test_a_naming_that_names_nothing_gets_a_warning():
    nothing = {"networking": "none", "coredns": {"enable": False}, "kubeProxy": {"enable": False}}
    assert any(line.startswith("naming: has no effect") for line in warnings(**nothing, **UPSTREAM))
