"""A release that the real Helm installed, through the three commands and back to Helm. The tests run in order."""

import base64
import contextlib
import json
import re
import shlex
from typing import NamedTuple
from unittest import mock

import pytest
import yaml

from eyewall.cli import files
from eyewall.cli.main import main
from eyewall.cluster.adoption.comparison import compare
from eyewall.cluster.adoption.takeover import take_over
from eyewall.cluster.client import Client, connect
from eyewall.cluster.errors import ClusterError, UnreachableError
from eyewall.cluster.ownership import ADOPTION_MARK, is_ours
from eyewall.components.building import inventory_of
from eyewall.components.plan import plan
from eyewall.components.rendering import render
from eyewall.config.problems import errors_in
from sandbox import SandboxError
from sandbox.api import path
from sandbox.crds import register_crd, register_prometheus_crds
from sandbox.gateway_crds import register_gateway_crds
from sandbox.helm import Helm
from tests.installs import helm as chart
from tests.installs import tools
from tests.installs.checks import differing_fields
from tests.support import NO_MONITORS, NO_SOAK

DASHBOARD = path("configmaps", "cilium-dashboard")
MONITOR = "/apis/monitoring.coreos.com/v1/namespaces/default/servicemonitors/cilium-agent"
NODE_CONFIG = "/apis/cilium.io/v2/namespaces/kube-system/ciliumnodeconfigs/debugging"
UI_SERVICE = path("services", "hubble-ui")
SHARED_SERVICE = path("services", "cilium-ingress")
# What the chart writes for Gateway API and Ingress, and the partial replacement that they need.
ROUTE_KEYS = {
    **dict.fromkeys(("enable-gateway-api", "enable-ingress-controller", "enable-envoy-config"), "true"),
    **dict.fromkeys(("gateway-api-secrets-namespace", "ingress-secrets-namespace"), "cilium-secrets"),
    **{f"enable-{part}": "true" for part in ("node-port", "host-port", "external-ips", "session-affinity")},
    "bpf-lb-sock": "true",
    "ingress-hostnetwork-shared-listener-port": "8080",
    "ingress-lb-annotation-prefixes": "lbipam.cilium.io",
}
SAVED, HELMS = "eyewall.io/saved-release=cilium", "owner=helm,name=cilium"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def eyewall(capsys):
    return lambda *arguments: Outcome(main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture(scope="module")
def helm(plane, tmp_path_factory):
    return Helm(tmp_path_factory.mktemp("helm"), plane.kubeconfig)


@pytest.fixture(scope="module")
def installed(api, plane, nodes, helm):
    """By path, the release's objects as Helm left them. It has two revisions, the first written as by Helm 3."""
    register_crd(api, "cilium.io/v2", "CiliumNodeConfig", "ciliumnodeconfigs")
    metadata = {"name": "debugging", "namespace": "kube-system"}
    spec = {"nodeSelector": {}, "defaults": {"debug": "true"}}
    api.apply({"apiVersion": "cilium.io/v2", "kind": "CiliumNodeConfig", "metadata": metadata, "spec": spec})
    register_prometheus_crds(api)
    register_gateway_crds(api, "1.18")
    chart.install(helm, plane, "--server-side=false", routes=True, dashboards={"enabled": False})
    hubble = chart.values(plane.host, plane.port)["hubble"] | {"ui": {"enabled": True}}
    keys = ROUTE_KEYS | {"bpf-lb-map-max": "131072"}
    chart.install(
        helm, plane, "--server-side=true", routes=True, monitoredFrom="default", extraConfig=keys, hubble=hubble
    )
    api.patch(f"{SHARED_SERVICE}/status", {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.20"}]}}})
    chart.wait_until_ready(api)
    objects = filter(None, yaml.safe_load_all(helm("get", "manifest", chart.RELEASE)))
    return {url: api.get(url) for url in map(api.path_of, objects)}


def live(api, installed):
    return {url: api.get(url) for url in installed}


def uids(objects):
    return {url: each["metadata"]["uid"] for url, each in objects.items()}


def contents(objects, *, but=()):
    return {
        url: {key: value for key, value in each.items() if key not in ("metadata", "status")}
        for url, each in objects.items()
        if each["kind"] not in but
    }


def pods(api):
    return {pod["metadata"]["uid"] for pod in api.items(path("pods"))}


def assert_untouched(api, installed):
    assert not any(map(is_ours, live(api, installed).values()))
    assert tuple(map(len, payloads(api))) == (2, 0)


def payloads(api):
    """Of the release's revisions: those that Helm has, and those that are saved."""
    helms, saved = (
        {base64.b64decode(each["data"]["release"]) for each in api.items(path("secrets"), label)}
        for label in (HELMS, SAVED)
    )
    return set(map(base64.b64decode, helms)), saved


@contextlib.contextmanager
def breaking_after_each_new_write(only=""):
    """Yields a list of the writes so far. A connection breaks at the second that no earlier one has made."""
    request, done, have_written = Client.request, [], []

    def breaking(client, method, url, body=None, **options):
        write = f"{method} {url}/{body['metadata']['name']}" if method == "POST" else f"{method} {url}"
        is_read = method == "GET" or "dryRun" in (options.get("query") or {})
        if not is_read and write not in done and re.search(only, write):
            if client in have_written:
                raise UnreachableError("the connection broke.")
            have_written.append(client)
            done.append(write)
        return request(client, method, url, body, **options)

    with mock.patch.object(Client, "request", breaking):
        yield done


def test_convert_gives_a_file_that_changes_next_to_nothing(plane, stack, installed, eyewall):
    converted = eyewall("convert", "--from", "cluster", "--kubeconfig", plane.kubeconfig, "--context", "sandbox")
    assert "SET THIS" not in converted.out, converted.err
    settings = yaml.safe_load(converted.out)["config"]
    assert settings["eyewall:naming"] == "upstream"
    # Simulated nodes run no monitor, which `eyewall status` would report.
    settings["eyewall:monitors"] |= NO_MONITORS["monitors"]
    stack.configure(settings | {"eyewall:rollout": settings["eyewall:rollout"] | NO_SOAK["rollout"]})

    shown = eyewall("adopt", stack.file, "--dry-run", "--full")
    assert shown.status == 0, shown.err
    effective = shown.out.partition("Effective settings")[2].partition("\n\n")[0]
    assert re.findall(r"~ ([\w-]+):", effective) == ["prometheus-serve-addr"]
    for secret in (each for each in installed.values() if each["kind"] == "Secret"):
        assert not any(text[-60:] in "".join(converted[1:] + shown[1:]) for text in secret["data"].values())


def test_the_file_is_judged_against_what_runs(api, stack, installed, eyewall, tmp_path):
    def adopt(edit, *flags):
        content = yaml.safe_load(stack.file.read_text())
        edit(content["config"])
        (tmp_path / "edited.yaml").write_text(yaml.safe_dump(content))
        return eyewall("adopt", tmp_path / "edited.yaml", *flags)

    shown = adopt(lambda config: config["eyewall:cilium"].update(extraConfig={"enable-sctp": "true"}), "--dry-run")
    assert '~ enable-sctp: "false" -> "true"' in shown.out

    for edit, reason in [
        (lambda config: config.update({"eyewall:podCidr": "10.24.0.0/14"}), "from 10.20.0.0/14 to 10.24.0.0/14"),
        (lambda config: config.update({"eyewall:naming": "typhoon"}), "Set cilium.naming to upstream"),
        (lambda config: config["eyewall:monitors"]["prometheus"]["agent"].pop("namespace"), "scraped twice"),
        (
            lambda config: config["eyewall:cilium"].update(envoy={"daemonSet": False}),
            "cilium-envoy runs",
        ),
    ]:
        refused = adopt(edit, "--yes")
        assert refused.status == 1
        assert reason in refused.err
    assert_untouched(api, installed)


def test_a_feature_that_cannot_be_carried_and_a_busy_helm_stop_it(api, stack, installed, eyewall):
    settings, record = path("configmaps", "cilium-config"), path("secrets", "sh.helm.release.v1.cilium.v2")
    api.patch(settings, {"data": {"enable-ipsec": "true"}})
    api.patch(record, {"metadata": {"labels": {"status": "pending-upgrade"}}})
    refused = eyewall("adopt", stack.file, "--yes")
    api.patch(settings, {"data": {"enable-ipsec": None}})
    api.patch(record, {"metadata": {"labels": {"status": "deployed"}}})

    assert refused.status == 1
    assert "IPsec (the key enable-ipsec" in refused.err
    assert "revision 2 is pending-upgrade" in refused.err
    assert_untouched(api, installed)


def test_other_tools_hold_the_release_until_the_printed_steps_are_taken(api, stack, installed, eyewall):
    """Only their resources exist. None of their controllers runs."""
    agents = {"group": "apps", "kind": "DaemonSet", "namespace": "kube-system", "name": "cilium"}
    held = [
        tools.helm_release(spec={"targetNamespace": "kube-system", "releaseName": "cilium"}),
        tools.application(agents),
        tools.helm_chart(),
    ]
    for each in held:
        register_crd(api, each["apiVersion"], each["kind"], f"{each['kind'].lower()}s")
        each["metadata"]["namespace"] = "default"
        api.apply({key: value for key, value in each.items() if key != "status"})
        api.patch(f"{api.path_of(each)}/status", {"status": each.get("status", {})})

    refused = eyewall("adopt", stack.file, "--yes")
    assert refused.status == 1
    for each in held:
        assert f"through {each['kind']} default/cilium" in refused.err
    assert_untouched(api, installed)

    for command in re.findall(r"^ +\d+\. kubectl (.*)", refused.err, re.MULTILINE):
        api.kubectl(*shlex.split(command))
    assert not any(api.find(api.path_of(each)) for each in held)


def test_adopt_can_be_cut_at_every_write(api, plane, stack, helm, installed, eyewall):
    # The command's own two steps, without building the same objects for each run.
    config = files.load(str(stack.file)).config
    declared = (config, inventory_of(plan(config)), render(config))
    (revisions, _), running = payloads(api), pods(api)
    with breaking_after_each_new_write() as writes:
        # One for each object but the last, and two for each revision.
        for count in range(1, len(installed) + 2 * len(revisions)):
            with connect(str(plane.kubeconfig), None) as client:
                found = compare(client, *declared)
                assert not errors_in(found.problems)
                assert [each.path for each in found.chart.leftovers] == [DASHBOARD]
                with pytest.raises(ClusterError, match=r"the connection broke.*Run `eyewall adopt` again"):
                    take_over(client, found)
            assert len(writes) == count
            assert set.union(*payloads(api)) == revisions
            # The agents come last, so `pulumi up` refuses until Helm has let go of everything.
            assert not is_ours(api.get(path("daemonsets", "cilium")))
        adopted = eyewall("adopt", stack.file, "--yes")
    assert adopted.status == 0, adopted.err
    assert "Left without an owner\n  ConfigMap kube-system/cilium-dashboard:" in adopted.out

    assert (*payloads(api), helm.releases()) == (set(), revisions, [])
    with pytest.raises(SandboxError, match="not found"):
        helm("uninstall", chart.RELEASE)
    now = live(api, installed)
    assert (contents(now), pods(api)) == (contents(installed), running)
    assert [url for url, each in now.items() if not is_ours(each)] == [DASHBOARD]
    assert "meta.helm.sh" not in json.dumps([each["metadata"].get("annotations") for each in now.values()])
    del now[DASHBOARD]
    assert "helm" not in {entry["manager"] for each in now.values() for entry in each["metadata"]["managedFields"]}


def test_a_failed_first_up_brings_the_charts_objects_back(api, stack, nodes, installed):
    def is_updated(_node, ready):
        agents = (pod["metadata"] for pod in ready if pod["metadata"]["labels"].get("k8s-app") == "cilium")
        return any("eyewall.io/config-hash" in each.get("annotations", ()) for each in agents)

    def agents():
        return {pod["metadata"]["uid"] for pod in api.items(path("pods"), "k8s-app=cilium")}

    before = agents()
    nodes.fail_step("small-packets", is_updated)
    failed = stack.up(check=False)
    nodes.release()

    assert not failed.ok
    chart.wait_until_ready(api)
    assert len(agents() & before) == 1, failed.output
    now = live(api, installed)
    assert uids(now) == uids(installed)
    assert contents(now) == contents(installed)


def test_a_good_up_keeps_every_object_and_hubbles_ca(api, stack, installed, eyewall):
    override = api.get(NODE_CONFIG)
    stack.up()

    now = live(api, installed)
    assert uids(now) == uids(installed)
    assert differing_fields(api, stack) == {}
    assert not any(ADOPTION_MARK in each["metadata"].get("annotations", ()) for each in now.values())
    secrets = [url for url, each in installed.items() if each["kind"] == "Secret"]
    assert len(secrets) == 3
    assert [now[url]["data"] for url in secrets] == [installed[url]["data"] for url in secrets]
    assert now[path("configmaps", "cilium-config")]["data"]["bpf-lb-map-max"] == "131072"
    assert api.get(NODE_CONFIG) == override
    for part in ("spec", "status"):
        assert now[SHARED_SERVICE][part] == installed[SHARED_SERVICE][part]
    assert now[SHARED_SERVICE]["metadata"]["annotations"]["lbipam.cilium.io/ips"] == "192.0.2.20"
    for field in ("type", "clusterIP", "ports"):
        assert now[UI_SERVICE]["spec"][field] == installed[UI_SERVICE]["spec"][field]
    assert contents(now)[MONITOR] == contents(installed)[MONITOR]
    assert now[MONITOR]["metadata"]["labels"]["release"] == "metrics"
    assert "build-config" in json.dumps(now[path("daemonsets", "cilium")]["spec"]["template"])
    for command in ("status", "check"):
        outcome = eyewall(command, stack.file)
        assert outcome.status == 0, outcome


def test_the_naming_stays_and_a_second_up_writes_nothing(api, stack, installed):
    settled, running = live(api, installed), pods(api)
    stack.config_set("naming", "typhoon")
    assert "cilium.naming: changes from upstream to typhoon" in stack.up(check=False).output
    stack.config_set("naming", "upstream")

    second = stack.up()
    assert [step.type for step in second.steps if step.op not in ("same", "read")] == ["pulumi:providers:kubernetes"]
    assert contents(live(api, installed)) == contents(settled)
    assert pods(api) <= running


def test_the_way_back_gives_helm_what_it_had(api, stack, helm, installed, eyewall):
    (_, revisions), running = payloads(api), pods(api)
    with breaking_after_each_new_write(only=r"daemonsets/cilium$|\.v\d$") as writes:
        while (outcome := eyewall("adopt", stack.file, "--back-to-helm", "--yes")).status:
            assert "the connection broke" in outcome.err
            assert set.union(*payloads(api)) == revisions
    assert len(writes) == 1 + 2 * len(revisions)
    assert (*payloads(api), helm.releases()) == (revisions, set(), [chart.RELEASE])
    assert pods(api) <= running
    assert "eyewall adopt" in stack.up(check=False).output

    commands = [shlex.split(line, comments=True) for line in re.findall(r"^     (\w.*)", outcome.out, re.MULTILINE)]
    assert [words[:2] for words in commands[:3]] == [["pulumi", "stack"], ["helm", "upgrade"], ["kubectl", "delete"]]
    stack.pulumi(*commands[0][1:], "--yes")
    helm(*(chart.CHART if word == "cilium/cilium" else word for word in commands[1][1:]))
    chart.wait_until_ready(api)
    for words in commands[2:]:
        api.kubectl(*words[1:], "--wait=false")

    now, authority = live(api, installed), path("secrets", "cilium-ca")
    assert uids(now) == uids(installed)
    # The chart signs new certificates in every upgrade.
    assert contents(now, but=["Secret"]) == contents(installed, but=["Secret"])
    assert now[authority]["data"] == installed[authority]["data"]
    kinds = ("configmaps", "daemonsets", "deployments", "serviceaccounts", "services", "roles", "clusterroles")
    assert [each["metadata"]["name"] for plural in kinds for each in api.items(path(plural)) if is_ours(each)] == []
