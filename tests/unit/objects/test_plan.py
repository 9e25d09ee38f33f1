"""The plan's order, its names, and what a caller can do with the components that are made from it."""

import collections
import json
import re
import subprocess
import sys
from collections.abc import Mapping

import pulumi
import pytest

from eyewall import testing
from eyewall.changes.outline import HANDOVERS
from eyewall.components import Cilium, ClusterNetwork, CoreDNS
from eyewall.components.building import objects_of
from eyewall.components.inputs import Inputs
from eyewall.components.plan import plan
from eyewall.components.rendering import render
from eyewall.config import ClusterConfig
from eyewall.config.names import TYPHOON
from sandbox import REPOSITORY
from tests.unit.project.test_released import EVERYTHING, FOLLOWS_THE_NAMING
from tests.unit.support import ENDPOINT, config

each_setup = pytest.mark.parametrize("settings", EVERYTHING)


def test_a_part_comes_after_all_that_can_provide_what_it_needs():
    parts = plan(config()).parts
    assert len({part.key for part in parts}) == len(parts)
    for place, part in enumerate(parts):
        assert set(part.after) <= {HANDOVERS, *(earlier.provides for earlier in parts[:place])}, part.key
        assert not set(part.after) & {later.provides for later in parts[place:]}, part.key


def mutable_values(value):
    if isinstance(value, tuple):
        inner = value
    elif isinstance(value, list | dict) or type(value).__name__.endswith("Args"):
        yield value
        inner = value if isinstance(value, list) else (value if isinstance(value, dict) else vars(value)).values()
    else:
        inner = ()
    for item in inner:
        yield from mutable_values(item)


@each_setup
def test_no_two_fields_share_a_mutable_value_even_across_clusters(settings):
    chosen = config(**settings)
    built = [
        each for _ in "ab" for part in plan(chosen).parts for each in objects_of(part, chosen, Inputs(chosen.endpoint))
    ]
    counts = collections.Counter(id(value) for each in built for value in mutable_values(each.args))
    assert len(counts) > 1000
    assert set(counts.values()) == {1}


def renamed(value, numbers):
    if isinstance(value, tuple):
        items = [renamed(item, numbers) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if isinstance(value, Mapping):
        return {key: f"zz{next(numbers)}" for key in value}
    return f"zz{next(numbers)}" if isinstance(value, str) else 20000 + next(numbers)


class Renamed(ClusterConfig):
    @property
    def names(self):
        return renamed(TYPHOON, iter(range(1000)))


def leaves(value):
    if isinstance(value, Mapping | tuple | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from leaves(item)
    elif value is not None:
        yield str(value)


@pytest.mark.parametrize("settings", FOLLOWS_THE_NAMING)
def test_every_name_label_and_port_comes_from_the_naming(settings):
    manifests = render(Renamed(**ENDPOINT, **settings, coredns={"serviceName": "dns"}))
    assert len(manifests) == len(render(config(**settings)))
    left = set()
    for manifest in manifests:
        if manifest["metadata"]["name"] != "eyewall-rollout":
            manifest.pop("binaryData", None)
            left |= set(leaves(TYPHOON)) & {*leaves(manifest), *re.findall(r"(?<=:)\d+\b", json.dumps(manifest))}
    # These only happen to equal a name: a label's value, Relay's port with TLS, and a volume of Hubble UI's pods.
    left -= {"", "true", "443", "hubble-ui-client-certs"}
    # What stays is no name of an object: three programs, a volume of flannel's pods, and ports that no naming renames.
    assert left <= {"cilium-agent", "kube-proxy", "hubble-relay", "flannel-config", "metrics", "hubble-metrics"}
    assert not any(each["metadata"]["name"] in set(leaves(TYPHOON)) for each in manifests)


def label_pods(args):
    if args.type_.startswith("kubernetes:apps/v1:"):
        args.props["spec"].template.metadata.labels["team"] = "a"


def as_plain_data(args):
    if args.type_ == "kubernetes:apps/v1:DaemonSet":
        spec = args.props["spec"]
        labels = pulumi.Output.from_input({**spec.template.metadata.labels, "team": "a"})
        template = {"metadata": labels.apply(lambda known: {"labels": known}), "spec": spec.template.spec}
        selector = {"match_labels": spec.selector.match_labels}
        return pulumi.ResourceTransformationResult(
            args.props | {"spec": {"selector": selector, "template": template}}, args.opts
        )


def transformed(transformation, **settings):
    opts = pulumi.ResourceOptions(transformations=[transformation])
    return testing.record(lambda: ClusterNetwork("n", config(**settings), opts=opts))


def test_a_pod_label_changes_the_pods_labels_and_nothing_else():
    settings = {"cilium": {"hubble": {"relay": {"enable": True}}}}
    before = testing.objects(config(**settings))
    after = transformed(label_pods, **settings).objects
    assert testing.objects(config(**settings)) == before
    workloads = [each for each in after.values() if each["kind"] in ("DaemonSet", "Deployment")]
    assert [each["spec"]["template"]["metadata"]["labels"].pop("team") for each in workloads] == ["a"] * 7
    assert after == before


def test_a_transformation_may_return_mappings_and_outputs():
    agents = transformed(as_plain_data).registered["DaemonSet/cilium"]
    assert agents.inputs["spec"]["template"]["metadata"]["labels"] == {"k8s-app": "cilium-agent", "team": "a"}
    assert list(agents.request.ignoreChanges) == ["spec.selector", "spec.updateStrategy.type", "status"]


def test_outputs_are_attributes_and_parts_can_be_waited_for():
    seen = {}

    def program():
        network = ClusterNetwork("n", config(kubeProxy={"enable": False}))
        assert (type(network.cilium), type(network.coredns), network.flannel) == (Cilium, CoreDNS, None)
        assert list(network.parts) == ["cilium", "coredns", "monitors.serviceMap", "monitors.dns"]
        for name, needs in (("ready", network.coredns.ready), ("agent", [network.cilium.agent])):
            pulumi.CustomResource("test:index:App", name, {}, pulumi.ResourceOptions(depends_on=needs))
        attributes = {key: getattr(network, re.sub("([A-Z])", r"_\1", key).lower()) for key in network.outputs}
        pulumi.Output.all(attributes, network.outputs).apply(
            lambda both: seen.update(attributes=both[0], outputs=both[1])
        )

    recording = testing.record(program)
    assert seen["attributes"] == seen["outputs"]
    assert seen["attributes"]["apiserverEndpoint"] == "https://api.example.com:6443"
    needs = {each.urn.rpartition("::")[2]: each.dependencies for each in recording.resources}
    assert recording.registered["Deployment/coredns"].urn in needs["ready"]
    assert needs["agent"] == [recording.registered["DaemonSet/cilium"].urn]


def test_a_recording_has_the_warnings_and_refuses_to_mix_two_clusters():
    assert any(
        "nothing answers the pods' DNS" in each
        for each in testing.record_stack(config(coredns={"enable": False})).warnings
    )
    both = testing.record(lambda: [ClusterNetwork(name, config()) for name in "ab"])
    with pytest.raises(ValueError, match="twice"):
        both.objects  # noqa: B018


@pytest.mark.parametrize(
    "command", [["render"], ["diff", str(REPOSITORY / "examples/flannel.yaml")]], ids=["render", "diff"]
)
def test_a_command_leaves_pulumis_runtime_alone(command):
    script = """
import sys
from eyewall.cli.main import main
main(sys.argv[1:])
from pulumi.runtime import settings
print(settings.get_monitor(), settings.get_root_resource(), {"eyewall.testing", "kubernetes"} & set(sys.modules))
"""
    words = [sys.executable, "-c", script, *command, REPOSITORY / "examples/bootstrap.yaml"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout.endswith("None None set()\n")


def test_reading_the_plan_loads_no_sdk():
    script = "import sys, eyewall.cli.status as s; s.plan(s.ClusterConfig()); print(*sys.modules)"
    assert not {"pulumi", "pulumi_kubernetes"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )
