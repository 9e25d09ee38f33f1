"""What the components do about the provider and about unreachable nodes, under Pulumi's mocks."""

import pulumi
import pulumi_kubernetes
import pytest

from eyewall import testing
from eyewall.changes.facts import Facts, Node, ObjectRef
from eyewall.cli import files
from eyewall.components import ClusterNetwork, CoreDNS
from eyewall.components.building import inventory_of, objects_of
from eyewall.components.inputs import Inputs
from eyewall.components.plan import part_of, plan
from eyewall.components.rendering import manifest_of, render
from eyewall.config import ConfigError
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

    assert all("::mine::" in each.request.provider for each in testing.record(declare).resources if each.is_object)
    assert [line.split(":")[0].strip() for each in warnings for line in each.splitlines()[1:]] == named


def test_the_default_provider_is_warned_about_by_its_stack_keys(monkeypatch):
    warnings = []
    monkeypatch.setattr(pulumi.log, "warn", lambda message, *_: warnings.append(message))
    testing.record(lambda: CoreDNS("n", config()))
    assert ["kubernetes:enableConfigMapMutable" in each for each in warnings] == [True]


@pytest.mark.parametrize("example", generate.EXAMPLES, ids=lambda path: path.stem)
def test_pulumi_render_and_preflight_get_the_same_objects(example):
    settings = files.load(example).config
    rendered = {ObjectRef.of(each): each for each in render(settings)}
    assert {ObjectRef.of(each): each for each in testing.objects(settings).values()} == rendered
    assert inventory_of(plan(settings)).part_that_declares().keys() == rendered.keys()


def test_recording_works_after_a_program_that_failed():
    def failing():
        CoreDNS("n", config())
        raise ConfigError([])

    with pytest.raises(ConfigError):
        testing.record(failing)
    assert testing.record(lambda: CoreDNS("n", config())).objects


@pytest.mark.parametrize(("pace", "widened"), [(1, 3), ("25%", 5)])
def test_only_the_unreachable_nodes_of_a_daemon_set_widen_its_pace(pace, widened):
    nodes = [Node(f"n{number}", reachable=number > 1, labels={"kubernetes.io/os": "linux"}) for number in range(10)]
    settings = config(rollout={"maxUnavailable": pace, "verify": "off"}, kubeProxy={"nodeSelector": {"pool": "a"}})
    inputs = Inputs(settings.endpoint, Facts("uid", "v1.33.0", nodes=nodes))
    built = (
        each for system in ("cilium", "kube_proxy") for each in objects_of(part_of(system, settings), settings, inputs)
    )
    found = {each.ref.name: manifest_of(each) for each in built if each.ref.kind == "DaemonSet"}

    def treatment(name):
        skips = "pulumi.com/skipAwait" in found[name]["metadata"]["annotations"]
        return found[name]["spec"]["updateStrategy"]["rollingUpdate"]["maxUnavailable"], skips

    assert (treatment("cilium"), treatment("kube-proxy")) == ((widened, True), (pace, False))


def test_a_share_counts_only_the_nodes_that_the_daemon_set_runs_on():
    linux = {"kubernetes.io/os": "linux"}
    tainted = [{"key": "gpu", "effect": "NoSchedule"}]
    nodes = [Node(f"a{number}", reachable=number > 0, labels=linux | {"pool": "a"}) for number in range(10)]
    nodes += [Node(f"b{number}", labels=linux) for number in range(45)]
    nodes += [Node(f"c{number}", reachable=False, labels=linux | {"pool": "a"}, taints=tainted) for number in range(45)]
    settings = config(rollout={"maxUnavailable": "10%"}, kubeProxy={"nodeSelector": {"pool": "a"}})
    inputs = Inputs(settings.endpoint, Facts("uid", "v1.33.0", nodes=nodes))
    proxy = manifest_of(objects_of(part_of("kube_proxy", settings), settings, inputs)[-1])
    assert proxy["spec"]["updateStrategy"]["rollingUpdate"]["maxUnavailable"] == 2
