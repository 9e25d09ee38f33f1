"""`helm template` against our render of what `convert --from cluster` makes of the same release."""

import copy

import pytest

from eyewall.changes.facts import ObjectRef
from eyewall.cli import files
from eyewall.components.building import inventory_of
from eyewall.components.plan import plan
from eyewall.components.rendering import render
from sandbox import crds
from sandbox.control_plane import ControlPlane
from sandbox.gateway_crds import register_gateway_crds
from sandbox.simulated_nodes import SimulatedNodes
from tests.chart import intended, official
from tests.chart.comparison import compare
from tests.installs import helm as helm_install
from tests.installs import kubeadm


def _richer_values(plane):
    return {
        "k8sServiceHost": plane.host,
        "k8sServicePort": plane.port,
        "kubeProxyReplacement": True,
        "ipam": {"operator": {"clusterPoolIPv4PodCIDRList": [kubeadm.POD_CIDR]}},
        "prometheus": {"enabled": True},
        "operator": {"prometheus": {"enabled": True}},
        "hubble": {"relay": {"enabled": True}, "metrics": {"enabled": ["dns", "drop", "tcp", "flow"]}},
    }


def _with_defaults(api, manifest):
    """As the API server would store it, so that a default that one side spells out is no difference."""
    if manifest["kind"] not in ("DaemonSet", "Deployment", "Service"):
        return manifest
    collection = api.path_of(manifest).rpartition("/")[0]
    trial = copy.deepcopy(manifest) | {"metadata": {"name": "trial"}}
    # The installed Service holds them, and the server's own choice is no difference.
    node_ports = [port.pop("nodePort", None) for port in trial["spec"].get("ports", ())]
    spec = api.create(f"{collection}?dryRun=All&fieldValidation=Strict", trial)["spec"]
    for port, number in zip(spec.get("ports", ()), node_ports, strict=True):
        port.pop("nodePort", None)
        port |= {"nodePort": number} if number else {}
    if spec.get("clusterIP") not in (None, "None"):
        del spec["clusterIP"], spec["clusterIPs"]
    return manifest | {"spec": spec}


def _ciliums_objects(config):
    """Without CoreDNS, kube-proxy and Eyewall's own monitors, which the chart has nothing like."""
    parts = inventory_of(plan(config)).part_that_declares()
    keys = ("cilium", "monitors.prometheus.network")
    return [each for each in render(config) if parts[ObjectRef.of(each)].key.startswith(keys)]


def _merged(base, values):
    nested = {key: _merged(base[key], each) for key, each in values.items() if isinstance(base.get(key), dict)}
    return base | values | nested


def _compare_on_a_new_cluster(directory, feature):
    """A feature's values are laid over the richer ones. With no feature, the chart gets no values."""
    with (
        ControlPlane(directory, service_cidrs=["10.96.0.0/12"]) as plane,
        SimulatedNodes(plane.api, node_cidr="192.168.99.0/24"),
    ):
        helm, values = official.helm_on(plane), _merged(_richer_values(plane), feature.values) if feature else {}
        crds.register_prometheus_crds(plane.api)
        if "gatewayAPI" in values:
            register_gateway_crds(plane.api, official.version_of(helm).series)
        for each in feature.objects if feature else ():
            plane.api.apply(each)
        kubeadm.configure(plane)
        kubeadm.init_phase(plane, "upload-config", "kubeadm")
        kubeadm.init_phase(plane, "addon", "coredns" if feature else "all")
        helm.install(official.RELEASE, official.CHART, values)
        helm_install.wait_until_ready(plane.api)
        stack_file = directory / "Pulumi.converted.yaml"
        stack_file.write_text(official.eyewall(plane, "convert", "--from=cluster"))
        official.eyewall(plane, "adopt", "--dry-run", stack_file)
        sides = official.template(helm, plane, values), _ciliums_objects(files.load_config(stack_file))
        version = official.version_of(helm)
        return version, compare(*([_with_defaults(plane.api, each) for each in side] for side in sides), version)


def _differences(directory, figures, name, feature):
    version, found = _compare_on_a_new_cluster(directory / name, feature)
    counts = ", ".join(f"{count} {what}" for what, count in found.counts.items())
    figures(f"Chart {version}, {name} values: {counts}; {len(found.differences)} differences")
    return version, found.differences


def _hold_against(file, entries, differences, version):
    unlisted, unmatched = intended.judge(sorted(set(differences)), entries, version.series)
    report = [*(f"not listed: {each}" for each in unlisted), *(f"matches nothing: {each}" for each in unmatched)]
    if report:
        pytest.fail("\n".join([f"{file.name} does not fit chart {version}:", *report]), pytrace=False)


def test_every_difference_is_intended_and_every_intended_one_is_there(tmp_path, figures):
    version, plain = _differences(tmp_path, figures, "default", None)
    _, richer = _differences(tmp_path, figures, "richer", intended.Feature(values={}))
    _hold_against(intended.LIST, intended.read(intended.LIST.read_text()), [*plain, *richer], version)


@pytest.mark.parametrize("name", intended.FEATURES)
def test_a_feature_differs_only_as_intended(tmp_path, figures, name):
    feature = intended.read_feature(name)
    version, differences = _differences(tmp_path, figures, name, feature)
    its_own, _ = intended.judge(differences, intended.read(intended.LIST.read_text()), version.series)
    _hold_against(intended.FEATURES[name], feature.intended, its_own, version)
