"""What the components do about the provider and about unreachable nodes, under Pulumi's mocks."""

import pulumi
import pulumi_kubernetes
import pytest

from eyewall.cli import files
from eyewall.cluster.survey import Survey
from eyewall.components import ClusterNetwork, CoreDNS, recorder
from eyewall.components.site import Site
from eyewall.config import ConfigError
from eyewall.config.changes.facts import Facts, Node, ObjectRef
from sandbox import generate
from tests.unit.support import config

SAFE = {"cluster_identifier": "a", "enable_config_map_mutable": True, "enable_secret_mutable": True}


@pytest.mark.parametrize(
    ("component", "options", "named"),
    [
        (ClusterNetwork, SAFE, []),
        (ClusterNetwork, {}, list(SAFE)),
        (CoreDNS, SAFE | {"delete_unreachable": True}, ["delete_unreachable"]),
        (CoreDNS, SAFE | {"upsert_existing_objects": True}, ["upsert_existing_objects"]),
        (CoreDNS, SAFE | {"enable_server_side_apply": False}, ["enable_server_side_apply"]),
    ],
)
def test_an_unsafe_provider_gets_one_warning(monkeypatch, component, options, named):
    warnings = []
    monkeypatch.setattr(pulumi.log, "warn", lambda message, *_: warnings.append(message))
    settings = config(networking="none", kubeProxy={"external": True}, monitors={"dns": {"enable": False}})

    def declare():
        component("n", settings, opts=pulumi.ResourceOptions(provider=pulumi_kubernetes.Provider("mine", **options)))

    assert all("::mine::" in each.request.provider for each in recorder.record(declare) if each.is_object)
    assert [line.split(":")[0].strip() for each in warnings for line in each.splitlines()[1:]] == named


def test_the_default_provider_is_warned_about_by_its_stack_keys(monkeypatch):
    warnings = []
    monkeypatch.setattr(pulumi.log, "warn", lambda message, *_: warnings.append(message))
    recorder.record(lambda: CoreDNS("n", config()))
    assert ["kubernetes:enableConfigMapMutable" in each for each in warnings] == [True]


@pytest.mark.parametrize("example", generate.EXAMPLES, ids=lambda path: path.stem)
def test_preflight_is_told_of_every_object_by_the_name_that_the_api_server_knows(monkeypatch, example):
    told = []
    add = Site.add
    monkeypatch.setattr(Site, "add", lambda site, ref, resource: (told.append(ref), add(site, ref, resource)))
    declared = {ObjectRef.of(each) for each in recorder.render(files.load(example).config)}
    assert set(told) == declared


def test_recording_works_after_a_program_that_failed():
    def failing():
        CoreDNS("n", config())
        raise ConfigError([])

    with pytest.raises(ConfigError):
        recorder.record(failing)
    assert recorder.record(lambda: CoreDNS("n", config()))


@pytest.mark.parametrize(("pace", "widened"), [(1, 3), ("25%", 5)])
def test_only_the_unreachable_nodes_of_a_daemon_set_widen_its_pace(monkeypatch, pace, widened):
    nodes = [Node(f"n{number}", reachable=number > 1, labels={"kubernetes.io/os": "linux"}) for number in range(10)]
    start = Site.__init__

    def surveyed(site, settings):
        start(site, settings)
        site.survey = pulumi.Output.from_input(Survey(facts=Facts("uid", "v1.33.0", nodes=nodes)))

    monkeypatch.setattr(Site, "__init__", surveyed)
    settings = config(rollout={"maxUnavailable": pace}, kubeProxy={"nodeSelector": {"pool": "a"}})
    found = {each["metadata"]["name"]: each for each in recorder.render(settings) if each["kind"] == "DaemonSet"}

    def treatment(name):
        skips = "pulumi.com/skipAwait" in found[name]["metadata"]["annotations"]
        return found[name]["spec"]["updateStrategy"]["rollingUpdate"]["maxUnavailable"], skips

    assert (treatment("cilium"), treatment("kube-proxy")) == ((widened, True), (pace, False))
